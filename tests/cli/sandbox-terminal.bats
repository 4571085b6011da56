#!/usr/bin/env bats
# A user at a real pseudo-terminal. What is awaited is never in what was typed, which the terminal echoes.
# shellcheck disable=SC2016 # scripts are expanded in the box
load sandbox

setup() {
	common_setup
	new_box
	printf '%s\n' 'trap "stty size" WINCH; trap "echo resumed" CONT; echo ready' 'while :; do sleep 0.05; done' >"$T/sizes"
	printf '%s\n' 'echo ready' 'while read -r line; do echo "got $line"; [ "$line" != end ] || exit 5; done' >"$T/echo"
}

# at_shell STEP...: takes the steps at an interactive shell of the host's.
at_shell() {
	PS1='host> ' at-terminal 'see:host> ' "$@" type:$'exit 0\n' -- bash --norc --noediting -i
}

@test "a command has a terminal with a name, and the user's is left as it was" {
	run -0 at-terminal -- sh -c 'stty erase ^H; a=$(stty -g)
		box run b -- sh -c "tty; stty size; stty -a | grep -o \" erase = ..\"; echo direct >/dev/tty; stty raw"
		[ "$a" = "$(stty -g)" ]'
	equal "$output" $'/dev/pts/0\r\n24 200\r\n erase = ^H\r\ndirect\r'
}

@test "Ctrl-C interrupts the command, which may catch it" {
	run -130 at-terminal see:ready raw type:$'\003' -- box run b -- sh "$T/echo"
	run -3 at-terminal see:ready raw type:$'\003' -- box run b -- sh -c "trap 'exit 3' INT; . $T/sizes"
}

@test "Ctrl-Z returns to the user's shell, and fg to the command" {
	for wrapper in '' 'sh -c '\''"$@"; :'\'' - '; do
		run -0 at_shell "type:${wrapper}box run b -- sh $T/echo"$'\n' see:ready raw type:$'\032' see:Stopped \
			'see:host> ' cooked type:$'fg\n' raw type:$'one\n' 'see:got one' type:$'end\n' 'see:host> '
	done
}

@test "a command that stops itself does not hang the terminal" {
	run -0 at_shell type:$'box run b -- sh -c \'kill -STOP $$; echo back$?\'\n' see:Stopped 'see:host> ' \
		type:$'fg\n' see:back0 'see:host> '
}

@test "Ctrl-Z and Ctrl-C work when no stream is the terminal" {
	run -0 at_shell "type:box run b -- sh $T/sizes </dev/null 2>&1 | cat"$'\n' see:ready type:$'\032' see:Stopped \
		type:$'box run b -- sh -c \'until ps -eo stat= | grep -q T; do sleep 0.05; done; echo still$?\'\n' see:still0 \
		'see:host> ' type:$'fg\n' see:resumed type:$'\003' 'see:host> '
	run -130 timeout 60 box wait b
}

@test "a resize reaches the command" {
	run -130 at-terminal see:ready raw size:31x97 'see:31 97' type:$'\003' -- box run b -- sh "$T/sizes"
}

@test "a pager after the box keeps the keyboard" {
	needs less
	run -0 at_shell type:$'box run b -- seq 100000 | less\n' see:23 type:G see:'100000' type:q 'see:host> ' \
		type:$'echo fine$?\n' see:fine0
}

@test "a command in a pipeline gets the keyboard when it asks for it" {
	run -0 at_shell "type:box run b -- sh $T/echo | tr a-z A-Z"$'\n' raw type:$'one\nend\n' 'see:GOT ONE' 'see:host> '
	run -0 at_shell type:$'echo piped | box run b -- sh -c \'read a; read b </dev/tty; echo $a-$b\'\n' raw \
		type:$'typed\n' see:piped-typed 'see:host> '
	# This one only polls.
	run -0 at_shell type:$'box run b -- bash -c \'echo up$?; read -t 50 a; echo $a-$a\' | cat\n' see:up0 \
		type:$'typed\n' see:typed-typed 'see:host> '
}

@test "in the background, a command stops when it wants input" {
	run -0 at_shell type:$'set -b\n' "type:box run b -- sh $T/echo &"$'\n' see:Stopped type:$'fg\n' raw \
		type:$'end\n' 'see:got end' 'see:host> '
}

@test "all of a command's output is shown, however fast it ends" {
	run -0 at-terminal -- box run b -- seq 50000
	equal "$(tr -d '\r' <<<"$output" | sha1sum)" "$(seq 50000 | sha1sum)"
}

