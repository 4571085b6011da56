/*
 * Carries out a plan. Each step makes a mount on its own, then moves it to its place under the new root.
 * The host goes on meanwhile, and when it removes or replaces a name, the kernel drops our mount on it.
 */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "../kernel.h"
#include "box/alongside.h"
#include "box/fs.h"
#include "plan.h"

#define HARMLESS (MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV)
/* Each try loses only if the host replaces the path in the microseconds between two calls. */
#define MOST_TRIES 1000

struct builder {
	const struct mount_plan *plan;
	struct mounts *mounts;
	int root, program;
	char name[24]; /* in the scratch directory, for this step's use */
	size_t tries; /* of all steps so far */
	int *to_seal; /* made read-only at the end, as mount points are yet to be made in them */
	size_t seal_count;
};

static void builder_free(struct builder *builder)
{
	array_each (fd, builder->to_seal, builder->seal_count)
		fd_close(fd);
	free(builder->to_seal);
	fd_close(&builder->root);
	fd_close(&builder->program);
}

static int new_file_system(const char *type, const char *key, const char *value, unsigned attributes)
{
	cleanup_close int context = (int)syscall(SYS_fsopen, type, FSOPEN_CLOEXEC);

	if (context < 0 || sys_fsconfig(context, FSCONFIG_SET_STRING, "source", type) < 0 ||
	    (key && sys_fsconfig(context, FSCONFIG_SET_STRING, key, value) < 0) ||
	    sys_fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL) < 0)
		return -1;
	return (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, attributes);
}

/* A link is refused: the path was resolved when it was chosen, and a box may have planted one since. */
static int clone_path(const char *path, unsigned attributes)
{
	cleanup_close int source = sys_open_path(AT_FDCWD, path, 0, RESOLVE_NO_SYMLINKS);
	cleanup_close int tree = source < 0 ? -1 : sys_clone_tree(source);

	if (tree < 0 || sys_mount_setattr(tree, AT_RECURSIVE, attributes) < 0)
		return -1;
	return fd_take(&tree);
}

static int new_file(const char *name, const char *text, mode_t mode)
{
	cleanup_close int fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);

	if (fd < 0 || fs_write_all(fd, text, strlen(text)) < 0)
		return -1;
	fd_close(&fd);
	return clone_path(name, HARMLESS | MOUNT_ATTR_RDONLY);
}

/* All are parts of the one scratch file system, which is cheaper than one each and gives them one limit. */
static int new_dir(const char *name, mode_t mode)
{
	return mkdir(name, 0) < 0 || chmod(name, mode) < 0 ? -1 : clone_path(name, HARMLESS);
}

static int open_target(const struct builder *builder, const char *target)
{
	return fs_open_beneath(builder->root, target + 1, O_PATH, 0);
}

static int make_parent(const struct builder *builder, const char *target)
{
	cleanup_free char *dir = path_dir(target + 1);

	return fs_mkdirs_beneath(builder->root, dir, 0755);
}

static int make_mount_point(const struct builder *builder, const char *target, int mount)
{
	cleanup_close int parent = make_parent(builder, target);
	const char *name = path_base(target);
	struct stat st;

	if (parent < 0 || fstat(mount, &st) < 0 ||
	    (S_ISDIR(st.st_mode) ? mkdirat(parent, name, 0755) : mknodat(parent, name, S_IFREG | 0600, 0)) <
		    0)
		return -1;
	return open_target(builder, target);
}

/* Where the box has the host's own directory, a mount point of ours would bring back what the host removed.
 */
static bool is_hosts_own(const struct builder *builder, const struct mount_step *step)
{
	cleanup_free char *dir = path_dir(step->target);

	return str_equal(step->source, step->target) && plan_is_host(plan_step_at(builder->plan, dir));
}

