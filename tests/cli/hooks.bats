#!/usr/bin/env bats
load common

# hook NAME SCRIPT
hook() {
	mkdir -p ~/.config/box/hooks
	printf '#!/bin/sh\n%s\n' "$2" >~/.config/box/hooks/"$1"
	chmod +x ~/.config/box/hooks/"$1"
}

sample() {
	install -D "$BOX_TEST_SOURCE/hooks/$1" ~/.config/box/hooks/"${1%%.*}"
}

@test "each hook runs on the host with the box's name, id and project, and may call box" {
	for name in post-new pre-apply post-apply pre-destroy; do
		hook $name "box checkpoint -q \$BOX_NAME && echo $name \$BOX_NAME \$BOX_ID \$BOX_PROJECT \$(grep -c '^+21') >>$T/log"
	done
	try b 'echo 21 >>a.txt'
	subject="b $(box ls --json | jq -r '.[0].id') $PROJECT"
	box apply b --dry-run
	box apply b
	box destroy b
	equal "$(cat "$T/log")" "post-new $subject 0
pre-apply $subject 1
post-apply $subject 0
pre-destroy $subject 0"
}

@test "a pre- hook that fails stops the command, and a post- hook does not" {
	for name in post-new pre-apply post-apply pre-destroy; do
		hook $name 'exit 3'
	done
	try b 'echo 21 >>a.txt'
	run -1 box apply b
	has "$output" "the pre-apply hook failed with status 3"
	equal "$(subjects)" "First commit"
	run -1 box destroy -f b
	hook pre-apply true
	box apply b
}

@test "what a hook changes in the box after it has seen the patch does not land" {
	hook pre-apply 'box run $BOX_NAME -- sh -c "echo unseen >>a.txt"'
	try b 'echo 21 >>a.txt'
	box apply b
	equal "$(tail -1 a.txt)" 21
}

@test "the sample that refuses secrets" {
	sample pre-apply.no-secrets
	try b 'echo "key = AKIA$(printf %016d 7)" >>src/main.c; echo 21 >>a.txt'
	run -1 box apply b
	has "$output" "b/src/main.c"
	lacks "$output" AKIA
	box apply b -- a.txt
}

@test "the sample that runs the tests in the box" {
	sample pre-apply.run-tests
	printf 'test:\n\tgrep -q fixed a.txt\n' >Makefile
	commit_all Tests
	try b 'echo broken >>a.txt'
	run -1 box apply b
	in_box b 'echo fixed >>a.txt'
	box apply b
}

@test "the sample that notifies" {
	sample post-apply.notify
	try b 'echo 21 >>a.txt'
	has "$(box apply b 2>&1)" "b has landed in proj"
}

@test "the sample that looks for secrets also sees the commits on the way" {
	sample pre-apply.no-secrets
	try b 'echo "AKIA$(printf %016d 7)" >>a.txt; git commit -qam Key; sed -i /AKIA/cfine a.txt; git commit -qam Fine'
	run -1 box apply b
	has "$output" "b/a.txt"
	box apply b --squash
	lacks "$(git log -p)" AKIA
}
