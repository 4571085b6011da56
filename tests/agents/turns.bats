#!/usr/bin/env bats
# Turns with the real agents, without their interfaces and with them.
load common

teardown() {
	[[ ! -e $T/tmux ]] || tmux -S "$T/tmux" kill-server || true
	agents_teardown
}

# The user's own hook, or whatever the agent has for one, leaves a mark in the box's home. They have instructions too.
own_setup() {
	local hook='touch ~/own-hook-ran' rule='Follow the own-instruction.'
	hooks() { jq -n --arg run "$hook" "{hooks: {$1: [{hooks: [{type: \"command\", command: \$run}]}]}}"; }
	put() { mkdir -p "${1%/*}" && cat >"$1"; }
	case $AGENT in
	claude) hooks Stop | put ~/.claude/settings.json && put ~/.claude/CLAUDE.md <<<"$rule" ;;
	codex) put ~/.codex/config.toml <<<"notify = ['sh', '-c', '$hook']" && put ~/.codex/AGENTS.md <<<"$rule" ;;
	gemini) hooks AfterAgent | put ~/.gemini/settings.json && put ~/.gemini/GEMINI.md <<<"$rule" ;;
	qwen) hooks Stop | put ~/.qwen/settings.json && put ~/.qwen/QWEN.md <<<"$rule" ;;
	copilot) hooks Stop | put ~/.copilot/settings.json && put ~/.copilot/copilot-instructions.md <<<"$rule" ;;
	opencode | kilo)
		put ~/own.js <<<"export const Own = async ({ $ }) => ({ 'chat.message': async () => { await $\`$hook\`; } });"
		put ~/own.md <<<"$rule"
		export "${AGENT^^}_CONFIG_CONTENT={\"plugin\": [\"file://$HOME/own.js\"], \"instructions\": [\"$HOME/own.md\"]}"
		;;
	pi)
		put ~/.pi/agent/extensions/own.js <<<"export default (pi) => pi.on('agent_end', () => pi.exec('sh', ['-c', '$hook']));"
		put ~/.pi/agent/APPEND_SYSTEM.md <<<"$rule"
		;;
	esac
}

# Not the one that the agent would choose.
use_with_model() {
	use "$1"
	case $AGENT in
	claude) MODEL=claude-sonnet-4-5 ;;
	opencode | kilo | pi | crush) MODEL=anthropic/claude-sonnet-4-5-20250929 ;;
	gemini) MODEL=gemini-2.5-flash ;;
	*) MODEL=gpt-5-mini ;;
	esac
}

# message WORD: has the agent commit a file, and answer. Only the conversation ever holds "asked-WORD".
message() {
	printf '%s' "- asked-$1, as \"it is\": RUN<<echo $1 >$1.txt && git add $1.txt && git commit -qm 'Add $1'>> SAY<<Did $1.>>"
}

field() { box status "$1" --json | jq -r ".$2"; }
requests_with() { jq -r '.path + " " + (.body | fromjson? | tojson)' "$T/requests" | grep -F -- "$1"; }

# answers BOX WORD ACTIVITY TURNS
answers() {
	box wait "$1" --turn --timeout 100 || true
	equal "$(field "$1" answer) $(field "$1" activity) $(field "$1" turns)" "Did $2. $3 $4" ||
		fail "$(box log "$1" --output --text | tail -n 60)"
}

# remembers WORD EARLIER-WORD FOREIGN-WORD...
remembers() {
	local word
	requests_with "asked-$1" | grep -qF "asked-$2" || fail "the turn '$1' did not follow '$2'"
	for word in "${@:3}"; do
		! requests_with "asked-$1" | grep -qF "asked-$word" || fail "the turn '$1' knew of '$word'"
	done
}

# was_told WORD TEXT...
was_told() {
	local text
	for text in "${@:2}"; do
		requests_with "asked-$1" | grep -qF -- "$text" || fail "the turn '$1' was not told: $text"
	done
}

