#!/usr/bin/env bats
# A company's proxy and certificates, wherever the user's tools have been told of them.
# shellcheck disable=SC2016 # the box expands them
load network

PROXY=10.9.0.10:3128
HELLO='hello from the outside'

only_variable() {
	unset SSL_CERT_FILE CURL_CA_BUNDLE GIT_SSL_CAINFO NODE_EXTRA_CA_CERTS
	export "$1=$2"
}

# As old axios does: the proxy is asked for the https:// URL itself.
ASK='ask() { curl --noproxy "*" --request-target "$1" "${@:2}" "$https_proxy"; }'

@test "the proxy fetches an https:// URL itself, under the rules and with the certificate checked" {
	echo 203.0.113.10 >"$WORLD/names/wrong.test"
	new_box b --allow site.test --allow wrong.test --allow lan.test
	equal "$(in_box b "$ASK; ask https://site.test/")" "$HELLO"
	equal "$(in_box b "$ASK; ask https://site.test/sum -d text")" "$(printf text | sha1sum | cut -c-40)"
	equal "$(net_log b '"\(.host) \(.port) \(.address)"' | uniq)" 'site.test 443 203.0.113.10'
	: >"$WORLD/http.heard"
	run in_box b "$ASK; ask https://other.test/; ask https://lan.test/; ask https://wrong.test/"
	has "${lines[0]}" 'not on the allow list'
	has "${lines[1]}" 'a private address'
	has "${lines[2]}" certificate
	only_variable UNUSED 1
	has "$(in_box b "$ASK; ask https://site.test/")" certificate
	equal "$(heard http)" ''
}

@test "an https:// URL goes through the host's proxy in a tunnel" {
	new_box b
	equal "$(https_proxy=http://user:sesame@$PROXY in_box b "$ASK; ask https://hidden.test/")" "$HELLO"
	equal "$(heard proxy)" 'CONNECT hidden.test:443'
}

@test "a proxy in a tool's own settings is used with its password, which the box lacks, and under the rules" {
	echo 10.9.0.10 >"$WORLD/names/proxy.test"
	need_tproxy
	git clone -q --bare . "$WORLD/www/own.git"
	git -C "$WORLD/www/own.git" update-server-info
	git config --global http.proxy http://user:sesame@proxy.test:3128
	new_box b --allow hidden.test
	has "$(in_box b 'git ls-remote https://hidden.test/own.git')" refs/heads/main
	equal "$(heard proxy | uniq)" 'CONNECT hidden.test:443'
	run ! in_box b 'git ls-remote https://site.test/own.git'
	has "$output" 'blocked site.test:443 (not on the allow list)'
	lacks "$(in_box b 'cat ~/.gitconfig; env')$(box log b --net)" sesame
	box deny b proxy.test
	run ! in_box b 'git ls-remote https://hidden.test/own.git'
}

@test "a proxy on the host's loopback is found in each tool's settings, unless it is commented out" {
	world_spawn relay on-host socat TCP-LISTEN:3129,bind=127.0.0.1,reuseaddr,fork "TCP:$PROXY"
	eventually on-host curl -o /dev/null http://127.0.0.1:3129/
	new_box b
	ask='curl -x localhost:3129 https://hidden.test/'
	while IFS='|' read -r file text; do
		mkdir -p "$(dirname ~/"$file")"
		printf '%b\n' "$text" >~/"$file"
		equal "$file $(in_box b "$ask; ! grep sesame ~/$file" </dev/null)" "$file $HELLO"
		rm ~/"$file"
	done <<-'END'
		.npmrc|https-proxy=http://user:sesame@localhost:3129/\r
		.config/pip/pip.conf|[global]\nproxy = http://user:sesame@127.0.0.1:3129
		.claude/settings.json|{"env":{"NO_PROXY":"a:1","HTTPS_PROXY":"http://user:sesame@127.0.0.1:3129"}}
		.gradle/gradle.properties|systemProp.https.proxyHost=localhost\nsystemProp.https.proxyPort=3129\nsystemProp.https.proxyUser=user\nsystemProp.https.proxyPassword=sesame
		.m2/settings.xml|<settings><proxies><proxy><host>localhost</host><port>3129</port>\n<username>user</username><password>sesame</password></proxy></proxies></settings>
	END
	echo '# proxy=http://user:sesame@localhost:3129' >~/.npmrc
	echo 'proxy=http://user:sesame@localhost:3129' >.npmrc
	run -7 in_box b "$ask"
}

