#!/usr/bin/env bats
# The commands in the docs run, and print what the docs say.
load common

@test "the guide to parallel attempts runs as it stands" {
	run -0 bash -euc "$(sed -n '/^```sh$/,/^```$/{/^```/!p}' "$BOX_TEST_SOURCE/docs/attempts.md")"
	has "$output" "a.txt changed in both"
	equal "$(subjects) $(head -2 a.txt | xargs)" "Keep both|Quick|Prepare|First commit quick tidy"
	is_clean
}

@test "the README's example prints what it shows" {
	mkdir "$HOME/shop"
	cd "$HOME/shop"
	git init -q --template=/usr/share/git-core/templates
	echo 'total = price' >cart.py
	commit_all Start
	shown=$(sed -n '/^```console$/,/^```$/{/^```/!p}' "$BOX_TEST_SOURCE/README.md")
	printed=$(sed -n 's/^\$ //p' <<<"$shown" | while IFS= read -r line; do
		echo "\$ $line"
		env -u BOX_TEST_PASS bash -c "$line" 2>&1 </dev/null
	done)
	diff <(echo "$shown") <(echo "$printed")
	equal "$(subjects)" "Add tax|Start"
}

@test "each link between the pages leads to a page" {
	cd "$BOX_TEST_SOURCE"
	links=$(grep -oE '\]\([^)#:]+[)#]' README.md docs/*.md)
	while IFS=: read -r page link; do
		link=${link:2:-1}
		[[ $link == LICENSE || -e $(dirname "$page")/$link ]] || fail "$page links to $link"
	done <<<"$links"
}
