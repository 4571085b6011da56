#!/usr/bin/env bats
# --root: files that belong to the box's other accounts, and a host that changes underneath.
# shellcheck disable=SC2016 # scripts are expanded where they run
load root

# Work in the project and the home that only root, or only another account, can read.
closed_work() {
	as_root b "export HOME=$HOME; umask 077
		echo changed >a.txt; mkdir data; echo rows >data/table; git add -A; git commit -qm 'As root'
		git init -q ~/own; git -C ~/own commit -q --allow-empty -m Own
		echo loose >>src/main.c; mkdir ~/closed; echo note >~/closed/note
		find . ! -name config -exec chown 0:0 {} + -exec chmod go-rwx {} +; chown -R 70:70 data"
}

@test "work that only root can read is reviewed, copied, exported and landed, as the user's" {
	thorough
	new_box --root
	closed_work
	equal "$(verdicts b | xargs)" 'lands a.txt lands data/table lands src/main.c'
	has "$(box diff b --log)" 'As root'
	has "$(box diff b --home)" +note
	has "$(box status b)" 'src/main.c'
	run -1 box destroy b
	has "$output" '3 changes'
	has "$output" 'main in ~/own'
	box cp b:data "$T/data"
	box cp "$T/data/table" b:data/copy
	equal "$(cat "$T/data/table") $(as_root b 'cat data/copy; rm data/copy')" 'rows rows'
	box export -q b "$T/b.box"
	box import -q "$T/b.box" other
	equal "$(verdicts other)" "$(verdicts b)"
	box diff b >/dev/null
	box apply -q b
	equal "$(cat a.txt data/table | xargs) $(tail -1 src/main.c)" 'changed rows loose'
	has "$(subjects)" 'As root'
	equal "$(foreign_files "$PROJECT" "$T/data")" ''
}

@test "checkpoints and forks keep owners, live or not, and a revert, a sync and a reset get past them" {
	thorough
	new_box --root
	closed_work
	owners='stat -c %u:%a a.txt data data/table /opt/file /opt/link | xargs'
	as_root b 'install -m 4750 -o 71 a.txt /opt/file; ln -s file /opt/link; chown -h 72 /opt/link'
	expected=$(as_root b "$owners")
	keep_live
	box checkpoint -q b one
	as_root b 'chown 73 /opt/file data/table'
	box checkpoint -q b two
	box new -q fork --from b@one --no-run
	equal "$(as_root fork "$owners")" "$expected"
	box restore -qf b two
	equal "$(as_root b 'stat -c %u /opt/file data/table' | xargs)" '73 73'
	box revert -q b -- data/table
	equal "$(verdicts b | xargs)" 'lands a.txt lands src/main.c'
	echo new >new
	commit_all 'New'
	box sync -q fork
	equal "$(as_root fork 'cat new data/table /opt/link' | xargs)" 'new rows changed'
	box reset -q b
	in_box b 'test ! -e ~/closed; test ! -e /opt/file'
	box restore -q b reset-1
	equal "$(as_root b "cat $HOME/closed/note /opt/file" | xargs)" 'note changed'
}

@test "a commit in the system is work, which a destroy does not drop unasked" {
	thorough
	new_box --root
	as_root b "export HOME=$HOME; for dir in /opt/own /var/cache/own; do
		git init -q \$dir; git -C \$dir commit -q --allow-empty -m Own; chmod 700 \$dir; done"
	run -1 box destroy b
	has "$output" 'the branch main in /opt/own'
	lacks "$output" /var/cache
	box reset -q b
	run -1 box destroy b
	has "$output" /opt/own
}

@test "root renames a directory of the snapshot, and its owners stay" {
	new_box --root
	equal "$(as_root b 'chown -R 70:71 src; git mv src lib; stat -c %u:%g lib lib/main.c' | xargs)" '70:71 70:71'
}