/* Takes `mount`, which is -1 if it could not be made. */
static int attach_at(struct builder *builder, const struct mount_step *step, int mount, int point)
{
	cleanup_close int owned = mount;
	struct stat st;

	if (mount < 0 || point < 0 || sys_move_mount(mount, point) < 0)
		return -1;
	if (builder->root < 0 && (builder->root = fcntl(mount, F_DUPFD_CLOEXEC, 0)) < 0)
		return -1;
	if (step->kind == STEP_SYSTEM) {
		if (fstat(mount, &st) < 0)
			return -1;
		buf_add(&builder->mounts->system_devices, &st.st_dev, sizeof(st.st_dev));
	}
	if (!step->writable && (step->kind == STEP_TMPFS || step->kind == STEP_COVER)) {
		if (fstat(mount, &st) < 0 || S_ISDIR(st.st_mode))
			*array_push(builder->to_seal, builder->seal_count) = fd_take(&owned);
	} else if ((step->kind == STEP_HOME || step->kind == STEP_SYSTEM) && step->source && !step->split) {
		*array_push(builder->mounts->live, builder->mounts->live_count) = fd_take(&owned);
	}
	return 0;
}

/* The same at the step's target, which is made if need be. */
static int attach(struct builder *builder, const struct mount_step *step, int mount)
{
	cleanup_close int point = -1;

	if (mount < 0)
		return -1;
	point = builder->root < 0 ? open("root", O_PATH | O_CLOEXEC) : open_target(builder, step->target);
	if (point < 0 && errno == ENOENT && !is_hosts_own(builder, step))
		point = make_mount_point(builder, step->target, mount);
	return attach_at(builder, step, mount, point);
}

static int make_link(const struct builder *builder, const char *target, const char *source)
{
	cleanup_close int parent = make_parent(builder, target);

	return parent < 0 ? -1 : symlinkat(source, parent, path_base(target));
}

static int share(struct builder *builder, const struct mount_step *step)
{
	unsigned attributes = HARMLESS | (step->writable ? 0 : MOUNT_ATTR_RDONLY);

	/* Whoever asks for --rw /dev/kvm wants to use it. */
	if (step->writable && str_starts(step->source, "/dev/"))
		attributes &= ~MOUNT_ATTR_NODEV;

	if (attach(builder, step, clone_path(step->source, attributes)) == 0)
		return 0;
	int code = errno;

	if (step->may_go && fs_is_absent(code) && !fs_exists(step->source))
		return 0;
	errno = code;
	return -1;
}

static int mirror(struct builder *builder, const struct mount_step *step)
{
	char link[PATH_MAX] = "";

	if (readlink(step->source, link, sizeof(link) - 1) >= 0)
		return make_link(builder, step->target, link);
	if (errno != EINVAL)
		return 0;
	cleanup_free char *real = realpath(step->source, NULL);

	return real ? attach(builder, step, clone_path(real, HARMLESS | MOUNT_ATTR_RDONLY)) : -1;
}

/* The survey names a link only if it leads nowhere. One that leads somewhere is new, and needs a new survey.
 */
static int pass_link(const char *target)
{
	struct stat st;

	if (stat(target, &st) < 0)
		return 0;
	errno = EAGAIN;
	return -1;
}

/* What init cannot reach, with more rights than the box will have, needs no cover. */
static int cover(struct builder *builder, const struct mount_step *step)
{
	cleanup_close int point = open_target(builder, step->target);
	struct stat st;

	if (point < 0 && errno == ELOOP)
		return pass_link(step->target);
	if (point < 0 || fstat(point, &st) < 0)
		return errno == ENOENT || errno == ENOTDIR || errno == EACCES ? 0 : -1;
	if (S_ISLNK(st.st_mode))
		return pass_link(step->target);
	if (S_ISDIR(st.st_mode))
		return attach_at(builder, step, new_dir(builder->name, 0755), point);
	int file =
		step->source ? new_file(builder->name, step->source, 0600) : new_file(builder->name, "", 0);

	return attach_at(builder, step, file, point);
}

static int seal(const struct builder *builder, const struct mount_step *step)
{
	cleanup_close int point = open_target(builder, step->target);
	cleanup_close int tree = point < 0 ? -1 : sys_clone_tree(point);

	if (point < 0 && errno == ENOENT)
		return 0;
	if (tree < 0 || sys_mount_setattr(tree, 0, MOUNT_ATTR_RDONLY) < 0)
		return -1;
	return sys_move_mount(tree, point);
}

static int copy(struct builder *builder, const struct mount_step *step)
{
	cleanup_buf struct buf text = { 0 };
	struct error ignored;

	if (fs_read_file(AT_FDCWD, step->source, &text, &ignored) < 0)
		return -1;
	return attach(builder, step, new_file(builder->name, buf_text(&text), 0644));
}

