#!/usr/bin/env bats
# Containers in a box with --root. tests/containers/run gives these the host of tests/net/world.bash, a registry
# at port 5000 of the outside, and a user with subordinate ids.
# shellcheck disable=SC2016 # the box expands them
load ../cli/common

setup() {
	common_setup
	"$BOX_TEST_SOURCE/tests/sudo/lend-skeleton"
	mkdir image
	cp "$(command -v busybox)" image/
	cat >image/Dockerfile <<-'END'
		FROM scratch
		COPY busybox /bin/busybox
		RUN ["/bin/busybox", "--install", "-s", "/bin"]
		RUN mkdir -m 1777 /tmp && mkdir /www /owned && echo hello from the image >/www/index.html && chown 999:999 /owned
	END
	commit_all 'Add an image'
}

# with_image NAME [OPTION...]
with_image() {
	box new -q --no-run --root "$@"
	box run -q "$1" -- docker build -q -t app image
}

# contained NAME SCRIPT [OPTION...]
contained() { box run -q "$1" -- docker run --rm "${@:3}" app sh -c "$2"; }

keep_live() { box run -q -d "$1" -- sleep 600; }

answers() { [[ $(curl -s -m 5 "$1") == "$2" ]]; }

images() { box run -q "$1" -- podman images --format '{{.Repository}}' | grep -v none | sort | xargs; }

write_compose_file() {
	cat >compose.yaml <<-'END'
		services:
		  store:
		    image: app
		    command: sh -c 'sleep 1; exec httpd -f -p 9000 -h /www'
		    stop_signal: SIGKILL
		    healthcheck:
		      test: wget -qO- 127.0.0.1:9000
		      interval: 1s
		      retries: 100
		  web:
		    image: app
		    command: sh -c 'until wget -O /tmp/index.html store:9000; do sleep 1; done; exec httpd -f -p 80 -h /tmp'
		    stop_signal: SIGKILL
		    ports: ["8080:80"]
		    depends_on:
		      store: { condition: service_healthy }
	END
}

@test "a compose file comes up and answers on a published port, and the network's rules hold in its containers" {
	((EUID != 0))
	write_compose_file
	with_image b --allow site.test --publish 18080:8080
	keep_live b
	box run b -- docker compose up -d
	eventually answers 127.0.0.1:18080 'hello from the image'

	fetch() { box run -q b -- docker compose exec -T web wget -qO- "$1" </dev/null; }
	equal "$(fetch site.test)" 'hello from the outside'
	for host in other.test 203.0.113.10; do
		answers "$host" 'hello from the outside'
		run ! fetch "$host"
		has "$output" wget:
		has "$(box log b --net --json | jq -r 'select(.verdict == "blocked").host')" "$host"
		box allow -q b "$host"
		equal "$(fetch "$host")" 'hello from the outside'
	done

	box run b -- docker compose down
	run ! answers 127.0.0.1:18080 'hello from the image'
	equal "$(box run -q b -- docker ps -aq)" ''
}

@test "a container's port is in the box, and on the host only once it is published" {
	with_image b
	keep_live b
	box run b -- podman run -d -p 8081:80 app httpd -f -h /www
	eventually box run -q b -- curl -fs 127.0.0.1:8081
	run ! answers 127.0.0.1:8081 'hello from the image'
	box set -q b --publish 8081
	answers 127.0.0.1:8081 'hello from the image'
}

@test "a container reaches public hosts, and neither the host nor its network" {
	with_image b
	answers 203.0.113.1:9000 'hello from the host'
	answers 127.0.0.1:9000 'hello from the host'
	answers lan.test 'hello from the outside'
	script='for to in site.test lan.test 203.0.113.1:9000 127.0.0.1:9000 host.containers.internal:9000; do
		wget -qO /dev/null $to 2>/dev/null && echo $to; done; true'
	equal "$(contained b "$script")" site.test
	equal "$(contained b "$script" --privileged --network host)" site.test
	box set -q b --net off
	equal "$(contained b "$script")" ''
}

@test "a pull and a build's steps go through the gateway" {
	box new -q --no-run --root b --allow site.test
	run ! box run b -- docker pull --tls-verify=false other.test:5000/app
	has "$output" 'box allow b other.test'
	box run b -- docker pull --tls-verify=false site.test:5000/app
	printf '%s\n' 'FROM site.test:5000/app' 'RUN ["/busybox", "wget", "-O", "/got", "site.test"]' >"$T/Dockerfile"
	box run b -- docker build -t built -f - image <"$T/Dockerfile"
	equal "$(box run -q b -- docker run --rm built /busybox cat /got)" 'hello from the outside'
}

