#!/usr/bin/env bats
# The agent's side of turns: its arguments, the reporter, the note and a fork's copy. tests/agents has the real agents.
load common

setup() {
	common_setup
	mkdir ~/bin
	PATH=$HOME/bin:$PATH
}

# agent KEY-LINE...: defines the agent `mine`.
agent() { printf '%s\n' '[box]' 'net = off' '[agent mine]' "$@" >~/.config/box/config; }
# program NAME SCRIPT
program() { printf '#!/bin/bash\n%s\n' "$2" >~/bin/"$1" && chmod +x ~/bin/"$1"; }
field() { box status "$1" --json | jq -r ".$2"; }
turn() { box run -q "$1" --prompt "${@:2}"; }

@test "a prompt stays one word of text, whatever it looks like" {
	agent "command = printf '[%s]'" 'first-turn = run {args} {prompt}' 'next-turn = -- {prompt}' 'model = -m {model}'
	equal "$(box new -q fix --agent mine --model big --prompt='--help {model} $x' -- extra)" \
		'[run][-m][big][extra][ --help {model} $x]'
	equal "$(box run -q fix --prompt=--help)" '[-m][big][--][--help]'
	equal "$(box run -q fix --prompt-file - <<<-)" '[-m][big][--][ -]'
	equal "$(box new -q file --agent mine --prompt @a.txt)" '[run][ @a.txt]'
}

@test "a key that is missing or wrong is named" {
	agent 'command = true'
	run ! box new fix --agent mine --prompt text
	has "$output" "'first-turn = --print {prompt}' under [agent mine]"
	agent 'command = true' 'first-turn = --print'
	run ! box new fix2 --agent mine --prompt text
	has "$output" 'say where the prompt goes'
	agent 'command = true' 'reports = stop'
	run ! box new fix3 --agent mine
	has "$output" "'stop' is none of"
}

@test "the answer and the id are found in JSON, on lines or as one object" {
	agent 'command = bash -c' 'first-turn = {prompt}' 'next-turn = {prompt} {conversation}' \
		'answer-field = result.text' 'conversation-field = id'
	box new -q fix --agent mine --prompt \
		'echo "{\"id\": \"c1\"}"; echo noise; jq -nc "{result: {text: \"old\"}}, {result: {text: \"new\"}}, {}"'
	equal "$(field fix answer)" new
	turn fix 'jq -n --arg id "$0" "{result: {text: \$id}}"'
	equal "$(field fix answer)" c1
}

@test "the status and the end of a long answer get through, though something keeps the output open" {
	agent 'command = bash -c' 'first-turn = {prompt}' 'next-turn = {prompt}'
	run -3 box new -q fix --agent mine --prompt 'sleep 600 2>&- & printf "é%.0s" {1..40000}; printf "\0\377the end"; exit 3'
	box status fix --json | jq -e '.answer | startswith("é") and endswith("the end") and utf8bytelength <= 65536'
	agent 'command = no-such-agent' 'first-turn = {prompt}'
	run -127 box new -q gone --agent mine --prompt text
	has "$output" no-such-agent
}

@test "a hook's answer beats the output, and an agent that the agent starts reports nothing" {
	program hook 'jq -nc "$1" >/tmp/payload && exec /run/box/report hook </tmp/payload'
	program mine '
		hook "{hook_event_name: \"UserPromptSubmit\", session_id: \"outer\", prompt: \"p\"}"
		hook "{hook_event_name: \"Stop\", session_id: \"outer\", last_assistant_message: \"mine in $2\"}"
		bash -c "hook '\''{hook_event_name: \"Stop\", session_id: \"inner\", last_assistant_message: \"no\"}'\''; true"
		hook "{hook_event_name: \"Unknown\"}"
		! /run/box/report hook <<<nonsense && echo chatter'
	agent 'command = mine' 'first-turn = {prompt} none' 'next-turn = {prompt} {conversation}'
	run -0 box new -q fix --agent mine --prompt one
	has "$output" 'not a JSON object'
	equal "$(field fix answer)" 'mine in none'
	turn fix two
	equal "$(field fix answer)" 'mine in outer'
}

@test "a fork has the conversation as it was, in files of its own, and follows no link to copy it" {
	program mine 'cd ~/.mine/chats && echo "$2 in $1" >>"$1.jsonl" && sed "s/$1/ID/" "$1.jsonl" | xargs
		ln -sfn ~/outside "$1.link"; ln -sf ~/outside/secret "$1.txt"'
	agent 'command = mine' 'state = ~/.mine' 'history = chats' 'first-turn = {conversation} {prompt}' \
		'next-turn = {conversation} {prompt}'
	mkdir ~/outside
	echo canary >~/outside/secret
	box new -q fix --agent mine --prompt one
	box new -q sibling --agent mine --prompt other
	box new -q fork --from fix --no-run
	equal "$(turn fix two)" 'one in ID two in ID'
	equal "$(turn fork forked)" 'one in ID forked in ID'
	equal "$(turn fix three)" 'one in ID two in ID three in ID'
	run -1 grep -r canary "$BOX_HOME/agents"
	equal "$(ls ~/outside)" secret
}

@test "the note is true of the sandbox's options, and is not in the project" {
	agent 'command = cat /run/box/agent/note.md'
	mkdir ~/data ~/$'odd\n- name'
	run -0 box new -q fix --agent mine --allow example.com --net allow --rw ~/data --hide ~/$'odd\n- name'
	has "$output" 'box allow fix HOST`'
	has "$output" 'Allowed: "example.com".'
	has "$output" "unreviewed: \"$HOME/data\"."
	has "$output" 'odd\n- name"'
	has "$output" 'Commit your work'
	equal "$(box diff fix --json | jq '.changes | length')" 0
	run -0 box new -q bare --agent mine --home empty
	has "$output" 'There is no network.'
	has "$output" 'started empty'
	lacks "$output" unreviewed
	run -0 box jail --agent mine
	has "$output" 'reaches the user at once'
	lacks "$output" 'box apply'
}

@test "the hooks' variables keep the user's own values, and their files stay out of what is shared" {
	agent 'command = printenv LIST CONFIG' 'hook-env = LIST=/ours: CONFIG='\''{"plugin": ["ours"]}'\' \
		'hook-file = ~/.mine/hooks.json {hooks}'
	equal "$(box new -q fix --agent mine | xargs -d '\n')" '/ours {"plugin": ["ours"]}'
	equal "$(LIST=/own CONFIG='{"plugin": ["own"], "apiKey": "sk-0123456789abcdef0123"}' box run -q fix | xargs -d '\n')" \
		'/ours:/own {"plugin":["own","ours"]}'
	in_box fix 'test -e ~/.mine/hooks.json'
	lacks "$(box diff fix --home)" hooks.json
	mkdir ~/.mine
	run -0 box new shared --agent mine --rw ~/.mine
	has "$output" 'cannot report its turns'
	[[ ! -e ~/.mine/hooks.json ]]
}
