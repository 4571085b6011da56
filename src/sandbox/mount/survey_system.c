/* How the system of a --root box is cut into overlays. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/proc.h"
#include "box/system.h"
#include "box/walk.h"
#include "survey.h"

/* All that --strict shows of /var. */
static const char *const package_dirs[] = {
	"/var/cache/apt", "/var/cache/debconf", "/var/lib/apt",	   "/var/lib/dpkg", "/var/lib/pam",
	"/var/lib/ucf",	  "/var/lib/rpm",	"/var/lib/pacman", "/var/lib/dnf",
};

/* A box has its own of these. */
static const char *const private_dirs[] = { "/dev", "/proc", "/run", "/tmp", "/var/tmp" };
/* Each home is a mount. With more, /home stays read-only. */
#define MOST_HOMES 100

struct cutting {
	struct survey *survey;
	const struct strv *holes, *taken;
	int skeleton, upper;
};

static void add_part(struct survey *survey, const char *dir, enum system_shape shape)
{
	*array_push(survey->system_parts, survey->system_part_count) =
		(struct system_part){ xstrdup(dir), shape };
}

static bool has_hole(const struct cutting *cutting, const char *dir)
{
	strv_each (hole, cutting->holes)
		if (path_below(*hole, dir) && !str_equal(*hole, dir))
			return true;
	return false;
}

/* The box has removed or replaced it, while it lay within an overlay. */
static bool is_replaced(const struct cutting *cutting, const char *dir)
{
	cleanup_close int fd = fs_open_beneath(cutting->upper, dir + 1, O_RDONLY | O_DIRECTORY, 0);

	return fd < 0 ? errno == ENOTDIR || errno == ELOOP : fs_is_opaque(fd);
}

static void cut_dir(const struct cutting *cutting, struct walk *walk)
{
	const char *dir = walk->path;
	cleanup_close int bone = fs_open_beneath(cutting->skeleton, dir + 1, O_RDONLY | O_DIRECTORY, 0);

	if (bone < 0) {
		if (walk->depth)
			strv_add(&cutting->survey->system_rest, dir);
	} else if (fs_is_opaque(bone)) {
		if (!walk->depth)
			add_part(cutting->survey, dir, SYSTEM_EMPTY);
	} else if (has_hole(cutting, dir)) {
		add_part(cutting->survey, dir, SYSTEM_SPLIT);
		walk_enter(walk);
	} else {
		add_part(cutting->survey, dir, SYSTEM_WHOLE);
	}
}

/* One that is not worth copying, unless the box has replaced it. */
static bool is_large_file(const struct cutting *cutting, const char *path, const struct stat *st)
{
	struct stat own;

	return S_ISREG(st->st_mode) && st->st_size > LARGEST_COPY && access(path, R_OK) == 0 &&
	       fs_stat_beneath(cutting->upper, path + 1, &own) < 0;
}

/* The walk goes only into the directories that are split. */
static void cut(const struct cutting *cutting, const char *top)
{
	cleanup_walk struct walk walk = walk_start(AT_FDCWD, top, top, WALK_DEEPEST, 0);

	while (walk_next(&walk)) {
		if (path_below_any(walk.path, cutting->taken) || walk_stat(&walk) < 0)
			continue;
		if (S_ISDIR(walk.st.st_mode) && !is_replaced(cutting, walk.path))
			cut_dir(cutting, &walk);
		else if (is_large_file(cutting, walk.path, &walk.st))
			strv_add(&cutting->survey->system_rest, walk.path);
	}
}

/* Splits a directory in which only what has a skeleton becomes writable, and that is cut on its own. */
static void open_top_level(const struct cutting *cutting, const char *dir)
{
	cleanup_walk struct walk walk = walk_start(AT_FDCWD, dir, dir + 1, 0, 0);
	struct stat st;

	if (!walk_next(&walk) || walk_enter(&walk) < 0)
		return;
	bool stays = dir[1] && (walk.inside->count > MOST_HOMES || is_replaced(cutting, dir));

	if (stays)
		strv_add(&cutting->survey->system_rest, dir);
	else
		add_part(cutting->survey, dir, SYSTEM_SPLIT);
	while (!stays && walk_next(&walk)) {
		cleanup_free char *path = xformat("/%s", walk.path);

		if (path_below_any(path, cutting->taken) ||
		    fs_stat_beneath(cutting->skeleton, walk.path, &st) == 0 || walk_stat(&walk) < 0)
			continue;
		if (S_ISDIR(walk.st.st_mode) || is_large_file(cutting, path, &walk.st))
			strv_add(&cutting->survey->system_rest, path);
	}
}

int survey_system(const struct sandbox_spec *spec, const struct strv *mount_points, const struct strv *shared,
		  struct survey *survey, struct error *err)
{
	cleanup_free char *skeleton_path = skeleton_dir(spec->box_home);
	cleanup_free char *upper_path = path_join(spec->system_dir, SYSTEM_UPPER);
	cleanup_close int skeleton = open(skeleton_path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	cleanup_strv struct strv holes = { 0 }, taken = { 0 };

	if (skeleton < 0)
		return error_sys(err, "cannot open %s", skeleton_path);
	cleanup_close int upper = open(upper_path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	const struct cutting cutting = { survey, &holes, &taken, skeleton, upper };

	/* Overlayfs refuses a layer with a mount in it, or with another layer, as the skeleton is. */
	strv_extend(&holes, mount_points);
	strv_extend(&holes, &survey->own);
	strv_extend(&taken, shared);
	strv_add(&taken, survey->home);
	array_each (dir, private_dirs, COUNT(private_dirs))
		strv_add(&taken, *dir);
	if (!spec->options->strict)
		open_top_level(&cutting, "/");
	if (!spec->options->strict && fs_exists_in(skeleton_path, &SYSTEM_HOMES[1]) &&
	    !path_below_any(SYSTEM_HOMES, &taken))
		open_top_level(&cutting, SYSTEM_HOMES);
	for (const char *const *place = system_places; *place; place++) {
		if (!spec->options->strict || (!str_equal(*place, "/var") && !str_equal(*place, "/root")))
			cut(&cutting, *place);
		else if (!path_below_any(*place, &taken) && fs_exists_in(skeleton_path, *place + 1))
			add_part(survey, *place, SYSTEM_EMPTY);
	}
	array_each (dir, package_dirs, spec->options->strict ? COUNT(package_dirs) : 0)
		cut(&cutting, *dir);
	survey->sudo = proc_libexec("box-sudo", err);
	return survey->sudo ? 0 : -1;
}
