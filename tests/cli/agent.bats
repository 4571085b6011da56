#!/usr/bin/env bats
# Agents, through a fake one that is a shell. tests/agents has the real ones.
load common

setup() {
	common_setup
	mkdir -p ~/.fake ~/.local/bin
	printf '#!/bin/sh\n[ $# = 0 ] && echo "fake with no arguments" || exec bash -euc "$@"\n' >~/.local/bin/fake
	chmod +x ~/.local/bin/fake
	PATH=$HOME/.local/bin:$PATH
	cat >~/.config/box/config <<-'EOF'
		[agent fake]
		command = fake
		install = get it somewhere
		env = FAKE_MODE=yolo
		state = ${FAKE_HOME:-~/.fake}
		history = chats
		history-except = chats/bin
		login = auth.json
		login-command = fake 'cat >~/.fake/auth.json'
		login-refuse = runs-programs
		withhold = saved_key
		api = FAKE_AUTH FAKE_URL https://api.example.com
		stored-key = auth.json saved_key
	EOF
}

teardown() {
	[[ -z ${API:-} ]] || kill "$API"
	common_teardown
}

# fake BOX SCRIPT
fake() { box run -q "$1" --agent fake -- "$2"; }

# host_login ACCESS-TOKEN SECONDS-LEFT
host_login() {
	jq -n --arg token "$1" --argjson left "$2" \
		'{oauth: {accessToken: $token, refreshToken: "single-use", expiresAt: ((now + $left) * 1000)}}' \
		>~/.fake/auth.json
}

start_api() {
	"$BOX_TEST_SOURCE/tests/agents/api.py" true "$T/requests" >"$T/port" 3>&- &
	API=$!
	eventually test -s "$T/port"
	FAKE_URL=http://127.0.0.1:$(<"$T/port")
	export FAKE_URL
}

CALL_API='curl -sf --max-time 20 -H "x-api-key: $FAKE_AUTH" -d "{\"model\": \"m\"}" "$FAKE_URL/v1/messages"'

@test "the words after -- are the agent's arguments only with --agent on the same line" {
	run -0 box new -q fix --agent fake -- 'echo $FAKE_MODE'
	equal "$output" yolo
	equal "$(box run fix)" 'fake with no arguments'
	equal "$(box run fix -- echo plain)" plain
	equal "$(jq -sc 'map(select(.event == "run") | .agent)' "$BOX_HOME"/boxes/*/log/events)" '["fake","fake",null]'
	box set fix --agent none
	equal "$(box run fix <<<'echo a shell')" 'a shell'
}

