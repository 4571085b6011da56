#!/usr/bin/env bats
# --root: sudo, and the writable system.
# shellcheck disable=SC2016 # scripts are expanded where they run
load root

@test "commands start as the user, and sudo is root under the same filter, with no way to gain more" {
	new_box --root
	run -0 in_box b 'fields() { grep -E "^(CapEff|NoNewPrivs|Seccomp):" | cut -f 2 | xargs; }
		id -u; fields </proc/self/status; sudo id -u; sudo cat /proc/self/status | fields'
	equal "${lines[*]:0:3}" "$EUID 0000000000000000 1 2 0"
	[[ ${lines[3]} == 0000*fffffffff" 1 2" ]]
	run ! as_root b 'mount -t tmpfs none /mnt'
	run ! as_root b 'umount /etc'
	is_root || run ! in_box b 'touch /usr/bin/new'
}

@test "sudo takes the usual options" {
	new_box --root
	keep_live
	sudo_says() { box run b -- env MINE=kept sudo "$@"; }
	equal "$(sudo_says -n -u nobody id -un)" nobody
	equal "$(sudo_says --user '#1234' -g '#77' sh -c 'id -u; id -g' | xargs)" '1234 77'
	equal "$(sudo_says A=1 -H B='2 3' sh -c 'echo "$A $B ${MINE-gone} $HOME $USER $SUDO_UID"')" "1 2 3 gone /root root $EUID"
	equal "$(sudo_says -E sh -c 'echo $MINE $HOME')" "kept $HOME"
	equal "$(sudo_says --preserve-env=MINE sh -c 'echo $MINE $HOME')" 'kept /root'
	equal "$(sudo_says -i pwd)" /root
	equal "$(sudo_says -s printf '[%s]' 'a b' '' $'c\nd' '$USER' ';')" $'[a b][][c\nd][root][;]'
	equal "$(echo 'id -u' | sudo_says -s)" 0
	equal "$(sudo_says -D /usr -S -k -p x -- pwd)" /usr
	equal "$(sudo_says sudo -u "#$EUID" sudo id -u)" 0
	sudo_says -v
	has "$(sudo_says -l)" NOPASSWD
	for wrong in '-u no-such true|unknown user no-such' '--frob true|unknown option --frob' '-u|-u needs a value' \
		'no-such|no-such: command not found' '-n|no command' '-u #70000 true|from 0 to 65535' \
		'-u nobody sudo true|cannot become root'; do
		# shellcheck disable=SC2086 # several words
		run -1 sudo_says ${wrong%|*}
		has "$output" "${wrong#*|}"
	done
}

@test "sudo passes on streams, the terminal, signals and the status" {
	new_box --root
	keep_live
	run -7 --separate-stderr box run b -- sudo sh -c 'cat; echo err >&2; exit 7' <<<in
	# shellcheck disable=SC2154 # set by run
	equal "$output $stderr" 'in err'
	run -137 box run b -- sudo sh -c 'kill -KILL $$'
	run -124 box run b --timeout 1 -- sudo sleep infinity
	run -130 at-terminal see:ready type:$'word\n' see:got-word type:$'\003' -- \
		box run b -- sudo sh -c 'echo ready; read -r word </dev/tty; echo "got-$word"; exec sleep infinity'
	# Each may end the other's processes.
	run -143 in_box b 'sleep 99 & sudo kill $!; wait $!'
	run -143 in_box b 'sudo sleep 99 & until [[ $(cat /proc/$!/comm) == sleep ]]; do :; done; kill $!; wait $!'
}

@test "root changes the host's files in every usual way, in the box alone and until a reset" {
	before=$(sha1sum /etc/hosts /etc/passwd /etc/profile /usr/bin/{yes,tac,nl,rev})
	new_box --root
	as_root b 'echo "10.1.2.3 mine" | tee -a /etc/hosts >/dev/null
		sed -i "1i # mine" /etc/profile
		chmod 700 /usr/bin/yes; mv /usr/bin/tac /usr/bin/cat2; ln /usr/bin/nl /usr/bin/nl2; rm /usr/bin/rev
		chown nobody /usr/bin/fold; touch -d 2001-01-01 /usr/bin/fmt; echo x >/usr/bin/pr
		for n in {1..20}; do echo "$n" >>/usr/bin/od & done; wait
		useradd -m mine; mkdir /mine; touch /mine/file; su mine -c "id -un" >/opt/who; mkdir -p /usr/share/mine /var/lib/mine /root/mine'
	run -0 in_box b 'getent hosts mine | xargs; head -1 /etc/profile; cat /opt/who /usr/bin/pr
		stat -c "%U %a" /etc/profile /usr/bin/{yes,cat2}; date -r /usr/bin/fmt +%Y; stat -c %s /usr/bin/od'
	equal "${lines[*]}" "10.1.2.3 mine # mine mine x root 644 root 700 root 755 2001 $(($(stat -c %s /usr/bin/od) + 51))"
	equal "$(in_box b 'stat -c %U / /mine/file /home/mine' | xargs)" 'root root mine'
	[[ ! -e /mine && ! -e /home/mine ]]
	equal "$(sha1sum /etc/hosts /etc/passwd /etc/profile /usr/bin/{yes,tac,nl,rev})" "$before"
	equal "$(verdicts b)" ''
	run -0 box diff b --system --name-status
	for line in M$'\t'etc/hosts D$'\t'usr/bin/rev A$'\t'opt/who M$'\t'usr/bin/yes; do has "$output" "$line"; done
	has "$(box diff b --system -- /etc/hosts)" '+10.1.2.3 mine'
	run -2 box diff b --system --home
	box cp b:/opt/who "$T/who"
	equal "$(cat "$T/who")" mine
	box reset -q b
	in_box b 'test ! -e /opt/who; test -e /usr/bin/rev; ! grep mine /etc/hosts'
	equal "$(box diff b --system)" ''
}

