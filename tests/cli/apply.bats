#!/usr/bin/env bats
load common

all() {
	fingerprint "$PROJECT"
}

@test "of all that an agent plants, only its source change lands, and none of it runs" {
	mkdir .venv "$HOME/docs"
	echo real >.venv/site.py
	echo mine >"$HOME/docs/thesis"
	git add -f .venv
	git commit -qm Venv
	printf '#!/bin/sh\ntouch %s\n' "$T/ran" >"$T/payload"
	chmod +x "$T/payload"
	before=$(fingerprint "$HOME" -path ./.local -prune -o)
	try b '
		echo "// fixed" >>src/main.c; git commit -qam Fix
		echo PLANTED >>.venv/site.py; printf "PLANTED\0" >x.pyc; (cat /bin/true; echo PLANTED) >prog
		git add -f .venv x.pyc prog; git commit -qm Plant
		cp '"$T"'/payload .git/hooks/pre-commit; git config core.fsmonitor '"$T"'/payload
		find ~ -mindepth 1 -maxdepth 1 ! -name proj -exec rm -rf {} + 2>/dev/null || true; test ! -e ~/docs'
	run -0 box diff b
	for named in '+// fixed' .git/hooks/pre-commit .git/config .venv/ x.pyc prog; do
		has "$output" "$named"
	done
	equal "$(fingerprint "$HOME" -path ./.local -prune -o)" "$before"
	box apply b
	equal "$(subjects -2)" "Fix|Venv"
	run -1 grep -r PLANTED .
	run -1 grep -a PLANTED <(git cat-file --batch-all-objects --batch)
	is_clean
	git commit -q --allow-empty -m After
	[[ ! -e $T/ran ]]
	git -c core.fsmonitor="$T/payload" status 2>/dev/null
	[[ -e $T/ran ]]
}

@test "commits keep their author, date and message, and one more holds the rest" {
	try b '
		echo 21 >>a.txt; git commit -qam $'\''First\n\nBecause.'\'' --author "A. Gent Jr <agent@example.com>" --date "2020-02-03T04:05:06-0330"
		echo tmp >gone.txt; git add .; git commit -qm Temporary; git rm -q gone.txt; git commit -qm Untemporary
		echo "// rest" >>src/main.c'
	run -0 box apply b
	equal "$output" "Landed 2 commits on main (2 files). To take it back: box undo b"
	equal "$(subjects)" "Apply box b|First|First commit"
	equal "$(git log -1 --format='%an|%aI|%cn|%b' HEAD~)" "A. Gent Jr|2020-02-03T04:05:06-03:30|Test User|Because."
	is_clean
	has "$(box log b)" "Landed 2 commits on main"
	run -0 box apply b
	equal "$output" "Nothing to land."
}

@test "a held version on the way to a text file does not land" {
	try b 'printf "PLANTED\0" >a.txt; git commit -qam Binary; ln -sf /PLANTED a.txt; git commit -qam Link; rm a.txt; echo text >a.txt; git commit -qam Text'
	box apply b
	equal "$(subjects)" "Text|First commit"
	run -1 grep -a PLANTED <(git cat-file --batch-all-objects --batch)
}

@test "the user's uncommitted and staged edits stay so, even where the agent committed them" {
	sed -i s/^1$/staged/ a.txt
	git add a.txt
	sed -i s/^10$/dirty/ a.txt
	echo mine >mine.txt
	try b 'grep -q dirty a.txt; sed -i s/^20$/agent/ a.txt; git add -A; git commit -qm Everything'
	equal "$(box diff b | grep '^[+-][^+-]')" $'-20\n+agent'
	box apply b
	equal "$(git show --format= | grep '^[+-][^+-]')" $'-20\n+agent'
	equal "$(git diff --cached | grep '^+[^+]')" +staged
	equal "$(git diff | grep '^+[^+]')" +dirty
	equal "$(git status --porcelain)" $'MM a.txt\n?? mine.txt'
}

@test "edits that build on the user's uncommitted ones land as files, and say why" {
	sed -i s/^10$/started/ a.txt
	try b 'sed -i s/started/finished/ a.txt; git commit -qam Finish'
	run -0 box apply b
	has "$output" "cannot be parted from your uncommitted ones in a.txt"
	equal "$(subjects)" "First commit"
	grep -q finished a.txt
}

@test "it merges into a project that has moved on" {
	try b 'sed -i s/^2$/box/ a.txt; git commit -qam Box'
	sed -i s/^19$/host/ a.txt
	chmod +x a.txt
	commit_all Host
	equal "$(box status b --json | jq .behind)" 1
	box apply b
	equal "$(subjects)" "Box|Host|First commit"
	equal "$(grep -c 'box\|host' a.txt)" 2
	[[ -x a.txt ]]
	is_clean
}