both_turns_land() {
	box diff fix --turn 1 --name-only >"$T/first"
	box diff fix --turn 2 --name-only >"$T/second"
	equal "$(<"$T/first") $(<"$T/second")" 'one.txt two.txt'
	box apply -y fix
	equal "$(git log -2 --format=%s | xargs)" 'Add two Add one'
	equal "$(git status --porcelain --ignored)" "$1"
}

takes_turns() {
	local before
	use_with_model "$1"
	own_setup
	before=$(git status --porcelain --ignored)
	box new fix --agent "$AGENT" --net allow --model "$MODEL" -d --prompt "$(message one)" 3>&-
	answers fix one 'done' 1
	equal "$(field fix task)" "$(message one)"
	was_told one '- asked-one, as \"it is\"' "${MODEL#*/}" 'box allow fix HOST' own-instruction
	in_box fix 'test -e ~/own-hook-ran'

	# The sibling's is now the project's latest conversation, and the fork's first turn comes after the origin's second.
	run -0 box new sibling --agent "$AGENT" --net allow --model "$MODEL" --prompt 'asked-sibling SAY<<Did nothing.>>'
	has "$output" 'Did nothing.'
	box new fork --from fix --no-run
	equal "$(box tell fix --wait -- "$(message two)" 3>&-)" 'Did two.'
	remembers two one sibling
	equal "$(box tell fork --wait 'asked-forked SAY<<Did fork.>>' 3>&-)" 'Did fork.'
	remembers forked one two sibling
	was_told forked 'box allow fork HOST'
	box tell fix --wait 'asked-last SAY<<Did last.>>' 3>&-
	remembers last two forked sibling
	both_turns_land "$before"
}

screen() { tmux -S "$T/tmux" capture-pane -p; }
on_terminal() { tmux -S "$T/tmux" new-session -d -x 120 -y 40 "$@" 3>&-; }
has_begun() { [[ $(field fix activity 2>/dev/null) == @(working|waiting) ]]; }
has_closed() { ! tmux -S "$T/tmux" has-session 2>/dev/null; }

takes_turns_in_its_interface() {
	local before
	use_with_model "$1"
	own_setup
	before=$(git status --porcelain --ignored)
	on_terminal box new fix --agent "$AGENT" --net allow --model "$MODEL" --prompt "$(message one)"
	eventually has_begun
	answers fix one waiting 1
	was_told one '- asked-one, as \"it is\"' "${MODEL#*/}" 'box allow fix HOST' own-instruction
	eventually in_box fix 'test -e ~/own-hook-ran'

	box new sibling --agent "$AGENT" --net allow --model "$MODEL" --prompt 'asked-sibling SAY<<Did nothing.>>'
	box tell fix -- "$(message two)"$'\nA second line.' 3>&-
	answers fix two waiting 2
	remembers two one sibling
	was_told two 'A second line.'

	box stop fix
	eventually has_closed
	on_terminal box run fix
	eventually has_begun
	run box tell -q fix --wait --timeout 100 'asked-last SAY<<Did last.>>' 3>&-
	equal "$output" 'Did last.' || fail "$(screen)"
	remembers last two sibling
	both_turns_land "$before"
}

takes_turns_under_strict() {
	only_in_pass user 'root only differs in how the agent starts'
	use_with_model "$1"
	box new fix --agent "$AGENT" --strict --model "$MODEL" -d --prompt "$(message one)" 3>&-
	answers fix one 'done' 1
	was_told one 'The home directory started empty'
	equal "$(box tell fix --wait -- "$(message two)" 3>&-)" 'Did two.'
	remembers two one
}

# It cannot resume without its interface.
takes_one_turn() {
	use_with_model "$1"
	box new fix --agent "$AGENT" --net allow --model "$MODEL" -d --prompt "$(message one)" 3>&-
	box wait fix --turn --timeout 100
	has "$(field fix answer)" 'Did one.'
	was_told one '- asked-one, as \"it is\"' "${MODEL#*/}" 'box allow fix HOST'
	run -1 box tell fix 'asked-two'
	has "$output" next-turn
	box apply -y fix
	equal "$(git log -1 --format=%s)" 'Add one'
	box destroy fix
}

