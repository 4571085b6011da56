#!/usr/bin/env bats
# The credential broker, with an agent that is only a shell.
# shellcheck disable=SC2016 # the box expands them
load network

# define_agent NAME UPSTREAM [MORE]: its key is $NAME_KEY on the host; in the box it has $NAME_URL too.
define_agent() {
	printf '[agent %s]\ncommand = bash -euo pipefail -c\napi = %s_KEY %s_URL %s\n%s\n' "$1" "${1^^}" "${1^^}" "$2" \
		"${3-}" >>"$HOME/.config/box/config"
	export "${1^^}_KEY=real-$RANDOM$RANDOM-$1"
}

as_agent() { box run -q b --agent "$1" -- "$2"; }

@test "the provider gets the real key, and the box and the logs never have it" {
	define_agent one https://site.test/v1
	new_box b --net allow
	run as_agent one 'curl -H "x-api-key: $ONE_KEY" -H "Authorization: Bearer $ONE_KEY" -H "X-Other: $ONE_KEY" "$ONE_URL/?a=b"
		cat /proc/[0-9]*/{environ,cmdline} 2>/dev/null | tr "\0" " " || true'
	has "$output" 'hello from the outside'
	has "$output" ONE_KEY=box-placeholder-key
	lacks "$output" "$ONE_KEY"
	equal "$(heard http | jq -r '[.path, .host, ."x-api-key", .authorization, ."x-other"] | join(" ")')" \
		"/v1/?a=b site.test $ONE_KEY Bearer $ONE_KEY box-placeholder-key"
	equal "$(net_log b '"\(.via) \(.host) \(.port) \(.verdict)"' | tail -n 1)" 'broker site.test 443 allowed'
	equal "$(grep -rlsF "$ONE_KEY" "$HOME")" ''
}

@test "the key goes to that provider alone" {
	define_agent one https://site.test
	new_box b
	run as_agent one 'ask() { curl -o /dev/null -w "%{http_code} " -H "x-api-key: $ONE_KEY" "$@"; }
		ask -H "Host: other.test" "$ONE_URL/"
		ask "$ONE_URL@other.test/"
		ask --request-target https://other.test/ "$ONE_URL"
		ask -X TRACE "$ONE_URL/"
		ask "$ONE_URL/moved"
		ask https://other.test/'
	equal "$output" '200 404 404 405 302 200 '
	equal "$(heard http | grep -F "$ONE_KEY" | jq -r .host | uniq)" site.test
	box deny b site.test
	has "$(as_agent one 'curl "$ONE_URL/"')" 'denied by a rule'
}

@test "a provider whose certificate is not trusted, or is for another name, gets nothing" {
	echo 203.0.113.10 >"$WORLD/names/wrong.test"
	define_agent one https://site.test
	define_agent two https://wrong.test
	new_box b
	has "$(SSL_CERT_FILE='' CURL_CA_BUNDLE='' GIT_SSL_CAINFO='' NODE_EXTRA_CA_CERTS='' as_agent one 'curl "$ONE_URL/"')" certificate
	has "$(as_agent two 'curl "$TWO_URL/"')" certificate
	equal "$(heard http)" ''
}

@test "a reply is streamed as it comes, and one that is cut short is seen to be" {
	define_agent one https://site.test
	new_box b
	as_agent one 'curl -N "$ONE_URL/stream"' >"$T/events" 3>&- &
	eventually grep -q first "$T/events"
	touch "$WORLD/go"
	wait $!
	equal "$(xargs <"$T/events")" 'first second'
	run ! as_agent one 'curl "$ONE_URL/cut"'
}

@test "large bodies pass both ways, of known length or chunked" {
	head -c 5M /dev/urandom | tee "$WORLD/www/data" >data
	sum=$(sha1sum <data | cut -c-40)
	define_agent one https://site.test
	new_box b
	equal "$(as_agent one 'curl --data-binary @data "$ONE_URL/sum"; curl -T - "$ONE_URL/sum" <data
		curl --limit-rate 30M "$ONE_URL/data" | sha1sum | cut -c-40')" "$sum$sum$sum"
	has "$(as_agent one 'curl -I "$ONE_URL/data"')" 'Content-Length: 5242880'
}

@test "a slow reader makes the provider wait, and not the gateway grow" {
	define_agent one http://site.test
	new_box b
	keep_live b
	equal "$(as_agent one 'curl --limit-rate 100M "$ONE_URL/zeros?100000000" | wc -c')" 100000000
	assert_small_gateway
}

@test "a command that joins brings its own route and hosts, and the provider may be on the host" {
	define_agent two http://localhost:9000 'allow = other.test'
	new_box b --net allow
	keep_live b
	run ! box run b -- curl -f http://other.test/
	equal "$(as_agent two 'curl -H "x-api-key: $TWO_KEY" "$TWO_URL/" http://other.test/' | xargs)" \
		'hello from the host hello from the outside'
	has "$(heard http)" "$TWO_KEY"
	box allow b site.test
	box run b -- curl -f http://other.test/
}

@test "the broker goes through the host's own proxy" {
	define_agent one https://hidden.test
	new_box b
	equal "$(https_proxy=http://user:sesame@10.9.0.10:3128 as_agent one 'curl "$ONE_URL/"')" 'hello from the outside'
	equal "$(heard proxy)" 'CONNECT hidden.test:443'
}

@test "neither the broker nor the host's proxy leads to the port of box ui, and other machines keep that port" {
	define_agent one http://localhost:8080
	new_box b
	through_proxy() { http_proxy=http://user:sesame@10.9.0.10:3128 in_box b 'curl http://site.test:8080/'; }
	equal "$(through_proxy)" 'hello from the outside'
	coproc UI { exec timeout 120 box ui --no-open --port 8080 3>&-; }
	# bash unsets UI_PID as soon as the process has ended.
	ui=$UI_PID
	read -r -u "${UI[0]}" || skip 'the page is not built'
	equal "$(in_box b 'curl http://site.test:8080/')" 'hello from the outside'
	has "$(through_proxy)" "the port of 'box ui'"
	has "$(as_agent one 'curl "$ONE_URL/"')" "the port of 'box ui'"
	kill "$ui"
	wait "$ui"
	has "$(as_agent one 'curl "$ONE_URL/"')" 'box: failed'
}
