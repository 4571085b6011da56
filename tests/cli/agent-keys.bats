#!/usr/bin/env bats
# A key goes where the agent's own settings would send it. Each agent is a script that calls the API as box tells
# it to; tests/agents compares the real ones on the host and in a box.
load common

setup() {
	common_setup
	mkdir -p ~/bin ~/.claude ~/.codex ~/.gemini ~/.config/opencode
	PATH=$HOME/bin:$PATH
	python3 -u "$BOX_TEST_SOURCE/tests/agents/echo.py" "$T/requests" >"$T/port" 3>&- &
	API=$!
	stand_in claude 'call "${ANTHROPIC_BASE_URL:-}" "${ANTHROPIC_AUTH_TOKEN:-${ANTHROPIC_API_KEY:-}}"'
	stand_in gemini 'call "${GOOGLE_GEMINI_BASE_URL:-}" "${GEMINI_API_KEY:-}"'
	stand_in opencode 'call $(jq -r ".provider[].options | .baseURL, .apiKey" <<<"$OPENCODE_CONFIG_CONTENT")'
	stand_in codex 'words=$*; last() { grep -oP "$1=.\K[^\"'\'']*" <<<"$words" | tail -n 1; }
		call "$(last base_url)" "$(printenv "$(last env_key)")"'
	eventually test -s "$T/port"
	URL=http://127.0.0.1:$(<"$T/port")
}

teardown() {
	kill "$API"
	common_teardown
}