static char *overlay_name(const struct mount_step *step)
{
	return xformat("overlay-%zu", step->order);
}

static int attach_overlay(struct builder *builder, const struct mount_step *step)
{
	cleanup_free char *name = overlay_name(step);

	return attach(builder, step, open(name, O_PATH | O_CLOEXEC));
}

static int take_step(struct builder *builder, const struct mount_step *step)
{
	const unsigned for_devices = MOUNT_ATTR_NOSUID | MOUNT_ATTR_NOEXEC;

	switch (step->kind) {
	case STEP_BIND:
		return share(builder, step);
	case STEP_MIRROR:
		return mirror(builder, step);
	case STEP_DEVICE: /* read-only keeps root from changing its mode, and no one from writing to it */
		return attach(builder, step, clone_path(step->source, for_devices | MOUNT_ATTR_RDONLY));
	case STEP_TMPFS:
		return attach(builder, step, new_dir(builder->name, (mode_t)strtoul(step->source, NULL, 8)));
	case STEP_PROC:
		return attach(builder, step,
			      new_file_system("proc", NULL, NULL, HARMLESS | MOUNT_ATTR_NOEXEC));
	case STEP_DEVPTS:
		return attach(builder, step, new_file_system("devpts", "ptmxmode", "666", for_devices));
	case STEP_TREE:
	case STEP_HOME:
	case STEP_SYSTEM:
		return attach_overlay(builder, step);
	case STEP_COVER:
		return cover(builder, step);
	case STEP_SEAL:
		return seal(builder, step);
	case STEP_TEXT:
		return attach(builder, step, new_file(builder->name, step->source, 0644));
	case STEP_COPY:
		return copy(builder, step);
	case STEP_LINK:
		return make_link(builder, step->target, step->source);
	}
	return -1;
}

static int mount_overlays(const struct builder *builder, enum mount_step_kind kind, struct error *err)
{
	array_each (step, builder->plan->steps, builder->plan->count) {
		if (step->kind != kind)
			continue;
		cleanup_free char *name = overlay_name(step);

		if (overlay_mount(step, builder->mounts, name, err) < 0 &&
		    (!step->optional || err->code == EAGAIN))
			return error_wrap(err, "cannot mount %s in the box", step->target);
	}
	return 0;
}

static int mount_home(void *builder, struct error *err)
{
	return mount_overlays(builder, STEP_HOME, err);
}

static int mount_trees(void *builder, struct error *err)
{
	return mount_overlays(builder, STEP_TREE, err) < 0 ? -1 : mount_overlays(builder, STEP_SYSTEM, err);
}

/* A writable overlay waits for the disk as it is mounted. With no home there is too little to do meanwhile.
 */
static int begin_overlays(struct builder *builder, struct alongside *home, struct alongside *trees,
			  struct error *err)
{
	if (!builder->mounts->home_dir)
		return mount_trees(builder, err);
	if (alongside_start_apart(home, mount_home, builder, err) < 0)
		return -1;
	return alongside_start_apart(trees, mount_trees, builder, err);
}

/* Whether a step failed because the host replaced its path half way through. */
static bool lost_race(const struct mount_step *step)
{
	if (step->kind != STEP_COVER && !step->may_go)
		return false;
	return errno == ENOENT || (step->may_go && (errno == ENOTDIR || errno == EINVAL));
}

static int carry_out(struct builder *builder, const struct mount_step *step, struct error *err)
{
	for (int left = MOST_TRIES; left > 0; left--) {
		snprintf(builder->name, sizeof(builder->name), "%zu", builder->tries++);
		if (take_step(builder, step) == 0)
			return 0;
		if (!lost_race(step))
			break;
	}
	error_sys(err, "cannot %s %s in the box", step->kind == STEP_COVER ? "hide" : "mount", step->target);
	if (err->code == ELOOP || err->code == ENOTDIR)
		error_hint(
			err,
			"A link or a file is in the way. If the box put it there, 'box reset' removes it.");
	else if (err->code == ENOENT && step->kind == STEP_BIND)
		error_hint(
			err,
			"A shared path has to exist on the host. 'box set --unset ro=PATH' or 'rw=PATH' takes one back.");
	return -1;
}

