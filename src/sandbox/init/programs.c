/*
 * Puts the rules for programs into force. It happens before the first command, so nothing in the box can
 * change a path meanwhile. Commands run in a nested user namespace, for which these mounts are locked.
 */
#include "programs.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/statvfs.h>

#include "../confine/confine.h"
#include "../kernel.h"
#include "box/fs.h"
#include "box/programs.h"
#include "box/report.h"

/* What lies over each forbidden program. Only a root of some namespace can read it, and pass it to a shell.
 */
#define COVER_DIR "/run/box"
#define COVER COVER_DIR "/forbidden"
#define COVER_TEXT "exit 126\n"
#define COVER_MODE 0111

/* Code may be mapped from these, if they are read-only, but Landlock lets none of it be executed. */
#define LIBRARIES \
	"{/lib{,32,64,x32},/usr/{,local/}lib{,32,64,x32},/nix/store,/gnu/store," PROGRAMS_SSHD_PRELOAD "}"
/* The kernel asks Landlock about a program's loader as about the program. The reporter is box's own. */
#define ALWAYS_ALLOWED \
	"{/lib{,32,64,x32}/ld-*.so*,/{nix,gnu}/store/*-glibc-*/lib/ld-*.so*," REPORT_PROGRAM "}"

static int open_plainly(const char *path)
{
	return sys_open_path(AT_FDCWD, path, 0, RESOLVE_NO_SYMLINKS);
}

static int cover_with(int source, int point)
{
	cleanup_close int mount = sys_clone_tree(source);

	if (mount < 0 || sys_mount_setattr(mount, 0, MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOEXEC) < 0)
		return -1;
	return sys_move_mount(mount, point);
}

static int make_cover(struct error *err)
{
	if (fs_mkdirs(COVER_DIR, 0755, err) < 0 ||
	    fs_write_file(AT_FDCWD, COVER, COVER_TEXT, sizeof(COVER_TEXT) - 1, COVER_MODE, err) < 0)
		return -1;
	cleanup_close int file = open_plainly(COVER);

	if (file < 0 || cover_with(file, file) < 0)
		return error_sys(err, "cannot mount %s in the box", COVER);
	return fd_take(&file);
}

/* What init cannot reach, with more rights than the box will have, needs no cover. */
static bool is_out_of_reach(int code)
{
	return fs_is_absent(code) || code == EACCES || code == ELOOP || code == ENAMETOOLONG;
}

/* A file that is being worked on keeps its content, or git would take it for changed and could commit that.
 */
static int forbid(const struct program_orders *orders, size_t i, int cover, struct program_rules *rules)
{
	cleanup_free char *path = realpath(orders->denied.items[i], NULL);
	cleanup_close int file = path ? open_plainly(path) : -1;
	struct stat st;

	if (file < 0 || fstat(file, &st) < 0)
		return is_out_of_reach(errno) ? 0 : -1;
	if (!S_ISREG(st.st_mode) || strv_has(&rules->denied, path))
		return 0;
	strv_add(&rules->denied, path);
	strv_add(&rules->denied_as, orders->denied_as.items[i]);
	return cover_with(path_below_any(path, &orders->work_dirs) ? file : cover, file);
}

static int deny(const struct program_orders *orders, struct program_rules *rules, struct error *err)
{
	cleanup_close int cover = make_cover(err);

	if (cover < 0)
		return -1;
	for (size_t i = 0; i < orders->denied.count; i++)
		if (forbid(orders, i, cover, rules) < 0)
			return error_sys(err, "cannot forbid %s in the box", orders->denied.items[i]);
	return 0;
}

static void add_read_only(const char *pattern, struct strv *paths)
{
	struct statvfs system;
	glob_t found;

	if (glob(pattern, GLOB_BRACE, NULL, &found) != 0)
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		cleanup_free char *real = realpath(found.gl_pathv[i], NULL);

		if (real && statvfs(real, &system) == 0 && (system.f_flag & ST_RDONLY))
			strv_add_unique(paths, real);
	}
	globfree(&found);
}

struct exemption {
	int point, mount;
};

struct exemptions {
	struct exemption *items;
	size_t count;
};

