#include "box/fingerprint.h"

#include <fcntl.h>
#include <unistd.h>

#include "box/digest.h"
#include "box/fs.h"
#include "box/proc.h"
#include "box/scan.h"
#include "box/walk.h"

#define MOST_FACTS_HELD (64 << 10)
#define LARGEST_MEMO (16 << 20)
#define SECOND INT64_C(1000000000)

void fingerprint_free(struct fingerprint *print)
{
	buf_free(&print->facts);
}

void fingerprint_add_text(struct fingerprint *print, const char *text)
{
	if (!print->began)
		print->began = snapshot_clock();
	if (print->facts.length > MOST_FACTS_HELD) {
		cleanup_free char *so_far = digest_of(&print->facts);

		buf_clear(&print->facts);
		buf_put_field(&print->facts, so_far);
	}
	buf_put_field(&print->facts, text ? text : "");
}

void fingerprint_add_number(struct fingerprint *print, uint64_t number)
{
	buf_add(&print->facts, &number, sizeof(number));
}

/* No program can set a ctime. One without nanoseconds may be from a file system that counts in twos. */
static void add_stat(struct fingerprint *print, const struct stat *st)
{
	bool timed = !S_ISDIR(st->st_mode) || !print->without_dir_times;
	int64_t changed = timed ? st->st_ctim.tv_sec * SECOND + st->st_ctim.tv_nsec : 0;

	fingerprint_add_number(print, st->st_mode);
	fingerprint_add_number(print, st->st_ino);
	fingerprint_add_number(print, timed ? (uint64_t)st->st_size : 0);
	fingerprint_add_number(print, (uint64_t)changed);
	print->unsure |= changed + (st->st_ctim.tv_nsec ? 0 : 2 * SECOND) >= print->began;
}

static void add_failure(struct fingerprint *print)
{
	print->unsure |= errno != ENOENT && errno != ENOTDIR;
	fingerprint_add_number(print, 0);
}

void fingerprint_add_file(struct fingerprint *print, const char *path)
{
	struct stat st;

	fingerprint_add_text(print, path);
	if (stat(path, &st) < 0)
		add_failure(print);
	else
		add_stat(print, &st);
}

void fingerprint_add_tree(struct fingerprint *print, const char *dir, const char *name, unsigned deepest)
{
	cleanup_free char *top = path_join(dir, name);
	cleanup_walk struct walk walk = walk_start(AT_FDCWD, top, "", deepest, 0);

	while (walk_next(&walk)) {
		fingerprint_add_text(print, walk.path);
		if (walk_stat(&walk) < 0) {
			add_failure(print);
			continue;
		}
		add_stat(print, &walk.st);
		if (S_ISDIR(walk.st.st_mode) && walk.depth <= deepest && walk_enter(&walk) < 0)
			print->unsure = true;
	}
}

void fingerprint_add_programs(struct fingerprint *print)
{
	cleanup_free char *git = proc_which("git");

	fingerprint_add_file(print, "/proc/self/exe");
	fingerprint_add_file(print, git ? git : "");
}

void fingerprint_add_box(struct fingerprint *print, const struct box *box)
{
	cleanup_free char *run_dir = box_run_dir(box), *live = path_join(run_dir, "live");
	cleanup_strv struct strv uppers = { 0 };

	fingerprint_add_text(print, box->state.id);
	/* Each start writes this. A write through a mapping need not move the times of its own file. */
	fingerprint_add_file(print, live);
	print->unsure |= sandbox_is_live(run_dir);
	/* The host's files that a snapshot borrows, and layers that a power cut may have hit, show no sign.
	 */
	state_each_root (root, &box->state)
		print->unsure |= root->alternates.count || root->unsynced;
	workspace_uppers(box, &uppers);
	strv_each (upper, &uppers)
		if (!print->unsure)
			fingerprint_add_tree(print, *upper, "", WALK_DEEPEST);
}

char *fingerprint_key(const struct fingerprint *print)
{
	return print->unsure ? NULL : digest_of(&print->facts);
}

/* The file has the key, the answer's digest and the answer. */
bool memo_read(const char *file, const char *key, struct buf *answer)
{
	cleanup_buf struct buf text = { 0 };
	struct error ignored;
	size_t at = 0;

	if (!key || fs_read_file(AT_FDCWD, file, &text, &ignored) < 0 ||
	    !str_equal(buf_next_field(&text, &at), key))
		return false;
	const char *expected = buf_next_field(&text, &at);

	if (!expected || at > text.length)
		return false;
	buf_add(answer, text.data + at, text.length - at);
	cleanup_free char *found = digest_of(answer);

	if (str_equal(found, expected))
		return true;
	buf_clear(answer);
	return false;
}

/* In place, as ext4 writes a file out at once if it replaces another. The digest shows a torn one. */
void memo_write(const char *file, const char *key, const struct buf *answer)
{
	if (!key || answer->length > LARGEST_MEMO)
		return;
	cleanup_free char *digest = digest_of(answer);
	cleanup_buf struct buf text = { 0 };
	cleanup_close int fd = open(file, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);

	buf_put_field(&text, key);
	buf_put_field(&text, digest);
	buf_add(&text, buf_text(answer), answer->length);
	if (fd >= 0 &&
	    (fs_write_all(fd, text.data, text.length) < 0 || ftruncate(fd, (off_t)text.length) < 0))
		unlink(file);
}
