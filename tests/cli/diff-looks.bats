#!/usr/bin/env bats
# The ways to look at a patch: git's options and settings, and only what is new since the last review.
load common

# Makes the same edits in the box b and in a clone, in which git is asked.
edit_both() {
	git clone -q . "$T/clone"
	try b "$1"
	(cd "$T/clone" && bash -euc "$1" && git add -A)
}

like_git() {
	equal "$(box diff -q b -u "$@" | grep -v '^index ')" "$(git -C "$T/clone" diff --cached "$@" | grep -v '^index ')"
}

on_screen() {
	script -qec "$(printf '%q ' "$@")" /dev/null </dev/null | tr -d '\r'
}

# Seeded lines from a small stock, on which the algorithms disagree.
shuffled() {
	python3 -c 'import random, sys
random.seed(sys.argv[1])
print(*(random.choice(["{", "}", "", "int a;", "  a = b + %d;" % random.randrange(9), "\tcall(a,  b);"]) for _ in range(90)), sep="\n")' "$1"
}

@test "-U, -w, --word-diff, --name-only and each algorithm give what git gives" {
	shuffled 1 >mixed.c
	printf 'one two\nno end' >open.txt
	commit_all More
	shuffled 2 >"$HOME/next"
	edit_both 'cp ~/next mixed.c; sed -i "s/^5/ 5/; s/^15/fifteen words/" a.txt; sed -i "s/(void)/( void )/" src/main.c
		printf "one three\nno end yet" >open.txt; echo "new file" >new.txt; git add -A'
	for options in '' -U0 -U1 --unified=7 -w '-w -U0' --word-diff --word-diff=porcelain '--word-diff -w -U1' --name-only \
		--diff-algorithm={minimal,patience,histogram} '--diff-algorithm=histogram -w -U1'; do
		read -ra words <<<"$options"
		like_git "${words[@]}"
	done
	[[ $(box diff -q b --diff-algorithm histogram) != "$(box diff -q b)" ]]
	git config --global diff.algorithm histogram
	git config --global diff.wordRegex .
	git config --global diff.interHunkContext 9
	like_git
	like_git --word-diff
	like_git --diff-algorithm myers
	box diff -q b | git apply --check
	equal "$(ls -A "$BOX_HOME/tmp")" ''
}

@test "a bad value is refused, and a bad setting is named" {
	try b 'echo 21 >>a.txt'
	for options in '-U x' -U-1 --word-diff=x '--diff-algorithm x' '--tool -w' '--since-review --log'; do
		read -ra words <<<"$options"
		run -2 box diff b "${words[@]}"
		lacks "$output" +21
	done
	git config diff.wordRegex '('
	run -1 box diff b --word-diff
	has "$output" diff.wordRegex
	git config diff.algorithm quick
	run -0 box diff b
	has "$output" "diff.algorithm takes myers, minimal, patience or histogram, not 'quick'"
	has "$output" +21
}

@test "colour and context follow git's settings on a terminal, and leave a piped patch as it is" {
	try b 'sed -i "s/^10/ten\x1b[2J/" a.txt'
	plain=$(box diff -q b)
	has "$(on_screen box diff b --no-pager)" $'\e[32m+ten^[[2J\e[m'
	has "$(on_screen box diff b --no-pager --word-diff=color)" $'\e[31m10\e[m\e[32mten^[[2J\e[m'
	git config color.diff.new 'blue bold'
	git config color.ui always
	git config diff.context 0
	run on_screen box diff b --no-pager
	has "$output" "$(git config --type=color color.diff.new)+ten"
	has "$output" '@@ -10 +10 @@'
	equal "$(box diff -q b)" "$plain"
	git config color.pager false
	lacks "$(GIT_PAGER='cat -u' on_screen box diff b)" $'\e'
	git config color.diff never
	lacks "$(on_screen box diff b --no-pager)" $'\e'
	has "$(on_screen box diff b --no-pager --color)" $'\e['
}

@test "delta shows the patch by the project's settings, and that counts as a review" {
	command -v delta >/dev/null || skip 'delta is not installed'
	try b 'sed -i s/^10/ten/ a.txt'
	box diff b --stat
	in_box b 'echo 21 >>a.txt'
	git config core.pager 'delta --paging never --dark'
	git config delta.file-modified-label CHANGED
	cd /
	run -0 on_screen box diff b
	has "$output" 'CHANGED a.txt'
	has "$output" '1 file changed, +2 -1'
	box apply b
}

