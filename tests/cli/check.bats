#!/usr/bin/env bats
# box apply --check, and the throwaway box that it runs in.
load sandbox
load with

all() { fingerprint "$PROJECT"; }

leftovers() { find "$BOX_HOME"/{tmp,layers} -mindepth 1 -maxdepth 1 2>/dev/null | sort; }

has_leftovers() { [[ $(leftovers) == "$1" ]]; }

# Starts an apply whose check shows a.txt, and waits for the file $T/gate/open.
start_waiting_check() {
	box apply b --check "tail -qn 1 a.txt src/main.c; echo waiting; until [ -e $T/gate/open ]; do sleep 0.05; done # $T" \
		>"$T/out" 2>&1 3>&- &
	APPLY=$!
	HOST_PIDS+=("$APPLY")
	eventually grep -qs '| waiting' "$T/out"
}

no_check_runs() { ! pgrep -f "gate/open.*# $T"; }

@test "a change that builds only thanks to an untracked or a held file is refused" {
	local start build='cc -o /tmp/prog src/main.c && cat logo.bin >/dev/null'
	try b 'echo "#include \"new.h\"" >>src/main.c; echo "int n;" >src/new.h; printf "\0" >logo.bin; git add logo.bin'
	in_box b "$build"
	start=$(all)
	run -1 box apply -q b --check "$build"
	has "$output" 'new.h: No such file'
	has "$output" "the check failed with status 1: $build"
	has "$output" 'stays in the box: logo.bin, src/new.h'
	run -1 box apply b -u --check "$build"
	has "$output" '| cat: logo.bin: No such file'
	equal "$(all)" "$start"
	run -0 --separate-stderr box apply b -u --include logo.bin --check "$build" --json
	equal "$(jq -c '[.checked, .landed_commits]' <<<"$output")" '[true,1]'
	is_clean
}

@test "the check sees the resulting commit with the ignored files, and nothing that is not committed" {
	mkdir gone lib
	echo x | tee gone/x lib/x swap >/dev/null
	commit_all More
	try b 'echo 21 >>a.txt; git commit -qam Edit; git rm -rq gone lib swap; echo file >lib; mkdir swap
		ln -s ../a.txt swap/link; echo true >run; chmod +x run; git add -A; echo box >box.log'
	sed -i 1s/1/one/ a.txt
	commit_all Newer
	echo dirty >>src/main.c
	mkdir notes
	echo mine | tee notes/untracked host.log >/dev/null
	local list='find . -path ./.git -prune -o -printf "%y %p\n" | sort; git status -s; git log --format="%s %T"; cat a.txt src/*; ./run'
	run -0 box apply b --check "$list"
	git clone -q . "$T/clone"
	cp host.log "$T/clone"
	equal "$(sed -n 's/^  | //p' <<<"$output")" "$(cd "$T/clone" && sh -c "$list")"
	has "$output" 'f ./host.log'
	equal "$(git status -s | xargs)" 'M src/main.c ?? notes/'
}

@test "the check follows --no-commit, --branch, --squash, paths and --dry-run" {
	try b 'echo 21 >>a.txt; git commit -qam Edit; echo "// box" >>src/main.c'
	echo new >newer
	commit_all Newer
	echo mine >untracked
	box apply b -n --no-commit --check 'test -e untracked -a -e newer && grep -q box src/main.c && ! git diff --quiet'
	box apply b -n --squash -m All --check 'test "$(git log --format=%s -2 | xargs)" = "All Newer"'
	box apply b -n --check 'grep -q 21 a.txt && ! grep -q box src/main.c' -- a.txt
	run -1 box apply b -n --check false
	equal "$(subjects)" 'Newer|First commit'
	box apply b --branch pr --check 'test ! -e newer && test "$(git branch --show-current)" = pr && grep -q 21 a.txt'
	equal "$(subjects pr)" 'Apply box b|Edit|First commit'
}

@test "the config's check is read at the apply, for each repository, and only the user can set it aside" {
	make_lib
	try b "$WORK; mkdir -p ~/.config/box; echo '[box]' >~/.config/box/config || true" --with "$LIB"
	printf '[project %s]\ncheck = %s\n' "$PROJECT" 'grep callee ../lib/a.txt' "$LIB" 'pwd; exit 7' >"$HOME/.config/box/config"
	run -1 box apply b
	has "$output" "| $LIB"
	has "$output" 'the check of ~/lib failed with status 7'
	equal "$(both)" "$BEFORE"
	box apply b -n --no-check
	box apply b -n --check true
	run -2 box apply b --check true --no-check
	run -2 box apply b --check ' '
	sed -i 's/exit 7/true/' "$HOME/.config/box/config"
	echo callee >>"$LIB/a.txt"
	run -1 box apply b -- .
	git -C "$LIB" checkout -q a.txt
	box apply b
	equal "$(both)" "$AFTER"
}

