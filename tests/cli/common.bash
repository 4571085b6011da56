# shellcheck shell=bash
# What every command-line test starts from: its own home, state and config, and a small repository.
#
#   $T        the test's directory; what is in it but outside $HOME is "the rest of the host"
#   $PROJECT  a git repository on main with a.txt (lines 1 to 20), src/main.c and .gitignore (*.log)
bats_require_minimum_version 1.5.0

common_setup() {
	T=$(mktemp -d "${BOX_TEST_TMP:?run the tests through tests/run}/t.XXXXXX")
	export HOME=$T/home SHELL=/bin/bash GIT_CONFIG_NOSYSTEM=1 GIT_CEILING_DIRECTORIES=$T
	export BOX_HOME=$HOME/.local/state/box
	PROJECT=$HOME/proj
	mkdir -p "$PROJECT"/{src,.git/hooks,.git/info} "$HOME/.config/box"
	# Maintenance would cost each commit a process, and could repack in the background of a test.
	printf '%s\n' '[user]' 'name = Test User' 'email = user@example.com' '[init]' 'defaultBranch = main' 'templateDir =' \
		'[maintenance]' 'auto = false' >"$HOME/.gitconfig"
	cd "$PROJECT" || return
	printf '%s\n' {1..20} >a.txt
	echo 'int main(void) { return 0; }' >src/main.c
	echo '*.log' >.gitignore
	git init -q
	commit_all 'First commit'
}

common_teardown() {
	local names=()
	cd /
	[[ ! -d $BOX_HOME/boxes ]] || mapfile -t names < <(sqlite3 "$BOX_HOME/box.db" 'SELECT name FROM box')
	((${#names[@]} == 0)) || box stop -q "${names[@]}" || true
	[[ ! -d $BOX_HOME/skeleton ]] || mv "$BOX_HOME/skeleton" "$(mktemp -d "$BOX_TEST_TMP/skeleton.XXXXXX")/"
	{ rm -rf "$T" || { chmod -R u+rwX "$T"; rm -rf "$T"; } || unshare --map-auto --map-root-user rm -rf "$T"; } 2>/dev/null || true
}

setup() { common_setup; }
teardown() { common_teardown; }

# The sweep that new, reset, sync, import and destroy leave in the background may have the database locked.
sqlite3() { command sqlite3 -cmd '.timeout 30000' "$@"; }
export -f sqlite3

# Waits for those sweeps to end, as a test must before it copies, removes or counts what is in $BOX_HOME.
# 'box gc' does not: a sweep that has yet to take its lock runs after it. No other box command may be running.
settle() { eventually no_sweep_runs; }

no_sweep_runs() {
	local pid
	for pid in $(pgrep -x 'box|box-git|box-archive'); do
		! grep -qszxF "HOME=$HOME" "/proc/$pid/environ" || return
	done
}

commit_all() {
	git add -A
	git commit -q -m "$1"
}

# in_box NAME SCRIPT: runs a shell script in the box, stopping at its first failure.
in_box() {
	box run "$1" -- bash -euo pipefail -c "$2"
}

fail() {
	echo "$*" >&2
	return 1
}

# equal ACTUAL EXPECTED
equal() {
	[[ $1 == "$2" ]] || fail "expected: $2"$'\n'"  actual: $1"
}

# has TEXT PART, lacks TEXT PART
has() {
	[[ $1 == *"$2"* ]] || fail "expected to find: $2"$'\n'"in: $1"
}

lacks() {
	[[ $1 != *"$2"* ]] || fail "expected not to find: $2"$'\n'"in: $1"
}

# eventually COMMAND...: tries until it succeeds, for up to 30 seconds.
eventually() {
	local deadline=$((SECONDS + 30))
	until "$@"; do
		((SECONDS < deadline)) || fail "never succeeded: $*" || return
		sleep 0.05
	done
}

# fingerprint DIR [FIND-ARGS...]: the name, kind, mode and content of all in it.
fingerprint() {
	(
		cd "$1" || exit
		shift
		find . "$@" -printf '%y %m %p %l\n' | LC_ALL=C sort
		find . "$@" -type f -print0 | LC_ALL=C sort -z | xargs -0r sha1sum
	)
}

is_root() { ((EUID == 0)); }

# only_in_pass PASS WHY: for a slow test that another pass would only repeat.
only_in_pass() {
	[[ $BOX_TEST_PASS == "$1" ]] || skip "runs in the $1 pass: $2"
}

# For a test that is too slow for every commit.
thorough() {
	[[ ${BOX_TEST_ALL:-} ]] || skip "it is slow, and runs in 'make test-all'"
}

# sized USUAL THOROUGH: how many rounds a seeded test takes.
sized() {
	if [[ ${BOX_TEST_ALL:-} ]]; then echo "$2"; else echo "$1"; fi
}

# try NAME SCRIPT [OPTION...]: makes a box, and runs a script in it.
try() {
	box new -q "$1" --net off "${@:3}" -- bash -euo pipefail -c "$2"
}

# verdicts ARG...: "VERDICT[:REASON] PATH" for each line of `box diff --json`, sorted by path.
verdicts() {
	box diff --json "$@" | jq -r '.changes | sort_by(.path)[] | "\(.verdict)\(if .reason then ":" + .reason else "" end) \(.path)"'
}

subjects() {
	git log --format=%s "$@" | paste -sd '|'
}

is_clean() {
	equal "$(git status --porcelain)" ""
	git fsck --no-dangling --no-progress
}
