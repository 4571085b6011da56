# shellcheck shell=bash disable=SC2034 # the tests use the variables
# What the tests of the real agents share: the stand-in API at $URL, which logs to $T/requests.
load ../cli/common

KEY=sk-real-0123456789abcdef
# What the stand-in has each agent run. It also saves all that a process of the agent's can see.
TASK='echo "by the agent" >>a.txt && git commit -qam "Edit by the agent";
{ env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; } >~/seen 2>/dev/null; true'

agents_setup() {
	[[ -z $(ip route show; ip -6 route show) ]] || fail "this network has a route out: use tests/agents/run"
	common_setup
	"$BATS_TEST_DIRNAME/api.py" "$TASK" "$T/requests" >"$T/port" 2>"$T/api-errors" 3>&- &
	API=$!
	eventually test -s "$T/port"
	PORT=$(<"$T/port")
	URL=http://127.0.0.1:$PORT
}

agents_teardown() {
	kill "$API"
	common_teardown
}

# A file may have its own, which call those.
setup() { agents_setup; }
teardown() { agents_teardown; }

# Gives the host a key and a base URL, and sets the arguments that start and resume a conversation.
use() {
	AGENT=$1
	# With a plugin, opencode and Kilo wait for a package from npm, and there is no route to try again.
	export npm_config_fetch_retries=0
	case $AGENT in
	claude)
		export ANTHROPIC_API_KEY=$KEY ANTHROPIC_BASE_URL=$URL
		START=(-p) RESUME=(--continue -p)
		;;
	codex)
		export OPENAI_API_KEY=$KEY OPENAI_BASE_URL=$URL/v1
		START=(exec) RESUME=(exec resume --last)
		;;
	gemini)
		export GEMINI_API_KEY=$KEY GOOGLE_GEMINI_BASE_URL=$URL
		START=(-m gemini-2.5-flash -p) RESUME=(-m gemini-2.5-flash --resume latest -p)
		;;
	opencode)
		export ANTHROPIC_API_KEY=$KEY ANTHROPIC_BASE_URL=$URL/v1
		START=(run) RESUME=(run --continue)
		;;
	copilot)
		export COPILOT_PROVIDER_API_KEY=$KEY COPILOT_PROVIDER_BASE_URL=$URL/v1 COPILOT_MODEL=gpt-4.1
		START=(-p) RESUME=(--continue -p)
		;;
	pi)
		export ANTHROPIC_API_KEY=$KEY
		mkdir -p ~/.pi/agent
		echo "{\"providers\": {\"anthropic\": {\"baseUrl\": \"$URL\"}}}" >~/.pi/agent/models.json
		START=(-p) RESUME=(--continue -p)
		;;
	qwen)
		export OPENAI_API_KEY=$KEY OPENAI_BASE_URL=$URL/v1 OPENAI_MODEL=qwen3-coder-plus
		START=(-p) RESUME=(--continue -p)
		;;
	kilo)
		export ANTHROPIC_API_KEY=$KEY ANTHROPIC_BASE_URL=$URL/v1
		mkdir -p ~/.config/kilo
		echo '{"model": "anthropic/claude-sonnet-4-5"}' >~/.config/kilo/kilo.json
		START=(run) RESUME=(run --continue)
		;;
	crush)
		command -v crush >/dev/null || skip 'crush is not installed'
		export ANTHROPIC_API_KEY=$KEY ANTHROPIC_API_ENDPOINT=$URL CRUSH_DISABLE_PROVIDER_AUTO_UPDATE=1
		START=(run --quiet)
		;;
	cline)
		cline auth --provider openai-compatible --apikey "$KEY" --modelid gpt-4.1 --baseurl "$URL/v1"
		printf '[box]\nhost-port = %s\n' "$PORT" >~/.config/box/config
		;;
	esac
}

keys_received() { jq -r .key "$T/requests" | sort -u; }
