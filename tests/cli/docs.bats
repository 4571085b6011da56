#!/usr/bin/env bats
# The commands in the docs run, and print what the docs say.
load common

@test "the guide to parallel attempts runs as it stands" {
	run -0 bash -euc "$(sed -n '/^```sh$/,/^```$/{/^```/!p}' "$BOX_TEST_SOURCE/docs/attempts.md")"
	has "$output" "a.txt changed in both"
	equal "$(subjects -1) $(head -2 a.txt | xargs)" "Keep both quick tidy"
	equal "$(git log --format=%s | sort | paste -sd '|')" "First commit|Keep both|Prepare|Quick|Tidy"
	is_clean
}

# prints_what_it_shows PAGE [1]: runs the page's console examples, or only its first, in the shop that they speak of.
prints_what_it_shows() {
	mkdir "$HOME/shop"
	cd "$HOME/shop" || return
	git init -q --template=/usr/share/git-core/templates
	echo 'total = price' >cart.py
	commit_all Start
	shown=$(sed -n "/^\`\`\`console$/,/^\`\`\`$/{${2:+/^\`\`\`$/q;}/^\`\`\`/!p}" "$BOX_TEST_SOURCE/$1")
	has "$shown" '$ box new'
	printed=$(sed -n 's/^\$ //p' <<<"$shown" | while IFS= read -r line; do
		echo "\$ $line"
		env -u BOX_TEST_PASS bash -c "$line" 2>&1 </dev/null || true
	done)
	diff <(echo "$shown") <(echo "$printed")
}

@test "the README's example prints what it shows" {
	prints_what_it_shows README.md
	equal "$(subjects)" "Add tax|Start"
}

@test "the walk-through prints what it shows" {
	prints_what_it_shows docs/walkthrough.md
	is_clean
}

@test "the other pages open with examples that print what they show" {
	for page in review landing sandbox repositories choosing checks; do
		prints_what_it_shows docs/$page.md 1
		box destroy -f fix
		rm -rf ~/shop
	done
}

@test "each link between the pages leads to a page" {
	cd "$BOX_TEST_SOURCE"
	links=$(grep -oE '\]\([^)#:]+[)#]' README.md docs/*.md)
	while IFS=: read -r page link; do
		link=${link:2:-1}
		[[ $link == LICENSE || -e $(dirname "$page")/$link ]] || fail "$page links to $link"
	done <<<"$links"
}

@test "the example of a forbidden program prints what it shows" {
	[[ $(realpath /bin/sh) == */dash && $(realpath "$(command -v tar)") == /usr/bin/tar ]] || skip "the wording is Debian's"
	prints_what_it_shows docs/programs.md
}
