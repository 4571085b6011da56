/* Finds the state directory, makes sure that it is ours, and leaves marks in it. */
#include "directory.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "box/fs.h"

/* The lock file is the first that box makes. If it has gone with the database, the rest must speak. */
static bool has_other_use(const char *home)
{
	static const char *const ours[] = { "boxes", "layers", "tmp" };
	cleanup_strv struct strv names = { 0 }, kept = { 0 };

	if (fs_exists_in(home, "box.db-lock") || fs_list(AT_FDCWD, home, &names) < 0 ||
	    strv_has(&names, "box.db-lock") || store_any_has(home, "boxes", "states") ||
	    store_any_has(home, "boxes", MARK_DESTROYED) || store_any_has(home, "layers", "manifest"))
		return false;
	array_each (name, ours, COUNT(ours)) {
		cleanup_free char *dir = path_join(home, *name);
		cleanup_strv struct strv inside = { 0 };

		if (fs_list(AT_FDCWD, dir, &inside) == 0 && !inside.count)
			strv_remove(&names, *name);
	}
	strv_split(&kept, "agents rescued skeleton unclaimed lost+found", " ");
	strv_each (name, &names)
		if (!str_starts(*name, "box.db") && !strv_has(&kept, *name))
			return true;
	return false;
}

int store_make_home(const char *home, struct error *err)
{
	struct stat st;

	if (stat(home, &st) < 0 && (fs_mkdirs(home, 0700, err) < 0 || stat(home, &st) < 0))
		return error_hint(err, "Set BOX_HOME to a directory that you can write to.");
	if (!S_ISDIR(st.st_mode) || st.st_uid != geteuid()) {
		error_set(err, "%s is not a directory of yours", home);
		return error_hint(err, "Set BOX_HOME to one that is.");
	}
	if (has_other_use(home)) {
		error_set(err, "%s already holds other files", home);
		return error_hint(err, "Set BOX_HOME to a directory that only box uses.");
	}
	return (st.st_mode & 077) && chmod(home, 0700) < 0 ? error_sys(err, "cannot make %s private", home)
							   : 0;
}

char *store_find_home(struct error *err)
{
	const char *chosen = getenv("BOX_HOME");
	cleanup_free char *usual =
		chosen && *chosen ? xstrdup(chosen) : fs_xdg_dir("XDG_STATE_HOME", ".local/state", err);

	return usual ? fs_absolute(usual, err) : NULL;
}

char *store_box_dir(const char *home, const char *id)
{
	return xformat("%s/boxes/%s", home, id);
}

int mark_sync(const char *dir, struct error *err)
{
	cleanup_close int fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return fd < 0 || fsync(fd) < 0 ? error_sys(err, "cannot write %s", dir) : 0;
}

int mark_make(const char *dir, const char *name, struct error *err)
{
	cleanup_free char *path = path_join(dir, name);
	cleanup_close int fd = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);

	return fd < 0 ? error_sys(err, "cannot make %s", path) : 0;
}
