#!/usr/bin/env bats
# What the server of `box ui` does for the page. ui-security.bats has what it refuses.
# shellcheck disable=SC2016 # scripts are expanded in the box, and filters by jq
load turns
load ui

setup() {
	turns_setup
	ui_open
}

@test "the command names a box in the address, and says what is wrong with its arguments" {
	try fix true
	taken=$PORT
	run -1 box ui --no-open --port "$taken"
	has "$output" "cannot listen on 127.0.0.1:$taken: Address already in use"
	run -1 box ui --no-open fxi
	has "$output" "'fix'"
	run -2 box ui --port 80
	ui_stop
	ui_start fix --port "$taken"
	equal "$ADDRESS" "http://127.0.0.1:$taken/#token=$TOKEN&box=fix"
}

@test "the review that is made while the browser opens is never a stale one, and counts only once it is asked for" {
	usual='"view": {"kind": "all"}, "select": {"untracked": false, "include": []}, "partial": true'
	try fix 'echo x >>a.txt'
	for change in true 'echo y >>src/main.c'; do
		ui_stop
		ui_open fix
		ahead=$(pgrep -P "$UI_PID")
		eventually grep -q 'unix_stream\|pipe_read' "/proc/$ahead/wchan"
		[[ $change == true ]] || in_box fix "$change"
		review fix "$usual"
		equal "$(pgrep -P "$UI_PID")" "$ahead"
		equal "$(of_review .stamp)" "$(result review '{"box": "fix"}' .stamp)"
	done
	equal "$(of_review '[.files[].path]')" '["src/main.c","a.txt"]'
	in_box fix 'echo z >>a.txt'
	ui_stop
	ui_open fix
	eventually grep -q 'unix_stream\|pipe_read' "/proc/$(pgrep -P "$UI_PID")/wchan"
	run -1 box apply fix
	has "$output" 'box diff fix'
}

@test "without the page's files it says what is missing, and other commands work" {
	build=$(dirname "$(command -v box)")/..
	mkdir -p "$T/bare/libexec/box"
	cp -r "$build/bin" "$T/bare"
	cp "$build"/libexec/box/box-{ui,git} "$T/bare/libexec/box"
	run -1 "$T/bare/bin/box" ui --no-open
	has "$output" "$T/bare/share/box/ui/index.html is missing"
	"$T/bare/bin/box" ls
}

@test "the list follows the boxes, and reviews none while nothing changes" {
	begin feed watch '{}'
	eventually heard feed 'last.update.boxes == []'
	equal "$(result about '{}' '[.project, (.agents | index("fake") != null)]')" "[\"$PROJECT\",true]"
	result new "{\"box\": \"fix\", \"agent\": \"fake\", \"prompt\": \"echo x >>a.txt; git commit -qam X; $(until_go fix); echo ok\"}"
	eventually heard feed 'last.update.boxes[0] | .activity == "working" and .unlanded == {commits: 1, files: 1, held: 0}'
	go fix
	eventually heard feed 'last.update.boxes[0] | .state == "idle" and .answer == "ok"'
	review fix
	ask viewed '{files: [id("a.txt")], viewed: true}'
	eventually heard feed "last.update.boxes[0].stamp == $(of_review '.stamp | tojson')"
	# A review reads the box's a.txt. The other box shows that the list has been looked at again.
	inotifywait -m -e open "$BOX_HOME"/boxes/*/states/*/project/upper/a.txt >"$T/opened" 2>"$T/watching" 3>&- &
	watcher=$!
	eventually grep -q established "$T/watching"
	try other 'echo y >>a.txt'
	eventually heard feed 'last.update.boxes[1].unlanded.files == 1'
	equal "$(<"$T/opened")" ''
	box cp -q -f src/main.c fix:.gitignore
	eventually heard feed "last.update.boxes[0] | .unlanded.files == 2 and .stamp != $(of_review '.stamp | tojson')"
	kill "$watcher"
	has "$(<"$T/opened")" OPEN
	box apply -qy --no-commit fix
	eventually heard feed 'last.update.boxes[0].unlanded.files == 0'
}

