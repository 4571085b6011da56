/* A box's package database, beside the host's. The box may have forged all that is read of its own. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "box/escape.h"
#include "box/filecopy.h"
#include "box/fs.h"
#include "box/notice.h"
#include "box/proc.h"
#include "skeleton.h"
#include "status.h"

#define DPKG_STATUS "var/lib/dpkg/status"
#define LARGEST_STATUS (64 << 20)
/* Beside the upper directory: the host's status file and stamp, from when the box was last in step. */
#define BASE SYSTEM_KEPT "/host-status"
#define STAMP SYSTEM_KEPT "/host-stamp"

static const char *const databases[] = {
	DPKG_STATUS,
	"var/lib/rpm/rpmdb.sqlite",
	"usr/lib/sysimage/rpm/rpmdb.sqlite",
	"var/lib/rpm/Packages",
	"var/lib/pacman/local",
	"lib/apk/db/installed",
};

void packages_stamp(struct buf *stamp)
{
	buf_puts(stamp, "packages\n");
	array_each (database, databases, COUNT(databases)) {
		cleanup_free char *path = path_join("/", *database);
		struct stat st;

		if (stat(path, &st) == 0)
			buf_printf(stamp, "%s %jd.%ld\n", path, (intmax_t)st.st_mtime, st.st_mtim.tv_nsec);
	}
}

struct following {
	const char *system_dir;
	bool is_live;
	struct buf stamp;
};

/* What the owner's process hands back first. Names follow: after "+" the host's changes, after "!" clashes.
 */
#define IN_STEP "in step"
#define BEHIND "behind"

static int save(const char *system_dir, const char *name, const struct buf *text, struct error *err)
{
	cleanup_free char *path = path_join(system_dir, name);

	return fs_save_file(path, buf_text(text), text->length, 0600, err);
}

static int read_host_status(struct buf *text, struct error *err)
{
	return fs_exists("/" DPKG_STATUS) ? fs_read_file(AT_FDCWD, "/" DPKG_STATUS, text, err) : 0;
}