@test "the throwaway box has the box's restrictions, and nothing that was lent to it" {
	mkdir "$HOME/shared" "$HOME/private" "$HOME/data" "$HOME/.ssh"
	echo x | tee "$HOME"/{private,data,.ssh}/file "$HOME/diary" "$HOME/.login" .env >/dev/null
	printf '%s\n' '[box]' 'hide = ~/diary' '[agent mine]' 'command = true' 'state = ~/.mine' 'history = past' \
		'env = MINE_PASS' >"$HOME/.config/box/config"
	export MY_TOKEN=one MINE_PASS=two
	new_box --agent mine --rw "$HOME/shared" --hide "$HOME/private" --ro "$HOME/data" --show "$HOME/.ssh" \
		--show "$HOME/diary" --show .env --env MY_TOKEN --env DB_PASSWORD=three --env MODE=test
	in_box b 'echo 21 >>a.txt; echo x >~/written; echo x >~/.mine/past/talk'
	local probe='for f in ~/private/file ~/data/file ~/.ssh/file ~/diary .env ~/written ~/.mine/past/talk; do
		if [ -s $f ]; then echo has ${f#~/}; fi; done; echo has $MY_TOKEN $MINE_PASS $DB_PASSWORD $MODE
		echo x >~/shared/out'
	equal "$(box run b -- sh -c "$probe" | xargs)" \
		'has data/file has .ssh/file has diary has .env has written has .mine/past/talk has one two three test'
	rm "$HOME/shared/out"
	run -0 box apply b --check "$probe"
	equal "$(sed -n 's/^  | //p' <<<"$output" | xargs)" 'has data/file has test'
	[[ ! -e $HOME/shared/out ]]
}

@test "the check's output is text, and one that times out lands nothing" {
	try b 'echo 21 >>a.txt'
	run -1 box apply b --check 'printf "\033]0;title\007\0\rLanded\r\nlast"; exit 124' --check-timeout 600
	has "$output" $'  | ^[]0;title^G^@^MLanded\n  | last\n'
	has "$output" 'failed with status 124'
	run -1 box apply b --check 'sleep 600' --check-timeout 1
	has "$output" 'the check timed out after 1 second'
	run -2 box apply b --check true --check-timeout soon
	equal "$(subjects)" 'First commit'
}

@test "a check holds no lock, runs again if the project moves, and what lands is what it saw" {
	mkdir "$T/gate"
	try b 'echo 21 >>a.txt' --ro "$T/gate"
	start_waiting_check
	equal "$(box ls --json | jq -r '.. | .name? // empty')" b
	try other 'echo "// other" >>src/main.c'
	box apply other
	box destroy other
	box gc
	in_box b 'echo unchecked >>a.txt'
	touch "$T/gate/open"
	wait "$APPLY"
	equal "$(sed -n 's/^  | //p' "$T/out" | tail -n 4 | xargs)" 'waiting 21 // other waiting'
	equal "$(subjects) $(tail -n 1 a.txt)" 'Apply box b|Apply box other|First commit 21'
	has "$(box diff b)" +unchecked
}

@test "a check leaves nothing behind, even if box is killed" {
	local start signal
	mkdir "$T/gate"
	try b 'echo 21 >>a.txt' --ro "$T/gate"
	echo new >host.log
	settle
	start=$(leftovers)
	run -1 box apply b --check 'mkdir d; chmod 0 d; sleep 600 & false'
	equal "$(leftovers)" "$start"
	for signal in TERM KILL; do
		rm -f "$T/out"
		start_waiting_check
		run ! has_leftovers "$start"
		kill "-$signal" "$APPLY"
		eventually has_leftovers "$start"
		eventually no_check_runs
	done
	equal "$(subjects)" 'First commit'
}

@test "a check works in a linked work tree, before the first commit, and without git" {
	git worktree add -q "$HOME/linked"
	git init -q --object-format=sha256 "$HOME/unborn"
	mkdir "$HOME/plain"
	for dir in linked unborn plain; do
		cd "$HOME/$dir"
		box new -q "$dir" . --net off -- sh -c 'echo new >new'
		box apply "$dir" -u --check 'grep -q new new && { [ ! -e .git ] || git cat-file -e HEAD:new; }'
		[[ -e new ]]
	done
}
