#compdef box
# Completion of box in zsh. The candidates come from box-complete, in the libexec of the box on PATH.

local helper=${commands[box]:A:h}/../libexec/box/box-complete line ret=1
local -a lines finished unfinished expl

lines=(${(f)"$($helper "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)"})
for line in $lines; do
	case $line in
	:files)
		compset -P 1 '--*='
		_files && ret=0
		;;
	:directories) _files -/ && ret=0 ;;
	:programs) _command_names -e && ret=0 ;;
	*:) unfinished+=($line) ;;
	*) finished+=("${${line//:/\\:}/$'\t'/:}") ;;
	esac
done
(($#finished)) && _describe -t values 'box argument' finished && ret=0
(($#unfinished)) && _wanted boxes expl box compadd -S '' -a unfinished && ret=0
return ret
