#!/usr/bin/env bats
load with

setup() {
	common_setup
	make_lib
	git -c protocol.file.allow=always submodule -q add "$LIB" sub
	commit_all Sub
	LIB=$PROJECT/sub
}

BUMP='echo fix >sub/b.txt; git -C sub commit -qam Fix; git commit -qam Bump'

points_to_head() {
	equal "$(git rev-parse HEAD:sub)" "$(git -C sub rev-parse HEAD)"
}

@test "a submodule is reviewed like a project, lands with its own ids, and is taken back with its pointer" {
	try b "$BUMP; cd sub; printf '\\0' >blob.bin; echo loose >new.txt"
	box diff b
	run -1 box apply b --include sub
	has "$output" "did not show the work in the submodule sub"
	equal "$(box diff b --include sub --json | jq -c '.roots[1] | [.commits[].subject, (.changes[] | .path, .verdict)]')" \
		'["Fix","b.txt","lands","blob.bin","held","new.txt","held"]'
	has "$(box diff b --include sub)" "+++ b/sub/b.txt"
	box apply b --include sub
	equal "$(both)" "Bump|Sub|First commit + Fix|Start lib"
	equal "$(git rev-parse HEAD)" "$(in_box b 'git rev-parse HEAD')"
	points_to_head
	in_box b 'rm sub/blob.bin sub/new.txt'
	equal "$(verdicts b)" ""
	box undo b
	equal "$(both)" "Sub|First commit + Start lib"
	equal "$(verdicts b)" $'held:submodule sub\nheld:nested-repo sub/'
	box sync b
	run -1 box destroy b
	has "$output" "in the submodule sub in the checkpoint sync-1"
	box restore b sync-1
	box apply b -y --include sub
	box destroy b
}

@test "pointers follow a submodule's commits that are replayed, round after round" {
	try b "$BUMP"
	(cd sub && echo 21 >>a.txt && commit_all Mine)
	commit_all Ahead
	box apply b --include sub
	equal "$(both)" "Bump|Ahead|Sub|First commit + Fix|Mine|Start lib"
	points_to_head

	in_box b 'echo again >sub/b.txt; git -C sub commit -qam Again; git commit -qam Second; echo loose >>sub/b.txt'
	box apply b --include sub
	equal "$(both)" "Apply box b|Second|Bump|Ahead|Sub|First commit + Apply box b|Again|Fix|Mine|Start lib"
	equal "$(git rev-parse HEAD~:sub)" "$(git -C sub rev-parse HEAD~)"
	points_to_head
	equal "$(verdicts b)" ""

	in_box b 'git -C sub commit -qam Late; git commit -qam Third'
	box apply b -y --include sub
	equal "$(subjects -1) $(cd sub && subjects -1)" "Apply box b Apply box b"
	points_to_head
	equal "$(verdicts b)" ""
}

@test "a pointer to a commit that the submodule would lack, or a conflict in it, lands nothing" {
	try b "$BUMP; echo better >sub/b.txt; git -C sub commit -qa --amend -m Better; git commit -qam Again"
	run -1 box apply b --include sub
	has "$output" "which your submodule sub would not have"
	echo mine >sub/b.txt
	run -1 box apply b --include sub --squash
	has "$output" "b.txt changed in both"
	git -C sub checkout -q b.txt
	equal "$(both)" "Sub|First commit + Start lib"
	box apply b --include sub --squash -m One
	equal "$(both)" "One|Sub|First commit + One|Start lib"
	points_to_head
}

@test "a submodule that the box has made anew shows what it lost, and a link in its place leads nowhere" {
	try b 'cp -a sub ~/saved; rm -r sub; cp -a ~/saved sub; git -C sub rm -q b.txt; git -C sub commit -qm Drop'
	equal "$(box diff b -q --include sub --name-status | paste -sd ' ')" $'M\tsub D\tsub/b.txt'
	mkdir ~/private
	echo 'private words' >~/private/b.txt
	cp sub/.git ~/private
	in_box b 'rm -r sub; ln -s ~/private sub'
	lacks "$(box diff b --include sub -u 2>&1)" 'private words'
}

@test "a submodule that the box has closed to its owner is reviewed and landed" {
	try b "$BUMP; echo loose >>sub/b.txt; chmod 0 sub .git/modules"
	has "$(box diff b --include sub)" +loose
	box apply b --include sub
	equal "$(xargs <sub/b.txt)" 'fix loose'
	points_to_head
}
