#!/usr/bin/env bats
# box cp, in both directions.
load common

setup() {
	common_setup
	OUT=$T/out
	mkdir "$OUT"
}

names() {
	find "$1" -mindepth 1 -maxdepth 1 -printf '%P\n' | sort | xargs
}

@test "files and directories come out of the project and the home, as the box sees them" {
	echo host >"$HOME/from-host"
	box new fix -- sh -c 'echo built >src/app; chmod 755 src/app; mkdir -p src/a/empty; echo deep >src/a/b; rm .gitignore; echo rc >~/.rc'
	box cp fix:src/app "$OUT"
	box cp fix:src "$OUT/tree"
	box cp fix:~/.rc "$OUT/"
	box cp ":$HOME/from-host" "$OUT/other"
	equal "$(cd "$OUT" && cat app tree/a/b tree/main.c .rc other)" "$(printf '%s\n' built deep "$(cat src/main.c)" rc host)"
	[[ -x $OUT/app && -d $OUT/tree/a/empty ]]
	run -1 box cp fix:.gitignore "$OUT"
	has "$output" 'No such file'
	mkdir "$OUT/flat"
	box cp fix:src/a/. "$OUT/flat"
	equal "$(names "$OUT/flat")" 'b empty'
}

@test "files and directories go into an idle box, and the host keeps its own" {
	mkdir -p "$OUT/docs/sub"
	echo page >"$OUT/docs/sub/page"
	echo new >"$OUT/a.txt"
	ln -s a.txt "$OUT/.linked"
	for mode in overlay empty; do
		box new "$mode" --no-run --home "$mode"
		box cp "$OUT/.linked" "$mode:~"
		box cp "$OUT/docs" "$mode:src"
		box cp "$OUT/a.txt" "$mode:~"
		run -1 box cp "$OUT/a.txt" "$mode:"
		has "$output" '-f overwrites'
		box cp -f "$OUT/a.txt" "$mode:"
		equal "$(in_box "$mode" 'cat src/docs/sub/page ~/a.txt ~/.linked a.txt' | xargs)" 'page new new new'
		equal "$(box diff "$mode" -uq --name-status | xargs)" 'M a.txt A src/docs/sub/page'
	done
	equal "$(git status --porcelain)" ''
	[[ ! -e $HOME/a.txt ]]
}

@test "a live box sees what is copied in, even at a name that it has looked up" {
	box new fix -d -- sh -c 'test -e go; echo >ready; until [ -e go ]; do sleep 0.05; done; exit "$(cat go)"'
	eventually box cp fix:ready "$OUT"
	echo 7 >"$OUT/go"
	box cp "$OUT/go" fix:go
	run -7 timeout 60 box wait fix
}

@test "a copy leaves the box idle, with the status that it had" {
	box new fix --no-run
	box cp fix:a.txt "$OUT"
	equal "$(box ls --json | jq -c '.[0] | [.state, .exit_status]')" '["idle",null]'
	run -3 box run fix -- sh -c 'exit 3'
	box cp "$OUT/a.txt" fix:b.txt
	run -3 box wait fix
	has "$(box log fix)" 'to fix:b.txt'
}

@test "no link that the box planted is followed, in either direction" {
	mkdir "$T/shared"
	echo CANARY >"$T/shared/file"
	echo mine >"$OUT/file"
	box new fix --rw "$T/shared" -- sh -c "ln -s '$T/shared' dir; ln -s '$T/shared/file' file; ln -s '$T' up; ln -s src near; ln -s '$OUT' '$T/shared/planted'; ln -s '$T/shared' ~/dir"
	equal "$(in_box fix 'cat dir/file')" CANARY
	for path in file dir dir/ dir/. dir/file up/shared/file near/main.c \~/dir/file; do
		run -1 box cp "fix:$path" "$OUT/got"
		has "$output" link
	done
	for path in dir/new dir/ up/shared/new \~/dir/file; do
		run -1 box cp -f "$OUT/file" "fix:$path"
	done
	run -1 box cp -f "$OUT" fix:dir
	run -1 box cp fix:a.txt "$T/shared/planted"
	run -1 box cp "$T/shared/planted/file" fix:stolen
	has "$output" 'that the box can write to'
	rm "$T/shared/planted"
	box cp -f "$OUT/file" fix:file
	equal "$(in_box fix 'test ! -L file; cat file')" mine
	equal "$(ls -A "$OUT") $(ls -A "$T/shared") $(cat "$T/shared/file")" 'file file CANARY'
}

