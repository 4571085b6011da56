#!/usr/bin/env bats
# box mcp: what a client may not do, and that it may once the user says so.
load mcp

READING=({status,answer,output,diff}' "box":"fix"' 'read "box":"fix","path":"a.txt"' 'wait "boxes":["fix"]'
	'fork "box":"copy","from":"fix"' 'fork "box":"copy","from":"fix@saved"'
	'diff "box":"mine","against":"fix"' 'diff "box":"mine","against":"fix@saved"')
CHANGING=({stop,checkpoint,destroy}' "box":"fix"' 'destroy "box":"fix","force":true' 'tell "box":"fix","message":"rm a.txt"'
	'run "box":"fix","command":"rm a.txt"' 'restore "box":"fix","label":"saved"' 'apply "box":"fix","shown":"0"')

# all_refused WORDS REQUEST...
all_refused() {
	local request
	for request in "${@:2}"; do
		refused "$1" "${request%% *}" "${request#* }"
	done
}

# shown BOX [FIELDS]: reads its diff, and sets $SHOWN to the fields for an apply.
shown() {
	call diff "\"box\":\"$1\"${2:+,$2}"
	SHOWN="\"box\":\"$1\",\"shown\":\"$(got .shown)\"${2:+,$2}"
}

@test "a client cannot touch or see a box that it did not make, even under a name that it once used" {
	serve --allow-apply
	made mine
	made fix
	box destroy fix
	try fix 'echo private >>a.txt'
	box checkpoint fix saved
	all_refused "'fix' is not a box that this client has made" "${READING[@]}" "${CHANGING[@]}"
	refused 'already a box' new '"box":"fix"'
	call list
	equal "$(got '[.boxes[].name]')" '["mine"]'
	equal "$(box ls --names | xargs)" 'fix mine'
	has "$(box diff fix)" +private

	serve --all-boxes
	call diff '"box":"mine","against":"fix@saved"'
	has "$REPLY" -private
	call fork '"box":"copy","from":"fix"'
	call list
	equal "$(got '[.boxes[] | "\(.name):\(.own)"] | join(" ")')" 'copy:true fix:false mine:true'
}

@test "not even --all-boxes reaches a box of another project" {
	git clone -q . ../other
	box new fix ../other --no-run
	box checkpoint fix saved
	serve --all-boxes --allow-apply
	made mine
	all_refused "'fix' is a box of another project" "${READING[@]}" "${CHANGING[@]}"
	call list
	equal "$(got '[.boxes[].name]')" '["mine"]'
}

@test "a server that is started the same way has the same boxes, and one with other options or another name has not" {
	serve --env WIDE=1
	made fix
	for options in '' '--env WIDE=2' '--env WIDE=1 --client other' '--env WIDE=1 --allow-agent fake'; do
		# shellcheck disable=SC2086 # a list of words
		serve $options
		refused 'not a box that this client has made' run '"box":"fix","command":"true"'
	done
	cd src
	serve --env WIDE=1 --allow-apply
	sh_in fix 'test $WIDE = 1'
}

@test "a client cannot widen a sandbox: its boxes have the user's config and the server's options" {
	printf '%s\n' 'env = FROM_CONFIG=1' '[agent keyed]' 'command = sh' 'env = OTHER_TOKEN' >>"$HOME/.config/box/config"
	export OTHER_TOKEN=precious
	echo private >"$HOME/notes"
	serve --agent fake --hide ../notes
	for field in '"net":"host"' '"env":["OTHER_TOKEN"]' '"rw":"/"' '"dir":"/etc"' '"with":"/etc"' '"from":"fix"' '"options":["--show"]'; do
		refused 'this tool has no argument' new "\"box\":\"fix\",$field"
	done
	refused "may not choose the agent 'keyed'" new '"box":"fix","agent":"keyed"'
	made fix 'test $FROM_CONFIG = 1 && ! grep private ~/notes && ! env | grep precious'
	refused 'this tool has no argument' run '"box":"fix","command":"env","env":["OTHER_TOKEN"]'
	refused 'may not choose the agent' fork '"box":"copy","from":"fix","agent":"keyed"'
	call new '"box":"plain","agent":"none"'
	call fork '"box":"copy","from":"plain"'
	call status '"box":"copy"'
	equal "$(got '[.agent, .protections.net]')" '["none","off"]'

	serve --allow-agent keyed
	call new '"box":"wide","agent":"keyed"'
	sh_in wide 'grep private ~/notes && env | grep precious'
}

