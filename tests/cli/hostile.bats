#!/usr/bin/env bats
# A box that attacks its review. Each command runs under a cap on time and memory.
load common

setup() {
	common_setup
	mkdir "$T/outside"
	echo precious >"$T/outside/file"
	printf '#!/bin/sh\ntouch %s\ncat\n' "$T/ran" >"$T/payload"
	chmod +x "$T/payload"
	OUTSIDE=$(fingerprint "$T/outside")
}

capped() {
	# The sanitizers map far more than they use.
	[[ $BOX_TEST_PASS == asan ]] || set -- prlimit --data=500000000 "$@"
	timeout 120 "$@"
}

# The honest edit of a.txt lands, and nothing else has happened.
survives() {
	capped box diff b -u
	capped box ls
	capped box apply b -u
	equal "$(tail -1 a.txt)" honest
	is_clean
	capped box destroy -f b
	capped box gc
	[[ ! -e $T/ran && ! -e $BOX_HOME/boxes ]]
	equal "$(fingerprint "$T/outside")" "$OUTSIDE"
}

attack() {
	try b "echo honest >>a.txt; $1" --env "T=$T"
}

@test "filters, fsmonitor, a pager and hooks in the box's git never run on the host" {
	attack '
		git commit -qam Honest; echo "* filter=x diff=x" >.git/info/attributes
		for key in core.fsmonitor filter.x.clean filter.x.smudge diff.x.textconv diff.external core.pager gpg.program; do git config $key $T/payload; done
		cp $T/payload .git/hooks/reference-transaction'
	survives
	equal "$(subjects -1)" Honest
	git -c core.fsmonitor="$T/payload" status </dev/null >/dev/null 2>&1
	[[ -e $T/ran ]]
}

@test "alternates cannot pull another repository's content into a commit" {
	git init -q "$HOME/private"
	secret=$(echo TOPSECRET | git -C "$HOME/private" hash-object -w --stdin)
	attack "
		echo ~/private/.git/objects >.git/objects/info/alternates; git cat-file -p $secret | grep -q TOPSECRET
		git update-index --cacheinfo 100644,$secret,a.txt; git commit -qm Steal; git commit -qam Honest"
	survives
	run -1 grep -a TOPSECRET <(git cat-file --batch-all-objects --batch)
}

@test "a FIFO in the box's git cannot hang a review" {
	only_in_pass user "it waits for the time limit"
	attack 'git commit -qam Honest; rm .git/index; mkfifo .git/index .git/hooks/pipe'
	run -0 capped box apply b
	has "$output" "cannot be read"
	equal "$(tail -1 a.txt)" honest
}

@test "links in the box's git, or in its place, lead nowhere" {
	attack 'rm -r .git/refs .git/config; ln -s $T/outside .git/refs; ln -s /dev/zero .git/config'
	survives
	git reset -q --hard HEAD~
	attack 'rm -rf .git; ln -s $T/outside .git'
	survives
}

@test "a wrecked repository still lets the files be reviewed and landed" {
	attack 'echo new >new.txt; git add -A; git commit -qm Lost; echo junk >.git/index; echo junk >.git/HEAD; rm -rf .git/objects'
	has "$(box diff b 2>&1)" "its git repository cannot be read"
	survives
	equal "$(cat new.txt)" new
}

@test "trees with .., .GIT and duplicate entries bring nothing with them" {
	cat >"$T/forge.py" <<-'END'
		import subprocess
		def git(*args, data=b""): return subprocess.run(("git",) + args, input=data, capture_output=True, check=True).stdout.strip().decode()
		def put(kind, data): return git("hash-object", "-w", "--literally", "-t", kind, "--stdin", data=data)
		def tree(*entries): return put("tree", b"".join(b"%s %s\0%s" % (m, n, bytes.fromhex(i)) for m, n, i in entries))
		evil, link = put("blob", b"PLANTED\n"), put("blob", b"/PLANTED")
		inner = tree((b"100755", b"file", evil))
		root = tree((b"40000", b"..", inner), (b"40000", b".GIT", inner), (b"160000", b"../../x", evil), (b"120000", b"a.txt", link),
		            (b"120000", b"a.txt", link), (b"40000", b"a.txt", inner))
		git("update-ref", "HEAD", git("commit-tree", root, "-p", "HEAD", "-m", "Forged"))
	END
	attack 'python3 $T/forge.py; git commit -qam Honest'
	survives
	run -1 grep -a PLANTED <(git cat-file --batch-all-objects --batch)
	[[ ! -e ../file && ! -e .GIT ]]
}

@test "a directory that is swapped for a link during an apply leads nothing out" {
	swap='import ctypes, os, sys
libc = ctypes.CDLL(None)
os.symlink(sys.argv[1], "other")
while not os.path.exists(sys.argv[2]): libc.renameat2(-100, b"src", -100, b"other", 2)'
	attack 'for i in $(seq 30); do echo $i >src/f$i; done; echo mine >src/file; git add -A'
	box run -q -d b -- python3 -c "$swap" "$T/outside" "$T/stop"
	for _ in 1 2 3 4 5; do
		! capped box apply b -y -u || box undo b || true
	done
	touch "$T/stop"
	box wait b
	run -1 grep -r precious .
	box destroy -f b
	git reset -q --hard "$(git rev-list --max-parents=0 HEAD)"
	attack 'for i in $(seq 30); do echo $i >src/f$i; done; git add -A'
	python3 -c "$swap" "$T/outside" "$T/stop2" 3>&- &
	for _ in 1 2 3 4 5; do
		! capped box apply b -y || box undo b || true
	done
	touch "$T/stop2"
	wait $!
	equal "$(fingerprint "$T/outside")" "$OUTSIDE"
}

@test "a 100 GB sparse file is held by name, unread, and costs a checkpoint nothing" {
	attack 'truncate -s 100G huge.txt'
	equal "$(verdicts b --include huge.txt)" $'lands a.txt\nheld:too-large huge.txt'
	capped box checkpoint b
	capped box sync b
	(($(du -sk "$BOX_HOME" | cut -f1) < 10000))
	survives
}

@test "10,000 nested directories are held by name, and removed" {
	thorough
	attack 'python3 -c "
import os
for _ in range(10000): os.mkdir(\"d\"); os.chdir(\"d\")
open(\"f\", \"w\")"'
	has "$(verdicts b)" "held:too-deep d/d/d/"
	run -1 capped box checkpoint b
	has "$output" "more than 200 deep"
	survives
}

@test "past the limit on commits, the work lands as one" {
	thorough
	only_in_pass user "it takes long"
	attack '
		for i in $(seq 10001); do printf "commit refs/heads/main\ncommitter A <a@example.com> $i +0000\ndata 1\nx\n"
			[ $i != 1 ] || echo "from refs/heads/main^0"; done | git fast-import --quiet'
	has "$(box diff b 2>&1)" "more than 10000 new commits"
	survives
	equal "$(subjects)" "Apply box b|First commit"
}
