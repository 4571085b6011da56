# shellcheck shell=bash
# For the tests of the network. Here `box` always runs on the host of tests/net/world.bash.
load common
load ../net/world

setup_file() {
	world_start "$(mktemp -d "$BOX_TEST_TMP/world.XXXXXX")"
	export SSL_CERT_FILE=$WORLD/cert.pem CURL_CA_BUNDLE=$WORLD/cert.pem GIT_SSL_CAINFO=$WORLD/cert.pem
	export NODE_EXTRA_CA_CERTS=$WORLD/cert.pem CLIENT=$NET_TESTS/client.py
	export NO_VARIABLES='env -u http_proxy -u https_proxy -u HTTP_PROXY -u HTTPS_PROXY'
}

teardown_file() { world_stop; }

setup() {
	common_setup
	truncate -s 0 "$WORLD"/{dns,http,proxy}.heard
	echo -e 'silent\nshow-error\nmax-time = 60' >"$HOME/.curlrc"
}

# new_box NAME [OPTION...]
new_box() { box new -q --no-run "$@"; }

# keep_live NAME
keep_live() { box run -q -d "$1" -- sleep 300; }

# reaches_none NAME HOST:PORT...: by neither way.
reaches_none() {
	local reached
	reached=$(box run -q "$1" -- python3 "$CLIENT" reach "${@:2}") && equal "$reached" ''
}

heard() { cat "$WORLD/$1.heard"; }

# net_log NAME JQ-FILTER
net_log() { box log "$1" --net --json | jq -r "$2"; }

# The gateway of this test's only box. Its helper for ports has the same command line, and is younger.
gateway_pid() { pgrep -o -f "^box-gateway $BOX_HOME/"; }

# The sanitizers' own bookkeeping would hide the gateway's.
assert_small_gateway() {
	local peak
	peak=$(awk '/^VmHWM/ { print $2 }' "/proc/$(gateway_pid)/status")
	[[ $BOX_TEST_PASS == asan ]] || ((peak < 32 * 1024)) || fail "the gateway took $peak kB"
}

# Without it, only the ports 22, 80 and 443 work with no proxy settings.
need_tproxy() {
	new_box probe
	box run probe -- grep -q ':0016 ' /proc/net/tcp || return 0
	skip 'this kernel has no nftables with tproxy'
}
