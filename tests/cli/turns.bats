#!/usr/bin/env bats
# Prompts, the record of turns, and waiting for them.
# shellcheck disable=SC2016 # scripts are expanded in the box
load turns

@test "a prompt gives one turn, whose answer is printed and recorded, and the next goes on from it" {
	box new -q fix --agent fake --no-run
	equal "$(fields fix activity task answer turns)" "null|null|null|0"
	cd src
	run -0 box run fix --prompt 'echo one >../one; echo Made it.' --model big
	equal "$output" "Made it."
	equal "$(fields fix activity task answer turns model)" "done|echo one >../one; echo Made it.|Made it.|1|big"
	cd "$PROJECT"
	run -0 box tell fix --wait 'echo two >../two; echo Again.'
	equal "$output" "Again."
	first=$(jq -rs '.[0].conversation' "$JOURNAL")
	equal "$(journal resume) $(journal model) $(journal dir)" "null|$first big|big $PROJECT/src|$PROJECT/src"
	equal "$(box ls --json | jq -c '.[0] | [.activity, .task[:8], .answer, .turns]')" '["done","echo one","Again.",2]'
	equal "$(box diff fix -u --turn 2 --name-status 2>/dev/null)" $'A\ttwo'
	eventually no_watchers
}

@test "an agent that knows nothing of box answers on its standard output" {
	run -0 box new -q fix --agent plain --prompt 'a b; $(c) {model}'
	equal "$output" 'first|a b; $(c) {model}|'
	run -0 box tell --wait - <<<more
	equal "$output" "next|more|"
	equal "$(fields fix activity answer turns)" "done|next|more||2"
}

@test "each box has its own conversation, which a reset puts aside and a restore brings back" {
	box new -q one --agent fake --model big --prompt 'echo 1'
	box new -q two --agent fake --prompt 'echo 2'
	first=$(jq -rs '.[0].conversation' "$JOURNAL")
	box tell one --wait true
	box reset -q one
	equal "$(fields one task answer model)" "null|null|big"
	box tell one --wait 'echo afresh'
	box restore -q one reset-1
	equal "$(fields one task answer)" "echo 1|1"
	box tell one --wait true
	box run one --new-conversation --prompt true
	equal "$(journal resume)" "null|null|$first|null|$first|null"
}

@test "a fork goes on from a copy of the conversation" {
	echo $'[agent fake]\nfork = --fork' >>~/.config/box/config
	box new -q one --agent fake --model big --prompt 'echo 1'
	box new -q two --from one
	equal "$(fields two activity task answer turns)" "null|echo 1|null|0"
	box tell two --wait 'echo 2'
	equal "$(journal fork) $(journal model) $(fields two task)" "null|true big|big echo 2"
	equal "$(jq -s '.[0].conversation == .[1].resume' "$JOURNAL")" true
}

@test "a prompt file is read as people save it, and what is no text is refused before a box is made" {
	printf '\xef\xbb\xbf-é\r\n\033[2J\r\n' >"$T/saved"
	run -0 box new -q fix --agent plain --prompt-file "$T/saved"
	equal "$(box status fix --json | jq -c .task)" '"-é\n\u001b[2J"'
	equal "$output" $'first| -é\n\033[2J|'
	iconv -t UTF-16 "$T/saved" >"$T/wide"
	head -c 102401 /dev/zero | tr '\0' x >"$T/huge"
	printf 'a\n\0' >"$T/nul"
	echo >"$T/empty"
	for case in 'wide:save it as UTF-8' 'huge:longer than 100 KiB' 'nul:line 2 has the byte 0x00' 'empty:is empty'; do
		run -2 box new bad --agent plain --prompt-file "$T/${case%%:*}"
		has "$output" "${case#*:}"
	done
	run -2 box new bad --prompt hello
	has "$output" "--agent claude"
	run ! box new bad --agent plain --model big --prompt hello
	has "$output" "how to choose a model"
	run -2 box new bad --agent fake --model=--evil
	run -2 box new bad --agent fake --no-run --prompt hello
	run -2 box run fix --prompt a --prompt-file "$T/saved"
	equal "$(box ls --names)" fix
	truncate -s -1 "$T/huge"
	equal "$(box run fix --prompt-file - <"$T/huge" | wc -c)" $((102400 + 6))
}

@test "ls and status show the agent's words as text" {
	box new -q fix --agent fake --prompt $'printf "\\033]0;title\\007one\\ntwo" # \033[2J' >/dev/null
	run -0 box ls
	has "${lines[0]}" "ACTIVITY"
	has "${lines[1]}" " done "
	equal "${#lines[@]}" 2
	lacks "$output" $'\033'
	run -0 box status fix
	has "$output" "title"
	has "$output" $'\n             two'
	lacks "$output" $'\033'
}

@test "a turn that fails shows as failed, and wait gives its status" {
	box new -q fix --agent fake -d --prompt 'echo no; exit 3'
	run -3 box wait fix --turn
	equal "$(fields fix activity answer turns)" "failed|no|1"
	run -4 box tell fix --wait 'exit 4'
	has "$output" "failed with status 4"
}