@test "a request through the proxy for one of the box's own names stays in the box, and is not logged" {
	new_box b --net allow
	run in_box b 'socat TCP-LISTEN:9000,reuseaddr,fork SYSTEM:"sed -n /^.$/q; echo HTTP/1.0 200 OK; echo; echo inside" 2>/dev/null &
		socat -u /dev/null TCP:127.0.0.1:9000,retry=500,interval=0.05
		for name in "$HOSTNAME" 127.0.0.2 localhost; do no_proxy= NO_PROXY= curl "http://$name:9000/"; done'
	equal "$(xargs <<<"$output")" 'inside inside inside'
	equal "$(net_log b 'select(.via == "proxy")')" ''
	has "$(in_box b 'curl http://127.0.0.2:9000/')" blocked
}

@test "a name's address in the box is one that guards against local requests take for public" {
	new_box b
	in_box b 'python3 -c "
import ipaddress, socket
assert ipaddress.ip_address(socket.gethostbyname(\"site.test\")).is_global"'
	has "$(in_box b 'curl http://28.98.9.9/')" 'a private address'
}

@test "certificates are there wherever they lie, without a key that lies with them" {
	private=$(mktemp -d /tmp/box-test.XXXXXX)
	mkdir -p ~/.pki ~/certs
	cat "$WORLD"/{key,cert}.pem | tee ~/.pki/ca.pem ~/certs/ca.pem "$private/ca.pem" >"$T/ca.pem"
	ln -s certs ~/linked
	new_box plain
	new_box strict --strict --allow site.test
	results=$(for place in plain:"$HOME"/.pki plain:"$private" strict:"$HOME"/linked strict:"$T"; do
		only_variable CURL_CA_BUNDLE "${place#*:}/ca.pem"
		in_box "${place%%:*}" 'curl https://site.test/ -s; grep PRIVATE "$CURL_CA_BUNDLE" || true'
	done)
	rm -r "$private"
	equal "$(uniq -c <<<"$results" | xargs)" "4 $HELLO"
	openssl x509 -in "$WORLD/cert.pem" >~/certs/"$(openssl x509 -hash -noout -in "$WORLD/cert.pem")".0
	only_variable SSL_CERT_DIR ~/certs
	equal "$(in_box strict 'curl -s --capath "$SSL_CERT_DIR" https://site.test/')" "$HELLO"
	only_variable SSL_CERT_FILE ~/.pki/ca.pem
	box set -q plain --show ~/.pki
	in_box plain 'test -s "$SSL_CERT_FILE"'
	box set -q plain --unset show --hide ~/.pki
	in_box plain '! test -s "$SSL_CERT_FILE"'
}

@test "the broker trusts a certificate that any of the usual variables names" {
	printf '[agent one]\ncommand = sh -c\napi = ONE_KEY ONE_URL https://site.test\n' >~/.config/box/config
	new_box b --agent one
	for name in NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE GIT_SSL_CAINFO; do
		only_variable "$name" "$WORLD/cert.pem"
		equal "$(ONE_KEY=real box run -q b --agent one -- 'curl "$ONE_URL/"')" "$HELLO"
		unset "$name"
	done
}

@test "Java keeps its options, its proxy and its trust store, and loses only the proxy's password" {
	thorough
	command -v javac >/dev/null || skip 'no JDK is installed'
	only_in_pass user 'Java is slow to start'
	need_tproxy
	cat >Get.java <<-'END'
		public class Get {
			public static void main(String[] words) throws Exception {
				new java.net.URL(words[0]).openStream().transferTo(System.out);
			}
		}
	END
	javac -J-XX:TieredStopAtLevel=1 -nowarn Get.java
	mkdir ~/.pki
	keytool -importcert -noprompt -file "$WORLD/cert.pem" -keystore ~/.pki/trust.p12 -storepass changeit
	export JAVA_TOOL_OPTIONS="-Xmx64m -Dhttps.proxyHost=${PROXY%:*} -Dhttps.proxyPort=${PROXY#*:} -Dhttps.proxyUser=user
		-Dhttps.proxyPassword=sesame -Djavax.net.ssl.trustStore=$HOME/.pki/trust.p12 -Djavax.net.ssl.trustStorePassword=changeit"
	new_box b --allow hidden.test
	run -0 in_box b 'java Get https://hidden.test/'
	has "$output" "$HELLO"
	has "$output" -Xmx64m
	lacks "$output" sesame
	new_box strict --strict --allow hidden.test
	has "$(https_proxy=http://user:sesame@$PROXY in_box strict 'java Get https://hidden.test/')" "$HELLO"
}
