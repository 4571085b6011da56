#!/usr/bin/env bats
# The rules for programs. The forbidden one is `tool`, a copy of uname, which prints "Linux".
load sandbox

setup() {
	common_setup
	mkdir -p "$T/bin" "$T/helpers"
	cp /usr/bin/uname "$T/bin/tool"
	cp "$(command -v run-from)" "$T/helpers"
	export PATH=$T/bin:$PATH T
	LOADER=$(ldd /usr/bin/uname | grep -o '/lib[^ ]*/ld-[^ ]*')
	export LOADER
	SYSTEM=(--allow-exec /usr --allow-exec /bin --allow-exec "$T/helpers")
	cat >"$T/helpers/ways" <<-'EOF'
		# ways PROGRAM: the ways by which it runs.
		p=$1 beside=$(dirname "$1")/beside ran=
		way() { [ "$(sh -c "$2" 2>/dev/null)" != Linux ] || ran="$ran $1"; }
		way path "$p"
		way symlink "ln -s $p /tmp/symlink && /tmp/symlink"
		way hardlink "ln $p $beside && $beside"
		way copy "cp $p /tmp/copy && /tmp/copy"
		way project-copy "cp $p ./copy && ./copy"
		way loader "$LOADER $p"
		way loader-copy "cp $p /dev/shm/copy && $LOADER /dev/shm/copy"
		way memfd "$T/helpers/run-from memfd $p"
		way loader-memfd "$T/helpers/run-from memfd $p $LOADER"
		rm -f /tmp/symlink /tmp/copy /dev/shm/copy ./copy "$beside"
		echo ${ran:-none}
	EOF
	ALL='path symlink hardlink copy project-copy loader loader-copy memfd loader-memfd'
}

needs_landlock() {
	run --separate-stderr box new -q landlock --no-run --allow-exec /usr
	# shellcheck disable=SC2154
	[[ $stderr != *'needs Landlock'* ]] || skip 'the kernel has no Landlock of Linux 5.19'
	box destroy -q landlock
}

# ways PROGRAM [OPTION...]: in a new box.
ways() {
	box new -q "b$BASHPID" --net off "${@:2}" -- sh "$T/helpers/ways" "$1"
}

# In the home, where the box can make a hard link.
tool_in_home() {
	mkdir -p ~/.local/bin
	mv "$T/bin/tool" ~/.local/bin
}

refusals() {
	box log "$1" --exec --json 2>/dev/null | jq -r 'select(.verdict == "refused") | "\(.rule) \(.path)"'
}

@test "--deny-exec stops a program by its path, links, copies, ld.so and a memfd" {
	tool_in_home
	equal "$(ways ~/.local/bin/tool)" "$ALL"
	equal "$(ways ~/.local/bin/tool --deny-exec tool)" none
	equal "$(ways ~/.local/bin/tool --deny-exec ~/.local/bin/tool)" none
	equal "$(box jail --net off --deny-exec tool -- sh "$T/helpers/ways" ~/.local/bin/tool)" none
}

@test "--allow-exec stops them too, but for a copy at an allowed path that the box can write to" {
	needs_landlock
	tool_in_home
	equal "$(ways ~/.local/bin/tool "${SYSTEM[@]}")" none
	equal "$(ways ~/.local/bin/tool "${SYSTEM[@]}" --allow-exec ~/.local/bin)" 'path symlink hardlink loader'
	equal "$(ways ~/.local/bin/tool "${SYSTEM[@]}" --allow-exec .)" project-copy
	equal "$(ways ~/.local/bin/tool "${SYSTEM[@]}" --allow-exec ~ --deny-exec tool)" none
	equal "$(box jail --net off "${SYSTEM[@]}" -- sh "$T/helpers/ways" ~/.local/bin/tool)" none
}

@test "a forbidden file of the project keeps its content, so a copy runs and git sees no change" {
	cp "$T/bin/tool" deploy
	commit_all 'Add a program'
	equal "$(ways "$PROJECT/deploy")" "$ALL"
	equal "$(ways "$PROJECT/deploy" --deny-exec ./deploy)" 'copy project-copy loader-copy memfd loader-memfd'
	new_box --deny-exec ./deploy
	equal "$(in_box b 'git status --porcelain')" ''
	equal "$(verdicts b)" ''
}