@test "what the list has counted in the middle of an apply is counted again" {
	try fix 'echo x >>a.txt; echo y >>src/main.c'
	mkdir "$T/elsewhere"
	box new -qd other "$T/elsewhere" -- sh -c 'touch mark; sleep 300'
	begin feed watch '{}'
	eventually heard feed '[last.update.boxes[].unlanded.files] == [2, 1]'
	before=$(jq -s 'last.update.boxes[0].stamp' "$T/feed")
	strace -o "$T/calls" -P "$PROJECT" -e trace=/^rename -e inject=/^rename:signal=STOP:when=1 \
		box apply -qy --no-commit fix >"$T/said" 2>&1 3>&- &
	tracer=$!
	eventually grep -qs 'stopped by SIGSTOP' "$T/calls"
	eventually heard feed "last.update.boxes[0].stamp != $before"
	# Boxes are counted in the order of their names.
	touch "$(echo "$BOX_HOME"/boxes/*/states/*/project/upper/mark)-too"
	eventually heard feed 'last.update.boxes | .[1].unlanded.files == 2 and .[0].unlanded.files > 0'
	kill -CONT "$(pgrep -P "$tracer")"
	wait "$tracer"
	eventually heard feed 'last.update.boxes[0].unlanded.files == 0'
}

@test "a box is told, forked, stopped and destroyed, and a question is answered only by its own id" {
	box new -q fix --agent fake --prompt 'echo x >>a.txt'
	equal "$(result tell '{"box": "fix", "message": "echo again"}' .delivery)" started
	box wait fix
	result fork '{"box": "two", "from": "fix@turn-1", "prompt": "sleep 300"}'
	result stop '{"box": "two"}'
	equal "$(result status '{"box": "two"}' '[.state, .unlanded.files]')" '["idle",1]'
	begin first destroy '{"box": "fix"}'
	first=$(question first)
	equal "$(jq -r .question.text "$T/first")" "$(box destroy two 2>&1 | sed -n "1s/^box: .*'two'\(.*\)/'fix'\1. Destroy it anyway?/p")"
	has "$(refusal answer '{"question": "another", "yes": true}')" 'no longer open'
	reply first false
	heard first 'last.error.hint | startswith("It was not destroyed")'
	# A page that goes away has said no, and lets go of the box.
	begin second destroy '{"box": "fix"}'
	second=$(question second)
	kill "$CALL_PID"
	begin third destroy '{"box": "fix"}'
	question third
	for id in "$first" "$second"; do
		has "$(refusal answer "{\"question\": \"$id\", \"yes\": true}")" 'no longer open'
	done
	reply third true
	equal "$(box ls --json | jq -c 'map(.name)')" '["two"]'
}

@test "a long list can come in two parts, of which the first has the first screen and the flagged files, and no hash" {
	try fix 'mkdir lib Zoo; for n in $(seq 60); do seq 80 >lib/$n.c; done; echo z >Zoo/z.c; echo x >.envrc; git add .'
	review fix
	whole=$(of_review 'del(.review)')
	equal "$(of_review '[.files[].path] | .[:3] + .[-3:]')" '["lib/1.c","lib/2.c","lib/3.c","lib/60.c","Zoo/z.c",".envrc"]'
	review fix '"partial": true'
	equal "$(of_review '[.partial, .shown, .files[].path]')" '[true,null,"lib/1.c","lib/2.c","Zoo/z.c",".envrc"]'
	equal "$(of_review .first_hunks)" "$(ask hunks '{files: [.files[:2][].id]}' .files)"
	box run fix -- rm lib/60.c
	equal "$(ask list '{}' .)" "$whole"
}

