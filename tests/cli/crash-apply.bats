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

@test "an undo that is killed while git deletes a packed branch leaves nothing in git's way" {
	box apply b --branch side
	git pack-refs --all
	mkdir "$T/bin"
	cat >"$T/bin/git" <<-END
		#!/bin/sh
		case "\$*" in *update-ref*) touch .git/packed-refs.lock .git/packed-refs.new; kill -9 \$PPID; exit 1 ;; esac
		exec $(command -v git) "\$@"
	END
	chmod +x "$T/bin/git"
	PATH=$T/bin:$PATH run -137 box undo b
	box undo b
	equal "$(git branch --list side)$(echo .git/packed-refs*)" .git/packed-refs
}
