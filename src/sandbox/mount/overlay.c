/* Mounts one overlay, without root. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "../kernel.h"
#include "box/fs.h"
#include "box/proc.h"
#include "plan.h"

#define BUSY_PATIENCE_MS 30000

/* Layers are named by descriptor, as ":", "," and "\" in a path would break the options. */
struct layers {
	int *fds;
	size_t count;
	struct buf options;
};

static void layers_free(struct layers *layers)
{
	array_each (fd, layers->fds, layers->count)
		fd_close(fd);
	free(layers->fds);
	buf_free(&layers->options);
}

/* Takes `fd`, or fails if that is -1. `key` is NULL for a lower layer; those come first. */
static int add_layer(struct layers *layers, const char *key, int fd)
{
	if (fd < 0)
		return -1;
	if (!key)
		key = layers->count ? ":" : "userxattr,lowerdir=";
	*array_push(layers->fds, layers->count) = fd;
	buf_printf(&layers->options, "%s/proc/self/fd/%d", key, fd);
	return 0;
}

static int add_path(struct layers *layers, const char *key, const char *path, struct error *err)
{
	if (add_layer(layers, key, open(path, O_PATH | O_DIRECTORY | O_CLOEXEC)) < 0)
		return error_sys(err, "cannot open %s", path);
	return 0;
}

static int add_masks(struct layers *layers, const struct mount_step *step, const struct strv *lowers,
		     const char *scratch, struct error *err)
{
	if (!step->masks.count && lowers->count)
		return 0;
	return add_layer(layers, NULL, layer_of_masks(scratch, step, lowers, err));
}

static int gather_tree(struct layers *layers, const struct mount_step *step, const char *scratch,
		       struct error *err)
{
	const struct sandbox_tree *tree = step->tree;

	/* An upper directory may be mounted only once, but can be read as a lower one meanwhile. */
	if (!step->writable && add_path(layers, NULL, tree->upper, err) < 0)
		return -1;
	if (add_masks(layers, step, &tree->lowers, scratch, err) < 0)
		return -1;
	strv_each (lower, &tree->lowers)
		if (add_path(layers, NULL, *lower, err) < 0)
			return -1;
	if (step->writable && add_path(layers, ",upperdir=", tree->upper, err) < 0)
		return -1;
	return step->writable ? add_path(layers, ",workdir=", tree->work, err) : 0;
}

/* The host's directory as it is now, held open. A link in its place could lead to what the plan hides. */
static int add_live_lower(struct layers *layers, const struct mount_step *step, const char *scratch,
			  struct stat *st, struct error *err)
{
	cleanup_close int dir =
		step->source ? sys_open_path(AT_FDCWD, step->source, O_DIRECTORY, RESOLVE_NO_SYMLINKS) : -1;
	cleanup_strv struct strv lowers = { 0 };

	if (step->source && (dir < 0 ? errno != ENOENT : fstat(dir, st) < 0))
		return error_sys(err, "cannot open %s", step->source);
	if (dir >= 0)
		strv_add(&lowers, step->source);
	if (add_masks(layers, step, &lowers, scratch, err) < 0)
		return -1;
	return dir < 0 ? 0 : add_layer(layers, NULL, fd_take(&dir));
}

static int gather_home(struct layers *layers, const struct mount_step *step, const struct mounts *mounts,
		       const char *scratch, struct error *err)
{
	const char *home_dir = mounts->home_dir;
	cleanup_free char *upper = path_join("upper", step->part);
	cleanup_free char *work = xformat("work/%016" PRIx64, str_hash(step->part));
	struct stat st = { .st_mode = 0700 };

	if (step->split && stat(step->source, &st) < 0)
		return error_sys(err, "cannot read %s", step->source);
	if (step->split
		    ? add_layer(layers, NULL, layer_of_top_level(scratch, step, mounts->large_files, err)) < 0
		    : add_live_lower(layers, step, scratch, &st, err) < 0)
		return -1;
	if (layer_add_stand_ins(scratch, step, err) < 0 || fs_mkdirs(home_dir, 0700, err) < 0)
		return -1;
	cleanup_close int dir = open(home_dir, O_PATH | O_DIRECTORY | O_CLOEXEC);

	/* The box decides what is in the upper directory, so no link there is followed. */
	if (dir < 0 ||
	    add_layer(layers, ",upperdir=", fs_mkdirs_beneath(dir, upper, st.st_mode & 0777)) < 0 ||
	    add_layer(layers, ",workdir=", fs_mkdirs_beneath(dir, work, 0700)) < 0)
		return error_sys(err, "cannot prepare %s/%s", home_dir, upper);
	return 0;
}

static int gather_system(struct layers *layers, const struct mount_step *step, const struct mounts *mounts,
			 const char *scratch, struct error *err)
{
	cleanup_free char *bones = path_join(mounts->skeleton, step->target + 1);
	cleanup_free char *work = xformat("work/%016" PRIx64, str_hash(step->target));

	if (add_layer(layers, NULL, layer_of_system(scratch, step, mounts, err)) < 0 ||
	    (step->source && add_path(layers, NULL, bones, err) < 0))
		return -1;
	if (step->source && !step->split &&
	    add_layer(layers, NULL, sys_open_path(AT_FDCWD, step->source, O_DIRECTORY, RESOLVE_NO_SYMLINKS)) <
		    0)
		return error_sys(err, "cannot open %s", step->source);
	if (fs_mkdirs(mounts->system_dir, 0700, err) < 0)
		return -1;
	cleanup_close int dir = open(mounts->system_dir, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (dir < 0 || add_layer(layers, ",upperdir=", system_open_upper(dir, step, mounts)) < 0 ||
	    add_layer(layers, ",workdir=", fs_mkdirs_beneath(dir, work, 0700)) < 0)
		return error_sys(err, "cannot prepare its place in %s", mounts->system_dir);
	return 0;
}

int overlay_mount(const struct mount_step *step, const struct mounts *mounts, const char *name,
		  struct error *err)
{
	CLEANUP(layers_free) struct layers layers = { 0 };
	cleanup_free char *scratch = xformat("%s.layer", name);
	int64_t deadline = proc_now_ms() + BUSY_PATIENCE_MS;

	if (step->tree ? gather_tree(&layers, step, scratch, err) < 0
		       : (step->kind == STEP_SYSTEM ? gather_system : gather_home)(&layers, step, mounts,
										   scratch, err) < 0)
		return -1;
	/*
	 * Only with index=on does the kernel refuse an upper directory that is still in use. It would refuse
	 * those of the system for lying in each other, but they come after the trees, which have waited.
	 */
	buf_puts(&layers.options, mounts->maybe_in_use && !step->optional && step->kind != STEP_SYSTEM
					  ? ",index=on"
					  : ",index=off");
	if (mkdir(name, 0700) < 0)
		return error_sys(err, "cannot make a mount point");
	unsigned long flags = MS_NOSUID | MS_NODEV | (step->writable ? 0 : MS_RDONLY);

	while (syscall(SYS_mount, "box", name, "overlay", flags, buf_text(&layers.options)) < 0) {
		if (errno != EBUSY || proc_now_ms() > deadline)
			return error_sys(err, "overlayfs refused it");
		usleep(5000);
	}
	return 0;
}