@test "a review has git's hunks, context and images, all of the instant at which it was opened" {
	printf 'one\r\ntwo\r\n' >dos.txt
	printf '\x89PNG\0old' >logo.png
	commit_all More
	try fix 'sed -i "2s/$/a/; 19s/$/b/" a.txt; printf "one\r\n2\r\n" >dos.txt; printf "\x89PNG\0new" >logo.png
		git mv src/main.c src/app.c; printf x >.envrc; git add .; echo note >loose.txt; echo x >.git/hooks/pre-commit'
	expected=$(box run fix -- git diff HEAD -- a.txt | tail -n +5)
	review fix
	equal "$(of_review '[.files[] | [.path, .status, .added, .removed, .hunks, .rows, .flags[].key]]')" \
		'[["src/app.c","renamed",0,0,0,0],[".envrc","added",1,0,1,2,"autorun"],["a.txt","modified",2,2,2,12],["dos.txt","modified",1,1,1,3]]'
	equal "$(of_review '[.held[] | [.path, .text, .releasable]]')" \
		'[[".git/hooks/pre-commit","git hook",false],["logo.png","binary file",true],["loose.txt","untracked",true]]'
	review fix "\"select\": {\"include\": $(of_review '[.held[].key]')}"
	equal "$(of_review '[.files[].released // empty], [.held[].path]')" $'["binary file","untracked"]\n[".git/hooks/pre-commit"]'
	in_box fix 'echo later | tee a.txt >logo.png'
	equal "$(ask hunks '{files: [id("a.txt")]}' '.files[0].hunks[] | .header, .lines[]')" "$expected"
	equal "$(ask hunks '{files: [id("dos.txt")]}' '.files[0].hunks[0].lines')" '[" one","-two","+2"]'
	equal "$(ask lines '{file: id("a.txt"), side: "new", from: 18, count: 9}' .lines)" '["18","19b","20"]'
	equal "$(ask image '{file: id("logo.png"), side: "new"}' .url)" "data:image/png;base64,$(printf '\x89PNG\0new' | base64)"
	equal "$(ask image '{file: id("logo.png"), side: "old"}' .url)" "data:image/png;base64,$(base64 logo.png)"
	ask close '{}'
	has "$(refusal hunks "$(about_review '{review, files: []}')")" 'closed: '
}

@test "a review goes commit by commit, turn by turn, against another attempt and over several roots" {
	thorough
	git init -q ~/lib
	git -C ~/lib commit -q --allow-empty -m Start
	box new -q fix --agent fake --with ~/lib --prompt 'echo x >>a.txt; git commit -qam First'
	box new -q two --from fix --no-run
	box tell -q fix --wait 'echo y >>a.txt; git commit -qam Second; echo z >>src/main.c; cd ../lib; echo l >l.c; git add l.c'
	review fix '"view": {"kind": "commits"}'
	equal "$(of_review '[.commits[].message], [.steps[] | [.commit != null, .root, .files[].path]]' | paste -sd ' ')" \
		'["First\n","Second\n"] [[true,0,"a.txt"],[true,0,"a.txt"],[false,0,"src/main.c"],[false,1,"../lib/l.c"]]'
	equal "$(ask hunks '{files: [.steps[1].files[0].id]}' '.files[0].hunks[0].lines[-2:]')" '[" x","+y"]'
	review fix '"view": {"kind": "turn", "turn": 1}'
	equal "$(of_review '[.shown, .files[].added]')" '[null,1]'
	review fix '"view": {"kind": "against", "other": "two"}'
	equal "$(of_review '[.files[] | .path, .added]')" '["src/main.c",1,"a.txt",1,"../lib/l.c",1]'
	review fix
	result apply "$(landing '{picks: [{file: id("../lib/l.c")}]}')"
	equal "$(<~/lib/l.c) $(subjects)" 'l First commit'
}

@test "a file that is too large to show is named, and does not count as read" {
	thorough
	try fix 'seq 250001 >big.txt; git add big.txt; echo x >>a.txt'
	review fix
	equal "$(of_review '[.files[].too_large]') $(ask hunks '{files: [.files[].id]}' '[.files[].hunks | length]')" '[false,true] [1,0]'
	ask reviewed '{files: [.files[].id]}'
	equal "$(box diff -q fix --since-review --name-only)" big.txt
}

