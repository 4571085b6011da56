#!/usr/bin/env bats
# --root: work and files that must outlast a change of options, of state, or of the user's ids.
# shellcheck disable=SC2016 # scripts are expanded where they run
load root

@test "a share's files become the user's with the last box that had it: through a link, or no longer shared" {
	thorough
	mkdir -p "$T/shared/both"
	ln -s shared "$T/link"
	new_box --root --rw "$T/link"
	as_root b "install -d -m 700 -o 70 $T/shared/{own,both/early}"
	box set -q b --unset "rw=$T/link"
	# The files of the first box are older than the second.
	until (($(date +%s) > $(stat -c %Z "$T/shared/both/early") + 2)); do sleep 0.1; done
	box new -q other --root --net off --rw "$T/shared/both" -- sudo install -d -o 71 "$T/shared/both/late"
	run -0 box destroy b
	has "$output" "Another --root box has shared $T/shared/both too"
	equal "$(stat -c %u "$T/shared/own") $(as_root other "stat -c %u $T/shared/both/*" | xargs)" "$EUID 70 71"
	box destroy -q other
	equal "$(foreign_files "$T")" ''
}

@test "a box that has broken its system and closed its project is usable again without --root" {
	new_box --root
	as_root b "export HOME=$HOME; umask 077; echo work >new; echo more >>a.txt; git commit -qam Root; echo note >$HOME/note
		chown 0:0 . $HOME; chmod 700 . $HOME; rm /bin/sh"
	run -1 box cp b:new "$T/new"
	has "$output" 'box set b --unset root'
	box set -q b --unset root
	box cp b:new "$T/new"
	in_box b 'cat ~/note >>new; git add new; git commit -qm User'
	box apply -q b
	equal "$(cat "$T/new" new | xargs)" 'work work note'
}

@test "commits count in a system that a restore has put aside, and in a volume, which a destroy names" {
	thorough
	commit='git init -q $dir; git -C $dir commit -q --allow-empty -m Own'
	storage=/var/containers/storage
	new_box --root
	in_box b "mkdir -p $storage/volumes/db/_data; dir=$storage/overlay/layer/diff/src; $commit"
	box checkpoint -q b clean
	box new -q fork --from b --no-run
	as_root b "export HOME=$HOME; for dir in /opt/own $storage/volumes/db/_data/src; do $commit; chmod 700 \$dir; done"
	box restore -q b clean
	run -1 box destroy b
	has "$output" 'the branch main in /opt/own in the checkpoint restore-1'
	has "$output" "the branch main in $storage/volumes/db/_data/src in the checkpoint restore-1"
	lacks "$output" overlay
	run -0 box destroy fork
	has "$output" 'Dropping the container volume db.'
}

@test "files of subordinate ids that the user no longer has are explained, and keep nothing else from being freed" {
	thorough
	only_in_pass user 'root can delete any file'
	new_box --root
	as_root b 'echo more >>a.txt; install -d -m 700 /opt/closed/dir; chmod 700 /opt/closed'
	: >"$T/none"
	without_ids() { with_mounts "mount --bind $T/none /etc/subuid; $1"; }
	run -1 without_ids 'box checkpoint b one'
	has "$output" 'no range of 65536 subordinate ids'
	run -125 without_ids 'box run b -- true'
	has "$output" 'box set b --unset root'
	for name in one two three; do box new -q "$name" --no-run; done
	run -1 without_ids 'box diff b >/dev/null; box apply -q b; box destroy -qf b one two three; box gc'
	has "$output" 'Or delete it with sudo.'
	equal "$(tail -1 a.txt) $(find "$BOX_HOME/boxes" -mindepth 1 -prune | wc -l)" 'more 1'
	equal "$(find "$BOX_HOME" -maxdepth 2 -path '*/layers/*')" ''
	box gc -q
	equal "$(foreign_files "$T")" ''
}

@test "a submodule that root has closed is reviewed and landed" {
	thorough
	git init -q "$T/lib"
	git -C "$T/lib" commit -q --allow-empty -m Start
	git -c protocol.file.allow=always submodule -q add "$T/lib" deps/lib
	commit_all Sub
	new_box --root
	in_box b 'cd deps/lib; echo fix >b.txt; git add .; git commit -qm Fix; echo loose >>b.txt; cd ../..; git commit -qam Bump'
	as_root b 'chown -R 70:70 deps .git/modules; chmod -R go= deps .git/modules'
	has "$(box diff b --include deps/lib)" +loose
	box apply b --include deps/lib
	equal "$(xargs <deps/lib/b.txt) $(git rev-parse HEAD:deps/lib)" "fix loose $(git -C deps/lib rev-parse HEAD)"
	equal "$(verdicts b | grep -v ^never)" ''
	box destroy b
}
