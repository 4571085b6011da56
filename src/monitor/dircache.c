#include "dircache.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define HEADER_SIZE 12
#define EXTENSION_HEADER_SIZE 8
#define SHORTEST_ENTRY 64
#define SUBMODULE_MODE 0160000
#define READ_AHEAD 2048

/* In an entry. */
enum {
	AT_MTIME = 8,
	AT_MODE = 24,
	AT_SIZE = 36,
	AT_ID = 40,
};

enum {
	FLAGS_LENGTH = 0x0fff,
	FLAGS_EXTENDED = 0x4000,
};

/* Once it has run out, it stays failed and gives zeros. */
struct reader {
	const unsigned char *at, *end;
	bool failed;
};

static const unsigned char *take(struct reader *reader, size_t length)
{
	reader->failed |= length > (size_t)(reader->end - reader->at);
	if (reader->failed)
		return NULL;
	reader->at += length;
	return reader->at - length;
}

static uint64_t take_number(struct reader *reader, size_t length)
{
	const unsigned char *bytes = take(reader, length);
	uint64_t number = 0;

	for (size_t i = 0; bytes && i < length; i++)
		number = number << 8 | bytes[i];
	return number;
}

static uint64_t take_varint(struct reader *reader)
{
	uint64_t byte = take_number(reader, 1), number = byte & 127;

	while (byte & 128) {
		byte = take_number(reader, 1);
		number = (number + 1) << 7 | (byte & 127);
	}
	return number;
}

static const char *take_text(struct reader *reader)
{
	const unsigned char *text =
		take(reader, strnlen((const char *)reader->at, (size_t)(reader->end - reader->at)) + 1);

	return text ? (const char *)text : "";
}

