/*
 * The system calls that the filter hands to init. Each is left undone, or goes on in the kernel with the
 * caller's own rights, or is a signal that the user could send. So nothing that is decided here widens a box.
 */
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <poll.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

#include "../kernel.h"
#include "box/fs.h"
#include "box/proc.h"
#include "init.h"

#define REBUILD_PATIENCE_MS 30000
#define LONGEST_COMM 64

/* `code` is the errno to fail with, or 0 to let the call go on. */
static void answer(int listener, uint64_t id, int code)
{
	struct seccomp_notif_resp reply = {
		.id = id,
		.error = -code,
		.flags = code ? 0 : SECCOMP_USER_NOTIF_FLAG_CONTINUE,
	};

	ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &reply);
}

/* One side of a rename. */
struct operand {
	struct buf path;
	const char *name;
	int parent;
};

static void operand_free(struct operand *operand)
{
	buf_free(&operand->path);
	fd_close(&operand->parent);
}

static bool read_operand(const struct seccomp_notif *call, enum trapped_call kind, int side,
			 struct operand *operand)
{
	struct buf *path = &operand->path;

	if (!caller_read_string(call, call->data.args[kind == CALL_RENAME ? side : 2 * side + 1], PATH_MAX,
				path))
		return false;
	while (path->length > 1 && path->data[path->length - 1] == '/')
		path->data[--path->length] = '\0';
	operand->name = path_base(buf_text(path));
	return !str_equal(operand->name, ".") && !str_equal(operand->name, "..");
}

static bool open_operand(const struct seccomp_notif *call, enum trapped_call kind, int side,
			 struct operand *operand)
{
	cleanup_free char *dir = path_dir(buf_text(&operand->path));

	operand->parent = caller_open(call, kind == CALL_RENAME ? AT_FDCWD : (int)call->data.args[2 * side],
				      dir, O_DIRECTORY);
	return operand->parent >= 0;
}

static bool find_operand(const struct seccomp_notif *call, enum trapped_call kind, int side,
			 struct operand *operand)
{
	return read_operand(call, kind, side, operand) && open_operand(call, kind, side, operand);
}

/* False for most directories that the box made, which npm and cargo rename by the hundred. */
static bool may_be_stuck(const struct mounts *mounts, const struct operand *operand)
{
	struct statfs system;
	struct statx st;

	if (statx(operand->parent, operand->name, AT_SYMLINK_NOFOLLOW, STATX_TYPE | STATX_NLINK | STATX_BTIME,
		  &st) < 0 ||
	    !S_ISDIR(st.stx_mode) || fstatfs(operand->parent, &system) < 0 ||
	    system.f_type != OVERLAYFS_SUPER_MAGIC ||
	    mounts_is_system(mounts, makedev(st.stx_dev_major, st.stx_dev_minor)))
		return false;
	/* A directory of several layers has one link, and one of a frozen layer is older than the mounts. */
	return st.stx_nlink == 1 || !(st.stx_mask & STATX_BTIME) || st.stx_btime.tv_sec <= mounts->built_at ||
	       mounts_is_live(mounts, makedev(st.stx_dev_major, st.stx_dev_minor));
}

static bool on_one_mount(int a, int b)
{
	struct statx first, second;

	return statx(a, "", AT_EMPTY_PATH, STATX_MNT_ID, &first) == 0 &&
	       statx(b, "", AT_EMPTY_PATH, STATX_MNT_ID, &second) == 0 &&
	       first.stx_mnt_id == second.stx_mnt_id;
}

/*
 * The worker gives up init's capabilities and descriptors before it touches the box's files. It keeps those
 * of the commands' namespace, which any command could have in a namespace of its own.
 */
__attribute__((noreturn)) static void work(int inner, const struct operand *from, const struct operand *to)
{
	if (confine_join(inner) < 0 ||
	    confine_close_others((int[]){ from->parent, to ? to->parent : -1 }, 2) < 0)
		_exit(1);
	rebuild_directory(from->parent, from->name);
	if (to)
		rebuild_directory(to->parent, to->name);
	_exit(0);
}

