# shellcheck shell=bash
# What the sandbox's tests share. Their box is called b, and has no network unless they ask for one.
load common

HOST_PIDS=()

teardown() {
	((${#HOST_PIDS[@]} == 0)) || kill "${HOST_PIDS[@]}" 2>/dev/null || true
	common_teardown
}

new_box() {
	box new -q b --no-run --net off "$@"
}

# on_host COMMAND...: starts a process that lasts until the test ends. Its pid is in $!.
on_host() {
	"$@" >/dev/null 2>&1 3>&- &
	HOST_PIDS+=($!)
}

# Makes b live until it is stopped.
keep_live() {
	box run -q -d b -- sleep infinity
}

is_idle() {
	[[ $(box stop "$1" 2>&1) == *"Nothing is running"* ]]
}

needs() {
	local tool
	for tool in "$@"; do
		command -v "$tool" >/dev/null || skip "$tool is not installed"
	done
}

# with_mounts SCRIPT: runs it as the same user, in a namespace where it may mount.
with_mounts() {
	if is_root; then
		unshare --mount bash -euo pipefail -c "$1"
	else
		unshare --mount --map-current-user --keep-caps bash -euo pipefail -c "$1"
	fi
}

# The pid of b's init, as the host knows it.
init_pid() {
	tr -d ' ' <"$(echo "$BOX_HOME"/boxes/*/run/live)"
}
