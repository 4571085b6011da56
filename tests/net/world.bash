# shellcheck shell=bash
# A small Internet of two network namespaces, joined by a cable and with no route out, for user or root.
#
#   the host       203.0.113.1   2001:db8::1    10.9.0.1    fd00:9::1    169.254.9.1    and a server on 9000
#   the outside    203.0.113.10  2001:db8::10   10.9.0.10   fd00:9::10   169.254.9.10   servers.py
#
# $WORLD/bin has on-host and outside, which run a command there, and a box that always runs on that host.
NET_TESTS=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

# world_await FILE: until something has written to it.
world_await() {
	local deadline=$((SECONDS + 60))
	until [[ -s $1 ]]; do
		((SECONDS < deadline)) || { cat "$WORLD"/*.err >&2 && return 1; }
		sleep 0.02
	done
}

# world_spawn NAME COMMAND...: in the background, until world_stop or for half an hour.
world_spawn() {
	local name=$1
	shift
	timeout 1800 "$@" </dev/null >"$WORLD/$name.err" 2>&1 3>&- 4>&- &
	echo $! >>"$WORLD/pids"
}

world_entrance() {
	local name=$1 user=
	((EUID == 0)) || user='--user --preserve-credentials'
	# shellcheck disable=SC2016 # for the script to expand
	printf '#!/bin/sh\nexec nsenter -t %s %s --net --mount env -C "$PWD" "$@"\n' "$(cat "$WORLD/$name.pid")" "$user" \
		>"$WORLD/bin/$name"
}

world_start() {
	local user=()
	export WORLD=$1 NET_TESTS
	((EUID == 0)) || user=(--user --map-current-user --keep-caps)
	mkdir -p "$WORLD"/{bin,names,www}
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=site.test \
		-addext 'subjectAltName=DNS:site.test,DNS:other.test,DNS:six.test,DNS:lan.test,DNS:hidden.test' \
		-keyout "$WORLD/key.pem" -out "$WORLD/cert.pem" 2>/dev/null
	world_spawn wiring unshare "${user[@]}" --net --mount "$NET_TESTS/wire"
	world_await "$WORLD/on-host.pid"
	world_entrance on-host
	world_entrance outside
	printf '#!/bin/sh\nexec on-host %q "$@"\n' "$(command -v box)" >"$WORLD/bin/box"
	chmod +x "$WORLD"/bin/*
	export PATH=$WORLD/bin:$PATH
	world_spawn outside outside python3 "$NET_TESTS/servers.py" outside
	world_spawn host on-host python3 "$NET_TESTS/servers.py" host
	world_await "$WORLD/outside.ready"
	world_await "$WORLD/host.ready"
}

world_stop() {
	xargs kill <"$WORLD/pids" 2>/dev/null || true
}
