#!/usr/bin/env bats
# All that the user's index holds survives an apply and its undo.
load common

index() {
	git ls-files -v --stage
	git ls-files --resolve-undo
	git status --porcelain=2
}

@test "skip-worktree and assume-unchanged stay on files that land, and come back with one that was deleted" {
	seq 9 | tee both.txt gone.txt
	commit_all More
	try b 'sed -i 1cagent a.txt both.txt src/main.c; git rm -q gone.txt; git commit -qam Work'
	git update-index --skip-worktree a.txt both.txt gone.txt
	git update-index --assume-unchanged src/main.c both.txt gone.txt
	echo private | tee -a a.txt both.txt
	before=$(index)
	box apply b
	equal "$(git ls-files -v | xargs)" 'H .gitignore S a.txt s both.txt h src/main.c'
	equal "$(sed -n '1p;$p' both.txt | xargs)" 'agent private'
	lacks "$(git log -p)" private
	is_clean
	box undo b
	equal "$(index)" "$before"
}

@test "an intent to add ends when its file is committed, and is back after the undo" {
	try b 'echo new | tee src/run; chmod +x src/run; : >empty; git add .; git commit -qm Work'
	echo new | tee src/run other
	chmod +x src/run
	: >empty
	git add -N .
	before=$(index)
	box apply b
	equal "$(git status --porcelain)" ' A other'
	box undo b
	equal "$(index)" "$before"
	equal "$(compgen -G '.git/index*')" .git/index
}

@test "a staged mode, and the conflicts of other files, open or resolved, stay" {
	try b 'sed -i 1cagent a.txt; git commit -qam Work'
	echo stashed | tee src/main.c .gitignore
	git stash -q
	echo committed | tee src/main.c .gitignore
	commit_all Other
	run ! git stash pop
	git add .gitignore
	git update-index --chmod=+x a.txt
	before=$(index)
	box apply b
	equal "$(index | grep -v a.txt)" "$(grep -v a.txt <<<"$before")"
	equal "$(git ls-files --resolve-undo --unmerged | wc -l)" 6
	equal "$(git diff --cached --summary a.txt)" ' mode change 100644 => 100755 a.txt'
	box undo b
	equal "$(index)" "$before"
}

@test "a file that only the index has is not pushed out by a directory, nor a directory by a file" {
	try b 'mkdir one; echo agent | tee one/x two; git add .'
	mkdir two
	echo staged | tee one two/x
	git add .
	rm -r one two
	before=$(index)
	for path in one two; do
		run -1 box apply b -- "$path"
		has "$output" 'that you have staged in its way'
		equal "$(index)" "$before"
	done
}

@test "a new branch gets a file that is untracked on both sides, as the diff has shown it" {
	echo mine >notes
	try b 'echo agent >>notes'
	has "$(box diff b -u)" +agent
	box apply b -u --branch side
	equal "$(git show side:notes | xargs)" 'mine agent'
	equal "$(cat notes)" mine
}

@test "root leaves nothing of its own in another user's repository" {
	is_root || skip 'only root can write as another user'
	git config --global safe.directory "$PROJECT"
	git update-index --split-index
	try b 'mkdir new; echo 21 | tee -a a.txt new/file; git add .; git commit -qm Work'
	chown -R 4321:4321 .
	for command in 'apply b' 'undo b' 'apply b --branch deep/side'; do
		# shellcheck disable=SC2086
		box $command
		equal "$(find . ! -user 4321 -o ! -group 4321)" ''
	done
}

@test "what is staged between the plan and the lock is noticed, and kept" {
	try b 'echo 21 >>a.txt; git commit -qam Work'
	mine=$(echo mine | git hash-object -w --stdin)
	mkdir "$T/bin"
	# The commit of the rest asks who the user is, after the index has been read.
	in_box b 'echo 22 >>a.txt'
	cat >"$T/bin/git" <<-END
		#!/bin/sh
		case "\$*" in *'var GIT_AUTHOR_IDENT') $(command -v git) -C '$PROJECT' update-index --cacheinfo 100644,$mine,a.txt ;; esac
		exec $(command -v git) "\$@"
	END
	chmod +x "$T/bin/git"
	PATH=$T/bin:$PATH run -1 box apply b
	has "$output" "a.txt has changed in the project"
	equal "$(git show :a.txt) $(subjects) $(tail -1 a.txt)" 'mine First commit 20'
}

# The box adds a line to a.txt, of which the user has staged one version and has another on disk.
stage_beside_box() {
	try b 'echo box >>a.txt'
	sed -i 1s/.*/staged/ a.txt
	git add a.txt
	sed -i 1s/.*/unstaged/ a.txt
}

@test "what was staged is back after an undo, though git has pruned it" {
	stage_beside_box
	staged=$(git rev-parse :a.txt)
	box apply b
	git gc -q --prune=now
	run -1 git cat-file -e "$staged"
	box undo b
	equal "$(git rev-parse :a.txt) $(git show :a.txt | head -1) $(head -1 a.txt)" "$staged staged unstaged"
	git fsck --no-dangling --no-progress
}

# Release 0.1 kept no copy of what was staged.
forget_staged() {
	sqlite3 -cmd '.timeout 9000' "$BOX_HOME/box.db" 'DELETE FROM step WHERE kind = 3'
}

@test "an undo with no copy of what was staged leaves no pruned object in the index" {
	stage_beside_box
	git update-index --skip-worktree a.txt
	box apply b
	forget_staged
	git gc -q --prune=now
	before=$(git ls-files --stage && git rev-parse HEAD && cat a.txt)
	run -1 box undo b
	has "$output" 'git no longer has what you had staged of a.txt'
	equal "$(git ls-files --stage && git rev-parse HEAD && cat a.txt)" "$before"
	git fsck --no-dangling --no-progress
}

@test "an undo in a partial clone fetches nothing" {
	try b 'echo box >>a.txt'
	old=$(git rev-parse :a.txt)
	box apply b
	git config remote.origin.url "$T/away"
	git config remote.origin.promisor true
	pack=$(git rev-list --objects --all | grep -v "^$old" | git pack-objects -q "$T/pack")
	rm -rf .git/objects/??
	touch "$T/pack-$pack.promisor"
	mv "$T/pack-$pack".* .git/objects/pack
	run -128 git cat-file blob "$old"
	box undo b
	equal "$(git rev-parse :a.txt) $(subjects) $(tail -1 a.txt)" "$old First commit 20"
}

@test "an undo with no copy of what was staged works while git has it" {
	stage_beside_box
	box apply b
	forget_staged
	box undo b
	equal "$(git show :a.txt | head -1) $(head -1 a.txt)" 'staged unstaged'
}

@test "an apply that was killed before its index is completed with what was staged, though git has pruned it" {
	only_in_pass user "the order of calls is the same in each"
	stage_beside_box
	run strace -qq -o /dev/null -P "$PROJECT/.git/refs/heads" -e inject=fsync:signal=KILL box apply b
	equal "$(git show HEAD:a.txt | tail -1) $(git show :a.txt | tail -1)" 'box 20'
	git prune
	run -0 box ls
	has "$output" completed
	equal "$(git show :a.txt | sed -n '1p;$p' | xargs)" 'staged box'
}
