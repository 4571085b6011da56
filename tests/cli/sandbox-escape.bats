#!/usr/bin/env bats
# Each way out is tried twice against a canary of the test's own: outside the box, where it works, and inside.
# shellcheck disable=SC2016 # scripts are expanded where they run
load sandbox

# blocked SCRIPT
blocked() {
	bash -euo pipefail -c "$1" >/dev/null || fail "the control failed: $1"
	run in_box b "echo started; $1"
	[[ $status != 0 && $output == started* ]] || fail "not blocked (status $status): $1"$'\n'"$output"
}

# listen ADDRESS: a server that answers "canary".
listen() {
	on_host socat "${1/:/-LISTEN:},fork" "SYSTEM:echo canary"
	eventually socat -u "${1/:/-CONNECT:}" /dev/null
}

# landlock_calls [OPTION...]: those of a jail, as newuidmap, which a --root box needs, does not work under strace.
landlock_calls() {
	ASAN_OPTIONS=detect_leaks=0 strace -f -e trace=landlock_add_rule,landlock_restrict_self box jail --net off "$@" -- true 2>&1
}

@test "nothing outside can be written, changed or removed" {
	mkdir "$T/outside"
	echo canary >"$T/outside/file"
	ln -s "$T/outside" door
	new_box
	blocked "echo x >>$T/outside/file"
	blocked "echo x >>door/file"
	blocked "chmod 600 $T/outside/file"
	blocked "touch $T/outside/new; rm $T/outside/new"
	blocked "ln -f $T/outside/file linked"
	blocked "echo x >>/proc/self/root$T/outside/file"
	equal "$(grep -c x "$T/outside/file")" 3
}

@test "a mount below a read-only one is read-only too, and one made later does not appear" {
	mkdir "$T/early" "$T/late"
	new_box
	run -0 with_mounts "mount --make-rshared /; mount -t tmpfs none $T/early; box run -q -d b -- sleep infinity
		mount -t tmpfs none $T/late; touch $T/early/host $T/late/host
		box run b -- sh -c 'touch $T/early/box $T/late/box 2>/dev/null; find $T/early $T/late -type f'"
	equal "$output" "$T/early/host"
}

@test "a hidden secret cannot be read by its name, through a link or through /proc" {
	mkdir ~/.ssh "$T/private"
	echo canary | tee ~/.ssh/id >"$T/private/key"
	new_box --hide "$T/private"
	for secret in ~/.ssh/id "$T/private/key"; do
		blocked "grep canary $secret"
		blocked "ln -sf $secret link; grep canary link"
		blocked "grep canary /proc/self/root$secret"
		blocked "grep canary /proc/$$/root$secret"
		run ! in_box b "grep canary /proc/1/root$secret"
	done
}

@test "a nested namespace can neither lift a mask nor make the host writable" {
	mkdir "$T"/{private,shared,view} ~/.ssh
	echo canary | tee ~/.ssh/id >"$T/private/key"
	new_box --hide "$T/private" --ro "$T/shared"
	# Where the mounts are the caller's own, each of these works.
	own="mount -t tmpfs none $T/private; mount -o bind,ro $T/shared $T/shared; mount -t tmpfs none $HOME"
	nested='unshare --user --mount --keep-caps bash -euc'
	for act in "umount -l $T/private; grep canary $T/private/key" "umount -l $HOME; grep canary $HOME/.ssh/id" \
		"mount --bind $T $T/view; grep canary $T/view/private/key" \
		"mount -o remount,bind,rw $T/shared; touch $T/shared/new"; do
		with_mounts "$own; $act"
		run ! in_box b "$nested 'echo started; $act'"
		has "$output" started
	done
	is_root || run -32 in_box b "unshare -Urm umount -l $T/private"
}

@test "the host's Unix sockets cannot be reached, wherever they are" {
	needs socat
	mkdir "$T/shared"
	in_tmp=$(mktemp -u /tmp/box-test.XXXXXX)
	new_box --rw "$T/shared"
	for path in "$HOME/agent.sock" "$T/daemon.sock" "$T/shared/daemon.sock" "$in_tmp"; do
		listen "UNIX:$path"
		blocked "socat -u UNIX-CONNECT:$path - | grep canary"
	done
}

