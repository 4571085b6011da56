#!/usr/bin/env bats
# What a box is given for containers. Those that run one are in tests/containers.
# shellcheck disable=SC2016 # the box expands them
load root

@test "only a box with --root has Docker's socket, and its root cannot read the host's containers" {
	mkdir -p "$HOME"/.local/share/{containers,other}
	echo data | tee "$HOME"/.local/share/{containers,other}/volume
	export DOCKER_HOST=tcp://127.0.0.1:1 CONTAINER_HOST=tcp://127.0.0.1:1
	try plain '[[ ! -e /dev/net/tun && ! -e /run/docker.sock && ! -v DOCKER_HOST ]]; cat ~/.local/share/containers/volume'
	try b '[[ -S /var/run/docker.sock && $DOCKER_HOST == unix:///run/docker.sock && ! -v CONTAINER_HOST ]]
		[[ $(realpath "$(command -v docker)") == */box-containers ]]
		sudo cat ~/.local/share/other/volume
		! sudo cat ~/.local/share/containers/volume' --root

	as_root b 'rm -f /usr/bin/podman /usr/local/bin/podman'
	run -127 box run b -- docker ps
	has "$output" 'sudo apt-get install podman'
	has "$(box run -q b -- curl -s --unix-socket /run/docker.sock http://d/version | jq -r .message)" 'apt-get install podman'
}
