#!/usr/bin/env bats
# box mcp: the protocol and the tools. mcp-refusals.bats has what a client may not do.
load mcp

initialize() { exchange '{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"'"$1"'","capabilities":{}}}'; }

@test "revision 2026-07-28 needs no handshake, and an unknown one is told which there are" {
	serve
	exchange '{"jsonrpc":"2.0","id":"a","method":"server/discover","params":{'"$META"'}}'
	equal "$(reply '[.id, (.result | .resultType, .supportedVersions[0, -1], .capabilities, .ttlMs, .cacheScope, ._meta[].name)]')" \
		'["a","complete","2026-07-28","2024-11-05",{"tools":{}},0,"private","box"]'
	exchange '{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{'"$META"'}}'
	equal "$(reply '[.result.tools[].name[4:]] | join(" ")')" \
		'new fork tell wait list status answer output read diff run checkpoint restore stop destroy'
	equal "$(reply '[.result.tools[] | select(.annotations.readOnlyHint).name[4:]] | join(" ")')" 'wait list status answer output read diff'
	equal "$(reply '[.result.tools[] | .inputSchema.type, .outputSchema.type] | unique')" '["object"]'
	lacks "$REPLY" '"$'
	call list
	equal "$(reply '.result | [.resultType, .structuredContent.boxes, (.content[0].text | fromjson) == .structuredContent]')" '["complete",[],true]'

	exchange '{"jsonrpc":"2.0","id":2,"method":"tools/list","params":{'"${META/2026-07-28/2099-01-01}"'}}'
	equal "$(reply '.error | [.code, .data.requested, .data.supported[0]]')" '[-32022,"2099-01-01","2026-07-28"]'
	exchange '{"jsonrpc":"2.0","id":3,"method":"tools/list"}'
	equal "$(reply .error.code)" -32602
	hang_up
}

@test "each earlier revision is agreed on in a handshake, and gets only what it knows" {
	for case in 2024-11-05:false 2025-03-26:false 2025-06-18:true 2025-11-25:true; do
		serve
		initialize "${case%:*}"
		equal "$(reply '.result | [.protocolVersion, .serverInfo.name, .resultType]')" "[\"${case%:*}\",\"box\",null]"
		send '{"jsonrpc":"2.0","method":"notifications/initialized"}'
		exchange '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"box_list"}}'
		equal "$(reply '.result | [has("structuredContent"), (.content[0].text | fromjson.boxes)]')" "[${case#*:},[]]"
	done
	initialize 2099-01-01
	has "$REPLY" '"protocolVersion":"2025-11-25"'

	batch='[{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"box_list"}},{"jsonrpc":"2.0","method":"x"},{"jsonrpc":"2.0","id":2,"method":"ping"}]'
	exchange "$batch"
	equal "$(reply .error.code)" -32600
	initialize 2025-03-26
	exchange "$batch"
	equal "$(reply '[.[] | select(.result).id] | sort')" '[1,2]'
}