@test "closing the terminal hangs up on a command in the foreground" {
	run at-terminal see:ready close -- box run b -- sh "$T/sizes"
	run -129 timeout 60 box wait b
}

@test "the shell's prompt shows the box's name, and job control works in it" {
	echo 'PS1="mine> "' | tee ~/.bashrc >~/.zshrc
	mkdir -p ~/.config/fish ~/.local/share/fish/generated_completions
	echo 'function fish_prompt; echo -n "mine> "; end' >~/.config/fish/config.fish
	run -4 at-terminal 'see:(box:b) mine> ' "type:sh $T/echo"$'\n' see:ready type:$'\032' see:Stopped \
		type:$'fg\nend\n' 'see:got end' 'see:mine> ' type:$'exit 4\n' -- box run b
	SHELL=/bin/sh run -4 at-terminal 'see:(box:b) ' type:$'exit 4\n' -- box run b
	needs zsh fish
	for shell in zsh fish; do
		SHELL=$(command -v "$shell") TERM=dumb run -4 at-terminal 'see:(box:b) mine> ' type:$'exit 4\n' -- box run b
	done
}

@test "a detached run can be attached, resized, left with Ctrl-] and attached again" {
	box run -d b -- bash -c 'echo ready
		while :; do stty size; read -rt 0.1 -n 1 key && echo " got $key"; [[ $key != q ]] || exit 5; done'
	run -0 at-terminal see:ready 'see:24 200' raw size:40x90 'see:40 90' type:a 'see:got a' type:$'\035' \
		see:Detached -- box attach b
	run -5 at-terminal 'see:got a' raw type:q 'see:got q' -- box attach b
	run -5 box wait b
	run -125 box attach b
	has "$output" "nothing is running"
}

@test "a detached run survives its terminal and an attached one, and Ctrl-Z" {
	run at-terminal 'see:host> ' "type:box run -d b -- sh $T/echo; echo left\$?"$'\n' see:left0 close -- \
		env PS1='host> ' bash --norc -i
	run at-terminal see:ready raw type:$'\032' 'see:^Z' type:$'one\n' 'see:got one' close -- box attach b
	run -5 at-terminal raw type:$'end\n' -- box attach b
}

@test "a second attach takes over from the first" {
	box run -d b -- sh "$T/echo"
	at-terminal see:ready raw type:$'one\n' see:Detached -- box attach b 3>&- &
	eventually grep -qs 'got one' "$(echo "$BOX_HOME"/boxes/*/log)/output"
	run -5 at-terminal 'see:got one' raw type:$'end\n' -- box attach b
	wait $!
}

@test "wait gives the first status that is not 0, and checks all names first" {
	box new -q c --net off -d -- sh -c 'exit 3'
	box new -q d --net off -d --timeout 1 -- sleep infinity
	run -0 box wait b
	box run -d b -- true
	run -3 box wait b c d
	run -124 box wait d
	keep_live
	run -125 timeout 60 box wait b nosuch
	run -127 box run -d c -- no-such-program
}

@test "wait gives a detached run's status, not that of a command beside it" {
	box run -d b -- sh -c 'until [ -e /tmp/go ]; do sleep 0.05; done; exit 3'
	in_box b 'touch /tmp/go; while pgrep -f "exit [3]"; do sleep 0.05; done'
	run -3 box wait b
}

@test "stop lets commands finish up, and goes on past a wrong name" {
	box run -d b -- sh -c "trap 'echo saved >note; exit 0' TERM; touch /tmp/up; . $T/sizes"
	eventually in_box b 'test -e /tmp/up'
	run -1 box stop nosuch b
	has "$output" "Stopped 'b'"
	equal "$(in_box b 'cat note')" saved
}

@test "stop kills a command that will not end" {
	only_in_pass user "it waits for two seconds"
	box run -d b -- sh -c "trap '' TERM; touch /tmp/up; . $T/sizes"
	eventually in_box b 'test -e /tmp/up'
	box stop b
	run -137 box wait b
}

@test "a detached run's output is logged, up to a limit" {
	box run -d b -- sh -c 'head -c 9000000 /dev/zero; echo last'
	box wait b
	cd "$BOX_HOME"/boxes/*/log
	equal "$(tail -c 6 output)" $'last\r'
	equal "$(ls output*)" $'output\noutput.1'
	(($(stat -c %s output.1) < 4300000 && $(stat -c %s output) < 1000000))
}
