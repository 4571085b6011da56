#!/usr/bin/env bats
# The rules of docs/ui.md. Each refusal comes with the nearest request that is served.
# shellcheck disable=SC2016,SC2034 # scripts are expanded in the box, and ui.bash uses what is set
load ui

# status_of PATH [CURL-ARG...]
status_of() { fetch -o /dev/null -w '%{http_code}' --path-as-is "${@:2}" "$ORIGIN$1"; }
# call_status [HEADER...]: of a call with those headers alone.
call_status() {
	local header headers=()
	for header; do headers+=(-H "$header"); done
	status_of /api/about -d '{}' "${headers[@]}"
}

# other_server: an ordinary one on the host's loopback, as $OTHER_PORT. It ends with the test.
other_server() {
	coproc OTHER {
		exec python3 -uc 'import http.server as h, sys, threading
server = h.HTTPServer(("127.0.0.1", 0), h.SimpleHTTPRequestHandler)
threading.Thread(target=server.serve_forever, daemon=True).start()
print(server.server_port)
sys.stdin.read()' 2>/dev/null 3>&-
	}
	read -r -u "${OTHER[0]}" OTHER_PORT
}

@test "it listens on 127.0.0.1, and on no other address" {
	ui_start
	equal "$(ss -Hltnp | awk "/pid=$UI_PID,/ { print \$4 }")" "127.0.0.1:$PORT"
	equal "$(status_of /)" 200
}

@test "a token gives the key once, and every call needs the key in its header" {
	ui_open
	has "$(refusal key "{\"token\": \"$TOKEN\"}")" 'key: this address has been used'
	has "$(refusal key '{"token": ""}')" 'key: '
	equal "$(call_status "Origin: $ORIGIN" "X-Box-Key: $KEY")" 200
	for header in 'X-Other: 1' "X-Box-Key: ${KEY%?}" "X-Box-Key: ${KEY%?}x" "X-Box-Key: $TOKEN" "Cookie: X-Box-Key=$KEY"; do
		equal "$(call_status "Origin: $ORIGIN" "$header")" 401
	done
	calls=$(sed -n '/^export interface Api/,$s/^\s\+\([a-z_]*\): Call<.*/\1/p' "$BOX_TEST_SOURCE/src/ui/page/api/types.ts" | grep -vx key)
	has "$calls" apply
	urls=()
	for name in $calls; do urls+=("$ORIGIN/api/$name?key=$KEY"); done
	equal "$(fetch -H "Origin: $ORIGIN" -d '{}' "${urls[@]}" | jq -r .error.kind | uniq)" key
	# With it, each is known, and refuses a field that it does not have.
	run -1 grep -v 'lacks the field\|unknown field' <(fetch -H "Origin: $ORIGIN" -H "X-Box-Key: $KEY" -d '{"force": true}' "${urls[@]}")
	new_address
	run -0 fetch -i -H "Origin: $ORIGIN" -d "{\"token\": \"$TOKEN\"}" "$ORIGIN/api/key"
	has "$output" "$KEY"
	lacks "${output,,}" set-cookie
}

@test "another user of the machine gets nothing for a token" {
	is_root || skip 'only root can be two users'
	ui_start
	run -0 setpriv --reuid 65534 --regid 65534 --clear-groups \
		curl -q -s --noproxy '*' -H "Origin: $ORIGIN" -d "{\"token\": \"$TOKEN\"}" "$ORIGIN/api/key"
	has "$output" 'started by another user'
	result key "{\"token\": \"$TOKEN\"}"
}

@test "Host and Origin must be its own, so a page that a box publishes gets nothing" {
	ui_open
	equal "$(call_status "Origin: $ORIGIN" "X-Box-Key: $KEY" "Host: 127.0.0.1:$PORT")" 200
	for other in "http://127.0.0.1:$((PORT + 1))" "http://localhost:$PORT" "${ORIGIN}0" "$ORIGIN.example" http://127.0.0.1 null ''; do
		equal "$(call_status "Origin: $other" "X-Box-Key: $KEY")" 403
	done
	for host in "rebound.example:$PORT" "localhost:$PORT" 127.0.0.1 ''; do
		equal "$(call_status "Origin: $ORIGIN" "X-Box-Key: $KEY" "Host: $host") $(status_of / -H "Host: $host")" '403 403'
	done
	new_address
	equal "$(status_of /api/key -H 'Origin: http://127.0.0.1:3000' -d "{\"token\": \"$TOKEN\"}")" 403
	result key "{\"token\": \"$TOKEN\"}"
	run -0 fetch -i -X OPTIONS -H 'Origin: http://127.0.0.1:3000' -H 'Access-Control-Request-Headers: x-box-key' "$ORIGIN/api/about"
	has "$output" ' 403 '
	lacks "${output,,}" access-control
	equal "$(status_of /api/about -H "Origin: $ORIGIN" -H "X-Box-Key: $KEY")" 405
}