@test "only a few reviews stay open" {
	thorough
	try fix 'echo x >>a.txt'
	review fix
	oldest=$(about_review '{review, files: []}')
	for _ in {1..7}; do call review '{"box": "fix"}' >/dev/null; done
	result hunks "$oldest"
	for _ in {1..8}; do call review '{"box": "fix"}' >/dev/null; done
	has "$(refusal hunks "$oldest")" 'closed: '
}

@test "comments and viewed files outlast the server, and comments reach the agent once, with their places" {
	try fix 'sed -i 2s/2/two/ a.txt; echo more >>src/main.c'
	box set -q fix --agent plain
	review fix
	ask viewed '{files: [.files[].id], viewed: true}'
	ask comment '{file: id("a.txt"), side: "new", line: 2, end_line: 3, text: "Wy?"}'
	ask comment '{file: id("a.txt"), side: "old", line: 2, text: "Keep <b>this</b>"}'
	ids=$(ask comment '{file: id("src/main.c"), side: "new", line: 0, text: "Never mind"}' '[.comments[].id]')
	has "$(refusal comment "$(about_review '{review, file: id("a.txt"), side: "new", line: 21, text: "x"}')")" 'no such line'
	result edit_comment "$(jq -c '{box: "fix", id: .[0], text: "Why?"}' <<<"$ids")"
	result delete_comments "$(jq -c '{box: "fix", ids: .[2:]}' <<<"$ids")"
	grep -rq 'Keep <b>' "$BOX_HOME"
	run -1 box run fix -- grep -rqs 'Keep <b>' "$HOME"
	ui_stop
	ui_open
	in_box fix 'echo again >>src/main.c'
	review fix
	equal "$(of_review '[.files[].viewed]')" '[false,true]'
	send="{\"box\": \"fix\", \"ids\": $ids, \"message\": \"Nearly.\"}"
	equal "$(result send_comments "$send" '[.delivery, (.comments[].sent != null)]')" '["started",true,true]'
	box wait fix
	has "$(fields fix task)" $'Nearly.\n\nI have reviewed'
	has "$(fields fix task)" $'a.txt:2-3\n> two\n> 3\nWhy?\n\na.txt:2 (as it was before your change)\n> 2\nKeep <b>this</b>'
	has "$(refusal send_comments "$send")" 'none of those'
}

@test "a comment takes a box over, so the MCP client that made it cannot destroy it by force" {
	as_client() {
		printf '{"jsonrpc":"2.0","id":%d,"method":"%s","params":%s}\n' \
			1 initialize '{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"t","version":"1"}}' \
			2 tools/call "{\"name\":\"$1\",\"arguments\":$2}" | box mcp
	}
	printf '#!/bin/sh\nbox run fix -- sh -c "echo x >>a.txt"\n' >~/.config/box/hooks/post-new
	chmod +x ~/.config/box/hooks/post-new
	as_client box_new '{"box":"fix"}'
	review fix
	ask comment '{file: id("a.txt"), side: "new", line: 21, text: "Why?"}'
	has "$(as_client box_destroy '{"box":"fix","force":true}')" 'the user has worked'
}

@test "comments that cannot be sent are kept, and box destroy counts them as work" {
	try fix 'echo x >>a.txt'
	review fix
	ids=$(ask comment '{file: id("a.txt"), side: "new", line: 21, text: "Why?"}' '[.comments[].id]')
	has "$(refusal send_comments "{\"box\": \"fix\", \"ids\": $ids}")" 'the comments are kept'
	equal "$(result comments '{"box": "fix"}' '[.comments[] | .text, .sent]')" '["Why?",null]'
	box apply -y fix
	has "$(box destroy --landed 2>&1)" 'has 1 unsent comment'
	run -1 box destroy fix
	has "$output" "'box ui fix'"
	result delete_comments "{\"box\": \"fix\", \"ids\": $ids}"
	box destroy fix
}

