#!/usr/bin/env bats
# What has to be synced, and when. tests/kernels cuts the power for real.
load common

# traced COMMAND...: leaves its syncs and renames in $T/trace, with the paths of descriptors.
traced() {
	only_in_pass "${TRACED_PASS:-user}" "the order of calls is the same in each"
	strace -f -qq -y -o "$T/trace" -e signal=none -e trace=fsync,fdatasync,syncfs,sync,unlinkat,/^rename,/^link "$@"
}

# in_order REGEX...: the trace has a line for each, one after the other.
in_order() {
	local at=0 found
	for pattern; do
		found=$(tail -n +$((at + 1)) "$T/trace" | grep -nEm1 "$pattern" | cut -d: -f1)
		[[ $found ]] || fail "after line $at, nothing matches $pattern in:"$'\n'"$(cat -n "$T/trace")" || return
		at=$((at + found))
	done
}

# synced REGEX: what matches a sync of a path with that end.
synced() {
	echo "sync\([0-9]+<[^>]*$1>"
}

# use_git_that_syncs_nothing: as those before 2.36, it takes no notice of core.fsync.
use_git_that_syncs_nothing() {
	mkdir "$HOME/bin"
	printf '#!/bin/sh\nGIT_TEST_FSYNC=0 exec %s "$@"\n' "$(command -v git)" >"$HOME/bin/git"
	chmod +x "$HOME/bin/git"
	PATH=$HOME/bin:$PATH
}

RECORD=$(synced 'box.db-wal')

@test "an apply syncs each part before the one that relies on it" {
	try b 'echo new >src/new.c'
	traced box apply -u b
	in_order "$(synced upper/src/new.c)" "$RECORD" "$(synced '\.box-[^/]*/[0-9]+')"
	in_order "$(synced 'objects/tmp_box-[^/]*')" 'rename.*tmp_box' \
		"$(synced '.git/objects/..')" "$RECORD" "$(synced '\.box-[^/]*/[0-9]+')" 'rename.*"new.c"' \
		"$(synced proj/src)" 'rename.*heads/main.lock' "$(synced .git/refs/heads)" \
		"$(synced 'index\.box-[^.]*')" 'rename.*/index"' "$(synced proj/.git)" "$RECORD"
	equal "$(find .git -name 'tmp_*')" ""
}

@test "a pack and large contents are on the disk before the journal, and a pack has its name before its index" {
	try b 'for n in {1..100}; do echo $n >$n; done; printf "%0999d\n" {1..9000} >large; git add -A'
	traced box apply b
	in_order "$(synced 'tmp_box-[^/]*-0')" "$(synced 'tmp_box-[^/]*-1')" 'rename.*\.pack"' 'rename.*\.idx"' \
		"$(synced objects/pack)" "$(synced bulk.db)" "$RECORD" 'rename.*"large"'
}

@test "a ref, the packed refs and a split index are synced before they get their names, whatever git does" {
	use_git_that_syncs_nothing
	git config core.splitIndex true
	git config splitIndex.maxPercentChange 0
	try b 'echo new >new'
	traced box apply -u b
	shared=$(git rev-parse --shared-index-path)
	in_order "$(synced main.lock)" 'rename.*heads/main.lock' "$(synced "$shared")" 'rename.*/index"'
	equal "$(grep -cE "$(synced main.lock)" "$T/trace")" 1
	box undo b
	git checkout -q --detach
	traced box apply -uy b
	in_order "$(synced .git/HEAD.lock)" 'rename.*HEAD.lock'
	box undo b
	traced box apply -uy b --branch side
	in_order "$(synced side.lock)" 'rename.*heads/side.lock'
	git pack-refs --all
	traced box undo b
	in_order "$(synced packed-refs.new)" 'rename.*packed-refs.new' "$(synced proj/.git)" "$RECORD"
}

@test "an apply syncs the name of a new pack that it builds on" {
	try b 'echo box >>a.txt'
	git repack -adq
	traced box apply b
	in_order "$(synced objects/pack)" 'rename.*heads/main.lock'
}

