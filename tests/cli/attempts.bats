#!/usr/bin/env bats
# Reset, destroy, checkpoints, forks and sync.
load common

checkpoints() {
	box status "$1" --json | jq -r '.checkpoints | join(" ")'
}

@test "reset takes the project as it is now, clears the home, and keeps the last three attempts" {
	try b 'echo attempt1 >a.txt; echo junk >~/junk'
	echo host >>a.txt
	box reset b
	equal "$(in_box b 'test ! -e ~/junk; tail -1 a.txt')" host
	for n in 2 3 4; do
		in_box b "echo attempt$n >a.txt"
		box reset b
	done
	equal "$(checkpoints b)" "reset-2 reset-3 reset-4"
	box restore b reset-2
	equal "$(in_box b 'cat a.txt')" attempt2
}

@test "what needs an idle box refuses a live one, asks on a terminal, and stops it with -f" {
	box new b --no-run
	box checkpoint b one
	for command in 'reset b' 'sync b' 'restore b one'; do
		box run -q -d b -- sleep infinity
		# shellcheck disable=SC2086
		run -1 box $command
		has "$output" "'b' is live"
		# shellcheck disable=SC2086
		box $command -f
		equal "$(box ls --json | jq -r '.[0].state')" idle
	done
	box run -q -d b -- sleep infinity
	at-terminal see:'Stop it? [y/N]' type:$'y\n' see:Reset -- box reset b
}

@test "destroy refuses to lose a change, a held file, a branch or a stash, but not a cache" {
	try change 'echo 21 >>a.txt'
	try held 'echo n >notes.md'
	try branch 'git switch -qc idea; git commit -q --allow-empty -m Idea; git switch -q main'
	try stash 'echo 21 >>a.txt; git stash -q'
	try cache 'mkdir .venv; touch .venv/x a.log b.pyc'
	run -1 box destroy change held branch stash cache
	has "$output" "'change' has 1 change that could land"
	has "$output" "'held' has 1 held file"
	has "$output" "'branch' has the branch idea"
	has "$output" "'stash' has a stash"
	equal "$(box ls --names | xargs)" "branch change held stash"
	at-terminal see:'anyway?' type:$'y\n' -- box destroy held
	box apply change
	box destroy change
	box run -q -d stash -- sleep infinity
	run -1 box destroy stash
	equal "$(box status stash --json | jq -r .state)" live
	box destroy -f branch stash
	equal "$(box ls --names)" ""
}

@test "a box whose project has gone can be reviewed and destroyed" {
	try b 'echo 21 >>a.txt; git commit -qam Work; echo n >new.txt'
	cd "$HOME"
	rm -rf "$PROJECT"
	has "$(box diff b)" +21
	run -1 box apply b
	has "$output" "no longer at"
	box destroy -f b
}

@test "restore saves the present first, and a checkpoint shares what has not changed" {
	try b 'head -c 1M /dev/urandom >big.log; echo one >a.txt; git commit -qam One'
	box checkpoint b one
	in_box b 'echo two >a.txt'
	box checkpoint b
	equal "$(stat -c %h "$BOX_HOME"/boxes/*/states/*/project/upper/big.log | sort | xargs)" "1 2 2"
	in_box b 'echo three >a.txt'
	box restore b one
	equal "$(in_box b 'cat a.txt; git log -1 --format=%s; echo scribble >big.log')" $'one\nOne'
	equal "$(checkpoints b)" "one save-1 restore-1"
	box restore restore-1
	equal "$(in_box b 'cat a.txt; stat -c %s big.log')" $'three\n1048576'
	run -1 box checkpoint b one
	run -1 box restore b oen
	has "$output" "Did you mean 'one'?"
}

@test "a fork has the work, the baseline and the options, but for published ports" {
	try b 'echo 21 >>a.txt; git commit -qam One' --env GREETING=hello
	box set b --publish 0:8080 --net public
	box apply b
	in_box b 'echo 22 >>a.txt'
	box new c --from b -- sh -c 'echo $GREETING >>a.txt'
	equal "$(box diff c | grep '^+[^+]')" $'+22\n+hello'
	equal "$(box diff b | grep '^+[^+]')" +22
	lacks "$(box status c)" Published
	box destroy -f b
	box gc
	box apply c
	equal "$(subjects)" "Apply box c|One|First commit"
}

@test "--against shows the way from another attempt or a checkpoint, also across snapshots" {
	try one 'echo first >>a.txt; echo same >same.txt; git add -A'
	box checkpoint one start
	try two 'echo second >>a.txt; echo same >same.txt; git add -A; git rm -q src/main.c'
	equal "$(box diff two --against one | grep '^[+-][^+-]')" $'-first\n+second\n-int main(void) { return 0; }'
	equal "$(box diff one --against one@start)" ""
	echo '*.tmp' >>.gitignore
	box reset one
	equal "$(box diff one --against one@start --name-status)" $'M\t.gitignore\nM\ta.txt\nD\tsame.txt'
}

@test "sync moves commits, loose work and held files onto the project as it is now" {
	echo base >notes.log
	mkdir node_modules
	touch node_modules/old
	try b '
		sed -i s/^2$/box/ a.txt; git commit -qam Box --author "Agent <agent@example.com>"
		echo added >added.txt; git add added.txt; echo loose >loose.txt; echo box >>notes.log
		rm -r src node_modules/old; mkdir -p node_modules/x; echo js >node_modules/x/i.js; echo kept >~/kept'
	before=$(verdicts b)
	sed -i s/^19$/host/ a.txt
	echo host >src/host.c
	commit_all Host
	sed -i 1ihost notes.log
	box sync b
	equal "$(verdicts b)" "$before"
	equal "$(in_box b 'git log --format=%s/%an -2; grep -c "box\|host" a.txt; cat notes.log ~/kept; ls src node_modules/*' | xargs)" \
		"Box/Agent Host/Test User 2 host base box kept node_modules/x: i.js src: host.c"
	equal "$(box status b --json | jq .behind)" 0
	box apply b
	equal "$(subjects)" "Apply box b|Box|Host|First commit"
	is_clean
}

