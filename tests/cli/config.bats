#!/usr/bin/env bats
# The config file, box set, and what box run adds to a sandbox.
load common

config() { printf '%s\n' "$@" >~/.config/box/config; }

@test "flags beat the project's section, which beats [box]" {
	config '[project ~/proj/]' 'env = B=project' 'env = C=project' '[project ~/other]' 'env = A=other' \
		'[box]' 'env = A=box' 'env = B=box' 'env = C=box'
	run -0 box new -q fix --env C=flag -- sh -c 'echo $A $B $C'
	equal "$output" 'box project flag'
}

@test "a flag takes back what the config says of the same path" {
	echo private >~/notes
	config '[box]' 'hide = ~/notes'
	run -1 box new -q hidden -- cat ~/notes
	run -0 box new -q shown --show ~/notes -- cat ~/notes
	equal "$output" private
}

@test "--strict overrules a default that would loosen it, but not a flag" {
	touch ~/notes
	config '[box]' 'home = overlay' 'net = host'
	box new -q plain -- test -e ~/notes
	run -1 box new -q strict --strict -- test -e ~/notes
	[[ $(box run strict -- readlink /proc/self/ns/net) != "$(readlink /proc/self/ns/net)" ]]
	box new -q both --home overlay --strict -- test -e ~/notes
}

@test "a config from Windows works, with a long project path that is a link" {
	local link
	link=$HOME/$(printf 'long name %.0s' {1..24})x
	ln -s "$PROJECT" "$link"
	printf '\xef\xbb\xbf[project %s]\r\nenv = "LONG=%s"\r\n' "$link" "$link" >~/.config/box/config
	run -0 box new -q fix -- printenv LONG
	equal "$output" "$link"
}

@test "a slip in the config is refused with its file, line and a suggestion" {
	refused() {
		run -1 box new fix --no-run
		has "$output" "$1"
		has "$output" "$2"
	}
	config '[box]' '' 'stict = true'
	refused ".config/box/config:3: unknown key 'stict'" "Did you mean 'strict'?"
	config '[projct /a]'
	refused "config:1: unknown section 'projct'" "Did you mean 'project'?"
	config '[project /elsewhere]' 'untracked = maybe'
	refused 'config:2: ' 'ask|land|hold'
	config '[box]' 'allow = example.com' 'publish = 80, http'
	refused 'config:3: ' "not 'http'"
	config '[project proj]' 'net = off'
	refused 'config:2: ' 'must start with / or ~/'
	config '[agent claude]' 'comand = x'
	refused "config:2: unknown key 'comand'" "Did you mean 'command'?"
	config '[agent cluade]' 'env = A=b'
	refused 'config:2: [agent cluade] has no command' 'check its name'
	config '[agent ../x]' 'command = x'
	refused 'config:2: ' "cannot be an agent's name"
	config '[agent x]' 'api = X_KEY'
	refused 'config:2: ' 'api = KEY_VARIABLE URL_VARIABLE URL'
	printf '[box]\n' | iconv -t UTF-16 >~/.config/box/config
	refused 'UTF-16' 'Save it as UTF-8'
	equal "$(sqlite3 "$BOX_HOME/box.db" 'SELECT count(*) FROM box')" 0
}

@test "a repository cannot turn a relative path in the config into one of the host's" {
	config '[box]' 'rw = cache'
	mkdir cache
	box new -q plain -- touch cache/made
	[[ -e cache/made ]]
	mv cache ~/elsewhere
	ln -s ~/elsewhere cache
	run -1 box new linked --no-run
	has "$output" 'cache is a link that leads out of the project'
}

@test "a bad value of an option is refused before a box is made" {
	run -2 box new fix --no-run --net opne
	has "$output" 'public|allow|off|host'
	run -2 box new fix --no-run --env 'A B=secret'
	has "$output" "'A B' is not the name of a variable"
	lacks "$output" secret
	run -2 box new fix --no-run --agent cluade
	has "$output" "Did you mean 'claude'?"
	run -2 box new fix --no-run --publish 70000
	run -1 box new fix --no-run --ro ~/absent
	has "$output" "cannot share $HOME/absent"
	box new fix --no-run
}

@test "a bare --env is read at each run and never stored or logged" {
	MY_TOKEN=first-value box new fix --no-run --env MY_TOKEN
	MY_TOKEN=second-value run -0 box run fix -- sh -c 'echo $MY_TOKEN' second-value
	equal "$output" second-value
	OTHER_TOKEN=third-value run -1 box run fix -- printenv OTHER_TOKEN third-value
	OTHER_TOKEN=third-value run -0 box run fix --env OTHER_TOKEN -- printenv OTHER_TOKEN
	run -1 grep -rsaE '(first|second|third)-value' "$BOX_HOME"/box.db* "$BOX_HOME"/boxes/*/log
	equal "$(jq -c 'select(.event == "run") | [.command, .agent, .detached]' "$BOX_HOME"/boxes/*/log/events | sed -n 2p)" \
		'[["printenv","OTHER_TOKEN","[hidden]"],null,false]'
}

