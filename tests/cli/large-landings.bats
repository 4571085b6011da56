#!/usr/bin/env bats
# Many objects go into one pack, and large contents into a file beside each box that names them.
load common

MANY='mkdir many; for n in {1..120}; do seq $((n % 110 * 9)) >many/$n; done; seq 99999 >many/long; git add -A; git commit -qm Many'

# A file of 3 MB that the box edits, and another that it adds.
make_large_work() {
	printf '%099d\n' {1..30000} >large
	commit_all Large
	try b 'sed s/^0/1/ large >added; echo box-words >>large; git add -A; git commit -qm Work'
}

sql() { sqlite3 "$BOX_HOME/box.db" "$@"; }

holders() { grep -rlsa "$1" "$BOX_HOME" --include='*.db*' | xargs -r -n1 basename | sort | xargs; }

@test "many objects land as one pack with the index that git makes of it, under either hash" {
	for hash in sha1 sha256; do
		rm -rf .git
		git init -q --object-format=$hash --shared=group
		commit_all First
		git repack -adq
		old=$(echo .git/objects/pack/*.pack)
		try $hash "$MANY"
		box apply $hash
		equal "$(git rev-parse HEAD) $(git count-objects)" "$(in_box $hash 'git rev-parse HEAD') 0 objects, 0 kilobytes"
		new=$(find .git/objects -name '*.pack' ! -path "$old")
		equal "$(git index-pack --strict -o "$T/$hash.idx" "$new")" "$(basename "$new" .pack | cut -d- -f2)"
		cmp "$T/$hash.idx" "${new%.pack}.idx"
		equal "$(stat -c %a "$new") $(git show-index --object-format=$hash <"$T/$hash.idx" | wc -l)" '444 114'
		is_clean
		box undo $hash
		box apply -y $hash
		equal "$(find .git/objects -name '*.pack' -o -name 'tmp_*' | wc -l)" 2
		box undo $hash
		is_clean
	done
}

@test "loose and packed objects get the shared repository's modes, whatever the umask" {
	rm -rf .git
	git init -q --shared=0660
	commit_all First
	try few 'echo few >few'
	try many "$MANY"
	(umask 077 && box apply few && box apply many)
	equal "$(find .git/objects -printf '%y %m\n' | sort -u | xargs)" 'd 2770 f 440'
}

@test "large contents stay out of the database, and the undo outlasts its loss" {
	make_large_work
	echo mine | cat - large >new && mv new large
	before=$(fingerprint . -name .git -prune -o)
	box apply b
	equal "$(sql 'SELECT count(*) FROM blob') $(holders box-words)" '0 bulk.db'
	equal "$(head -1 large) $(tail -1 large)" 'mine box-words'
	settle
	rm "$BOX_HOME"/box.db*
	box doctor --repair
	box undo b
	equal "$(fingerprint . -name .git -prune -o)" "$before"
	equal "$(holders box-words)" ""
}

@test "forks from before and after a large landing keep what has landed when its box has gone" {
	make_large_work
	box new earlier --from b --no-run
	box apply b
	box new later --from b --no-run
	box destroy -f b
	for fork in earlier later; do
		settle
		box gc -q
		in_box $fork 'echo more >>large'
		equal "$(box diff $fork | grep '^[-+][^-+]')" +more
		box destroy -f $fork
	done
}

@test "a box whose large contents are damaged says what it has lost, and changes nothing" {
	make_large_work
	box apply b
	echo 'Not a database, and long enough to show it.' | tee "$BOX_HOME"/boxes/*/bulk.db
	run -1 box undo b
	has "$output" "has lost the content"
	equal "$(subjects)" 'Work|Large|First commit'
	is_clean
	box set b --env A=1
	ls "$BOX_HOME"/boxes/*/bulk.db-damaged
	box destroy -f b
}

@test "a read of the large contents that fails once loses none of them" {
	only_in_pass user "the order of calls is the same in each"
	make_large_work
	echo mine | cat - large >new && mv new large
	before=$(fingerprint . -name .git -prune -o)
	box apply b
	settle
	dir=$(echo "$BOX_HOME"/boxes/*)
	for read in 2 3 4 5; do
		run strace -qq -o /dev/null -P "$dir/bulk.db" -e inject=pread64:error=EIO:when=$read box set b --env A=$read
	done
	ls "$dir"/bulk.db-damaged{,-2}
	box undo b
	equal "$(fingerprint . -name .git -prune -o)" "$before"
}

@test "a fork that cannot read the large contents fails, so that none is made without them" {
	only_in_pass user "the order of calls is the same in each"
	make_large_work
	box apply b
	settle
	bulk=$(echo "$BOX_HOME"/boxes/*/bulk.db)
	for read in 2 5 9 40; do
		run -1 strace -f -qq -o /dev/null -P "$bulk" -e inject=pread64:error=EIO:when=$read+ box new fork --from b --no-run
		has "$output" 'bulk.db: Input/output error'
		equal "$(box ls --names)" b
	done
	for fault in "-P $bulk -e inject=pread64:error="{EBADMSG,ENXIO}:when=5+ "-P ${bulk%/*} -e inject=getdents64:error=EIO"; do
		# shellcheck disable=SC2086
		run -1 strace -f -qq -o /dev/null $fault box new fork --from b --no-run
		equal "$(box ls --names)" b
	done
	# A file that it does not need is no reason.
	other=$BOX_HOME/boxes/0/bulk.db-damaged
	install -D "$bulk" "$other"
	strace -f -qq -o "$T/trace" -P "$other" -e inject=pread64:error=EIO:when=5+ box new fork --from b --no-run
	grep -q INJECTED "$T/trace"
	rm -r "${other%/*}"
	box destroy -f b
	box gc -q
	in_box fork 'echo more >>large'
	equal "$(box diff fork | grep '^[-+][^-+]')" +more
}

crash_large() {
	thorough
	only_in_pass user "the order of writes is the same for everyone"
	make_large_work
	in_box b "$MANY"
	git repack -adq
	settle
	STRIDE=59 python3 -B "$BOX_TEST_SOURCE/tests/models/crash.py" "$1" apply b
}

@test "a large apply that is killed has landed whole or not at all" {
	crash_large kill
}

@test "a large apply that finds the disk full has landed whole or not at all" {
	crash_large nospace
}
