#!/usr/bin/env bats
# shellcheck disable=SC2016 # the box expands them
load network

log_dir() { echo "$BOX_HOME"/boxes/*/log; }

@test "box log shows runs and how they ended" {
	new_box b
	run -3 box run b -- sh -c 'exit 3'
	run -0 box log b
	[[ ${lines[-2]} =~ ^[0-9-]{10}\ [0-9:]{8}\ +run\ +sh\ -c\ \'exit\ 3\'$ ]]
	[[ ${lines[-1]} =~ exit\ +status\ 3$ ]]
	equal "$(box log --json | jq -c 'select(.event == "run") | .command')" '["sh","-c","exit 3"]'
}

@test "--net shows time, name, port, verdict and bytes, and nothing of what was sent" {
	new_box b --allow site.test
	in_box b 'curl -o /dev/null -u me:sesame "http://site.test/sesame/zeros?2097152"; curl http://other.test/sesame'
	run -0 box log b --net
	[[ $output =~ [0-9:]{8}\ +allowed\ +proxy\ +site.test:80\ +[0-9]+\ B\ sent,\ 2(\.[01])?\ MB\ received ]]
	[[ $output =~ blocked\ +proxy\ +other.test:80\ +not\ on\ the\ allow\ list ]]
	equal "$(net_log b 'select(.verdict == "allowed") | .received > 2097152 and .received < 2098000')" true
	run ! grep -q sesame "$(log_dir)/net"
}

@test "--exec shows programs under --audit, and says so where that is off" {
	new_box b
	has "$(box log b --exec 2>&1)" 'box set b --audit'
	box set b --audit
	in_box b 'seq 1 "two words" 2>/dev/null || true'
	has "$(box log b --exec)" "seq 1 'two words'"
}

@test "an entry can neither steer the terminal nor pass for another, and a damaged one is skipped" {
	new_box b --audit
	box run b -- true $'\e]0;title\a' $'x\nforged'
	printf '{"event": 7, "time": []}\nnot json\n[1]\n{"event": "apply", "summary": "last"}\n{"unfinished' >>"$(log_dir)/events"
	for kind in '' --exec; do
		run -0 box log b $kind
		lacks "$output" $'\e'
		has "$output" '^[]0;title^G'
		has "$output" 'x\nforged'
	done
	[[ $(box log b) =~ apply\ +last$ ]]
}

@test "--output is exact in a pipe, and plain text on a terminal" {
	new_box b
	box run -q -d b -- printf '\033[31mred\033]52;c;aGk=\a\302\233\n'
	box wait b
	equal "$(box log b --output)" $'\e[31mred\e]52;c;aGk=\a\xc2\x9b\r'
	equal "$(script -qec 'box log b --output' /dev/null)" $'red<U+009B>\r'
	run -2 box log b --output --net
	run -2 box log b --output --json
}

@test "-f follows across a rotation, and ends when the box is idle" {
	new_box b --net allow
	# Just short of the limit, so that the first entry fills it.
	printf '%*s\n' $((4 * 1024 * 1024 - 10)) '' >"$(log_dir)/net"
	keep_live b
	timeout 60 box log b --net -f --json >"$T/followed" 3>&- &
	for name in one two; do
		box run -q b -- curl "http://$name.test/"
		eventually grep -q "$name.test" "$T/followed"
	done
	box stop b
	wait $!
	equal "$(jq -r .host "$T/followed" | xargs)" 'one.test two.test'
	equal "$(jq -r .host "$(log_dir)/net")" two.test
}