@test "claude takes turns in its own conversation, and a fork in a copy" { takes_turns claude; }
@test "codex takes turns in its own conversation, and a fork in a copy" { takes_turns codex; }
@test "gemini takes turns in its own conversation, and a fork in a copy" { takes_turns gemini; }
@test "opencode takes turns in its own conversation, and a fork in a copy" { takes_turns opencode; }
@test "copilot takes turns in its own conversation, and a fork in a copy" { takes_turns copilot; }
@test "pi takes turns in its own conversation, and a fork in a copy" { takes_turns pi; }
@test "qwen takes turns in its own conversation, and a fork in a copy" { takes_turns qwen; }
@test "kilo takes turns in its own conversation, and a fork in a copy" { takes_turns kilo; }

@test "claude takes turns in its interface, and opens the same conversation again" { takes_turns_in_its_interface claude; }
@test "codex takes turns in its interface, and opens the same conversation again" { takes_turns_in_its_interface codex; }
@test "gemini takes turns in its interface, and opens the same conversation again" { takes_turns_in_its_interface gemini; }
@test "opencode takes turns in its interface, and opens the same conversation again" { takes_turns_in_its_interface opencode; }
@test "copilot takes turns in its interface, and opens the same conversation again" { takes_turns_in_its_interface copilot; }
@test "pi takes turns in its interface, and opens the same conversation again" { takes_turns_in_its_interface pi; }
@test "qwen takes turns in its interface, and opens the same conversation again" { takes_turns_in_its_interface qwen; }
@test "kilo takes turns in its interface, and opens the same conversation again" { takes_turns_in_its_interface kilo; }

@test "claude takes turns under --strict" { takes_turns_under_strict claude; }
@test "codex takes turns under --strict" { takes_turns_under_strict codex; }
@test "gemini takes turns under --strict" { takes_turns_under_strict gemini; }
@test "opencode takes turns under --strict" { takes_turns_under_strict opencode; }
@test "copilot takes turns under --strict" { takes_turns_under_strict copilot; }
@test "pi takes turns under --strict" { takes_turns_under_strict pi; }
@test "qwen takes turns under --strict" { takes_turns_under_strict qwen; }
@test "kilo takes turns under --strict" { takes_turns_under_strict kilo; }

@test "crush takes one turn" { takes_one_turn crush; }
@test "cline takes one turn" { takes_one_turn cline; }

@test "a question in claude's interface is told of, and its answer lets the turn go on" {
	use claude
	on_terminal box new fix --agent claude --prompt 'CALL<<AskUserQuestion {"questions": [{"question": "Which one?",
		"header": "Pick", "multiSelect": false, "options": [{"label": "A", "description": "a"},
		{"label": "B", "description": "b"}]}]}>> SAY<<Did ask.>>'
	eventually has_begun
	box wait fix --turn --timeout 100
	equal "$(field fix question)" 'Which one?'
	is_shown() { screen | grep -q 'to select'; }
	is_answered() { tmux -S "$T/tmux" send-keys Enter && [[ $(field fix question) == null ]]; }
	eventually is_shown
	eventually is_answered
	answers fix ask waiting 1
}

@test "a claude that the box's claude starts does not take over its conversation" {
	use claude
	local inner
	inner=$(base64 -w0 <<<'asked-inner SAY<<Did inner.>>')
	box new fix --agent claude --prompt "asked-one RUN<<base64 -d <<<$inner | claude -p>> SAY<<Did one.>>"
	requests_with asked-inner >/dev/null
	answers fix one 'done' 1
	box tell fix --wait 'asked-two SAY<<Did two.>>' 3>&-
	remembers two one inner
}
