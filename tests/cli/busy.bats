#!/usr/bin/env bats
# Snapshots of a repository in which the user's git is at work.
load common

teardown() {
	stop_loop
	common_teardown
}

# loop SCRIPT: runs it again and again, with the round in $n.
loop() {
	rm -f "$T/stop"
	bash -c "for ((n = 0; ; n++)); do [[ ! -e $T/stop ]] || break; $1; done" >/dev/null 2>&1 3>&- &
	LOOP=$!
}

stop_loop() {
	touch "$T/stop"
	[[ -z ${LOOP-} ]] || wait "$LOOP"
	LOOP=
}

# The box's objects are all there, and its refs and index are what was recorded.
is_sound() {
	local state list
	state=$(sqlite3 "$BOX_HOME/box.db" \
		"SELECT state.id FROM state JOIN box ON box.id = box WHERE name = '$1' AND label IS NULL")
	list=$(compgen -G "$BOX_HOME/boxes/*/states/$state/tracked")
	equal "$(in_box "$1" 'git fsck --no-dangling --no-progress; git rev-parse HEAD; git ls-files -t')" \
		"$(box status "$1" --json | jq -r .head && tr '\0' '\n' <"$list")"
}

# shellcheck disable=SC2016
COMMIT='echo $n >>a.txt; echo $n >f$n; rm -f f$((n - 1)); git add -A; git commit -qm More'

@test "new, reset and sync give a sound repository while the user commits, and so does the next quiet one" {
	git config gc.auto 0
	loop "$COMMIT"
	for i in 1 2 3; do
		box new -q "b$i" --no-run --net off
		is_sound "b$i"
		box reset -q "b$i"
		is_sound "b$i"
		box sync -q "b$i"
		is_sound "b$i"
	done
	stop_loop
	box new -q quiet --no-run --net off
	is_sound quiet
	equal "$(in_box quiet 'git status -s; git rev-parse HEAD')" "$(git rev-parse HEAD)"
}

@test "so does a linked worktree while git fetches, packs and prunes" {
	thorough
	git clone -q . "$T/origin"
	git worktree add -q ../side
	cd ../side
	loop "git -C $T/origin commit -q --allow-empty -m More; git fetch -q $T/origin main:fetched/b\$n; $COMMIT
		git pack-refs --all; ((n % 2)) && git gc -q --prune=now || git repack -qad"
	for i in 1 2 3 4 5 6; do
		box new -q "b$i" --no-run --net off
		is_sound "b$i"
	done
}

@test "a commit just after the project was described is in the record, and leaves no spare layer" {
	mkdir "$T/bin"
	cat >"$T/bin/git" <<-EOF
		#!/bin/sh
		$(command -v git) "\$@" || exit
		case "\$*" in *'ls-files -z -t') [ -e late ] || { echo late >late; git add late; git commit -qm Late; } ;; esac
	EOF
	chmod +x "$T/bin/git"
	PATH=$T/bin:$PATH box new -q b --no-run --net off
	equal "$(box status b --json | jq -r .head) $(subjects)" "$(git rev-parse HEAD) Late|First commit"
	is_sound b
	equal "$(in_box b 'git status -s')$(verdicts b)" ''
	settle
	(($(find "$BOX_HOME/layers" -name manifest | wc -l) <= 2))
}
