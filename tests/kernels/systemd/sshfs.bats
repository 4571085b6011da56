#!/usr/bin/env bats
# sshfs over box ssh. A FUSE mount that is stuck outlasts its test, so this is for the guest alone.
load ../../cli/common

setup_file() { [[ $(</etc/hostname) == guest && -d /opt/test ]]; }

@test "sshfs starts a box and shows its files in the home, where no box sees them" {
	echo API_TOKEN=madeup0123456789 >.env
	box new -q b --no-run
	box ssh --config >"$T/config"
	mkdir ~/mount
	sshfs -F "$T/config" b.box:proj ~/mount 3>&-
	echo mounted >>~/mount/a.txt
	[[ ! -e ~/mount/.env ]]
	box new -q other -- test ! -e ~/mount/a.txt
	fusermount3 -u ~/mount
	equal "$(box run b -- tail -n1 a.txt) $(tail -n1 a.txt)" 'mounted 20'
}
