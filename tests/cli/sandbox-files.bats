#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2088 # scripts are expanded in the box
load sandbox

@test "the project and the home are copy-on-write, and keep their changes between runs" {
	echo host >~/.profile
	new_box
	before=$(fingerprint "$HOME" -path ./.local -prune -o)
	in_box b 'echo box >a.txt; echo box >~/.profile; mkdir ~/made; rm src/main.c'
	run -0 in_box b 'pwd; cat a.txt ~/.profile; ls -d ~/made; ls src'
	equal "$output" "$PROJECT"$'\nbox\nbox\n'"$HOME/made"
	equal "$(fingerprint "$HOME" -path ./.local -prune -o)" "$before"
}

@test "/tmp, /var/tmp, /run and /dev/shm start empty each time" {
	new_box
	for _ in 1 2; do
		run -0 in_box b 'find /tmp /var/tmp /run /dev/shm -mindepth 1 -path /run/box -prune -o ! -name current-system -print
			touch /tmp/x /var/tmp/x /run/x /dev/shm/x'
		equal "$output" ""
	done
	TMPDIR=$T XDG_RUNTIME_DIR=/run/user/77 in_box b 'mktemp; touch $XDG_RUNTIME_DIR/x'
}

@test "a project and a home under /tmp are at their own paths" {
	top=$(mktemp -d /tmp/box-test.XXXXXX)
	mkdir "$top/home" "$top/work"
	echo mine | tee "$top/home/note" "$top/work/file" >"$top/beside"
	cd "$top/work"
	HOME=$top/home new_box .
	HOME=$top/home run in_box b 'pwd; cat file ~/note; ls ..'
	rm -rf "$top"
	equal "$output" "$top/work"$'\nmine\nmine\nhome\nwork'
}

@test "a work tree inside its own git directory has both mounted" {
	git clone -q --bare . ~/bare.git
	git -C ~/bare.git worktree add -q ~/bare.git/tree main
	cd ~/bare.git/tree
	new_box
	equal "$(in_box b 'echo x >>a.txt; git commit -qam Inside; git log -1 --format=%s')" Inside
	equal "$(git log -1 --format=%s && git status --short)" "First commit"
}

@test "paths with colons, commas and backslashes can be mounted" {
	export HOME="$T/h:o,m\\e"
	export BOX_HOME="$HOME/s:t,a\\te"
	mkdir -p "$HOME/p:r,o\\j"
	cd "$HOME/p:r,o\\j"
	echo one >file
	new_box .
	equal "$(in_box b 'echo two >>file; cat file')" $'one\ntwo'
}

@test "secrets and box's own directories are absent, and their parents look as they do outside" {
	mkdir -p ~/.ssh ~/.config/gh ~/.config/editor
	touch ~/.ssh/id ~/.netrc ~/.config/gh/hosts.yml
	chmod 750 ~/.config
	touch -d 2001-02-03 ~/.config
	new_box
	run -0 in_box b 'ls -A ~ ~/.config ~/.local/state; stat -c "%a %y" ~/.config'
	equal "$output" "$HOME:
.config
.gitconfig
.local
proj

$HOME/.config:
editor

$HOME/.local/state:
$(stat -c '%a %y' ~/.config)"
	in_box b 'mkdir ~/.ssh; echo own >~/.netrc; test ! -e ~/.ssh/id'
}

@test "a secret that is a link, lies under one, or has been moved is hidden at its target too" {
	mkdir -p ~/dotfiles/config/gh ~/.ssh "$T/keys" "$T/gpg"
	echo secret | tee ~/dotfiles/{netrc,id,config/gh/hosts.yml} "$T/keys/credentials" >"$T/gpg/key"
	echo plain >~/dotfiles/config/plain
	rm -r ~/.config
	ln -s dotfiles/config ~/.config
	ln -s dotfiles/netrc ~/.netrc
	ln -s ../dotfiles/id ~/.ssh/id
	ln -s "$T/keys" ~/.aws
	export GNUPGHOME=$T/gpg
	new_box
	look="cat ~/.config/plain; grep -Rls secret ~/dotfiles ~/.netrc ~/.config/ $T/keys $T/gpg | wc -l || :"
	equal "$(bash -c "$look")" $'plain\n7'
	equal "$(in_box b "$look")" $'plain\n0'
}

@test "a secret that the host makes while the box is live stays hidden; other changes show at the next join" {
	echo old >~/renamed
	new_box
	keep_live
	in_box b 'cat ~/renamed; test ! -e ~/made; test ! -e ~/.netrc'
	echo new | tee ~/next ~/made >~/.netrc
	mv ~/next ~/renamed
	equal "$(in_box b 'cat ~/renamed ~/made; test ! -e ~/.netrc')" $'new\nnew'
}

@test "a home that is reached through a link works, also under --strict" {
	ln -s home "$T/link"
	export HOME=$T/link
	new_box
	in_box b 'test -f ~/.gitconfig; echo kept >~/note'
	box set -q b --strict --net off
	equal "$(in_box b 'cat ~/note')" kept
}