@test "a client reads only the project's files, as the box sees them, and through no link" {
	echo TOKEN=precious >.env
	echo precious >"$T/outside"
	serve
	made fix "ln -s $T/outside link; ln -s $T up; mkfifo pipe"
	refused 'No such file' read '"box":"fix","path":".env"'
	refused 'not in the project' read '"box":"fix","path":"../../outside"'
	refused 'no link is followed' read '"box":"fix","path":"link"'
	refused 'no link is followed' read '"box":"fix","path":"up/outside"'
	refused 'neither a file nor a directory' read '"box":"fix","path":"pipe"'
	call read "\"box\":\"fix\",\"path\":\"$PROJECT/src/main.c\""
	has "$REPLY" 'int main'
}

@test "a box that the user has worked in can be read and forked, but not changed or destroyed by force" {
	serve --agent fake --allow-apply
	made mine
	call new '"box":"fix","prompt":"echo answer"'
	call wait '"boxes":["fix"]'
	call checkpoint '"box":"fix","label":"saved"'
	run -0 in_box fix 'echo "by the user" >>a.txt'
	has "$output" "'fix' is yours now"
	all_refused "the user has worked in 'fix'" "${CHANGING[@]}"
	for request in "${READING[@]}"; do
		call "${request%% *}" "${request#* }"
		[[ $request != fork* ]] || call destroy '"box":"copy","force":true'
	done
	has "$(box diff fix)" '+by the user'
	box set fix --env GRANTED=since
	refused "the user has changed what 'fix' may touch" fork '"box":"copy","from":"fix@saved"'
}

@test "each way of working in a box takes it over, and looking at it, setting it up or landing it does not" {
	hook post-new 'box run "$BOX_NAME" -- touch prepared'
	serve --agent fake
	made fix 'test -e prepared && echo new >>a.txt'
	box status fix
	box diff fix
	box log fix --output
	box wait fix
	box cp fix:a.txt "$T/copy"
	box deny fix example.com
	box new copy --from fix --no-run
	box apply fix
	box stop fix
	call destroy '"box":"fix","force":true'

	rm "$HOME/.config/box/hooks/post-new"
	for command in "cp $T/copy fix:" 'shell fix' 'tell fix true' 'attach fix' 'checkpoint fix' 'restore fix saved' 'sync fix' 'reset fix' 'revert fix -- a.txt'; do
		made fix
		[[ $command != re[sv][te]* ]] || sh_in fix 'echo more >>a.txt'
		[[ $command != restore* ]] || call checkpoint '"box":"fix","label":"saved"'
		# shellcheck disable=SC2086 # a list of words
		run box $command </dev/null
		has "$command: $output" "'fix' is yours now"
		refused 'the user has worked' destroy '"box":"fix","force":true'
		box destroy -f fix
	done
}

@test "a forced destroy is refused if the user starts to work in the box while it is under way" {
	serve --all-boxes
	made fix
	hook pre-destroy 'box run "$BOX_NAME" -- sh -c "echo late >>a.txt"'
	refused 'no client can destroy it by force' destroy '"box":"fix","force":true'
	has "$(box diff fix)" +late
}

@test "under --all-boxes the user's work survives a forced destroy, a command, a message and a restore" {
	box new fix --agent fake --no-run
	box checkpoint fix empty
	in_box fix 'echo precious >>a.txt'
	serve --all-boxes
	refused 'no client can destroy it by force' destroy '"box":"fix","force":true'
	refused "'fix' has 1 change" destroy '"box":"fix"'
	for request in 'run "command":"git checkout a.txt"' 'tell "message":"git checkout a.txt"' 'restore "label":"empty"'; do
		call "${request%% *}" "\"box\":\"fix\",${request#* }"
		label=$(grep -oE 'before-mcp-[0-9]+' <<<"$REPLY" | head -1)
		call wait '"boxes":["fix"]'
		equal "$(box diff fix)" ''
		refused before-mcp destroy '"box":"fix"'
		box restore fix "$label"
		has "$(box diff fix)" +precious
	done

	try home 'git init -q ~/lib; cd ~/lib; git commit -q --allow-empty -m Precious'
	refused "the user's work in its home" run '"box":"home","command":"rm -rf ~/lib"'
	box new empty --no-run
	call destroy '"box":"empty"'
}

