#!/usr/bin/env bats
# A git that is too old is refused by name, and one that is not costs no process to check.
load common

# git_of VERSION: the real git, which gives that version when asked, and leaves no trace.
git_of() {
	mkdir -p "$T/$1"
	printf '#!/bin/sh\n[ "$1" != version ] || exec echo "git version %s"\nGIT_TRACE2=0 exec %s "$@"\n' \
		"$1" "$(command -v git)" >"$T/$1/git"
	chmod +x "$T/$1/git"
}

@test "an older git is refused before a box is made or landed, and by the doctor" {
	local version command
	try b 'echo new >a.txt; git commit -qam Change'
	for version in 1.99.0 2.9.5 2.32.7; do
		git_of $version
		for command in 'new other --no-run' 'apply b' doctor; do
			# shellcheck disable=SC2086
			PATH=$T/$version:$PATH run ! box $command
			has "$output" "box needs git 2.33 or later, and $T/$version/git is $version"
		done
	done
	equal "$(box ls --json | jq length) $(subjects)" '1 First commit'
	for version in 2.33.0 2.100.1.vendor.2 3.0.0-rc1; do
		git_of $version
		PATH=$T/$version:$PATH box new "b$version" --no-run
	done
}

@test "the version comes from a git that runs anyway" {
	mkdir "$T/bin"
	printf '#!/bin/sh\necho "$*" >>%s/calls\nexec %s "$@"\n' "$T" "$(command -v git)" >"$T/bin/git"
	chmod +x "$T/bin/git"
	PATH=$T/bin:$PATH box new b --no-run
	grep -q rev-parse "$T/calls"
	run -1 grep -x version "$T/calls"

	sed -i '2i [ -z "$GIT_TRACE2" ] || echo "version 2.30.2" >"$GIT_TRACE2"' "$T/bin/git"
	PATH=$T/bin:$PATH run ! box new other --no-run
	has "$output" "git is 2.30.2"
}
