#!/usr/bin/env bats
# What a terminal makes of a box's output: the screen that attach draws, and the log as text. tmux is the judge.
# shellcheck disable=SC2016 # scripts are expanded in the box
load sandbox

setup() {
	common_setup
	new_box
	export LC_ALL=C.UTF-8
}

teardown() {
	[[ ! -e $T/tmux ]] || tmux kill-server || true
	common_teardown
}

tmux() { command tmux -S "$T/tmux" -f /dev/null "$@"; }
output_file() { echo "$(echo "$BOX_HOME"/boxes/*/log)/output"; }

# text_of FORMAT: the text of a log that holds what printf makes of it.
text_of() {
	# shellcheck disable=SC2059
	printf "$1" >"$(output_file)"
	box log b --output --text
}

# window NAME SCRIPT
window() { tmux new-session -d -x 80 -y 24 -s "$1" "$2; sleep 600" 3>&-; }

modes_of() {
	tmux display -p -t "$1" '#{alternate_on} #{cursor_flag} #{keypad_cursor_flag} #{keypad_flag} #{mouse_any_flag}'\
' #{mouse_sgr_flag} #{wrap_flag} #{scroll_region_upper} #{scroll_region_lower}'
}

look_of() {
	# tmux keeps line-drawing characters as the letters that stood for them, between SO and SI.
	tmux capture-pane -ep -t "$1" | tr -d '\016\017' | sed s/lqk/┌─┐/
	tmux display -p -t "$1" '#{cursor_x} #{cursor_y}'
	modes_of "$1"
}

shows() { tmux capture-pane -p -t "$1" | grep -q -- "$2"; }
look_alike() { [[ $(look_of "$1") == "$(look_of "$2")" ]]; }

# redraws FILE: attaching to a command that has written it looks as the command itself does. It ends with END.
redraws() {
	box run -q -d b -- sh -c 'cat "$1"; exec sleep infinity' - "$1"
	window direct "cat $1"
	eventually grep -qs END "$(output_file)"
	window attached 'box attach b'
	eventually shows direct END
	eventually shows attached END
	eventually look_alike direct attached || diff <(look_of direct) <(look_of attached)
}

@test "attach draws a full screen with its colours and modes, and detaching undoes them" {
	needs tmux
	{
		printf '\e[?1049h\e[?1h\e=\e[?25l\e[?1002;1006h\e[2J\e[1;3H\e[1;31mtitle\e[m \e[2mdim\e[22m 日本語 e\xcc\x81'
		printf '\e[3H\e[38;5;200mindexed\e[48;2;1;2;3mtrue\e[m\e(0lqk\e(B\e[4Habcdef\e[4;2H\e[2P\e[1@\e[5;20r'
		# More than a replay would hold.
		for i in {1..3000}; do printf '\e[20H\nline %d of the middle' "$i"; done
		printf '\e[8H\eM\e[2L\e[12H\e[M\e[24;70H\e[7mEND\e[m\e[10;10H'
	} >"$T/frames"
	redraws "$T/frames"
	window plain :
	[[ $(modes_of attached) != "$(modes_of plain)" ]]
	tmux send-keys -t attached 'C-]'
	eventually shows attached 'box attach b'
	equal "$(modes_of attached)" "$(modes_of plain)"
	run ! shows attached title
}

@test "attach draws an interface that scrolls, with its cursor in the middle" {
	needs tmux
	{
		seq 100
		printf '%0200d\n\e[32mold\n\e[A\e[2Knew\e[m\n> \nEND\e[A\e[3G' 7
	} >"$T/frames"
	redraws "$T/frames"
	equal "$(tmux capture-pane -p -S - -t attached | head -n 100)" "$(seq 100)"
}

@test "modes outlast the history, queries are not asked again, and the program is made to draw anew" {
	box run -q -d b -- bash -c 'printf "\e[?2004h\e[>1u\e[>4;2m\e[?1004h"; seq 100000; printf "\e[6n\e]52;c;aGk=\aEND\n"
		trap "echo drawn at \$(stty size)" WINCH; while :; do sleep 0.05; done'
	eventually grep -qs END "$(output_file)"
	run -0 at-terminal see:END see:$'\e[>1u\e[?1004h\e[?2004h\e[>4;2m' 'see:drawn at 24 200' type:$'\035' -- box attach b
	has "$output" $'\e[?1004l\e[?2004l\e[>4;0m\e[<1u'
	lacks "$output" $'\e[6n'
	lacks "$output" $'\e]52'
	run -0 at-terminal see:END 'see:drawn at 24 200' 'see:drawn at' type:$'\035' -- box attach b
}

