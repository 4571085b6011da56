#!/usr/bin/env bats
# The gateway's life, ports both ways, and load.
# shellcheck disable=SC2016 # the box expands them
load network

no_gateway() { ! gateway_pid >/dev/null; }

# serve NAME ADDRESS: a server in the box.
serve() { box run -q -d "$1" -- socat "$2,reuseaddr,fork" SYSTEM:'echo from the box'; }

box_answers() { [[ $(on-host socat -u "TCP:$1" - 2>/dev/null) == 'from the box' ]]; }

@test "the gateway starts with the first use of the network, and ends with the box" {
	new_box b
	keep_live b
	no_gateway
	box run b -- curl -f http://site.test/
	gateway_pid
	box stop b
	eventually no_gateway
}

@test "the gateway has a session of its own, and none of the caller's descriptors" {
	new_box b
	(flock 9 && box run -q -d b -- sleep 300 | cat) 9>"$T/lock"
	timeout 30 flock "$T/lock" true
	box run b -- curl -f http://site.test/
	pid=$(gateway_pid)
	equal "$(ps -o sid= -p "$pid" | xargs)" "$pid"
	kill -INT "$pid"
	kill -HUP "$pid"
	box run b -- curl -f http://site.test/
}

@test "if the gateway dies, the box has no network" {
	new_box b
	keep_live b
	box run b -- curl -f http://site.test/
	kill -KILL "$(gateway_pid)"
	eventually no_gateway
	reaches_none b site.test:80 203.0.113.10:80
	run -0 box allow b site.test
	has "$output" 'without a gateway'
}

@test "a published port is on the host's loopback only, whichever loopback address the server took" {
	new_box b --publish 3000 --publish 3001:4000
	serve b TCP4-LISTEN:3000
	serve b 'TCP6-LISTEN:4000,bind=[::1]'
	eventually box_answers 127.0.0.1:3000
	eventually box_answers 127.0.0.1:3001
	box_answers '[::1]:3000'
	run ! box_answers 203.0.113.1:3000
}

@test "a server in the box may take a port below 1024" {
	[[ $(findmnt -no OPTIONS -T /proc/sys/net | tail -n 1) == rw* ]] || skip '/proc/sys is read-only here'
	new_box b --publish 8081:81
	serve b TCP4-LISTEN:81
	eventually box_answers 127.0.0.1:8081
}

@test "a published port is free again for the very next run" {
	new_box b --publish 3000
	for _ in 1 2 3 4 5; do
		box run b -- true
	done
}

@test "a port that is in use is an error before the command runs, and in box set" {
	new_box b --publish 9000:3000
	run -125 box run b -- echo started
	has "$output" 'cannot publish on port 9000 of the host: Address already in use'
	lacks "$output" started
	new_box c
	keep_live c
	run -1 box set c --publish 3005 --publish 9000:3000
	has "$output" 'port 9000'
	equal "$(on-host ss -Hltn 'sport = 3005')" ''
}

@test "box set opens ports both ways in a live box, and 0:PORT picks a free one" {
	new_box b
	serve b TCP4-LISTEN:3000
	run ! box run b -- curl http://localhost:9000/
	box set b --publish 0:3000 --host-port 9000
	equal "$(box run b -- curl http://localhost:9000/)" 'hello from the host'
	port=$(on-host ss -Hltn4 'src 127.0.0.1' | awk '{ print $4 }')
	eventually box_answers "$port"
}

@test "a port of the host appears in a box that has no other network" {
	new_box b --net off --host-port 9000
	equal "$(box run b -- python3 "$CLIENT" reach localhost:9000 ::1:9000 203.0.113.10:80 | xargs)" \
		'direct localhost:9000 direct ::1:9000'
}

@test "1,000 connections at once and a 1 GB download hold, in bounded memory" {
	need_tproxy
	new_box b
	keep_live b
	equal "$(box run b -- python3 "$CLIENT" crowd 1000)" 1000
	equal "$(box run b -- curl -o /dev/null -w '%{size_download}' 'http://site.test/zeros?1073741824')" 1073741824
	assert_small_gateway
}

@test "readers that fall behind lose no byte and cost no memory" {
	need_tproxy
	new_box b
	keep_live b
	equal "$(box run b -- python3 "$CLIENT" backed_up 12)" 12
	assert_small_gateway
}

@test "urgent data neither stalls a stream nor ends it" {
	need_tproxy
	new_box b
	equal "$(box run b -- python3 "$CLIENT" interrupt)" 'before after'
}

@test "oversized and malformed requests are refused, and slow ones hold up nobody" {
	new_box b
	equal "$(box run b -- python3 "$CLIENT" misbehave | cut -d' ' -f2 | xargs)" '400 400 400 431 200 200'
}

@test "malformed DNS queries do the gateway no harm" {
	new_box b --allow site.test
	equal "$(in_box b 'python3 "$CLIENT" garble; $NO_VARIABLES curl http://site.test/')" 'hello from the outside'
	equal "$(heard dns | tr '[:upper:]' '[:lower:]' | sort -u)" site.test
}

@test "a request that stays unfinished is refused" {
	[[ $BOX_TEST_PASS == user ]] || thorough
	only_in_pass asan 'it waits for ten seconds'
	new_box b
	equal "$(box run b -- python3 "$CLIENT" dawdle)" 'HTTP/1.1 408 Request Timeout'
}

@test "a deny rule closes a port of the host, and keeps it from being opened" {
	for rule in localhost localhost:9000 '[::1]:9000'; do
		new_box b --host-port 9000
		keep_live b
		box deny b localhost:9001
		equal "$(box run b -- curl http://localhost:9000/)" 'hello from the host'
		box deny "$rule"
		run ! box run b -- curl http://localhost:9000/
		run -1 box set b --host-port 9000
		has "$output" 'falls under the deny rule'
		box destroy -f b
	done
}