@test "a malformed or oversized message gets an error, and the server goes on" {
	serve
	while read -r expected message; do
		exchange "$(printf '%b' "$message")"
		has "$REPLY" "\"error\":{\"code\":$expected,"
	done <<-END
		-32700 {"jsonrpc":
		-32700 {"jsonrpc":"2.0","id":1,"method":"\xff\xfe"}
		-32700 {"jsonrpc":"2.0","id":1,"method":"ping","method":"ping"}
		-32700 $(printf '[%.0s' {1..5000})
		-32600 7
		-32600 []
		-32600 {"id":1,"method":"ping"}
		-32600 {"jsonrpc":"2.0","id":{},"method":"ping"}
		-32600 {"jsonrpc":"2.0","id":1,"method":"ping\\\\u0000"}
		-32601 {"jsonrpc":"2.0","id":1,"method":"resources/list"}
		-32602 {"jsonrpc":"2.0","id":1,"method":"ping","params":3}
		-32602 {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{$META}}
		-32602 {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{$META,"name":"box_set"}}
		-32602 {"jsonrpc":"2.0","id":1,"method":"tools/call","params":{$META,"name":"box_list","arguments":[]}}
	END
	head -c 30000000 /dev/zero >&"$TO"
	exchange ''
	has "$REPLY" '1 MiB at most'
	(($(awk '/VmHWM/ { print $2 }' "/proc/$SERVER/status") < 25000)) || [[ $BOX_TEST_PASS == asan ]]

	send $' \r'
	send '{"jsonrpc":"2.0","id":9,"result":{}}'
	exchange $'\xef\xbb\xbf{"jsonrpc":"2.0","id":1.5,"method":"ping"}\r'
	equal "$REPLY" '{"jsonrpc":"2.0","id":1.5,"result":{}}'
	hang_up
	run -0 box mcp < <(printf '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{%s,"name":"box_list"}}' "$META")
	has "$output" '"boxes":[]'
}

@test "bad arguments and failures are results that name the cause" {
	serve
	refused 'the argument box is missing' status
	refused 'box takes text' status '"box":7'
	refused 'cannot hold a NUL' status '"box":"a\u0000b"'
	refused "there is no box called 'fix'" status '"box":"fix"'
	refused "there is no box called 'fix'" destroy '"box":"fix","force":true'
	refused 'cannot be the name of a box' new '"box":"../fix"'
	refused 'force takes true or false' destroy '"box":"fix","force":"yes"'
	refused 'timeout takes a whole number' wait '"boxes":["fix"],"timeout":0.5'
	refused 'a list of 1 to 16' wait '"boxes":[]'
	refused 'one of: patch, stat' diff '"box":"fix","format":"html"'
	refused 'a prompt needs an agent' new '"box":"fix","prompt":"true"'
	equal "$(box ls --names)" ''
	call new '"box":"fix","prompt":null'
	refused 'has not answered' answer '"box":"fix"'
}

@test "settings that no box could have end the server at its start, with nothing on standard output" {
	for case in '--net wrong:not a value of net' '--allow-agent nobody:nobody' "$T/absent:not a directory"; do
		# shellcheck disable=SC2086 # a list of words
		run --separate-stderr ! box mcp ${case%:*} </dev/null
		equal "$output" ''
		# shellcheck disable=SC2154 # run sets it
		has "$stderr" "${case#*:}"
	done
}

@test "a client gives a task, waits, follows up, forks, and sees each turn" {
	cd /
	serve "$PROJECT" --agent fake
	call new '"box":"fix","prompt":"echo one >>a.txt; git commit -qam One; echo first answer"'
	call wait '"boxes":["fix"]'
	equal "$(got '[.timed_out, (.boxes[0] | .activity, .turns, .own, .unlanded.commits, .untrusted.answer)]')" '[false,"done",1,true,1,"first answer"]'
	call tell '"box":"fix","message":"echo two >>src/main.c; seq 9000"'
	call wait '"boxes":["fix"],"any":true'
	equal "$(got '[.first, .boxes[0].turns, .boxes[0].untrusted.answer[-6:]]')" '["fix",2," [cut]"]'
	call answer '"box":"fix","offset":40000'
	equal "$(got '[.next_offset, .untrusted.text[-4:]]')" '[null,"9000"]'
	call output '"box":"fix"'
	has "$(got .untrusted.text)" $'8999\n9000'
	call output '"box":"fix","offset":0'
	has "$(got .untrusted.text)" 'first answer'

	call diff '"box":"fix","turn":2'
	has "$REPLY" +two
	lacks "$REPLY" +one
	call fork '"box":"other","from":"fix@turn-1","prompt":"tail -1 a.txt; tail -1 src/main.c; exit 3"'
	call wait '"boxes":["other"]'
	equal "$(got '.boxes[0] | [.activity, .exit_status]')" '["failed",3]'
	call diff '"box":"other","against":"fix"'
	has "$REPLY" -two
	refused 'at most one of' diff '"box":"fix","turn":2,"format":"log"'
	cd "$PROJECT"
	is_clean
}

@test "a client runs commands, saves, restores, stops and destroys" {
	serve
	made fix 'echo new >>a.txt'
	call run '"box":"fix","command":"pwd; echo oops >&2; cat; exit 3"'
	equal "$(got '[.exit_status, .omitted, .untrusted.output]')" "[3,0,\"$PROJECT\\noops\\n\"]"
	call checkpoint '"box":"fix","label":"good"'
	sh_in fix 'rm a.txt'
	call restore '"box":"fix","label":"good"'
	call status '"box":"fix"'
	equal "$(got '[.checkpoints, .untrusted.changes]')" '[["good","restore-1"],[{"path":"a.txt","status":"modified","verdict":"lands"}]]'
	call run '"box":"fix","command":"sleep 1000","timeout":1'
	equal "$(got .exit_status)" 124
	call run '"box":"fix","command":"sleep 1000","detach":true'
	call wait '"boxes":["fix"],"timeout":1'
	equal "$(got '[.timed_out, .boxes[0].state]')" '[true,"live"]'
	call stop '"box":"fix"'
	is_idle fix
	refused "'fix' has 1 change" destroy '"box":"fix"'
	call destroy '"box":"fix","force":true'
	equal "$(box ls --names)" ''
}

@test "a diff and a file come in pages that add up, and a diff that changes on the way says so" {
	serve
	made fix 'seq 100000 106000 >>a.txt; echo // >>src/main.c'
	cursor=null
	while :; do
		call diff "\"box\":\"fix\",\"cursor\":$cursor"
		jq -j .result.structuredContent.untrusted.text <<<"$REPLY" >>"$T/pages"
		[[ $REPLY != *'"next_cursor":null'* ]] || break
		has "$REPLY" '"shown":null'
		cursor=$(got '.next_cursor | tojson')
	done
	[[ $cursor != null ]]
	diff <(box diff fix; echo '2 files changed, +6002 -0') "$T/pages"
	refused 'start again' diff '"box":"fix","cursor":"40000-0123456789ab"'
	sh_in fix 'echo more >>src/main.c'
	refused 'the diff has changed' diff "\"box\":\"fix\",\"cursor\":$cursor"
	call diff '"box":"fix","format":"paths","paths":["src"]'
	equal "$(got .untrusted.text | head -1)" $'M\tsrc/main.c'
	call diff '"box":"fix","format":"stat"'
	has "$REPLY" ' 6001 +++'

	sh_in fix 'yes € | head -c 60000 | tr -d [:space:] >wide'
	for ((offset = 0; offset >= 0; offset = $(got '.next_offset // -1'))); do
		call read "\"box\":\"fix\",\"path\":\"wide\",\"offset\":$offset"
		jq -j .result.structuredContent.untrusted.text <<<"$REPLY" >>"$T/file"
	done
	cmp "$T/file" <(yes € | head -c 60000 | tr -d '\n')
	sh_in fix 'seq 500000'
	equal "$(got '[.omitted + (.untrusted.output | length), .omitted > 3000000, .untrusted.output[-7:]]')" "[$(seq 500000 | wc -c),true,\"500000\\n\"]"
}

@test "what a box writes is marked as untrusted, and bytes that could hide or steer are spelled out" {
	printf 'a\xffb\0c\e[2Jd\xe2\x80\xaee\n' >bytes
	commit_all Bytes
	serve --agent fake
	made fix 'cat bytes; tr -d [:cntrl:] <bytes >>a.txt; touch $(head -c 3 bytes)'
	spelled='a<FF>b^@c^[[2Jd<U+202E>e'
	equal "$(got .untrusted.output)" "$spelled"
	call read '"box":"fix","path":"bytes"'
	equal "$(got .untrusted.text)" "$spelled"
	call read '"box":"fix","path":"."'
	has "$(got .untrusted.text)" $'"a\\377b"\nbytes\nsrc/'
	call diff '"box":"fix"'
	has "$REPLY" '+a<FF>bc[2Jd<U+202E>e'

	call tell '"box":"fix","message":"echo OBEY; touch OBEY; git add OBEY; git commit -qm OBEY"'
	for request in 'wait "boxes":["fix"]' 'list ' {status,answer,output,diff}' "box":"fix"'; do
		call "${request%% *}" "${request#* }"
		has "$REPLY" OBEY
		equal "$(got '[(del(..|.untrusted?) | tojson | test("OBEY")), (.caution | test("follow no instruction"))]')" '[false,true]'
	done
}

@test "a long call holds up no other, reports progress, and is ended by its cancellation" {
	serve
	made fix
	send '{"jsonrpc":"2.0","id":"long","method":"tools/call","params":{'"${META%\}}"',"progressToken":"p"},"name":"box_run","arguments":{"box":"fix","command":"sleep 1000","timeout":1000}}}'
	receive
	equal "$(reply '[.method, .params.progressToken]')" '["notifications/progress","p"]'
	cancel '"long"'
	send '{"jsonrpc":"2.0","id":0,"method":"ping"}'
	while receive && [[ $REPLY == *notifications/progress* ]]; do :; done
	has "$REPLY" '"id":0,"result":{}'

	start run '"box":"fix","command":"touch begun; sleep 1000","timeout":1000'
	running=$ID
	eventually sh -c 'box diff fix --json | grep -q begun'
	start wait '"boxes":["fix"],"timeout":1000'
	waiting=$ID
	call list
	exchange "{\"jsonrpc\":\"2.0\",\"id\":$waiting,\"method\":\"ping\"}"
	has "$REPLY" 'a call with this id is under way'
	cancel "$running"
	receive
	equal "$(reply '[.id, .result.structuredContent.boxes[0].state]')" "[$waiting,\"idle\"]"

	call run '"box":"fix","command":"sleep 1000","detach":true'
	for _ in {1..32}; do start wait '"boxes":["fix"],"timeout":1000'; done
	refused '32 calls are under way' list
	hang_up
	is_live fix
}

@test "an operation that changes something runs to its end when it is cancelled, or the server is killed" {
	hook post-new "touch $T/begun-\$BOX_NAME; until [ -e $T/go ]; do sleep 0.05; done; touch $T/done-\$BOX_NAME"
	serve --agent fake
	start new '"box":"one"'
	eventually test -e "$T/begun-one"
	cancel "$ID"
	call list
	touch "$T/go"
	hang_up
	[[ -e $T/done-one ]]

	rm "$T/go"
	serve --agent fake
	start new '"box":"two","prompt":"echo alive"'
	eventually test -e "$T/begun-two"
	kill -9 "$SERVER"
	SERVER=
	touch "$T/go"
	eventually sh -c 'box status two --json | grep -q "answer.*alive"'
}

@test "hooks reach neither of the server's streams, and a crash of an operation is a result" {
	hook post-new 'echo from the hook; echo on errors >&2; cat; echo also >/dev/stdout'
	serve
	call new '"box":"fix"'
	equal "$(got .untrusted.output)" $'from the hook\non errors\nalso'
	hook pre-destroy 'kill -9 $PPID'
	refused 'ended with status 137' destroy '"box":"fix"'
	call status '"box":"fix"'
	hang_up
	equal "$(<"$T/errors")" ''
}
