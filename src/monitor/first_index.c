/*
 * Git trusts only what its index says that it has seen, and seeing every file through a new overlay is slow.
 * The snapshot's manifests know the same, so two extensions are written from them: which entries match their
 * files, and which directories hold nothing untracked. All else is left for git to look at.
 */
#include <errno.h>
#include <fcntl.h>
#include <nettle/nettle-meta.h>
#include <nettle/sha1.h>
#include <nettle/sha2.h>
#include <nettle/version.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "box/alongside.h"
#include "box/fs.h"
#include "box/git.h"
#include "box/monitor.h"
#include "box/snapshot.h"
#include "dircache.h"

/* What a plain `git status` asks for: untracked directories as a whole, and no empty ones. */
#define LISTING_FLAGS 6
#define LONGEST_HASH 32

/* One that has tracked files in or below it. */
struct dir {
	char *path;
	size_t above, dirs; /* the number of the one that holds it, and how many it holds */
	bool is_all_tracked;
	const unsigned char *rules; /* the id of its .gitignore, or NULL */
};

struct hashing {
	const struct nettle_hash *method;
	union {
		struct sha1_ctx sha1;
		struct sha256_ctx sha256;
	} state;
};

struct job {
	const struct first_index *request;
	struct dircache index;
	struct buf matches; /* a byte for each entry */
	const struct dircache_entry *next; /* most likely the next file's */
	struct dir *dirs; /* depth first */
	size_t dir_count, present;
	int fd; /* the new file */
	struct hashing checksum;
};

static void job_free(struct job *job)
{
	dircache_free(&job->index);
	buf_free(&job->matches);
	array_each (dir, job->dirs, job->dir_count)
		free(dir->path);
	free(job->dirs);
	fd_close(&job->fd);
}

static void hash_start(struct hashing *hashing, size_t size, const void *data, size_t length)
{
	hashing->method = size == SHA1_DIGEST_SIZE ? &nettle_sha1 : &nettle_sha256;
	hashing->method->init(&hashing->state);
	hashing->method->update(&hashing->state, length, data);
}

static void hash_finish(struct hashing *hashing, const struct buf *rest, unsigned char id[LONGEST_HASH])
{
	hashing->method->update(&hashing->state, rest->length, (const uint8_t *)buf_text(rest));
#if NETTLE_VERSION_MAJOR >= 4
	hashing->method->digest(&hashing->state, id);
#else
	hashing->method->digest(&hashing->state, hashing->method->digest_size, id);
#endif
}

static const struct dircache_entry *find_entry(struct job *job, const char *path)
{
	const struct dircache *index = &job->index;
	bool is_next = job->next < index->entries + index->count && str_equal(job->next->name, path);
	const struct dircache_entry *entry = is_next ? job->next : dircache_find(index, path);

	if (entry)
		job->next = entry + 1;
	return entry;
}

/* Git takes the rules from the index where a sparse checkout has left their file out. */
static void enter_dir(struct job *job, const char *path)
{
	cleanup_free char *rules = path_join(path, ".gitignore");
	const struct dircache_entry *entry = dircache_find(&job->index, rules);

	*array_push(job->dirs, job->dir_count) =
		(struct dir){ .path = xstrdup(path),
			      .above = job->present,
			      .is_all_tracked = true,
			      .rules = entry ? dircache_id(&job->index, entry) : NULL };
	job->present = job->dir_count - 1;
}

/* Returns whether to go into it. */
static bool visit(void *context, const char *path, const struct stat *st)
{
	struct job *job = context;

	if (!*path)
		return true;
	while (job->present && !path_below(path, job->dirs[job->present].path))
		job->present = job->dirs[job->present].above;
	struct dir *in = &job->dirs[job->present];
	const struct dircache_entry *entry = find_entry(job, path);
	bool is_masked = strv_has_sorted(&job->request->masked, path);

	if (!entry && str_equal(path_base(path), ".git"))
		return false;
	if (!S_ISDIR(st->st_mode) && entry && !is_masked) {
		job->matches.data[entry - job->index.entries] =
			(char)dircache_matches(&job->index, entry, st);
		return false;
	}
	struct dircache_range below = dircache_below(&job->index, path);

	if (!S_ISDIR(st->st_mode) || is_masked || below.start == below.end) {
		in->is_all_tracked &= !is_masked && entry && entry->is_submodule;
		return false;
	}
	in->dirs++;
	enter_dir(job, path);
	return true;
}

