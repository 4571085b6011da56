#!/usr/bin/env bats
load crash

@test "a new box that is killed at any write is whole or absent" {
	crash kill new c --no-run
}

@test "a new box that finds the disk full at any write is whole or absent" {
	thorough
	crash nospace new c --no-run
}

@test "a reset that is killed at any write loses nothing" {
	crash kill reset b
}

@test "a reset that finds the disk full at any write loses nothing" {
	crash nospace reset b
}