static void exemptions_free(struct exemptions *exemptions)
{
	array_each (each, exemptions->items, exemptions->count) {
		fd_close(&each->point);
		fd_close(&each->mount);
	}
	free(exemptions->items);
}

/*
 * Makes all but `paths`, which are sorted, noexec. Landlock alone would let the loader map any file. Copies
 * of their mounts are taken first and put back after, so what was noexec there, or covered, stays so.
 */
static int forbid_mapping(const struct strv *paths, struct error *err)
{
	CLEANUP(exemptions_free) struct exemptions exemptions = { 0 };
	cleanup_strv struct strv done = { 0 };
	cleanup_close int root = open_plainly("/");

	if (strv_has(paths, "/"))
		return 0;
	strv_each (path, paths) {
		if (path_below_any(*path, &done))
			continue;
		struct exemption *each = array_push(exemptions.items, exemptions.count);

		strv_add(&done, *path);
		each->point = open_plainly(*path);
		each->mount = each->point < 0 ? -1 : sys_clone_tree(each->point);
		if (each->mount < 0)
			return error_sys(err, "cannot allow the programs at %s", *path);
	}
	if (root < 0 || sys_mount_setattr(root, AT_RECURSIVE, MOUNT_ATTR_NOEXEC) < 0)
		return error_sys(err, "cannot make the box's files noexec");
	for (size_t i = 0; i < exemptions.count; i++)
		if (sys_move_mount(exemptions.items[i].mount, exemptions.items[i].point) < 0)
			return error_sys(err, "cannot allow the programs at %s", done.items[i]);
	return 0;
}

/* The paths were resolved when they were chosen. A link there now may be the box's, and allows nothing. */
static int allow(const struct program_orders *orders, struct program_rules *rules, struct error *err)
{
	cleanup_strv struct strv mapped = { 0 };

	rules->has_allow_list = true;
	strv_each (path, &orders->allowed) {
		cleanup_close int file = open_plainly(*path);

		if (file >= 0)
			strv_add(&rules->allowed, *path);
		else if (!is_out_of_reach(errno))
			return error_sys(err, "cannot allow the programs at %s", *path);
	}
	add_read_only(ALWAYS_ALLOWED, &rules->allowed);
	strv_extend(&mapped, &rules->allowed);
	add_read_only(LIBRARIES, &mapped);
	strv_sort(&mapped);
	return forbid_mapping(&mapped, err);
}

int programs_enforce(const struct program_orders *orders, struct program_rules *rules, struct error *err)
{
	if (orders->denied.count && deny(orders, rules, err) < 0)
		return -1;
	return orders->allowed.count ? allow(orders, rules, err) : 0;
}

unsigned programs_traps(const struct program_rules *rules)
{
	if (rules->has_allow_list)
		return TRAP_PROGRAMS | REFUSE_NEW_FILE_SYSTEMS;
	return rules->denied.count ? TRAP_PROGRAMS : 0;
}

/* The flag tells our cover from a container's own file of the same name. */
static char *find_rule(const struct program_rules *rules, int file, const char *path)
{
	struct statvfs system;

	for (size_t i = 0; i < rules->denied.count; i++)
		if (str_equal(rules->denied.items[i], path) && fstatvfs(file, &system) == 0 &&
		    (system.f_flag & ST_NOEXEC))
			return xformat("deny-exec=%s", rules->denied_as.items[i]);
	return rules->has_allow_list && !path_below_any(path, &rules->allowed) ? xstrdup("allow-exec") : NULL;
}

bool programs_refuse(const struct program_rules *rules, int file, struct refusal *refusal)
{
	cleanup_free char *link = xformat("/proc/self/fd/%d", file);
	char path[PATH_MAX] = "";
	struct stat st;

	if (file < 0 || fstat(file, &st) < 0 || !S_ISREG(st.st_mode) || !(st.st_mode & 0111) ||
	    readlink(link, path, sizeof(path) - 1) < 0)
		return false;
	refusal->rule = find_rule(rules, file, path);
	if (refusal->rule)
		refusal->path = xstrdup(path);
	return refusal->rule;
}

void refusal_free(struct refusal *refusal)
{
	mem_free_pointer(&refusal->path);
	mem_free_pointer(&refusal->rule);
}