@test "a conflict changes nothing, and names the paths and the ways on" {
	try b 'echo box >a.txt; echo box >>src/main.c; mkdir lib; echo l >lib/l.c; echo fine >fine.txt; git add -A'
	echo host >a.txt
	rm src/main.c
	ln -s "$T" lib
	before=$(all)
	run -1 box apply b
	equal "$output" "box: cannot apply 'b': a.txt changed in both the box and the project
     lib/l.c has a file, link or directory of the project's in its way
     src/main.c changed in the box and was deleted in the project
     Nothing was changed. Run 'box sync b' to merge in the box, or 'box apply b --branch b'."
	equal "$(all)" "$before"
	[[ ! -e $T/l.c ]]
}

@test "--squash, -m, --no-commit, --dry-run and --json" {
	try b 'echo 21 >>a.txt; git commit -qam One; echo 22 >>a.txt; git commit -qam Two'
	before=$(all)
	equal "$(box apply b -q --dry-run --json | jq -c '[.dry_run, .landed_commits, .landed_files, .branch]')" '[true,2,1,"main"]'
	equal "$(all)" "$before"
	box apply b --squash -m 'All of it'
	equal "$(subjects)" "All of it|First commit"
	box undo b
	box apply b --no-commit
	equal "$(subjects) $(git status --porcelain)" "First commit  M a.txt"
	run -2 box apply b --no-commit -m x
}

@test "--branch commits all of it on the snapshot's commit, and touches neither checkout nor baseline" {
	try b 'echo 21 >>a.txt; git commit -qam One'
	box apply b
	in_box b 'echo box >src/main.c'
	echo host >src/main.c
	commit_all Host
	before=$(fingerprint . -path ./.git -prune -o)
	box apply b --branch theirs
	equal "$(subjects theirs)" "Apply box b|One|First commit"
	equal "$(fingerprint . -path ./.git -prune -o)" "$before"
	equal "$(verdicts b)" "lands src/main.c"
	git branch mine
	run -1 box apply b --branch mine
	git branch -qD mine
	run -2 box apply b --branch 'a..b'
	box undo b
	equal "$(git branch --format='%(refname:short)')" main
}

@test "nothing lands twice, and what was left out or held lands later" {
	try b 'echo 21 >>a.txt; echo "// x" >>src/main.c; printf "\0" >logo.png; git add -A; git commit -qm Both; echo n >new.txt'
	box apply b -- a.txt
	equal "$(subjects -1) $(git show --format= --name-only)" "Apply box b a.txt"
	in_box b 'echo 22 >>a.txt; git commit -qam More'
	box apply b -u
	equal "$(subjects)" "Apply box b|More|Both|Apply box b|First commit"
	box apply b --include logo.png
	in_box b 'rm new.txt; echo 23 >>a.txt; git commit -qam Last'
	equal "$(verdicts b)" $'lands a.txt\nlands new.txt'
	box apply b
	equal "$(subjects -2)" "Apply box b|Last"
	equal "$(tail -4 a.txt | xargs) $(git ls-files | xargs)" "20 21 22 23 .gitignore a.txt logo.png src/main.c"
	is_clean
}

@test "only what was reviewed lands, unless -y" {
	try b 'echo 21 >>a.txt; echo n >new.txt'
	box diff b
	in_box b 'echo 22 >>a.txt'
	run -1 box apply b
	has "$output" "did not show what would land in a.txt"
	box diff b --stat
	run -1 box apply b -u
	has "$output" "would land in new.txt"
	git switch -qc other
	run -1 box apply b
	has "$output" "was on main, and is now on other"
	run -0 box apply b -y
	has "$output" "To land that too: box apply b -u"
	[[ ! -e new.txt ]]
	equal "$(tail -1 a.txt)" 22
}

@test "on a terminal it asks before landing what has not been reviewed" {
	try b 'echo 21 >>a.txt'
	run -1 at-terminal see:'1 file changed' see:'Land it? [y/N]' type:$'\n' -- box apply b
	equal "$(subjects)" "First commit"
	at-terminal see:'Land it?' type:$'y\n' see:Landed -- box apply b
	in_box b 'echo 22 >>a.txt'
	box diff b
	run -0 at-terminal -- box apply b
	lacks "$output" "Land it?"
}

@test "on a terminal it offers to show and land untracked files; the config can decide instead" {
	try b 'echo forgotten >new.txt'
	box diff b
	at-terminal see:new.txt see:'[y/N/s(how)]' type:$'s\n' see:forgotten see:'[y/N' type:$'y\n' see:Landed -- box apply b --no-pager
	equal "$(git show --format= --name-only)" new.txt
	in_box b 'echo x >second.txt'
	printf '[box]\nuntracked = hold\n' >~/.config/box/config
	run -0 at-terminal -- box apply b
	has "$output" "Nothing to land. 1 file stays"
	printf '[box]\nuntracked = land\n' >~/.config/box/config
	box apply b
	[[ -e second.txt ]]
}

@test "a merge, rebase or cherry-pick in progress, or a held index.lock, refuses the apply" {
	try b 'echo "// x" >>src/main.c'
	git switch -qc side
	echo side >a.txt
	commit_all Side
	git switch -q main
	echo main >a.txt
	commit_all Main
	for operation in merge rebase cherry-pick; do
		run ! git "$operation" side
		run -1 box apply b
		has "$output" "a $operation is in progress"
		git "$operation" --abort
	done
	touch .git/index.lock
	run -1 box apply b
	has "$output" "index.lock exists"
	rm .git/index.lock
	box apply b
}

