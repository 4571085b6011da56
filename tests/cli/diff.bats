#!/usr/bin/env bats
load common

@test "the patch goes to standard output, the summary and held paths to standard error" {
	try b 'sed -i s/^3$/three/ a.txt; git commit -qam Three; echo "// x" >>src/main.c; echo n >notes.md; touch .gitignore'
	run -0 --separate-stderr box diff b
	equal "$(grep '^[+-][^+-]' <<<"$output")" $'-3\n+three\n+// x'
	equal "$stderr" "1 commit and uncommitted work: 2 files changed, +2 -1
held    notes.md                untracked (-u lands it)
To land it: box apply b"
	git apply --check <<<"$output"
	equal "$(box diff b -q --name-status 2>&1)" $'M\ta.txt\nM\tsrc/main.c'
	has "$(box diff b --stat)" "a.txt      |     2 +-"
	equal "$(box diff b --log | grep -E '^(    Three|uncommitted|diff)' | cut -c-18)" \
		$'    Three\ndiff --git a/a.txt\nuncommitted work\ndiff --git a/src/m'
	equal "$(box diff b --json | jq -c '[.box, .commits[0].subject, .changes[0]]')" \
		'["b","Three",{"path":"a.txt","status":"modified","verdict":"lands","flags":[]}]'
	has "$(box diff b --color)" $'\e[32m+three'
	run -2 box diff b --stat --json
}

@test "--exit-code says whether anything would land" {
	try b 'echo n >notes.md'
	box diff b --exit-code
	run -1 box diff b --exit-code -u
	has "$output" "To land it: box apply b -u"
	run -125 box diff nope --exit-code
}

@test "paths select changes, from the current directory as in git" {
	try b 'echo 21 >>a.txt; echo "// x" >>src/main.c'
	equal "$(verdicts b -- '*.c')" "lands src/main.c"
	cd src
	equal "$(verdicts b -- .)" "lands src/main.c"
	equal "$(verdicts b -- ../a.txt)" "lands a.txt"
	run -1 box diff b -- mian.c
	run -2 box diff b -- /etc
}

@test "each row of the table of verdicts holds, even for what the agent has committed" {
	mkdir tools
	echo true >tools/pre-push
	git config core.hooksPath tools
	commit_all Tools
	try b '
		mkdir -p .venv env/lib pkg/__pycache__ node_modules/x sub/.GIT bare/{objects,refs} nested
		for f in .venv/a env/pyvenv.cfg env/lib/b pkg/__pycache__/c d.pyc node_modules/x/e tools/pre-push f.log bare/{HEAD,config}; do echo "$f" >$f; done
		printf "a\0b" >g.bin; echo ok >h.txt; echo suid >i.sh; chmod 4755 i.sh
		ln -s /etc/passwd out; ln -s ../../x src/up; ln -s .git/hooks into; ln -s out via; ln -s src/main.c fine
		printf "<<<<<<< a\n=======\n>>>>>>> b\n" >>a.txt
		git add -Af; git commit -qm All
		echo x >sub/.GIT/config; mkfifo pipe; echo loose >loose.txt
		git -C nested init -q; echo n >nested/n.txt
		echo hook >.git/hooks/post-merge; git config core.fsmonitor evil'
	equal "$(verdicts b)" "never:git-config .git/config
never:git-hook .git/hooks/post-merge
held:venv .venv/
held:conflict-markers a.txt
never:bare-repo bare/
held:bytecode d.pyc
held:venv env/
held:ignored f.log
lands fine
held:binary g.bin
lands h.txt
never:setuid i.sh
held:symlink into
held:untracked loose.txt
held:nested-repo nested/
never:git-dir nested/.git/
held:node-modules node_modules/
held:symlink out
never:special pipe
held:bytecode pkg/__pycache__/
held:symlink src/up
never:git-dir sub/.GIT/
held:hooks-path tools/
held:symlink via"
	equal "$(verdicts b --include . | grep ^lands | xargs)" "lands fine lands h.txt lands loose.txt"
	equal "$(verdicts b --include '*.bin' --include .venv --include f.log --include bare --include i.sh | grep ^lands | xargs)" \
		"lands .venv/a lands f.log lands fine lands g.bin lands h.txt"
}