@test "the presets pass the checks that a user's sections get" {
	cat "$BOX_TEST_SOURCE"/src/agent/*.ini >~/.config/box/config
	box new fix --no-run --agent codex
}

@test "a user changes a preset in two lines" {
	printf '[agent claude]\ncommand = printenv IS_SANDBOX\n' >>~/.config/box/config
	equal "$(box new -q fix --agent claude)" 1
}

@test "an agent that is not installed gives 127 and says how to get it" {
	rm ~/.local/bin/fake
	run -127 box new fix --agent fake
	has "$output" 'get it somewhere'
}

@test "an agent and its interpreter, installed in the home, run under --strict and with an empty home" {
	mkdir -p ~/.nvm/v1/{bin,include,lib/node_modules/fake}
	cp /bin/bash ~/.nvm/v1/bin/runtime
	printf '#!/usr/bin/env runtime\ncat ~/.nvm/v1/lib/node_modules/data; ls ~/notes\n' >~/.nvm/v1/lib/node_modules/fake/cli
	chmod +x ~/.nvm/v1/lib/node_modules/fake/cli
	echo 'its own data' >~/.nvm/v1/lib/node_modules/data
	touch ~/notes
	ln -sf ~/.nvm/v1/lib/node_modules/fake/cli ~/.local/bin/fake
	PATH=$HOME/.nvm/v1/bin:$PATH
	box new plain --agent fake
	for option in --strict --home=empty; do
		run -2 box new "in$(tr -d = <<<"$option")" --agent fake "$option"
		has "$output" 'its own data'
	done
}

@test "no box sees an agent's login or history on the host, even with no agent" {
	local secrets=(.claude/.credentials.json .claude.json .claude/projects/other/a.jsonl .claude/history.jsonl
		.codex/auth.json .codex/sessions/a.jsonl .codex/state_5.sqlite .gemini/oauth_creds.json .gemini/tmp/other/chat
		.local/share/opencode/auth.json .local/share/opencode/opencode.db .fake/auth.json moved/auth.json) file
	for file in "${secrets[@]}" .claude/settings.json; do
		mkdir -p "$(dirname ~/"$file")"
		echo '{"projects": "canary"}' >~/"$file"
	done
	export CODEX_HOME=$HOME/moved
	equal "$(grep -rl canary ~ | wc -l)" $((${#secrets[@]} + 1))
	equal "$(box new -q plain -- grep -rl canary "$HOME")" ~/.claude/settings.json
	rm ~/.claude/.credentials.json
	equal "$(box run plain --agent fake -- 'grep -rl canary ~' 2>/dev/null | sort)" "$HOME/.claude/settings.json
$HOME/.fake/auth.json"
}

@test "a box starts with the host's settings, less other projects, plus the preset's answers" {
	echo '{"theme": "dark", "projects": {"/other": {}}}' >~/.claude.json
	box new fix --no-run --agent claude
	run -0 box run fix -- jq -c '[.theme, .hasCompletedOnboarding, (.projects | keys)]' ~/.claude.json
	equal "$output" "[\"dark\",true,[\"$PROJECT\"]]"
	in_box fix 'echo changed >~/new && mv ~/new ~/.claude.json'
	equal "$(box run fix -- cat ~/.claude.json)" changed
}

@test "settings follow the way in which the agent logs in, and the host's stay as they are" {
	mkdir ~/.gemini
	echo '{"theme": "dark"}' >~/.gemini/settings.json
	echo '{"access_token": "a"}' >~/.gemini/oauth_creds.json
	box new fix --no-run --agent gemini
	chosen() { box run fix -- jq -j '.theme, " ", .security.auth.selectedType' ~/.gemini/settings.json; }
	equal "$(GEMINI_API_KEY=key chosen)" 'dark gemini-api-key'
	equal "$(chosen)" 'dark oauth-personal'
	equal "$(<~/.gemini/settings.json)" '{"theme": "dark"}'
}

@test "a borrowed login has no refresh token, is fresh at each run, and never goes back" {
	host_login first 7300
	run -0 box new fix --agent fake -- 'cat ~/.fake/auth.json; echo "{}" >~/.fake/auth.json'
	has "$output" '"accessToken": "first"'
	lacks "$output" single-use
	has "$output" 'expires in 2h'
	has "$output" 'box login fake'
	has "$(<~/.fake/auth.json)" single-use
	host_login second -7300
	run -0 fake fix 'cat ~/.fake/auth.json'
	has "$output" '"accessToken": "second"'
	has "$output" 'expired 2h ago'
}

@test "a login that cannot be stripped is not lent" {
	echo 'refresh = single-use' >~/.fake/auth.json
	run -1 box new fix --agent fake -- 'cat ~/.fake/auth.json'
	has "$output" 'is not a JSON object'
	lacks "$output" single-use
}

@test "sharing an agent's state with --rw never overwrites the host's login" {
	host_login first 7300
	local before
	before=$(fingerprint ~/.fake)
	box new fix --agent fake --rw ~/.fake -- true
	equal "$(fingerprint ~/.fake)" "$before"
}

@test "box login makes a login that boxes share and renew, apart from the host's" {
	host_login host 7300
	box login fake <<<'{"token": "shared"}'
	box new one --no-run
	box new two --no-run --home empty
	has "$(fake one 'cat ~/.fake/auth.json; echo "{\"token\": \"renewed\"}" >~/.fake/auth.json')" shared
	has "$(fake two 'cat ~/.fake/auth.json')" renewed
	has "$(<~/.fake/auth.json)" '"host"'
	run -1 box run one -- cat ~/.fake/auth.json

	run -1 box login fake </dev/null
	has "$output" 'saved no login'
	has "$(fake two 'cat ~/.fake/auth.json')" renewed
}

@test "a shared login that a box has turned into one that runs programs is not used" {
	box login fake <<<'{"token": "shared"}'
	box new one --agent fake -- 'echo "{\"a\": {\"type\": \"runs-programs\"}}" >~/.fake/auth.json'
	run -1 box new two --agent fake -- 'cat ~/.fake/auth.json'
	has "$output" 'not using the shared login'
}

@test "history survives reset and destroy, and belongs to one project" {
	box new fix --agent fake -- 'echo talk >~/.fake/chats/1; touch ~/.fake/other'
	run ! fake fix 'touch ~/.fake/chats/bin/program'
	box reset fix
	equal "$(fake fix 'cat ~/.fake/chats/1; test ! -e ~/.fake/other')" talk
	box destroy -f fix
	equal "$(box new -q next --agent fake --strict -- 'cat ~/.fake/chats/1')" talk
	equal "$(box jail -q --agent fake -- 'cat ~/.fake/chats/1')" talk
	mkdir -p ~/elsewhere/proj
	equal "$(box new -q other ~/elsewhere/proj --agent fake -- 'ls ~/.fake/chats')" bin
	[[ ! -e ~/.fake/chats ]]
}

@test "the API gets the real key, at the host's base URL, and the box a placeholder" {
	start_api
	export FAKE_AUTH=the-real-key
	run -0 box new fix --agent fake --net allow -- "$CALL_API; env; cat /proc/[0-9]*/environ 2>&1 | tr -d '\0'"
	has "$output" 'The task is done.'
	has "$output" FAKE_AUTH=box-placeholder-key
	lacks "$output" the-real-key
	equal "$(jq -r .key "$T/requests")" the-real-key
	run -1 box new -q plain -- printenv FAKE_AUTH
}

