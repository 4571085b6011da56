#!/usr/bin/env bats
# An agent's own interface, at a real pseudo-terminal. What is awaited is never in what was typed.
# shellcheck disable=SC2016 # scripts are expanded in the box
load sandbox

setup() {
	common_setup
	cat >"$T/agent" <<-'EOF'
		trap 'echo hung up >fate; exit 7' HUP
		trap 'echo terminated; exit 6' TERM
		echo ready
		while read -r line; do eval "$line"; echo "done $((count += 1))"; done
	EOF
	printf '[agent fake]\ncommand = sh %s\n' "$T/agent" >~/.config/box/config
	new_box --agent fake
}

at_shell() {
	PS1='host> ' at-terminal 'see:host> ' "$@" type:$'exit 0\n' -- bash --norc --noediting -i
}

logged() { box log b --output | grep -q "$1"; }

@test "Ctrl-] detaches from an agent in each of its encodings, and attach gives the agent's status" {
	run -0 at-terminal see:ready raw type:$'\035' 'see:box attach b' -- box run b
	for key in '93;5u' '93;5:1u' '93;133u' '93:125;69u' '1098::93;5u' '27;5;93~'; do
		run -0 at-terminal see:ready raw type:$'\e['"$key" see:Detached -- box attach b
	done
	# Neither the key's release, nor the key with other modifiers, is that key.
	run -5 at-terminal raw type:$'# \e[93;5:3u \e[93;3u \e[193;5u\n' 'see:done 1' type:$'exit 5\n' -- box attach b
	run -5 box wait b
}

@test "an agent outlives a closed terminal, and a script does not take it for done" {
	run -129 at-terminal see:ready raw close -- box run b
	run -5 at-terminal see:ready raw type:$'test -e fate || exit 5\n' -- box attach b
}

@test "an agent outlives a box run that is killed, even while it is stopped" {
	run -0 at_shell type:$'box run b\n' see:ready raw type:$'\032' see:Stopped 'see:host> ' \
		type:$'kill -KILL %1; disown; echo gone$?\n' see:gone0
	run -5 at-terminal raw type:$'test -e fate || exit 5\n' -- box attach b
}

@test "a command, and an agent in a pipeline, are still hung up" {
	run at-terminal see:ready raw type:$'#\035\n' 'see:done 1' close -- box run b -- sh "$T/agent"
	run -7 timeout 60 box wait b
	run at-terminal see:ready raw close -- sh -c 'box run b | cat'
	run -7 timeout 60 box wait b
}

@test "an agent's status, size, Ctrl-Z and signals are as for any command" {
	run -0 at_shell type:$'box run b\n' see:ready raw size:31x97 type:$'until stty size | grep 31; do :; done\n' \
		'see:31 97' 'see:done 1' type:$'\032' see:Stopped 'see:host> ' cooked type:$'fg\n' raw type:$'exit 5\n' \
		'see:host> ' type:$'echo status$?\n' see:status5
	run -6 at-terminal see:ready see:terminated -- bash -c \
		'(until box log b --output | grep -c ready | grep -q 2; do sleep 0.05; done; kill $$) & exec box run b'
}

@test "all that an agent writes is shown, however fast it ends" {
	run -0 at-terminal see:ready raw type:$'exec seq 100000\n' -- box run -q b
	equal "$(tr -d '\r' <<<"$output" | tail -n 100000 | sha1sum)" "$(seq 100000 | sha1sum)"
}

@test "attach prefers the agent to a newer detached command, and takes it from box run" {
	at-terminal see:ready see:Detached -- box run b 3>&- &
	eventually logged ready
	keep_live
	run -5 at-terminal see:ready raw type:$'exit 5\n' -- box attach b
	wait $!
}

@test "when the agent ends, box says what there is to land and what to type" {
	run -3 at-terminal see:ready raw type:$'exit 3\n' "see:'b' has nothing to land." 'see:box run b' 'see:box destroy b' -- box run b
	run -0 at-terminal see:ready raw type:$'echo x >>a.txt; git commit -qam X; echo y >new\n' 'see:done 1' type:$'\035' -- box run b
	lacks "$output" 'to land'
	run -4 at-terminal raw type:$'exit 4\n' "see:1 commit and 1 changed file to land; 1 file is held." 'see:box diff b -u' \
		'see:box apply b -u' -- box attach b
	lacks "$output" destroy
	has "$(box status --short)" '1 commit and 1 changed file'
	run -0 at-terminal see:ready raw type:$'exit 0\n' -- box run -q b
	lacks "$output" 'to land'
	run -0 at-terminal -- box run b -- true
	equal "$output" ''
}
