#!/usr/bin/env bats
# The next message, for an agent that is working, waiting in its interface, or gone.
# shellcheck disable=SC2016 # scripts are expanded in the box
load turns

@test "messages to an agent at work are queued, and each gets its own turn and answer, in order" {
	at_work fix
	run -0 box tell fix 'echo 2; false'
	has "$output" "Queued"
	box tell -q fix --wait 'echo 3' >"$T/third" 3>&- &
	eventually shows fix queued 2
	box tell -q fix 'echo 4'
	run -125 box run fix --prompt 'echo beside'
	has "$output" "box tell fix"
	go fix
	box wait fix
	wait $!
	equal "$(<"$T/third") $(fields fix activity answer turns queued)" "3 done|4|4|0"
	has "$(journal prompt)" "first|echo 2; false|echo 3|echo 4"
}

@test "messages that race for an idle box each arrive once" {
	box new -q fix --agent fake --no-run
	for i in {1..5}; do
		box tell -q fix --wait "echo $i" >"$T/answer$i" 3>&- &
		pids+=($!)
	done
	wait "${pids[@]}"
	equal "$(cat "$T"/answer? | xargs)" "1 2 3 4 5"
	equal "$(jq -cs '[length, (map(.conversation) | unique | length)]' "$JOURNAL")" "[5,1]"
}

@test "a stop starts no queued turn and loses none" {
	at_work fix
	box tell fix --wait 'echo 2' >"$T/said" 2>&1 3>&- &
	eventually shows fix queued 1
	run -0 box stop fix
	has "$output" "1 queued message"
	wait $! || has "$(<"$T/said")" "It stays queued"
	equal "$(fields fix state activity queued)" "idle|failed|1"
	run -1 box destroy fix
	has "$output" "has 1 queued message"
	run -0 box destroy --landed
	has "$output" "Kept 'fix'"
	run -0 box tell -q fix --wait 'echo 3'
	has "$(journal prompt)" "first|echo 2|echo 3"
}

@test "a forced reset puts the queue aside with the attempt" {
	at_work fix
	box tell -q fix 'echo 2'
	box reset -qf fix
	equal "$(fields fix state task queued)" "idle|null|0"
	run -0 box restore fix reset-1
	has "$output" "1 queued message came back"
	equal "$(fields fix queued)" 1
	box tell fix --cancel
	box tell fix --wait 'echo 3'
	has "$(journal prompt)" "first|echo 3"
}

@test "a full queue refuses, and a message that cannot start a turn is not left in it" {
	at_work fix
	head -c 102400 /dev/zero | tr '\0' x >"$T/long"
	for _ in {1..10}; do box tell -q fix - <"$T/long"; done
	run -1 box tell fix - <"$T/long"
	has "$output" "queue is full"
	box tell fix --cancel
	box stop -q fix
	mkdir "$T/gone"
	box set -q fix --ro "$T/gone"
	rmdir "$T/gone"
	run ! box tell fix 'echo never'
	equal "$(fields fix activity queued turns)" "failed|0|1"
	run -2 box tell fix
	has "$output" "needs a message"
}

@test "an interface that waits has the message typed into it, less its control characters" {
	at_prompt fix
	equal "$(fields fix state activity turns)" "live|waiting|0"
	run -0 box tell fix --wait $'echo "one\033[201~\r\003\xc2\x9b"\necho é >new; echo two'
	equal "$output" $'one[201~\ntwo'
	equal "$(fields fix activity turns checkpoints)" 'waiting|1|["turn-1"]'
	run -0 box tell fix "# $(head -c 20000 /dev/zero | tr '\0' x)"
	has "$output" "Typed into"
	box wait fix --turn
	equal "$(jq -cs 'map([.once, (.prompt | length)])' "$JOURNAL")" "[[null,37],[null,20002]]"
	box stop -q fix
	equal "$(fields fix activity)" "done"
}

@test "nothing is typed into a question, which wait --turn and the hook tell of" {
	on_wait "echo \"\$BOX_ACTIVITY \$(cat)\" >>$T/heard"
	at_prompt fix
	box tell -q fix "$(until_go ask); echo ASK"
	box tell -q fix 'echo later'
	go ask
	run -0 box wait fix --turn
	has "$output" "asks something"
	equal "$(fields fix activity question queued)" "waiting|May I?|1"
	eventually file_is "$T/heard" "waiting May I?"
	at-terminal raw type:y see:later type:$'\035' -- box attach fix
	box wait fix --turn
	equal "$(fields fix answer question turns)" "later|null|2"
	eventually grep -qx "waiting the key was 'y'" "$T/heard"
}

