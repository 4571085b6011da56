#!/usr/bin/env bats
# Git in a box looks only at what the box has written, and still gives the same answers.
load common

model() {
	python3 -B "$BOX_TEST_SOURCE/tests/models/fast_git.py" "$@"
}

# Old files in 20 directories: git reads a file of the index's own second in any case.
add_files() {
	mkdir dir{1..20}
	for file in dir{1..20}/{1..5}; do echo "$file" >"$file"; done
	echo '*.tmp' >dir1/.gitignore
	find . -name .git -prune -o -type f -exec touch -d 2000-01-01 {} +
	commit_all Files
}

# work BOX [DIR]: how many files `git status` looks at there, and how many directories it reads.
work() {
	in_box "$1" "GIT_TRACE2_EVENT_NESTING=9 GIT_TRACE2_EVENT=/tmp/trace git -C '${2:-.}' status >/dev/null; cat /tmp/trace" |
		jq -rs '[([.[] | select(.key // "" | endswith("sum_lstat")).value | tonumber] | add),
			([.[] | select(.key == "opendir").value | tonumber] | add // "all")] | join(" ")'
}

# works_at_most BOX FILES DIRECTORIES
works_at_most() {
	local files dirs
	read -r files dirs < <(work "$1")
	[[ $dirs != all && $files -le $2 && $dirs -le $3 ]] || fail "git looked at $files files and $dirs directories"
}

has_hook() {
	[[ $(in_box "$1" "git -C '${2:-.}' config core.fsmonitor || true") == /run/box/git/fsmonitor ]]
}

@test "the first git status looks at next to nothing, and later ones at what was written" {
	add_files
	mkdir -p .git/info ~/.config/git
	echo '*.one' >.git/info/exclude
	echo '*.two' >~/.config/git/ignore
	# A snapshot vouches for no file that has changed within a clock tick of it.
	sleep 0.1
	try off true --fast-git off
	equal "$(work off)" '104 all'
	try b 'git fsck --no-dangling --no-progress' --fast-git on
	# The first few files are named so that git writes its index.
	works_at_most b 8 2
	works_at_most b 0 1
	in_box b 'echo more >>dir3/1; echo new >dir4/new'
	works_at_most b 1 3
	equal "$(in_box b 'git status --porcelain')" $' M dir3/1\n?? dir4/new'
	equal "$(verdicts b | cut -d' ' -f2 | paste -s)" $'dir3/1\tdir4/new'

	# What the user has done since goes into a further layer.
	echo more >>dir5/1
	rm -r dir6
	echo new >dir7/new
	try later true --fast-git on
	works_at_most later 14 3
	equal "$(in_box later 'git status --porcelain')" "$(git status --porcelain)"
}

@test "boxes of one snapshot share one index, and the project's own is left alone" {
	add_files
	cp .git/index "$T/index"
	try one true --fast-git on
	try two true --fast-git on
	equal "$(find "$BOX_HOME/boxes" -path '*/index-*/.git/index' -printf '%i\n' | uniq -c | awk '{print $1}')" 2
	in_box one 'echo more >>dir1/1; git status; git commit -qam More'
	cmp .git/index "$T/index"
	box apply one
	run -1 grep -c -e FSMN -e UNTR .git/index
	is_clean

	# A copy of the box's index does not keep the host's git from looking.
	in_box one 'cat .git/index' >"$T/index"
	grep -q FSMN "$T/index"
	echo more >>dir2/1
	echo new >dir3/new
	equal "$(GIT_INDEX_FILE=$T/index git status --porcelain)" $' M dir2/1\n?? dir3/new'
}

@test "the hook does not enter a directory that git ignores" {
	echo node_modules >>.gitignore
	add_files
	try b 'mkdir -p node_modules/package; echo 1 >node_modules/package/file; echo more >>dir1/1; git status' --fast-git on
	run -0 in_box b 'ASAN_OPTIONS=detect_leaks=0 strace -f -y -e trace=getdents64 git status 2>&1'
	has "$output" '/dir1>'
	lacks "$output" '/node_modules'
}

@test "only a large project has the hook by default, and only the roots' own repositories" {
	try small true
	run ! has_hook small
	git clone -q . "$HOME/"$'o[t]h*er "\\ one'
	other=$HOME/$'o[t]h*er "\\ one'
	git clone -q . "$T/shared"
	mkdir many
	(cd many && touch -d 2000-01-01 a-file-with-a-name-that-is-long-enough-to-fill-an-index-{1..2000})
	commit_all Many
	try large true
	has_hook large
	try b 'git init -q nested' --fast-git on --with "$other" --rw "$T/shared"
	has_hook b "$other"
	run ! has_hook b nested
	run ! has_hook b "$T/shared"
	in_box b "cd \"\$HOME\"/o*one; git status; echo more >>a.txt; git status --porcelain | grep -x ' M a.txt'"
	equal "$(in_box b 'cp -a . /tmp/copy; cd /tmp/copy; rm a.txt; git status --porcelain 2>&1')" $' D a.txt\n?? nested/'
}

@test "there is no hook where it could not run, or could not know" {
	add_files
	try shared true --fast-git on --rw .git
	run ! has_hook shared
	# A secret of the home that lies in the project is masked anew at each start.
	ln -s "$PROJECT/dir1/1" ~/.netrc
	try masked true --fast-git on
	run ! has_hook masked
	rm ~/.netrc
	has_hook masked
	try strict true --fast-git on --strict
	has_hook strict
	if box set strict --allow-exec /usr; then
		run ! has_hook strict
	fi
	git update-index --split-index
	try split true --fast-git on
	run ! has_hook split
	git update-index --no-split-index
	git sparse-checkout init --cone --sparse-index
	try sparse true --fast-git on
	run ! has_hook sparse
}

@test "what the hook reads cannot be written, and holds only the box's own work" {
	echo SECRET=1 >.env
	try b 'echo new >new.txt' --fast-git on
	equal "$(in_box b 'ls -A /run/box/git/written/*')" new.txt
	for file in 'written/*/new.txt' fsmonitor config settings; do
		run ! in_box b "echo more | tee -a /run/box/git/$file"
		done
	equal "$(in_box b "awk '\$5 ~ /^.run.box.git/ { print substr(\$6, 1, 2) }' /proc/self/mountinfo" | paste -s)" $'ro\tro\tro\tro'
}

@test "an index that the hook cannot read makes git look at everything" {
	add_files
	try b 'git status; git update-index --split-index; echo more >>dir1/1; rm dir2/1' --fast-git on
	equal "$(in_box b 'git status --porcelain')" $' M dir1/1\n D dir2/1'
	in_box b 'git update-index --no-split-index; git status; cp .git/index /tmp/whole
		token=$(grep -ao "box-1:[0-9:]*" /tmp/whole)
		ask() { GIT_INDEX_FILE=$1 /run/box/git/fsmonitor 2 "$token" | tr "\0" "\n" | sed 1d; }
		[[ $(ask /tmp/whole) != / ]]
		for cut in 1 21 100 500 1000 5000 99999; do
			head -c -$cut /tmp/whole >/tmp/cut
			[[ $(ask /tmp/cut) == / ]]
		done'
}

@test "a new file shows in a directory that has kept its time, with a split or a sparse index" {
	add_files
	for kind in 'config core.splitIndex true' 'sparse-checkout init --cone --sparse-index; git sparse-checkout set dir1'; do
		run -0 try b "git $kind"'
			for name in one two; do
				echo new >dir1/$name; touch -d 2000-01-01 dir1
				touch -d 2001-01-0$((++day)) a.txt; git status
			done' --fast-git on --env day=0
		lacks "$output" expanding
		equal "$(in_box b 'git status --porcelain')" $'?? dir1/one\n?? dir1/two'
		box destroy -f b
	done
}

@test "the review does not go by the hook" {
	add_files
	try b 'git status; echo more >>dir1/1; echo new >dir2/new
		printf "#!/bin/sh\nprintf \"token\\\\\\\\0\"" >~/liar; chmod +x ~/liar
		git config core.fsmonitor ~/liar; git -c core.fsmonitor=~/liar status
		[[ ! $(git -c core.fsmonitor=~/liar status --porcelain) ]]' --fast-git on
	equal "$(verdicts b | grep -o 'dir.*' | paste -s)" $'dir1/1\tdir2/new'
}

@test "git does not overwrite an edit to a file that it was told to assume unchanged" {
	add_files
	# From 1,000 files on, git would look at them on several threads first.
	mkdir many
	touch -d 2000-01-01 many/{1..1000}
	commit_all Many
	for name in 1 2; do
		git checkout -qb "other$name" main
		echo other >"dir2/$name"
		commit_all Other
	done
	git checkout -q main
	git update-index --assume-unchanged dir2/1
	echo 'by the user' >dir2/1
	try b 'git update-index --assume-unchanged dir2/2; echo "by the agent" >dir2/2' --fast-git on
	has_hook b
	run -0 in_box b 'exec 2>&1; for name in 1 2; do
		git checkout -q other$name || git add -u
		git merge -q other$name || git status
		done; cat dir2/1 dir2/2'
	equal "$(grep -c 'would be overwritten' <<<"$output")" 4
	has "$output" $'by the user\nby the agent'
}

@test "a change of mode shows again after a git that was told to overlook it" {
	add_files
	chmod +x dir1/1
	try b true --fast-git on
	for lenient in 'git -c core.fileMode=false status' \
		'git config core.fileMode false; git status; git config core.fileMode true' \
		'n=$GIT_CONFIG_COUNT; env GIT_CONFIG_COUNT=$((n + 1)) GIT_CONFIG_KEY_$n=core.filemode GIT_CONFIG_VALUE_$n=no git status'; do
		equal "$(in_box b "{ $lenient; } >/dev/null; git status --porcelain")" ' M dir1/1'
	done
}

@test "git diff HEAD goes by the hook in the versions that can" {
	add_files
	try b 'git status; echo more >>dir1/1; rm dir2/1; mkdir dir2/1' --fast-git on
	run -0 in_box b 'git diff --name-status HEAD'
	equal "$output" $'M\tdir1/1\nD\tdir2/1'
	run -0 in_box b 'GIT_TRACE_FSMONITOR=1 git diff --quiet HEAD 2>&1 || true'
	if (($(git --version | cut -d. -f2) >= 44)); then
		has "$output" "callback 'dir1/1'"
	else
		lacks "$output" "callback 'dir1/1'"
	fi
}

@test "git adds a file that is edited while it waits for names" {
	add_files
	try b 'git status; {
		for _ in {1..600}; do grep -qs returned /tmp/trace && break; sleep 0.05; done
		echo more >>dir1/2
		echo dir1/2
		} | GIT_TRACE_FSMONITOR=/tmp/trace git update-index --stdin; grep returned /tmp/trace' --fast-git on
	equal "$(in_box b 'git status --porcelain')" 'M  dir1/2'
}

