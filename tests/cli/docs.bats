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

@test "each link between the pages leads to a page and its heading, and the README lists every page" {
	cd "$BOX_TEST_SOURCE"
	python3 - <<-'END'
		import pathlib, re, sys
		readme, pages = pathlib.Path("README.md"), sorted(pathlib.Path("docs").glob("*.md"))
		faults = [f"README.md lacks {page}" for page in pages if f"]({page})" not in readme.read_text().split("## Manual")[1]]
		def headings(page):
		    return [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in re.findall(r"(?m)^#+ (.*)", page.read_text())]
		for page in [readme, *pages]:
		    for path, heading in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
		        target = page.parent / path if path else page
		        if path != "LICENSE" and (not target.exists() or heading and heading not in headings(target)):
		            faults.append(f"{page} links to {path}#{heading}")
		sys.exit("\n".join(faults) or None)
	END
}

@test "the pages name every config key, preset, MCP tool and field of box status, and this release's formats" {
	local docs=$BOX_TEST_SOURCE/docs src=$BOX_TEST_SOURCE/src word
	# names PAGES WORD...
	names() {
		(($# > 3)) || fail "too few words for $1"
		for word in "${@:2}"; do
			# shellcheck disable=SC2086 # a list of pages
			(cd "$docs" && grep -qE -- "[\`*\"](--)?${word}[\`*\" ]" $1) || fail "$1 lacks $word"
		done
	}
	box new fix --no-run
	# shellcheck disable=SC2046 # lists of words
	{
		names config.md $(sed -n 's/^\t\t\.name = "\(.*\)",$/\1/p' "$src/config/keys.c")
		for page in agents.md agent-turns.md box.1.scd box-config.5.scd; do
			names $page $(basename -s .ini "$src"/agent/*.ini)
		done
		names mcp.md $(grep -oP '"name": "\Kbox_\w+' "$src/mcp/tools.json")
		names 'review.md turns.md' $(box status fix --json | jq -r 'keys[], (.protections | keys[])')
	}
	has "$(<"$docs/storage.md")" "| $(box --version | cut -d ' ' -f 2) | $(sqlite3 "$BOX_HOME/box.db" 'PRAGMA user_version') |"
}

@test "the example of a forbidden program prints what it shows" {
	[[ $(realpath /bin/sh) == */dash && $(realpath "$(command -v tar)") == /usr/bin/tar ]] || skip "the wording is Debian's"
	prints_what_it_shows docs/programs.md
}
