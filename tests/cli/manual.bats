#!/usr/bin/env bats
# The help, the man pages and the completions agree with each other, and with what box takes.
load common

setup() {
	common_setup
	PACKAGE=$BOX_TEST_SOURCE/src/package
	MAN=$BOX_TEST_SOURCE/docs/box.1.scd
	CONFIG_MAN=$BOX_TEST_SOURCE/docs/box-config.5.scd
}

help_commands() {
	box --help | sed -n '/^Examples/q; s/^  \([a-z]*\) .*/\1/p' | sort
}

# Lines such as "-m, --message MSG".
help_options() {
	box "$1" --help | sed -nE 's/^  (-., |    )(--[^ ]+( [^ ]+)?) .*/\1\2/p' | sed 's/^ *//' | sort
}

# section FILE HEADING: from the heading that this expression matches, to the next.
section() {
	sed -nE "/^#+ $2\$/,/^#/p" "$1"
}

# The options that a command's section defines, with those of the groups that it names.
man_options() {
	local own
	own=$(section "$MAN" "box $1( .*)?")
	{
		echo "$own"
		section "$MAN" 'COMMON OPTIONS'
		[[ $own != *'*SANDBOX OPTIONS*'* ]] || section "$MAN" 'SANDBOX OPTIONS'
	} | terms | sort
}

# The lines that have an indented definition under them, without their markup.
terms() {
	awk '/^\t/ && term { print term } { term = /^\t/ ? "" : $0 }' | tr -d '*_'
}

# The names in the table `keys` of a source file.
keys_in() {
	sed -n '/^} keys\[\] = {/,/^};/s/^\t{ "\([a-z-]*\)".*/\1/p' "$BOX_TEST_SOURCE/src/$1" | sort
}

# The names in the table of options.
option_keys() {
	sed -n 's/^\t\t\.name = "\([a-z-]*\)",$/\1/p' "$BOX_TEST_SOURCE/src/config/keys.c" | sort
}

# offered SHELL LINE...: for each line, a line with what the real shell offers at its end, sorted.
offered() {
	local shell=$1 line
	shift
	"$BATS_TEST_DIRNAME/../shells/offer.$shell" "$PACKAGE/completion.$shell" "$@" | while read -r line; do
		tr ' ' '\n' <<<"$line" | sort -u | paste -sd ' '
	done
}

# after_tab SHELL LINE...: for each line, the arguments that box gets once Tab and Enter have been pressed.
after_tab() {
	local shell=$1 steps=() start line
	shift
	case $shell in
	bash)
		echo "PS1='ready> '; . $PACKAGE/completion.bash; box() { echo \"\$*\" >>$T/got; }" >"$HOME/.bashrc"
		start=(bash -i)
		;;
	zsh)
		mkdir -p "$T/functions"
		cp "$PACKAGE/completion.zsh" "$T/functions/_box"
		echo "PS1='ready> '; fpath=($T/functions \$fpath); autoload compinit; compinit -u -D
			box() { echo \"\$*\" >>$T/got; }" >"$HOME/.zshrc"
		start=(zsh -d -i)
		;;
	esac
	for line in "$@"; do
		steps+=('see:ready> ' "type:$line"$'\t; echo done$((1 + 1))\n' see:done2)
	done
	rm -f "$T/got"
	at-terminal "${steps[@]}" 'see:ready> ' $'type:exit\n' -- "${start[@]}" >&2
	cat "$T/got"
}

@test "box(1) has the commands, usage lines and options of --help, and no others" {
	local command
	has "$(help_commands)" apply
	has "$(help_options apply)" '-m, --message MSG'
	equal "$(sed -n 's/^## box \([a-z]*\).*/\1/p' "$MAN" | sort)" "$(help_commands)"
	for command in $(help_commands); do
		equal "$(grep -E "^## box $command( |$)" "$MAN")" "$(box help "$command" | sed -n 's/^Usage:/##/p')"
		diff -u --label "box $command --help" --label box.1.scd <(help_options "$command") <(man_options "$command")
	done
}

@test "the man pages build and render without a warning" {
	local page
	for page in "$MAN" "$CONFIG_MAN"; do
		scdoc <"$page" >"$T/page"
		run --separate-stderr -0 env MANWIDTH=80 man --warnings -l "$T/page"
		equal "$stderr" ''
		has "$output" 'SEE ALSO'
	done
}