/* Whether the box would find something at `target` with no mount on it. */
static bool is_bare(const struct builder *builder, const char *target)
{
	cleanup_close int point = open_target(builder, target);
	struct statx st;

	if (point < 0)
		return errno == ELOOP;
	return statx(point, "", AT_EMPTY_PATH, 0, &st) < 0 || !(st.stx_attributes & STATX_ATTR_MOUNT_ROOT);
}

/* Takes those steps again whose paths the host has replaced since. Other mounts do not come back so easily.
 */
static int mend(struct builder *builder, struct error *err)
{
	const struct mount_plan *plan = builder->plan;

	array_each (step, plan->steps, plan->count) {
		bool on_host = step->kind == STEP_COVER || step->kind == STEP_TEXT ||
			       (step->kind == STEP_BIND && !step->optional && is_hosts_own(builder, step));

		if (!on_host || !is_bare(builder, step->target))
			continue;
		if (carry_out(builder, step, err) < 0)
			return -1;
		array_each (inner, plan->steps, plan->count) {
			if (inner <= step || !path_below(inner->target, step->target) ||
			    is_bare(builder, step->target))
				continue;
			errno = EAGAIN;
			return error_sys(err, "%s was replaced while the box started", step->target);
		}
	}
	return 0;
}

/*
 * A box can have one of its commands execute /proc/self/exe, which is init's program until then, and so get
 * hold of that file with the flags of the mount that it was opened on. Ours is read-only, so the file cannot
 * be changed even by its owner. It is attached in the scratch directory, to go with the host's root at no
 * extra cost.
 */
static int mount_program(struct builder *builder, struct error *err)
{
	const char *path = builder->mounts->program_path;
	cleanup_close int point = open("program", O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	builder->program = point < 0 ? -1 : clone_path(path, HARMLESS | MOUNT_ATTR_RDONLY);
	if (builder->program < 0 || sys_move_mount(builder->program, point) < 0)
		return error_sys(err, "cannot run %s", path);
	return 0;
}

int mounts_isolate(struct error *err)
{
	if (syscall(SYS_mount, NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0)
		return error_sys(err, "cannot mount in a user namespace");
	return 0;
}

int mounts_build(const struct mount_plan *plan, struct mounts *mounts, struct error *err)
{
	CLEANUP(builder_free)
	struct builder builder = { .plan = plan, .mounts = mounts, .root = -1, .program = -1 };
	cleanup_alongside struct alongside home = { 0 };
	cleanup_alongside struct alongside trees = { 0 };

	umask(022);
	if (syscall(SYS_mount, "tmpfs", SCRATCH, "tmpfs", MS_NOSUID | MS_NODEV, "mode=700") < 0 ||
	    chdir(SCRATCH) < 0 || mkdir("root", 0700) < 0)
		return error_sys(err, "cannot mount in a user namespace");
	if (begin_overlays(&builder, &home, &trees, err) < 0 || mount_program(&builder, err) < 0)
		return -1;
	array_each (step, plan->steps, plan->count) {
		if (step->kind == STEP_HOME && alongside_end(&home, 0, err) < 0)
			return -1;
		if ((step->kind == STEP_TREE || step->kind == STEP_SYSTEM) &&
		    alongside_end(&trees, 0, err) < 0)
			return -1;
		if (carry_out(&builder, step, err) < 0 && !step->optional)
			return -1;
	}
	if (mend(&builder, err) < 0)
		return -1;
	/* EINVAL: the kernel has dropped that mount, with the directory that it was on. */
	array_each (fd, builder.to_seal, builder.seal_count)
		if (sys_mount_setattr(*fd, 0, MOUNT_ATTR_RDONLY) < 0 && errno != EINVAL)
			return error_sys(err, "cannot make the box's masks read-only");
	mounts->built_at = time(NULL);
	mounts->root = fd_take(&builder.root);
	mounts->program = fd_take(&builder.program);
	return 0;
}

int mounts_discard(struct mounts *mounts, struct error *err)
{
	array_each (overlay, mounts->live, mounts->live_count)
		fd_close(overlay);
	mem_free_pointer(&mounts->live);
	mounts->live_count = 0;
	buf_clear(&mounts->system_devices);
	if (chdir("/") < 0 || syscall(SYS_umount2, SCRATCH, UMOUNT_DETACH) < 0)
		return error_sys(err, "cannot take the box's mounts down");
	return 0;
}