@test "a home with mounts in it is still copy-on-write, with its secrets hidden" {
	mkdir -p ~/deep/disk ~/deep/plain ~/.ssh
	echo host | tee ~/deep/file ~/deep/plain/file ~/.ssh/id >~/.netrc
	ln -s deep/file ~/link
	truncate -s 2M ~/large
	new_box
	cat >"$T/script" <<-'END'
		cat ~/link ~/deep/plain/file ~/deep/disk/file; stat -c %s ~/large
		test ! -e ~/.ssh; test ! -e ~/.netrc; test ! -e ~/.local/state/box
		for f in ~/deep/file ~/deep/plain/file ~/deep/disk/file ~/new; do echo box >$f.tmp; mv $f.tmp $f; done
	END
	run -0 with_mounts "mount -t tmpfs none ~/deep/disk; echo disk >~/deep/disk/file
		box run b -- bash -e $T/script
		box run b -- cat ~/deep/disk/file; cat ~/deep/disk/file ~/deep/file"
	equal "$output" $'host\nhost\ndisk\n2097152\nbox\ndisk\nhost'
	# The changes are in the same place whether or not the mount is there.
	equal "$(in_box b 'cat ~/deep/file ~/deep/plain/file ~/deep/disk/file ~/new')" $'box\nbox\nbox\nbox'
}

@test "a second mount of the home gives no second way to its secrets" {
	mkdir ~/.ssh "$T/again"
	echo secret >~/.ssh/id
	new_box
	run -0 with_mounts "mount --bind ~ $T/again; cat $T/again/.ssh/id; box run b -- ls -A $T/again"
	equal "$output" secret
}

@test "--home empty gives a private home that persists" {
	touch ~/outside
	new_box --home empty
	equal "$(in_box b 'ls ~; test ! -e ~/.gitconfig; echo kept >~/note')" proj
	equal "$(in_box b 'cat ~/note')" kept
	[[ ! -e ~/note ]]
}

@test "--strict shows only the system, the project and what is shared" {
	mkdir "$T/shared" "$T/other"
	echo data >"$T/shared/file"
	new_box --strict --ro "$T/shared" --show ~/.gitconfig
	run -0 env EDITOR=vi box run b -- bash -ec "cat $T/shared/file; ls $T; echo \${EDITOR-unset}
		git mv a.txt src/; git mv src lib
		git commit -q --allow-empty -m works; test ! -e /srv; if touch /new 2>/dev/null; then exit 1; fi"
	equal "$output" $'data\nhome\nshared\nunset'
}

@test "--ro is live and read-only, --rw writes through, and --hide and --show adjust what is hidden" {
	mkdir -p ~/ro ~/rw/sub/private ~/notes ~/.ssh ~/.aws "$T/private"
	echo x | tee ~/notes/n ~/.ssh/{id,known_hosts} ~/.aws/config ~/rw/sub/private/p "$T/private/p" >"$T/one"
	new_box --ro ~/ro --rw ~/rw --hide ~/notes --hide "$T/private" --hide "$T/one" --hide ~/rw/sub/private \
		--show ~/.ssh/known_hosts --show ~/.aws
	in_box b 'echo through >~/rw/file'
	equal "$(cat ~/rw/file)" through
	run -1 in_box b 'touch ~/ro/file'
	has "$output" "Read-only file system"
	equal "$(in_box b "find ~/.ssh ~/.aws ~/rw/sub $T/private -type f; test ! -e ~/notes; test ! -s $T/one")" \
		"$HOME/.ssh/known_hosts"$'\n'"$HOME/.aws/config"
	# Moved away, it would not be hidden at the next start.
	run -1 in_box b 'try-call rename ~/rw/sub ~/rw/moved'
	equal "$output" EBUSY
}

@test "no share exposes box's state or lets its config or hooks be changed" {
	mkdir -p ~/.config/box/hooks ~/scripts ~/.ssh
	touch ~/scripts/check ~/.ssh/id
	ln -s ~/scripts/check ~/.config/box/hooks/pre-apply
	run -0 box jail --net off --ro ~ -- find "$BOX_HOME" ~/.config/box ~/.ssh -mindepth 1
	equal "$output" ""
	for share in "--rw=$HOME" "--rw=$HOME/.config" "--rw=$HOME/scripts" "--rw=$HOME/.local" \
		"--ro=$BOX_HOME" "--ro=$HOME/.config/box/hooks"; do
		run -125 box jail --net off "$share" -- touch ran
		has "$output" "box itself"
	done
	[[ ! -e ran ]]
}

@test "a link that the box left in its home does not redirect a mount" {
	mkdir -p ~/shared/data
	new_box
	in_box b 'rm -r ~/shared; ln -s /etc ~/shared'
	box set -q b --rw ~/shared/data
	run -125 box run b -- true
	has "$output" "box reset"
}

