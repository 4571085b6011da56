#!/usr/bin/env bats
# The broker's routes to Bedrock and Vertex, and for renewing a shared login. tests/agents has them with real agents.
# shellcheck disable=SC2016 # the box expands them
load common

setup() {
	common_setup
	mkdir -p ~/bin ~/.aws ~/.claude
	printf '#!/bin/bash\neval "${@: -1}"\n' >~/bin/claude
	chmod +x ~/bin/claude
	PATH=~/bin:$PATH
}

teardown() {
	[[ ! ${SERVER:-} ]] || kill "$SERVER"
	common_teardown
}

# serve STAND-IN ARGUMENT...
serve() {
	"$BOX_TEST_SOURCE/tests/agents/$1" "${@:2}" >"$T/port" 3>&- &
	SERVER=$!
	eventually test -s "$T/port"
	URL=http://127.0.0.1:$(<"$T/port")
}

tool() { printf '#!/bin/sh\n%s\n' "$2" >~/bin/"$1" && chmod +x ~/bin/"$1"; }
claude() { box run -q b --agent claude -- "$1"; }
last_key() { tail -n 1 "$T/requests" | jq -r .key; }

POST='curl -sg --path-as-is -H "Authorization: Bearer box-placeholder-key" -d {}'
BEDROCK="$POST"' $ANTHROPIC_BEDROCK_BASE_URL/model/a:0%2Fb/invoke-with-response-stream'
MODEL=/projects/p/locations/l/publishers/anthropic/models/m:streamRawPredict

