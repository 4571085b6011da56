#!/usr/bin/env bats
# box revert.
load common

answer() {
	tr ' ' '\n' <<<"$1" | box "${@:2}"
}

@test "committed and uncommitted, new, deleted and held files go back, and the checkpoint returns them" {
	echo mine >>a.txt
	chmod 640 src/main.c
	try b 'echo secret | tee -a a.txt >new.c; echo kept >kept; git add -A; git commit -qm Both; git rm -q src/main.c; git commit -qm Gone
		echo more >>a.txt; mkdir -p deep/er; printf "\0" >deep/er/logo.png; echo x >x.log; mkfifo pipe; chmod 555 deep/er'
	before=$(verdicts b)
	run -0 box revert b -- . ':!kept'
	has "$output" "Rewrote 2 of the box's commits"
	has "$output" "To go back: box restore b revert-1"
	equal "$(verdicts b)" "lands kept"
	equal "$(in_box b 'git status --porcelain; git log --format=%s; stat -c %a src/main.c; ls; git fsck --no-dangling' | xargs)" \
		"M a.txt Both First commit 640 a.txt kept src"
	box restore b revert-1
	equal "$(verdicts b)" "$before"
	equal "$(box revert b --json -- a.txt new.c src deep pipe x.log | jq -c '[.checkpoint, .rewritten_commits, .dropped_commits]')" '["revert-2",1,1]'
	box apply b -y
	equal "$(subjects) $(git show --format= --name-only) $(tail -1 a.txt)" "Both|First commit kept mine"
	box destroy b
}

@test "a hunk leaves every commit that had it, under each name of the file, and the others stay in theirs" {
	git config core.autocrlf true
	rm a.txt
	git checkout -q a.txt
	try b 'sed -i s/^2\\r/two\\r/ a.txt; git commit -qam Two; sed -i s/^18/secret1/ a.txt; git commit -qam Secret
		git mv a.txt b.txt; sed -i s/secret1/secret2/ b.txt; git commit -qam Move; sed -i s/^10/ten/ b.txt; git add b.txt'
	run -0 answer 'n n n y' revert b -p
	has "$output" "Take back this hunk"
	equal "$(in_box b 'git status --porcelain')" "M  b.txt"
	box apply b -y -m Ten
	equal "$(subjects)" "Ten|Move|Two|First commit"
	lacks "$(git log -p)" secret
	cmp b.txt <(seq 20 | sed '2s/2/two/; s/^10$/ten/; s/$/\r/')
}

@test "a file that came and went leaves the commits too, and merges keep their shape" {
	try b 'git switch -qc side; echo secret >key; echo x >>a.txt; git add -A; git commit -qm Side; git rm -q key; git commit -qm Hide
		git switch -q main; echo x >>src/main.c; git commit -qam Main; git merge -q --no-edit side; git branch -qd side'
	box revert b -- key
	box apply b -y --exact
	equal "$(subjects --topo-order)" "Merge branch 'side'|Side|Main|First commit"
	lacks "$(git log -p -m)" secret
}

@test "names that git quotes leave the commits, and those that only start alike stay" {
	try b 'mkdir é; for name in "q\"" "$(printf "t\tn\nb\\\\\001\177\377")" é/x é/xy é.x; do echo "$name" >"$name"; done
		git add -A; git commit -qm Names'
	box revert b -- . ':!é/xy' ':!é.x'
	equal "$(in_box b 'git status --porcelain; git -c core.quotePath=false show --format= --name-only')" $'é.x\né/xy'
}

@test "the baseline is what has landed, and an edited hunk goes back in part" {
	try b 'sed -i "s/^2$/two/" a.txt; git commit -qam Two'
	box apply b
	in_box b 'printf "keep\ndrop\n" >>a.txt; chmod +x a.txt; git commit -qam More'
	GIT_EDITOR='sed -i "s/^+keep/ keep/"' answer 'y e' revert b -p -- a.txt
	equal "$(box diff b -q | grep -v '^[ @]' | tail -n +5)" "+keep"
	equal "$(in_box b 'git status --porcelain')" ""
	box revert b -- a.txt
	equal "$(in_box b 'git rev-parse HEAD; cat a.txt')" "$(git rev-parse HEAD; cat a.txt)"
	run -0 box revert b -- a.txt
	has "$output" "Nothing to take back"
}

