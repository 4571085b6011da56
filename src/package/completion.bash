# shellcheck shell=bash
# Completion of box in bash. The candidates come from box-complete, in the libexec of the box on PATH.

_box() {
	local program line=${COMP_LINE:0:COMP_POINT} words=() piece candidate lead
	program=$(type -P box) && program=$(readlink -f "$program") || return

	# bash also splits words at = : and @. Join the pieces that no space parts, and drop their quotes.
	for piece in "${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
		[[ ${#words[@]} != 0 && $line != [[:space:]]* ]] || words+=('')
		line=${line#"${line%%[![:space:]]*}"}
		piece=${line:0:${#piece}}
		line=${line:${#piece}}
		words[-1]+=${piece//[\"\']/}
	done

	# Only the last piece, $2, is replaced.
	lead=${words[-1]%"$2"}
	COMPREPLY=()
	while IFS=$'\t' read -r candidate _; do
		case $candidate in
		:files) compopt -o default ;;
		:directories) compopt -o dirnames ;;
		:programs) mapfile -t COMPREPLY < <(compgen -c -- "$2") ;;
		*) COMPREPLY+=("${candidate#"$lead"}") ;;
		esac
	done < <("${program%/*}/../libexec/box/box-complete" "${words[@]:1}" 2>/dev/null)
	[[ ${COMPREPLY[0]-} != *: ]] || compopt -o nospace
}

complete -F _box box
