#!/usr/bin/env -S zsh -f
# offer.zsh COMPLETION LINE...: prints, for each line, the words that zsh offers at its end.
# zsh completes only in its line editor, so one runs on a terminal, where Tab inserts every match.
dir=$(mktemp -d $HOME/zsh.XXXXXX)
cp $1 $dir/_box
cat >$dir/.zshrc <<'END'
PS1=
fpath=($ZDOTDIR $fpath)
autoload compinit && compinit -u -D
insert_all() { _main_complete; compstate[insert]=all; compstate[list]= }
zle -C insert-all complete-word insert_all
offer_each() {
	local line
	for line in "${(@f)$(<$ZDOTDIR/lines)}"; do
		BUFFER=$line CURSOR=$#line
		zle insert-all
		[[ $BUFFER == $line ]] && print || print -r -- ${BUFFER#${line% *} }
	done >$ZDOTDIR/offered
	BUFFER=exit
	zle accept-line
}
zle -N zle-line-init offer_each
END
print -rl -- "${@:2}" >$dir/lines
ZDOTDIR=$dir at-terminal -- zsh -d -i >&2
cat $dir/offered
