#!/usr/bin/env bats
# box shell, destroying several boxes, a live box's /tmp, and ports that are not published.
# shellcheck disable=SC2016 # scripts are expanded in the box
load sandbox

# serve PORT...: a command that listens on each, says so, and ends when /tmp/end is there.
serve() {
	cat >"$T/serve" <<-EOF
		import os, socket, time
		held = [socket.create_server(("127.0.0.1", int(port))) for port in "$*".split()]
		print("listening", flush=True)
		while not os.path.exists("/tmp/end"):
		    time.sleep(0.05)
	EOF
	SERVER="python3 $T/serve"
}

@test "box shell gives a shell in a box that has an agent, beside it or not, and leaves it to the agent" {
	printf '[agent fake]\ncommand = sleep infinity\nenv = FAKE=yes\n' >~/.config/box/config
	new_box --agent fake
	equal "$(echo 'echo $FAKE $MORE' | box shell --env MORE=too)" 'yes too'
	box run -q -d b
	run -4 at-terminal 'see:(box:b) ' type:$'pgrep -c sleep; exit 4\n' see:$'1\r' -- box shell b
	lacks "$output" 'has ended'
	equal "$(box status b --json | jq -r .state)" live
	run -125 box shell nosuch
}

@test "destroy --all takes this project's boxes, and loses work only when forced" {
	git init -q ~/other
	git -C ~/other commit -q --allow-empty -m Start
	box new -q elsewhere ~/other --no-run --with "$PROJECT"
	box new -q empty --no-run
	try work 'echo more >>a.txt'
	run -2 box destroy --all empty
	cd src
	run -1 box destroy --all
	has "$output" "'work' has"
	equal "$(box ls --names | xargs)" 'elsewhere work'
	box destroy --all -f
	run -0 box destroy --all
	has "$output" 'no boxes'
	equal "$(box ls --names)" elsewhere
}

@test "destroy --landed takes only idle boxes with nothing to lose, and asks nothing" {
	try landed 'echo more >>a.txt'
	box apply -qy landed
	try edited 'echo more >>src/main.c'
	try branched 'git switch -qc idea; echo x >x; git add x; git commit -qm Idea; git switch -q main'
	new_box
	keep_live
	mkdir ~/.config/box/hooks
	printf '#!/bin/sh\necho $BOX_NAME >>~/hooked\n' >~/.config/box/hooks/pre-destroy
	chmod +x ~/.config/box/hooks/pre-destroy
	run -2 box destroy --landed -f
	run -0 at-terminal -- box destroy --landed
	has "$output" "Kept 'b': it is live"
	has "$output" "Kept 'branched': it has the branch idea"
	equal "$(box ls --names | xargs) / $(<~/hooked)" 'b branched edited / landed'
	equal "$(box status b --json | jq -r .state)" live
	box stop b
	rm ~/.config/box/hooks/pre-destroy
	box destroy --landed edited
	run -1 box destroy --landed nosuch b
	equal "$(box ls --names | xargs)" 'branched edited'
}

@test "cp reaches a live box's /tmp both ways, follows no link there, and explains an idle one" {
	new_box
	run -1 box cp a.txt b:/tmp/
	has "$output" 'the box is idle'
	keep_live
	in_box b 'mkdir /tmp/shots; echo picture >/tmp/shots/one; echo kept >/var/tmp/two; ln -s /etc /tmp/link'
	box cp b:/tmp/shots "$T/"
	box cp b:/var/tmp/two "$T/"
	equal "$(cat "$T/shots/one" "$T/two")" $'picture\nkept'
	box cp a.txt b:/tmp/given-to-the-box
	in_box b 'cmp a.txt /tmp/given-to-the-box'
	[[ ! -e /tmp/given-to-the-box ]]
	run -1 box cp b:/tmp/link/passwd "$T/"
	run -1 box cp b:/tmp/../etc/passwd "$T/"
	[[ ! -e $T/passwd ]]
}

@test "a port that is not published gets one hint, and is in the status until it is" {
	box new -q b --no-run --net allow --publish 0:3001 --host-port 3002
	serve 80 3000 3001 40000
	at-terminal see:listening 'see:--publish 8080:80' 'see:box set b --publish 3000' 'see:--publish 3003' -- \
		box run b -- sh -c "$SERVER" >"$T/shown" 3>&- &
	eventually grep -q 'publish 3000' "$T/shown"
	equal "$(box status b --json | jq -c .unpublished_ports)" '[80,3000,40000]'
	has "$(box status b)" 'box set b --publish 3000'
	box set b --publish 0:3000
	equal "$(box status b --json | jq -c .unpublished_ports)" '[80,40000]'
	serve 3003
	box run -q -d b -- sh -c "$SERVER"
	eventually grep -q 'publish 3003' "$T/shown"
	in_box b 'touch /tmp/end'
	wait $!
	equal "$(grep -o 'Port [0-9]*' "$T/shown" | xargs)" 'Port 80 Port 3000 Port 3003'
}

@test "no hint is drawn over an agent or a full screen; it comes on detaching" {
	serve 3000
	printf '[agent fake]\ncommand = %s\n' "$SERVER" >~/.config/box/config
	box new -q b --no-run --net allow --agent fake
	mkfifo "$T/keys"
	script -qefc 'box run b' "$T/agent" <"$T/keys" >/dev/null 3>&- &
	exec 5>"$T/keys"
	eventually grep -qs listening "$T/agent"
	at-terminal -- box run b -- sh -c 'printf "\033[?1049hfull\n"; until [ -e /tmp/end ]; do sleep 0.05; done' >"$T/full" 3>&- &
	eventually grep -q full "$T/full"
	# This one starts last, so the others have had their chance by the time that it is told.
	run -130 at-terminal 'see:--publish 3000' type:$'\003' -- box run b -- sleep infinity
	run ! grep -q publish "$T/agent" "$T/full"
	printf '\035' >&5
	eventually grep -q 'box set b --publish 3000' "$T/agent"
}

@test "a box whose ports cannot be published gets no hint" {
	serve 3000
	new_box
	box run -q -d b -- sh -c "$SERVER"
	eventually sh -c 'box log b --output | grep -q listening'
	equal "$(box status b --json | jq -c .unpublished_ports)" '[]'
}