@test "a git that is killed as it removes a packed branch leaves nothing in the way of the next" {
	only_in_pass user "the order of calls is the same in each"
	try b 'echo box >>a.txt'
	box apply b --branch side
	git pack-refs --all
	run -1 strace -f -qq -o /dev/null -P "$PROJECT/.git/packed-refs.new" -e inject=/^rename:signal=KILL box undo b
	has "$output" 'Nothing was changed'
	equal "$(find .git -name '*.lock' -o -name '*.new')" ''
	box undo b
	equal "$(git branch --list side)" ''
}

@test "a branch stays where it is if its new content cannot be synced" {
	only_in_pass user "the order of calls is the same in each"
	use_git_that_syncs_nothing
	try b 'echo new >new'
	run -1 strace -f -qq -o /dev/null -P "$PWD/.git/refs/heads/main.lock" -e inject=fsync:error=EIO box apply -u b
	has "$output" "main.lock: Input/output error"
	has "$output" "Nothing was changed"
	equal "$(subjects) $(git status --porcelain)$(find .git -name '*.lock')" 'First commit '
}

@test "a jail's marks in the index are synced before it is replaced, whatever git does" {
	use_git_that_syncs_nothing
	traced box jail --hide a.txt -- true
	in_order "$(synced index.box)" 'rename.*/index"' "$(synced proj/.git)" \
		"$(synced index.box)" 'rename.*/index"' "$(synced proj/.git)"
	equal "$(git ls-files -t a.txt) $(echo .git/index*)" 'H a.txt .git/index'
}

@test "a signed commit, which git writes, is synced before it gets its name" {
	printf '%s\n' '#!/bin/sh' 'cat >/dev/null; printf "\n[GNUPG:] SIG_CREATED \n" >&2; echo signature' >"$T/gpg"
	chmod +x "$T/gpg"
	git config gpg.program "$T/gpg"
	git config commit.gpgsign true
	try b 'echo new >new'
	traced box apply -u b
	has "$(git cat-file commit HEAD)" "gpgsig signature"
	in_order "$(synced 'tmp_obj_[^/]*')" 'link.*tmp_obj_' 'rename.*heads/main.lock'
}

@test "what Git LFS has stored is synced before a branch has its pointer" {
	command -v git-lfs >/dev/null || skip "Git LFS is not installed"
	git lfs install --local --skip-repo
	git lfs track '*.dat'
	git add -A
	git commit -qm Track
	try b 'echo new >new.dat'
	traced box apply -u b
	in_order "$(synced "$(echo new | sha256sum | cut -d' ' -f1)")" 'rename.*heads/main.lock'
}

@test "an apply syncs the commit that the user has just made, on which its own rests" {
	try b 'echo new >new'
	git commit -q --allow-empty -m Mine
	mine=$(git rev-parse HEAD)
	traced box apply -u b
	in_order "$(synced "${mine:2}")" 'rename.*heads/main.lock'
}

@test "an undo syncs the removal of a directory, and of a branch" {
	try b 'mkdir -p src/deep; echo new >src/deep/new'
	box apply -u b
	traced box undo b
	in_order 'unlinkat.*"deep"' "$(synced proj/src)" "$RECORD"
	box apply -u b --branch side
	traced box undo b
	in_order "$(synced .git/refs/heads)" "$RECORD"
}

@test "a directory that cannot be opened is synced with its file system" {
	try b 'echo new >new'
	mkdir -m 300 "$T/drop"
	traced box cp b:new "$T/drop/copy"
	in_order 'rename.*"copy"' ' sync(fs)?\('
}

@test "a small snapshot and its mask are on the disk before they are used" {
	git config remote.origin.url https://user:secret@example.com/project
	traced box new -q b --net off -- true
	in_order "$(synced files/a.txt)" "$(synced project/upper)" "$RECORD"
	in_order "$(synced 'mask-[^/]*/project/.git/config')" 'rename.*mask-'
}