/* Without root, overlayfs cannot rename a directory of a lower layer. Returns the child that sees to that. */
static pid_t prepare_rename(const struct init *init, const struct seccomp_notif *call, enum trapped_call kind)
{
	CLEANUP(operand_free) struct operand from = { .parent = -1 }, to = { .parent = -1 };
	bool exchange = kind == CALL_RENAMEAT2 && (call->data.args[4] & RENAME_EXCHANGE);

	if (!find_operand(call, kind, 0, &from) || (!exchange && !may_be_stuck(&init->mounts, &from)) ||
	    !find_operand(call, kind, 1, &to) || !on_one_mount(from.parent, to.parent))
		return -1;
	if (exchange && !may_be_stuck(&init->mounts, &from) && !may_be_stuck(&init->mounts, &to))
		return -1;
	pid_t pid = fork();

	if (pid == 0)
		work(init->inner, &from, exchange ? &to : NULL);
	return pid;
}

/*
 * Git touches a pack whenever it is asked to store an object that the pack has. Overlayfs would copy the
 * whole pack up for that, so git is told that it worked.
 */
static bool touches_pack(const struct seccomp_notif *call)
{
	cleanup_buf struct buf path = { 0 };

	if (call->data.args[2] || !caller_read_string(call, call->data.args[1], PATH_MAX, &path) ||
	    fnmatch("*objects/pack/*.pack", buf_text(&path), 0) != 0)
		return false;
	cleanup_close int pack = caller_open(call, (int)call->data.args[0], buf_text(&path), 0);

	return pack >= 0;
}

static bool is_by_git(const struct seccomp_notif *call)
{
	cleanup_free char *path = xformat("/proc/%u/comm", call->pid);
	cleanup_close int file = open(path, O_RDONLY | O_CLOEXEC);
	cleanup_buf struct buf name = { 0 };

	return file >= 0 && fs_read_all(file, LONGEST_COMM, &name) == 0 &&
	       str_equal(buf_text(&name), "git\n");
}

/*
 * A local clone links each object, and dies if the link is not the inode that it saw before. Overlayfs makes
 * a new one, as it copies the object up. Told that it cannot link, git copies. What git links in order to
 * put a new object in place has a temporary name, and is let through.
 */
static bool links_for_clone(const struct seccomp_notif *call, enum trapped_call kind)
{
	cleanup_buf struct buf path = { 0 };
	bool has_dir = kind == CALL_LINKAT;
	struct statfs system;

	if (!caller_read_string(call, call->data.args[has_dir], PATH_MAX, &path) ||
	    !strstr(buf_text(&path), "/objects/") ||
	    fnmatch("*/objects/*tmp[_-]*", buf_text(&path), 0) == 0 || !is_by_git(call))
		return false;
	cleanup_close int object =
		caller_open(call, has_dir ? (int)call->data.args[0] : AT_FDCWD, buf_text(&path), 0);

	return object >= 0 && fstatfs(object, &system) == 0 && system.f_type == OVERLAYFS_SUPER_MAGIC;
}

static bool renames_onto_shared(const struct seccomp_notif *call, enum trapped_call kind)
{
	CLEANUP(operand_free) struct operand from = { .parent = -1 }, to = { .parent = -1 };
	bool is_plain = kind == CALL_RENAME || kind == CALL_RENAMEAT ||
			(kind == CALL_RENAMEAT2 && !call->data.args[4]);

	return is_plain && find_operand(call, kind, 1, &to) && replace_is_needed(to.parent, to.name) &&
	       find_operand(call, kind, 0, &from) && on_one_mount(from.parent, to.parent) &&
	       replace_shared(from.parent, from.name, to.parent, to.name);
}

/* Lets a rename go on, and if it puts one of git's files in place, sees that onto the disk. */
static void let_through(int listener, const struct seccomp_notif *call, enum trapped_call kind)
{
	CLEANUP(operand_free) struct operand from = { .parent = -1 };
	bool is_draft = read_operand(call, kind, 0, &from) && commit_is_draft(buf_text(&from.path)) &&
			open_operand(call, kind, 0, &from);

	if (is_draft)
		commit_sync_draft(from.parent, from.name);
	answer(listener, call->id, 0);
	if (is_draft && commit_is_ref_lock(buf_text(&from.path)))
		commit_sync(from.parent, from.name);
}

/*
 * Shells and make ask first, and would give up without an exec for us to report. So they are told what the
 * file's mode says, and it is the exec that the kernel refuses.
 */
