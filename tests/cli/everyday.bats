#!/usr/bin/env bats
# Accounts, paths and settings as people have them work in a box unchanged.
# shellcheck disable=SC2016 # the box expands them
load common

# as_directory_user COMMAND...: the account and its groups are known only to NSS, through /run.
as_directory_user() {
	unshare --map-user=61234 --map-group=61235 --mount --keep-caps bash -ec '
		mount -t tmpfs none /run
		mkdir /run/userdb
		cd /run/userdb
		echo "{\"userName\": \"ada\", \"uid\": 61234, \"gid\": 61235, \"realName\": \"Ada L\",
			\"homeDirectory\": \"$HOME\", \"shell\": \"/bin/sh\"}" | tee ada.user >61234.user
		echo "{\"groupName\": \"staffers\", \"gid\": 61235}" | tee staffers.group >61235.group
		echo "{\"groupName\": \"builders\", \"gid\": 61236}" | tee builders.group >61236.group
		echo {} >ada:builders.membership
		printf "passwd: files systemd\ngroup: files systemd\n" >../nsswitch.conf
		mount --bind ../nsswitch.conf /etc/nsswitch.conf
		cd "$OLDPWD"
		exec setpriv --inh-caps=-all --ambient-caps=-all "$@"' - "$@"
}

@test "a user who is not in /etc/passwd has a name and groups in the box, for ssh, sshd, git and node too" {
	[[ $(as_directory_user id -Gn ada) == 'staffers builders' ]] || skip 'libnss-systemd is not installed'
	command -v sshd >/dev/null || skip 'sshd is not installed'
	git config --global --unset user.name
	for option in --net=off --strict; do
		run -0 as_directory_user box new -q b --net off "$option" -- bash -ec 'whoami; id -gn; id -Gn ada
			node -p "os.userInfo().username"
			EMAIL=a@example.com git var GIT_AUTHOR_IDENT | cut -d"<" -f1
			cd /tmp
			ssh-keygen -q -t ed25519 -N "" -f key
			ssh -i key -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o LogLevel=error \
				-o "ProxyCommand $(command -v sshd) -i -f /dev/null -h /tmp/key -o AuthorizedKeysFile=/tmp/key.pub -o StrictModes=no" \
				here whoami'
		equal "$(xargs <<<"$output")" 'ada staffers staffers builders ada Ada L ada'
		box destroy -qf b
	done
}

@test "a program is found through a link in a directory that the box has its own of, also by a command that joins" {
	mkdir -p ~/versions/22/bin
	printf '#!/bin/sh\necho v22\n' >~/versions/22/bin/tool
	chmod +x ~/versions/22/bin/tool
	box new -q b --net off -d -- sleep 300
	links=$(mktemp -d /tmp/box-test.XXXXXX)
	ln -s ~/versions/22 "$links/1"
	PATH=$links/1/bin::$PATH JAVA_HOME=$links/1 run box run b -- sh -c 'tool; echo "$JAVA_HOME"; echo "$PATH"'
	rm -r "$links"
	equal "$(xargs <<<"$output")" "v22 $HOME/versions/22 $HOME/versions/22/bin::$PATH"
}

@test "a cache outside the home is copy-on-write like the home, less its secrets" {
	mkdir -p "$T"/{cache/huggingface,cargo,linked,other}
	echo old | tee "$T"/cache/{entry,huggingface/token} "$T/cargo/credentials.toml"
	ln -s "$T/linked" ~/.npm
	export XDG_CACHE_HOME=$T/cache CARGO_HOME=$T/cargo GOCACHE=$T/not-yet T
	try b 'echo new | tee -a $XDG_CACHE_HOME/entry $CARGO_HOME/a $GOCACHE/a ~/.npm/a
		test ! -e $XDG_CACHE_HOME/huggingface/token -a ! -e $CARGO_HOME/credentials.toml
		test -z "$(ls -A ~/.box-outside)"
		! touch $T/other/a'
	equal "$(cat "$T/cache/entry"; find "$T"/{cargo,not-yet,linked} -name a)" old
	equal "$(in_box b 'xargs <$XDG_CACHE_HOME/entry')" 'old new'
	has "$(box diff b --home)" cache/entry
	box reset -qf b
	equal "$(in_box b 'cat $XDG_CACHE_HOME/entry')" old
}

