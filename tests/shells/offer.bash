#!/usr/bin/env bash
# offer.bash COMPLETION LINE...: prints, for each line, the words that bash offers at its end.
# shellcheck source=/dev/null
source "$1"
function=$(complete -p box | cut -d ' ' -f 3)
for COMP_LINE in "${@:2}"; do
	read -ra COMP_WORDS <<<"$COMP_LINE"
	[[ $COMP_LINE != *' ' ]] || COMP_WORDS+=('')
	COMP_POINT=${#COMP_LINE} COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
	"$function" box "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
	echo "${COMPREPLY[*]}"
done
