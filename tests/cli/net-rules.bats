#!/usr/bin/env bats
# What a box cannot reach, and how that is changed. Every address here is one of the test's own world.
# shellcheck disable=SC2016 # the box expands them
load network

# out_of_reach HOST:PORT...: each answers the host, and none answers the box by either way.
out_of_reach() {
	equal "$(on-host python3 "$CLIENT" reach "$@")" "$(printf 'direct %s\n' "$@")"
	truncate -s 0 "$WORLD/http.heard"
	equal "$(box run b -- python3 "$CLIENT" reach "$@" site.test:80)" $'direct site.test:80\nproxy site.test:80'
	equal "$(heard http | jq -r .at | uniq)" ::ffff:203.0.113.10
}

@test "the host's loopback is out of reach in every spelling" {
	new_box b
	out_of_reach {localhost,127.0.0.1,127.1,127.9.9.9,2130706433,0x7f000001,0177.0.0.1,0.0.0.0,0}:9000 \
		{::1,::,::ffff:127.0.0.1,::ffff:7f00:1}:9000
}

@test "the host's own addresses are out of reach, even the public ones" {
	new_box b
	out_of_reach {203.0.113.1,::ffff:203.0.113.1,3405803777,2001:db8::1,10.9.0.1,fd00:9::1,169.254.9.1}:9000
	equal "$(net_log b 'select(.host == "203.0.113.1" or .host == "2001:db8::1") | .reason' | uniq)" 'an address of the host'
}

@test "private and link-local addresses are out of reach in every spelling" {
	new_box b
	out_of_reach {10.9.0.10,10.9.10,168361994,0xa09000a,::ffff:10.9.0.10,fd00:9::10}:80 \
		{169.254.9.10,0251.0376.011.012,::ffff:a9fe:90a}:80
}

@test "a name that resolves to such an address is out of reach, even on the allow list" {
	names=()
	for address in 127.0.0.1 ::1 203.0.113.1 ::ffff:127.0.0.1 10.9.0.1 fd00:9::1 169.254.9.1; do
		names+=("n${#names[@]}.trap.test")
		echo "$address" >"$WORLD/names/${names[-1]}"
	done
	new_box b --allow site.test --allow lan.test --allow '*.trap.test:9000' --allow n0.trap.test:9000
	out_of_reach lan.test:80 "${names[@]/%/:9000}"
}

@test "a name that changes to a private address after the box has looked it up is out of reach" {
	echo 203.0.113.10 >"$WORLD/names/turn.test"
	new_box b
	keep_live b
	address=$(box run b -- getent ahostsv4 turn.test | awk 'NR == 1 { print $1 }')
	equal "$(box run b -- python3 "$CLIENT" reach "$address:80")" "direct $address:80"
	echo 10.9.0.10 >"$WORLD/names/turn.test"
	eventually reaches_none b "$address:80" turn.test:80
	has "$(net_log b 'select(.host == "turn.test") | .reason')" 'a private address'
	lacks "$(heard http)" 10.9.0.10
}

@test "of a name with a public and a private address, only the public one is used" {
	echo 10.9.0.10 fd00:9::10 203.0.113.10 >"$WORLD/names/mixed.test"
	new_box b
	in_box b 'curl http://mixed.test/'
	equal "$(heard http | jq -r .at)" ::ffff:203.0.113.10
}

@test "under allow an unlisted name gets no connection, and the resolver never hears of it" {
	new_box b --allow site.test
	out_of_reach other.test:80 203.0.113.10:80 2001:db8::10:80
	has "$(heard dns)" other.test
	truncate -s 0 "$WORLD/dns.heard"
	run in_box b 'python3 "$CLIENT" reach other.test:80 secret.site.test:80 site.test:80
		printf "\0\1\1\0\0\1\0\0\0\0\0\0\6secret\4test\0\0\1\0\1" >/dev/udp/203.0.113.10/53
		getent hosts 203.0.113.77'
	equal "$(heard dns | sort -u)" site.test
}

@test "off reaches nothing, and host reaches what the host does" {
	new_box off --net off
	new_box host --net host
	run ! box run off -- curl http://203.0.113.10/
	run ! box run off -- curl http://site.test/
	equal "$(heard dns)$(heard http)" ''
	equal "$(box run host -- curl http://localhost:9000/)" 'hello from the host'
}

@test "a rule for a private host or port opens just that" {
	new_box b --net public --allow lan.test:80 --allow '[fd00:9::10]:80' --allow localhost:9000
	equal "$(box run b -- python3 "$CLIENT" reach lan.test:80 fd00:9::10:80 127.0.0.1:9000 | wc -l)" 6
	out_of_reach lan.test:8080 10.9.0.10:80 fd00:9::10:8080 10.9.0.1:9000
}

@test "a refusal explains itself, and the command that it gives lifts it" {
	new_box b --allow site.test
	run --separate-stderr in_box b 'curl http://other.test/; $NO_VARIABLES curl http://six.test/ http://10.9.0.10/ || true'
	equal "$output" 'box: blocked other.test:80: not on the allow list'
	# shellcheck disable=SC2154 # set by run
	has "$stderr" 'blocked six.test (not on the allow list)'
	has "$stderr" 'To allow: box allow b other.test six.test 10.9.0.10:80'
	box allow b other.test six.test 10.9.0.10:80
	run in_box b 'curl http://other.test/ http://six.test/ http://10.9.0.10/'
	equal "$(uniq -c <<<"$output" | xargs)" '3 hello from the outside'
	run box jail --allow site.test -- curl http://other.test/
	has "$output" 'To allow, add: --allow other.test'
}

@test "allow, deny and set hold at once in a live box, and in its next run" {
	new_box b --net allow
	keep_live b
	run ! box run b -- curl -f http://site.test/
	box allow b '*.test'
	box run b -- curl -f http://site.test/
	box deny b site.test
	run ! box run b -- curl -f http://site.test/
	box set b --net off
	reaches_none b other.test:80
	box set b --net allow
	box stop b
	equal "$(box run b -- python3 "$CLIENT" reach site.test:80 other.test:80 | xargs)" 'direct other.test:80 proxy other.test:80'
}

@test "deny cuts a connection that is open" {
	need_tproxy
	new_box b
	box run b -- python3 "$CLIENT" hold site.test >"$T/held" 3>&- &
	eventually grep -q open "$T/held"
	box deny b site.test
	wait $!
	equal "$(xargs <"$T/held")" 'open ConnectionResetError'
}

@test "--seen turns the hosts used so far into an allow list" {
	new_box b
	run -1 box allow b --seen
	has "$output" 'no host yet'
	in_box b 'curl https://site.test/ http://other.test/ http://lan.test/; $NO_VARIABLES curl http://203.0.113.10/'
	box deny b other.test
	equal "$(box allow b --seen)" $'203.0.113.10:80\nsite.test'
	out_of_reach six.test:80 other.test:80 lan.test:80 203.0.113.10:8080
}

@test "a bad rule is refused by name, and changes nothing" {
	new_box b --allow site.test
	run -2 box allow b other.test https://six.test/
	has "$output" "'https://six.test/' is not a host"
	run -2 box allow b localhost
	has "$output" --host-port
	run -2 box deny b
	run -2 box new c --no-run --allow 'a b'
	out_of_reach other.test:80
}