@test "a socket that is shared by name can be reached, also under --strict" {
	needs socat
	listen "UNIX:$T/wanted.sock"
	new_box --rw "$T/wanted.sock"
	equal "$(in_box b "socat -u UNIX-CONNECT:$T/wanted.sock -")" canary
	box set -q b --strict --net off
	equal "$(in_box b "socat -u UNIX-CONNECT:$T/wanted.sock -")" canary
}

@test "under --strict, not even a socket that appears later in a share can be reached" {
	needs socat strace
	mkdir "$T/shared"
	new_box --strict --ro "$T/shared"
	[[ $(landlock_calls --strict) == *landlock_add* ]] ||
		skip "this kernel's Landlock has no right to connect"
	keep_live
	listen "UNIX:$T/shared/late.sock"
	blocked "socat -u UNIX-CONNECT:$T/shared/late.sock - | grep canary"
}

@test "an abstract socket cannot be reached, even on the host's network" {
	needs socat strace
	listen "ABSTRACT:$T"
	new_box
	blocked "socat -u ABSTRACT-CONNECT:$T - | grep canary"
	box set -q b --net host
	[[ $(landlock_calls) == *landlock_re* ]] ||
		skip "this kernel's Landlock has no scopes"
	blocked "socat -u ABSTRACT-CONNECT:$T - | grep canary"
}

@test "nothing can be typed into a terminal" {
	new_box
	for act in type type-disguised; do
		run -1 at-terminal -- box run b -- try-call "$act"
		has "$output" EPERM
	done
	run at-terminal -- try-call type
	[[ $output != EIO* ]] || skip "no control: this kernel has TIOCSTI turned off"
	equal "$status $output" "0 #"
	run -0 at-terminal -- try-call type-disguised
}

@test "a process left in the box cannot read what is typed after its command has ended" {
	new_box
	keep_live
	cat >"$T/eavesdrop" <<-'END'
		exec 5<&0
		setsid sh -c 'touch "$0.ready"; head -n 1 >"$0"; touch "$0.done"' "$1" <&5 &
		until [ -e "$1.ready" ]; do sleep 0.01; done
	END
	then_wait="echo ended; until test -e $T/heard.done; do sleep 0.05; done"
	at-terminal see:ended type:$'canary\n' -- sh -c "sh $T/eavesdrop $T/heard; $then_wait"
	equal "$(cat "$T/heard")" canary
	at-terminal see:ended type:$'canary\n' -- sh -c "box run b -- sh $T/eavesdrop /tmp/heard; echo ended; read -r _"
	eventually in_box b 'test -e /tmp/heard.done'
	equal "$(in_box b 'cat /tmp/heard')" ""
}

@test "a host process cannot be seen, signalled or traced" {
	on_host sleep infinity
	canary=$!
	new_box
	blocked "cat /proc/$canary/cmdline"
	blocked "kill -CONT $canary"
	run -1 in_box b "try-call trace $canary"
	equal "$output" ESRCH
	# As its parent, which is all that Yama may allow.
	bash -c 'sleep 5 >/dev/null 2>&1 3>&- & echo $! >"$0"; exec try-call trace $!' "$T/child"
	kill "$(cat "$T/child")"
}

@test "kill 0 does not reach the rest of the host's pipeline" {
	new_box
	pipeline='trap "echo hit" USR1; "$@" sh -c "kill -USR1 0"; echo done'
	has "$(setsid -w bash -c "$pipeline" - env 2>&1)" hit
	equal "$(setsid -w bash -c "$pipeline" - box run b --)" "done"
}

@test "init's descriptors, memory, environment and command line are out of reach, and it cannot be stopped" {
	new_box
	MY_TOKEN=canary box run -q -d b --env ONCE_TOKEN=canary -- env -i sleep infinity
	eventually in_box b 'pgrep -x sleep'
	run -0 in_box b 'grep -als "c[a]nary" /proc/[0-9]*/{environ,cmdline} || true'
	equal "$output" ""
	has "$(in_box b 'X=canary sh -c "grep -a canary /proc/\$\$/environ; :"' | tr -d '\0')" canary
	for act in 'readlink /proc/PID/fd/0' 'cat /proc/PID/environ' ': </proc/PID/mem' 'ls /proc/PID/root/'; do
		in_box b "${act/PID/\$\$}" >/dev/null
		run ! in_box b "${act/PID/1}"
	done
	equal "$(in_box b 'try-call trace 1')" EPERM
	in_box b 'kill -STOP 1; kill -KILL 1' || true
	in_box b 'pgrep -x sleep'
}

