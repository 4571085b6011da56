#!/usr/bin/env bats
load common

# with RESULT: the names of the checks in $output that have it.
with() { jq -r --arg result "$1" '[.checks[] | select(.result == $result) | .name] | join(" ")' <<<"$output"; }

# sabotaged INJECTION: runs the doctor with a system call made to fail, or to do nothing and say that it worked.
sabotaged() {
	only_in_pass user 'the leak checker cannot run under strace'
	run --separate-stderr strace -f -qq -o /dev/null -e "trace=${1%%:*}" -e "inject=$1" box doctor --json
}

@test "every protection holds, and the doctor leaves nothing behind" {
	local before name
	before=$(ls -A ~)
	run -0 --separate-stderr box doctor --json
	equal "$(jq .ok <<<"$output")" true
	equal "$(with failed)$(with open)" ''
	for name in home shared secret secret-link state tmp variable descriptor signal home-socket tmp-socket \
		abstract-socket loopback loopback-proxy; do
		has " $(with blocked) " " $name "
	done
	equal "$(ls -A ~ --ignore=.local)" "$before"
	equal "$(ls -A "$BOX_HOME/tmp")" ''
	run -0 box doctor
	has "$output" 'blocked   read a hidden file'
	has "$output" ' 0 failed'
}

@test "with a name it tries that box's options, and tells what they open" {
	box new open --no-run --net host
	run -0 --separate-stderr box doctor open --json
	has "$(with open)" loopback
	box new strict --no-run --strict
	run -0 --separate-stderr box doctor strict --json
	equal "$(with open)" ''
	run -1 box doctor stirct
	has "$output" strict
}

@test "it reports a protection that the kernel only pretends to give" {
	printf '[box]\nnet = off\n' >~/.config/box/config
	sabotaged close_range:retval=0
	equal "$status" 1
	equal "$(jq .ok <<<"$output")" false
	equal "$(with failed)" descriptor
}

@test "an attempt that fails outside too counts as untested, not as blocked" {
	sabotaged kill:retval=0
	has " $(with untested) " ' signal '
}

@test "on a host that cannot run a box it names the cause and the fix" {
	unshare --user --map-root-user true || skip 'no nested user namespaces'
	run -1 --separate-stderr unshare --user --map-root-user \
		sh -c 'echo 0 >/proc/sys/user/max_user_namespaces; exec box doctor --json'
	equal "$(jq -c '[.ok, .checks]' <<<"$output")" '[false,[]]'
	has "$(jq -r .error <<<"$output")" namespace
	has "$(jq -r .fix <<<"$output")" max_user_namespaces
}

@test "a feature that the machine lacks comes with its fix, and is no failure" {
	[[ -x /usr/sbin/sshd ]] || skip 'sshd is not installed'
	run -0 --separate-stderr box doctor --json
	equal "$(jq -c '.features[] | select(.name == "ssh") | [.available, .reason, .fix]' <<<"$output")" '[true,null,null]'
	run -0 unshare --mount --map-root-user sh -c 'mount --bind /dev/null /usr/sbin/sshd && exec box doctor'
	has "$output" 'no        ssh and editors'
	has "$output" 'Install openssh-server'
}