@test "what was read counts as a review, for the command line too, and what was not is asked about" {
	try fix 'echo x >>a.txt; echo y >>src/main.c'
	review fix
	ask reviewed '{files: [id("a.txt")]}'
	equal "$(box diff -q fix --since-review --name-only)" src/main.c
	in_box fix 'echo z >>a.txt'
	review fix '"view": {"kind": "since"}'
	equal "$(ask hunks '{files: [id("a.txt")]}' '.files[0].hunks[0].lines[-2:]')" '[" x","+z"]'
	begin landing apply "$(landing)"
	reply landing false
	heard landing 'any(.notice // "" | contains("did not show what would land in a.txt, src/main.c"))'
	is_clean
	ask reviewed '{files: [.files[].id]}'
	equal "$(result apply "$(landing)" .landed) $(tail -n 1 a.txt)" 'true z'
}

@test "an apply takes hunks, messages and a check, and can be undone" {
	try fix 'sed -i "2s/$/a/; 19s/$/b/" a.txt; git commit -qam Edit; echo y >>src/main.c; echo loose >loose.txt'
	review fix
	result apply "$(landing '{picks: [{file: id("a.txt"), hunks: [1]}], message: "Only one"}')"
	equal "$(subjects -1) $(git diff HEAD~ | grep '^[-+][0-9/y]' | xargs)" 'Only one -19 +19b'
	result undo '{"box": "fix"}'
	review fix
	has "$(refusal apply "$(landing '{picks: [{file: id("a.txt"), hunks: [2]}]}')")" 'no such hunk'
	call apply "$(landing '{check: "echo testing; exit 3"}')" >"$T/failed"
	heard failed 'any(.notice // "" | contains("testing")) and last.error.kind == "failed"'
	equal "$(subjects)" 'First commit'
	messages=$(result apply "$(landing '{dry_run: true}')" '[.messages[] | {key, text: "New \(.text)"}]')
	printf '#!/bin/sh\necho hooked\n' | install /dev/stdin ~/.config/box/hooks/post-apply
	call apply "$(landing "{check: \"grep -q 2a a.txt\", messages: ${messages}[:1]}")" >"$T/landed"
	heard landed 'any(.printed == "hooked\n") and (last.result | .checked and .held == 1)'
	equal "$(subjects -1 HEAD~)" 'New Edit'
	is_clean
}

@test "work lands on a branch, also after some has landed" {
	thorough
	try fix 'echo x >>a.txt; git commit -qam One'
	review fix
	result apply "$(landing '{branch: "topic"}')"
	in_box fix 'echo y >>src/main.c; git commit -qam Two'
	review fix
	result apply "$(landing '{branch: "topic"}')"
	equal "$(subjects topic) $(subjects)" 'Two|One|First commit First commit'
	review fix
	result apply "$(landing)"
	in_box fix 'echo z >>.gitignore; git commit -qam Three'
	review fix
	result apply "$(landing '{branch: "later"}')"
	equal "$(subjects -1 later)" Three
}

@test "a conflict is told apart, and a sync hands it to the agent" {
	thorough
	try fix 'sed -i 1cbox a.txt; git commit -qam Box'
	box set -q fix --agent plain
	sed -i 1cuser a.txt
	commit_all User
	review fix
	has "$(refusal apply "$(landing)")" "conflict: cannot apply 'fix': a.txt changed in both"
	equal "$(result sync '{"box": "fix", "resolve": true}' '[.handed_over, (.conflicts | length)]')" '[true,1]'
	box wait fix
	has "$(fields fix task)" 'there are conflicts'
}