@test "no descriptor is inherited, and a file on standard input cannot be opened for writing" {
	echo canary >"$T/file"
	new_box
	blocked 'echo x >&7' 7>>"$T/file"
	blocked 'cat /proc/self/fd/7/file' 7<"$T"
	equal "$(box run b -- sh -c 'ls /proc/$$/fd; :' 7<"$T" | xargs)" "0 1 2"
	in_box b 'echo box >>/proc/self/fd/0' <"$T/file" || true
	sh -c 'echo host >>/proc/self/fd/0' <"$T/file"
	equal "$(xargs <"$T/file")" "canary x host"
	run -125 box run b -- true <"$T"
}

@test "the keyring cannot be read" {
	needs keyctl
	keyctl session - true 2>/dev/null || skip "there is no keyring here"
	new_box
	run -0 keyctl session - sh -c 'key=$(keyctl add user box-test canary @s); keyctl print $key
		box run b -- keyctl print $key || echo refused'
	equal "$(grep -cx canary <<<"$output")" 1
	has "$output" refused
}

@test "another box's files and processes are out of reach, wherever BOX_HOME is" {
	export BOX_HOME=$T/state
	box new -q other --net off -d -- sh -c 'echo canary >theirs; echo canary >/tmp/theirs; exec sleep infinity'
	eventually in_box other 'test -s /tmp/theirs'
	new_box
	blocked "grep -rqs canary $BOX_HOME --include=theirs"
	blocked "test -e $BOX_HOME/box.db"
	equal "$(in_box b 'ls /tmp; pgrep sleep; ls theirs 2>/dev/null' || true)" ""
}

@test "no process outlives the box" {
	mkdir "$T/shared"
	new_box --rw "$T/shared"
	daemon="setsid sh -c 'trap \"\" HUP TERM; exec 9>$T/shared/lock; flock 9; echo \$\$ >$T/shared/pid; exec sleep 99' \
		>/dev/null 2>&1 3>&- & until [ -s $T/shared/pid ]; do sleep 0.01; done"
	in_box b "$daemon"
	flock -n "$T/shared/lock" rm -f "$T"/shared/{pid,lock}
	bash -c "$daemon"
	run flock -n "$T/shared/lock" true
	kill -KILL "$(cat "$T/shared/pid")"
	equal "$status" 1
}

@test "a command has no capabilities, cannot gain any, and is filtered" {
	new_box
	run -0 in_box b 'grep -E "^(Cap|NoNewPrivs|Seccomp:)" /proc/self/status | cut -f 2 | xargs; id -u'
	none=0000000000000000
	if [[ $BOX_TEST_PASS == sudo ]]; then
		# Root has them all, but over a namespace that owns nothing else.
		equal "${lines[0]: -3} ${lines[1]}" '1 2 0'
		for act in 'hostname other' 'mount -t tmpfs none /mnt' 'ip link set lo down' 'mknod /tmp/disk b 8 0' \
			'test -w /proc/sys/vm/swappiness' 'test -w /proc/sysrq-trigger'; do
			run ! in_box b "echo started; $act"
			has "$output" started
		done
	else
		equal "$output" "$none $none $none $none $none 1 2"$'\n'"$EUID"
	fi
	for kind in user mnt pid ipc uts cgroup net; do
		[[ $(in_box b "readlink /proc/self/ns/$kind") != "$(readlink "/proc/self/ns/$kind")" ]]
	done
}

@test "root's box is not allowed what root owns: the kernel's settings, devices, cgroups, passwords" {
	is_root || skip "only root owns these"
	new_box
	for path in /proc/sys/vm/swappiness /proc/sysrq-trigger /sys/kernel/mm/transparent_hugepage/enabled; do
		[[ ! -w $path ]] || blocked "test -w $path"
	done
	[[ ! -s /etc/shadow ]] || blocked "test -s /etc/shadow"
	blocked "unshare --user --cgroup true"
	for path in /proc/uptime /dev/null; do
		has "$(in_box b "findmnt -no VFS-OPTIONS -T $path")" ro,
	done
	equal "$(in_box b 'find /dev -type b')" ""
}