@test "the agent cannot change the ignore rules and attributes that it is judged by" {
	echo '*.dat binary' >.gitattributes
	mkdir sub
	echo '!keep.log' >sub/.gitignore
	commit_all Rules
	try b ': >.gitignore; : >.gitattributes; echo a >a.log; echo b >b.dat; echo k >sub/keep.log; git add -A'
	equal "$(verdicts b)" $'lands .gitattributes\nlands .gitignore\nheld:ignored a.log\nheld:binary b.dat\nlands sub/keep.log'
}

@test "both halves of a rename share a verdict, and a plain mv lands" {
	printf 'png\0' >logo.png
	printf 'gif\0' >logo.gif
	seq 100 >long.txt
	touch src/__init__.py
	commit_all More
	try b 'mv logo.png icon.png; chmod +x logo.gif; mv src lib; mkdir .venv; mv a.txt .venv/; mv long.txt edited.txt; echo 101 >>edited.txt'
	equal "$(verdicts b)" $'held:venv .venv/a.txt\nheld:untracked edited.txt\nlands icon.png\nlands lib/__init__.py\nlands lib/main.c\nlands logo.gif'
	has "$(box diff b 2>&1)" "long.txt => edited.txt"
	box diff b -u | git apply --check
	box apply b -u
	equal "$(git ls-files | xargs)" ".gitignore a.txt edited.txt icon.png lib/__init__.py lib/main.c logo.gif"
	is_clean
}

@test "binaries, empty files and a file that becomes a link all go through git apply" {
	printf 'old\0' | tee one.bin two.bin three.bin >/dev/null
	touch empty
	commit_all Binaries
	try b 'printf "new\0" >one.bin; echo text >two.bin; rm three.bin empty; touch src/new; rm a.txt; ln -s src a.txt; git add -A'
	cp -a . "$T/copy"
	box diff b --include one.bin | git -C "$T/copy" apply
	box apply b --include one.bin
	equal "$(fingerprint "$T/copy" -path ./.git -prune -o)" "$(fingerprint . -path ./.git -prune -o)"
	[[ -L a.txt && ! -e empty ]]
}

@test "what deserves a second look is flagged" {
	echo '{"scripts": {"test": "a"}, "version": "1"}' | tee package.json >src/package.json
	printf 'png\0' >src/logo.png
	commit_all Package
	try b '
		sed -i s/\"a\"/\"b\"/ package.json; sed -i s/1/2/ src/package.json; echo x >.envrc; chmod +x a.txt
		mkdir top; echo t >top/a; echo u >top/b; printf "// \342\200\256\n" >>src/main.c
		rm src/logo.png; printf "webp\0" >src/logo.webp; git add -A'
	equal "$(box diff b --json | jq -r '.changes[] | select(.flags != []) | "\(.path) \(.flags[])"')" ".envrc autorun
a.txt executable
package.json scripts
src/logo.png deleted-beside-held
src/main.c invisible-characters
top/a new-top-level-dir"
	has "$(box diff b 2>&1)" "check   package.json            scripts changed: npm runs them"
}

@test "a directory is one line with a count, and all caches are one line" {
	try b 'mkdir -p .venv/lib many; seq 12 | (cd .venv/lib; xargs touch); seq 6 | (cd many; xargs touch)
		for d in a b c d e f; do mkdir -p $d/__pycache__; touch $d/__pycache__/x.pyc; done; touch z.log'
	run -0 box diff b
	equal "$output" "Nothing to land.
held    .venv/ (12 files)       virtual environment
held    many/ (6 files)         untracked (-u lands it)
held    a/__pycache__/, b/__pycache__/, c/__pycache__/, d/__pycache__/ and 3 more (7 files) ignored, or caches (--json lists them)"
}

@test "control characters in names, contents and messages never reach a terminal" {
	try b 'printf "\033]0;title\a\rhidden\n" >>a.txt; git commit -qam "$(printf "\033[2Jsubject")"; touch "$(printf "n\033[8m")"'
	has "$(box diff b)" $'\e]0;title'
	for command in diff 'diff --log' 'diff --stat -u' 'diff --json' status; do
		# shellcheck disable=SC2086
		run -0 at-terminal -- env NO_COLOR=1 box $command --no-pager
		lacks "$output" $'\e'
		lacks "$output" $'\rhidden'
	done
	has "$(at-terminal -- box diff --no-pager)" '^[]0;title^G^Mhidden'
}