@test "what -w hides has not been reviewed, whichever way it is shown" {
	try b 'sed -i "s/^5/    5/; s/^15/fifteen/" a.txt; echo "// plain" >>src/main.c; git commit -qam Both'
	for look in --stat --name-only --word-diff --diff-algorithm=histogram --log -U0; do
		run -0 box diff b -w "$look"
		has "$output" 'has hidden a change: a.txt'
		run -1 box apply b
		has "$output" 'would land in a.txt'
		lacks "$output" main.c
	done
	equal "$(box diff -q b --since-review --name-only)" a.txt
	box diff b --since-review
	box apply b
}

@test "-w that hides a step of --log leaves that file unreviewed, and -w that hides nothing is a review" {
	try b 'echo "run()" >new.py; git add .; git commit -qm One; echo "  run()" >new.py; git commit -qam Two'
	box diff b --log -w
	run -1 box apply b
	box diff b -w
	box apply b
}

@test "--since-review shows what is new since the last whole patch, and extends that review" {
	try b 'echo 21 >>a.txt; echo "// one" >>src/main.c; echo old >moved.txt; git add .'
	run -0 box diff b --since-review
	has "$output" 'You have not reviewed any of this yet.'
	has "$output" +21
	run -0 box diff b --since-review --exit-code
	has "$output" 'No file has changed since your review.'
	in_box b 'echo 22 >>a.txt; git checkout -q HEAD src/main.c; echo new >new.txt; git add .; git commit -qm Work'
	box diff b --stat
	box gc
	run -1 box apply b
	equal "$(box diff b --since-review --json | jq -r '.changes[] | .status + " " + .path')" \
		$'modified a.txt\nadded new.txt\nmodified src/main.c'
	equal "$(box diff -q b --since-review -- a.txt | grep '^[-+][^-+]')" +22
	run -1 box diff b --since-review --exit-code
	equal "$(grep '^[-+][^-+]' <<<"$output")" $'+new\n-// one'
	has "$output" 'Since your review: 2 files changed, +1 -1'
	box diff b --since-review --exit-code
	in_box b 'echo "// one" >>src/main.c'
	equal "$(box diff -q b --since-review | grep '^[-+][^-+]')" '+// one'
	box apply b
	equal "$(tail -qn1 a.txt src/main.c new.txt)" $'22\n// one\nnew'
}

@test "the patches of --since-review, one after the other, give the box's files" {
	git clone -q . "$T/clone"
	try b true
	for step in 'sed -i s/^3/three/ a.txt; seq 50 >n.txt' 'git mv a.txt b.txt' 'git mv b.txt a.txt' 'git mv src/main.c src/app.c; rm n.txt' \
		'echo x >>src/app.c; chmod +x a.txt' 'git mv src/app.c src/main.c; ln -s a.txt n.txt' 'git reset -q --hard'; do
		in_box b "$step; git add -A"
		box diff -q b --since-review | git -C "$T/clone" apply --index
		equal "$(git -C "$T/clone" write-tree)" "$(in_box b 'git write-tree')"
	done
}

@test "a patch of another branch, or one that was cut short, is not where --since-review starts" {
	try b 'git switch -qc side; echo side >>src/main.c; git commit -qam Side; git switch -q main; seq 99999 >>a.txt'
	box diff b --ref side
	box diff b | head -n1
	equal "$(box diff -q b --since-review --name-only)" a.txt
}

@test "what --word-diff leaves without a mark has not been reviewed" {
	printf 'if a:\n    keep()\n    drop()\n' >indent.py
	echo 'limit = 2' >sign.py
	printf 'one two\r\n\r\nthree\r\nfour' >plain.txt
	commit_all More
	git config diff.wordRegex '[a-z0-9]+'
	try b 'sed -i "s/ *drop/drop/" indent.py; sed -i "s/2/-2/; s/limit/most/" sign.py; sed -i "s/ two//; s/four/five/" plain.txt
		sed -i "2d; s/^18$/eighteen\n\nnew/" a.txt; echo new >new.txt; git add new.txt'
	run -0 box diff b --word-diff
	has "$output" $'has hidden a change: indent.py, sign.py\n'
	run -1 box apply b
	has "$output" $'would land in indent.py, sign.py\n'
	box diff b --since-review
	box apply b
}