@test "a checkpoint waits for a snapshot that is not yet on the disk" {
	try b 'echo new >new'
	layers() { sqlite3 "$BOX_HOME/box.db" "$1"; }
	settled() { [[ $(layers 'SELECT count(unsynced_boot) FROM layer') == 0 ]]; }
	eventually settled
	layers "UPDATE layer SET unsynced_boot = '$(</proc/sys/kernel/random/boot_id)'"
	traced box checkpoint b
	in_order "$(synced files/a.txt)" "$(synced upper/new)" "$RECORD"
}

@test "a reset syncs the attempt that it keeps, and set and destroy their records" {
	try b 'echo new >new'
	traced box reset b
	in_order "$(synced upper/new)" "$RECORD"
	# With a second connection open, closing the database syncs nothing: the commit itself has to.
	exec {reader}> >(sqlite3 "$BOX_HOME/box.db" >"$T/open")
	echo 'SELECT name FROM box;' >&"$reader"
	eventually test -s "$T/open"
	traced box set b --env A=1
	traced box set b --env B=2
	in_order "$RECORD"
	traced box destroy -f b
	in_order "$RECORD"
	exec {reader}>&-
}

@test "export and cp sync the content, then the name" {
	try b 'mkdir dir; echo new >dir/new'
	mkdir "$T/out"
	traced box export b "$T/out/b.tar.zst"
	in_order "sync\(.*/out/" 'rename.*"b.tar.zst"' "$(synced /out)"
	traced box cp b:dir "$T/out"
	in_order "$(synced 'box-cp-[^/]*/new')" 'rename.*"dir"' "$(synced /out)"
}

@test "in a box, a renamed directory's copies are synced before the originals go, and a commit is synced" {
	box new -q b --net off --no-run
	# Only root can see the paths that init uses.
	TRACED_PASS=root traced box run b -- env GIT_TEST_FSYNC=0 sh -ec 'git mv src lib; git commit -qm Move'
	in_order "$(synced twin/main.c)" 'unlinkat\([0-9]+<[^>]*/src>, "main.c"' 'rename.*heads/main.lock' \
		"$(synced .git/refs/heads)"
	# Init syncs while the call waits.
	in_order "$(synced index.lock)" 'rename.* resumed' "$(synced 'tmp_obj_[^/]*')" 'link.* resumed' \
		"$(synced main.lock)" 'rename.* resumed'
}

@test "a directory whose rename was cut off is whole again before anything reads the box" {
	mkdir -p many/{a,b}
	for name in many/{a,b}/{1..400}; do echo "$name" >"$name"; done
	try b 'rm many/a/7; echo mine >many/a/own; mkdir many/a/made; echo mine >many/a/made/own; echo edit >>many/b/99'
	before=$(box diff b)
	upper=$(echo "$BOX_HOME"/boxes/*/states/*/project/upper)
	# The rebuild is killed when one directory has gone and the other has not.
	in_box b 'python3 -c "import os; os.rename(\"many\", \"moved\")" &
		until [[ ! -e many/a ]]; do :; done
		kill -KILL -1' || true
	[[ -c $upper/many/a && -d $upper/many/b ]] || skip "the rename was over before it could be cut off"
	equal "$(box diff b)" "$before"
	equal "$(in_box b 'find . -name ".box-*"; cat many/*/[0-9]* | wc -l')" 800
}

@test "a forged note of a rename moves nothing outside the box" {
	mkdir "$T/outside"
	try b "ln -s '$T/outside' link; mkdir -p .box-rename-1/{whole,twin}; echo new >.box-rename-1/twin/new
		ln -s link .box-rename-1.note; ln -s ../../x .box-rename-2.note; ln -s link/x .box-rename-3.note"
	equal "$(in_box b 'find . -name ".box-*"')" ""
	equal "$(ls -A "$T/outside")" ""
}

@test "a large snapshot is on the disk before its box is recorded" {
	mkdir many
	touch many/{1..300}
	traced box new -q b --net off --no-run
	in_order 'syncfs\([0-9]+<[^>]*/layers/' "$(synced project/upper)" "$RECORD"
}
