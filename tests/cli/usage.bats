#!/usr/bin/env bats
load common

@test "help lists the commands, and each has options and examples" {
	run -0 box help
	has "$output" "Every day"
	for command in $(box help | sed -n '/^Examples/q; s/^  \([a-z]*\)  .*/\1/p'); do
		run -0 box "$command" --help
		has "$output" "Usage: box $command"
		has "$output" "Examples:"
		equal "$(box help "$command")" "$output"
	done
	run -0 box --version
	[[ $output =~ ^box\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
}

@test "wrong usage is status 2, with a suggestion" {
	run -2 box
	run -2 box aply
	has "$output" "Did you mean 'box apply'?"
	run -2 box diff --stats
	has "$output" "Did you mean --stat?"
	run -2 box run one make test
	has "$output" "is a '--' missing"
	run -2 box new
	run -2 box apply -m
	run -2 box ls --color=sometimes
}

@test "output that cannot be written is a failure" {
	run -1 bash -c 'box help >/dev/full'
	has "$output" "cannot write the output"
}
