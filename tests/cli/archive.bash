# shellcheck shell=bash
# Archives built by hand, from docs/archives.md alone.

# start_archive: an archive of a box called "hand" with no work yet, taken apart in $PARTS.
start_archive() {
	PARTS=$T/parts
	rm -rf "$PARTS"
	mkdir -p "$PARTS/blobs"
	echo 'box-archive 1' >"$PARTS/format"
	echo '{"type": "box", "name": "hand"}' >"$PARTS/manifest"
}

# blob: stores standard input, and prints its id.
blob() {
	local id
	cat >"$PARTS/new"
	id=$(git hash-object --no-filters "$PARTS/new")
	mv "$PARTS/new" "$PARTS/blobs/$id"
	echo "$id"
}

record() {
	printf '%s\n' "$@" >>"$PARTS/manifest"
}

# added PATH MODE ID
added() {
	record "{\"type\": \"change\", \"path\": \"$1\", \"before\": null, \"after\": \"$2 $3\", \"tracked\": true}"
}

# commit_record AUTHOR MESSAGE-ID
commit_record() {
	record "{\"type\": \"commit\", \"author\": \"$1\", \"email\": \"h@example.com\", \"time\": 1700000000, \"zone\": -90, \"message\": \"$2\"}"
}

# pack_members MEMBER...: writes $T/hand.tar.zst.
pack_members() {
	tar -C "$PARTS" -cPf - "$@" | zstd -qf -o "$T/hand.tar.zst"
}

# pack [MEMBER...]: all that belongs in it, and these at the end.
pack() {
	local blobs
	git hash-object --no-filters "$PARTS/manifest" >"$PARTS/checksum"
	mapfile -t blobs < <(find "$PARTS/blobs" -mindepth 1 -printf 'blobs/%f\n')
	pack_members format "${blobs[@]}" manifest checksum "$@"
}

# refused CAUSE [FILE]: the import fails for that cause, and leaves nothing.
refused() {
	local output status=0
	output=$(timeout 120 box import "${2:-$T/hand.tar.zst}" 2>&1) || status=$?
	equal "$status: $output" "1: $output"
	has "$output" "$1"
	equal "$(find "$BOX_HOME" -mindepth 2 \( -path '*/boxes/*' -o -path '*/layers/*' -o -path '*/tmp/*' \))" ''
}
