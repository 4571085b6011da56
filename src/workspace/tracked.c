/*
 * A root's list of tracked files. Its base layer keeps the newest, named after the index that it
 * came from: so states share one copy, and an index that has not changed is not read again.
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "box/fs.h"
#include "state.h"

/* Git replaces its index by a rename, so no change leaves all of these as they were. */
static uint64_t identify_index(const struct repo *repo)
{
	cleanup_free char *path = repo->git_dir && !repo->copy ? path_join(repo->git_dir, "index") : NULL;
	struct stat st;

	if (!path || stat(path, &st) < 0)
		return 0;
	cleanup_free char *stamp =
		xformat("%llu %lld %lld.%ld %lld.%ld", (unsigned long long)st.st_ino, (long long)st.st_size,
			(long long)st.st_mtim.tv_sec, st.st_mtim.tv_nsec, (long long)st.st_ctim.tv_sec,
			st.st_ctim.tv_nsec);

	/* Where times are coarse, two indexes of one second could share them and an inode. */
	return st.st_ctim.tv_nsec ? str_hash(stamp) : 0;
}

static char *shared_name(uint64_t index)
{
	return xformat(LAYER_TRACKED_PREFIX "%016llx", (unsigned long long)index);
}

/* The path of the layer's list, or NULL. */
static char *find_shared(const struct store *store, const char *base)
{
	cleanup_free char *dir = layer_dir(store, base);
	cleanup_strv struct strv names = { 0 };

	if (*base)
		fs_list(AT_FDCWD, dir, &names);
	strv_each (name, &names)
		if (str_starts(*name, LAYER_TRACKED_PREFIX))
			return path_join(dir, *name);
	return NULL;
}

int tracked_list_save(const struct draft *draft, const struct root *root, const struct repo *repo,
		      uint64_t *index, struct error *err)
{
	struct tree cached = { .path = root->trees[TREE_PROJECT].path };
	cleanup_buf struct buf list = { 0 }, newest = { 0 };

	*index = identify_index(repo);
	if (store_cached_layers(draft->store, &cached, err) < 0)
		return -1;
	cleanup_free char *own = root_file(draft->box, root, ROOT_TRACKED_FILE);
	cleanup_free char *shared = find_shared(draft->store, cached.base), *name = shared_name(*index);

	/* A list from before git changed the index may be there, and be shared with other states. */
	if (repo->copy)
		unlink(own);
	if (*index && shared && str_equal(path_base(shared), name) && link(shared, own) == 0)
		return 0;
	if (repo->root && tracked_read(repo, &list, err) < 0)
		return -1;
	if (shared && fs_read_file(AT_FDCWD, shared, &newest, err) == 0 && buf_equal(&newest, &list) &&
	    link(shared, own) == 0)
		return 0;
	cleanup_close int fd = open(own, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd < 0 || fs_write_all(fd, list.data, list.length) < 0 || fsync(fd) < 0)
		return error_sys(err, "cannot write %s", own);
	return 0;
}

/* Only a cache: if this fails, the next snapshot asks git. */
void tracked_list_share(const struct draft *draft, const struct root *root, uint64_t index)
{
	const char *base = root->trees[TREE_PROJECT].base;
	cleanup_free char *old = find_shared(draft->store, base), *dir = layer_dir(draft->store, base);
	cleanup_free char *name = shared_name(index), *shared = path_join(dir, name);
	cleanup_free char *own = root_file(draft->box, root, ROOT_TRACKED_FILE);

	if (!(index && str_equal(old, shared)) && (!old || unlink(old) == 0) && link(own, shared) < 0)
		unlink(shared);
}

int workspace_root_tracked(const struct box *box, const struct root *root, struct tracked *tracked,
			   struct error *err)
{
	cleanup_free char *path = root_file(box, root, ROOT_TRACKED_FILE);
	cleanup_close int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct stat st;

	if (fd < 0 || fstat(fd, &st) < 0)
		return error_sys(err, "cannot read %s", path);
	if (st.st_size == 0)
		return 0;
	const char *data = mmap(NULL, (size_t)st.st_size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (data == MAP_FAILED)
		return error_sys(err, "cannot read %s", path);
	*tracked = (struct tracked){ data, (size_t)st.st_size };
	return data[st.st_size - 1] ? error_set(err, "%s is damaged", path) : 0;
}

void workspace_tracked_free(struct tracked *tracked)
{
	if (tracked->data)
		munmap((void *)tracked->data, tracked->length);
	*tracked = (struct tracked){ 0 };
}
