# shellcheck shell=bash disable=SC2034 # the tests use the variables
# A client of `box mcp`. The agent "fake" runs its prompt as a shell script, and answers with what that prints.
load common

META='"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}'

setup() {
	common_setup
	printf '%s\n' '[agent fake]' 'command = sh' 'first-turn = -c {prompt}' 'next-turn = -c {prompt}' \
		'[box]' 'net = off' >"$HOME/.config/box/config"
	mkdir "$HOME/.config/box/hooks"
	mkfifo "$T/to" "$T/from"
	ID=0
}

teardown() {
	[[ ! ${SERVER:-} ]] || kill "$SERVER" || true
	common_teardown
}

# serve [OPTION...]: starts a server, in place of the one before.
serve() {
	[[ ! ${SERVER:-} ]] || hang_up
	box mcp "$@" <"$T/to" >"$T/from" 2>>"$T/errors" 3>&- &
	SERVER=$!
	exec {TO}>"$T/to" {FROM}<"$T/from"
}

# Ends the input. The server has to end well, with nothing more to say.
hang_up() {
	exec {TO}>&-
	equal "$(cat <&"$FROM")" ''
	exec {FROM}<&-
	wait "$SERVER"
	SERVER=
}

send() { printf '%s\n' "$1" >&"$TO"; }

# Reads the next line into $REPLY.
receive() { IFS= read -r -t 60 -u "$FROM" REPLY || fail "no message came: $(<"$T/errors")"; }

exchange() {
	send "$1"
	receive
}

# start TOOL [FIELDS]: sends a call, with these fields as its arguments. Its id is then $ID.
start() {
	ID=$((ID + 1))
	send "{\"jsonrpc\":\"2.0\",\"id\":$ID,\"method\":\"tools/call\",\"params\":{$META,\"name\":\"box_$1\",\"arguments\":{${2:-}}}}"
}

cancel() { send "{\"jsonrpc\":\"2.0\",\"method\":\"notifications/cancelled\",\"params\":{\"requestId\":$1}}"; }

# call TOOL [FIELDS]: the next message has to be its success.
call() {
	start "$@"
	receive
	has "$REPLY" "{\"jsonrpc\":\"2.0\",\"id\":$ID,"
	has "$REPLY" '"isError":false'
}

# refused WORDS TOOL [FIELDS]
refused() {
	start "${@:2}"
	receive
	has "$REPLY" '"isError":true'
	has "$REPLY" "$1"
}

# These take a filter for jq: of the last message, and of its structured content.
reply() { jq -rc "$1" <<<"$REPLY"; }
got() { reply ".result.structuredContent | $1"; }

# sh_in BOX COMMAND: through the server. The command holds neither quotation marks nor backslashes.
sh_in() {
	call run "\"box\":\"$1\",\"command\":\"$2\""
	has "$REPLY" '"exit_status":0'
}

# made BOX [COMMAND]
made() {
	call new "\"box\":\"$1\""
	(($# == 1)) || sh_in "$@"
}

hook() {
	printf '#!/bin/sh\n%s\n' "$2" >"$HOME/.config/box/hooks/$1"
	chmod +x "$HOME/.config/box/hooks/$1"
}

is_live() { [[ $(box status "$1" --json | jq -r .state) == live ]]; }
is_idle() { ! is_live "$1"; }
