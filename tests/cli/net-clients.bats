#!/usr/bin/env bats
# Real programs reach what is permitted, with and without proxy variables.
# shellcheck disable=SC2016 # the box expands them
load network

# both_ways SCRIPT EXPECTED: and the log shows that each way was really taken.
both_ways() {
	new_box b --allow site.test
	equal "$(in_box b "$1")" "$2"
	# shellcheck disable=SC2086 # a command and its arguments
	equal "$(box run b -- $NO_VARIABLES bash -ec "$1")" "$2"
	has "$(net_log b 'select(.verdict == "allowed") | .via')" direct
}

publish_repository() {
	rm -rf "$WORLD/www/repo.git"
	git clone -q --bare . "$WORLD/www/repo.git"
	git -C "$WORLD/www/repo.git" update-server-info
}

@test "curl reaches a permitted host over HTTP and HTTPS" {
	both_ways 'curl http://site.test/ https://site.test/' $'hello from the outside\nhello from the outside'
	equal "$(net_log b 'select(.verdict == "allowed") | "\(.via) \(.host) \(.port)"' | sort | xargs)" \
		'direct site.test 443 direct site.test 80 proxy site.test 443 proxy site.test 80'
}

@test "git clones over HTTPS" {
	publish_repository
	both_ways 'git clone -q https://site.test/repo.git /tmp/r; git -C /tmp/r rev-parse HEAD' "$(git rev-parse HEAD)"
}

@test "git clones over SSH" {
	command -v sshd >/dev/null || skip "sshd is not installed"
	publish_repository
	ssh-keygen -q -t ed25519 -N '' -f "$T/server"
	ssh-keygen -q -t ed25519 -N '' -f "$T/client"
	echo "git:x:1000:1000::$T:/bin/sh" >"$T/passwd"
	# Under an account of its own, so that it needs neither root nor a user with a login shell.
	world_spawn sshd outside unshare --map-user=1000 --map-group=1000 --mount --keep-caps sh -c \
		'mount --bind "$0/passwd" /etc/passwd && exec "$(command -v sshd)" -D -e -f /dev/null -h "$0/server" \
			-o "PidFile $0/sshd.pid" -o "AuthorizedKeysFile $0/client.pub" -o "StrictModes no"' "$T"
	world_await "$T/sshd.pid"
	git config --global core.sshCommand "ssh -i $T/client -o LogLevel=error -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null"
	both_ways "git clone -q git@site.test:$WORLD/www/repo.git /tmp/r; git -C /tmp/r rev-parse HEAD" "$(git rev-parse HEAD)"
}

@test "npm reads a registry" {
	only_in_pass user 'npm is slow to start'
	echo '{"name": "pad", "dist-tags": {"latest": "1.2.3"}, "versions": {"1.2.3": {"name": "pad", "version": "1.2.3"}}}' \
		>"$WORLD/www/pad"
	both_ways 'npm view --cache /tmp/npm --cafile "$SSL_CERT_FILE" --fetch-retries 0 --no-update-notifier \
		--registry https://site.test/ pad version' 1.2.3
	has "$(net_log b .via)" proxy
}