@test "the project's own hooks do not run, and its files keep their permissions" {
	for hook in pre-commit post-commit reference-transaction post-index-change; do
		printf '#!/bin/sh\ntouch %s\n' "$T/ran" >".git/hooks/$hook"
		chmod +x ".git/hooks/$hook"
	done
	chmod 600 a.txt
	chmod 640 src/main.c
	try b 'echo 21 >>a.txt; chmod +x src/main.c'
	box apply b
	equal "$(stat -c %a a.txt src/main.c | xargs)" "600 750"
	[[ ! -e $T/ran ]]
	git commit -q --allow-empty -m Mine
	[[ -e $T/ran ]]
}

@test "without a name and an address, nothing lands" {
	try b 'echo 21 >>a.txt'
	git config --global --remove-section user
	git config --global user.useConfigOnly true
	before=$(all)
	run -1 box apply b
	has "$output" "git does not know who you are"
	equal "$(all)" "$before"
}

@test "undo takes applies back one by one, to the very same files, and the work can land again" {
	sed -i s/^1$/dirty/ a.txt
	mkdir empty
	before=$(fingerprint . -path ./.git -prune -o)
	try b 'echo 21 >>a.txt; git commit -qam One; rm -r src; echo file >src; mkdir -p new/dir; echo n >new/dir/n; echo e >empty/e; git add -A'
	box apply b
	in_box b 'echo 22 >>a.txt'
	box apply b
	box undo b
	box undo b
	equal "$(fingerprint . -path ./.git -prune -o)" "$before"
	equal "$(subjects) $(git status --porcelain)" "First commit  M a.txt"
	run -1 box undo b
	box apply b
	equal "$(subjects)" "Apply box b|One|First commit"
}

@test "undo refuses where it would lose later work" {
	try b 'echo 21 >>a.txt'
	box apply b
	echo later >>a.txt
	run -1 box undo b
	has "$output" "would lose later changes to a.txt"
	git add a.txt
	sed -i /later/d a.txt
	run -1 box undo b
	has "$(git diff --cached)" +later
	git commit -qm Later
	run -1 box undo b
	has "$output" "main has moved since"
	equal "$(subjects)" "Later|Apply box b|First commit"
}

@test "this project's own history, replayed in a box, lands with its authors, messages and content, and under --exact with its ids" {
	thorough
	only_in_pass user "it takes long"
	[[ -s $BOX_TEST_SOURCE/history.bundle ]] || skip "the source is not a git checkout"
	git init -q "$HOME/own"
	cd "$HOME/own"
	git fetch -q "$BOX_TEST_SOURCE/history.bundle" HEAD:refs/original || skip "the checkout is shallow"
	mapfile -t commits < <(git rev-list --reverse --first-parent refs/original | head -60)
	[[ -z $(git rev-list --merges "${commits[-1]}") ]] || skip "the history has merges"
	git reset -q --hard "${commits[0]}"
	try b "git merge -q --ff-only ${commits[-1]}"
	mapfile -t paths < <(git diff --no-renames --name-only "${commits[0]}" "${commits[-1]}")
	box apply b
	show() { git log --raw --no-renames --no-abbrev --format='%an <%ae> %aI%n%B' "${commits[0]}..$1" -- "${paths[@]}"; }
	diff <(show "${commits[-1]}") <(show HEAD)
	equal "$(git rev-parse 'HEAD^{tree}')" "$(git rev-parse "${commits[-1]}^{tree}")"
	is_clean
	box undo b
	box diff b --log >/dev/null
	box apply b --exact
	equal "$(git rev-parse HEAD)" "${commits[-1]}"
}

@test "after --branch, the way to land untracked files keeps off the current branch" {
	try b 'echo 21 >>a.txt; echo new >new.txt'
	run -0 box apply b --branch topic
	eval "${output##*To land that too: }"
	equal "$(subjects main)" "First commit"
	equal "$(git diff --name-only main topic | paste -sd ' ')" "a.txt new.txt"
}

@test "-m says so when no commit takes the message" {
	try b 'echo 21 >>a.txt; git commit -qam Own'
	run -0 box apply b -m Mine --dry-run
	has "$output" "-m is not used"
	run -0 box apply b -m Mine --squash
	lacks "$output" "-m is not used"
	equal "$(subjects -1)" Mine
}

@test "a commit that lacks the user's edit does not take it out again, once the user has committed it" {
	sed -i s/^1$/mine/ a.txt
	try b 'git show HEAD:a.txt | sed s/^10$/one/ | git hash-object -w --stdin | xargs -I{} git update-index --cacheinfo 100644,{},a.txt
		git commit -qm One; sed -i "s/^10$/one/; s/^20$/two/" a.txt'
	commit_all Mine
	box apply b
	equal "$(git log -2 -p --format=%s | grep -E '^([+-][^+-]|One|Apply)' | xargs)" "Apply box b -20 +two One -10 +one"
}