@test "git says and does the same with the hook as without" {
	for seed in $(seq "$(sized 1 10)"); do
		(
			common_setup
			trap common_teardown EXIT
			model "$BOX_TEST_PASS-$seed" "$(sized 10 40)"
		)
	done
}

@test "box gc leaves nothing of a box that had the hook and was listed" {
	box new -q b --fast-git on -- touch new
	compgen -G "$BOX_HOME/layers/*/index-*"
	listed() { box ls && [[ -e $BOX_HOME/tallies ]]; }
	eventually listed
	box destroy -f b
	box gc
	equal "$(find "$BOX_HOME" -mindepth 1 ! -name 'box.db*')" ''
}

# caught FILTER: the model fails with a hook whose paths pass through that. Git stays the real one's parent.
caught() {
	printf '#!/bin/bash\nexec /run/box/git/fsmonitor "$@" > >(read -rd "" token; printf "%%s\\0" "$token"; %s)\n' "$1" >~/liar
	chmod +x ~/liar
	run -1 model lying-0 40 "$HOME/liar"
	has "$output" "git's answers differ"
}

@test "the model catches a hook that names no file" {
	caught "grep -z '\.box$'"
}

@test "the model catches a hook that names no directory" {
	thorough
	caught "grep -zv '\.box$'"
}

@test "the model catches a hook that misses a file that was made and removed again" {
	thorough
	caught 'grep -zv brief'
}