@test "wait --any names the first box to finish, and --timeout gives up" {
	at_work slow
	at_work quick
	run -124 box wait slow quick --any --turn --timeout 1
	go quick
	run -0 --separate-stderr box wait slow quick --any --turn
	equal "$output" quick
	run -0 --separate-stderr box wait slow quick --any
	equal "$output" quick
	equal "$(fields slow activity)" working
}

@test "wait --turn does not wait for other commands, which need no watcher" {
	box new -q fix -d -- sleep infinity
	no_watchers
	equal "$(fields fix activity turns)" "working|0"
	run -124 box wait fix --turn --timeout 1
	box run fix --agent fake --prompt 'echo joined'
	run -0 box wait fix --turn
	equal "$(fields fix state activity answer)" "live|done|joined"
}

@test "a strict box reports its turns too" {
	box new -q fix --agent fake --strict --env JOURNAL --prompt 'echo strict'
	equal "$(fields fix activity answer)" "done|strict"
}

@test "a box whose processes were all killed is not working for ever" {
	at_work fix
	box tell -q fix 'echo kept'
	kill -9 "$(watchers)"
	eventually no_watchers
	run -125 box run fix --prompt 'echo second agent'
	kill -9 "$(tr -d ' ' <"$(echo "$BOX_HOME"/boxes/*/run/live)")"
	run -137 box wait fix --turn
	equal "$(fields fix activity turns queued)" "failed|1|1"
	run -0 box tell -q fix --wait 'echo last'
	equal "$(jq -rs 'map(.conversation) | unique | length' "$JOURNAL") $(fields fix turns)" "1 3"
}

@test "the hook on-wait gets the activity and the answer, and holds nothing up" {
	on_wait "echo \"\$BOX_NAME \$BOX_ACTIVITY \$(cat)\" >>$T/heard; $(until_go hook); echo >>$T/ended"
	box new -q fix --agent fake --prompt 'echo all good'
	eventually file_is "$T/heard" "fix done all good"
	run -1 box tell fix --wait 'echo bad; false'
	eventually file_is "$T/heard" $'fix done all good\nfix failed bad'
	box destroy -f fix
	go hook
	eventually awk 'END { exit NR != 2 }' "$T/ended"
}

@test "the sample hook passes on the answer as plain text, and a hook that fails is logged" {
	cp "$BOX_TEST_SOURCE/hooks/on-wait.notify" ~/.config/box/hooks/on-wait
	printf '#!/bin/sh\nprintf "%%s|" "$@" >%s; exit 9\n' "$T/heard" >~/bin/notify-send
	chmod +x ~/bin/notify-send
	PATH=~/bin:$PATH box new -q fix --agent fake --prompt 'printf -- "-u <b>é</b>\n\033&"'
	eventually file_is "$T/heard" '--app-name=box|--|fix is done|-u &lt;b&gt;é&lt;/b&gt; &amp;|'
	eventually sh -c 'box log fix | grep -q "on-wait hook failed with status 9"'
}

@test "events that are malformed, oversized or name no fit conversation change nothing" {
	cat >~/bin/forge <<-'EOF'
		#!/usr/bin/python3 -IS
		import contextlib, json, os, socket
		def end(**fields): return json.dumps({"event": "end", **fields}).encode() + b"\n"
		for line in (end(text="é" * 40000, conversation="--evil"), end(conversation="../x"), end(text="x" * 600000), b"[" * 9999 + b"\n", b"\xff\n", b""):
		    with socket.socket(socket.AF_UNIX) as s, contextlib.suppress(ConnectionError):
		        s.connect(os.environ["BOX_TURN_SOCKET"])
		        s.sendall(line)
		        s.shutdown(socket.SHUT_WR)
		        s.recv(1)
	EOF
	chmod +x ~/bin/forge
	box new -q fix --agent fake -d --prompt "forge=\$(~/bin/forge); touch $SHARED/forged; sleep infinity"
	eventually test -e "$SHARED/forged"
	equal "$(box status fix --json | jq -c '[.activity, .turns, (.answer | utf8bytelength)]')" '["working",0,65536]'
	box stop -q fix
	box tell fix --wait true
	equal "$(jq -s '.[0].conversation == .[1].resume' "$JOURNAL")" true
}

@test "sync --resolve hands a conflict to the agent, and only a conflict" {
	box new -q fix --agent plain --no-run
	in_box fix 'sed -i 1s/.*/box/ a.txt; git commit -qam Box'
	box sync -q fix --resolve
	equal "$(fields fix turns queued)" "0|0"
	sed -i '1s/.*/host/' a.txt
	commit_all Host
	box sync -q fix --resolve
	box wait fix --turn
	has "$(fields fix answer)" "a.txt"
	box new -q bare --no-run
	run -1 box sync bare --resolve
	has "$output" "has no agent"
	equal "$(fields bare checkpoints)" "[]"
}

@test "the rules for programs hold in a turn, which is reported all the same" {
	box doctor --json | jq -e '.features[] | select(.name == "allow-exec").available' || skip 'the kernel has no Landlock'
	box new -q fix --agent fake --no-run --allow-exec /usr --allow-exec /bin --allow-exec ~/bin --deny-exec uname
	run -0 box run fix --prompt 'uname 2>/dev/null || echo Refused.'
	has "$output" 'forbidden by --deny-exec uname'
	equal "$(fields fix activity answer turns)" "done|Refused.|1"
}
