/* Moves the project's branch: the moment at which a landing counts. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "box/fs.h"
#include "checkout.h"

/* Git holds a ref's lock for milliseconds, and itself waits for one no longer than a second. */
#define LOCK_PATIENCE_MS 1000
#define LOCK_POLL_MS 20

static int sync_in(const char *dir, const char *const *refs, struct error *err)
{
	cleanup_close int fd = open(dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
	cleanup_strv struct strv paths = { 0 };

	for (; *refs; refs++) {
		strv_add(&paths, *refs);
		strv_addf(&paths, "logs/%s", *refs);
	}
	strv_split(&paths, "packed-refs reftable/tables.list", " ");
	return fd < 0 || fs_sync_changes(fd, &paths) < 0 ? error_sys(err, "cannot write in %s", dir) : 0;
}

int ref_sync(const struct landing *landing, struct error *err)
{
	if (!landing->ref)
		return 0;
	if (str_equal(landing->common_dir, landing->git_dir))
		return sync_in(landing->git_dir, GIT_ARGS(landing->ref, "HEAD"), err);
	return sync_in(landing->common_dir, GIT_ARGS(landing->ref), err) < 0
		       ? -1
		       : sync_in(landing->git_dir, GIT_ARGS("HEAD"), err);
}

static int sync_if_there(const char *path, struct error *err)
{
	cleanup_close int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (fd < 0 ? fs_is_absent(errno) : fsync(fd) == 0 || errno == EINVAL)
		return 0;
	return error_sys(err, "cannot write %s", path);
}

struct prepared {
	const struct landing *landing;
	struct error trouble;
};

/* Git has written what it is about to rename: the ref, or all packed refs but the one that it deletes. */
static bool sync_prepared(void *context)
{
	struct prepared *prepared = context;
	const struct landing *landing = prepared->landing;
	const char *dir = str_equal(landing->ref, "HEAD") ? landing->git_dir : landing->common_dir;
	cleanup_free char *lock = xformat("%s/%s.lock", dir, landing->ref);
	cleanup_free char *packed = path_join(landing->common_dir, "packed-refs.new");

	return sync_if_there(lock, &prepared->trouble) == 0 && sync_if_there(packed, &prepared->trouble) == 0;
}

/* In a transaction that waits for our sync, as git before 2.36 would rename files that may yet be empty. */
int ref_move(const struct move *move, struct error *err)
{
	const struct landing *landing = move->landing;
	const char *from = move->landed ? landing->old_head : landing->new_head;
	const char *to = move->landed ? landing->new_head : landing->old_head;
	struct prepared prepared = { .landing = landing };
	cleanup_buf struct buf commands = { 0 }, said = { 0 };

	if (!landing->ref)
		return 0;
	if (from && to)
		buf_printf(&commands, "start\nupdate %s %s %s\nprepare\n", landing->ref, to, from);
	else
		buf_printf(&commands, "start\n%s %s %s\nprepare\n", to ? "create" : "delete", landing->ref,
			   to ? to : from);
	const struct git_call call = {
		.dir = landing->project,
		.args = GIT_ARGS("update-ref", "--no-deref", "-m", move->landed ? "box apply" : "box undo",
				 "--stdin"),
		.input = &commands,
		.sequel = &(struct proc_sequel){ "commit\n", sync_prepared, &prepared },
		.output = &said,
		.lock = move->lock,
	};
	int status = git_run(&call, err);

	if (status < 0 && err->code == ECANCELED)
		ref_clean_up(landing);
	if (*prepared.trouble.message) {
		*err = prepared.trouble;
		return -1;
	}
	/* Git takes the end of its input for a wish to abort, which is no failure. */
	if (status == 0 && !strstr(buf_text(&said), "commit: ok"))
		return error_set(err, "git update-ref has not moved %s", ref_display_name(landing->ref));
	return status < 0 ? -1 : ref_sync(landing, err);
}

int ref_has_landing(const struct landing *landing, struct error *err)
{
	cleanup_free char *now = NULL, *known = NULL, *commit = xformat("%s^{commit}", landing->new_head);

	if (git_resolve(landing->project, landing->ref, &now, err) < 0 ||
	    git_resolve(landing->project, commit, &known, err) < 0)
		return -1;
	if (!now || !known || str_equal(now, known))
		return now && known;
	return git_is_ancestor(landing->project, known, now, err);
}

/* Ours is empty or names one of our two commits, and does not go away. */
static void remove_if_abandoned(const struct landing *landing, const char *dir, const char *name)
{
	cleanup_free char *path = xformat("%s/%s.lock", dir, name);
	cleanup_close int fd = open(path, O_RDONLY | O_CLOEXEC);
	cleanup_buf struct buf text = { 0 };
	struct stat held, now;

	if (fd < 0 || fstat(fd, &held) < 0)
		return;
	for (int waited = 0; waited < LOCK_PATIENCE_MS; waited += LOCK_POLL_MS) {
		usleep(LOCK_POLL_MS * 1000);
		if (stat(path, &now) < 0 || now.st_ino != held.st_ino)
			return;
	}
	fs_read_all(fd, 1 << 20, &text);
	buf_chomp(&text);
	if (text.length && !str_equal(text.data, landing->new_head) &&
	    !str_equal(text.data, landing->old_head) && !str_ends(name, "tables.list"))
		return;
	cleanup_free char *draft = xformat("%s/%s.new", dir, name);

	/* While that is there, git can neither pack a ref nor delete a packed one. */
	if (str_equal(name, "packed-refs"))
		unlink(draft);
	unlink(path);
}

void ref_clean_up(const struct landing *landing)
{
	if (!landing->ref)
		return;
	remove_if_abandoned(landing, landing->git_dir, "HEAD");
	remove_if_abandoned(landing, landing->git_dir, "reftable/tables.list");
	if (!str_equal(landing->ref, "HEAD"))
		remove_if_abandoned(landing, landing->common_dir, landing->ref);
	remove_if_abandoned(landing, landing->common_dir, "reftable/tables.list");
	remove_if_abandoned(landing, landing->common_dir, "packed-refs");
}

int checkout_check_not_on(const char *project, const char *ref, struct error *err)
{
	cleanup_free char *where =
		git_line(project, GIT_ARGS("for-each-ref", "--format=%(worktreepath)", ref), err);

	if (!where || !*where)
		return where ? 0 : -1;
	error_set(err, "%s is checked out in %s", ref_display_name(ref), where);
	return error_hint(err, "Nothing was changed. Switch away from it there first.");
}