@test "sync leaves a conflict as markers, which hold the file until it is resolved" {
	try b 'sed -i s/^2$/box/ a.txt; echo "// box" >>src/main.c; git commit -qam Box'
	sed -i s/^2$/host/ a.txt
	git rm -q src/main.c
	commit_all Host
	run -1 box apply b
	run -0 box sync b
	has "$output" "a.txt changed in both"
	has "$output" "src/main.c changed in the box and was deleted in the project"
	equal "$(in_box b 'sed -n 2,6p a.txt')" $'<<<<<<< project\nhost\n=======\nbox\n>>>>>>> box'
	equal "$(verdicts b)" $'held:conflict-markers a.txt\nlands src/main.c'
	in_box b 'sed -i "/^[<=>]/d" a.txt; git commit -qam Resolved'
	box apply b -y
	equal "$(sed -n 2,3p a.txt | xargs) $(subjects -1)" "host box Resolved"
	is_clean
}

@test "ls and status show which boxes work, which have finished, and what each has to land" {
	run -0 box ls --json
	equal "$output" "[]"
	run -3 try "done" 'echo 21 >>a.txt; git commit -qam One; echo n >n.txt; exit 3'
	mkdir "$T/shared"
	box new busy -d --rw "$T/shared" -- sleep infinity
	equal "$(box ls | cut -d- -f1 | tr -s ' ')" "NAME PROJECT STATE CHANGES PORTS AGE
busy ~/proj live none 
done ~/proj exited 3 1 commit, 1 file, 1 held "
	equal "$(box ls --json | jq -c '.[1] | [.name, .state, .exit_status, .unlanded, (.created | fromdate > 0), (.id | length)]')" \
		'["done","idle",3,{"commits":1,"files":1,"held":1},true,36]'
	has "$(box status busy)" "$T/shared (bypasses review)"
	has "$(box status "done")" " One"
}

@test "destroy sees a stash behind a thousand branches, and a branch beside an unborn HEAD" {
	only_in_pass user "it makes a thousand refs"
	seq -f "create refs/heads/old%g $(git commit-tree -m Old 'HEAD^{tree}')" 1001 | git update-ref --stdin
	git pack-refs --all
	try many 'echo 21 >>a.txt; git stash -q'
	run ! box destroy many
	has "$output" "has a stash"
	try unborn 'git switch -qc work; echo 21 >>a.txt; git commit -qam Work; git switch -q main; git checkout -q --orphan new'
	run ! box destroy unborn
	has "$output" "the branch work"
}

@test "storing an object that a pack already has does not copy the pack into the box" {
	git repack -adq
	pack=$(echo .git/objects/pack/*.pack)
	touch -d 2020-01-01 "$pack" src/main.c
	try b 'cp a.txt copy.txt; git add copy.txt; git commit -qm Copy; python3 -c "import os; os.utime(\"src/main.c\")"; test src/main.c -nt a.txt'
	box sync b
	equal "$(find "$BOX_HOME"/boxes/*/states/*/project/upper -name "${pack##*/}")" ""
	git hash-object -w a.txt
	[[ $pack -nt src/main.c ]]
}

@test "destroy sees work that only a tag holds, and none in the project's own tags" {
	git tag -am Old old "$(git commit-tree -m Old 'HEAD^{tree}')"
	git tag light
	try tagged 'echo 21 >>a.txt; git commit -qam Work; git tag backup; git reset -q --hard HEAD^'
	try plain 'git commit -q --allow-empty -m Nothing'
	run -1 box destroy tagged plain
	has "$output" "'tagged' has the tag backup"$'\n'
	equal "$(box ls --names)" tagged
}

@test "copied work is on the disk before the database records it" {
	thorough
	only_in_pass user "the order of writes is the same for everyone"
	try b 'echo work >notes.md; git add notes.md'
	box export -q b "$T/b.tar.zst"
	for command in 'checkpoint b saved' 'restore b saved' 'new fork --from b --no-run' 'sync b' "import $T/b.tar.zst copy"; do
		# shellcheck disable=SC2086
		strace -fy -e trace=fsync,fdatasync -o "$T/trace" box -q $command
		has "$(sed '/box.db-wal/q' "$T/trace")" project/upper/notes.md
	done
}

@test "--against lists only the commits that the other box lacks" {
	try base 'echo 21 >>a.txt; git commit -qam Shared'
	box new -q fork --from base -- sh -c 'echo 22 >>a.txt; git commit -qam Own'
	equal "$(box diff fork --against base --json | jq -r '.commits[].subject')" Own
}

@test "wait gives the failure of one detached run, though another ends well after it" {
	box new -q b -d -- sh -c 'until [ -e go ]; do sleep 0.05; done; exit 3'
	box run -q b -d -- sh -c 'touch go; until [ -e end ]; do sleep 0.05; done'
	has_failed() { [[ $(box log b) == *'status 3'* ]]; }
	eventually has_failed
	box run b -- touch end
	run -3 box wait b
}

@test "a bare repository, a project that has moved, and '-' for an archive each get a way on" {
	git clone -q --bare . "$T/bare"
	run -1 box new x "$T/bare"
	has "$output" 'git worktree add'
	box new -q b --no-run
	run -2 box export b -
	has "$output" 'write ./-'
	mv "$PROJECT" "$T/moved"
	for command in reset sync; do
		run -1 box "$command" b
		has "$output" 'Move it back'
	done
}
