# shellcheck shell=bash
# What the tests of turns share: the agents `fake` (tests/cli/fake-agent) and `plain`, which knows nothing of
# box, and $SHARED, a directory that the host and every box can write to.
load common

setup() { turns_setup; }

turns_setup() {
	common_setup
	export SHARED=$T/shared JOURNAL=$T/shared/journal
	mkdir -p "$SHARED" ~/bin ~/.config/box/hooks
	touch "$JOURNAL"
	cp "$BOX_TEST_SOURCE/tests/cli/fake-agent" ~/bin
	cat >~/.config/box/config <<-EOF
		[box]
		net = off
		rw = $SHARED

		[agent fake]
		command = $HOME/bin/fake-agent
		first-turn = --once -- {prompt}
		next-turn = --once --resume {conversation} -- {prompt}
		open = -- {prompt}
		resume = --resume {conversation}
		model = --model {model}
		reports = ready start ask end

		[agent plain]
		command = printf '%s|'
		first-turn = first {prompt}
		next-turn = next {prompt}
	EOF
}

# until_go NAME: a script that waits for `go NAME`.
until_go() { echo "until [ -e $SHARED/$1 ]; do sleep 0.05; done"; }
go() { touch "$SHARED/$1"; }

# fields BOX FIELD...: their values in the box's JSON, with "|" between them.
fields() {
	box status "$1" --json | jq -r '[.[$ARGS.positional[]] | tostring] | join("|")' --args "${@:2}"
}

shows() { [[ $(fields "$1" "$2") == "$3" ]]; }

# journal FIELD: its value in each turn that `fake` has begun.
journal() { jq -rs --arg field "$1" 'map(.[$field] | tostring) | join("|")' "$JOURNAL"; }
has_begun() { (($(wc -l <"$JOURNAL") >= $1)); }

# at_work NAME: a box whose agent works until `go NAME`.
at_work() {
	local before
	before=$(wc -l <"$JOURNAL")
	box new -q "$1" --agent fake -d --prompt "$(until_go "$1"); echo first" "${@:2}"
	eventually has_begun $((before + 1))
}

# at_prompt NAME: a box whose agent waits in its interface.
at_prompt() {
	box new -q "$1" --agent fake -d
	box wait "$1" --turn
}

# The pids of this test's watchers.
watchers() {
	local pid
	for pid in $(pgrep -x box-watch); do
		! grep -qszxF "HOME=$HOME" "/proc/$pid/environ" || echo "$pid"
	done
}

no_watchers() { [[ -z $(watchers) ]]; }

# on_wait SCRIPT: makes it the hook.
on_wait() {
	printf '#!/bin/sh\n%s\n' "$1" >~/.config/box/hooks/on-wait
	chmod +x ~/.config/box/hooks/on-wait
}

file_is() { [[ -e $1 && $(<"$1") == "$2" ]]; }
