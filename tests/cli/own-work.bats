#!/usr/bin/env bats
# Ways in which work could go missing between a box and its project: the user's, or the agent's.
load common

flags() { box diff --json "$@" | jq -r '.changes[] | select(.flags != []) | "\(.path) \(.flags | join(","))"'; }

@test "an uncommitted edit that the agent tidies away is held, and stays in the project" {
	for tidy in 'checkout -q -- .' 'stash -q' 'reset -q --hard'; do
		echo '/* mine */' >>src/main.c
		try b "git $tidy; echo agent >>a.txt; git commit -qam Agent"
		equal "$(verdicts b)" $'lands a.txt\nheld:undoes-your-edit src/main.c'
		box apply b
		equal "$(git status --porcelain)" ' M src/main.c'
		box apply b -y --include src/main.c
		is_clean
		box destroy -f b
	done
}

@test "so are a staged file, a deletion and a rename, and an edit in a checkout with CRLF" {
	echo '*.txt eol=crlf' >.gitattributes
	seq 5 >gone.c
	commit_all More
	rm a.txt gone.c
	git checkout -q a.txt
	printf 'mine\r\n' >>a.txt
	echo staged >staged.c
	git add staged.c
	git mv src/main.c src/moved.c
	before=$(git status --porcelain)
	try b 'git reset -q --hard'
	equal "$(verdicts b | grep -c '^held:undoes-your-edit')" 4
	box apply b
	equal "$(git status --porcelain)" "$before"
}

@test "an edit that the agent keeps or moves is not held; one that it drops on the way is flagged" {
	echo mine >>a.txt
	seq 100 120 >staged.c
	git add staged.c
	try keeps 'sed -i 1cagent a.txt; git mv staged.c moved.c'
	equal "$(verdicts keeps)" $'lands a.txt\nlands moved.c'
	equal "$(flags keeps)" ''
	try drops 'git checkout -q a.txt; sed -i 1cagent a.txt'
	equal "$(flags drops)" 'a.txt drops-your-edit'
	run -0 box apply drops
	has "$output" 'lacks an uncommitted edit of yours in a.txt'
}

@test "the question about untracked files says which of them would be deleted" {
	echo mine >notes
	try b 'git clean -qf; echo new >new.py'
	at-terminal see:'new.py; and the deletion of your notes' type:$'n\n' -- box apply b
	run -0 box apply b
	has "$output" 'the deletion of your notes'
	equal "$(cat notes)" mine
}

@test "sync keeps the box's files beside a file or directory of the project's that is in their way" {
	try b 'echo one >out; mkdir lib; echo two >lib/x; echo three >lib/y.log; git add out lib; git commit -qm Work'
	mkdir out
	echo host | tee out/h lib 'lib~box'
	run -0 box sync b
	has "$output" "the box's is now out~box"
	equal "$(in_box b 'cat out~box lib~box~box/x lib~box~box/y.log out/h lib lib~box' | xargs)" 'one two three host host host'
	run -1 box destroy b
}

@test "destroy asks about a stash that a sync left behind, a git worktree, and a commit in a skipped directory" {
	git worktree add -q "$T/hosts"
	try synced 'echo 21 >>a.txt; git stash -q'
	box sync synced
	try tree 'git worktree add -q ~/side; echo work >>~/side/a.txt'
	try tidy 'git worktree add -q ~/side; git worktree remove ~/side'
	try skipped 'mkdir data; echo work >data/out; git add data; git commit -qm Data' --skip data
	run -1 box destroy synced tree tidy skipped
	has "$output" "'synced' has a stash in the checkpoint sync-1"
	has "$output" "'tree' has the git worktree side"$'\n'
	has "$output" "See them with 'box run tree'"
	equal "$(box ls --names | xargs)" 'skipped synced tree'
}

@test "a version that was committed and taken back since the review does not land unasked" {
	try b 'echo first >>a.txt; git commit -qam One; echo second >>a.txt; git commit -qam Two; echo 1 >>src/main.c'
	box diff b >/dev/null
	in_box b 'git commit -qam "What was reviewed"'
	box apply b --dry-run
	in_box b 'echo unseen >>a.txt; git commit -qam Unseen; git revert --no-edit HEAD'
	run -1 box apply b --dry-run
	run -1 box apply b
	has "$output" 'did not show what would land in a.txt'
	box apply b --squash
	lacks "$(git log -p)" +unseen
}

@test "a diff that could not be shown is no review" {
	try b 'echo 21 >>a.txt'
	box diff b >/dev/null
	in_box b 'echo unseen >>a.txt'
	GIT_PAGER=no-such-pager run -1 at-terminal -- box diff b
	has "$output" 'cannot run the pager'
	run -1 sh -c 'box diff b >/dev/full'
	run -1 box apply b
	GIT_PAGER='head -1' at-terminal -- box diff b
	box apply b
}

@test "undo leaves a branch that another work tree has checked out" {
	try b 'echo 21 >>a.txt'
	box apply b --branch side
	git worktree add -q "$T/side" side
	run -1 box undo b
	has "$output" "side is checked out in $T/side"
	git worktree remove "$T/side"
	box undo b
	equal "$(git branch --list side)" ''
}

@test "after the user has taken an apply back by hand, undo returns the work to the box" {
	try b 'echo 21 >>a.txt; git commit -qam Work'
	for mode in --hard --soft --mixed; do
		box apply b
		git reset -q "$mode" HEAD^
		box undo b
		is_clean
		equal "$(verdicts b)" 'lands a.txt'
	done
}

@test "apply says so when the project has it all already" {
	try b 'echo 21 >>a.txt'
	box apply b --branch side
	git merge -q side
	run -0 box apply b
	has "$output" 'The project has all of it already.'
	equal "$(verdicts b)" ''
}
