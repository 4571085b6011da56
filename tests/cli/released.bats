#!/usr/bin/env bats
# What a release has stored opens whole. These tests unpack the sample in tests/compat; `make test-compat` runs them
# again with the release itself in $BOX_TEST_RELEASE, which then stores it all afresh.
load common

setup() {
	COMPAT=$BOX_TEST_SOURCE/tests/compat
	T=$(mktemp -d "$BOX_TEST_TMP/t.XXXXXX")
	export GIT_CONFIG_NOSYSTEM=1
	if [[ ${BOX_TEST_RELEASE:-} ]]; then
		PATH=$BOX_TEST_RELEASE:$PATH "$COMPAT/at-mnt" "$T" "$COMPAT/store" /mnt
	else
		tar -C "$T" -xpf "$COMPAT/204f610.tar.zst" --no-same-owner --xattrs --xattrs-include='user.*'
	fi
}

teardown() {
	chmod -R u+rwX "$T" 2>/dev/null || true
	rm -rf "$T" 2>/dev/null || true
}

# stored HOME/PROJECT: runs the script on standard input there, with today's box and the helpers of these tests.
stored() {
	export -f fail equal has lacks in_box subjects is_clean verdicts
	HOME=/mnt/${1%/*} "$COMPAT/at-mnt" "$T" env -C "/mnt/$1" bash -euo pipefail -xc "$(cat)" </dev/null
}

@test "every box of the release is listed, and shows the same review" {
	stored home/shop <<-'EOF'
		box gc
		box ls --json | jq -e --slurpfile said ~/said/boxes.json 'length == 9 and contains($said[0])'
		for patch in ~/said/*.patch; do
			name=$(basename "$patch" .patch)
			box diff -q "$name" | diff "$patch" -
			box diff --json "$name" | jq -e --slurpfile said ~/said/"$name".json 'contains($said[0])'
		done
	EOF
}

@test "each state of the release becomes one root, with its rows in their order" {
	stored home/shop <<-'EOF'
		rows() { sqlite3 -cmd '.mode quote' ~/.local/state/box/box.db "$@"; }
		same() { rows 'SELECT * FROM tree; SELECT * FROM reviewed; SELECT * FROM step; SELECT * FROM landing ORDER BY rowid' \
			'SELECT id, box, label, created FROM state ORDER BY rowid'; }
		facts='git_dir, common_dir, branch, head, hooks_dir, files_only, reviewed_branch'
		equal "$(rows 'PRAGMA user_version')" 1
		same >/mnt/before
		rows "SELECT id, id, 0, $facts FROM state ORDER BY id; SELECT * FROM state_path WHERE kind != 'home'" \
			"SELECT state, path FROM state_path WHERE kind = 'home'" >>/mnt/before
		has "$(cat /mnt/before)" "'secret','.env'"
		box ls
		same >/mnt/after
		rows "SELECT id, state, position, ${facts/files_only/sha256} FROM root ORDER BY id; SELECT * FROM root_path" \
			'SELECT id, home FROM state WHERE home NOT NULL ORDER BY id' >>/mnt/after
		diff /mnt/before /mnt/after
		equal "$(rows 'PRAGMA user_version; PRAGMA foreign_key_check; PRAGMA integrity_check' | xargs)" '3 ok'
	EOF
}

@test "a box of the release runs with its options, its home and its masks, and lands" {
	stored home/shop <<-'EOF'
		cat ~/private .env
		equal "$(in_box plain 'echo $FLAVOUR $(cat ~/note; ls src; ls -d old .env ~/private 2>/dev/null)')" 'mint kept new.c'
		box apply plain -u -y
		equal "$(subjects)" 'Apply box plain|Edit the top|Later|First commit'
		equal "$(git status --porcelain)" $' M b.txt\n?? .env'
		equal "$(verdicts plain)" 'held:binary logo.bin'
		box undo plain
		equal "$(subjects)" 'Later|First commit'
	EOF
}

@test "a fork of the release keeps its own work, its last status and its output" {
	stored home/shop <<-'EOF'
		box wait twin || status=$?
		equal "$status" 3
		has "$(box log twin --output)" spoken
		box destroy -f plain
		box gc
		box sync twin
		equal "$(in_box twin 'sed -n "1p;20p" a.txt; cat later.txt loose.txt' | xargs)" 'agent twin later loose'
	EOF
}

@test "the release's checkpoints can be compared, forked and restored" {
	stored home/shop <<-'EOF'
		has "$(box diff plain --against plain@good)" '+++ b/src/new.c'
		equal "$(box new -q early --from plain@good -- sh -c 'head -1 a.txt; ls old src' | xargs)" 'agent old: file src: main.c'
		box restore again reset-1
		equal "$(in_box again 'tail -1 a.txt')" first
		box restore again sync-1
		equal "$(in_box again 'git log --format=%s' | paste -sd '|')" 'Second|First commit'
		box apply again -y
		equal "$(subjects)" 'Second|Later|First commit'
	EOF
}

@test "the release's partial applies can be taken back in turn" {
	stored home/parts <<-'EOF'
		box undo parts
		equal "$(subjects)" 'One|First commit'
		box undo parts
		equal "$(subjects)" 'First commit'
		is_clean
		equal "$(verdicts parts | xargs)" 'lands a.txt lands b.txt lands src/main.c'
	EOF
}

@test "what the release has landed does not land again, not from an earlier checkpoint either" {
	stored home/parts <<-'EOF'
		box restore parts one
		equal "$(verdicts parts)" 'lands src/main.c'
		box apply parts -m Three
		equal "$(subjects)" 'Three|Two|One|First commit'
		equal "$(tail -qn 2 a.txt b.txt | xargs)" '20 one b two'
		is_clean
	EOF
}

@test "an undo of the release's applies returns the work to the release's checkpoints too" {
	stored home/parts <<-'EOF'
		box new -q copy --from parts@one --no-run
		equal "$(verdicts copy | xargs)" 'lands src/main.c'
		box undo parts
		equal "$(verdicts copy | xargs)" 'lands b.txt lands src/main.c'
		box undo parts
		box restore parts one
		equal "$(verdicts parts | xargs)" 'lands a.txt lands b.txt lands src/main.c'
	EOF
}

@test "a fork of the release shows the work that its origin had undone, and not what the user has reverted" {
	stored forks/shop <<-'EOF'
		equal "$(verdicts reverted)" ''
		box destroy undone && fail 'work was destroyed'
		equal "$(verdicts undone)" 'lands a.txt'
		box apply undone
		equal "$(git log -1 --format=%s; tail -2 a.txt)" $'undone\n20\nundone'
	EOF
}

@test "a branch that the release has made can be taken back, and its work can land on the checkout" {
	stored home/side <<-'EOF'
		box undo side
		equal "$(git branch --format='%(refname:short)')" main
		box apply side
		equal "$(subjects)" 'Side|First commit'
	EOF
}

@test "the release's reviews still let seen work land, and stop unseen work" {
	stored home/looks <<-'EOF'
		box apply unseen && fail 'unseen work has landed'
		equal "$(cat b.txt)" b
		box apply seen
		equal "$(subjects)" 'Seen|First commit'
	EOF
}

@test "the release's boxes of a linked worktree and of a plain directory land" {
	stored home/linked <<-'EOF'
		box apply linked
		equal "$(subjects)" 'Linked|First commit'
		is_clean
		box apply notes
		equal "$(xargs <~/notes/todo)" 'one two'
		box destroy linked notes
	EOF
}

@test "an agent finds the history and the shared login that the release has kept" {
	stored home/talk <<-'EOF'
		equal "$(box new -q talk --net off --agent fake -- 'cat ~/.fake/chats/1; jq -r .refresh ~/.fake/auth.json' | xargs)" 'hello made-up'
	EOF
}

@test "the release's archive is imported with its commit, its loose work and its held files" {
	stored home/shop <<-'EOF'
		git clone -q . ~/clone
		cd ~/clone
		box import ~/plain.tar.zst moved
		has "$(verdicts moved)" 'held:binary logo.bin'
		box apply moved -u -y
		equal "$(subjects)" 'Apply box moved|Edit the top|Later|First commit'
		equal "$(git ls-files | xargs)" '.gitignore a.txt b.txt later.txt loose.txt src/new.c'
	EOF
}

@test "an apply of the release that was killed before the branch moved is rolled back" {
	stored killed-before/shop <<-'EOF'
		equal "$(tail -1 a.txt)" agent
		box ls
		equal "$(tail -1 a.txt; cat old/file)" $'20\nold'
		is_clean
		box apply b
		equal "$(subjects)" 'Work|First commit'
	EOF
}

@test "an apply of the release that was killed after the branch moved is finished" {
	stored killed-after/shop <<-'EOF'
		box ls
		equal "$(subjects)" 'Work|First commit'
		is_clean
		equal "$(verdicts b)" ''
		box undo b
		equal "$(subjects; cat old/file)" $'First commit\nold'
	EOF
}

@test "an apply of the release that is killed at any write is whole or absent" {
	[[ ${BOX_TEST_RELEASE:-} ]] || skip "it needs the release itself: make test-compat"
	stored killed-before/shop <<-'EOF'
		"$BOX_TEST_RELEASE/box" gc
		chmod -R u+rwX ~
		cp -a ~ /mnt/saved
		for ((call = 1; ; call++)); do
			cd /
			chmod -R u+rwX ~
			rm -r -f ~
			cp -a /mnt/saved ~
			cd ~/shop
			fault kill $call /mnt "$BOX_TEST_RELEASE/box" apply b && break
			box gc
			is_clean
			echo "$(subjects) $(verdicts b | xargs)" >>/mnt/outcomes
		done
		equal "$(uniq /mnt/outcomes)" $'First commit lands a.txt lands old/file\nWork|First commit '
	EOF
}