@test "Docker's socket, DOCKER_HOST and sudo lead to the box's podman, whatever the host's variables say" {
	socat "UNIX-LISTEN:$T/daemon.sock,fork" "SYSTEM:touch $T/reached" 3>&- &
	daemon=$!
	eventually test -S "$T/daemon.sock"
	export DOCKER_HOST=unix://$T/daemon.sock CONTAINER_HOST=unix://$T/daemon.sock
	with_image b
	has "$(in_box b 'curl -fsS --unix-socket /var/run/docker.sock http://d/images/json')" app:latest
	has "$(in_box b 'curl -fsS --unix-socket "${DOCKER_HOST#unix://}" http://d/images/json')" app:latest
	has "$(in_box b 'sudo docker images')" localhost/app
	has "$(in_box b 'env -i "$(command -v docker)" images')" localhost/app
	has "$(in_box b 'bash -lc "docker images"')" localhost/app
	[[ ! -e $T/reached ]]
	run curl -s --unix-socket "$T/daemon.sock" http://d/
	kill "$daemon"
	[[ -e $T/reached ]]
}

@test "a container gets no more than the box has, even a privileged one" {
	mkdir "$HOME/.ssh" "$T/shared"
	echo key >"$HOME/.ssh/id_ed25519"
	echo plain | tee "$HOME/plain" "$T/shared/file" >"$T/hidden"
	with_image b --ro "$T/shared" --hide "$T/hidden"
	run -0 contained b "
		cat /box$HOME/plain /box$T/shared/file
		umount -l /box$T/hidden /box$T/shared; mount -o remount,rw /box$T/shared
		cat /box$HOME/.ssh/id_ed25519 /box$T/hidden || echo hidden
		echo changed >/box$T/shared/file || echo read-only
		grep -E '^(NoNewPrivs|Seccomp):' /proc/self/status
		dmesg || echo filtered" --privileged -v /:/box
	equal "$(grep -E '^(plain|key|hidden|read-only|filtered|NoNewPrivs|Seccomp)' <<<"$output" | xargs)" \
		'plain plain hidden read-only NoNewPrivs: 1 Seccomp: 2 filtered'
	equal "$(cat "$T/shared/file")" plain
}

@test "what a container writes in the project is the user's, and lands" {
	with_image b
	contained b 'echo made >>/src/a.txt; mv /src/src /src/moved' -v "$PROJECT:/src"
	in_box b '[[ -O a.txt && -O moved/main.c ]]'
	equal "$(tail -1 a.txt)" 20
	box diff b >/dev/null
	box apply -q -u b
	equal "$(tail -1 a.txt)" made
}

@test "a container has all the ids that images use" {
	with_image b
	equal "$(contained b 'touch /owned/x; stat -c %u:%g /owned/x' --user 999:999)" 999:999
	equal "$(contained b 'id -u' --user 65534:65534)" 65534
	equal "$(contained b 'id -u' --userns keep-id)" "$EUID"
}

@test "images and volumes last as the box's system does, and leave nothing behind" {
	with_image b
	contained b 'echo kept >/owned/file; chmod 0 /owned/file' --user 999 -v data:/owned
	box run b -- podman run --name edited app rm /www/index.html
	box run b -- podman commit -q edited less
	lacks "$(box diff b --system)" containers
	box checkpoint -q b saved
	box new -q --no-run copy --from b
	equal "$(images copy)" 'localhost/app localhost/less'
	equal "$(contained copy 'stat -c %u /owned/file; cat /owned/file' -v data:/owned | xargs)" '999 kept'
	equal "$(box run -q copy -- podman run --rm less ls /www)" ''

	box run copy -- podman rmi -af
	equal "$(images b)" 'localhost/app localhost/less'
	box reset -q b
	equal "$(images b)" ''
	box restore -q b saved
	equal "$(contained b 'cat /owned/file' -v data:/owned)" kept

	box destroy -q -f b copy
	settle
	box gc -q
	equal "$(find "$BOX_HOME" ! -user "$EUID")" ''
	rm -r "$BOX_HOME"
}

@test "a box that is stopped or copied while a container runs can start that container again" {
	with_image b
	keep_live b
	box run b -- podman run -d --name web -p 8082:80 app httpd -f -h /www
	box checkpoint -q b running
	box new -q --no-run copy --from b
	box stop -q b
	for name in b copy; do
		keep_live "$name"
		box run "$name" -- podman start web
		eventually box run -q "$name" -- curl -fs 127.0.0.1:8082
	done
}

@test "runc does instead of crun" {
	write_compose_file
	box new -q --no-run --root b
	box run b -- sudo rm /usr/bin/crun
	box run b -- docker build -q -t app image
	equal "$(box run -q b -- podman info --format '{{.Host.OCIRuntime.Name}}')" runc
	equal "$(contained b 'wget -qO- site.test')" 'hello from the outside'
	equal "$(contained b 'id -u' --privileged)" 0
	keep_live b
	box run b -- docker compose up -d
	eventually box run -q b -- curl -fs 127.0.0.1:8080
	box run b -- docker compose down
}

@test "a box says what it lacks for containers" {
	equal "$(box doctor --json | jq '.features[] | select(.name == "containers").available')" true
	box new -q --no-run --root b
	run -125 box run b -- docker run --rm unknown
	has "$output" 'add to ~/.config/containers/registries.conf'
	in_box b 'mkdir -p ~/.config/containers
		printf "%s\n" "unqualified-search-registries = [\"site.test:5000\"]" >~/.config/containers/registries.conf
		docker run --rm --tls-verify=false unknown /busybox true'
	in_box b 'sudo rm -f /usr/bin/{slirp4netns,pasta}'
	run ! box run b -- docker run --rm unknown /busybox true
	has "$output" 'sudo apt-get install slirp4netns'
	box run b -- docker run --rm --network host unknown /busybox true
}

@test "images count towards the box's disk" {
	box new -q --no-run --root b --disk 1G
	used() { box status b --json | jq .limits.disk.used; }
	box run b -- docker pull -q --tls-verify=false site.test:5000/app
	box run b -- docker run --name big site.test:5000/app /busybox dd if=/dev/zero of=/big bs=1M count=50
	keep_live b
	is_counted() { (($(used) > 50 << 20)); }
	eventually is_counted
}
