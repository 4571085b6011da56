#!/usr/bin/env bats
# A box as an ssh host, with real OpenSSH, and the editors that connect that way.
load sandbox

setup() {
	common_setup
	needs ssh sshd
	mkdir -p "$T/bin" ~/.ssh
	# ssh finds its config by the password file, not by HOME.
	printf '#!/bin/sh\nexec %s -F ~/.ssh/config "$@"\n' "$(command -v ssh)" >"$T/bin/ssh"
	printf '#!/bin/sh\necho "$PWD $*" >~/opened\n' | tee "$T/bin"/{code,zed,idea} >/dev/null
	chmod +x "$T"/bin/*
	PATH=$T/bin:$PATH
	box ssh --config >~/.ssh/config
	echo secret >~/.ssh/id_rsa
	echo API_TOKEN=madeup0123456789 >.env
}

free_port() {
	python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

@test "ssh runs a command in the sandbox, with the box's environment, and leaves no status behind" {
	new_box --env GREETING=hello
	run -0 env MY_TOKEN=madeup0123456789 ssh b.box 'echo "$BOX_NAME $GREETING $PWD ${MY_TOKEN-none} ${LD_PRELOAD-none} $(id -u) $PATH"'
	equal "$output" "b hello $HOME none none $EUID $PATH"
	run -7 ssh b.box 'cat .ssh/id_rsa proj/.env; cd proj && echo 21 >>a.txt && git commit -qam Remote; exit 7'
	lacks "$output" secret
	lacks "$output" madeup
	equal "$(ssh -T anyone@b.box <<<'echo $BOX_NAME')" b
	equal "$(box ssh b -- echo '$BOX_NAME')" b
	eventually is_idle b
	equal "$(box ls --json | jq '.[0].exit_status')" null
	git diff --quiet
	box apply b
	equal "$(subjects -1)" Remote
}

@test "ssh opens a terminal in the project, which can be resized and interrupted" {
	new_box
	run -3 at-terminal 'see:(box:b)' $'type:tty; pwd\n' see:/dev/pts/ "see:$PROJECT" size:31x99 \
		$'type:until [ "$(stty size)" = "31 99" ]; do sleep 0.1; done; sh -c "echo si""zed; exec sleep 999"\n' see:sized \
		$'type:\003' 'see:(box:b)' $'type:exit 3\n' -- ssh b.box
	lacks "$output" 'job control'
}

@test "ssh forwards a port to a server in the box, which the host cannot reach otherwise" {
	new_box
	port=$(free_port)
	in_box b 'echo inside >page'
	on_host ssh -L "$T/way:127.0.0.1:$port" b.box "cd proj && python3 -m http.server -b 127.0.0.1 $port"
	eventually curl -fs --unix-socket "$T/way" -o "$T/page" http://box/page
	equal "$(<"$T/page")" inside
	run -7 curl -s "http://127.0.0.1:$port/page"
}

@test "rsync, scp and sftp copy into a box and out of it, and not to the project" {
	needs rsync
	new_box
	mkdir "$T/tree"
	head -c 5000000 /dev/urandom >"$T/tree/large"
	echo small >"$T/tree/with space"
	rsync -a "$T/tree" b.box:proj/
	rsync -a b.box:proj/tree/ "$T/back"
	diff -r "$T/tree" "$T/back"
	scp -q -S "$T/bin/ssh" a.txt b.box:proj/copy.txt
	in_box b 'cmp a.txt copy.txt'
	sftp -q -S "$T/bin/ssh" -b - b.box <<<"get proj/copy.txt $T/got"
	cmp a.txt "$T/got"
	run ! sftp -q -S "$T/bin/ssh" -b - b.box <<<"get .ssh/id_rsa $T/key"
	[[ ! -e tree && ! -e copy.txt && ! -e $T/key ]]
}

@test "connections at the same time share a strict box, whatever is in the paths" {
	export BOX_HOME="$T/it's 100% odd"
	box ssh --config >~/.ssh/config
	box new -q My.Box --no-run --strict
	on_host ssh my.box.box 'echo here >/tmp/mark; sleep infinity'
	eventually env -u BOX_HOME ssh My.Box.box test -e /tmp/mark
	box stop My.Box
}

@test "ssh says why it cannot connect, and takes no other host for a box" {
	new_box
	run -255 ssh nope.box true
	has "$output" "no box"
	for host in fritz.box nas.fritz.box example.invalid; do
		lacks "$(ssh -G $host)" proxycommand
	done
	run ssh "x';touch\${IFS}$T/ran;'.box" -G
	lacks "$output" proxycommand
}

@test "a box gets neither the agent nor the display that other hosts get" {
	new_box
	printf 'ForwardAgent yes\nForwardX11 yes\n' >>~/.ssh/config
	has "$(ssh -G other.invalid)" $'forwardagent yes'
	on_host ssh-agent -D -a "$T/agent"
	eventually test -S "$T/agent"
	run -0 env SSH_AUTH_SOCK="$T/agent" DISPLAY=:99 ssh -v b.box 'echo "${SSH_AUTH_SOCK-none}"'
	has "$output" $'none'
	lacks "$output" 'agent forwarding'
	lacks "$output" 'X11 forwarding'
	has "$(SSH_AUTH_SOCK="$T/agent" ssh -Av b.box true 2>&1)" 'agent forwarding'
}

@test "box edit has an editor connect, and never gives it a path on the host" {
	mv "$PROJECT" ~/"my #1"
	cd ~/"my #1"
	new_box
	EDITOR='code --wait -n' box edit
	equal "$(<~/opened)" "/ -n --folder-uri vscode-remote://ssh-remote+b.box$HOME/my%20%231"
	EDITOR=code box edit b --editor zed
	equal "$(<~/opened)" "/ ssh://b.box$HOME/my%20%231"
	rm ~/opened
	run -125 box edit --editor idea
	has "$output" 'the host b.box'
	VISUAL="sh -c 'echo \$BOX_NAME \$0 >note'" box edit
	equal "$(in_box b 'cat note')" 'b .'
	[[ ! -e note && ! -e ~/opened ]]
}

@test "box edit refuses a config that does not lead to the box, or that lends it something" {
	new_box
	block=$(box ssh --config)
	refuses() {
		printf '%s\n' "${@:2}" >~/.ssh/config
		run -125 env MY_TOKEN=madeup0123456789 box edit --editor code
		has "$output" "$1"
		[[ ! -e ~/opened ]]
	}
	refuses 'Include box.conf' ''
	refuses 'Include box.conf' 'ProxyCommand false' "$block"
	refuses 'ForwardAgent yes' 'Host *' 'ForwardAgent yes' "$block"
	refuses 'ForwardX11 yes' 'ForwardX11 yes' "$block"
	refuses RemoteForward "$block" 'RemoteForward 7000 localhost:7000'
	refuses 'SendEnv MY_TOKEN' "$block" 'SendEnv MY_*'
	refuses 'cannot read its config' "$block" Nonsense
	printf '%s\n' "$block" 'ForwardAgent yes' 'SendEnv LANG LC_*' >~/.ssh/config
	box edit --editor code
	[[ -e ~/opened ]]
}

@test "code-server, started over ssh, serves the box's files and not a hidden one" {
	[[ $BOX_TEST_CODE_SERVER ]] || skip "'make test-editors' fetches code-server and runs this"
	new_box
	in_box b 'echo "from the box" >a.txt'
	printf -v serve 'PATH=%q:$PATH code-server --auth none --disable-telemetry --disable-update-check --bind-addr 127.0.0.1:8080 %q' \
		"$BOX_TEST_CODE_SERVER" "$PROJECT"
	on_host ssh -L "$T/way:127.0.0.1:8080" b.box "$serve"
	get() { curl -fsL --unix-socket "$T/way" "http://localhost/$1"; }
	eventually get healthz
	has "$(get '')" workbench
	equal "$(get "vscode-remote-resource?path=$PROJECT/a.txt")" 'from the box'
	for secret in "$PROJECT/.env" ~/.ssh/id_rsa; do
		[[ -r $secret ]]
		run -22 get "vscode-remote-resource?path=$secret"
	done
	box stop b
	box set b --show .env
	on_host ssh -o StreamLocalBindUnlink=yes -L "$T/way:127.0.0.1:8080" b.box "$serve"
	eventually get "vscode-remote-resource?path=$PROJECT/.env"
}