@test "after a destroy, every file is the user's: in the state directory and in a writable share" {
	mkdir "$T/shared"
	new_box --root --rw "$T/shared"
	closed_work
	as_root b "install -d -m 700 -o 70 /var/lib/mine $T/shared/dir; touch /var/lib/mine/file $T/shared/dir/file"
	box checkpoint -q b one
	is_root || [[ $(foreign_files "$T/shared") ]]
	run -0 box destroy -f b
	has "$output" "in $T/shared"
	equal "$(foreign_files "$T")" ''
	equal "$(ls "$BOX_HOME/boxes")" ''
	# The skeleton has stayed, and serves again.
	made=$(stat -c %w "$BOX_HOME/skeleton/files/usr/bin")
	equal "$(box new -q b --root --net off -- stat -c %u /usr /usr/bin | xargs)" '0 0'
	equal "$(stat -c %w "$BOX_HOME/skeleton/files/usr/bin")" "$made"
	[[ ${BOX_TEST_ALL-} ]] || return 0
	box destroy -qf b
	box gc -q
	[[ ! -e $BOX_HOME/skeleton ]]
}

@test "what is hidden in the system stays hidden from root, and a read-only share read-only" {
	new_box --root --hide /usr/share/dict --hide /etc/profile --hide /usr/share/misc --ro /usr/share/common-licenses
	[[ -s /etc/profile && -n $(ls /usr/share/misc) && -d /usr/share/common-licenses ]] || skip 'this host lacks those files'
	as_root b 'test ! -e /etc/profile; test ! -e /usr/share/misc; ! touch /usr/share/common-licenses/new'
	equal "$(as_root b 'echo own >>/etc/profile; mkdir /usr/share/misc; cat /etc/profile; ls /usr/share/misc')" own
	is_root || equal "$(as_root b 'cut -d : -f 2 /etc/shadow | sort -u; ls -A /root')" '*'
}

@test "the host's upgrades reach a box's package database, and one that clashes is named until it is mended" {
	needs dpkg-deb
	thorough
	only_in_pass user 'each start looks over the system again'
	# A host whose packages the test can change.
	mkdir -p "$T"/dpkg/{info,updates}
	touch "$T/dpkg/status"
	first=$(grep -E "^($(id -un)|$EUID):" /etc/subuid | cut -d : -f 2 | head -1)
	host_has() {
		for package in "$@"; do
			printf 'Package: %s\nStatus: install ok installed\nMaintainer: T\nArchitecture: all\nVersion: %s\nDescription: x\n\n' \
				"${package%=*}" "${package#*=}"
		done >"$T/dpkg/status"
	}
	on_that_host() {
		local plain=$PATH
		PATH=$BOX_TEST_SOURCE/tests/sudo:$plain with_mounts "PATH=$plain; chown $first $T/dpkg; mount --bind $T/dpkg /var/lib/dpkg; $1"
	}
	list="box run b -- dpkg-query -Wf '\${Package}=\${Version} '"
	make_deb both 3
	make_deb both 2
	make_deb own 1 'Depends: needed'
	host_has both=1 hosts=1 needed=1 spare=1
	on_that_host "box new -q b --root --net off -- sudo dpkg -i $T/debs/{both_3,own_1}.deb"
	host_has both=2 hosts=2 new=1
	run -0 --separate-stderr on_that_host "$list"
	equal "$output" 'both=3 hosts=2 needed=1 new=1 own=1 '
	# shellcheck disable=SC2154 # set by run
	has "$stderr" 'now has them too: hosts, new, spare'
	has "$stderr" 'may be a mix: both, needed'
	run -0 on_that_host "box run b -- sudo sh -c 'dpkg -i $T/debs/both_2.deb; dpkg -r own needed'; echo again; $list"
	has "${output%again*}" 'may be a mix'
	equal "${output#*again$'\n'}" 'both=2 hosts=2 new=1 '
}

@test "git's hook knows of root's files too, and other accounts cannot read them through it" {
	touch -d 2000-01-01 a.txt src/main.c
	git status
	try b 'git status' --root --fast-git on
	as_root b 'echo more >>a.txt; echo new >src/new.c'
	equal "$(in_box b 'git status --porcelain')" $' M a.txt\n?? src/new.c'
	equal "$(in_box b 'git ls-files -f src')" 'h src/main.c'
	in_box b 'ls /run/box/git/written'
	run ! in_box b 'sudo -u nobody -D / ls /run/box/git/written'
	has "$output" 'Permission denied'
}