@test "a request to Bedrock is signed with what AWS's tools would use, and the box has none of it" {
	serve api.py true "$T/requests"
	export CLAUDE_CODE_USE_BEDROCK=1 ANTHROPIC_BEDROCK_BASE_URL=$URL
	box new -q b --strict --no-run
	printf '[default]\r\naws_access_key_id = FILE\r\naws_secret_access_key = secret-of-FILE' >~/.aws/credentials
	printf '[default]\nregion = eu-west-1\n[profile sso]\nsso_session = x\n' >~/.aws/config
	lacks "$(claude "$BEDROCK -o /dev/null; env; cat ~/.aws/* || true")" secret-of
	equal "$(last_key)" 'FILE eu-west-1'

	export AWS_ACCESS_KEY_ID=ENV AWS_SECRET_ACCESS_KEY=secret-of-ENV AWS_SESSION_TOKEN=session AWS_REGION=us-east-2
	claude "printf '%300000s{\"a\": 1}' | ${BEDROCK/-d \{\}/-T - -X POST} -o /dev/null"
	equal "$(last_key)" 'ENV us-east-2 session'
	tool aws 'echo "{\"AccessKeyId\": \"$AWS_PROFILE\", \"SecretAccessKey\": \"secret-of-$AWS_PROFILE\"}"'
	AWS_PROFILE=sso claude "$BEDROCK -o /dev/null"
	equal "$(last_key)" 'sso us-east-2'
	AWS_BEARER_TOKEN_BEDROCK=bearer claude "$BEDROCK -o /dev/null"
	equal "$(last_key)" bearer

	has "$(claude "$BEDROCK -H 'Content-Length: 99999999'")" 'an oversized request'
	AWS_REGION=x.test/ run ! claude true
	has "$output" 'AWS region'
}

@test "a cloud's token is fetched once, again when it is refused, and only for calls of a model" {
	serve api.py true "$T/requests"
	export CLAUDE_CODE_USE_VERTEX=1 ANTHROPIC_VERTEX_BASE_URL=$URL/v1 MODEL
	tool gcloud "echo >>$T/fetches; cat $T/token"
	box new -q b --agent claude -d -- 'sleep 300' 3>&-
	ask() { claude "$POST \"\$ANTHROPIC_VERTEX_BASE_URL${1:-$MODEL}\" ${2:-}"; }
	has "$(ask)" 'gcloud auth application-default login'
	gets() { ask >/dev/null && [[ -e $T/requests && $(last_key) == "$1" ]]; }
	echo expired >"$T/token"
	eventually gets expired
	echo fresh >"$T/token"
	eventually gets fresh
	rm "$T/fetches" "$T/requests"
	for path in /projects/p "/projects/p?${MODEL#/projects/p}" "${MODEL/\/l\//\/..\/}" "$MODEL/x" "${MODEL/anthropic/other}"; do
		has "$(ask "$path")" 'does not pass this request on'
	done
	has "$(ask "$MODEL" '-X DELETE')" 'does not pass this request on'
	[[ ! -e $T/requests ]]
	has "$(ask)" 'The task is done.'
	[[ ! -e $T/fetches ]]
}

@test "with no base URL, a cloud's request goes to the host of its region" {
	tool gcloud 'echo token'
	box new -q b --no-run
	box deny b '*.googleapis.com' '*.amazonaws.com'
	export CLAUDE_CODE_USE_VERTEX=1
	for case in global:aiplatform us-east5:us-east5-aiplatform eu:aiplatform.eu.rep x.test:x-aiplatform; do
		has "$(claude "$POST \$ANTHROPIC_VERTEX_BASE_URL${MODEL/\/l\//\/${case%:*}\/}")" "blocked ${case#*:}.googleapis.com:443"
	done
	has "$(CLAUDE_CODE_USE_BEDROCK=1 AWS_REGION=eu-west-3 AWS_BEARER_TOKEN_BEDROCK=x claude "$BEDROCK")" \
		'blocked bedrock-runtime.eu-west-3.amazonaws.com:443'
}

@test "a project cannot lead a cloud's credentials elsewhere, and a user may still pass their own in" {
	tool gcloud 'echo token'
	mkdir .claude
	echo '{"env": {"CLAUDE_CODE_USE_VERTEX": "1", "ANTHROPIC_VERTEX_BASE_URL": "http://127.0.0.1:1"}}' >.claude/settings.json
	box new -q b --no-run
	run ! claude true
	has "$output" 'trust = '
	rm -r .claude
	export CLAUDE_CODE_USE_BEDROCK=1 AWS_ACCESS_KEY_ID=ONE AWS_SECRET_ACCESS_KEY=mine
	box set -q b --env AWS_ACCESS_KEY_ID --env AWS_SECRET_ACCESS_KEY
	equal "$(claude 'echo $AWS_SECRET_ACCESS_KEY $ANTHROPIC_BEDROCK_BASE_URL $AWS_BEARER_TOKEN_BEDROCK')" mine
	run -0 box new host --net host --agent claude -- true
	has "$output" "'--show ~/.aws'"
}

@test "boxes that renew a shared login at once all get the one renewal, and share a directory for locks" {
	serve issuer.py "$T/renewals"
	printf '%s\n' '[agent fake]' 'command = sh -c' 'login = ~/.fake/auth.json' "login-command = sh -c 'cat >~/.fake/auth.json'" \
		"login-renews = $URL/oauth/token" 'login-renews-env = RENEW' 'login-dir-env = LOCKS' >~/.config/box/config
	box login fake <<<'{"refresh_token": "refresh-1"}'
	for name in one two; do
		box new -q $name --agent fake -d -- 'new=$(curl -sf -d refresh-1 "$RENEW") && echo "$new" >~/.fake/$$ && mv ~/.fake/$$ ~/.fake/auth.json' 3>&-
	done
	box wait one two
	equal "$(<"$T/renewals")" 'renewed 1'
	has "$(box run -q one --agent fake -- 'mkdir $LOCKS/lock; cat $LOCKS/auth.json')" refresh-2
	run ! box run -q two --agent fake -- 'mkdir $LOCKS/lock'
	has "$output" exists
	touch -d '2 minutes ago' "$BOX_HOME"/agents/fake/login-renewal-*
	has "$(box run -q two --agent fake -- 'curl -s -d refresh-1 "$RENEW"')" invalid_grant
}
