#!/usr/bin/env bats
# box apply -p, and --exclude.
load common

THREE='sed -i "s/^2$/two/; s/^5$/five/; s/^18$/eighteen/" a.txt'

# answer 'KEY...' ARG...: gives the keys to box, one a line.
answer() {
	tr ' ' '\n' <<<"$1" | box "${@:2}"
}

words() {
	tr -d '0-9' <"${1:-a.txt}" | xargs
}

editor() {
	printf '#!/bin/sh\n%s\n' "$1" >"$T/editor"
	chmod +x "$T/editor"
	export GIT_EDITOR=$T/editor
}

@test "a random choice of hunks and then the rest give the tree of one apply, and undo works after each" {
	python3 -B "$BOX_TEST_SOURCE/tests/models/picks.py" "$BOX_TEST_PASS" "$(sized 2 25)"
}

@test "the hunks, the splits, the keys and the result are those of git add -p" {
	python3 -B "$BOX_TEST_SOURCE/tests/models/picks.py" "$BOX_TEST_PASS" "$(sized 6 60)" git
}

@test "at a terminal -p splits, colours and offers untracked files, and the agent's commit lands with the rest" {
	try b "$THREE; git commit -qam 'Spell them'; echo x >.envrc"
	run -0 env TERM=xterm at-terminal 'see:.envrc: direnv' 'see:Land addition' $'type:y\n' 'see:(1/2) Land this hunk' $'type:?\n' \
		'see:s - split' 'see:]?' $'type:s\n' 'see:Split into 2' 'see:(1/3)' $'type:n\n' 'see:(2/3)' $'type:y\n' \
		'see:(3/3)' $'type:q\n' -- box apply b -p -m Five
	has "$output" $'\033[32m+five'
	has "$output" "What you did not choose of 1 file stays in the box"
	equal "$(words) $(cat .envrc)" "five x"
	is_clean
	run -1 box destroy b
	equal "$(box diff b -q | grep '^+[a-z]' | xargs)" "+two +eighteen"
	box apply b
	equal "$(words) $(subjects)" "two five eighteen Spell them|Five|First commit"
	box destroy b
}

@test "with interactive.singleKey a key is an answer and an arrow is none; Ctrl-C and a closed terminal land nothing" {
	try b "$THREE"
	run -130 at-terminal 'see:(1/2)' $'type:y\n' 'see:(2/2)' $'type:\003' -- box apply b -p
	run at-terminal 'see:(1/2)' $'type:y\n' 'see:(2/2)' close -- sh -c "trap '' HUP; exec box apply b -p"
	equal "$status" 1
	git config interactive.singleKey true
	run -0 at-terminal 'see:(1/2)' raw type:y 'see:(2/2)' raw $'type:\003' 'see:modes' -- \
		bash -c 'trap : INT; old=$(stty -g); box apply b -p; echo "status $?"; [[ $(stty -g) == "$old" ]] && echo modes'
	has "$output" "status 130"
	equal "$(words)" ""
	at-terminal 'see:(1/2)' raw $'type:\033[A' 'see:(1/2)' raw type:n 'see:(2/2)' raw type:y -- box apply b -p
	equal "$(words)" eighteen
}

@test "no lock is held during the questions, and what lands is what was shown" {
	try b "$THREE"
	mkfifo "$T/keys"
	box apply b -p <"$T/keys" >"$T/shown" 3>&- &
	exec 7>"$T/keys"
	eventually grep -qF '(1/2)' "$T/shown"
	in_box b 'sed -i "s/two/unseen/; s/^11$/eleven/" a.txt; echo unseen >>src/main.c'
	box checkpoint b
	printf 'y\nn\n' >&7
	exec 7>&-
	wait $!
	equal "$(words) $(git show --format= --name-only)" "two five a.txt"
	box apply b -y
	equal "$(words)" "unseen five eleven eighteen"
}

