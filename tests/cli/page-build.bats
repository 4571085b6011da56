#!/usr/bin/env bats
# A build that cannot have the web page goes on without it.
load common

# With no network, and with npm's cache in the test's empty home.
make_page() {
	unshare --user --map-current-user --net make -s -C "$BOX_TEST_SOURCE" -f src/ui/page/page.mk "BUILD=$T/build" "$@"
}

@test "without npm the build says what is missing and succeeds, unless the page was asked for" {
	run -0 make_page all NPM=no-such-npm
	has "$output" "npm is missing. Every other command works."
	[[ ! -e $T/build/share ]]
	run -2 make_page page NPM=no-such-npm
}

@test "so it does if npm cannot fetch the packages" {
	command -v npm >/dev/null || skip "it needs npm"
	run -0 make_page all
	has "$output" "npm could not fetch its packages. Every other command works."
	[[ ! -e $T/build/share && ! -e $T/build/npm/builder/installed ]]
}

@test "the lock file names each package by its hash, and no registry" {
	run -0 jq -c '[.packages | del(.[""])[] | [has("integrity"), has("resolved")]] | unique' "$BOX_TEST_SOURCE/src/ui/page/package-lock.json"
	equal "$output" '[[true,false]]'
}

@test "with a Node.js that is too old, the build says so and succeeds" {
	command -v npm >/dev/null || skip "it needs npm"
	run -0 make_page all OLDEST_NODE=999
	has "$output" "it needs Node.js 999 or later. Every other command works."
	[[ ! -e $T/build/share && ! -e $T/build/npm ]]
}
