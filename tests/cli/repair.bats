#!/usr/bin/env bats
# The database is lost, damaged, old or short of room, and the boxes' files are all there is.
load common

# Leaves no rubbish, and no process with the database open.
tidy() {
	settle
	box gc -q
}

lose_database() {
	tidy
	rm "$BOX_HOME"/box.db*
}

save_database() {
	tidy
	sqlite3 "$BOX_HOME/box.db" ".backup '$T/older.db'"
}

put_older_database() {
	lose_database
	cp "$T/older.db" "$BOX_HOME/box.db"
}

sql() { sqlite3 "$BOX_HOME/box.db" "$@"; }

stored() { find "$BOX_HOME/boxes" "$BOX_HOME/layers" -name work -prune -o -print | sort; }

# Every row of every table but those that any snapshot changes, and in the order that they are read in.
all_rows() {
	local table
	for table in $(sql "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('cache', 'layer', 'revision')"); do
		sql '.mode quote' "SELECT '$table', * FROM $table" | sort
	done
	sql 'SELECT box, label FROM state ORDER BY box, rowid; SELECT * FROM option ORDER BY box, rowid'
}

# As a release without records left its boxes.
lose_records() {
	tidy
	sql 'DELETE FROM revision'
	rm -f "$BOX_HOME"/boxes/*/{record,contents}.db
}

@test "without its database nothing is deleted, and a repair brings back every row" {
	try b 'echo 21 >>a.txt; git commit -qam One; echo loose >loose' --env A=1 --env B=2
	box checkpoint b zebra
	box checkpoint b apple
	box new fork --from b --no-run
	box apply b -y
	box diff fork >/dev/null
	tidy
	rows=$(all_rows) files=$(stored)
	lose_database
	for command in ls gc; do
		run -0 box $command
		has "$output" "box doctor --repair"
	done
	for command in 'diff b' doctor; do
		# shellcheck disable=SC2086
		run -1 box $command
		has "$output" "box doctor --repair"
	done
	equal "$(stored)" "$files"
	equal "$(box doctor --repair --json | jq -r '.repairs[] | .action + ":" + .box' | sort | xargs)" "restored:b restored:fork"
	equal "$(all_rows)" "$rows"
	equal "$(box doctor --repair --json | jq -c .)" '{"ok":true,"repairs":[]}'
	box undo b
	equal "$(subjects) $(in_box b 'echo $A$B')" "First commit 12"
}

@test "an older database is noticed whatever change it lacks" {
	thorough
	only_in_pass user "records are the same for everyone"
	try b 'echo 21 >>a.txt; git commit -qam One'
	for command in 'checkpoint b saved' 'set b --hide a.txt' 'set b --show a.txt' 'diff b' 'apply b' 'undo b' 'sync b' \
		'reset b' 'restore b saved' 'new c --no-run'; do
		save_database
		# shellcheck disable=SC2086
		box $command
		tidy
		rows=$(all_rows) files=$(stored)
		# No record has the contents that a diff keeps for --since-review.
		[[ $command != diff* ]] || rows=$(grep -v "^'blob'," <<<"$rows")
		put_older_database
		has "$(box gc 2>&1)" "box doctor --repair"
		[[ $command == new* ]] || run -125 box run b -- true
		run -1 box apply b
		has "$output" "box doctor --repair"
		equal "$(stored)" "$files"
		box doctor --repair
		equal "$(all_rows)" "$rows"
	done
}

@test "a repair forgets a destroyed box, and keeps two boxes of one name apart" {
	try b 'echo first >note'
	save_database
	box destroy -f b
	try b 'echo second >note'
	put_older_database
	run -125 box run b -- true
	has "$output" "box doctor --repair"
	box doctor --repair
	equal "$(box ls --names) $(in_box b 'cat note')" "b second"
	lose_database
	try b 'echo third >note'
	run -0 box doctor --repair
	has "$output" "'b' as 'b-2'"
	equal "$(in_box b 'cat note') $(in_box b-2 'cat note')" "third second"
}

@test "a damaged database is named, and kept" {
	try b 'echo work >note'
	for block in 0 2; do
		tidy
		sql 'PRAGMA wal_checkpoint(TRUNCATE)'
		yes damage | head -c 16384 | dd of="$BOX_HOME/box.db" bs=4096 seek=$block conv=notrunc status=none
		cp "$BOX_HOME/box.db" "$T/damaged"
		run -1 box gc
		has "$output" "box doctor --repair"
		cmp "$T/damaged" "$(box doctor --repair --json | jq -r '.repairs[0].detail')"
		equal "$(in_box b 'cat note')" work
	done
}

@test "a box without a record can be reviewed and copied from, but neither runs nor lands" {
	box new base --no-run
	echo mine >>a.txt
	git pack-refs --all
	try b 'echo 21 >>src/main.c; git commit -qm One src'
	box checkpoint b
	in_box b 'echo late >note; git add note'
	box checkpoint b
	box new fork --from b --no-run
	echo later >later.txt
	try c true
	box destroy base c
	patch=$(box diff b)
	lose_records
	rm "$BOX_HOME"/box.db*
	box doctor --repair
	equal "$(box ls --names | xargs)" "proj-recovered proj-recovered-2"
	box gc
	for name in proj-recovered proj-recovered-2; do
		equal "$(box diff $name | sed "s/$name/b/")" "$patch"
		box cp $name:note "$T/$name"
		equal "$(cat "$T/$name")" late
	done
	box reset proj-recovered-2
	lose_database
	box doctor --repair
	for command in 'run proj-recovered -- true' 'run proj-recovered-2 -- true' 'apply proj-recovered -y' \
		'new d --from proj-recovered --no-run'; do
		# shellcheck disable=SC2086
		run ! box $command
		has "$output" "without its record"
	done
	box export proj-recovered "$T/b.tar.zst"
	box import "$T/b.tar.zst" again
	equal "$(in_box again 'cat note')" late
}

@test "a state that is newer than a database from before records is kept, as a box of its own" {
	box new b --no-run
	save_database
	box reset b
	in_box b 'echo work >note'
	put_older_database
	rm "$BOX_HOME"/boxes/*/record.db
	has "$(box gc 2>&1)" "box doctor --repair"
	box gc
	box doctor --repair
	equal "$(verdicts proj-recovered)" "held:untracked note"
	equal "$(box gc -q 2>&1)" ""
}

