# shellcheck shell=sh disable=SC2086 # Ids have no blanks, and neither has the directory of the inputs.
# Takes paths out of the box's own commits and its index. It runs in the box, at the top of a root.
#
#   $1/paths     the paths, one a line, quoted as git quotes them
#   $1/commits/  a file for each own commit that touches one
#   $1/parts/*/  for each path of which only a part goes: its `name`, the file as it is (`from`) and as it is
#                to be (`to`), and the `mode` if that goes back too
#   $2, $3       the commit that the box was found on, and the snapshot's
set -eu
in=$1 head=$2 snapshot=$3
export LC_ALL=C GIT_LITERAL_PATHSPECS=1 GIT_NO_REPLACE_OBJECTS=1
export GIT_CONFIG_PARAMETERS="'core.hooksPath=/dev/null' 'core.fsmonitor=' 'core.safecrlf=false' 'core.quotePath=false'"
empty=$(git hash-object -t tree /dev/null)
none=$(echo "$empty" | tr 1-9a-f 0)
cr=$(printf '\r')

refuse() {
	echo "$*"
	exit 1
}

# differences COMMAND...: at and below the paths, as lines for update-index that give them the first of the two versions.
# Git would compare each of its entries with each pathspec.
differences() {
	git "$@" -- >$in/all
	awk -F '\t' '
		{ path = $NF; gsub(/^"|"$/, "", path) }
		!input { wanted[path]; next }
		{ while (!(path in wanted)) if (!sub("/[^/]*$", "", path)) next; print }
	' $in/paths input=1 $in/all >$in/raw
	sed 's/^:\([0-7]*\) [0-7]* \([0-9a-f]*\) [0-9a-f]* [A-Z]/\1 \2/' $in/raw
}

take_from() {
	differences diff-index --cached --raw --no-renames --no-abbrev "$1" >$in/edits
	git update-index --index-info <$in/edits
}

# These two print "MODE ID" for $name, or nothing.
version_in() {
	git ls-tree "$1" -- "$name" | sed -n 's/^\([0-7]*\) blob \([0-9a-f]*\).*/\1 \2/p'
}

version_staged() {
	git ls-files -s -- "$name" | sed -n '1s/^\([0-7]*\) \([0-9a-f]*\) 0.*/\1 \2/p'
}

read_name() {
	name=$(cat $part/name && echo .)
	name=${name%.}
}

store_parts() {
	for part in "$in"/parts/*; do
		[ -d $part ] || continue
		read_name
		for side in from to; do
			git hash-object -w --path="$name" $part/$side >$part/$side.id
			git cat-file blob "$(cat $part/$side.id)" >$part/$side.stored
		done
	done
}

# without_part MODE ID: that version less the part. Fails if a line of the part would still be in it.
without_part() {
	case $1 in 100*) ;; *) return 1 ;; esac
	mode=$(cat $part/mode) form=.stored
	if [ $2 = "$(cat $part/from.id)" ]; then
		echo "${mode:-$1} $(cat $part/to.id)"
		return
	fi
	git cat-file blob $2 >$in/ours || return
	# Git leaves the line ends alone in a file that it has stored with CRLF.
	if grep -q "$cr\$" $in/ours && grep -q "$cr\$" $part/from && ! grep -q "$cr\$" $part/from.stored; then form=; fi
	git merge-file -q --theirs $in/ours $part/from$form $part/to$form 2>/dev/null || return
	grep -avxFf $part/to$form $part/from$form >$in/lines || :
	! grep -aqxFf $in/lines $in/ours || return
	id=$(git hash-object -w --no-filters $in/ours) && echo "${mode:-$1} $id"
}

# list_parts OLD: for update-index, what stays of the index's changes to those paths since the commit OLD.
list_parts() {
	for part in "$in"/parts/*; do
		[ -d $part ] || continue
		read_name
		own=$(version_staged)
		if [ "$own" = "$(version_in $1)" ]; then
			continue
		elif [ -z "$own" ]; then
			printf '0 %s\t%s\0' $none "$name"
		elif kept=$(without_part $own); then
			printf '%s\t%s\0' "$kept" "$name"
		fi
	done
}

# revert_index OLD NEW [OTHER...]: moves the index from the parent OLD to its twin, and to a merge's other parents.
revert_index() {
	list_parts $1 >$in/kept
	first=$2
	take_from $first
	shift 2
	for other; do
		differences diff-tree -r --raw --no-renames $other "$(git merge-base $first $other || echo $empty)" >$in/edits
		git update-index --index-info <$in/edits
	done
	git update-index -z --index-info <$in/kept
}

tree_of() {
	git rev-parse "$1^{tree}"
}

# rewrite COMMIT PARENT TWINS: writes the commit's twin to $in/new, or its parent's if nothing is left of it.
rewrite() (
	export GIT_INDEX_FILE=$in/index
	git -c core.splitIndex=false -c index.sparse=false read-tree $1
	revert_index ${2:-$empty} ${3:-$empty}
	tree=$(git write-tree --missing-ok)
	if [ -n "$2" ] && [ "${3% *}" = "$3" ] && [ $tree = "$(tree_of $3)" ] && [ "$(tree_of $1)" != "$(tree_of $2)" ]; then
		echo $3 >$in/new/$1
		echo dropped
		return
	fi
	git cat-file commit $1 >$in/original
	{
		echo "tree $tree"
		for twin in $3; do echo "parent $twin"; done
		sed '1,/^$/{/^author \|^committer \|^encoding \|^$/!d;}' $in/original
	} >$in/commit
	if [ $tree != "$(tree_of $1)" ] || $moved; then
		git hash-object -w -t commit $in/commit >$in/new/$1
		echo rewritten
	fi
)

rewrite_all() {
	git rev-list --ignore-missing --topo-order --reverse --parents $head ${snapshot:+^$snapshot} >$in/list
	while read -r commit parents; do
		twins='' moved=false
		for parent in $parents; do
			if [ -f $in/new/$parent ]; then
				read -r parent <$in/new/$parent
				moved=true
			fi
			twins="${twins:+$twins }$parent"
		done
		if $moved || [ -f $in/commits/$commit ]; then rewrite $commit "${parents%% *}" "$twins" </dev/null; fi
	done <$in/list
}

# What waits to be merged or picked would bring the change in again.
for state in merge:MERGE_HEAD rebase:rebase-merge rebase:rebase-apply cherry-pick:CHERRY_PICK_HEAD; do
	[ ! -e "$(git rev-parse --git-path ${state#*:})" ] || refuse busy ${state%:*}
done
[ "$(git rev-parse -q --verify HEAD)" = "$head" ] || refuse moved
mkdir $in/new
store_parts
if [ -n "$(ls $in/commits)" ]; then rewrite_all >$in/report; else : >$in/report; fi
new=$head
[ ! -f "$in/new/$head" ] || read -r new <$in/new/$head
revert_index ${head:-$empty} ${new:-$empty}
[ "$new" = "$head" ] || git update-ref -m 'box revert' HEAD $new $head
cat $in/report
