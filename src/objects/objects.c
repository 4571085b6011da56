#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "box/fs.h"
#include "hash.h"

/* The first objects stay in memory, so that a small review needs no disk. The rest go to an unnamed file. */
#define IN_MEMORY (8 << 20)

struct slot {
	struct oid id;
	git_object_t type; /* 0 in a free slot */
	bool on_disk;
	uint64_t offset;
	size_t length;
};

struct objects {
	struct store *store;
	struct source *source;
	enum hash hash;
	struct objects_cache trees;
	struct buf memory;
	int file;
	uint64_t file_length;
	struct slot *slots;
	size_t used, capacity;
};

static struct slot *find_slot(const struct objects *objects, const struct oid *id)
{
	size_t at;

	memcpy(&at, id->bytes, sizeof(at));
	for (;; at++) {
		struct slot *slot = &objects->slots[at & (objects->capacity - 1)];

		if (!slot->type || oid_equal(&slot->id, id))
			return slot;
	}
}

static void grow(struct objects *objects)
{
	cleanup_free struct slot *old = objects->slots;
	size_t count = objects->capacity;

	objects->capacity = count ? count * 2 : 256;
	objects->slots = xcalloc(objects->capacity, sizeof(*objects->slots));
	array_each (slot, old, count)
		if (slot->type)
			*find_slot(objects, &slot->id) = *slot;
}

static int spill(struct objects *objects, const void *data, size_t length)
{
	if (objects->file < 0)
		objects->file = open(store_home(objects->store), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	if (objects->file < 0 || lseek(objects->file, (off_t)objects->file_length, SEEK_SET) < 0 ||
	    fs_write_all(objects->file, data, length) < 0)
		return -1;
	objects->file_length += length;
	return 0;
}

static int keep(struct objects *objects, const struct oid *id, const void *data, size_t length,
		git_object_t type)
{
	if (objects->used * 2 >= objects->capacity)
		grow(objects);
	struct slot *slot = find_slot(objects, id);
	bool on_disk = objects->memory.length + length > IN_MEMORY;
	uint64_t offset = on_disk ? objects->file_length : objects->memory.length;

	if (slot->type)
		return 0;
	if (!on_disk)
		buf_add(&objects->memory, data, length);
	else if (spill(objects, data, length) < 0)
		return -1;
	*slot = (struct slot){ *id, type, on_disk, offset, length };
	objects->used++;
	return 0;
}

static int fetch(const struct objects *objects, const struct slot *slot, char *into)
{
	if (!slot->on_disk) {
		memcpy(into, objects->memory.data + slot->offset, slot->length);
		return 0;
	}
	return pread(objects->file, into, slot->length, (off_t)slot->offset) == (ssize_t)slot->length ? 0
												      : -1;
}

/*
 * As it starts, libgit2 parses every CA certificate of the system, which takes as long as a small review. We
 * open no connection and need none of them. It goes on without them if it cannot open their file, so it gets
 * no descriptor for that moment. A build of it that does need one is started again in the usual way.
 * libgcrypt, which some builds have through libssh2, would abort instead, so those start with descriptors.
 */
static int init_without_certificates(void)
{
	struct rlimit usual;

	if (dlsym(RTLD_DEFAULT, "gcry_check_version"))
		return git_libgit2_init();
	if (getrlimit(RLIMIT_NOFILE, &usual) < 0)
		return -1;
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, usual.rlim_max });
	int result = git_libgit2_init();

	setrlimit(RLIMIT_NOFILE, &usual);
	if (result >= 0)
		return 0;
	git_libgit2_shutdown();
	return git_libgit2_init();
}

static int start_libgit2(void)
{
	static const int levels[] = { GIT_CONFIG_LEVEL_SYSTEM, GIT_CONFIG_LEVEL_XDG,
				      GIT_CONFIG_LEVEL_GLOBAL };

	if (init_without_certificates() < 0)
		return -1;
	array_each (level, levels, COUNT(levels))
		git_libgit2_opts(GIT_OPT_SET_SEARCH_PATH, *level, "");
	/* For texts_compare. source_read makes this check itself, with a faster hash. */
	git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
	git_libgit2_opts(GIT_OPT_SET_CACHE_MAX_SIZE, (ssize_t)(16 << 20));
	git_libgit2_opts(GIT_OPT_SET_MWINDOW_SIZE, (size_t)(4 << 20));
	return git_libgit2_opts(GIT_OPT_SET_MWINDOW_MAPPED_LIMIT, (size_t)(16 << 20));
}

int objects_open(struct store *store, struct objects **objects, struct error *err)
{
	if (start_libgit2() < 0)
		return error_git(err, "cannot start libgit2");
	struct objects *made = *objects = xcalloc(1, sizeof(**objects));

	made->store = store;
	objects_use_hash(made, HASH_SHA1);
	made->file = -1;
	grow(made);
	return 0;
}

void objects_close(struct objects **objects)
{
	if (!*objects)
		return;
	if ((*objects)->trees.data)
		(*objects)->trees.free((*objects)->trees.data);
	source_close(&(*objects)->source);
	fd_close(&(*objects)->file);
	buf_free(&(*objects)->memory);
	free((*objects)->slots);
	mem_free_pointer(objects);
}