@test "apt-get installs a new package and upgrades one of the host's, and forks and checkpoints have them" {
	needs apt-get dpkg-deb dpkg-scanpackages
	only_in_pass user 'apt takes seconds'
	installed=$(dpkg-query -Wf '${Version}' sensible-utils) || skip 'sensible-utils is not installed'
	mkdir -p "$T"/debs/box-new_1/{DEBIAN,etc} "$T/debs/sensible-utils_99/usr/bin"
	echo setting >"$T/debs/box-new_1/etc/box-new"
	echo /etc/box-new >"$T/debs/box-new_1/DEBIAN/conffiles"
	printf '#!/bin/sh -e\nuseradd -r box-new; install -d -m 700 -o box-new /var/lib/box-new\n' >"$T/debs/box-new_1/DEBIAN/postinst"
	printf '#!/bin/sh\necho upgraded\n' >"$T/debs/sensible-utils_99/usr/bin/sensible-pager"
	chmod +x "$T"/debs/*/DEBIAN/postinst "$T"/debs/*/usr/bin/*
	make_deb box-new 1
	make_deb sensible-utils 99 'Multi-Arch: foreign'
	(cd "$T/debs" && dpkg-scanpackages . >Packages 2>/dev/null)
	new_box --root
	box checkpoint -q b bare
	as_root b "cp -r $T/debs /tmp/; rm -rf /etc/apt/sources.list.d/*; echo 'deb [trusted=yes] file:/tmp/debs ./' >/etc/apt/sources.list
		apt-get -qq update; apt-get -qq install box-new sensible-utils"
	has_them='box-new; sensible-pager; stat -c %U /var/lib/box-new'
	equal "$(in_box b "$has_them" | xargs)" 'box-new 1 upgraded box-new'
	equal "$(dpkg-query -Wf '${Version}' sensible-utils)" "$installed"
	[[ ! -e /usr/bin/box-new ]]
	equal "$(box diff b --system --json | jq -c .packages)" \
		'[{"name":"box-new","before":null,"after":"1"},{"name":"sensible-utils","before":"'"$installed"'","after":"99"}]'
	has "$(box diff b --system --stat)" 'installed  box-new 1'

	box new -q fork --from b --no-run
	equal "$(in_box fork "$has_them; sudo rm /usr/bin/box-new" | xargs)" 'box-new 1 upgraded box-new'
	echo more >>a.txt
	commit_all 'More'
	box sync -q b
	box checkpoint -q b full
	box restore -q b bare
	run -127 box run b -- box-new
	box restore -q b full
	equal "$(in_box b "$has_them" | xargs)" 'box-new 1 upgraded box-new'
	box destroy -qf b fork
	equal "$(foreign_files "$T")" ''
}

@test "without subordinate ids or newuidmap, --root is refused with the way to get them" {
	: >"$T/none"
	run -1 with_mounts "mount --bind $T/none /etc/subuid; box new b --root --no-run"
	has "$output" "/etc/subuid gives $(id -un) no range of 65536 subordinate ids"
	has "$output" 'sudo usermod --add-subuids'
	mkdir "$T/bin"
	ln -s "$(command -v git)" "$T/bin/"
	new_box
	run -1 env PATH="$T/bin" "$(command -v box)" set b --root
	has "$output" 'install uidmap'
	run -1 with_mounts "mount --bind $T/none /etc/subgid; box set b --root"
	run -127 box run b -- /run/box/sudo true
	equal "$(box ls --json | jq length)" 1
}

@test "--root is a setting and a config key, which a jail goes without" {
	thorough
	printf '[box]\nroot = true\n' >~/.config/box/config
	new_box
	as_root b 'echo kept >/opt/file; echo secret >private; chmod 600 private'
	box set -q b --unset root
	in_box b 'test ! -e /opt/file; test ! -e /run/box/sudo'
	has "$(box diff b -u)" +secret
	keep_live
	box set -q b --root
	in_box b 'echo joins >file; test ! -e /run/box/sudo'
	box stop -q b
	equal "$(in_box b 'cat /opt/file')" kept
	box jail --net off -- test ! -e /run/box/sudo
	run -2 box jail --root -- true
}
