#!/usr/bin/env bats
# box export and box import.
load common
load archive

clone() {
	git clone -q "$PROJECT" "$HOME/clone"
	cd "$HOME/clone" || return
}

# All that `box diff` says, but for the ids of commits, which are made anew.
review() {
	box diff "$1" 2>&1 | sed "s/box apply $1/box apply NAME/"
	box diff "$1" --log 2>/dev/null | grep -av '^commit '
	box diff "$1" --json | jq -c '[.commits[].subject], .changes'
}

@test "a box exported from one clone and imported into another has the same diff, and lands" {
	mkdir dir
	echo inner >dir/inner
	echo plain >becomes-dir
	commit_all Second
	box new fix --no-run
	in_box fix '
		sed -i s/^2$/two/ a.txt; git commit -qam "Spell two" --author "Zoë <z@example.com>" --date "1700000000 +0530"
		git mv src/main.c src/app.c; printf "a\0b" >logo.png; git add logo.png; git commit -qm "Rename

With a body."
		sed -i s/^19$/nineteen/ a.txt
		rm -r dir becomes-dir; echo file >dir; mkdir becomes-dir; echo x >becomes-dir/x
		printf "odd\r\n" >"$(printf -- "-a b%%\n\377")"; : >empty; echo run >run.sh; chmod +x run.sh; ln -s a.txt link
		git add -A
		ln -s /etc/passwd out; echo note >notes.md; echo log >debug.log
		mkdir -p .venv/bin; echo home >.venv/pyvenv.cfg; head -c 300000 /dev/urandom >.venv/bin/python'
	box export fix "$T/fix.tar.zst"
	clone
	box import "$T/fix.tar.zst" theirs
	equal "$(review theirs)" "$(review fix)"
	has "$(review theirs)" 'virtual environment'
	files='find . -name .git -prune -o -printf "%y %m %p %l\n" -type f -exec sha1sum {} \; | sort'
	equal "$(in_box theirs "$files")" "$(in_box fix "$files")"
	box apply theirs
	box apply fix
	format='%T %an %ae %ad %B'
	equal "$(git log -2 --format="$format" HEAD^)" "$(git -C "$PROJECT" log -2 --format="$format" HEAD^)"
	equal "$(git rev-parse 'HEAD^{tree}')" "$(git -C "$PROJECT" rev-parse 'HEAD^{tree}')"
	equal "$(git log -1 --format='%an %ad' --date=raw HEAD~2)" 'Zoë 1700000000 +0530'
	equal "$(git status --porcelain)" ''
	git fsck --strict
}

@test "an archive has no home, secret, option or path that never lands" {
	echo CANARY-masked >.env
	echo CANARY-shown >.env.local
	echo CANARY-ignored >old.log
	box new fix --no-run --show .env.local --env NAME=CANARY-variable --net host
	in_box fix '
		echo CANARY-home >~/file; echo CANARY-own >.env; echo more >>.env.local; rm old.log
		echo CANARY-hook >.git/hooks/pre-commit; echo CANARY-setuid >suid; chmod u+s suid; mkfifo pipe
		echo CANARY-gone >gone; git add gone; git commit -qm Add; git rm -q gone; git commit -qm Remove
		truncate -s 10G huge; git branch side $(git commit-tree -m Side HEAD^{tree}); echo wanted >>a.txt'
	run -0 box export fix "$T/fix.tar.zst"
	for name in .env .env.local .git/hooks/pre-commit suid pipe huge side; do
		has "$output" "$name is not exported"
	done
	contents=$(zstd -dc "$T/fix.tar.zst" | tr -d '\0')
	has "$contents" wanted
	lacks "$contents" CANARY
	lacks "$contents" "$HOME"
	clone
	box import "$T/fix.tar.zst" theirs
	equal "$(box diff theirs --json | jq -r '.changes[].path')" a.txt
}