@test "a key that the agent has saved on the host goes through the broker too" {
	start_api
	echo '{"saved_key": "the-saved-key"}' >~/.fake/auth.json
	run -0 box new fix --agent fake -- "$CALL_API; cat ~/.fake/auth.json"
	lacks "$output" the-saved-key
	equal "$(jq -r .key "$T/requests")" the-saved-key
}

@test "an agent that joins a live box gets its broker" {
	start_api
	box new -d fix -- sleep 300 3>&-
	FAKE_AUTH=the-real-key fake fix "$CALL_API"
	equal "$(jq -r .key "$T/requests")" the-real-key
}

@test "where no broker can run, box says what becomes of the key" {
	export FAKE_AUTH=the-real-key
	run -1 box new offline --agent fake --net off -- 'printenv FAKE_AUTH'
	has "$output" 'fake gets no FAKE_AUTH'
	run -0 box new -q open --agent fake --net host -- 'printenv FAKE_AUTH'
	has "$output" 'the real FAKE_AUTH is in the box'
	has "$output" the-real-key
	equal "$(box new -q asked --agent fake --env FAKE_AUTH -- 'printenv FAKE_AUTH')" the-real-key
}

@test "changing where a preset keeps its files does not uncover the host's" {
	mkdir -p ~/.claude/projects ~/.codex/sessions ~/.gemini/tmp
	echo canary | tee ~/.claude/projects/a ~/.codex/{sessions/a,history.jsonl,config.toml} ~/.gemini/tmp/a >/dev/null
	printf '[agent claude]\nhistory =\n[agent codex]\nstate = ~/work\n[agent gemini]\nhistory =\n' >~/.config/box/config
	equal "$(box new -q plain -- grep -rl canary "$HOME")" ~/.codex/config.toml
	equal "$(box new -q own --agent gemini --no-run && box run own -- grep -rl canary "$HOME")" ~/.codex/config.toml
}

@test "an agent is warned about exactly when it joins a box that was started without it" {
	box new fix --agent fake -- 'echo talk >~/.fake/chats/1'
	box set fix --agent none
	box run -d fix -- sleep 300 3>&-
	box set fix --agent fake
	run -0 fake fix 'test -d ~/.fake/chats; test ! -e ~/.fake/chats/1'
	has "$output" 'started without fake'
	box stop fix
	box set fix --agent none
	box run -d fix --agent fake -- 'sleep 300' 3>&-
	run -0 fake fix 'cat ~/.fake/chats/1'
	equal "$output" talk
}