/* Fails with the codes of fs_read_beneath. */
static int read_own_status(const char *system_dir, struct buf *text, struct error *err)
{
	cleanup_close int dir = open(system_dir, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (dir < 0 || fs_read_beneath(dir, SYSTEM_UPPER "/" DPKG_STATUS, LARGEST_STATUS, text) < 0)
		return error_sys(err, "cannot read the box's /" DPKG_STATUS);
	return 0;
}

static int replace_own_status(int system, const struct buf *text, struct error *err)
{
	cleanup_close int dir =
		fs_open_beneath(system, SYSTEM_UPPER "/var/lib/dpkg", O_RDONLY | O_DIRECTORY, 0);
	struct stat st;

	if (dir >= 0)
		unlinkat(dir, "status-new", 0);
	cleanup_close int fd =
		dir < 0 ? -1 : fs_open_beneath(dir, "status-new", O_WRONLY | O_CREAT | O_EXCL, 0600);

	if (fd < 0 || fs_stat_beneath(dir, "status", &st) < 0 ||
	    fs_write_all(fd, text->data, text->length) < 0 || filecopy_owner(fd, "", &st) < 0 ||
	    fchmod(fd, 0644) < 0 || fsync(fd) < 0 || renameat(dir, "status-new", dir, "status") < 0 ||
	    fsync(dir) < 0)
		return error_sys(err, "cannot write the box's /" DPKG_STATUS);
	return 0;
}

/* The box's goes first: a merge that is cut off after that finds the two sides agreed. */
static int merge_status(const struct following *following, int system, struct buf *out, struct error *err)
{
	cleanup_buf struct buf base = { 0 }, host = { 0 }, own = { 0 };

	if (read_own_status(following->system_dir, &own, err) < 0 || read_host_status(&host, err) < 0 ||
	    fs_read_file(system, BASE, &base, err) < 0)
		return -1;
	cleanup_package_merge struct package_merge merge = { .base = buf_text(&base),
							     .host = buf_text(&host),
							     .box = buf_text(&own) };

	packages_merge(&merge);
	buf_put_field(out, following->is_live && merge.followed.count ? BEHIND : IN_STEP);
	strv_each (name, &merge.followed)
		buf_printf(out, "+%s%c", *name, '\0');
	strv_each (name, &merge.clashes)
		buf_printf(out, "!%s%c", *name, '\0');
	if (following->is_live)
		return 0;
	if ((merge.followed.count && replace_own_status(system, &merge.merged, err) < 0) ||
	    save(following->system_dir, BASE, &merge.next_base, err) < 0)
		return -1;
	return merge.clashes.count ? 0 : save(following->system_dir, STAMP, &following->stamp, err);
}

/* The first database that the box has written to, or NULL. */
static const char *own_database(int system)
{
	array_each (database, databases, COUNT(databases)) {
		cleanup_free char *path = path_join(SYSTEM_UPPER, *database);
		struct stat st;

		if (fs_stat_beneath(system, path, &st) == 0 && (S_ISREG(st.st_mode) || S_ISDIR(st.st_mode)))
			return *database;
	}
	return NULL;
}

/* A box that has no database of its own sees the host's. Nothing here is worth a wait for the disk. */
static int note_host(const struct following *following, int system, struct error *err)
{
	cleanup_buf struct buf host = { 0 };

	if (read_host_status(&host, err) < 0 ||
	    fs_write_file(system, BASE, buf_text(&host), host.length, 0600, err) < 0)
		return -1;
	return fs_write_file(system, STAMP, following->stamp.data, following->stamp.length, 0600, err);
}

static int follow(void *context, struct buf *out, struct error *err)
{
	const struct following *following = context;
	cleanup_close int system = open(following->system_dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
	const char *database = own_database(system);

	if (!database)
		return note_host(following, system, err);
	if (str_equal(database, DPKG_STATUS))
		return merge_status(following, system, out, err);
	buf_put_field(out, BEHIND);
	return 0;
}

static void warn(char *text, char *hint)
{
	cleanup_free char *owned_text = text, *owned_hint = hint;

	notice_post(&(struct notice){ NOTICE_WARNING, owned_text, owned_hint });
}

static void tell(const struct buf *answer, const char *box)
{
	cleanup_strv struct strv followed = { 0 }, clashes = { 0 };
	size_t at = 0;
	bool is_behind = str_equal(buf_next_field(answer, &at), BEHIND);

	for (const char *field; (field = buf_next_field(answer, &at));)
		strv_add(*field == '+' ? &followed : &clashes, field + 1);
	cleanup_free char *changed = escape_list(&followed), *both = escape_list(&clashes);

	if (is_behind && !followed.count)
		warn(xformat("the host's packages have changed since '%s' installed its own, and its package "
			     "database does not know of that",
			     box),
		     xformat("Upgrade them in the box too, or start afresh with 'box reset %s'.", box));
	else if (is_behind)
		warn(xformat("the host has changed packages while '%s' is live: %s", box, changed),
		     xformat("Its package database catches up at its next start, after 'box stop %s'.", box));
	else if (followed.count)
		notice_info("The host has changed packages, and '%s' now has them too: %s.", box, changed);
	if (clashes.count)
		warn(xformat("the host has changed packages that '%s' has changed too or relies on, so their "
			     "files there may be a mix: %s",
			     box, both),
		     xformat("Bring them to the host's version in the box, with 'sudo apt-get install --reinstall' "
			     "or 'remove', or start afresh with 'box reset %s'.",
			     box));
}

int packages_follow_host(const char *system_dir, const char *box, bool is_live, struct error *err)
{
	cleanup_free char *kept = path_join(system_dir, SYSTEM_KEPT), *stamp = path_join(system_dir, STAMP);
	cleanup_free char *upper = path_join(system_dir, SYSTEM_UPPER);
	cleanup_buf struct buf stored = { 0 }, answer = { 0 }, now = { 0 };

	packages_stamp(&now);
	if (fs_read_file(AT_FDCWD, stamp, &stored, err) == 0 && buf_equal(&stored, &now))
		return 0;
	struct following following = { system_dir, is_live, now };

	if (fs_mkdirs(kept, 0700, err) < 0 ||
	    (fs_exists(upper) ? proc_call_as_owner(follow, &following, &answer, err)
			      : follow(&following, &answer, err)) < 0)
		return error_wrap(err, "cannot compare the packages of '%s' with the host's", box);
	if (answer.length)
		tell(&answer, box);
	return 0;
}

static int read_for_comparison(void *system_dir, struct buf *out, struct error *err)
{
	return read_own_status(system_dir, out, err);
}

int packages_compare(const char *system_dir, struct package_changes *changes, struct error *err)
{
	cleanup_free char *path = path_join(system_dir, BASE);
	cleanup_buf struct buf base = { 0 }, own = { 0 };
	cleanup_packages struct packages before = { 0 }, after = { 0 };

	if (proc_call_with_access(read_for_comparison, (void *)system_dir, &own, err) < 0)
		return fs_is_absent(err->code) || err->code == EINVAL || err->code == ENXIO ? 0 : -1;
	if (fs_read_file(AT_FDCWD, path, &base, err) < 0)
		return -1;
	packages_parse(buf_text(&base), &before);
	packages_parse(buf_text(&own), &after);
	packages_differ(&before, &after, changes);
	return 0;
}