static uint32_t number_at(const unsigned char *bytes)
{
	return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

/* Version 4 gives each name as a change to the end of the one before, which starts at *last. */
static void take_short_name(struct reader *reader, struct buf *names, size_t *last)
{
	size_t start = names->length, before = start ? start - *last - 1 : 0;
	uint64_t dropped = take_varint(reader);

	reader->failed |= dropped > before;
	if (reader->failed)
		return;
	char *room = buf_reserve(names, before - dropped);

	memcpy(room, names->data + *last, before - dropped);
	buf_grew(names, before - dropped);
	buf_put_field(names, take_text(reader));
	*last = start;
}

/* The flags give the length of all but the longest names. */
static const char *take_name(struct reader *reader, size_t length)
{
	if (length == FLAGS_LENGTH)
		return take_text(reader);
	const unsigned char *name = take(reader, length + 1);

	reader->failed |= !name || name[length];
	return reader->failed ? "" : (const char *)name;
}

static void take_entries(struct reader *reader, struct dircache *index, uint64_t version)
{
	const size_t flags_at = AT_ID + index->hash_size;
	size_t last = 0, at = 0;

	array_each (entry, index->entries, index->count) {
		const unsigned char *start = take(reader, flags_at + 2);

		if (!start)
			return;
		unsigned flags = (unsigned)start[flags_at] << 8 | start[flags_at + 1];

		/* Each entry's place depends on the one before, so the processor cannot read ahead by itself.
		 */
		if (reader->end - start > READ_AHEAD + 64) {
			__builtin_prefetch(start + READ_AHEAD);
			__builtin_prefetch(start + READ_AHEAD + 64);
		}
		*entry =
			(struct dircache_entry){ .start = (uint32_t)(start - index->data),
						 .is_submodule = number_at(start + AT_MODE) == SUBMODULE_MODE,
						 .is_plain = flags <= FLAGS_LENGTH };
		take(reader, flags & FLAGS_EXTENDED ? 2 : 0);
		if (version == 4) {
			take_short_name(reader, &index->names, &last);
		} else {
			entry->name = take_name(reader, flags & FLAGS_LENGTH);
			take(reader, (size_t)(start - reader->at) & 7);
		}
	}
	for (size_t i = 0; version == 4 && i < index->count; i++)
		index->entries[i].name = buf_next_field(&index->names, &at);
}

/* A bit is set for each entry that is not trusted. The words come as runs of equal bits, then literals. */
static void take_bitmap(struct reader *reader, struct dircache *index)
{
	size_t bit = 0;

	array_each (entry, index->entries, index->count)
		entry->is_trusted = true;
	take(reader, 4);
	for (uint64_t words = take_number(reader, 4); words-- > 0 && !reader->failed;) {
		uint64_t marker = take_number(reader, 8), literals = marker >> 33;

		for (uint64_t run = (marker >> 1 & UINT32_MAX) * 64; run-- > 0 && bit < index->count; bit++)
			index->entries[bit].is_trusted = !(marker & 1);
		for (; literals > 0 && words > 0 && !reader->failed; literals--, words--) {
			uint64_t word = take_number(reader, 8);

			for (unsigned i = 0; i < 64 && bit < index->count; i++, bit++)
				index->entries[bit].is_trusted = !(word >> i & 1);
		}
	}
}

static void take_monitor(struct reader *reader, struct dircache *index)
{
	reader->failed |= take_number(reader, 4) != 2;
	index->token = take_text(reader);
	take(reader, 4);
	take_bitmap(reader, index);
}

/* Each directory gives its name and counts, and is followed by those in it. */
static void take_untracked_cache(struct reader *reader, struct dircache *index)
{
	cleanup_free struct open_dir {
		const char *path;
		uint64_t dirs_left;
	} *open = NULL;
	size_t depth = 0;

	take(reader, take_varint(reader));
	take(reader, 2 * (INDEX_STAT_SIZE + index->hash_size) + 4);
	take_text(reader);
	for (uint64_t left = take_varint(reader); left > 0 && !reader->failed; left--) {
		uint64_t files = take_varint(reader), dirs = take_varint(reader);

		while (depth && !open[depth - 1].dirs_left)
			depth--;
		if (depth)
			open[depth - 1].dirs_left--;
		char *path = path_join(depth ? open[depth - 1].path : "", take_text(reader));

		strv_add_owned(&index->dirs, path);
		open = xrealloc(open, (depth + 1) * sizeof(*open));
		open[depth++] = (struct open_dir){ path, dirs };
		while (files-- > 0 && !reader->failed)
			take_text(reader);
	}
	strv_sort(&index->dirs);
}

bool dircache_next_extension(const struct dircache *index, struct dircache_extension *extension)
{
	const unsigned char *end = index->data + index->length - index->hash_size;
	const unsigned char *start =
		extension->start ? extension->start + extension->length : index->data + index->entries_end;
	size_t left = (size_t)(end - start);

	*extension = (struct dircache_extension){ start, 0 };
	if (left < EXTENSION_HEADER_SIZE || number_at(start + 4) > left - EXTENSION_HEADER_SIZE)
		return false;
	extension->length = EXTENSION_HEADER_SIZE + (size_t)number_at(start + 4);
	return true;
}

bool dircache_extension_is(const struct dircache_extension *extension, const char *signature)
{
	return memcmp(extension->start, signature, 4) == 0;
}

static bool take_extensions(struct dircache *index)
{
	struct dircache_extension extension = { 0 };

	while (dircache_next_extension(index, &extension)) {
		struct reader reader = { extension.start + EXTENSION_HEADER_SIZE,
					 extension.start + extension.length, false };

		if (dircache_extension_is(&extension, "FSMN"))
			take_monitor(&reader, index);
		else if (dircache_extension_is(&extension, "UNTR"))
			take_untracked_cache(&reader, index);
		else if (dircache_extension_is(&extension, "sdir"))
			index->is_sparse = true;
		/* Only one that starts with a capital may be passed over. */
		else if (*extension.start < 'A' || *extension.start > 'Z')
			return false;
		if (reader.failed)
			return false;
	}
	return extension.start + index->hash_size == index->data + index->length;
}

static void forget_contents(struct dircache *index)
{
	mem_free_pointer(&index->entries);
	index->count = 0;
	index->token = NULL;
	index->is_sparse = false;
	strv_free(&index->dirs);
	buf_free(&index->names);
}

/* The file does not say which hash it has. With the wrong one, its lengths do not add up. */
static bool parse(struct dircache *index, size_t hash_size)
{
	forget_contents(index);
	if (index->length < HEADER_SIZE + hash_size || index->length >= UINT32_MAX ||
	    memcmp(index->data, "DIRC", 4) != 0)
		return false;
	struct reader reader = { index->data + 4, index->data + index->length - hash_size, false };
	uint64_t version = take_number(&reader, 4), count = take_number(&reader, 4);

	if (version < 2 || version > 4 || count > index->length / SHORTEST_ENTRY)
		return false;
	index->hash_size = hash_size;
	index->count = count;
	index->entries = xcalloc(count + 1, sizeof(*index->entries));
	take_entries(&reader, index, version);
	index->entries_end = (size_t)(reader.at - index->data);
	return !reader.failed && take_extensions(index);
}

int dircache_read(const char *path, struct dircache *index)
{
	cleanup_close int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat st;

	if (fd < 0 || fstat(fd, &st) < 0)
		return -1;
	void *data = mmap(NULL, (size_t)st.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);

	if (data == MAP_FAILED)
		return -1;
	*index = (struct dircache){
		.data = data, .length = (size_t)st.st_size, .written = st.st_mtim, .mode = st.st_mode & 0777
	};
	if (parse(index, 20) || parse(index, 32))
		return 0;
	dircache_free(index);
	errno = EINVAL;
	return -1;
}

void dircache_free(struct dircache *index)
{
	forget_contents(index);
	if (index->data)
		munmap((void *)index->data, index->length);
	*index = (struct dircache){ 0 };
}

/* The first entry that is not before `path` with the byte `next` after it. */
static const struct dircache_entry *bound(const struct dircache *index, const char *path, unsigned char next)
{
	const struct dircache_entry *low = index->entries, *high = low + index->count;
	size_t length = strlen(path);

	while (low < high) {
		const struct dircache_entry *middle = low + (high - low) / 2;
		int order = strncmp(middle->name, path, length);

		if (order < 0 || (order == 0 && (unsigned char)middle->name[length] < next))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct dircache_entry *dircache_find(const struct dircache *index, const char *path)
{
	const struct dircache_entry *entry = bound(index, path, 0);

	return entry < index->entries + index->count && str_equal(entry->name, path) ? entry : NULL;
}

struct dircache_range dircache_below(const struct dircache *index, const char *dir)
{
	if (!*dir)
		return (struct dircache_range){ index->entries, index->entries + index->count };
	return (struct dircache_range){ bound(index, dir, '/'), bound(index, dir, '/' + 1) };
}

const unsigned char *dircache_id(const struct dircache *index, const struct dircache_entry *entry)
{
	return index->data + entry->start + AT_ID;
}

static bool is_empty_blob(const struct dircache *index, const struct dircache_entry *entry)
{
	const char *start = index->hash_size == 20 ? "\xe6\x9d\xe2\x9b\xb2\xd1\xd6\x43"
						   : "\x47\x3a\x0f\x4c\x3b\xe8\xa9\x36";

	return memcmp(dircache_id(index, entry), start, 8) == 0;
}

bool dircache_matches(const struct dircache *index, const struct dircache_entry *entry, const struct stat *st)
{
	const unsigned char *start = index->data + entry->start;
	uint32_t mode = number_at(start + AT_MODE), size = number_at(start + AT_SIZE);
	uint32_t mtime = number_at(start + AT_MTIME);
	bool same_kind = S_ISREG(st->st_mode) ? S_ISREG(mode) && !((mode ^ st->st_mode) & S_IXUSR)
					      : S_ISLNK(st->st_mode) && S_ISLNK(mode);

	if (!entry->is_plain || !same_kind || size != (uint32_t)st->st_size ||
	    mtime != (uint32_t)st->st_mtime)
		return false;
	/* A file of the index's own second may have changed since. Git notes that it has by a size of 0. */
	return mtime < (uint32_t)index->written.tv_sec && (size || is_empty_blob(index, entry));
}
