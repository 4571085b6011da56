#!/usr/bin/env bats
# The limits that need a cgroup. These tests run hogs and change the system, so they are for the guest alone.
# shellcheck disable=SC2016,SC2029 # scripts are expanded in the box, or here for ssh
load ../../cli/common

setup_file() { [[ $(</etc/hostname) == guest && -d /opt/test ]]; }

WORK='echo 21 >>a.txt; git commit -qam Work'
# Holds 150M at once.
HOG='dd if=/dev/zero of=/dev/null bs=150M count=1'
ENDED='the memory limit of 64M ended a program'

limit() { box status "$1" --json | jq -r ".limits | $2"; }
holds() { [[ $(limit "$1" "$2") == true ]]; }
cgroup_of() { readlink "$BOX_HOME"/boxes/*/run/cgroup; }
as_root() { ssh root@localhost "$@"; }

lands() {
	box apply -q b
	equal "$(subjects)" "Work|First commit"
}

# Prints the processor's time that a busy loop gets, in percent of the time that passes.
BUSY='TIMEFORMAT=%P; { time timeout 5 bash -c "while :; do :; done"; } 2>&1 | cut -d. -f1'

@test "a memory hog is stopped at its limit, box says so, and the work lands" {
	$HOG
	run -137 box new b --net off --memory 64M -- bash -ec "$WORK; exec $HOG"
	has "$output" "$ENDED"
	has "$output" "box set b --memory SIZE"
	equal "$(box log b --json | jq -r '.limit // .status // empty' | xargs)" "memory 137"
	has "$(box status b)" "$ENDED"
	lands
	eventually test ! -e "$(cgroup_of)"
}

@test "a runaway fork loop is stopped at its limit, and the work lands" {
	box new -q b --net off --pids 40 -d -- bash -c "$WORK"'; exec python3 -c "
import os, time
while True:
    try:
        os.fork()
    except BlockingIOError:
        time.sleep(1)"'
	eventually holds b '.reached.limit == "pids" and .pids.used == 40'
	equal "$(wc -l <"$(cgroup_of)/cgroup.procs")" 40
	box checkpoint -q b
	box stop -q b
	equal "$(box log b | grep -c 'the pids limit of 40 refused')" 1
	lands
}

@test "a busy loop gets its share, which box set changes at once, and the work lands" {
	local share
	box new -q b --net off --cpus 0.2 -d -- sleep infinity
	in_box b "$WORK"
	share=$(box run b -- bash -c "$BUSY")
	echo "# --cpus 0.2: $share%" >&3
	((share >= 14 && share <= 23))
	run -0 box set b --cpus 0.5
	has "$output" "In force now"
	share=$(box run b -- bash -c "$BUSY")
	echo "# --cpus 0.5: $share%" >&3
	((share >= 30 && share <= 54))
	box run -q b -d -- bash -c 'while :; do :; done'
	eventually holds b '.cpus.limit == 0.5 and .cpus.used > 0.3 and .cpus.used < 0.6'
	box stop -q b
	lands
}

@test "joined commands, ssh sessions and /tmp share the limit, and the rest of the box lives on" {
	box new -q b --net off --memory 64M -d -- sleep infinity
	run -137 box run b -- bash -c "exec $HOG"
	has "$output" "$ENDED"
	box ssh --config >"$T/ssh"
	equal "$(ssh -F "$T/ssh" b.box "$HOG; echo \$?")" 137
	run -1 in_box b 'head -c 40M /dev/zero >/tmp/file'
	has "$output" "No space left"
	eventually holds b '.memory.used > 30e6'
	run -1 box set b --memory 20M
	has "$output" "more than that limit"
	box set -q b --memory 300M
	in_box b "head -c 40M /dev/zero >/tmp/other; $HOG"
	equal "$(box status b --json | jq -r .state) $(box log b | grep -c "$ENDED")" "live 2"
}

@test "a shell's user is told at once, and the shell goes on" {
	box new -q b --net off --memory 64M --no-run
	at-terminal "see:(box:b)" "type:$HOG; sleep 5"$'\r' "see:$ENDED" $'type:exit 0\r' -- box shell b
}

@test "a turn that box tell starts has the limit, and the watcher records its end" {
	printf '[agent shell]\ncommand = bash -c\nfirst-turn = {prompt}\nnext-turn = {prompt}\n' >>~/.config/box/config
	box new -q b --agent shell --net off --memory 64M --no-run
	box tell -q b "$WORK; exec $HOG"
	run -137 box wait b
	has "$output" "$ENDED"
	equal "$(box status b --json | jq -c '[.activity, .turns]')" '["failed",1]'
	equal "$(box tell -q b --wait 'cat /sys/fs/cgroup/memory.max')" 67108864
	lands
}

@test "a jail and the throwaway box of a check have the limit" {
	run -137 box jail --memory 64M -- bash -c "exec $HOG"
	has "$output" "$ENDED"
	try b "$WORK" --memory 64M
	run -1 box apply b --check "$HOG"
	has "$output" "$ENDED"
	box apply b --check true
}

@test "a box sees its limits, and can neither change nor leave its cgroup" {
	box new -q b --net off --strict --memory 64M --pids 50 -d -- sleep infinity
	equal "$(in_box b 'cat /proc/self/cgroup /sys/fs/cgroup/{memory.max,memory.swap.max,pids.max}' | xargs)" \
		"0::/ 67108864 0 50"
	run -1 in_box b 'echo max >/sys/fs/cgroup/pids.max'
	run -1 in_box b 'mkdir /tmp/own; unshare -UrmC bash -ec "mount -t cgroup2 none /tmp/own; cd /tmp/own
		cat pids.max; mkdir below || echo max >pids.max"'
	has "$output" 50
	has "$output" "write error: Operation not permitted"
	equal "$(<"$(cgroup_of)/pids.max")" 50
	echo 60 >"$(cgroup_of)/pids.max"
}

@test "the box's root is under the limits too" {
	box new -q b --net off --root --memory 64M -- true
	run -137 in_box b "exec sudo $HOG"
	has "$output" "$ENDED"
	run -1 in_box b 'echo max | sudo tee /sys/fs/cgroup/memory.max'
}

@test "a box that was started without a cgroup gets its limit at the next start" {
	box new -q b --net off -d -- sleep infinity
	run -0 box set b --memory 64M
	has "$output" "from the next start: --memory 64M"
	has "$(box status b)" "memory: 64M, from the next start"
	run -0 box run b -- true
	has "$output" "started without its limits"
	box stop -q b
	run -137 in_box b "exec $HOG"
}

@test "a limit that the machine has lost stops the start, and the work still lands" {
	try b "$WORK" --memory 64M
	run -125 bwrap --dev-bind / / --tmpfs /run/user box run b -- true
	has "$output" "cannot enforce --memory: your systemd manager does not answer"
	run -125 bwrap --dev-bind / / --tmpfs /run/systemd box run b -- true
	has "$output" "no cgroup with that controller is delegated to you"
	bwrap --dev-bind / / --tmpfs /run/user box apply -q b
	equal "$(box doctor --json | jq -r '[.features[] | select(.name | test("memory|cpus|pids|disk")).available] | tojson')" \
		'[true,true,true,true]'
}

@test "without systemd, a delegated cgroup does; and root has the system's manager" {
	local own=/sys/fs/cgroup/own
	as_root "mkdir -p $own/shell; echo +memory >$own/cgroup.subtree_control; chown -R tester $own"
	try b "$WORK"
	in_own_cgroup() {
		local self=$BASHPID
		as_root "echo $self >$own/shell/cgroup.procs"
		bwrap --dev-bind / / --tmpfs /run/systemd bash -c "box set b --pids 50 || box set b --memory 64M; box run b -- $HOG"
	}
	run -137 in_own_cgroup
	has "$output" "cannot enforce --pids"
	has "$output" "$ENDED"
	has "$(cgroup_of)" "$own/box-b-"
	eventually test ! -e "$(cgroup_of)"
	run -137 as_root "mkdir project; cd project; $(command -v box) jail --memory 64M -- $HOG"
	has "$output" "$ENDED"
}

visit() { ssh visitor@localhost "PATH=$PATH; mkdir -p project; cd project; $1"; }
visitor_is() { [[ $(loginctl show-user visitor -p State --value 2>/dev/null) == "$1" ]]; }

@test "a detached run outlives the last logout, or box warns that it will not" {
	as_root "printf '[Login]\nUserStopDelaySec=0\n' >/etc/systemd/logind.conf; systemctl restart systemd-logind"
	run -0 visit 'box new b . --net off --memory 64M -d -- sleep infinity'
	lacks "$output" "log out"
	eventually visitor_is closing
	# Long enough for systemd to stop a manager, as the end of this test shows.
	sleep 8
	equal "$(visit 'box ls --json' | jq -r '.[].state')" live
	# From a desktop's terminal, which is itself a scope of the manager.
	run -0 visit 'box stop b; systemd-run --user --scope -q box run b -d -- sleep infinity'
	has "$output" "systemd will end this run when you last log out"
	eventually visitor_is ''
	equal "$(visit 'box ls --json' | jq -r '.[].state')" idle
	run -0 visit 'loginctl enable-linger; systemd-run --user --scope -q box run b -d -- sleep infinity'
	lacks "$output" "log out"
	eventually visitor_is lingering
	equal "$(visit 'box ls --json; box stop -q b' | jq -r '.[].state')" live
}