@test "a directory of the snapshot or the home can be renamed, with all that is in it" {
	mkdir -p tree/{sub/deep,empty,locked} ~/cache/v1 other
	echo one >tree/sub/deep/file
	echo two | tee tree/locked/file other/file >~/cache/v1/file
	head -c 2000000 /dev/urandom >tree/large
	ln -s sub/deep tree/link
	chmod 751 tree/sub/deep/file
	chmod 555 tree/locked
	find tree -exec touch -h -d 2001-02-03 {} +
	list='find . -printf "%y %m %TY %p %l\n" | sort; find . -type f | sort | xargs sha1sum'
	new_box
	run -0 in_box b "try-call rename tree/ src/moved; cd src/moved; $list"
	equal "$output" "$(cd tree && bash -c "$list")"
	in_box b 'try-call rename ~/cache ~/old; test -f ~/old/v1/file; test ! -e ~/cache
		try-call exchange other src; test -f src/file; test -f other/main.c'
	equal "$(in_box b 'find . ~/old -name ".box-*"; ls')" $'a.txt\nother\nsrc'
}

@test "in a box that has run for a while, new, changed and host-made directories can all be renamed" {
	new_box
	keep_live
	started=$(date +%s)
	a_second_on() { (($(date +%s) > started)); }
	eventually a_second_on
	mkdir ~/late
	in_box b 'mkdir new; touch src/added; for dir in new src ~/late; do try-call rename $dir $dir.moved; done'
}

@test "a file that is open for writing moves with its directory" {
	new_box
	run -0 in_box b 'exec 5>>src/main.c; try-call rename src lib; echo later >&5; tail -n 1 lib/main.c'
	equal "$output" later
}

@test "a directory stays whole if its rename is interrupted" {
	mkdir many
	seq -f many/%g 1000 | xargs touch
	new_box
	in_box b '{ try-call rename many moved; touch /tmp/done; } &
		until compgen -G ".box-rename-*" || [ -e /tmp/done ]; do :; done'
	equal "$(in_box b 'ls -A | grep -cE "^(many|moved|.box.*)$"; ls m*/ | wc -l')" $'1\n1000'
}

@test "a rename that cannot succeed fails as it does outside, and loses nothing" {
	mkdir -p full/sub ~/parent/share
	touch full/sub/file ~/parent/file
	new_box --ro ~/parent/share
	for pair in "src full" "src src/inside" "src a.txt" "absent x" "src /tmp/src/x"; do
		# shellcheck disable=SC2086 # two words
		equal "$(in_box b "try-call rename $pair")" "$(try-call rename $pair)"
	done
	equal "$(in_box b 'try-call rename ~/parent ~/moved')" EXDEV
	equal "$(in_box b 'git status --short; ls ~/parent; find ~ -name ".box-*"')" $'?? full/\nfile\nshare'
}

@test "a file in the home can be locked and replaced by a rename" {
	needs flock
	echo old >~/.tool.json
	new_box
	equal "$(in_box b 'echo new >~/.tmp; flock ~/.tool.json mv ~/.tmp ~/.tool.json; cat ~/.tool.json')" new
}

@test "the first git status in a box reads no file again" {
	needs strace
	touch -d 2001-02-03 a.txt src/main.c
	git status >/dev/null
	new_box
	trace='strace -f -e trace=openat git --no-optional-locks status --short 2>&1'
	lacks "$(in_box b "$trace")" main.c
	[[ $(git version --build-options) == *NSEC* ]] || has "$(in_box b "GIT_CONFIG_COUNT=0 $trace")" main.c
}

@test "ssh accepts the system's config, although root's files belong to nobody" {
	needs ssh
	[[ -d /etc/ssh/ssh_config.d ]] && grep -q '^Include' /etc/ssh/ssh_config || skip "ssh includes no files here"
	is_root || skip "only root can make a file that belongs to root"
	[[ -n $(getent passwd daemon) ]] || skip "there is no second account"
	mkdir -p "$T/other/proj" "$T/conf"
	echo 'Port 2299' >"$T/conf/test.conf"
	chown -R daemon: "$T/other"
	chmod 755 "$T"
	run -0 with_mounts "mount --bind $T/conf /etc/ssh/ssh_config.d; cd $T/other/proj
		HOME=$T/other BOX_HOME=$T/other/state setpriv --reuid daemon --regid daemon --clear-groups \
			box jail --net off -- ssh -G example.invalid"
	has "$output" "port 2299"
}

@test "a resolv.conf that is a link into /run still has its content" {
	new_box --net host
	mkdir "$T/etc"
	cp /etc/passwd /etc/group "$T/etc"
	[[ ! -e /etc/ld.so.cache ]] || cp /etc/ld.so.cache "$T/etc"
	ln -s /run/resolver/resolv.conf "$T/etc/resolv.conf"
	run -0 with_mounts "mount -t tmpfs none /run; mkdir /run/resolver; echo '# mine' >/run/resolver/resolv.conf
		mount --bind $T/etc /etc; box run b -- cat /etc/resolv.conf"
	equal "$output" "# mine"
}