struct source *objects_new_source(const struct objects *objects)
{
	return source_open(objects->store, objects->hash);
}

enum hash objects_hash_kind(const struct objects *objects)
{
	return objects->hash;
}

struct objects_cache *objects_tree_cache(struct objects *objects)
{
	return &objects->trees;
}

void objects_use_hash(struct objects *objects, enum hash hash)
{
	source_close(&objects->source);
	objects->source = source_open(objects->store, hash);
	objects->hash = hash;
}

int objects_add_dir(struct objects *objects, const char *dir, struct error *err)
{
	return source_add_dir(objects->source, dir, err);
}

int objects_hash(const struct objects *objects, git_object_t type, const void *data, size_t length,
		 struct oid *id, struct error *err)
{
	return hash_object(objects->hash, type, data, length, id, err);
}

static int put_known(struct objects *objects, git_object_t type, const void *data, size_t length,
		     const struct oid *id, struct error *err)
{
	if (keep(objects, id, data, length, type) < 0)
		return error_sys(err, "cannot write a temporary file in %s", store_home(objects->store));
	return 0;
}

struct oid objects_hash_users(const struct objects *objects, const struct buf *content)
{
	return hash_trusted(objects->hash, GIT_OBJECT_BLOB, content->data, content->length);
}

int objects_put_hashed(struct objects *objects, const struct buf *content, const struct oid *id,
		       struct error *err)
{
	return put_known(objects, GIT_OBJECT_BLOB, content->data, content->length, id, err);
}

static int put_as(struct objects *objects, enum hash hash, git_object_t type, const void *data, size_t length,
		  struct oid *id, struct error *err)
{
	if (hash_object(hash, type, data, length, id, err) < 0)
		return -1;
	return put_known(objects, type, data, length, id, err);
}

int objects_put(struct objects *objects, git_object_t type, const void *data, size_t length, struct oid *id,
		struct error *err)
{
	return put_as(objects, objects->hash, type, data, length, id, err);
}

int objects_rehash(struct objects *objects, enum hash hash, struct oid *id, struct error *err)
{
	cleanup_buf struct buf blob = { 0 };

	if (id->length == hash || objects_type(objects, id) != GIT_OBJECT_BLOB)
		return 0;
	if (objects_get(objects, id, &blob, err) < 0)
		return -1;
	return put_as(objects, hash, GIT_OBJECT_BLOB, blob.data, blob.length, id, err);
}

bool objects_is_private(const struct objects *objects, const struct oid *id)
{
	return find_slot(objects, id)->type != 0;
}

/* Git knows the empty tree without storing it. */
static bool is_empty_tree(const struct objects *objects, const struct oid *id)
{
	struct error ignored;
	struct oid empty;

	return objects_hash(objects, GIT_OBJECT_TREE, "", 0, &empty, &ignored) == 0 && oid_equal(id, &empty);
}

bool objects_has(struct objects *objects, const struct oid *id, git_object_t type)
{
	if (type == GIT_OBJECT_TREE && is_empty_tree(objects, id))
		return true;
	return (objects_type(objects, id) ?: source_type(objects->source, id)) == type;
}

size_t objects_size(const struct objects *objects, const struct oid *id)
{
	return find_slot(objects, id)->length;
}

git_object_t objects_type(const struct objects *objects, const struct oid *id)
{
	return find_slot(objects, id)->type;
}

static int read_object(struct objects *objects, const struct oid *id, git_object_t *type, struct buf *out,
		       struct error *err)
{
	const struct slot *slot = find_slot(objects, id);

	*type = slot->type ?: GIT_OBJECT_TREE;
	if (slot->type) {
		if (fetch(objects, slot, buf_reserve(out, slot->length)) < 0)
			return error_sys(err, "cannot read a temporary file in %s",
					 store_home(objects->store));
		buf_grew(out, slot->length);
		return 0;
	}
	return is_empty_tree(objects, id) ? 0 : source_read(objects->source, id, type, out, err);
}

int objects_get(struct objects *objects, const struct oid *id, struct buf *out, struct error *err)
{
	git_object_t type;

	return read_object(objects, id, &type, out, err);
}

int objects_get_as(struct objects *objects, const struct oid *id, git_object_t type, struct buf *out,
		   struct error *err)
{
	git_object_t found;

	if (read_object(objects, id, &found, out, err) < 0)
		return -1;
	return found == type
		       ? 0
		       : error_set(err, "%s is not a %s", oid_text(id).text, git_object_type2string(type));
}

int version_read(struct objects *objects, const struct version *version, struct buf *out, struct error *err)
{
	return version_has_blob(version) ? objects_get(objects, &version->id, out, err) : 0;
}

void id_list_add(struct id_list *ids, const struct oid *id)
{
	*array_push(ids->items, ids->count) = *id;
}

void id_list_free(struct id_list *ids)
{
	free(ids->items);
	*ids = (struct id_list){ 0 };
}
