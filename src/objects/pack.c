/* Private objects as a pack and its index, both of version 2 and with no deltas: see gitformat-pack(5). */
#include <endian.h>
#include <fcntl.h>
#include <stdlib.h>
#include <zlib.h>

#include "box/fs.h"
#include "box/threads.h"
#include "hash.h"
#include "write.h"

/* So every entry starts at an offset of 31 bits, and the index needs no table of larger ones. */
#define MOST_PACKED (1 << 30)
#define ENTRY_OVERHEAD 64
#define WRITTEN_AT_ONCE (1 << 20)

struct entry {
	struct oid id;
	uint32_t offset, crc;
};

/* A file that ends with the checksum of all before. */
struct summed_file {
	int fd;
	struct checksum sum;
	struct buf pending;
	uint64_t length;
};

struct packer {
	struct objects *objects;
	struct entry *entries;
	size_t count;
	struct summed_file pack, index;
};

static void packer_free(struct packer *packer)
{
	free(packer->entries);
	buf_free(&packer->pack.pending);
	buf_free(&packer->index.pending);
}

static void add(struct summed_file *file, const void *data, size_t length)
{
	buf_add(&file->pending, data, length);
	checksum_add(&file->sum, data, length);
	file->length += length;
}

static void add_number(struct summed_file *file, size_t number)
{
	add(file, &(uint32_t){ htobe32((uint32_t)number) }, sizeof(uint32_t));
}

/* The disk works while the next objects are compressed. */
static int flush(struct summed_file *file, struct error *err)
{
	if (fs_write_all(file->fd, file->pending.data, file->pending.length) < 0)
		return error_sys(err, "cannot write a pack");
	buf_clear(&file->pending);
	sync_file_range(file->fd, 0, 0, SYNC_FILE_RANGE_WRITE);
	return 0;
}

static int finish(struct summed_file *file, struct oid *checksum, struct error *err)
{
	*checksum = checksum_end(&file->sum);
	buf_add(&file->pending, checksum->bytes, checksum->length);
	return flush(file, err);
}

/* The type and the size's lowest four bits, then seven bits a byte. The top bit says that more follow. */
static void add_entry_header(struct buf *out, git_object_t type, size_t size)
{
	unsigned char byte = (unsigned char)((unsigned)type << 4 | (size & 0xf));

	for (size >>= 4; size; size >>= 7) {
		byte |= 0x80;
		buf_add(out, &byte, 1);
		byte = size & 0x7f;
	}
	buf_add(out, &byte, 1);
}

/* Leaves `out` empty if it fails. */
static int encode(struct objects *objects, struct entry *entry, struct buf *out, struct error *err)
{
	cleanup_buf struct buf plain = { 0 };

	if (get_private(objects, &entry->id, &plain, err) < 0)
		return -1;
	add_entry_header(out, objects_type(objects, &entry->id), plain.length);
	if (add_deflated(out, &plain, err) < 0) {
		buf_clear(out);
		return -1;
	}
	entry->crc = (uint32_t)crc32_z(0, (const Bytef *)out->data, out->length);
	return 0;
}

static void encode_ahead(void *context, size_t index, void *slot)
{
	const struct packer *packer = context;
	struct error ignored;

	if (objects_size(packer->objects, &packer->entries[index].id) <= LARGEST_AHEAD)
		encode(packer->objects, &packer->entries[index], slot, &ignored);
}

static int append(void *context, size_t index, void *slot, struct error *err)
{
	struct packer *packer = context;
	struct entry *entry = &packer->entries[index];
	struct buf *encoded = slot;

	if (!encoded->length && encode(packer->objects, entry, encoded, err) < 0)
		return -1;
	entry->offset = (uint32_t)packer->pack.length;
	add(&packer->pack, encoded->data, encoded->length);
	return packer->pack.pending.length < WRITTEN_AT_ONCE ? 0 : flush(&packer->pack, err);
}

static void free_encoded(void *slot)
{
	buf_free(slot);
}

static int compare_entries(const void *a, const void *b)
{
	return oid_compare(&((const struct entry *)a)->id, &((const struct entry *)b)->id);
}

static int write_index(struct packer *packer, const struct oid *name, struct error *err)
{
	struct summed_file *index = &packer->index;
	size_t up_to = 0;

	array_sort(packer->entries, packer->count, sizeof(*packer->entries), compare_entries);
	add(index, "\377tOc", 4);
	add_number(index, 2);
	for (unsigned first = 0; first <= 0xff; first++) {
		while (up_to < packer->count && packer->entries[up_to].id.bytes[0] == first)
			up_to++;
		add_number(index, up_to);
	}
	array_each (entry, packer->entries, packer->count)
		add(index, entry->id.bytes, entry->id.length);
	array_each (entry, packer->entries, packer->count)
		add_number(index, entry->crc);
	array_each (entry, packer->entries, packer->count)
		add_number(index, entry->offset);
	add(index, name->bytes, name->length);
	return finish(index, &(struct oid){ 0 }, err);
}

int objects_pack(struct objects *objects, const struct id_list *ids, size_t *next, struct pack_files *files,
		 struct error *err)
{
	CLEANUP(packer_free)
	struct packer packer = { objects, .pack.fd = files->pack, .index.fd = files->index };

	for (uint64_t bytes = 0; *next < ids->count && bytes < MOST_PACKED; ++*next) {
		array_push(packer.entries, packer.count)->id = ids->items[*next];
		bytes += objects_size(objects, &ids->items[*next]) + ENTRY_OVERHEAD;
	}
	const struct ahead job = { packer.count, sizeof(struct buf), &packer, encode_ahead,
				   append,	 free_encoded };

	checksum_start(&packer.pack.sum, objects_hash_kind(objects));
	checksum_start(&packer.index.sum, objects_hash_kind(objects));
	add(&packer.pack, "PACK", 4);
	add_number(&packer.pack, 2);
	add_number(&packer.pack, packer.count);
	if (threads_work_ahead(&job, err) < 0 || finish(&packer.pack, &files->name, err) < 0)
		return -1;
	return write_index(&packer, &files->name, err);
}