@test "names and text that are not UTF-8 are spelled out, and survive the round trip" {
	try fix 'printf "caf\xe9 \e[2J\xe2\x80\xae\n" | tee "$(printf "n\xff\n*")" >"$(printf "n\xfe\n*")"'
	review fix
	equal "$(of_review '[.held[].path]')" '["n<FE>^J*","n<FF>^J*"]'
	select=$(of_review '{include: [.held[1].key]}')
	review fix "\"select\": $select"
	equal "$(ask hunks '{files: [.files[].id]}' '.files[].hunks[].lines[]')" '+caf<E9> ^[[2J<U+202E>'
	equal "$(ask comment '{file: .files[0].id, side: "new", line: 1, text: "?"}' '.comments[0].key')" "$(of_review '.files[0].key')"
	result apply "$(landing "{select: $select, picks: [{file: .files[0].id, hunks: [0]}]}")"
	equal "$(cat n*)" $'caf\xe9 \e[2J\xe2\x80\xae'
	[[ -e $'n\xff\n*' ]]
}

@test "output, programs and connections come live, and a refused host is allowed at once" {
	thorough
	box new -q fix --no-run --net allow --audit
	box run -q -d fix -- sh -c "printf 'one \033[31m<b>\033[m\n'; curl -s http://refused.invalid; $(until_go fix); echo two"
	begin net log '{"box": "fix", "kind": "connections"}'
	begin programs log '{"box": "fix", "kind": "programs"}'
	begin output log '{"box": "fix", "kind": "output"}'
	eventually heard net 'any(.[].update.entries[]?; .verdict == "blocked" and .rule == "refused.invalid")'
	eventually heard programs 'any(.[].update.entries[]?; .argv[0] == "curl" and (.text | contains("curl -s")))'
	eventually heard output 'map(.update.text) | add | startswith("one <b>\n")'
	result allow '{"box": "fix", "hosts": ["refused.invalid"]}'
	equal "$(box status fix --json | jq -c .protections.allow)" '["refused.invalid"]'
	go fix
	wait "$CALL_PID"
	heard output '(map(.update.text) | add | endswith("two\n")) and last.result == {}'
}

@test "rules are listed from the table of options, set and taken back, with no variable's value" {
	thorough
	try fix true --env API=hunter2
	changes='[{"name": "hide", "value": "src"}, {"name": "deny", "value": "a.example"}, {"name": "audit", "value": "true"}]'
	rules=$(result set "{\"box\": \"fix\", \"changes\": $changes}")
	lacks "$rules" hunter2
	values='[.rules[] | select(.name | IN("hide", "deny", "audit", "env", "net")) | .values[].text] | sort'
	equal "$(jq -c "($values), .effects[0].moment" <<<"$rules")" "[\"$PROJECT/src\",\"API\",\"a.example\",\"off\",\"true\"]"$'\n"next-start"'
	unset=$(jq -c '[.rules[] | select(.name | IN("hide", "deny", "env")) | .values[] | {unset}]' <<<"$rules")
	equal "$(result set "{\"box\": \"fix\", \"changes\": $unset}" "$values")" '["off","true"]'
	has "$(refusal set '{"box": "fix", "changes": [{"name": "net", "value": "wide"}]}')" "$(box set fix --net wide 2>&1 | sed -n '1s/^box: //p')"
}

@test "no act on a box reaches a later box of its name" {
	thorough
	try fix 'echo x >>a.txt'
	old=$(fields fix id)
	box destroy -qf fix
	try fix 'echo x >>a.txt'
	review fix
	for act in 'stop {}' 'destroy {}' 'undo {}' 'sync {}' 'comments {}' 'tell {message: "hello"}' 'apply {shown}' \
		'allow {hosts: ["example.com"]}' 'deny {hosts: ["example.com"]}' 'set {changes: []}'; do
		has "$(refusal "${act%% *}" "$(of_review "{box, box_id: \"$old\"} + ${act#* }")")" 'another box of that name'
	done
	result stop "{\"box\": \"fix\", \"box_id\": \"$(fields fix id)\"}"

	# Nor does a destroy that has waited, for a hook or for an answer.
	hook=~/.config/box/hooks/pre-destroy
	printf '#!/bin/sh\nrm %s; box destroy -qf fix; box new -q fix --no-run\n' "$hook" >"$hook"
	chmod +x "$hook"
	run -1 box destroy -f fix
	has "$output" 'another box of that name'
	box status fix
}