@test "on a terminal a prompt opens the interface, and a later run opens the same conversation" {
	run -0 at-terminal see:42 'see:fake> ' type:$'echo $((6 * 9))\r' see:54 'see:fake> ' type:$'/quit\r' -- \
		box new fix --agent fake --prompt 'echo $((6 * 7))'
	equal "$(fields fix activity task answer turns)" 'done|echo $((6 * 7))|54|2'
	run -0 at-terminal 'see:fake> ' type:$'echo $((6 * 6))\r' see:36 'see:fake> ' type:$'\035' -- box run fix
	run -0 box tell fix --wait 'echo detached'
	equal "$(journal once)" "null|null|null|null"
	equal "$(jq -s 'map(.conversation) | unique | length' "$JOURNAL")" 1
}

@test "a message that was on its way when the watcher was killed is kept, and not sent twice" {
	at_prompt fix
	agent=$(pgrep -f "$HOME/bin/fake-agent")
	touch "$JOURNAL.hold"
	box tell -q fix 'echo unsure' 3>&- &
	eventually shows fix activity working
	kill -9 "$(watchers)"
	kill -9 "$agent"
	wait $!
	run -137 box wait fix
	rm "$JOURNAL.hold"
	run -0 box tell fix --wait 'echo next'
	has "$output" "is not sent again"
	equal "$(cat "$BOX_HOME"/boxes/*/turns/unsure-*) $(journal prompt)" "echo unsure echo next"
}

@test "sync -f --resolve reaches an agent that it has had to stop" {
	box new -q fix --agent fake -d --prompt "echo box >a.txt; git commit -qam box; touch $SHARED/ready; sleep 600"
	eventually test -e "$SHARED/ready"
	echo host >a.txt
	git commit -qam host
	run -0 box sync fix -f --resolve
	has "$output" "Started a turn"
	eventually has_begun 2
	has "$(journal prompt)" "there are conflicts"
}

@test "tell and wait say that the watcher was killed, and the message is kept" {
	at_prompt fix
	kill -9 "$(watchers)"
	eventually no_watchers
	run -0 box tell fix 'echo kept'
	has "$output" "watcher of 'fix' was killed"
	run -125 box wait fix --turn --timeout 20
	has "$output" "box stop fix"
	box stop -q fix
	box tell -q fix --wait 'echo next'
	equal "$(journal prompt)" "echo kept|echo next"
}

@test "a message whose arrival could not be recorded is not sent twice" {
	((EUID)) || skip "root can write to any directory"
	at_prompt fix
	touch "$JOURNAL.hold"
	box tell -q fix "$(until_go on)" 3>&- &
	eventually shows fix activity working
	chmod u-w "$BOX_HOME"/boxes/*/turns
	rm "$JOURNAL.hold"
	eventually has_begun 1
	chmod u+w "$BOX_HOME"/boxes/*/turns
	go on
	wait $!
	box wait fix --turn
	equal "$(wc -l <"$JOURNAL") $(fields fix turns queued)" "1 1|0"
}

@test "the text of a message that an interface swallows is kept" {
	cat >>~/.config/box/config <<-EOF
		[agent deaf]
		command = sh -c 'stty raw; /run/box/report ready </dev/null; exec cat >/dev/null'
		reports = ready start end
	EOF
	box new -q fix --agent deaf -d
	box wait fix --turn
	run -1 box tell fix --wait '/usr/bin/thing is broken'
	has "$output" "began no turn"
	equal "$(cat "$(box log fix | sed -n 's/.*its text is in //p')")" "/usr/bin/thing is broken"
}

@test "an answer that is cut says so, and where the rest is" {
	box new -q fix --agent fake --no-run
	box tell fix --wait 'echo START; seq 20000' >/dev/null 2>"$T/said"
	has "$(<"$T/said")" "box log fix --output"
	box log fix --output | grep ^START
}

@test "a turn whose start cannot be saved says what before-turn-N will lack" {
	box new -q fix --agent fake --no-run
	box run fix -- mkdir -p "$(printf 'd/%.0s' {1..205})"
	run -0 box tell fix --wait 'rm -r d'
	has "$output" "'before-turn-1' will lack"
}

@test "a conversation in the home comes back with its reset, and a fork says that it has none" {
	cat >>~/.config/box/config <<-'EOF'
		[agent homely]
		command = sh -c '[ $0 = first ] || cat ~/talk || exit 9; echo "$1" >>~/talk'
		first-turn = first {prompt}
		next-turn = next {prompt}
	EOF
	box new -q fix --agent homely --prompt one
	run -0 box new fork --from fix --prompt other
	has "$output" "starts a new conversation in 'fork'"
	box reset -q fix
	box restore -q fix reset-1
	run -0 box tell -q fix --wait two
	equal "$output" one
}

@test "a message is kept if the agent fails before it has begun a turn, and only then" {
	box new -q fix --agent fake --no-run
	run -1 box tell fix --wait 'false'
	printf '#!/bin/sh\necho "Not logged in" >&2; exit 3\n' >~/bin/fake-agent
	box tell -q fix 'a long thought'
	run -3 box wait fix --turn
	has "$output" "may not have reached the agent"
	equal "$(cat "$BOX_HOME"/boxes/*/turns/unsure-*)" "a long thought"
}
