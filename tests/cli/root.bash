# shellcheck shell=bash
# For the tests of --root. Started by root, tests/run gives their user subordinate ids in a mount namespace.
load sandbox

# Skips without subordinate ids, and otherwise saves the test the making of a skeleton.
needs_root_boxes() {
	needs newuidmap newgidmap
	{ grep -qsE "^($(id -un)|$EUID):" /etc/subuid && grep -qsE "^($(id -un)|$EUID):" /etc/subgid; } ||
		skip "$(id -un) has no subordinate ids"
	"$BOX_TEST_SOURCE/tests/sudo/lend-skeleton"
}

setup() {
	common_setup
	needs_root_boxes
}

# as_root NAME SCRIPT
as_root() {
	box run "$1" -- sudo -D "$PWD" bash -euo pipefail -c "$2"
}

# What is in these directories that is not the user's.
foreign_files() {
	find "$@" ! -uid "$EUID" -prune -print
}

# make_deb NAME VERSION [FIELD...]: $T/debs/NAME_VERSION.deb, of what is in $T/debs/NAME_VERSION and a program NAME.
make_deb() {
	local dir=$T/debs/$1_$2
	mkdir -p "$dir"/{DEBIAN,usr/bin}
	printf '%s\n' "Package: $1" "Version: $2" 'Architecture: all' 'Maintainer: Test <test@example.com>' "${@:3}" \
		'Description: for a test' >"$dir/DEBIAN/control"
	printf '#!/bin/sh\necho %s %s\n' "$1" "$2" >"$dir/usr/bin/$1"
	chmod -R a+rX "$dir"
	chmod 755 "$dir/usr/bin/$1"
	dpkg-deb --root-owner-group -Znone -b "$dir" >/dev/null
}