@test "a nested namespace can neither lift a rule nor mount its way round it" {
	needs_landlock
	! is_root || skip 'a box that root started cannot map ids'
	cp "$T/bin/tool" deploy
	local lift="unshare -Urm --propagation unchanged sh -c 'umount \$0; mount -o remount,bind,exec \$0; mount --bind \$(dirname \$0) /dev/shm; \$0; /dev/shm/\${0##*/}'"
	local mounted="$T/helpers/run-from mount $T/bin/tool $LOADER; $T/helpers/run-from detached $T/bin/tool $LOADER"
	new_box
	equal "$(box run b -- sh -c "$lift $T/bin/tool; $lift $PROJECT/deploy; $mounted" 2>/dev/null | grep -c Linux)" 6
	box set -q b --deny-exec tool --deny-exec ./deploy
	equal "$(box run b -- sh -c "$lift $T/bin/tool; $lift $PROJECT/deploy; $mounted" 2>/dev/null)" ''
	box set -q b --unset deny-exec "${SYSTEM[@]}"
	equal "$(box run b -- sh -c "$lift $T/bin/tool; $lift $PROJECT/deploy; $mounted" 2>/dev/null)" ''
}

@test "an interpreter runs any script, and ld.so a program among the libraries" {
	needs_landlock
	local helper
	helper=$(git --exec-path)/git-http-backend
	[[ $helper == /usr/lib/* && -x $helper ]] || skip 'git has no programs in /usr/lib'
	printf '#!/bin/sh\necho ran\n' >script
	chmod +x script
	new_box --allow-exec /usr/bin
	run -126 box run b -- ./script
	equal "$(box run b -- sh script)" ran
	run -126 box run b -- "$helper"
	run box run b -- "$LOADER" "$helper"
	has "$output" REQUEST_METHOD
	box set -q b --deny-exec "$helper"
	run -127 box run b -- "$LOADER" "$helper"
	lacks "$output" REQUEST_METHOD
}

@test "a name stands for every file of that name, with the hard links that the host has" {
	mkdir -p ~/bin ~/opt/deep
	cp "$T/bin/tool" ~/opt/real
	ln -s ~/opt/real ~/bin/tool
	ln ~/opt/real ~/opt/deep/twin
	local script="$T/bin/tool; ~/opt/real; ~/opt/deep/twin; ~/.local/bin/tool; true"
	new_box
	in_box b "mkdir -p ~/.local/bin; cp /usr/bin/uname ~/.local/bin/tool; rm ~/bin/tool"
	equal "$(box run b -- sh -c "$script" | grep -c Linux)" 4
	run -0 box set b --deny-exec tool
	has "$output" 'forbidden under all its names'
	equal "$(box run b -- sh -c "$script" 2>/dev/null)" ''
}

@test "a link that the box puts at an allowed path allows nothing" {
	needs_landlock
	run -0 box new b --no-run --net off "${SYSTEM[@]}" --allow-exec build
	has "$output" 'allows nothing until'
	in_box b "ln -s $T/bin build"
	run -126 box run b -- build/tool
	in_box b "rm build; mkdir build; cp $T/bin/tool build"
	equal "$(box run b -- build/tool)" Linux
	in_box b 'mkdir d; mv a.txt d; ln d/a.txt src/b.txt'
}

@test "refusals are logged without --audit, and the notice's command lifts them" {
	needs_landlock
	printf '#!%s\n' "$T/bin/tool" >"$T/helpers/script"
	chmod +x "$T/helpers/script"
	cp "$T/bin/tool" "$T/bin/other"
	new_box "${SYSTEM[@]}" --deny-exec tool --env MY_TOKEN=sesame-sesame
	run -126 box run b -- tool
	has "$output" "cannot run $T/bin/tool (forbidden by --deny-exec tool)"
	# shellcheck disable=SC2016
	run -0 box run b -- sh -c 'other $MY_TOKEN; bash -c other; env other; "$T/helpers/script"; $LOADER "$T/bin/other"; command -v other'
	has "$output" "refused to run $T/bin/other (not at a path of --allow-exec)"
	has "$output" "box set b --allow-exec $T/bin/other --unset deny-exec=tool"
	local denied="deny-exec=tool $T/bin/tool" outside="allow-exec $T/bin/other"
	equal "$(refusals b)" "$(printf '%s\n' "$denied" "$outside" "$outside" "$outside" "$denied" "$outside")"
	run -0 --separate-stderr box log b --exec
	equal "${#lines[@]}" 6
	has "$output" "refused $T/bin/other (not at a path of --allow-exec): $T/bin/other '[hidden]'"
	equal "$(box log b | grep -c "refused .*/other")" 1
	box set -q b --allow-exec "$T/bin/other" --unset deny-exec=tool
	equal "$(box run b -- other)" Linux
}

@test "under --audit a refusal is one entry among the others" {
	new_box --audit --deny-exec tool
	run -0 box run b -- sh -c 'tool -x; /bin/true'
	equal "$(box log b --exec --json | jq -r '"\(.argv[0]) \(.verdict)"' | paste -sd ,)" 'sh null,tool refused,/bin/true null'
}

@test "a live box keeps its rules for commands that join, whatever has been set since" {
	needs_landlock
	new_box "${SYSTEM[@]}"
	keep_live
	box set -q b --unset allow-exec
	run -126 box run b -d -- tool
	run -1 box run b -- "$T/helpers/run-from" memfd "$T/bin/tool"
	box stop -q b
	equal "$(box run b -- "$T/helpers/run-from" memfd "$T/bin/tool")" Linux
}

@test "the rules hold under --strict, in a fork and in a check, and the work lands" {
	needs_landlock
	new_box --strict --allow-exec /usr --allow-exec /bin --deny-exec uname
	in_box b 'echo new >>a.txt; mkdir d; mv src/main.c d; mv d/main.c src; /run/box/report 2>&1 | grep usage || [[ ${PIPESTATUS[1]} == 0 ]]'
	box new -q c --from b --no-run
	run -126 box run c -- uname
	run -1 box apply b --yes --check uname
	has "$output" 'forbidden by --deny-exec uname'
	box apply -q b --yes --check 'grep new a.txt'
	equal "$(tail -1 a.txt)" new
}

@test "ssh and box cp work under the rules, or name the one that is in the way" {
	needs_landlock
	needs ssh /usr/sbin/sshd
	new_box --allow-exec /usr --allow-exec /bin
	run -126 box ssh b -- "$T/bin/tool"
	equal "$(refusals b)" "allow-exec $T/bin/tool"
	equal "$(box ssh b -- uname)" Linux
	box cp b:a.txt "$T/copied"
	box set -q b --deny-exec sshd --deny-exec sh
	run ! box ssh b -- uname
	has "$output" 'forbidden by --deny-exec sshd'
	run -1 box cp "$T/copied" b:copied
	has "$output" 'forbidden by --deny-exec sh'
}

@test "the config file takes the rules, and slips are refused or warned of" {
	printf '[box]\r\ndeny-exec = "tool", tar  ./a.txt\r\n' >~/.config/box/config
	new_box
	equal "$(box status b --json | jq -c '.. | .deny_exec? // empty')" "[\"tool\",\"tar\",\"$PROJECT/a.txt\"]"
	box set -q b --unset deny-exec=./a.txt --unset deny-exec=tar
	has "$(box status b)" $'Never runs   tool\n'
	run -0 box set b --deny-exec no-such-tool
	has "$output" 'matches no program'
	run -2 box set b --deny-exec /usr/bin
	has "$output" 'is a directory'
	needs_landlock
	run -2 box set b --allow-exec tool
	has "$output" "--allow-exec $T/bin/tool"
}

@test "without Landlock, --allow-exec stops the start, and the doctor says so" {
	only_in_pass user 'the leak checker cannot run under strace'
	needs_landlock
	without() { strace -f -qq -o /dev/null -e trace=landlock_create_ruleset -e inject=landlock_create_ruleset:error=EOPNOTSUPP "$@"; }
	new_box --allow-exec /usr
	run -125 without box run b -- true
	has "$output" 'needs Landlock'
	run -0 --separate-stderr without box doctor --json
	equal "$(jq -c '[.features[] | select(.name | endswith("-exec")) | .available]' <<<"$output")" '[true,false]'
	run -126 without box jail --net off --deny-exec tool -- tool
}

@test "the doctor tries a box's rules, without running what they forbid" {
	needs_landlock
	results() { jq -r '[.checks[] | select(.name | contains("-exec")) | .result] | join(" ")' <<<"$output"; }
	printf '#!/bin/sh\ntouch %s\n' "$T/ran" >"$T/bin/tool"
	new_box --deny-exec tool --deny-exec no-such-tool --allow-exec /usr
	run -0 --separate-stderr box doctor b --json
	equal "$(results)" 'untested blocked blocked blocked blocked blocked'
	box set -q b --allow-exec /tmp
	run -0 --separate-stderr box doctor b --json
	equal "$(results)" 'untested blocked blocked open open blocked'
	[[ ! -e $T/ran ]]
}