@test "a choice is refused if another apply has moved the baseline meanwhile" {
	try b "$THREE"
	editor 'echo n y | tr " " "\n" | box apply b -p'
	run -1 answer 'e y' apply b -p
	has "$output" "a.txt has another baseline than when it was shown"
	equal "$(words)" eighteen
}

@test "the end of the answers keeps those that were given, and what cannot land is refused before any question" {
	try b "$THREE; echo x >>src/main.c; echo x >untracked"
	run -0 box apply b -p </dev/null
	has "$output" "Nothing to land."
	has "$output" "1 held file was not offered"
	run -2 answer y apply b -p --exact
	run -1 answer y apply b -p --branch main
	lacks "$output" "@@"
	equal "$(printf 'n\r\ny' | box apply b -p --json 2>/dev/null | jq .landed_files) $(words)" "1 eighteen"
	answer 'y' apply b -p --branch side -- src
	equal "$(git diff --name-only main...side)" src/main.c
}

@test "modes, renames, deletions, links and binary files are questions of their own" {
	echo old >gone
	commit_all More
	try b "$THREE; git mv a.txt b.txt; chmod +x b.txt; git rm -q gone; ln -s b.txt link; printf '\0\1' >logo.png; : >empty; git add -A"
	run -0 answer 'n y n y n n y y' apply b -p --include logo.png
	equal "$(grep -o 'Land [a-z ]*\[' <<<"$output" | xargs)" \
		"Land rename [ Land mode change [ Land this hunk [ Land this hunk [ Land addition [ Land deletion [ Land addition [ Land addition ["
	equal "$(git show --format= --name-status | xargs) $(words)" "M a.txt A link A logo.png eighteen"
	[[ -x a.txt ]]
	answer 'y q' apply b -p
	equal "$(git show --format= --name-status | xargs)" "R100 a.txt b.txt"
	box apply b -y
	equal "$(git ls-files | xargs) $(words b.txt)" ".gitignore b.txt empty link logo.png src/main.c two five eighteen"
	is_clean
}

@test "an edited hunk lands as edited, however the editor saves it, and the box keeps its version" {
	try b "$THREE; git commit -qam Spell"
	for save in cat 'sed s/$/\\r/' 'sed 1s/^/\\xef\\xbb\\xbf/' 'grep -v ^#\\\|^.[178]$ | head -c -1'; do
		editor "sed 's/^+two/+deux/; /^+five/d; s/^-5/ 5/' \$1 | $save >$T/saved; cp $T/saved \$1"
		run -0 answer 'e n' apply b -p
		equal "$(cat a.txt)" "$(seq 20 | sed 2s/2/deux/)"
		has "$output" "The box keeps its own version of what you edited"
		has "$(box diff b -q)" $'-deux\n+two'
		box undo b
	done
	answer 'e n' apply b -p
	box apply b -y
	equal "$(words)" "two five eighteen"
}

@test "an edit that does not fit, is empty or fails leaves the hunk undecided" {
	try b "$THREE"
	editor 'sed -i "s/^ 3/ three/" $1'
	run -0 answer 'e y n' apply b -p
	equal "$(grep -c 'does not fit' <<<"$output")" 2
	editor 'iconv -t UTF-16 $1 >$1.new; mv $1.new $1'
	has "$(answer 'e n' apply b -p)" "save it as UTF-8"
	editor ': >$1'
	answer e apply b -p
	editor 'sed -i s/two/deux/ $1; exit 3'
	has "$(answer e apply b -p)" "The hunk is as it was"
	equal "$(subjects) $(words)" "First commit "
}

@test "an edit keeps CRLF and the want of a last newline" {
	printf 'a\r\nb\r\nc' >dos
	commit_all Dos
	try b 'printf "a\r\nB\r\nc\r\nd" >dos'
	editor 'sed -i "s/^+B.*/+new/" $1'
	answer e apply b -p
	cmp dos <(printf 'a\r\nnew\r\nc\r\nd')
}

