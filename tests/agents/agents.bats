#!/usr/bin/env bats
# The real agents, through tests/agents/run.
load common

# does_the_task [OPTION...]
does_the_task() {
	run -0 box new fix --agent "$AGENT" --timeout 200 "$@" -- "${START[@]}" 'the first prompt'
	has "$output" 'The task is done.'
	equal "$(keys_received)" "$KEY"

	in_box fix 'grep -aq box-placeholder-key ~/seen'
	run -1 box run fix -- grep -rlsaFf - "$HOME" /tmp <<<"$KEY"
	mkdir -p "$BOX_HOME/agents"
	run -1 grep -rlsaF "$KEY" "$BOX_HOME/agents" "$BOX_HOME"/boxes/*/log "$BOX_HOME/box.db"

	run -1 grep -q 'by the agent' a.txt
	box apply fix
	equal "$(tail -n 1 a.txt)" 'by the agent'
	equal "$(git log -1 --format=%s)" 'Edit by the agent'
	equal "$(git status --porcelain)" ''
}

resumes_in_the_next_box() {
	box destroy -f fix
	: >"$T/requests"
	box new next --agent "$AGENT" --timeout 200 --net allow -- "${RESUME[@]}" 'the second prompt'
	grep 'the second prompt' "$T/requests" | grep -q 'the first prompt' || fail "the conversation was lost"
}

whole_cycle() {
	use "$1"
	does_the_task --net allow
	resumes_in_the_next_box
}

under_strict() {
	only_in_pass user 'root only differs in how the agent starts'
	use "$1"
	does_the_task --strict
}

@test "claude edits and commits without seeing its key, and the next box resumes" { whole_cycle claude; }
@test "codex edits and commits without seeing its key, and the next box resumes" { whole_cycle codex; }
@test "gemini edits and commits without seeing its key, and the next box resumes" { whole_cycle gemini; }
@test "opencode edits and commits without seeing its key, and the next box resumes" { whole_cycle opencode; }
@test "copilot edits and commits without seeing its key, and the next box resumes" { whole_cycle copilot; }
@test "pi edits and commits without seeing its key, and the next box resumes" { whole_cycle pi; }
@test "qwen edits and commits without seeing its key, and the next box resumes" { whole_cycle qwen; }
@test "kilo edits and commits without seeing its key, and the next box resumes" { whole_cycle kilo; }

@test "crush edits and commits without seeing its key" {
	use crush
	does_the_task --net allow
}

@test "claude works under --strict" { under_strict claude; }
@test "codex works under --strict" { under_strict codex; }
@test "gemini works under --strict" { under_strict gemini; }
@test "opencode works under --strict" { under_strict opencode; }
@test "copilot works under --strict" { under_strict copilot; }
@test "pi works under --strict" { under_strict pi; }
@test "qwen works under --strict" { under_strict qwen; }

@test "opencode works with an OpenAI key too" {
	only_in_pass user 'root only differs in how the agent starts'
	use codex
	AGENT=opencode START=(run)
	does_the_task --net allow
}

# as_on_the_host PATH: with its own settings, the agent sends $KEY below PATH, on the host and from a box alike.
as_on_the_host() {
	timeout 100 "$AGENT" "${START[@]}" 'a prompt' </dev/null || true
	has "$(<"$T/sent")" "$1"
	equal "$(cut -d ' ' -f 2- "$T/sent" | sort -u)" "$KEY"
	mv "$T/sent" "$T/sent-by-host"
	run box new fix --agent "$AGENT" --timeout 100 -- "${START[@]}" 'a prompt'
	equal "$(sort -u "$T/sent")" "$(sort -u "$T/sent-by-host")"
	run -1 box run fix -- sh -c 'env | grep -F "$0"' "$KEY"
}

# own_settings AGENT: the usual variables hold another key and URL, and $OWN is an API that notes what it gets.
own_settings() {
	only_in_pass user 'root only differs in how the agent starts'
	KEY=sk-other use "$1"
	kill "$API"
	python3 "$BATS_TEST_DIRNAME/echo.py" "$T/sent" >"$T/own-port" 3>&- &
	API=$!
	eventually test -s "$T/own-port"
	OWN=http://127.0.0.1:$(<"$T/own-port")/own
	mkdir -p ~/.claude ~/.codex ~/.gemini ~/.config/opencode
}

@test "own settings: claude's env" {
	own_settings claude
	unset ANTHROPIC_API_KEY
	echo '{"primaryApiKey": "sk-saved"}' >~/.claude.json
	echo "{\"env\": {\"ANTHROPIC_BASE_URL\": \"$OWN\", \"ANTHROPIC_AUTH_TOKEN\": \"$KEY\"}}" >~/.claude/settings.json
	as_on_the_host /own/v1/messages
}

@test "own settings: claude's apiKeyHelper" {
	own_settings claude
	unset ANTHROPIC_API_KEY
	export ANTHROPIC_BASE_URL=$OWN HELPER_TOKEN=$KEY
	echo '{"apiKeyHelper": "printenv HELPER_TOKEN"}' >~/.claude/settings.json
	as_on_the_host /own/v1/messages
}

@test "own settings: codex's profile and -c" {
	own_settings codex
	export CORP=$KEY
	printf '[model_providers.corp]\nname = "Corp"\nbase_url = "%s"\nenv_key = "CORP"\n' "$URL" >~/.codex/config.toml
	echo 'model_provider = "corp"' >~/.codex/work.config.toml
	START=(exec -p work -c "model_providers.corp.base_url=$OWN")
	as_on_the_host /own/responses
}

@test "own settings: gemini's .env" {
	own_settings gemini
	unset GEMINI_API_KEY GOOGLE_GEMINI_BASE_URL
	export GEMINI_CLI_TRUST_WORKSPACE=true
	printf 'GEMINI_API_KEY=%s\nGOOGLE_GEMINI_BASE_URL=%s\n' "$KEY" "$OWN" >~/.gemini/.env
	echo '{"security": {"auth": {"selectedType": "gemini-api-key"}}}' >~/.gemini/settings.json
	as_on_the_host /own/v1beta
}

@test "own settings: opencode's baseURL" {
	own_settings opencode
	export CORP=$KEY
	echo "{\"provider\": {\"anthropic\": {\"options\": {\"baseURL\": \"$OWN\", \"apiKey\": \"{env:CORP}\"}}}}" \
		>~/.config/opencode/opencode.json
	as_on_the_host /own/messages
}

@test "own settings: kilo's baseURL" {
	own_settings kilo
	export CORP=$KEY
	echo "{\"provider\": {\"anthropic\": {\"options\": {\"baseURL\": \"$OWN\", \"apiKey\": \"{env:CORP}\"}}}}" \
		>~/.config/kilo/kilo.jsonc
	as_on_the_host /own/messages
}

@test "own settings: pi's models.json" {
	own_settings pi
	jq -n --arg url "$OWN" --arg key "$KEY" \
		'{providers: {corp: {baseUrl: $url, apiKey: $key, api: "openai-completions", models: [{id: "m"}]}}}' \
		>~/.pi/agent/models.json
	START=(--model corp/m -p)
	as_on_the_host /own/chat/completions
}

@test "own settings: qwen's modelProviders" {
	own_settings qwen
	mkdir ~/.qwen
	jq -n --arg url "$OWN" --arg key "$KEY" '{security: {auth: {selectedType: "openai"}}, model: {name: "m"},
		env: {CORP_KEY: $key}, modelProviders: {openai: [{id: "m", baseUrl: $url, envKey: "CORP_KEY"}]}}' >~/.qwen/settings.json
	as_on_the_host /own/chat/completions
}

@test "opencode works in a box that was live before it came" {
	use opencode
	box new -d fix -- sleep 300 3>&-
	run -0 box run fix --agent opencode --timeout 200 -- run 'a prompt'
	has "$output" 'The task is done.'
}

@test "claude works with a borrowed login" {
	mkdir ~/.claude
	jq -n '{claudeAiOauth: {accessToken: "the-access-token", refreshToken: "the-refresh-token",
		expiresAt: ((now + 7300) * 1000 | floor), scopes: ["user:inference"]}}' >~/.claude/.credentials.json
	ANTHROPIC_BASE_URL=$URL run -0 box new fix --agent claude --host-port "$PORT" -- -p 'a prompt'
	has "$output" 'expires in 2h'
	equal "$(keys_received)" the-access-token
	run -1 box run fix -- grep -rlsF the-refresh-token "$HOME"
}

@test "pi works with a borrowed login" {
	use pi
	unset ANTHROPIC_API_KEY
	jq -n '{anthropic: {type: "oauth", access: "the-access-token", refresh: "the-refresh-token",
		expires: ((now + 7300) * 1000 | floor)}}' >~/.pi/agent/auth.json
	run -0 box new fix --agent pi --host-port "$PORT" --timeout 200 -- -p 'a prompt'
	has "$output" 'expires in 2h'
	equal "$(keys_received)" the-access-token
	run -1 box run fix -- grep -rlsF the-refresh-token "$HOME"
}

@test "codex accepts a borrowed login" {
	local token
	token=e30.$(jq -jnc '{exp: (now + 7300 | floor)}' | basenc -w0 --base64url | tr -d =).signature
	mkdir ~/.codex
	jq -n --arg token "$token" '{OPENAI_API_KEY: null, last_refresh: (now | todate),
		tokens: {id_token: $token, access_token: $token, refresh_token: "the-refresh-token"}}' >~/.codex/auth.json
	run -0 box new fix --agent codex -- login status
	has "$output" 'expires in 2h'
	has "$output" 'Logged in using ChatGPT'
	run -1 box run fix -- grep -rlsF the-refresh-token "$HOME"
}

@test "a login that codex saves in box login is shared by boxes, and is not the host's" {
	printf '[agent codex]\nlogin-command = codex login --with-api-key\n' >~/.config/box/config
	box login codex <<<sk-shared
	[[ ! -e ~/.codex ]]
	box new fix --agent codex -- login status
	rm "$BOX_HOME/agents/codex/login"
	run -1 box run fix --agent codex -- login status
}

screen_has() { tmux -S "$T/tmux" capture-pane -p | tee "$T/screen" | grep -qi "$1"; }

@test "claude starts on a terminal with no question to answer" {
	use claude
	tmux -S "$T/tmux" new-session -d -x 120 -y 40 box new fix --agent claude 3>&-
	eventually screen_has 'bypass permissions on' || fail "$(<"$T/screen")"
	tmux -S "$T/tmux" kill-server
}
