#!/usr/bin/env bats
load crash

@test "an apply that is killed at any write has landed whole or not at all" {
	crash kill apply b
}

@test "an apply that finds the disk full at any write has landed whole or not at all" {
	crash nospace apply b
}

@test "an apply on a disk that stays full is put right once there is room" {
	crash full apply b
}

@test "an undo that is killed at any write is whole or absent" {
	box apply b
	crash kill undo b
}

@test "an undo that finds the disk full at any write is whole or absent" {
	thorough
	box apply b
	crash nospace undo b
}