@test "Python's urllib reaches a permitted host" {
	both_ways 'python3 -c "
from urllib.request import urlopen
print(*(urlopen(scheme + \"://site.test/\").status for scheme in (\"http\", \"https\")))"' '200 200'
	has "$(net_log b .via)" proxy
}

@test "Node's fetch reaches a permitted host" {
	both_ways 'node -e "fetch(\"https://site.test/\").then(reply => reply.text()).then(console.log)"' 'hello from the outside'
}

@test "by default a box reaches any public address, by name or number, over IPv4 and IPv6" {
	new_box b
	run box run b -- python3 "$CLIENT" reach site.test:80 six.test:80 203.0.113.10:80 2001:db8::10:80 none.test:80
	equal "$(xargs <<<"$output")" "$(printf 'direct %s:80\nproxy %s:80\n' {site.test,six.test,203.0.113.10,2001:db8::10}{,} | xargs)"
	equal "$(net_log b 'select(.host == "six.test" and .port) | .address' | uniq)" 2001:db8::10
	run -2 box run b -- getent hosts none.test
}

@test "any port works without proxy settings, and a server in the box can still have that port" {
	need_tproxy
	new_box b
	run in_box b '
		socat TCP-LISTEN:8080,reuseaddr,fork SYSTEM:"echo inside" &
		for name in localhost "$HOSTNAME"; do socat -u "TCP4:$name:8080,retry=500,interval=0.05" -; done
		$NO_VARIABLES curl http://site.test:8080/ "http://[2001:db8::10]:8080/"'
	equal "$(uniq -c <<<"$output" | xargs)" '2 inside 2 hello from the outside'
}

@test "without nftables the usual ports still work directly, and the rest through the proxy" {
	new_box b
	run no-netfilter box run b -- python3 "$CLIENT" reach site.test:80 2001:db8::10:80 site.test:8080
	equal "$(xargs <<<"$output")" \
		'direct site.test:80 proxy site.test:80 direct 2001:db8::10:80 proxy 2001:db8::10:80 proxy site.test:8080'
}

@test "a rule holds for a name that is in the host's hosts file" {
	new_box b --allow listed.test
	equal "$(box run b -- python3 "$CLIENT" reach listed.test:80 | xargs)" 'direct listed.test:80 proxy listed.test:80'
}

@test "an address that does not answer gives way to the next" {
	echo 203.0.113.99 203.0.113.10 >"$WORLD/names/two.test"
	new_box b
	equal "$(in_box b 'curl http://two.test/')" 'hello from the outside'
}

@test "uploads pass through the proxy whole, and each request goes to its own host" {
	head -c 3M /dev/urandom >data
	sum=$(sha1sum <data | cut -c-40)
	new_box b
	equal "$(in_box b 'curl --data-binary @data http://site.test/sum; curl -T - http://site.test/sum <data')" "$sum$sum"
	in_box b 'curl http://site.test/ http://other.test/'
	has "$(net_log b 'select(.verdict == "allowed") | .host')" other.test
}

@test "the host's own proxy is used, with its password kept out of the box, but not for no_proxy" {
	new_box b
	export {http,https}_proxy=http://user:sesame@10.9.0.10:3128 no_proxy=other.test
	run in_box b 'for way in "" "$NO_VARIABLES"; do $way curl https://hidden.test/ http://hidden.test/ https://other.test/; done'
	equal "$(uniq -c <<<"$output" | xargs)" '6 hello from the outside'
	equal "$(heard proxy | sed 's/:80//' | xargs)" "$(printf 'CONNECT hidden.test:443 GET http://hidden.test/ %.0s' 1 2 | xargs)"
	equal "$(in_box b 'curl -d text http://site.test/sum')" "$(printf text | sha1sum | cut -c-40)"
	lacks "$(box run b -- env)$(box log b --net)" sesame
}

@test "the host's proxy may speak SOCKS" {
	new_box b
	all_proxy=socks5h://10.9.0.10 run in_box b 'curl https://hidden.test/ http://hidden.test/'
	equal "$(uniq -c <<<"$output" | xargs)" '2 hello from the outside'
	equal "$(heard proxy | xargs)" 'SOCKS hidden.test:443 SOCKS hidden.test:80'
}

@test "the host's proxy opens nothing that the rules refuse, and its own refusal is passed on" {
	new_box b
	export {http,https}_proxy=http://user:sesame@10.9.0.10:3128
	reaches_none b {lan.test,10.9.0.10,169.254.9.10,intranet}:{80,8080}
	equal "$(heard proxy)" ''
	https_proxy=http://user:wrong@10.9.0.10:3128 run ! in_box b 'curl https://site.test/'
	has "$(box log b --net)" "the host's proxy answered 407"
}
