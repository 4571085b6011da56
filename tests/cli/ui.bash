# shellcheck shell=bash
# What the tests of `box ui`'s server share. They speak to it as the page does, with curl.
# shellcheck disable=SC2034 # the tests use what is set here
load common

# ui_start [ARG...]: sets $ORIGIN, $PORT, $TOKEN and $UI_PID.
ui_start() {
	[[ -e $(dirname "$(command -v box)")/../share/box/ui/index.html ]] || skip 'the page is not built'
	mkfifo "$T/ui.in" "$T/ui.out"
	box ui --no-open "$@" <"$T/ui.in" >"$T/ui.out" 2>"$T/ui.err" 3>&- &
	UI_PID=$!
	exec {UI_IN}>"$T/ui.in" {UI_OUT}<"$T/ui.out"
	rm "$T/ui.in" "$T/ui.out"
	read_address
}

read_address() {
	read -r -t 60 -u "$UI_OUT" ADDRESS || fail "no address: $(<"$T/ui.err")"
	ORIGIN=${ADDRESS%%/#*} PORT=${ORIGIN##*:} TOKEN=${ADDRESS#*token=} TOKEN=${TOKEN%%&*}
}

new_address() {
	echo >&"$UI_IN"
	read_address
}

# ui_open: starts it, and spends the token for $KEY.
ui_open() {
	ui_start "$@"
	KEY=$(result key "{\"token\": \"$TOKEN\"}" .key)
}

ui_stop() {
	[[ ${UI_PID:-} ]] || return 0
	kill "$UI_PID"
	exec {UI_IN}>&- {UI_OUT}<&-
	wait "$UI_PID"
	UI_PID=
}

teardown() {
	ui_stop || true
	common_teardown
}


fetch() { curl -q -s --noproxy '*' --max-time 120 "$@"; }

# call NAME [JSON]: its lines.
call() { fetch -N -H "Origin: $ORIGIN" -H "X-Box-Key: ${KEY:-}" --data-binary "${2:-"{}"}" "$ORIGIN/api/$1"; }

# result NAME JSON [JQ]: fails if the call does.
result() {
	call "$1" "$2" | jq -rcs "last | if .result then .result | (${3:-.}) else tojson | halt_error end"
}

# refusal NAME JSON: "KIND: MESSAGE", and fails if there is none.
refusal() { call "$1" "$2" | jq -rs 'last | if .error then "\(.error.kind): \(.error.message)" else tojson | halt_error end'; }

# begin FILE NAME JSON: the call goes on in the background, as $CALL_PID, and its lines go to $T/FILE.
begin() {
	: >"$T/$1"
	curl -q -s -N --noproxy '*' -H "Origin: $ORIGIN" -H "X-Box-Key: $KEY" --data-binary "$3" "$ORIGIN/api/$2" \
		>"$T/$1" 3>&- {UI_IN}>&- &
	CALL_PID=$!
}

# heard FILE JQ: whether that is true of the array of its lines so far.
heard() { jq -es "$2" "$T/$1" >/dev/null 2>&1; }

# question FILE: the id of its last question, once there is one.
question() {
	eventually heard "$1" 'last.question'
	jq -rs 'last.question.id' "$T/$1"
}

# reply FILE true|false: answers that, and waits for the call's end.
reply() {
	result answer "{\"question\": \"$(question "$1")\", \"yes\": $2}" >/dev/null
	wait "$CALL_PID"
}

# review BOX [MORE-FIELDS]: sets $REVIEW to all of it.
review() {
	REVIEW=$(result review "{\"box\": \"$1\"${2:+, $2}}")
}

of_review() { jq -rc "$1" <<<"$REVIEW"; }

# ask NAME OBJECT [JQ]: a call about $REVIEW. In OBJECT, which is jq's, id(PATH) is a file's id.
ask() { result "$1" "$(about_review "{review} + $2")" "${3:-.}"; }
about_review() { of_review "def id(\$path): first(.files[], .steps[].files[] | select(.path == \$path) | .id); $1"; }

# landing [OBJECT]: the request that applies $REVIEW.
landing() { about_review "{box, shown} + ${1:-"{}"}"; }