@test "a client cannot land work, and its diff is not the user's review" {
	serve
	made fix 'echo one >>a.txt'
	box diff fix
	sh_in fix 'echo two >>a.txt'
	shown fix
	call diff '"box":"fix","format":"log"'
	refused 'may not land work' apply "$SHOWN"
	run -1 box apply fix
	has "$output" "your last 'box diff' did not show"
	is_clean
	equal "$(subjects)" 'First commit'

	serve --allow-apply
	call apply "$SHOWN"
	equal "$(tail -n 2 a.txt | xargs)" 'one two'
}

@test "with --allow-apply only what was shown lands, on the branch that it was shown for, and held files stay" {
	serve --allow-apply
	made fix 'echo one >>a.txt; git commit -qam One; echo // >>src/main.c; echo loose >loose; head -c 9 /dev/zero >blob; git add blob'
	refused 'shown is missing' apply '"box":"fix"'
	for fields in '"format":"stat"' '"untracked":true'; do
		call diff "\"box\":\"fix\",$fields"
		has "$REPLY" '"shown":null'
	done
	for change in 'echo two >>a.txt' 'chmod +x a.txt' 'git commit -q --amend -m Other --only'; do
		shown fix
		sh_in fix "$change"
		refused 'is not what was shown' apply "$SHOWN"
	done
	shown fix '"paths":["src"]'
	refused 'is not what was shown' apply "${SHOWN%,*}"
	shown fix
	has "$REPLY" '    Other'
	git switch -qc elsewhere
	refused 'is not what was shown' apply "$SHOWN"
	git switch -q main
	for field in '"untracked":true' '"include":["blob"]' '"yes":true' '"no_check":true'; do
		refused 'this tool has no argument' apply "$SHOWN,$field"
	done
	equal "$(subjects)" 'First commit'

	call apply "$SHOWN,\"message\":\"The rest\""
	equal "$(got '[.landed, .held]')" '[true,2]'
	equal "$(subjects)" 'The rest|Other|First commit'
	[[ ! -e loose && ! -e blob ]]
	is_clean
}

@test "with --allow-apply the user's hooks and check still decide" {
	echo 'check = echo checking; grep -q mended a.txt' >>"$HOME/.config/box/config"
	hook pre-apply '! grep -q forbidden || { echo no such words; exit 1; }'
	hook post-apply "touch $T/landed"
	serve --allow-apply
	made fix 'echo broken >>a.txt'
	shown fix
	refused checking apply "$SHOWN"
	sh_in fix 'echo mended forbidden >a.txt'
	shown fix
	refused 'no such words' apply "$SHOWN"
	equal "$(subjects)" 'First commit'
	sh_in fix 'echo mended >a.txt'
	shown fix
	call apply "$SHOWN"
	[[ -e $T/landed && $(<a.txt) == mended ]]
}

@test "only the user can land over what they have not committed, and the undo is then out of the client's reach" {
	echo 'not committed' >>a.txt
	serve --allow-apply
	made fix 'sed -i s/not.committed/replaced/ a.txt'
	shown fix
	refused 'what the user has not committed in a.txt' apply "$SHOWN"
	box apply fix
	refused 'the user has worked' destroy '"box":"fix"'
	box undo fix
	equal "$(tail -n 1 a.txt)" 'not committed'

	mkdir ../plain
	echo 'only copy' >../plain/notes
	serve ../plain --allow-apply
	made plain 'echo replaced >notes'
	shown plain
	refused 'what the user has not committed in notes' apply "$SHOWN"
}