@test "a missing or damaged record is written again" {
	try b 'echo 21 >>a.txt'
	box apply b
	lose_records
	box ls --names
	truncate -s 1000 "$BOX_HOME"/boxes/*/record.db
	box ls --names
	lose_database
	box doctor --repair
	box undo b
	is_clean
}

@test "a box that was never finished is swept, and files that make no box are set aside" {
	id=5f0c1c1e-7a55-4a0b-8f0e-3c6d1b2a9e7
	box ls
	mkdir -p "$BOX_HOME/boxes/${id}1"/{log,run,states/${id}2/project/upper} "$BOX_HOME/boxes/${id}3/homes"
	touch "$BOX_HOME/boxes/${id}1/states/${id}2/tracked"
	echo kept >"$BOX_HOME/boxes/${id}3/homes/file"
	box doctor --repair
	box gc
	[[ ! -e $BOX_HOME/boxes ]]
	equal "$(cat "$BOX_HOME/unclaimed/${id}3/homes/file")" kept
}

@test "a private BOX_HOME with someone else's files is refused, and left as it is" {
	export BOX_HOME=$T/other
	mkdir -p "$BOX_HOME/layers/5f0c1c1e-7a55-4a0b-8f0e-3c6d1b2a9e70"
	chmod 700 "$BOX_HOME"
	before=$(fingerprint "$BOX_HOME")
	for command in gc 'doctor --repair'; do
		# shellcheck disable=SC2086
		run -1 box $command
		has "$output" "already holds other files"
	done
	equal "$(fingerprint "$BOX_HOME")" "$before"
}

@test "no byte is left of what was undone or destroyed, though the database stays open" {
	holders() { grep -rlsa "$1" "$BOX_HOME" --include='*.db*' --include='record*' | xargs -r -n1 basename | sort -u | xargs; }
	box new other --no-run
	coproc sqlite3 "$BOX_HOME/box.db"
	echo 'SELECT count(*) FROM box;' >&"${COPROC[1]}"
	read -r _ <&"${COPROC[0]}"
	try b 'seq -f "landed-words %g" 2000 >>a.txt' --env KEY=option-words
	settle
	echo 'own-words' | cat - a.txt >new && mv new a.txt
	box apply b -y --no-commit
	has "$(holders own-words)" contents.db
	box undo b
	tidy
	equal "$(holders own-words)" ""
	box apply b -y --no-commit
	has "$(holders landed-words) $(holders option-words)" record.db
	box destroy -f b
	equal "$(sql 'SELECT count(*) FROM blob')" 0
	tidy
	equal "$(holders landed-words)$(holders option-words)" ""
	echo .quit >&"${COPROC[1]}"
}

@test "on a full disk the user can list, collect and destroy" {
	mkdir "$T/small"
	export BOX_HOME="$T/small/a box?"
	export -f settle no_sweep_runs eventually fail
	# shellcheck disable=SC2016
	run unshare --mount --map-current-user --keep-caps bash -ec '
		fill() { cat /dev/zero >>"$1/fill" 2>/dev/null || true; }
		mount -t tmpfs -o size=8m none "$1"
		box new -q big --net off -- sh -c "head -c 2M /dev/zero >big"
		box new -q small --no-run
		settle
		box gc -q
		fill "$1"
		box ls --names
		box ls >/dev/null
		box gc -q
		box destroy -qf small
		settle
		fill "$1"
		box ls --names
		box destroy -qf big
		settle
		box gc -q
		head -c 1M /dev/zero >"$1/room"
		box gc -q
		find "$BOX_HOME" -mindepth 2' - "$T/small"
	[[ $output != *"file system"* ]] || skip "this kernel's tmpfs cannot hold an upper layer"
	equal "$status $(xargs <<<"$output")" "0 big small big"
}

@test "a database that there is no room to migrate is read from a copy, and migrated later" {
	mkdir "$T/small"
	export BOX_HOME=$T/small/box
	# shellcheck disable=SC2016
	run -0 unshare --mount --map-current-user --keep-caps bash -ec '
		mount -t tmpfs -o size=1m none "$1"
		mkdir -p "$BOX_HOME/boxes/id"
		touch "$BOX_HOME/box.db-lock"
		sqlite3 "$BOX_HOME/box.db" <"$2" >/dev/null
		sqlite3 "$BOX_HOME/box.db" "$3"
		cat /dev/zero >>"$1/fill" 2>/dev/null || true
		box ls --names
		rm "$1/fill"
		sqlite3 "$BOX_HOME/box.db" "PRAGMA user_version"
		box ls --names
		sqlite3 "$BOX_HOME/box.db" "PRAGMA user_version"' - "$T/small" "$BOX_TEST_SOURCE/tests/cli/format-1.sql" \
		"INSERT INTO box VALUES ('id', 'old', '$PROJECT', 0, 'home')"
	equal "$(xargs <<<"$output")" "old 1 old 3"
}

@test "a destroy that is killed at any write leaves the whole box or nothing, with or without the database" {
	thorough
	only_in_pass user "the order of writes is the same for everyone"
	try b 'echo work >note'
	tidy
	chmod -R u+rwX "$BOX_HOME"
	cp -a "$BOX_HOME" "$T/saved"
	for ((call = 1; ; call += 1 + call / 3)); do
		rm -rf "$BOX_HOME"
		cp -a "$T/saved" "$BOX_HOME"
		fault kill $call "$T" box destroy -qf b 2>"$T/calls" || true
		((++round % 2)) || rm -f "$BOX_HOME"/box.db{,-wal,-shm}
		box doctor -q --repair
		box gc -q
		echo "$(box ls --names):$(find "$BOX_HOME" -mindepth 2 -maxdepth 2 | wc -l)" >>"$T/outcomes"
		[[ $(<"$T/calls") == *"calls: "* && $(sed -n 's/^calls: //p' "$T/calls") -ge $call ]] || break
	done
	equal "$(uniq "$T/outcomes" | xargs)" "b:2 :0"
}