static void put_number(struct buf *out, uint64_t number, size_t length)
{
	while (length-- > 0)
		buf_add(out, &(unsigned char){ (unsigned char)(number >> 8 * length) }, 1);
}

static void put_varint(struct buf *out, uint64_t number)
{
	unsigned char bytes[16];
	size_t at = sizeof(bytes) - 1;

	bytes[at] = number & 127;
	while (number >>= 7)
		bytes[--at] = 128 | (--number & 127);
	buf_add(out, bytes + at, sizeof(bytes) - at);
}

static void put_zeros(struct buf *out, size_t length)
{
	memset(buf_reserve(out, length), 0, length);
	buf_grew(out, length);
}

/* Of the bytes in `flags` that equal `wanted`: one marker, and literal words after it. */
static void put_bitmap(struct buf *out, const struct buf *flags, char wanted)
{
	uint64_t words = (flags->length + 63) / 64;

	put_number(out, flags->length, 4);
	put_number(out, words + 1, 4);
	put_number(out, words << 33, 8);
	for (size_t start = 0; start < flags->length; start += 64) {
		uint64_t word = 0;

		for (size_t i = 0; i < 64 && start + i < flags->length; i++)
			word |= (uint64_t)(flags->data[start + i] == wanted) << i;
		put_number(out, word, 8);
	}
	put_number(out, 0, 4);
}

static void put_sized(struct buf *out, const struct buf *content)
{
	put_number(out, content->length, 4);
	buf_add(out, content->data, content->length);
}

static void put_monitor(const struct job *job, struct buf *out)
{
	cleanup_buf struct buf content = { 0 }, bitmap = { 0 };

	put_bitmap(&bitmap, &job->matches, false);
	put_number(&content, 2, 4);
	buf_put_field(&content, job->request->token);
	put_sized(&content, &bitmap);
	buf_puts(out, "FSMN");
	put_sized(out, &content);
}

/* Git hashes a file of rules with a line end added. With a wrong id it reads every directory again. */
static void put_rules_id(const struct job *job, const char *path, struct buf *out)
{
	cleanup_buf struct buf text = { 0 };
	unsigned char id[LONGEST_HASH] = { 0 };
	struct error ignored;

	if (*path && fs_read_file(AT_FDCWD, path, &text, &ignored) == 0) {
		buf_puts(&text, text.length ? "\n" : "");
		cleanup_free char *header = xformat("blob %zu", text.length);
		struct hashing hashing;

		hash_start(&hashing, job->index.hash_size, header, strlen(header) + 1);
		hash_finish(&hashing, &text, id);
	}
	buf_add(out, id, job->index.hash_size);
}

static char *find_users_rules(const char *root)
{
	cleanup_buf struct buf named = { 0 };
	struct error ignored;

	git_run(&(struct git_call){ .dir = root,
				    .args = GIT_ARGS("config", "--path", "--default=", "core.excludesFile"),
				    .output = &named },
		&ignored);
	buf_chomp(&named);
	if (named.length)
		return path_from(root, named.data);
	cleanup_free char *own = fs_xdg_dir("XDG_CONFIG_HOME", ".config", &ignored);
	cleanup_free char *config = own ? path_dir(own) : NULL;

	return config ? path_join(config, "git/ignore") : xstrdup("");
}

/* The directories' times are left as zeros, so a git that does without the hook trusts none of this. */
static void put_dirs(const struct job *job, struct buf *out)
{
	cleanup_buf struct buf valid = { 0 }, has_rules = { 0 }, stats = { 0 }, ids = { 0 };

	put_varint(out, job->dir_count);
	array_each (dir, job->dirs, job->dir_count) {
		put_varint(out, 0);
		put_varint(out, dir->dirs);
		buf_put_field(out, path_base(dir->path));
		/* As git does, spare it the rules that have nothing to apply to. */
		bool needs_rules = dir->rules && (dir->dirs || !dir->is_all_tracked);

		put_number(&valid, dir->is_all_tracked, 1);
		put_number(&has_rules, needs_rules, 1);
		if (dir->is_all_tracked)
			put_zeros(&stats, INDEX_STAT_SIZE);
		if (needs_rules)
			buf_add(&ids, dir->rules, job->index.hash_size);
	}
	put_bitmap(out, &valid, true);
	put_bitmap(out, &(struct buf){ 0 }, true);
	put_bitmap(out, &has_rules, true);
	buf_add(out, buf_text(&stats), stats.length);
	buf_add(out, buf_text(&ids), ids.length);
	put_zeros(out, 1);
}