@test "no link of the box's is followed, not even into a shared directory" {
	mkdir "$T/shared"
	echo host | tee "$T/shared/main.c" >"$T/shared/file"
	try b "rm -r src a.txt; ln -s $T/shared src; ln -s $T/shared/file a.txt; echo through >>a.txt" --rw "$T/shared"
	equal "$(xargs <"$T/shared/file")" "host through"
	before=$(fingerprint "$T/shared")
	run -1 box revert b -- src/main.c
	has "$output" "the box's src is in the way of src/main.c"
	box revert b -- src a.txt
	equal "$(verdicts b)" ""
	equal "$(fingerprint "$T/shared")" "$before"
}

@test "a live box goes on, and sees the file go back" {
	box new -q b --net off -d -- sh -c 'echo x >>a.txt; git commit -qam X; touch ready; while grep -q x a.txt; do sleep 0.05; done; exit 7'
	eventually in_box b 'test -e ready'
	box revert b -- a.txt
	run -7 box wait b
	equal "$(in_box b 'git log --format=%s')" "First commit"
	has "$(box diff b --against @revert-1 -q)" "-x"
}

@test "what cannot be done is refused, and the box stays as it is" {
	try b 'echo x >>a.txt; git commit -qam X; echo x >.git/hooks/pre-push; git switch -qc side HEAD^; echo y >>a.txt; git commit -qam Y
		! git merge main'
	before=$(in_box b 'git rev-parse HEAD; cat a.txt')
	run -2 box revert b
	run -1 box revert b -- a.txt b.txt
	has "$output" "'b.txt' matches nothing"
	run -1 box revert b -- .git/hooks
	has "$output" "git's own files"
	run -1 box revert b -- a.txt
	has "$output" "a 'git merge' is under way in the box"
	equal "$(in_box b 'git rev-parse HEAD; cat a.txt')" "$before"
	in_box b 'git merge --abort'
	GIT_EDITOR="box run b -- sed -i s/y/z/ a.txt </dev/null; :" run -1 answer e revert b -p
	has "$output" "a.txt has changed in the box since it was shown"
	equal "$(in_box b 'tail -1 a.txt')" z
}

@test "it works in each repository of a box, and without git" {
	git clone -q . ../lib
	try b 'echo x >>a.txt; cd ../lib; echo x >>a.txt; git commit -qam X' --with ../lib
	box revert b -- ../lib
	equal "$(box diff b --json | jq -c '[.roots[] | (.changes + .commits) | length]')" "[1,0]"
	mkdir ../plain
	echo a >../plain/file
	box new -q p ../plain -- sh -c 'echo b >>file; echo c >new'
	box revert p -- :/
	equal "$(in_box p 'ls; cat file' | xargs)" "file a"
}

@test "the user's files stay as they are where a shared path has come to cover the box's changes" {
	try b 'echo agent | tee src/new.c >>src/main.c; git commit -qam Agent; rm a.txt'
	rm a.txt
	mkdir -p a.txt/shared
	echo mine | tee src/new.c a.txt/shared/file >>src/main.c
	before=$(fingerprint "$PROJECT")
	box set b --rw "$PROJECT/src"
	run -1 box revert b -- .
	has "$output" "the box now shares src/main.c, src/new.c with the host"
	equal "$(in_box b 'git log -1 --format=%s')" Agent
	box set b --unset "rw=$PROJECT/src" --rw "$PROJECT/a.txt/shared"
	box revert b -- src
	run -1 box revert b -- a.txt
	equal "$(fingerprint "$PROJECT")" "$before"
}

@test "a hunk is not taken back over what the box writes while it is being worked out" {
	git clone -q . ../lib
	try b 'sed -i "s/^2$/two/; s/^18$/eighteen/" a.txt; echo x >>../lib/a.txt' --with ../lib
	file=$(grep -rls --include=a.txt eighteen "$BOX_HOME/boxes" || true)
	# The second root is scanned after the first one's files have been read.
	mkdir "$T/bin"
	cat >"$T/bin/git" <<-END
		#!/bin/sh
		case "\$PWD \$*" in *"$HOME/lib"*) if rm "$T/armed" 2>/dev/null; then echo late >>"$file"; fi ;; esac
		exec $(command -v git) "\$@"
	END
	chmod +x "$T/bin/git"
	PATH=$T/bin:$PATH GIT_EDITOR="touch $T/armed; :" run -1 answer 'e q' revert b -p
	has "$output" "the box has just written to a.txt"
	equal "$(in_box b 'tr -d 0-9 <a.txt' | xargs)" "two eighteen late"
}