@test "box-config(5) has the keys and hooks that box reads, and no others" {
	has "$(option_keys)" host-port
	has "$(keys_in agent/preset.c)" stored-key
	equal "$(section "$CONFIG_MAN" 'BOX AND PROJECT KEYS' | terms | cut -d ' ' -f 1 | sort)" "$(option_keys)"
	equal "$({ section "$CONFIG_MAN" 'AGENT KEYS' && section "$CONFIG_MAN" 'Keys for turns'; } | terms | cut -d ' ' -f 1 | sort)" "$(keys_in agent/preset.c)"
	equal "$(section "$CONFIG_MAN" HOOKS | terms | sort)" \
		"$(grep -rhoE --exclude=apply_verify.c '"(pre|post|on)-[a-z]+"' "$BOX_TEST_SOURCE"/src/{cli,ops} | tr -d '"' | sort -u)"
}

@test "box-config(5) gives the values that box takes for each choice" {
	local key choices
	section "$CONFIG_MAN" 'BOX AND PROJECT KEYS' | terms | grep -F '|' >"$T/choices"
	equal "$(cut -d ' ' -f 1 "$T/choices" | xargs)" 'home net fast-git untracked'
	while read -r key _ choices; do
		printf '[box]\n%s = wrong\n' "$key" >"$HOME/.config/box/config"
		run ! box new fix --no-run
		has "$output"$'\n' "it takes $choices"$'\n'
	done <"$T/choices"
}

@test "the example in box-config(5) works" {
	section "$CONFIG_MAN" EXAMPLE | sed '/^[#`]/d' >"$HOME/.config/box/config"
	mkdir -p "$HOME/src/shop/data"
	box new "$HOME/src/shop" --no-run
	run -0 box status shop
	has "$output" example.org
}

@test "bash, zsh and fish offer the commands and options of --help, and no others" {
	local shell command lines=('box ') expected
	only_in_pass user 'the shells are slow to start'
	expected=$(help_commands | xargs)
	for command in $(help_commands); do
		lines+=("box $command --")
		expected+=$'\n'$(help_options "$command" | grep -oE -- '--[a-z-]+' | sort | paste -sd ' ')
	done
	for shell in bash zsh fish; do
		diff -u --label help --label "$shell" <(echo "$expected") <(offered "$shell" "${lines[@]}")
	done
}

@test "bash, zsh and fish offer boxes, checkpoints, agents and the values of options" {
	local shell cases
	printf '[agent mine]\ncommand = true\n' >"$HOME/.config/box/config"
	box new fix --no-run
	box new other --no-run
	box checkpoint fix early
	box checkpoint fix late
	cases=$(
		cat <<-END
			box diff |fix other
			box -q --color never run -d |fix other
			box apply -m message |fix other
			box destroy fix o|other
			box undo fix |
			box ls |
			box restore fix |early late
			box restore other |
			box new try --from |fix other
			box new try --agent |claude cline codex copilot crush gemini kilo mine opencode pi qwen
			box login |claude cline codex copilot crush gemini kilo mine opencode pi qwen
			box help re|reset restore revert
			box set fix --home |empty overlay
			box jail --net |allow host off public
			box log --net |fix other
			box diff --color |always auto never
			box run --env BOX_H|BOX_HOME
			box run --timeout |
			box nonsense |
			box diff --nonsense |
			box --v|--version
		END
	)
	mapfile -t lines < <(cut -d '|' -f 1 <<<"$cases")
	for shell in bash zsh fish; do
		diff -u --label expected --label "$shell" <(echo "$cases") \
			<(paste -d '|' <(printf '%s\n' "${lines[@]}") <(offered "$shell" "${lines[@]}"))
	done
}

@test "Tab finishes words with = @ and : in them, paths and programs" {
	local shell
	only_in_pass user 'the shells are slow to start'
	box new fix --no-run
	box checkpoint fix early
	touch 'two words.tar.zst'
	local typed=('box new --net=pu' 'box diff --against fix@e' 'box new --from=fix@e' 'box cp fi' 'box import tw'
		'box set --ro=a.t' 'box apply -m "a b" fi' 'box run fix -- at-termi' 'box diff -- src/m')
	for shell in bash zsh; do
		equal "$(after_tab "$shell" "${typed[@]}")" "$(printf '%s\n' 'new --net=public' 'diff --against fix@early' \
			'new --from=fix@early' 'cp fix:' 'import two words.tar.zst' 'set --ro=a.txt' 'apply -m a b fix' \
			'run fix -- at-terminal' 'diff -- src/main.c')"
	done
	equal "$(offered fish "${typed[@]}")" "$(printf '%s\n' --net=public fix@early --from=fix@early fix: \
		'two words.tar.zst' --ro=a.txt fix at-terminal src/main.c)"
}

@test "completion says nothing when the state or the config is broken" {
	local helper
	helper=$(dirname "$(command -v box)")/../libexec/box/box-complete
	echo 'nonsense' >"$HOME/.config/box/config"
	run -0 env BOX_HOME="$PROJECT/a.txt" "$helper" diff ''
	equal "$output" ''
	run -0 "$helper" login x
	equal "$output" ''
	run -0 "$helper" --=
	equal "$output" ''
}
