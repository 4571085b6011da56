#!/usr/bin/env bats
load crash

# Git's own files would only add more writes of the same kind.
small_box() {
	box destroy -qf b
	try b 'echo 21 >>a.txt; rm -r src; mkdir src; echo new >src/new.c'
}

@test "a checkpoint that is killed at any write loses nothing" {
	small_box
	crash kill checkpoint b one
}

@test "a restore that is killed at any write loses nothing" {
	small_box
	box checkpoint b one
	in_box b 'echo later >later.txt'
	crash kill restore b one
}

@test "a fork that is killed at any write loses nothing" {
	small_box
	crash kill new c --from b --no-run
}

@test "a destroy, and the sweep after it, that is killed at any write leaves other boxes whole" {
	small_box
	box new c --from b --no-run
	crash kill destroy -f b
}