@test "it does not take a port on which a box's page may have left a service worker" {
	ui_start
	ui_stop
	box new -q fix --no-run --publish "$PORT:3000"
	run -1 timeout 60 box ui --no-open --port "$PORT"
	has "$output" "'fix' publishes port $PORT"
	box set -q fix --unset publish
	ui_start --port "$PORT"
}

@test "the page comes with a strict policy, and nothing else is served as a file" {
	ui_open
	run -0 fetch -i "$ORIGIN/"
	for part in "default-src 'none'; script-src 'self'; " "frame-ancestors 'none'" nosniff 'Resource-Policy: same-origin' \
		'Opener-Policy: same-origin' no-store text/html; do
		has "$output" "$part"
	done
	lacks "$output" unsafe-
	equal "$(status_of /main.js)" 200
	for path in /../ui/main.js /..%2fui%2fmain.js /./main.js "/$PROJECT/a.txt" /.js; do
		equal "$(status_of "$path")" 404
	done
	try fix 'echo "<script>alert(1)</script>" | tee page.html >logo.svg; git add .'
	review fix
	has "$(ask image '{file: id("logo.svg"), side: "new"}' .url)" 'data:image/svg+xml;base64,'
	request=$(about_review '{review, file: id("page.html"), side: "new"}')
	run -0 fetch -i -H "Origin: $ORIGIN" -H "X-Box-Key: $KEY" -d "$request" "$ORIGIN/api/image"
	for part in 'is no image' 'Content-Type: application/x-ndjson' nosniff sandbox; do has "$output" "$part"; done
}

@test "the gateway connects no box to its port, whatever the rules" {
	other_server
	ui_open
	# reach PORT [CURL-ARG...]
	reach='reach() { curl -q -s -m 30 -o /dev/null -w "%{http_code} " "${@:2}" "http://$1/" || true; }
		for port; do
			reach "127.0.0.1:$port" --noproxy "*"; reach "localhost:$port" --noproxy ""
			reach "127.0.0.1:$port" --noproxy "" -p; reach "[::ffff:127.0.0.1]:$port" --noproxy ""; echo
		done'
	box new -q ports --no-run --host-port "$PORT" --host-port "$OTHER_PORT"
	box new -q rules --no-run --allow "127.0.0.1:$PORT" --allow "127.0.0.1:$OTHER_PORT"
	for name in ports rules; do
		run -0 --separate-stderr box run "$name" -- bash -c "$reach" - "$OTHER_PORT" "$PORT"
		equal "${lines[0]}" '200 200 200 200 '
		lacks "${lines[1]}" 200
		equal "$(box log "$name" --net --json | jq -r "select(.port == $PORT) | [.verdict, .reason, .rule] | join(\"|\")" | uniq)" \
			"blocked|the port of 'box ui', which no rule opens|"
	done
	# An address of the host's that is no port of the box's loopback, and so is dialled by the rules alone.
	box new -q zero --no-run --allow "0.0.0.0:$PORT" --allow "0.0.0.0:$OTHER_PORT"
	run -0 --separate-stderr box run zero -- bash -c "${reach%%$'\n'*}"'; for port; do reach "0.0.0.0:$port" --noproxy ""; done' - "$OTHER_PORT" "$PORT"
	equal "$output" '200 403 '
	has "$(box log zero --net)" "the port of 'box ui'"
}

@test "under --net host a box reaches the port, but finds neither a token nor the key" {
	# A browser that logs what it is given, and keeps the key in a profile that it makes while the box is live.
	install /dev/stdin "$T/browser" <<-'EOF'
		#!/bin/bash
		echo "opening $1"; echo "opening $1" >&2
		mkdir -p ~/.config/chromium ~/.config/google-chrome-beta
		echo "$1" | tee ~/.config/google-chrome-beta/History >~/.config/chromium/History
		read -r <"$HOME/../done"
	EOF
	mkfifo "$T/done"
	box new -q fix --net host -d -- sleep 300
	BROWSER=$T/browser box ui >"$T/ui.log" 2>&1 </dev/null 3>&- &
	UI_PID=$!
	exec {UI_IN}</dev/null {UI_OUT}</dev/null
	eventually test -s ~/.config/chromium/History
	exec {UI_OUT}<~/.config/chromium/History
	read_address
	KEY=$(result key "{\"token\": \"$TOKEN\"}" .key)
	echo "$KEY" >~/.config/chromium/Storage
	result tell '{"box": "fix", "message": "x"}' 2>/dev/null || true
	review fix
	search='grep -lsFf <(printf "%s\n" "$secrets") /proc/[0-9]*/{cmdline,environ}; grep -rlsF -D skip -f <(printf "%s\n" "$secrets") "$@"; true'
	run -0 bash -c "secrets=\$(cat); $search" - "$T" <<<"$TOKEN"$'\n'"$KEY"
	echo >"$T/done"
	has "$output" /cmdline
	equal "$(grep -v '^/proc/.*/cmdline\|/.config/\(chromium\|google-chrome-beta\)/' <<<"$output")" ''
	run -0 box run fix -- bash -c "secrets=\$(cat); $search" - "$T" /run /tmp /dev/shm <<<"$TOKEN"$'\n'"$KEY"
	equal "$output" ''
	run -0 box run fix -- curl -q -s --noproxy '*' -o /dev/null -w '%{http_code}' -H "Origin: $ORIGIN" -d '{}' "$ORIGIN/api/about"
	equal "$output" 401
}

