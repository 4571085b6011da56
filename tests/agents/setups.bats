#!/usr/bin/env bats
# Everyday set-ups with the real agents: clouds, a login that two boxes renew, and fetching a page.
load common

teardown() {
	[[ ! ${ISSUER:-} ]] || kill "$ISSUER"
	agents_teardown
}

# works_on_its_cloud KEY SECRET [OPTION...]: the cloud gets KEY from a box, which cannot find SECRET.
works_on_its_cloud() {
	rm -f "$T/requests"
	run -0 box new fix --agent claude --timeout 100 --prompt 'a prompt' "${@:3}"
	has "$output" 'The task is done.'
	equal "$(keys_received)" "$1"
	in_box fix 'test -s ~/seen'
	run -1 box run fix -- grep -rlsaFf - "$HOME" /tmp <<<"$2"
	box destroy -f fix
}

@test "claude on Bedrock is signed for as on the host, with keys from variables or from a profile" {
	export CLAUDE_CODE_USE_BEDROCK=1 ANTHROPIC_BEDROCK_BASE_URL=$URL AWS_REGION=eu-west-1
	export ANTHROPIC_MODEL=arn:aws:bedrock:eu-west-1:1:application-inference-profile/x
	export AWS_ACCESS_KEY_ID=ONE AWS_SECRET_ACCESS_KEY=secret-of-ONE AWS_SESSION_TOKEN=session
	has "$(timeout 100 claude -p 'SAY<<From the host.>>' </dev/null)" 'From the host.'
	equal "$(keys_received)" 'ONE eu-west-1 session'
	works_on_its_cloud 'ONE eu-west-1 session' secret-of-ONE --strict

	unset "${!AWS_@}" "${!ANTHROPIC_@}" CLAUDE_CODE_USE_BEDROCK
	mkdir -p ~/.aws ~/.claude
	echo '{"Version": 1, "AccessKeyId": "TWO", "SecretAccessKey": "secret-of-TWO"}' >~/.aws/made
	printf '[profile work]\nregion = us-west-2\ncredential_process = cat .aws/made\n' >~/.aws/config
	jq -n --arg url "$URL" '{awsAuthRefresh: "false",
		env: {CLAUDE_CODE_USE_BEDROCK: "1", ANTHROPIC_BEDROCK_BASE_URL: $url, AWS_PROFILE: "work"}}' >~/.claude/settings.json
	works_on_its_cloud 'TWO us-west-2' secret-of-TWO --net allow
}

@test "claude on Bedrock has its API key brokered" {
	CLAUDE_CODE_USE_BEDROCK=1 ANTHROPIC_BEDROCK_BASE_URL=$URL AWS_BEARER_TOKEN_BEDROCK=$KEY works_on_its_cloud "$KEY" "$KEY"
}

@test "claude on Vertex gets gcloud's token, which the box lacks" {
	mkdir -p ~/bin ~/.config/gcloud
	echo "$KEY" >~/.config/gcloud/token
	printf '#!/bin/sh\ncat ~/.config/gcloud/token\n' >~/bin/gcloud
	chmod +x ~/bin/gcloud
	export PATH=~/bin:$PATH CLAUDE_CODE_USE_VERTEX=1 ANTHROPIC_VERTEX_BASE_URL=$URL/v1 CLOUD_ML_REGION=us-east5 ANTHROPIC_VERTEX_PROJECT_ID=shop
	works_on_its_cloud "$KEY" "$KEY" --net allow
	works_on_its_cloud "$KEY" "$KEY" --strict
	has "$(jq -r .path "$T/requests")" /v1/projects/shop/locations/us-east5/publishers/anthropic/
}

# As a company's proxy, with its own certificate, at which every host is the stand-in.
behind_issuer() {
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=test -keyout "$T/both.pem" -out ~/ca.pem \
		-addext subjectAltName=DNS:platform.claude.com,DNS:auth.openai.com,DNS:chatgpt.com,DNS:api.anthropic.com,DNS:site.test 2>/dev/null
	cat ~/ca.pem >>"$T/both.pem"
	"$BATS_TEST_DIRNAME/issuer.py" "$T/renewals" "$T/both.pem" >"$T/issuer" 2>/dev/null 3>&- &
	ISSUER=$!
	eventually test -s "$T/issuer"
	https_proxy=http://127.0.0.1:$(<"$T/issuer")
	export https_proxy no_proxy=127.0.0.1 NODE_EXTRA_CA_CERTS=~/ca.pem SSL_CERT_FILE=~/ca.pem
}

# renews_once AGENT LOGIN [OPTION...]: three boxes start on a shared login that has expired.
renews_once() {
	local name login=$BOX_HOME/agents/$1/login
	behind_issuer
	for name in one two three; do box new -q "$name" --agent "$1" --host-port "$PORT" --no-run; done
	mkdir -p "${login%/*}"
	echo "$2" >"$login"
	for name in one two three; do box run "$name" -d --timeout 150 --prompt 'SAY<<Still in.>>' "${@:3}" 3>&-; done
	box wait one two three --turn || true
	equal "$(<"$T/renewals")" 'renewed 1'
	has "$(<"$login")" refresh-2
}

all_answered() {
	equal "$(box ls --json | jq -r 'map(.answer) | join(" ")')" 'Still in. Still in. Still in.'
	equal "$(keys_received | sed 's/.*\.//' | sort -u)" access-2
}

@test "claude in three boxes renews a shared login once" {
	ANTHROPIC_BASE_URL=$URL renews_once claude \
		'{"claudeAiOauth": {"accessToken": "old", "refreshToken": "refresh-1", "expiresAt": 1000, "scopes": ["user:inference"]}}'
	all_answered
}

@test "codex in three boxes renews a shared login once" {
	local old
	old=e30.$(jq -jnc '{exp: 1000}' | basenc -w0 --base64url | tr -d =).old
	mkdir ~/.codex
	printf 'model_provider = "own"\n[model_providers.own]\nname = "Own"\nbase_url = "%s/v1"\nrequires_openai_auth = true\n' "$URL" >~/.codex/config.toml
	renews_once codex "$(jq -n --arg old "$old" '{last_refresh: "2020-01-01T00:00:00Z",
		tokens: {id_token: $old, access_token: $old, refresh_token: "refresh-1", account_id: "a"}}')"
	all_answered
}

@test "pi in three boxes renews a shared login once" {
	use pi
	unset ANTHROPIC_API_KEY
	renews_once pi '{"anthropic": {"type": "oauth", "access": "old", "refresh": "refresh-1", "expires": 1000}}'
	all_answered
}

# With this login they ask chatgpt.com for the answer, which the stand-in refuses.
OPENAI_LOGIN='{"openai": {"type": "oauth", "access": "old", "refresh": "refresh-1", "expires": 1000}}'
@test "opencode in three boxes renews a shared login once" { renews_once opencode "$OPENAI_LOGIN" --model openai/gpt-5.5; }
@test "kilo in three boxes renews a shared login once" { renews_once kilo "$OPENAI_LOGIN" --model openai/gpt-5.5; }

@test "gemini fetches a page, whose address in the box it takes for public" {
	use gemini
	behind_issuer
	mkdir ~/.gemini
	echo '{"experimental": {"directWebFetch": true}}' >~/.gemini/settings.json
	box new fix --agent gemini --allow site.test --timeout 100 --model gemini-2.5-flash --prompt 'CALL<<web_fetch {"url": "https://site.test/page"}>>'
	grep -q marmalade "$T/requests"
}