@test "a command starts in the current directory if that is in the project, else at its root" {
	box new fix --no-run
	cd src
	equal "$(box run -- pwd)" "$PROJECT/src"
	cd "$HOME"
	equal "$(box run fix -- pwd)" "$PROJECT"
}

@test "a box with an empty home commits under the user's name" {
	git config --global user.name 'Zoë "Z" O\Neil'
	run -0 box new -q fix --strict -- sh -c 'git commit -q --allow-empty -m x; git log -1 --format="%an <%ae>"'
	equal "$output" 'Zoë "Z" O\Neil <user@example.com>'
	mkdir ~/.config/git
	box new -q shared --strict --rw ~/.config/git -- true
	[[ ! -e ~/.config/git/config ]]
}

@test "box set says when each change takes effect, and keeps it" {
	echo SECRET=1 >.env
	run -1 box new -q fix -- test -e .env
	run -0 box set fix --show .env --skip data --env A=value --allow example.com
	equal "$output" 'In force now: --allow example.com --net allow
In force for the next command: --env A
In force from the next start: --show .env
In force from the next reset: --skip data'
	equal "$(in_box fix 'cat .env; echo $A')" $'SECRET=1\nvalue'
	box set fix --hide .env
	run -1 box run fix -- test -e .env
}

@test "box set changes nothing if one option is wrong" {
	box new fix --no-run
	run -2 box set fix
	run -2 box set fix --env A=b --host-port none
	run -1 box run fix -- printenv A
}

@test "box set opens a port in a live box at once, unless the box has no gateway" {
	"$BOX_TEST_SOURCE/tests/agents/api.py" true "$T/requests" >"$T/port" 3>&- &
	local server=$! port
	eventually test -s "$T/port"
	port=$(<"$T/port")
	reaches() { box run -q "$1" -- curl -so /dev/null --max-time 20 "http://127.0.0.1:$port/"; }
	box new -d open -- sleep 300 3>&-
	box new -d offline --net off -- sleep 300 3>&-
	run ! reaches open
	run -0 box set open --host-port "$port"
	has "$output" 'In force now'
	reaches open
	run -0 box set offline --net public --host-port "$port"
	has "$output" 'In force from the next start'
	has "$output" "'box stop offline'"
	run ! reaches offline
	kill "$server"
}

@test "a hook that cannot run stops the command" {
	box new fix --no-run
	mkdir ~/.config/box/hooks
	printf '#!/bin/sh\necho "$BOX_NAME in $PWD"\n' >~/.config/box/hooks/pre-destroy
	run -1 box destroy fix
	has "$output" 'pre-destroy executable, or remove it'
	chmod +x ~/.config/box/hooks/pre-destroy
	run -0 box destroy fix
	has "$output" "fix in $PROJECT"
}

@test "--unset takes back an option, or one value, from a box or from the config" {
	protections() { box status b --json | jq -c ".protections | $1"; }
	mkdir "$T"/{one,two}
	config '[box]' 'strict = true' 'audit = true'
	box new -q b --no-run --unset strict --ro "$T/one" --ro "$T/two" --env A=1 --env AB=2 --hide ~/private
	equal "$(protections '[.strict, .home, .net, .audit, .hidden]')" "[false,\"overlay\",\"public\",true,[\"$HOME/private\"]]"
	rmdir "$T/one"
	run -125 box run b -- true
	has "$output" '--unset ro=PATH'
	run -0 box set b --unset "ro=$T/one" --unset audit --unset env=A
	has "$output" 'In force for the next command: --unset env=A'
	equal "$(protections '[.audit, .ro]')" "[false,[\"$T/two\"]]"
	equal "$(box run b -- sh -c 'echo "$A,$AB"')" ,2
	box set b --allow example.com
	box set b --unset allow=example.com
	equal "$(protections '[.net, .allow]')" '["allow",[]]'
	run -1 box set b --unset ro=/usr
	run -2 box set b --unset pubish
	has "$output" "Did you mean 'publish'?"
}

@test "box set refuses to skip what the next snapshot could not" {
	box new -q b --no-run
	run -1 box set b --skip a.txt
	has "$output" 'tracks files there'
	box reset b
}

@test "status and ls count untracked files as the config has them land" {
	try b 'echo new >new.txt'
	equal "$(box ls --json | jq '.[0].unlanded.files')" 0
	config '[box]' 'untracked = land'
	equal "$(box ls --json | jq '.[0].unlanded.files')" 1
	equal "$(box status b --json | jq .unlanded.files)" 1
}

@test "an agent that the config does not know is traced to its line, or to the box" {
	config '[box]' 'agent = nope'
	run -1 box new b
	has "$output" "config:2: unknown agent 'nope'"
	config '[agent mine]' 'command = true'
	box new -q b --agent mine --no-run
	config ''
	run -125 box run b -- true
	has "$output" 'box set b --agent none'
}
