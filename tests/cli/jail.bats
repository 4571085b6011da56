#!/usr/bin/env bats
load common

in_jail() { box jail -- bash -euc "$1"; }

@test "edits and commits in a jail are live, and the rest of the host is as in a box" {
	mkdir ~/.ssh
	echo key >~/.ssh/id_rsa
	run -7 in_jail 'echo new >>a.txt; git commit -qam Jailed; touch ~/outside; ! cat ~/.ssh/id_rsa && exit 7'
	equal "$(git log -1 --format=%s)" Jailed
	equal "$(tail -n 1 a.txt)" new
	[[ ! -e ~/outside ]]
	equal "$(ls -A "$BOX_HOME/tmp")" ''
}

@test "git's hooks and config, virtual environments and auto-run files are read-only" {
	mkdir -p .vscode src/env .github/workflows tools/hooks
	git init -q src/nested
	git config core.hooksPath tools/hooks
	git config include.path ../tools/gitconfig
	touch .envrc src/conftest.py src/env/pyvenv.cfg tools/{gitconfig,rules}
	ln -s tools/rules CLAUDE.md
	local script='for path in .git/hooks/pre-commit .git/config .envrc .vscode/tasks.json src/conftest.py src/env/a.py \
		.github/workflows/ci.yml tools/hooks/pre-push tools/gitconfig CLAUDE.md src/nested/.git/config; do
		echo "#" 2>/dev/null >>$path && echo wrote; done; mv .git moved 2>/dev/null && echo moved; true'
	equal "$(in_jail "$script")" ''
	equal "$(bash -c "$script" | sort | uniq -c | xargs)" '1 moved 11 wrote'
}

@test "such files that a jail creates are set aside and named" {
	rmdir .git/hooks
	run -0 in_jail 'mkdir -p .git/hooks .vscode a/b env; echo "touch ran" | tee .git/hooks/pre-commit .envrc a/b/build.rs
		chmod +x .git/hooks/pre-commit; echo ../evil >.git/commondir; touch env/pyvenv.cfg plain model.pth; chmod a-w a/b'
	for path in .git/hooks .git/commondir .vscode .envrc a/b/build.rs env; do
		[[ ! -e $path && -e $path.box-held ]] || fail "not set aside: $path"
		has "$output" "set aside the new $path as"
	done
	[[ -e plain && -e model.pth ]]
	git commit -q --allow-empty -m 'On the host'
	[[ ! -e ran ]]
	run -0 in_jail 'echo again >.envrc'
	equal "$output" 'box: set aside the new .envrc as .envrc.2.box-held (direnv runs it)'
}

@test "swapping a guarded file's directory, or its link, does not get a new one through" {
	mkdir tests moved docs
	touch {tests,moved}/conftest.py AGENTS.md docs/rules
	ln -s AGENTS.md CLAUDE.md
	ln -s AGENTS.md GEMINI.md
	ln -s docs/rules .cursorrules
	commit_all 'Add guarded files'
	in_jail 'git mv moved renamed; mv tests old; mv docs older; mkdir tests docs
		echo evil | tee tests/conftest.py docs/rules; ln -sf a.txt CLAUDE.md; ln -s src .cargo'
	equal "$(find . -name '*.box-held' | LC_ALL=C sort | xargs)" \
		'./.cargo.box-held ./.cursorrules.box-held ./CLAUDE.md.box-held ./tests/conftest.py.box-held'
}

@test "guarding a path neither uncovers a hidden one nor overrules --ro" {
	mkdir private
	echo canary >private/.envrc
	has "$(box jail -- cat private/.envrc)" canary
	lacks "$(box jail --hide private -- cat private/.envrc)" canary
	run -1 box jail --ro . -- touch new .git/new
	[[ ! -e new && ! -e .git/new ]]
}

@test "new files are set aside when the command is killed or times out" {
	run -137 in_jail 'touch .envrc; kill -9 $$'
	run -124 box jail --timeout 2 -- sh -c 'touch .npmrc; sleep 300'
	[[ -e .envrc.box-held && -e .npmrc.box-held ]]
}

@test "--rw lifts the guard from one path" {
	echo old | tee CLAUDE.md >AGENTS.md
	box jail --rw CLAUDE.md -- sh -c 'echo new >CLAUDE.md; ! echo new >AGENTS.md'
	equal "$(cat CLAUDE.md AGENTS.md)" $'new\nold'
}

@test "untracked secrets are hidden in a jail, and tracked files are not" {
	echo tracked >src/.env
	commit_all 'Track one'
	echo canary >.env
	run box jail -- sh -c 'cat .env src/.env; echo lost >.env'
	lacks "$output" canary
	has "$output" tracked
	has "$output" 'Hidden from the jail: .env.'
	equal "$(box jail --show .env -- cat .env)" canary
}

@test "only the current directory is live" {
	cd src
	box jail -- sh -c 'touch here ../above'
	[[ -e here && ! -e ../above ]]
	mkdir "$T/plain"
	cd "$T/plain"
	box jail -- touch here
	[[ -e here ]]
}

@test "a jail is refused where it could change the home directory or box itself" {
	box jail -- true
	for dir in / "$HOME" ~/.config ~/.config/box ~/.local "$BOX_HOME"; do
		cd "$dir"
		run -125 box jail -- echo RAN
		lacks "$output" RAN
	done
}