@test "on a terminal the patch and then the summary go through git's pager, in colour" {
	try b 'echo 21 >>a.txt'
	git config core.pager "cat >$T/paged"
	at-terminal -- box diff b
	has "$(cat "$T/paged")" $'\e[32m+21'
	has "$(tail -1 "$T/paged")" "box apply b"
	rm "$T/paged"
	box diff b
	[[ ! -e $T/paged ]]
}

@test "--tool opens git's difftool on copies" {
	git config diff.tool mine
	git config difftool.mine.cmd 'tail -qn1 "$LOCAL" "$REMOTE"; rm -f "$REMOTE"'
	try b 'echo 21 >>a.txt'
	equal "$(box diff b -q --tool)" $'20\n21'
	equal "$(in_box b 'tail -1 a.txt')" 21
}

@test "files and directories that the agent has locked are still reviewed, and destroyed" {
	try b 'echo 21 >>a.txt; echo x >src/x.c; git add -A; chmod 0 a.txt src/x.c src'
	has "$(box diff b)" "+21"
	box checkpoint b
	box apply b
	equal "$(cat src/x.c)" x
	box destroy b
	box gc
	[[ ! -e $BOX_HOME/boxes ]]
}

@test "a live box is reviewed and landed as it works" {
	box new b -d -- sh -c 'echo 21 >>a.txt; git commit -qam Live; touch /tmp/ready; exec sleep infinity'
	eventually in_box b 'test -e /tmp/ready'
	box apply b
	equal "$(subjects)" "Live|First commit"
	equal "$(box ls --json | jq -r '.[0].state')" live
}

@test "directories that are named like git's own are reviewed like any other" {
	try b 'mkdir objects hooks refs; echo o | tee objects/o hooks/h refs/r config; git add -A'
	equal "$(verdicts b | xargs)" "lands config lands hooks/h lands objects/o lands refs/r"
}

@test "without a terminal, --tool does not let git pick a tool that would wait for one" {
	try b 'echo 21 >>a.txt'
	run -1 timeout 60 box diff b --tool </dev/null
	has "$output" 'git config diff.tool'
}

@test "an idle box that has not changed is listed and shown again without a sandbox, but is landed with one" {
	only_in_pass user 'the leak checker cannot run under strace'
	try b 'echo 21 >>a.txt; git commit -qam One'
	asks_box() {
		strace -f -qq -e trace=execve -o "$T/trace" box -q "$@" >"$T/said"
		grep -q diff-tree "$T/trace"
	}
	remembers() { ! asks_box "$@"; }
	asks_box diff b
	eventually remembers diff b
	grep -q '^+21' "$T/said"
	remembers ls
	grep -q '1 commit, 1 file' "$T/said"
	# The list has a memory of its own, which does without the diff's.
	rm -f "$BOX_HOME"/tallies "$BOX_HOME"/boxes/*/states/*/listing
	asks_box ls
	remembers_tally() { rm -f "$BOX_HOME"/boxes/*/states/*/listing && remembers ls; }
	eventually remembers_tally
	grep -q '1 commit, 1 file' "$T/said"
	asks_box apply b
}

@test "a commit that the box's git fails to read is named as that, and the failure is not remembered" {
	only_in_pass user 'the leak checker cannot run under strace'
	try b 'echo 21 >>a.txt; git commit -qam One'
	id=$(in_box b 'git rev-parse HEAD')
	sleep 0.1
	run -0 strace -f -qq -o /dev/null -P "$PROJECT/.git/objects/${id:0:2}/${id:2}" -e inject=openat:error=EIO box diff b
	has "$output" 'cannot be read'
	has "$(box diff b --json)" "$id"
	rm "$BOX_HOME"/boxes/*/states/*/listing
	strace -f -qq -o /dev/null -P "$PROJECT/.git/refs/heads/main" -e inject=openat:error=EIO box diff b
	has "$(box diff b --json)" "$id"
}