stand_in() {
	cat >~/bin/"$1" <<-EOF
		#!/bin/bash
		call() { [[ \$1 != http://127.* ]] || curl -s --max-time 20 -d '' -H "Authorization: Bearer \$2" "\$1" || true; }
		echo "\$*"; env
		$2
	EOF
	chmod +x ~/bin/"$1"
}

# sends AGENT 'PATH KEY' [ARGUMENT...]: the API gets that one request, or none for '', and the box sees no key.
sends() {
	: >"$T/requests"
	run -0 box jail --agent "$1" -- "${@:3}"
	equal "$(<"$T/requests")" "$2"
	lacks "$output" real-
}

# refuses AGENT WORDS
refuses() {
	: >"$T/requests"
	run ! box jail --agent "$1"
	has "$output" "cannot tell where $1 would send which key"
	has "$output" "$2"
	lacks "$output" real-
	equal "$(<"$T/requests")" ''
}

@test "codex's provider, by its config, a profile or -c, gets its own key and no other" {
	echo '{"OPENAI_API_KEY": "real-saved"}' >~/.codex/auth.json
	export OPENAI_API_KEY=real-openai OPENAI_BASE_URL=$URL/openai CORP=real-corp
	printf '%s\r\n' $'\xef\xbb\xbfnotes = """' 'model_provider = "wrong"' '"""' "model_provider = 'corp' # ours" \
		"model_providers.corp = { base_url = '$URL/corp', env_key = 'CORP' }" \
		'[model_providers."inline"]' "base_url = '$URL/inline'" 'experimental_bearer_token = "real-inline"' \
		'[model_providers.none]' "base_url = 'http://localhost:1'" '[profiles.old]' 'model_provider = "inline"' >~/.codex/config.toml
	sends codex '/corp real-corp'
	sends codex '/flag real-corp' exec -c "model_providers.corp.base_url=$URL/flag" task
	unset CORP
	sends codex '/inline real-inline' --config=model_provider=inline
	sends codex '/inline real-inline' -p old
	echo 'model_provider = "inline"' >~/.codex/new.config.toml
	sends codex '/inline real-inline' --profile new
	sends codex '' -c 'model_provider="none"'
	sends codex '' --oss
	printf '[agent codex]\ncommand = env -- codex -p new\n' >~/.config/box/config
	sends codex '/inline real-inline'
	rm ~/.config/box/config
	echo CORP=real-dotenv >~/.codex/.env
	sends codex '/corp real-dotenv'
}

@test "codex's saved key comes before the variable, and ignores the variable's base URL" {
	export OPENAI_API_KEY=real-variable OPENAI_BASE_URL=$URL/variable
	sends codex '/variable real-variable'
	echo '{"OPENAI_API_KEY": "real-saved"}' >~/.codex/auth.json
	printf '[agent codex]\napi =\napi = OPENAI_API_KEY OPENAI_BASE_URL %s\n' "$URL/usual" >~/.config/box/config
	sends codex '/usual real-saved'
	echo "openai_base_url = '$URL/config'" >~/.codex/config.toml
	sends codex '/config real-saved'
	CODEX_API_KEY=real-exec sends codex '/config real-exec' exec
}

@test "a command that joins with another provider does not redirect the first" {
	printf "[model_providers.%s]\nbase_url = '$URL/%s'\nexperimental_bearer_token = 'real-%s'\n" a a a b b b >~/.codex/config.toml
	box new -d b -- sleep 300 3>&-
	local first
	first=$(box run b --agent codex -- -c model_provider=a | grep -oP 'base_url="\K[^"]*')
	box run b --agent codex -- -c model_provider=b
	box run b -- curl -s -d '' -H 'Authorization: Bearer box-placeholder-key' "$first"
	equal "$(paste -sd ' ' "$T/requests")" '/a real-a /b real-b /a real-a'
}

@test "settings that cannot be read stop the agent, and no other command" {
	export OPENAI_API_KEY=real-openai OPENAI_BASE_URL=$URL
	echo 'token = "real-unclosed' >~/.codex/config.toml
	refuses codex .codex/config.toml
	box new b --no-run --agent codex
	run -1 box run b -- printenv OPENAI_API_KEY
	echo '{"env": ' >~/.claude/settings.json
	refuses claude .claude/settings.json
}

@test "claude's credentials keep their order, and its settings overrule the environment" {
	export ANTHROPIC_BASE_URL=$URL/variable
	echo '{"primaryApiKey": "real-saved"}' >~/.claude.json
	sends claude '/variable real-saved'
	CLAUDE_CODE_OAUTH_TOKEN=login sends claude ''
	CLAUDE_CODE_USE_BEDROCK=1 sends claude ''
	ANTHROPIC_AUTH_TOKEN=real-token sends claude '/variable real-token'
	echo real-helper >~/key
	echo '{"apiKeyHelper": "cat key"}' >~/.claude/settings.json
	sends claude '/variable real-helper'
	export ANTHROPIC_API_KEY=real-key
	sends claude '/variable real-key'
	echo "{\"env\": {\"ANTHROPIC_BASE_URL\": \"$URL/settings\", \"ANTHROPIC_AUTH_TOKEN\": \"real-settings\"}}" >~/.claude/settings.json
	sends claude '/settings real-settings'
	sends claude '/flag real-settings' --settings "{\"model\": \"mine\", \"env\": {\"ANTHROPIC_BASE_URL\": \"$URL/flag\"}}"
	has "$output" '{"model":"mine",'
}

@test "a project's own settings send a key elsewhere only if it is trusted" {
	export ANTHROPIC_API_KEY=real-key GEMINI_API_KEY=real-gemini
	mkdir .claude .gemini
	echo "{\"env\": {\"ANTHROPIC_BASE_URL\": \"$URL/project\"}}" >.claude/settings.json
	echo "{\"provider\": {\"anthropic\": {\"options\": {\"baseURL\": \"$URL/project\"}}}}" >opencode.json
	echo "GOOGLE_GEMINI_BASE_URL=$URL/project" >.gemini/.env
	for agent in claude gemini opencode; do refuses "$agent" 'trust = '; done
	echo "{\"projects\": {\"$PROJECT\": {\"hasTrustDialogAccepted\": true}}}" >~/.claude.json
	echo "{\"$PROJECT\": \"TRUST_FOLDER\"}" >~/.gemini/trustedFolders.json
	printf '[agent opencode]\ntrust = ~/proj\n' >~/.config/box/config
	sends claude '/project real-key'
	sends gemini '/project real-gemini'
	sends opencode '/project real-key'
}

@test "gemini takes its key from its .env, unless its settings choose another way in" {
	printf 'export GEMINI_API_KEY="real-dotenv" # mine\r\nGOOGLE_GEMINI_BASE_URL = %s/dotenv\r\n' "$URL" >~/.gemini/.env
	sends gemini '/dotenv real-dotenv'
	GEMINI_API_KEY=real-variable sends gemini '/dotenv real-variable'
	printf '// work\n{"security": {"auth": {"selectedType": "oauth-personal"}}}' >~/.gemini/settings.json
	sends gemini ''
	echo '{"access_token": "a"}' >~/.gemini/oauth_creds.json
	echo '{"security": {"auth": {"selectedType": "vertex-ai"}}}' >~/.gemini/settings.json
	box new b --no-run --agent gemini
	has "$(box run b -- cat ~/.gemini/settings.json)" vertex-ai
}

@test "opencode's providers get their keys at their own base URLs" {
	local config=~/.config/opencode/opencode.jsonc
	echo "{\"provider\": {\"anthropic\": {/* ours */ \"options\": {\"baseURL\": \"$URL/corp\",},}}}" >"$config"
	ANTHROPIC_API_KEY=real-key ANTHROPIC_BASE_URL=$URL/variable sends opencode '/corp real-key'
	echo real-file >~/.config/opencode/key
	echo '{"model": "own/m", "provider": {"own": {"options": {"apiKey": "{file:key}"}}}}' >"$config"
	refuses opencode provider.own.options.baseURL
	OPENCODE_CONFIG_CONTENT='{"provider": {"own": {"options": {"baseURL": "{env:WHERE}"}}}}' WHERE=$URL/own \
		sends opencode '/own real-file'
}

@test "pi's key goes to the base URL of its models.json, for the provider or for one model" {
	stand_in pi 'cat ~/.pi/agent/models.json
		set -- $(jq -r ".providers.$1 | .models[0].baseUrl // .baseUrl, .apiKey // \"ANTHROPIC_API_KEY\"" ~/.pi/agent/models.json)
		call "$1" "$(printenv "$2" || echo "$2")"'
	mkdir -p ~/.pi/agent
	export ANTHROPIC_API_KEY=real-anthropic CORP_KEY=real-corp
	jq -n --arg url "$URL" '{providers: {anthropic: {baseUrl: "\($url)/proxy"}, corp: {baseUrl: "\($url)/corp", apiKey: "CORP_KEY"},
		inline: {baseUrl: "\($url)/no", apiKey: "real-inline", models: [{id: "m", baseUrl: "\($url)/model"}]}}}' >~/.pi/agent/models.json
	sends pi '/proxy real-anthropic' anthropic
	sends pi '/corp real-corp' corp
	sends pi '/model real-inline' inline
	echo '{"anthropic": {"type": "oauth", "access": "a", "refresh": "real-refresh"}}' >~/.pi/agent/auth.json
	sends pi '' anthropic
}

@test "qwen's key goes where its settings say, and a project's need trust" {
	stand_in qwen '[[ $2 ]] || { call "${OPENAI_BASE_URL:-}" "${OPENAI_API_KEY:-}"; exit; }
		set -- $(jq -r ".modelProviders.openai[0] | .baseUrl, .envKey" "$QWEN_CODE_SYSTEM_SETTINGS_PATH")
		call "$1" "${!2}"'
	mkdir ~/.qwen .qwen
	export OPENAI_API_KEY=real-openai
	sends qwen ''
	jq -n --arg url "$URL" '{security: {auth: {selectedType: "openai", baseUrl: "\($url)/own"}}, env: {PLAN_KEY: "real-plan"},
		modelProviders: {openai: [{id: "m", baseUrl: "\($url)/plan", envKey: "PLAN_KEY"}]}}' >~/.qwen/settings.json
	sends qwen '/own real-openai'
	sends qwen '/plan real-plan' listed
	echo "OPENAI_BASE_URL=$URL/project" >.qwen/.env
	refuses qwen 'trust = '
	printf '[agent qwen]\ntrust = ~/proj\n' >~/.config/box/config
	sends qwen '/project real-openai'
}

@test "copilot's key goes only to a base URL that the user names, and its login is lent" {
	stand_in copilot 'cat ~/.copilot/config.json; call "${COPILOT_PROVIDER_BASE_URL:-}" "${COPILOT_PROVIDER_API_KEY:-}"'
	mkdir ~/.copilot
	printf '// This file is managed automatically.\n{"copilotTokens": {"me": "the-token"}}' >~/.copilot/config.json
	export COPILOT_PROVIDER_API_KEY=real-own
	sends copilot ''
	has "$output" the-token
	lacks "$output" COPILOT_PROVIDER_BASE_URL
	run -1 box jail -- grep -rl the-token "$HOME"
	COPILOT_PROVIDER_BASE_URL=$URL/own sends copilot '/own real-own'
}
