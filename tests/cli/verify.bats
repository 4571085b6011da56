#!/usr/bin/env bats
# box apply --verify: the project's commit hooks, in a throwaway box.
load common

# hook PATH SCRIPT
hook() {
	mkdir -p "$(dirname "$1")"
	printf '#!/bin/sh\n%s\n' "$2" >"$1"
	chmod +x "$1"
}

@test "the hooks see the change staged and each message, and never run on the host" {
	hook .git/hooks/pre-commit 'touch ~/ran; git log -1 --format=%s; git status -s; ! git diff --cached | grep TODO'
	hook .git/hooks/commit-msg 'touch ~/ran; echo "message $(cat "$1")"; ! grep -q wip "$1"'
	try b 'echo TODO >>a.txt; git commit -qanm wip; echo new >new; git add new; echo stays >held; rm .git/hooks/*'
	echo mine >>src/main.c
	run -1 box apply b --verify
	has "$output" $'  | First commit\n  | M  a.txt\n  | A  new\n  | +TODO\n'
	has "$output" 'the pre-commit hook failed with status 1'
	in_box b 'sed -i s/TODO/done/ a.txt'
	run -1 box apply b --verify
	has "$output" 'the commit-msg hook, for commit '
	equal "$(subjects)" 'First commit'
	GIT_EDITOR='sed -i s/^wip/Done/' run -0 box apply b --verify -e
	has "$output" $'  | message Done\n  | message Apply box b\n'
	equal "$(subjects)" 'Apply box b|Done|First commit'
	[[ ! -e ~/ran ]]
	git commit -qam Control
	[[ -e ~/ran ]]
}

@test "hooks in the tree, and what they run, are as they were before the change" {
	hook .husky/_/pre-commit 'n=$(basename "$0"); sh -e "$(dirname "$(dirname "$0")")/$n"'
	echo '*' >.husky/_/.gitignore
	printf '%s\n' 'git diff --quiet' 'git diff --cached --name-only' 'cat .pre-commit-config.yaml tools/entry' tools/lint \
		>.husky/pre-commit
	hook tools/lint '! grep bad a.txt'
	hook tools/entry 'old entry'
	printf 'repos:\r\n  - entry: tools/entry\r\n' >.pre-commit-config.yaml
	commit_all Hooks
	git config core.hooksPath .husky/_
	try b 'echo bad >>a.txt; for f in .husky/pre-commit tools/* .pre-commit-config.yaml; do echo true >$f; done'
	run -1 box apply b --verify
	has "$output" 'before the change: .husky/pre-commit, .pre-commit-config.yaml, tools/entry, tools/lint'
	has "$output" '  | tools/lint'
	has "$output" '  | old entry'
	has "$output" '  | repos:'
	has "$output" '  | bad'
	in_box b 'git checkout -q a.txt'
	box apply b --verify
	equal "$(<tools/lint)" true
}

@test "what a hook rewrites becomes new work in the box, and lands after a review" {
	hook .git/hooks/pre-commit 'sed -i s/ugly/pretty/ a.txt; git add a.txt'
	try b 'echo ugly >>a.txt'
	sed -i 1s/1/one/ a.txt
	git commit -qanm Newer
	box diff b >/dev/null
	run -1 box apply b --verify -n
	equal "$(box run b -- tail -n 1 a.txt)" ugly
	run -1 box apply b --verify -y
	has "$output" 'has rewritten files, which are now new work in the box'
	run -1 box apply b --verify
	has "$output" 'did not show what would land in a.txt'
	equal "$(subjects)" 'Newer|First commit'
	has "$(box diff b --against @verify-1)" -ugly
	has "$(box diff b)" +pretty
	box apply b --verify
	equal "$(sed -n '1p;$p' a.txt | xargs)" 'one pretty'
}

@test "a rewrite that does not fit the box is kept as a patch" {
	hook .git/hooks/pre-commit '! grep -q ugly newer || { sed -i s/ugly/pretty/ newer; exit 1; }'
	try b 'echo 21 >>a.txt'
	echo ugly >newer
	git add newer
	git commit -qnm Newer
	run -1 box apply b --verify
	has "$output" 'failed with status 1, and has rewritten files, which the box cannot take'
	box sync b
	eval "$(grep -o 'box run b .*' <<<"$output")"
	box apply b --verify
	equal "$(<newer)" pretty
}

@test "a message that the hook rewrites is shown, and lands only with consent" {
	hook .git/hooks/commit-msg 'grep -q Ticket "$1" || printf "\nTicket: 7\n" >>"$1"'
	try b 'echo 21 >>a.txt'
	run -1 box apply b --verify
	has "$output" '| Ticket: 7'
	equal "$(subjects)" 'First commit'
	GIT_EDITOR=true box apply b --verify -e
	equal "$(git log -1 --format=%b)" 'Ticket: 7'
	box undo b
	box apply b --verify -y
	equal "$(git log -1 --format=%b)" 'Ticket: 7'
}

@test "hooks in the home run for a strict box too; without hooks, --verify says so" {
	try b 'echo 21 >>a.txt' --strict
	run -0 box apply b --verify -n
	has "$output" 'no pre-commit or commit-msg hook'
	run -2 box apply b --verify --no-commit
	hook "$HOME/hooks/pre-commit" 'exit 9'
	git config --global core.hooksPath "$HOME/hooks"
	run -1 box apply b --verify
	has "$output" 'failed with status 9'
}