static void answer_access(const struct init *init, int listener, const struct seccomp_notif *call,
			  enum trapped_call kind)
{
	if (refused_access(&init->programs, call, kind))
		ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &(struct seccomp_notif_resp){ .id = call->id });
	else
		answer(listener, call->id, 0);
}

/* Calls for one file wait for one worker, or the second copy would replace what was written to the first. */
static bool hold_for_claim(struct init *init, int listener, const struct seccomp_notif *call,
			   enum trapped_call kind)
{
	CLEANUP(claim_free) struct claim claim = { .dir = -1 };
	pid_t worker = -1;

	if (!claim_find(init, call, kind, &claim))
		return false;
	array_each (held, init->held, init->held_count)
		if (held->claimed == claim.st.st_ino)
			worker = held->worker;
	if (worker < 0 && (worker = fork()) == 0) {
		if (confine_join(init->inner) == 0 && confine_close_others(&claim.dir, 1) == 0)
			claim_carry_out(&claim);
		_exit(0);
	}
	if (worker > 0)
		*array_push(init->held, init->held_count) =
			(struct held_call){ worker, dup(listener), call->id, claim.st.st_ino };
	return worker > 0;
}

static bool is_rename(enum trapped_call kind)
{
	return kind == CALL_RENAME || kind == CALL_RENAMEAT || kind == CALL_RENAMEAT2;
}

/* Whether the call is to succeed without going on. */
static bool is_done_already(const struct init *init, const struct seccomp_notif *call, enum trapped_call kind)
{
	if (kind == CALL_KILL)
		return init->mounts.ids && ids_signal_for_root(init, call);
	return kind == CALL_TOUCH ? touches_pack(call) : is_rename(kind) && renames_onto_shared(call, kind);
}

void trap_handle(struct init *init, struct job *job)
{
	struct seccomp_notif call = { 0 };

	if (ioctl(job->listener, SECCOMP_IOCTL_NOTIF_RECV, &call) < 0)
		return;
	enum trapped_call kind = filter_identify(call.data.arch, call.data.nr);

	if (hold_for_claim(init, job->listener, &call, kind))
		return;
	if (kind == CALL_UNKNOWN) {
		answer(job->listener, call.id, ENOSYS);
	} else if (kind == CALL_EXECVE || kind == CALL_EXECVEAT) {
		answer(job->listener, call.id, audit_exec(init, job, &call, kind));
	} else if (kind == CALL_ACCESS || kind == CALL_ACCESSAT) {
		answer_access(init, job->listener, &call, kind);
	} else if (kind == CALL_LINK || kind == CALL_LINKAT) {
		/* A link has the arguments of a rename. */
		if (links_for_clone(&call, kind))
			answer(job->listener, call.id, EXDEV);
		else
			let_through(job->listener, &call, kind == CALL_LINK ? CALL_RENAME : CALL_RENAMEAT);
	} else if (is_done_already(init, &call, kind)) {
		ioctl(job->listener, SECCOMP_IOCTL_NOTIF_SEND, &(struct seccomp_notif_resp){ .id = call.id });
	} else if (!is_rename(kind)) {
		answer(job->listener, call.id, 0);
	} else {
		pid_t worker = prepare_rename(init, &call, kind);

		if (worker < 0)
			let_through(job->listener, &call, kind);
		else
			*array_push(init->held, init->held_count) =
				(struct held_call){ worker, dup(job->listener), call.id, 0 };
	}
}

void trap_on_exit(struct init *init, pid_t child)
{
	for (size_t i = init->held_count; i-- > 0;) {
		struct held_call *held = &init->held[i];

		if (held->worker != child)
			continue;
		answer(held->listener, held->id, 0);
		fd_close(&held->listener);
		*held = init->held[--init->held_count];
	}
}

void trap_finish(const struct init *init)
{
	int64_t deadline = proc_now_ms() + REBUILD_PATIENCE_MS;

	array_each (held, init->held, init->held_count) {
		cleanup_close int worker = (int)syscall(SYS_pidfd_open, held->worker, 0);
		int64_t left = deadline - proc_now_ms();

		kill(held->worker, SIGCONT);
		if (worker >= 0 && left > 0)
			poll(&(struct pollfd){ worker, POLLIN, 0 }, 1, (int)left);
	}
}
