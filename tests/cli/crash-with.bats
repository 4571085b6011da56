#!/usr/bin/env bats
load crash
load with

setup() {
	only_in_pass user "it takes long, and the order of writes is the same for everyone"
	common_setup
	make_lib
	export ROOTS=$LIB
	try b "$WORK; git rm -q b.txt" --with "$LIB"
}

@test "an apply to two repositories that is killed at any write has landed in both or in neither" {
	crash kill apply b
}

@test "an undo in two repositories that is killed at any write is in both or in neither" {
	thorough
	box apply b
	crash kill undo b
}

@test "an apply to a submodule and its pointer that is killed at any write has landed both or neither" {
	thorough
	git -c protocol.file.allow=always submodule -q add "$LIB" sub
	commit_all Sub
	box destroy -f b
	try b 'echo fix >sub/b.txt; git -C sub commit -qam Fix; git commit -qam Bump'
	box diff b --include sub
	ROOTS=$PROJECT/sub crash kill apply b --include sub
}