@test "Maven's and npm's settings are there without their secrets" {
	mkdir ~/.m2
	cat >~/.m2/settings.xml <<-'END'
		<?xml version="1.0"?>
		<settings><!-- <password>madeup1</password> -->
		  <mirror><url>https://me:madeup2@mirror.test/</url></mirror>
		  <server><password>
		    madeup3</password><passphrase><![CDATA[<madeup4]]></passphrase><value>madeup5</value></server>
		  <properties><sonar.token>madeup6</sonar.token><a.password>${env.A}</a.password></properties>
		</settings>
	END
	echo madeup7 >~/.m2/settings-security.xml
	printf '%s\n' registry=http://registry.test/ //registry.test/:_authToken=madeup8 >~/.npmrc
	run -0 try b 'cat ~/.m2/* ~/.npmrc; python3 -c "import sys, xml.dom.minidom as x; x.parse(sys.argv[1])" ~/.m2/settings.xml'
	lacks "$output" madeup
	for kept in '<url>https://mirror.test/</url>' '${env.A}' registry=http://registry.test/; do has "$output" "$kept"; done
}

@test "box new names the hidden variables that someone might miss, and no others" {
	unset BOX_TEST_PASS
	export TMUX=/tmp/t,1,0 TMUX_PANE=%1 DISPLAY=:0 SSH_AUTH_SOCK=/x STARSHIP_SESSION_KEY=123 HTTPS_PROXY=http://u:secret@p:1
	run -0 box new quiet --no-run
	lacks "$output" --env
	NPM_TOKEN=1 run -0 box new loud --no-run
	has "$output" ': NPM_TOKEN. '
	lacks "$(box run quiet -- env)" TMUX
	run -0 box new host --net host --no-run
	has "$output" HTTPS_PROXY
}

@test "git in a box takes hidden tracked files for unchanged, until they are shown again" {
	mkdir notes
	echo private | tee 'notes/é "1".txt' notes/2.txt own.txt
	commit_all notes
	git update-index --skip-worktree own.txt
	try b 'echo 21 >>a.txt; git add -A; git commit -qm work; test ! -e notes' --hide notes --hide own.txt
	equal "$(in_box b 'git status --porcelain; git show --format= --name-only')" a.txt
	echo more >>src/main.c
	commit_all more
	box sync -q b
	equal "$(in_box b 'git status --porcelain')" ''
	box apply -q b
	equal "$(git ls-files -t | grep -v ^H; cat notes/2.txt; tail -n 1 a.txt)" $'S own.txt\nprivate\n21'
	box set -q b --unset hide
	equal "$(in_box b 'echo edit >>notes/2.txt; git status --porcelain; git ls-files -t | grep -v ^H')" $' M notes/2.txt\nS own.txt'
}

@test "git in a jail passes over what is hidden, and the index is as it was afterwards" {
	mkdir 'a [b]' inner
	git -C inner init -q
	echo inner >>.gitignore
	commit_all ignore
	echo API_TOKEN=madeup0123456789 | tee .env.local 'a [b]/.env' .npmrc inner/.env
	run -0 box jail -q --net off --hide src -- sh -ec 'echo new | tee new.txt >inner/new.txt; git add -A; git -C inner add -A
		git status --porcelain; git -C inner ls-files'
	equal "$output" $'A  new.txt\nnew.txt'
	equal "$(git ls-files -t | grep -c ^S)" 0
	has "$(git status --porcelain)" '?? .env.local'
}

@test "the marks of a jail last while another needs them, and those of a killed one go with the next" {
	box jail -q --net off --hide a.txt -- sh -c 'touch started.log; exec sleep 300' 3>&- &
	eventually test -e started.log
	box jail -q --net off --hide a.txt -- true
	equal "$(git ls-files -t a.txt)" 'S a.txt'
	kill -KILL $!
	wait $! || true
	unmarked() { box jail -q --net off -- true && [[ $(git ls-files -t a.txt) == 'H a.txt' ]]; }
	eventually unmarked
}

@test "a file that is shared by itself can be saved by a rename, unless it is read-only" {
	echo 'old and long' | tee ~/open ~/closed
	try b 'cd; echo new | tee one >two; mv one open; test ! -e one; ! mv two closed; test -e two
		ln -s two link; ! mv link open' --rw ~/open --ro ~/closed
	equal "$(cat ~/open ~/closed)" $'new\nold and long'
}
