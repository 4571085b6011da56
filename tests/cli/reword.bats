#!/usr/bin/env bats
# box apply -e, the default message, and the notice of another branch.
load common

# editor SCRIPT: git's editor runs it, with the list in $1. Each list that it was shown is copied to $T/shown.
editor() {
	printf '#!/bin/bash\nset -e\ncp "$1" %s/shown\n%s\n' "$T" "$1" >"$T/editor"
	chmod +x "$T/editor"
	export GIT_EDITOR=$T/editor
}

three_commits() {
	try b 'for n in One Two Three; do echo $n >>a.txt; git commit -qam $n; done; echo rest >>a.txt'
}

box_id() { box run b -- git rev-parse "$1"; }

@test "-e rewords a commit and the rest; the commits before it keep their ids" {
	three_commits
	editor 'sed -i "s/^Two$/Second\n\n# why/; s/^Apply box b$/Fourth/" "$1"'
	box apply b -e
	equal "$(subjects)" 'Fourth|Three|Second|One|First commit'
	equal "$(git log -1 --format=%b HEAD~2)" '# why'
	equal "$(git rev-parse HEAD~3)" "$(box_id HEAD~2)"
	equal "$(git log -1 --format='%an %at %T' HEAD~2)" "$(box run b -- git log -1 --format='%an %at %T' HEAD~1)"
	equal "$(box diff b --json | jq -c .changes)" '[]'
	equal "$(find "$BOX_HOME" -name MESSAGES)" ''
	is_clean
	box undo b
	equal "$(subjects)" 'First commit'
}

@test "a list that is saved with CRLF and a BOM, and otherwise left alone, keeps every id" {
	three_commits
	editor 'sed -i "1s/^/\xef\xbb\xbf/; s/$/\r/" "$1"'
	box apply b -e
	equal "$(git rev-parse HEAD~1)" "$(box_id HEAD)"
	box undo b
	editor 'sed -i "s/^Three$/Drei/; 1s/^/\xef\xbb\xbf/; s/$/\r/" "$1"; truncate -s -2 "$1"'
	box apply b -e
	equal "$(git log --format=%B -2 | xargs)" 'Apply box b Drei'
}

@test "the agent's words forge no separator, are no modeline, and land whole" {
	printf '%s\n' Subject '' '# kept' '=== box: the new commit' 'Forged' 'vim: set tw=7:' '-*- eval: x -*-' \
		'Local Variables:' $'bell\a\r=== box: the new commit' >"$T/message"
	try b "echo 1 >>a.txt; git commit -qa --cleanup=verbatim -F $T/message; echo 2 >>a.txt"
	editor 'sed -i "s/^Subject$/Mended/" "$1"'
	box apply b -e
	equal "$(grep -c '^=== box: ' "$T/shown")" 2
	run -1 grep -Ei $'vim:|-\\*-|variables:|\a|\r' "$T/shown"
	equal "$(git log -1 --format=%B HEAD~1)" "$(sed s/Subject/Mended/ "$T/message")"
	equal "$(git log -1 --format=%B)" 'Apply box b'
}

@test "an empty message, a damaged list or a failing editor lands nothing, and loses no typing" {
	three_commits
	editor 'sed -i "s/^One$/Typed once/; /^Two$/d" "$1"'
	run -1 box apply b -e
	has "$output" "the message of commit $(box_id HEAD~1 | cut -c 1-12) is empty"
	editor 'sed -i "s/^Three$/Typed twice/" "$1"; exit 3'
	run -1 box apply b -e
	has "$output" 'the editor failed with status 3'
	has "$output" "'box apply b -e' starts from them"
	editor 'sed -i "s/^=== box: the new commit/=== box: mine/; s/^Apply box b/Typed astray/" "$1"'
	run -1 box apply b -e
	has "$output" "damaged: the line '=== box: the new commit' is missing"
	editor 'iconv -t UTF-16 -o "$1" "$1"'
	run -1 box apply b -e
	has "$output" UTF-16
	editor 'iconv -f UTF-16 -t UTF-8 -o "$1" "$1"'
	run -1 box apply b -e --check false
	equal "$(subjects)" 'First commit'
	is_clean
	editor true
	box apply b -e
	has "$(<"$T/shown")" '# Typed astray'
	equal "$(subjects)" 'Apply box b|Typed twice|Two|Typed once|First commit'
}

@test "one message may replace the whole list; an empty list is refused" {
	three_commits
	editor ': >"$1"'
	run -1 box apply b -e --squash
	has "$output" 'is empty'
	editor 'echo Whole >"$1"'
	box apply b -e --squash -m Given
	has "$(<"$T/shown")" $'\nGiven'
	equal "$(subjects)" 'Whole|First commit'
}

@test "-e keeps a merge's shape, covers each repository, and is what the pre-apply hook sees" {
	git init -q "$HOME/lib"
	git -C "$HOME/lib" commit -q --allow-empty -m Lib
	try b 'git switch -qc side; echo s >s; git add s; git commit -qm Side; git switch -q main
		echo 21 >>a.txt; git commit -qam Main; git merge -q --no-edit side
		cd ../lib; echo l >l; git add l' --with "$HOME/lib"
	mkdir "$HOME/.config/box/hooks"
	printf '#!/bin/sh\ncat "$BOX_COMMITS" >>%s/log\n' "$T" >"$HOME/.config/box/hooks/pre-apply"
	chmod +x "$HOME/.config/box/hooks/pre-apply"
	editor 'sed -i "s/^Side$/Aside/; s/^Apply box b$/In lib/" "$1"'
	run -1 box apply b -e --exact
	has "$output" 'cannot keep its id with another message'
	box apply b -e
	has "$(<"$T/shown")" '=== box: the new commit in ../lib'
	has "$(<"$T/log")" Aside
	equal "$(subjects -1 HEAD^2) $(git rev-parse HEAD^1)" "Aside $(box_id HEAD^1)"
	equal "$(git -C "$HOME/lib" log -1 --format=%s)" 'In lib'
	is_clean
}

@test "no editor opens for a dry run or without a commit" {
	three_commits
	editor false
	box apply b -e --dry-run
	run -2 box apply b -e --no-commit
	[[ ! -e $T/shown ]]
}

@test "apply says when the project is on another branch than the box was made from" {
	try b 'echo 21 >>a.txt'
	run -0 box apply b --dry-run
	lacks "$output" 'was made from'
	git switch -qc other
	run -0 box apply b --branch pr --dry-run
	lacks "$output" 'was made from'
	run -0 box apply b -y
	has "$output" 'the box was made from main, but the project is on other'
}

@test "a message of only white space is as empty as none" {
	try b 'echo x >>a.txt'
	run -2 box apply b -m $' \r\n'
	has "$output" "the message is empty"
	equal "$(subjects)" "First commit"
}
