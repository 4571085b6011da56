#!/usr/bin/env bats
# Seeded tests; each pass has seeds of its own.
load common

model() {
	python3 -B "$BOX_TEST_SOURCE/tests/models/$1.py" "$BOX_TEST_PASS-$2" "${@:3}"
}

@test "after random changes, the patch and the apply both give exactly the box's files" {
	for seed in $(seq "$(sized 2 4)"); do
		model patches "$seed"
	done
}

@test "no line is lost or lands twice, however host and box take turns" {
	model lines 1 "$(sized 30 70)"
}

@test "through applies, undos, checkpoints, restores and forks no work is hidden or lands twice" {
	model landings 1 "$(sized 20 50)"
}

@test "through checkpoints, restores, forks and resets each box has its own files, and nothing is left behind" {
	model states 1 "$(sized 25 50)"
}

@test "history lands and syncs as git would bring it over from a clone" {
	cd "$T"
	python3 -B "$BOX_TEST_SOURCE/tests/models/history.py" 7 3
}

@test "what ls and diff remember never changes their answers" {
	model remembered 1 "$(sized 27 270)"
}