@test "hunks of several repositories land together, and one undo takes them back" {
	git clone -q . ../lib
	try b "$THREE; cd ../lib; $THREE; git commit -qam Lib" --with ../lib
	run -0 answer 'y n n y' apply b -p
	has "$output" "b/../lib/a.txt"
	equal "$(words), $(words ../lib/a.txt)" "two five, eighteen"
	box undo b
	answer 'n n y n' apply b -p
	equal "$(words), $(words ../lib/a.txt)" ", two five"
	box apply b -y --exclude ../lib/a.txt
	equal "$(words), $(words ../lib/a.txt)" "two five eighteen, two five"
}

@test "--exclude holds paths, keeps the commits, and lets them land later" {
	try b 'echo x >>a.txt; echo secret >>src/main.c; git commit -qam One; git mv src/main.c src/app.c; echo x >src/keep
		git add -A; git commit -qm Two; echo x >src/untracked'
	equal "$(verdicts b --exclude src --exclude ':!src/keep' | xargs)" \
		"lands a.txt held:excluded src/app.c lands src/keep held:excluded src/untracked"
	cd src
	run -0 box diff b --exclude '*.c' --exclude untracked
	has "$output" "box apply b --exclude '*.c' --exclude untracked"
	run -1 box apply b
	has "$output" "did not show what would land in src/app.c"
	box apply b --exclude main.c -u --exclude untracked
	equal "$(subjects) $(git ls-files | xargs)" "Two|One|First commit keep main.c"
	lacks "$(git log -p)" secret
	run -1 box destroy b
	box apply b
	has "$(cat app.c)" secret
}

@test "a bad --exclude is an error, and nothing lands" {
	try b 'echo x >>a.txt; echo x >>src/main.c'
	for command in diff apply; do
		run -1 box $command b --exclude src/mian.c
		has "$output" "--exclude 'src/mian.c' matches nothing in 'b'"
		for bad in ':(glb)x' ../elsewhere '' ':!src'; do
			run -2 box $command b --exclude "$bad"
			has "$output" "$bad"
		done
	done
	equal "$(subjects)" "First commit"
	is_clean
}

@test "what was excluded and then reverted is not in a new branch, and a review is enough for one" {
	try b 'echo secret >>a.txt; echo one >>src/main.c; git commit -qam Both; echo two >>src/main.c; git commit -qam Two'
	box apply b --exclude a.txt
	box revert b -- a.txt
	in_box b 'echo three >>src/main.c; git commit -qm Three src'
	box diff b
	box apply b --branch pr
	equal "$(subjects pr)" "Three|Two|Both|First commit"
	lacks "$(git log -p pr)" secret
}

@test "a review names a file that only the commits change" {
	try b "$THREE; git commit -qam Spell"
	answer 'n y' apply b -p
	in_box b 'sed -i "s/two/2/; s/five/5/" a.txt; echo x >>src/main.c; git commit -qam Less'
	has "$(box diff b --stat 2>&1 | xargs)" "check a.txt changed only in the commits"
	lacks "$(box diff b --stat --exclude a.txt 2>&1)" "only in the commits"
	box apply b --exclude a.txt
	lacks "$(git log -p)" two
}

@test "a choice with an edited hunk is kept as a patch until it has landed" {
	try b "$THREE"
	editor 'sed -i s/^+two/+mine/ "$1"'
	run -1 answer 'e y' apply b -p --check false
	has "$output" "It ran on only what you chose"
	has "$output" "is kept as a patch"
	git apply "$BOX_HOME"/boxes/*/chosen-*.patch
	equal "$(words)" "mine five eighteen"
	git checkout -q a.txt
	rm "$BOX_HOME"/boxes/*/chosen-*.patch
	run -0 answer 'e y' apply b -p
	lacks "$output $(ls "$BOX_HOME"/boxes/*/)" patch
}