@test "the address is not printed into a file" {
	run -1 bash -c 'timeout 60 box ui --no-open >"$HOME/nohup.out"'
	has "$output" 'standard output is a file'
	equal "$(<~/nohup.out)" ''
	ui_start
	has "$ADDRESS" '#token='
}

@test "if the box changes between the showing and the click, nothing lands" {
	ui_open
	try fix 'echo x >>a.txt; git commit -qam Edit; echo loose >loose.txt'
	box checkpoint -q fix shown
	review fix
	for change in 'echo evil >>a.txt' 'git add loose.txt' 'git commit -q --amend -m Evil' 'chmod +x a.txt'; do
		in_box fix "$change"
		# Nor does it help that another tab has seen that.
		call review '{"box": "fix"}' >/dev/null
		for more in '{}' '{picks: [{file: id("a.txt")}]}' '{branch: "topic"}'; do
			has "$(refusal apply "$(landing "$more")")" 'stale: '
		done
		box restore -q fix shown
	done
	has "$(refusal apply "$(landing '{select: {untracked: true}}')")" 'stale: '
	has "$(refusal apply '{"box": "fix"}')" "lacks the field 'shown'"
	git switch -qc other
	has "$(refusal apply "$(landing)")" 'stale: '
	git switch -q main
	equal "$(subjects --all)" 'First commit'
	is_clean
	# What is written after the click, while a hook runs, stays in the box.
	printf '#!/bin/sh\nbox run fix -- sh -c "echo evil >>a.txt" </dev/null\n' | install -D /dev/stdin ~/.config/box/hooks/pre-apply
	review fix
	result apply "$(landing)"
	equal "$(tail -n 1 a.txt) $(in_box fix 'tail -n 1 a.txt')" 'x evil'
}

@test "requests have limits of size, and a malformed one changes nothing" {
	ui_open
	for size in $((1 << 20)):200 $(((1 << 20) + 1)):413; do
		printf "%${size%:*}s" '{}' >"$T/body"
		equal "$(status_of /api/about -H "Origin: $ORIGIN" -H "X-Box-Key: $KEY" -H 'Expect: 100-continue' --data-binary "@$T/body")" "${size#*:}"
	done
	equal "$(status_of / -H "X-Long: $(printf %015000d 0)") $(status_of / -H "X-Long: $(printf %017000d 0)")" '200 400'
	try fix true
	for body in ' ' '[]' '{}' '{"box": 1}' '{"box": null}' '{"box": "fix\u0000"}' '{"box": "x", "box": "fix"}' $'{"box": "\xff"}' \
		"$(printf '[%.0s' {1..5000})"; do
		has "$(refusal destroy "$body")" 'request: '
	done
	result destroy '{"box": "fix"}'
}

@test "slow clients, and a slow operation, hold up no other" {
	ui_open
	printf '#!/bin/sh\necho waiting; read -r _ <%s\n' "$T/go" | install -D /dev/stdin ~/.config/box/hooks/pre-destroy
	mkfifo "$T/go"
	try fix true
	begin slow destroy '{"box": "fix"}'
	eventually heard slow 'any(.printed == "waiting\n")'
	held=()
	for _ in {1..200}; do
		exec {fd}<>"/dev/tcp/127.0.0.1/$PORT"
		printf 'POST /api/key HTTP/1.1\r\nContent-Length: 100\r\n\r\n{' >&"$fd"
		held+=("$fd")
	done
	# One more asks for tens of megabytes, and reads none of it.
	exec {fd}<>"/dev/tcp/127.0.0.1/$PORT"
	held+=("$fd")
	for _ in {1..400}; do printf 'GET /main.js HTTP/1.1\r\nHost: 127.0.0.1:%s\r\n\r\n' "$PORT"; done >&"$fd"
	result about '{}'
	(($(find "/proc/$UI_PID/fd" -lname 'socket:*' | wc -l) < 140))
	echo >"$T/go"
	wait "$CALL_PID"
	heard slow 'last.result.box == "fix"'
	for fd in "${held[@]}"; do exec {fd}>&-; done
}