@test "a command that is stopped while attached leaves no modes behind" {
	box run -q -d b -- sh -c 'printf "\033[?1049h\033[?25lEND"; exec sleep infinity'
	at-terminal see:END see:$'\e[?25h\e[?1049l' -- box attach b >"$T/shown" 3>&- &
	eventually grep -qs END "$T/shown"
	box stop b
	wait $! || equal $? 143
}

@test "the text is what a terminal showed in the end" {
	equal "$(text_of '\e[1;31mred\e[m\r\n 1%%\r99%%\r\nwait\r\nmore\r\n\e[2A\e[Jdone\r\na\tb\bc\r\n日本\r\n')" \
		$'red\n99%\ndone\na       c\n日本'
	equal "$(text_of 'before\r\n\e[?1049h\e[2;3Hfirst\e[2J\e[2;3Hlast\e[2J\e[?1049lafter\r\n')" $'before\n\n  last\nafter'
	equal "$(text_of 'one\r\n\e[H\e[2J\e[3Jtwo\r\n\e[H\e[Jtwo\r\n\ecthree')" $'one\ntwo\nthree'
	equal "$(text_of '%03000d\r\nx\e[4b')" "$(printf '%03000d\nxxxxx' 0)"
	equal "$(text_of '')" ''
	run -2 box log b --text
}

@test "the text goes by the height of the command's terminal" {
	box run -q -d b -- sh -c 'seq 30; printf "\033[24Hbottom"'
	box wait b
	equal "$(box log b --output --text)" "$(seq 30; echo bottom)"
}

@test "no control sequence gets into the text, and none hides what follows" {
	equal "$(text_of '\e]0;t\a\e]52;c;aGk=\e\\\ePq\e\\\e[6n\e[21ta\302\233b\233c\342\200\256d\e]open\r\ne\a\0\177\e[')" \
		$'a<U+009B>b<9B>c<U+202E>d\ne'
	equal "$(text_of "\e[b\e[$(printf '1;%.0s' {1..40})H\e[99999999999Ca\e[9;1r\e[0;0r\e[38m\r\nb")" $'a\nb'
	python3 -c '
import random, sys
random.seed(1)
parts = [b"\x1b[", b"\x1b", b"?", b";", b"1049", b"6", b"9", b"500", b"\xcc\x81", b"\xe6\x97\xa5", b"\x1b[", b"\n", b"\xc2"]
sys.stdout.buffer.write(b"".join(random.choice(parts) if random.random() < .7 else random.randbytes(1) for _ in range(100000)))
' >"$(output_file)"
	box log b --output --text >"$T/text"
	(($(wc -c <"$T/text") > 10000))
	python3 -c 'import sys, unicodedata
assert not [c for c in open(sys.argv[1], encoding="utf-8", newline="").read() if unicodedata.category(c) == "Cc" and c != "\n"]' "$T/text"
}

@test "output that is made to swell is refused, and its bytes can still be read" {
	python3 -c 'print("\x1b[500Gx\n" * 100000)' >"$(output_file)"
	run -1 sh -c 'box log b --output --text >"$1"' - "$T/text"
	has "$output" 'box log b --output | cat -v'
	(($(wc -c <"$T/text") < 20000000))
	box log b --output | cmp - "$(output_file)"
}

@test "-f prints a line once it stands, and only once" {
	box run -q -d b -- sh -c 'printf "first\n\033["; until [ -e /tmp/go ]; do sleep 0.05; done
		printf "A\033[2Kfirst\n10%%\r100%%\nlast"'
	timeout 60 box log b --output --text -f >"$T/followed" 3>&- &
	eventually grep -q first "$T/followed"
	in_box b 'touch /tmp/go'
	wait $!
	equal "$(<"$T/followed")" $'first\n100%\nlast'
}