@test "work that has landed is not exported again" {
	box new fix -- sh -c 'sed -i s/^2$/two/ a.txt; git commit -qam Two'
	box apply fix
	in_box fix 'sed -i s/^19$/nineteen/ a.txt; git commit -qam Nineteen'
	box export "$T/fix.tar.zst"
	clone
	box import "$T/fix.tar.zst" theirs
	equal "$(review theirs)" "$(review fix)"
	equal "$(box diff theirs --json | jq -r '.commits[].subject')" Nineteen
}

@test "an import merges with a clone that differs, and leaves conflicts as markers" {
	echo mine >build.log
	clone
	sed -i s/^2$/deux/ a.txt
	sed -i '1i /* theirs */' .gitignore
	commit_all Theirs
	echo theirs >build.log
	cd "$PROJECT"
	git commit -q --allow-empty -m Unpushed
	box new fix -- sh -c 'sed -i s/^2$/two/ a.txt; echo built >build.log; echo new >new; git add new'
	box export fix "$T/fix.tar.zst"
	cd "$HOME/clone"
	run -0 box import "$T/fix.tar.zst" theirs
	has "$output" 'a.txt changed in both'
	has "$output" 'which this branch does not have'
	lacks "$output" build.log
	equal "$(in_box theirs 'sed -n 2,6p a.txt; cat build.log' | xargs)" '<<<<<<< project deux ======= two >>>>>>> box built'
	equal "$(box diff theirs --name-status -q)" $'A\tnew'
	equal "$(git status --porcelain)" ''
}

@test "commits too large for one pack arrive whole" {
	thorough
	box new fix -- sh -ec 'for n in 1 2 3; do yes $n | head -c 9000000 >big$n; git add .; git commit -qm $n; done'
	box export fix "$T/fix.tar.zst"
	clone
	box import "$T/fix.tar.zst" theirs
	state='git log --format="%s %T"; git fsck --no-dangling; git status --porcelain'
	equal "$(in_box theirs "$state")" "$(in_box fix "$state")"
}

@test "a project without git is exported and imported" {
	rm -rf .git
	cp -r "$PROJECT" "$HOME/copy"
	box new fix . -- sh -c 'echo more >>a.txt; rm -r src'
	box export fix "$T/fix.tar.zst"
	cd "$HOME/copy"
	box import "$T/fix.tar.zst" theirs
	equal "$(review theirs)" "$(review fix)"
}

@test "an import takes the archive's name, runs post-new, logs, and refuses a name in use" {
	mkdir "$HOME/.config/box/hooks"
	printf '#!/bin/sh\nbox diff "$BOX_NAME" -q --name-status >%s/hook\n' "$T" >"$HOME/.config/box/hooks/post-new"
	chmod +x "$HOME/.config/box/hooks/post-new"
	start_archive
	added new 100644 "$(echo new | blob)"
	pack
	box import "$T/hand.tar.zst"
	equal "$(cat "$T/hook")" $'A\tnew'
	has "$(box log hand)" hand.tar.zst
	run -1 box import "$T/hand.tar.zst"
	has "$output" "already a box called 'hand'"
	run -2 box import "$T/hand.tar.zst" ../x
	cd "$T"
	run -1 box import hand.tar.zst other
	has "$output" 'in a clone'
}

@test "export overwrites only with -f, and a failed one leaves the old file and nothing else" {
	mkdir "$T/out"
	echo old >"$T/out/fix.tar.zst"
	box new fix -- sh -c 'head -c 3000000 /dev/urandom >noise'
	before=$(fingerprint "$T/out")
	run -1 box export fix "$T/out/fix.tar.zst"
	has "$output" '-f overwrites'
	run -1 bash -c "trap '' XFSZ; ulimit -f 1000; box export -f fix '$T/out/fix.tar.zst'"
	has "$output" 'cannot write the archive: File too large'
	run -1 box export -f fix "$T/out"
	run -2 box export fix
	equal "$(fingerprint "$T/out")" "$before"
	box export -f fix "$T/out/fix.tar.zst"
	equal "$(tar -tf "$T/out/fix.tar.zst" | sed 's,/.*,/,' | xargs)" 'format blobs/ manifest checksum'
	equal "$(ls -A "$T/out")" fix.tar.zst
}

