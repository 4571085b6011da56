#!/usr/bin/env bats
# The rules for programs in a box that has --root.
# shellcheck disable=SC2016 # scripts are expanded in the box
load root

@test "--deny-exec holds against the box's root, at the next start too" {
	local loader attempts
	loader=$(ldd /usr/bin/uname | grep -o '/lib[^ ]*/ld-[^ ]*')
	cp "$(command -v run-from)" "$T"
	attempts='p=/usr/bin/uname; rm -f /usr/bin/{soft,hard,copy}
		$p; ln -s $p /usr/bin/soft; soft; ln $p /usr/bin/hard; hard; cp $p /usr/bin/copy; copy; $0 $p; $1 memfd $p
		unshare -m --propagation unchanged sh -c "umount $p; mount --bind /usr/bin /dev/shm; $p; /dev/shm/uname"
		chmod 755 $p; chown 0 $p; : >>$p; mv $p $p.moved; $p.moved || $p; mv $p.moved $p; true'
	runs() { box run b -- sudo bash -c "$attempts" "$loader" "$T/run-from" 2>/dev/null | grep -c Linux || true; }
	new_box --root
	equal "$(runs)" 9
	box reset -q b
	box set -q b --deny-exec uname
	equal "$(runs)" 0
	equal "$(runs)" 0
	has "$(box log b --exec --json)" '"deny-exec=uname"'
	lacks "$(box diff b --system)" uname.moved
	run -0 box doctor b
	has "$output" 'blocked   run /usr/bin/uname'
}

@test "a program that root has installed is forbidden from the next start" {
	new_box --root --deny-exec fresh
	equal "$(as_root b 'cp /usr/bin/uname /usr/local/bin/fresh; fresh')" Linux
	run -1 box run b -- sudo fresh
	has "$output" "forbidden by --deny-exec fresh"
}

@test "--root and --allow-exec are refused together, wherever each comes from" {
	run -2 new_box --root --allow-exec /usr
	has "$output" '--root and --allow-exec exclude each other: root could put any program'
	printf '[box]\nroot = true\n' >~/.config/box/config
	run -2 new_box --allow-exec /usr
	new_box
	run -2 box set b --allow-exec /usr
	lacks "$(box status b)" 'Runs only'
}

@test "--root goes with --strict and with --net host, and not with a jail" {
	thorough
	box new -q strict --no-run --root --strict --net off
	box new -q host --no-run --root --net host
	equal "$(box run strict -- sudo id -u) $(box run host -- sudo id -u)" '0 0'
	run ! box jail --root -- true
	has "$output" 'takes no --root'
}
