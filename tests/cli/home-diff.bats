#!/usr/bin/env bats
# box diff --home.
load common

changes() {
	box diff fix --home --name-status "$@" | xargs
}

@test "small text files are a patch against the live home, and the rest a line each" {
	mkdir -p "$HOME/notes/sub" "$HOME/remade"
	echo one | tee "$HOME"/{.bashrc,.profile,gone,private,notes/sub/a,remade/lost,remade/kept} >/dev/null
	box new fix --no-run
	box diff fix --home --exit-code
	in_box fix 'echo project >>a.txt; cd; echo two >>.bashrc; touch .profile; rm -r gone notes remade; chmod 600 private
		mkdir remade empty; echo one >remade/kept; echo new >.vimrc; ln -s /etc/passwd link
		printf "a\0" >binary; truncate -s 50G large; mkfifo pipe'
	equal "$(changes)" 'M .bashrc A .vimrc A binary D gone A large A link D notes/ A pipe M private D remade/lost'
	run -1 box diff fix --home --exit-code
	has "$output" $' one\n+two'
	has "$output" 'added      binary (binary file)'
	has "$output" 'deleted    notes/ (directory)'
	lacks "$output" root:
	mkdir "$T/copy"
	cp -r "$HOME"/{.bashrc,gone,remade} "$T/copy"
	git -C "$T/copy" apply <<<"$output"
	equal "$(cd "$T/copy" && cat .bashrc .vimrc | xargs) $(ls "$T/copy/remade")" 'one two new kept'
	has "$(box diff fix --home --stat | tr -s ' ')" '.bashrc | 1 +'
	equal "$(box diff fix --home --json | jq -c '.changes[0,4]' | tr -d '\n')" \
		'{"path":".bashrc","status":"modified"}{"path":"large","status":"added","reason":"large"}'
	run -2 box diff fix --home --log
}

@test "a big directory is folded, unless it is named" {
	box new fix -- bash -c 'cd; mkdir -p .config/tool/{a,b}; touch .config/tool/{a,b}/{1..15}; echo x >.config/small'
	equal "$(changes)" 'A .config/small A .config/tool/'
	has "$(box diff fix --home)" '.config/tool/ (30 files)'
	equal "$(box diff fix --home --json | jq '.changes[1].files')" 30
	equal "$(box diff fix --home --name-status -- ~/.config/tool | wc -l)" 30
	equal "$(changes -- .config/small)" 'A .config/small'
	run -2 box diff fix --home -- /etc
}

@test "no hidden file's content is printed, whatever the box puts in its place" {
	mkdir -p "$HOME"/{.ssh,.config/gh,.codex,dotfiles}
	echo CANARY | tee "$HOME"/{.ssh/id,.config/gh/hosts.yml,.codex/history.jsonl,private,dotfiles/netrc} >/dev/null
	echo visible >"$HOME/.codex/config.toml"
	ln -s dotfiles/netrc "$HOME/.netrc"
	ln -s .ssh "$HOME/keys"
	box new fix --hide "$HOME/private" -- sh -ec 'cd; rm -r .codex keys; mkdir .ssh .codex keys .config/gh
		echo x | tee .ssh/id keys/id .config/gh/hosts.yml private dotfiles/netrc >/dev/null'
	run -0 box diff fix --home
	lacks "$output" CANARY
	has "$output" -visible
	equal "$(box diff fix --home --json | jq -r '.changes[] | select(.reason == "hidden") | .path' | xargs)" \
		'.config/gh/hosts.yml .ssh/id dotfiles/netrc private'
}

@test "the project's hidden files are not printed either" {
	echo CANARY >.env
	box new fix -- true
	# As if the box had got beneath the project's mount, by renaming a directory above it.
	upper=$(echo "$BOX_HOME"/boxes/*/homes/*/upper)
	mkdir -p "$upper/proj"
	echo x >"$upper/proj/.env"
	run -0 box diff fix --home
	has "$output" proj/.env
	lacks "$output" CANARY
}

@test "mount points, and the files that box gives an agent, are no changes" {
	mkdir -p "$HOME"/{.ssh,.claude,data}
	echo x | tee "$HOME"/{.ssh/config,shared} >/dev/null
	echo '{"claudeAiOauth": {"accessToken": "made-up"}}' >"$HOME/.claude/.credentials.json"
	for mode in overlay empty; do
		box new fix --no-run --home "$mode" --agent claude --show "$HOME/.ssh/config" --ro "$HOME/shared" --rw "$HOME/data"
		in_box fix 'test -s ~/.claude.json; test -s ~/.claude/.credentials.json; echo y >~/data/file'
		equal "$(changes)" ''
		in_box fix 'echo x >~/.claude/CLAUDE.md'
		equal "$(changes)" 'A .claude/CLAUDE.md'
		box destroy -f fix
	done
}

@test "an empty home is compared with nothing" {
	echo CANARY >"$HOME/.bashrc"
	box new fix --home empty -- sh -c 'echo x >~/.bashrc; git config --global core.pager evil'
	equal "$(changes)" 'A .bashrc A .config/git/config'
	lacks "$(box diff fix --home)" CANARY
}