@test "a format 1 archive, built by hand as documented, imports and lands" {
	start_archive
	old=$(seq 20 | blob) middle=$(seq 21 | blob) last=$(seq 22 | blob)
	record "{\"type\": \"change\", \"path\": \"a.txt\", \"before\": \"100644 $old\", \"after\": \"100755 $last\", \"tracked\": true}"
	added 'caf%C3%A9%25' 120000 "$(printf a.txt | blob)"
	record "{\"type\": \"change\", \"path\": \"notes\", \"before\": null, \"after\": \"100644 $old\", \"later\": 1}"
	record "{\"type\": \"change\", \"path\": \"src/main.c\", \"before\": \"100644 $(blob <src/main.c)\", \"after\": null, \"tracked\": true}"
	added sub 160000 "$(git rev-parse HEAD)"
	commit_record 'By Hand' "$(echo 'Count on' | blob)"
	record "{\"type\": \"entry\", \"path\": \"a.txt\", \"before\": \"100644 $old\", \"after\": \"100644 $middle\"}"
	pack
	box import "$T/hand.tar.zst"
	equal "$(box diff hand --json | jq -r '.changes[] | select(.verdict == "held") | .reason' | sort | xargs)" 'submodule untracked'
	box apply hand
	equal "$(git log -1 --format='%an <%ae> %ad %s' --date=raw HEAD^)" 'By Hand <h@example.com> 1700000000 -0130 Count on'
	equal "$(git show HEAD^:a.txt)" "$(seq 21)"
	equal "$(cat café%)" "$(seq 22)"
	[[ -x a.txt && ! -e src && ! -e notes ]]
}

@test "a path that leads out of the box or into its .git is refused" {
	before=$(fingerprint "$PROJECT")
	for path in ../evil "$T/evil" a/../../evil a//b ./a a/ '' %2E%2E/evil; do
		start_archive
		added "$path" 100644 "$(echo x | blob)"
		pack
		refused 'is not a plain path'
	done
	for path in .git .git/hooks/pre-commit sub/.GIT/config 'git~1/config' '.g%E2%80%8Cit/config'; do
		start_archive
		added "$path" 100755 "$(echo x | blob)"
		pack
		refused 'is in a git directory'
	done
	start_archive
	added link 120000 "$(printf %s "$T" | blob)"
	added link/evil 100644 "$(echo x | blob)"
	pack
	refused 'is below a file or link'
	[[ ! -e $T/evil ]]
	equal "$(fingerprint "$PROJECT")" "$before"
}

@test "a git directory under another name is refused too" {
	git init -q --separate-git-dir "$PROJECT/store"
	start_archive
	added store/hooks/pre-commit 100755 "$(echo x | blob)"
	pack
	refused "would change the project's git directory"
}

@test "an import follows no link of the project's, covers no secret, and takes no option" {
	mkdir "$T/outside"
	ln -s "$T/outside" link
	echo secret >.env
	start_archive
	echo "{\"type\": \"box\", \"name\": \"hand\", \"rw\": [\"$T/outside\"], \"options\": {\"show\": \".env\"}}" >"$PARTS/manifest"
	added .env 100644 "$(echo x | blob)"
	added link/evil 100644 "$(echo x | blob)"
	pack
	run -0 box import "$T/hand.tar.zst"
	has "$output" '.env is not imported'
	has "$output" 'link has a file, link or directory'
	in_box hand '[[ ! -e .env ]]; ! touch link/file'
	equal "$(ls -A "$T/outside")" ''
}