static void put_untracked_cache(const struct job *job, struct buf *out)
{
	cleanup_free char *place = xformat("Location %s, system Linux", job->request->root);
	cleanup_free char *users_rules = find_users_rules(job->request->root);
	cleanup_buf struct buf content = { 0 };

	put_varint(&content, strlen(place) + 1);
	buf_put_field(&content, place);
	put_zeros(&content, 2 * (size_t)INDEX_STAT_SIZE);
	put_number(&content, LISTING_FLAGS, 4);
	put_rules_id(job, job->request->exclude, &content);
	put_rules_id(job, users_rules, &content);
	buf_put_field(&content, ".gitignore");
	put_dirs(job, &content);
	buf_puts(out, "UNTR");
	put_sized(out, &content);
}

/* The first two of those that go are the host's own findings; the others give offsets, and are optional. */
static void put_extensions(const struct job *job, struct buf *out)
{
	struct dircache_extension old = { 0 };

	while (dircache_next_extension(&job->index, &old))
		if (!dircache_extension_is(&old, "UNTR") && !dircache_extension_is(&old, "FSMN") &&
		    !dircache_extension_is(&old, "EOIE") && !dircache_extension_is(&old, "IEOT"))
			buf_add(out, old.start, old.length);
	put_untracked_cache(job, out);
	put_monitor(job, out);
}

/* The entries stay as they are. This runs beside the rest, and has the disk start on them. */
static int copy_entries_over(void *context, struct error *err)
{
	struct job *job = context;
	const struct dircache *index = &job->index;

	if (fs_write_all(job->fd, index->data, index->entries_end) < 0)
		return error_sys(err, "cannot write %s", job->request->to);
	sync_file_range(job->fd, 0, 0, SYNC_FILE_RANGE_WRITE);
	hash_start(&job->checksum, index->hash_size, index->data, index->entries_end);
	return 0;
}

/* It keeps the old one's time, by which git tells the entries whose times prove nothing. */
static int finish(struct job *job, struct buf *rest)
{
	const struct dircache *index = &job->index;
	unsigned char checksum[LONGEST_HASH];

	hash_finish(&job->checksum, rest, checksum);
	buf_add(rest, checksum, index->hash_size);
	if (fs_write_all(job->fd, rest->data, rest->length) < 0 || fchmod(job->fd, index->mode) < 0 ||
	    futimens(job->fd, (struct timespec[]){ index->written, index->written }) < 0)
		return -1;
	return fsync(job->fd);
}

int monitor_write_index(const struct first_index *request, struct error *err)
{
	CLEANUP(job_free) struct job job = { .request = request, .fd = -1 };
	cleanup_buf struct buf extensions = { 0 };
	struct alongside copier;

	if (dircache_read(request->index, &job.index) < 0) {
		error_sys(err, "cannot read %s", request->index);
		err->status = err->code == EINVAL ? STATUS_UNSUITED : 0;
		return -1;
	}
	if (job.index.is_sparse) {
		error_set(err, "%s is a sparse index", request->index);
		err->status = STATUS_UNSUITED;
		return -1;
	}
	job.fd = open(request->to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (job.fd < 0)
		return error_sys(err, "cannot write %s", request->to);
	alongside_start(&copier, copy_entries_over, &job);
	job.next = job.index.entries;
	put_zeros(&job.matches, job.index.count);
	enter_dir(&job, "");
	int visited = snapshot_visit(request->base, request->delta, visit, &job, err);

	put_extensions(&job, &extensions);
	if (alongside_end(&copier, visited, err) < 0)
		return -1;
	return finish(&job, &extensions) < 0 ? error_sys(err, "cannot write %s", request->to) : 0;
}