@test "only plain files come out, with no setuid bit and no .git" {
	box new fix -- sh -c 'mkdir -p d/.git/hooks d/sub/.GIT; cd d; echo x | tee .git/hooks/pre-commit sub/.git suid >/dev/null
		chmod 6755 suid; chmod 3755 sub; mkfifo pipe; ln -s /etc/passwd link; git init -q --bare bare'
	run -0 box cp fix:d "$OUT"
	for name in .git sub/.git sub/.GIT pipe link bare; do
		has "$output" "fix:d/$name is not copied"
	done
	equal "$(cd "$OUT/d" && find . -mindepth 1 -printf '%y %m %P\n' | sort | xargs)" 'd 755 sub f 755 suid'
	run -1 timeout 60 box cp fix:d/pipe "$OUT"
	has "$output" FIFO
}

@test "no directory is copied into a git directory of the host" {
	git init -q --bare "$OUT/bare"
	mkdir -p "$OUT/bare/hooks"
	ln -s "$PROJECT/.git/hooks" "$OUT/hooks"
	box new fix -- sh -c 'mkdir -p hooks d/bare/hooks d2/hooks; echo evil | tee hooks/pre-commit d/bare/hooks/update d2/hooks/pre-commit .git/hooks/pre-commit >/dev/null'
	before=$(fingerprint .git && fingerprint "$OUT")
	run -1 box cp -f fix:hooks .git
	has "$output" 'git directory'
	run -1 box cp -f fix:.git .
	run -1 box cp -f fix:hooks/. "$OUT/hooks"
	run -1 box cp -f fix:hooks "$OUT/bare"
	run -1 box cp -f fix:d/. "$OUT"
	run -1 box cp -f fix:d2/. "$OUT"
	box cp -f fix:. .
	equal "$(fingerprint .git && fingerprint "$OUT")" "$before"
	equal "$(cat hooks/pre-commit)" evil
}

@test "hidden files do not come out, and box's state does not go in" {
	mkdir "$HOME/.ssh" "$HOME/.codex"
	echo CANARY | tee .env "$HOME/.ssh/id" "$HOME/.codex/history.jsonl" "$HOME/private" "$T/elsewhere" >/dev/null
	box new fix --no-run --hide "$HOME/private"
	for path in .env \~/.ssh/id \~/private \~/.codex/history.jsonl "$BOX_HOME/box.db" ../../elsewhere "$T/elsewhere"; do
		run -1 box cp "fix:$path" "$OUT/got"
	done
	box cp fix:~ "$HOME/backup"
	equal "$(cat "$HOME/backup/proj/a.txt")" "$(seq 20)"
	run -1 grep -r CANARY "$HOME/backup" "$OUT"
	run -0 box cp "$HOME/.local" fix:local
	has "$output" "box's own state"
	run -1 box cp "$BOX_HOME/box.db" fix:
}

@test "a copy that fails or is interrupted leaves the destination as it was" {
	mkdir "$OUT/d"
	echo old | tee "$OUT/d/a" "$OUT/d/z" >/dev/null
	box new fix -- sh -c 'mkdir -p d/m; echo new | tee d/a d/b d/m/c >/dev/null; head -c 3000000 /dev/urandom >d/z'
	before=$(fingerprint "$OUT")
	run -1 box cp fix:d "$OUT"
	has "$output" 'd/a exists'
	run -1 bash -c "trap '' XFSZ; ulimit -f 1000; box cp -f fix:d '$OUT'"
	has "$output" 'File too large'
	run -143 strace -o /dev/null -e inject=mkdirat:signal=TERM -P "$OUT/d" box cp -f fix:d "$OUT"
	equal "$(fingerprint "$OUT")" "$before"
	box cp -f fix:d "$OUT"
	equal "$(names "$OUT/d") $(cat "$OUT/d/a")" 'a b m z new'
}

@test "a sparse file stays sparse, both ways" {
	box new fix -- sh -c 'truncate -s 20G sparse; echo end >>sparse'
	timeout 60 box cp fix:sparse "$OUT"
	equal "$(tail -c 4 "$OUT/sparse") $(stat -c %s "$OUT/sparse")" "end $(((20 << 30) + 4))"
	(($(stat -c %b "$OUT/sparse") < 4096))
	timeout 60 box cp "$OUT/sparse" fix:again
	(($(in_box fix 'stat -c %b again') < 4096))
}

@test "wrong arguments, and a box that cannot start, are explained" {
	mkdir "$T/shared"
	box new fix --no-run --ro "$T/shared"
	run -2 box cp a.txt b.txt
	run -2 box cp fix:a.txt fix:b.txt
	run -1 box cp fox:a.txt "$OUT"
	has "$output" fix
	run -1 box cp fix:a.txt "$OUT/absent/"
	has "$output" 'not a directory'
	run -1 box cp fix:a.txt /dev/null -f
	has "$output" 'not a plain file'
	rmdir "$T/shared"
	run -1 box cp fix:a.txt "$OUT"
	has "$output" "$T/shared"
}