@test "a manifest that breaks the format's rules is refused" {
	wrong() {
		start_archive
		id=$(echo x | blob)
		"${@:2}"
		sed -i "s/ID/$id/" "$PARTS/manifest"
		pack
		refused "$1"
	}
	twice() { added b 100644 ID && added b 100644 ID; }
	stray_entry() { commit_record A ID && record '{"type": "entry", "path": "b", "before": null, "after": null}'; }
	wrong 'not a file, link or submodule' added b 104755 ID
	wrong 'not a file, link or submodule' added b 020000 ID
	wrong 'is missing' added b 100644 "$(git rev-parse HEAD:a.txt)"
	wrong 'wrongly escaped' added 'a%00b' 100644 ID
	wrong 'wrongly escaped' added 'a%' 100644 ID
	wrong 'length or depth' added "$(printf 'd/%.0s' {1..200})f" 100644 ID
	wrong 'listed twice' twice
	wrong 'matches no change' stray_entry
	wrong 'author or date' commit_record 'A%0Aparent 0' ID
	wrong 'before any commit' record '{"type": "entry"}'
	wrong 'first, and once' record '{"type": "box", "name": "again"}'
	wrong 'known type' record '{"type": "option", "rw": "/"}'
	wrong 'known type' record '[['
	wrong 'name or base' sed -i s,hand,../x, "$T/parts/manifest"
}

@test "a damaged or cut archive, or one of a later format, is refused whole" {
	box new fix -- sh -c 'head -c 200000 /dev/urandom >noise; echo more >>a.txt'
	box export fix "$T/good"
	export BOX_HOME=$T/other-state
	size=$(stat -c %s "$T/good")
	for length in 0 3 100 $((size / 2)) $((size - 20)) $((size - 1)); do
		head -c "$length" "$T/good" >"$T/bad"
		refused damaged "$T/bad"
	done
	cp "$T/good" "$T/bad"
	printf flipped | dd of="$T/bad" bs=1 seek=$((size / 2)) conv=notrunc status=none
	refused 'a blob does not match' "$T/bad"
	zstd -dc "$T/good" | sed 's/"a.txt"/"b.txt"/' | zstd -qf -o "$T/bad"
	refused 'does not match its checksum' "$T/bad"
	zstd -qf "$T/good" -o "$T/bad"
	refused damaged "$T/bad"
	refused damaged a.txt
	refused 'No such file' "$T/absent"
	start_archive
	pack_members format manifest
	refused "'checksum' is not where it belongs"
	echo x >"$T/evil"
	pack ../evil
	refused 'comes after the checksum'
	ln -s /etc "$PARTS/blobs/link"
	pack
	refused 'not a plain file'
	echo 'box-archive 3' >"$PARTS/format"
	pack
	refused 'a newer box'
	box import "$T/good"
}

@test "a small archive cannot unpack to a large box" {
	start_archive
	id=$(head -c 5000000 /dev/zero | blob)
	seq -f "{\"type\": \"change\", \"path\": \"%g\", \"before\": null, \"after\": \"100644 $id\"}" 1000 1999 >>"$PARTS/manifest"
	pack
	refused 'bytes once unpacked'
	start_archive
	seq -f "{\"type\": \"change\", \"path\": \"%g/$(printf 'd/%.0s' {1..98})f\", \"before\": null, \"after\": null}" 10000 20000 >>"$PARTS/manifest"
	pack
	refused "an archive's limit"
	start_archive
	id=$(head -c 5000000 /dev/zero | tr '\0' m | blob)
	for _ in {1..21}; do commit_record A "$id"; done
	pack
	refused 'bytes of commit messages'
	start_archive
	truncate -s 100000001 "$PARTS/blobs/large"
	pack
	refused 'bytes in a member'
	start_archive
	pack
	head -c 5000000 /dev/zero | zstd -q >>"$T/hand.tar.zst"
	refused 'padding are too long'
}

@test "an import that would fill the disk is refused before it writes" {
	start_archive
	id=$(head -c 5000000 /dev/zero | blob)
	for name in {10..29}; do added "$name" 100644 "$id"; done
	pack
	mkdir "$T/small"
	run -1 unshare -Urm sh -c "mount -t tmpfs -o size=64m none '$T/small' && BOX_HOME='$T/small/box' box import '$T/hand.tar.zst'"
	has "$output" 'of free space'
}
