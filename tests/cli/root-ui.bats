#!/usr/bin/env bats
# The web page's server and a --root box.
load root
load ui

@test "the list of boxes follows work in a directory that only root can read" {
	thorough
	needs_root_boxes
	new_box --root
	as_root b 'chown -R 0:0 src; chmod 700 src; echo more >>a.txt'
	ui_open
	begin feed watch '{}'
	eventually heard feed 'last.update.boxes[0].unlanded.files == 1'
	as_root b 'echo more >>src/main.c'
	eventually heard feed 'last.update.boxes[0].unlanded.files == 2'
}
