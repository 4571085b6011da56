#!/usr/bin/env bats
# Limits, as far as they need no cgroup: refusals, and the disk. tests/kernels/systemd has the rest.
# shellcheck disable=SC2016 # scripts are expanded in the box
load root

setup() { common_setup; }

# Whatever this machine has, the command sees none.
without_cgroups() { bwrap --dev-bind / / --tmpfs /sys/fs/cgroup "$@"; }

limit() { box status "$1" --json | jq -r ".limits | $2"; }
uses_more_than() { [[ $(limit "$1" ".disk.used > $2 * 1048576") == true ]]; }

# is_stopped SCRIPT: it takes 3M in a box of 2M, and would then wait for a minute.
is_stopped() {
	box destroy -qf b 2>/dev/null || true
	run -137 box new b --net off --disk 2M --timeout 60 -- bash -ec "$1; sleep 100"
	has "$output" "the disk limit of 2M ended"
}

@test "a value that is no limit is refused, in a flag and in the config file" {
	run -2 box new b --no-run --memory 4096
	has "$output" "memory takes a size, such as 512M or 4G, from 16M"
	run -2 box new b --no-run --cpus 150%
	has "$output" "'150%' is not a value of cpus"
	printf '[box]\ndisk = big\n' >~/.config/box/config
	run ! box new b --no-run
	has "$output" "config:2"
	equal "$(box ls --json | jq length)" 0
}

@test "a limit that the machine cannot enforce is refused, and nothing runs" {
	local option
	box new -q b --net off --no-run
	for option in memory=1G cpus=1 pids=100; do
		run ! without_cgroups box new c "--$option" --rw "$T/home/proj/src" -- touch src/ran
		has "$output" "cannot enforce --${option%=*}: this machine has no cgroup v2"
		has "$output" "--${option%=*} none"
	done
	run ! without_cgroups box jail --memory 1G -- touch src/ran
	has "$output" "cannot enforce --memory"
	run -1 without_cgroups box set b --memory 1G
	equal "$(limit b .) $(box ls --json | jq length)" "null 1"
	[[ ! -e src/ran ]]
	printf '[box]\nmemory = 1G\n' >~/.config/box/config
	run ! without_cgroups box new c --no-run
	without_cgroups box new c --no-run --memory none
}

@test "a jail refuses --disk, and goes without the config's" {
	run -2 box jail --disk 1G -- true
	has "$output" "--disk cannot limit"
	printf '[box]\ndisk = 1M\n' >~/.config/box/config
	box jail --net off -- bash -c 'head -c 2M /dev/zero >/tmp/file'
}

@test "a program that fills the disk is stopped, box says so, and the work lands" {
	run -137 box new b --net off --disk 8M -- bash -ec \
		'echo 21 >>a.txt; git commit -qam Work; for i in {1..1000}; do head -c 200K /dev/zero >>fill.log; sleep 0.02; done'
	has "$output" "the disk limit of 8M ended the box's programs"
	has "$output" "box set b --disk SIZE"
	equal "$(box log b --json | jq -r '.limit // .status // empty' | xargs)" "disk 137"
	has "$(box status b)" "Reached      the disk limit of 8M"
	equal "$(limit b '[.disk.limit, .disk.used > .disk.limit, .disk.used < 1e8, .reached.limit, .memory] | tojson')" \
		'[8388608,true,true,"disk",null]'
	run -137 box wait b
	has "$output" "the disk limit of 8M"
	box apply -q b
	equal "$(subjects)" "Work|First commit"
}

@test "the home, /tmp, closed directories, empty files and deleted files that are open all count" {
	local fill='head -c 3M /dev/zero'
	try free "$fill >file; $fill >~/file; $fill >/tmp/file" --disk 10M
	is_stopped "$fill >~/file"
	is_stopped "$fill >/tmp/file"
	is_stopped "mkdir dir; exec 5>dir/file; chmod 0 dir; $fill >&5"
	is_stopped 'mkdir dir; cd dir; touch {1..4200}'
	is_stopped "exec 5>file; rm file; $fill >&5"
	is_stopped 'python3 -c "import ctypes, tempfile, time
ctypes.CDLL(None).prctl(4, 0, 0, 0, 0)  # not dumpable, like ssh-agent
file = tempfile.TemporaryFile(dir=\".\", buffering=0); file.write(bytes(3 << 20)); time.sleep(100)"'
}

@test "what the box's root writes to the system counts, whoever may read it" {
	thorough
	needs_root_boxes
	box new -q b --net off --root --disk 100M -- true
	box set -q b --disk "$(($(limit b .disk.used) + 2000000))"
	as_root b 'install -d -m 700 -o nobody /var/closed'
	run -137 as_root b 'head -c 3M /dev/zero >/var/closed/file'
	as_root b 'rm /var/closed/file'
	run -137 as_root b 'exec 5>/var/closed/file; rm /var/closed/file; head -c 3M /dev/zero >&5; sleep 100'
}

@test "the snapshot, holes, further links and a file that many hold open do not" {
	head -c 5M /dev/zero >large
	try b 'exec 4<large; rm large; truncate -s 1G holes; head -c 1M /dev/zero >one; ln one two; ln one three
		exec 5>gone; rm gone; head -c 1M /dev/zero >&5; for i in 1 2 3; do sleep 100 & done' --disk 3M
	equal "$(limit b .reached)" null
}

@test "a full box can be emptied but not filled further, and a reset empties it" {
	run -137 try b 'fallocate -l 12M big' --disk 2M
	in_box b 'echo 21 >>a.txt; git commit -qam Work'
	run -137 in_box b 'fallocate -l 6M more'
	in_box b 'rm big more'
	equal "$(limit b '[.disk.used < .disk.limit, .reached] | tojson')" '[true,null]'
	run -137 in_box b 'fallocate -l 3M big'
	box reset -qf b
	equal "$(limit b '[.disk.used, .reached] | tojson')" '[null,null]'
}

@test "box set gives a live box a disk limit, raises it and lifts it" {
	box new -q b --net off -d -- sleep 100
	run -0 box set b --disk 2M
	has "$output" "In force now: --disk 2M"
	box set -q b --disk 6M
	in_box b 'head -c 3M /dev/zero >one'
	uses_more_than b 3
	[[ $(box status b) =~ Limits\ +disk:\ 3(\.[0-9]+)?M\ of\ 6M ]]
	box set -q b --unset disk
	in_box b 'head -c 9M /dev/zero >two'
	box set -q b --disk 13M
	equal "$(box status b --json | jq -r .state)" live
	run -137 in_box b 'head -c 2M /dev/zero >three'
	run -137 box wait b
	box set -q b --disk none
	run -1 in_box b false
	run -1 box wait b
	equal "$output" ""
}

@test "a fork and the throwaway box of a check have the limit too" {
	try b 'echo 21 >>a.txt' --disk 2M
	box new -q c --from b --no-run
	equal "$(limit c .disk.limit)" 2097152
	run -1 box apply b --check 'head -c 3M /dev/zero >built'
	has "$output" "the disk limit of 2M"
	is_clean
	box apply b --check 'head -c 1M /dev/zero >built'
}
