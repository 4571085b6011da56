/* Finds the two ends of a copy: one in the box's own view, and one on the host. */
#include "box/copy.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "box/fs.h"
#include "box/gitdir.h"
#include "box/verdict.h"
#include "box/view.h"
#include "box/workspace.h"
#include "replica.h"

struct end {
	int root; /* the box's or the host's */
	char *path; /* absolute */
	char *shown;
	const char *written; /* by the user */
	int dir; /* that holds `path`, once it is open */
};

static void end_free(struct end *end)
{
	free(end->path);
	free(end->shown);
	fd_close(&end->dir);
}

/* With --root, all else lasts. */
static bool is_in_system(const char *path)
{
	static const char *const passing[] = { "/dev", "/proc", "/run", "/sys", "/tmp", "/var/tmp" };

	array_each (dir, passing, COUNT(passing))
		if (path_below(path, *dir))
			return false;
	return path[1];
}

/* By text alone: the links on the way are the box's. */
static int locate_inside(const struct box *box, const char *written, struct end *end, struct error *err)
{
	cleanup_free char *home = fs_home(err);
	const char *in_home = *written == '~' ? path_below(written, "~") : NULL;

	if (!home)
		return -1;
	cleanup_free char *joined = in_home ? path_join(home, in_home) : path_from(box->project, written);

	end->written = written;
	end->path = path_normalize(joined);
	end->shown = xformat("%s:%s", box->name, *written ? written : ".");
	if (state_root_around(&box->state, end->path) || path_below(end->path, home))
		return 0;
	if (box->options.root && is_in_system(end->path))
		return 0;
	if (!path_below(end->path, "/tmp") && !path_below(end->path, "/var/tmp"))
		return error_set(err, "%s is in neither the project nor the home directory, nor in /tmp",
				 end->shown);
	cleanup_free char *run_dir = box_run_dir(box);

	if (sandbox_is_live(run_dir))
		return 0;
	error_set(err,
		  "%s is out of reach: the box is idle, and its temporary files last only while it is live",
		  end->shown);
	return error_hint(err,
			  "Use a path in the project or below ~, or keep the box live with 'box shell %s'.",
			  box->name);
}

/* In a path that is shared with --rw, the box can plant links on the host too. */
static int check_shared_links(const struct box *box, const char *written, struct error *err)
{
	for (size_t end = 0; box->options.rw.count && written[end];) {
		end += 1 + strcspn(written + end + 1, "/");
		cleanup_free char *part = xstrndup(written, end), *above = path_dir(part);
		cleanup_free char *dir = fs_absolute(*above ? above : ".", err);
		struct stat st;

		if (!dir)
			return -1;
		cleanup_free char *path = path_join(dir, path_base(part));

		if (path_below_any(dir, &box->options.rw) && lstat(path, &st) == 0 && S_ISLNK(st.st_mode))
			return error_set(err, "%s is a link in a place that the box can write to", part);
	}
	return 0;
}

/* The user's own links are followed, as far as the user has named them. */
static int locate_outside(const struct store *store, const struct box *box, const char *written,
			  struct end *end, struct error *err)
{
	if (!*written)
		return error_usage(err, "the path on the host is empty");
	if (check_shared_links(box, written, err) < 0)
		return -1;
	end->written = written;
	end->shown = xstrdup(written);
	end->path = fs_absolute(written, err);
	if (end->path && path_below(end->path, store_home(store)))
		return error_set(err, "%s is in box's own state directory", written);
	return end->path ? 0 : -1;
}

static int open_end(struct end *end, struct error *err)
{
	end->dir = fs_open_parent(end->root, end->path + 1);
	if (end->dir >= 0)
		return 0;
	/* O_DIRECTORY makes a link in the last place ENOTDIR. */
	if (errno == ELOOP || errno == ENOTDIR)
		return error_set(err,
				 "cannot reach %s: a link or a file is on the way, and no link is followed",
				 end->shown);
	return error_sys(err, "cannot reach %s", end->shown);
}

static bool is_dir(const struct end *end)
{
	struct stat st;

	return fs_stat_beneath(end->root, end->path + 1, &st) == 0 && S_ISDIR(st.st_mode);
}

static void append(char **path, const char *name)
{
	cleanup_free char *dir = *path;

	*path = path_join(dir, name);
}

/* As with cp: a directory takes the source under its own name, and "DIR/." stands for what is in DIR. */
static int aim(const struct end *from, struct end *to, struct error *err)
{
	bool only_contents = str_equal(from->written, ".") || str_ends(from->written, "/.");
	cleanup_free char *given = path_normalize(from->written);
	const char *name = path_base(given);

	/* Otherwise the name is the one that was typed, which for a link is not its target's. */
	if (!*name || str_equal(name, ".") || str_equal(name, "..") || str_equal(given, "~"))
		name = path_base(from->path);
	if (!is_dir(to) && !is_dir(from) && str_ends(to->written, "/"))
		return error_set(err, "%s is not a directory", to->shown);
	if (is_dir(to) && !only_contents) {
		append(&to->path, name);
		append(&to->shown, name);
	}
	return 0;
}

/* A directory brings names that the box has chosen, such as hooks/pre-commit. */
static int check_outside_git(const struct end *to, struct error *err)
{
	struct facts facts = { 0 };
	bool in_git = false;

	facts_from_name(&facts, to->path);
	path_each_dir (above, to->path) {
		cleanup_close int dir = open(above, O_PATH | O_DIRECTORY | O_CLOEXEC);

		in_git |= dir >= 0 && gitdir_kind_at(dir, "") == GITDIR_WHOLE;
	}
	if (!in_git && !facts_have(&facts, FACT_IN_GIT))
		return 0;
	error_set(err, "%s is in a git directory, into which no directory is copied", to->shown);
	return error_hint(err, "Read the files first, then copy them one by one.");
}

struct copying {
	const struct store *store;
	const struct box *box;
	const struct copy_request *request;
	int view;
};

/* Hands back what was left out. It changes nothing if it fails before the end, and so can be tried again. */
static int copy_through(void *context, struct buf *out, struct error *err)
{
	const struct copying *copying = context;
	const struct copy_request *request = copying->request;
	cleanup_secret_files struct secret_files guarded = { 0 };
	cleanup_strv struct strv left_out = { 0 };
	cleanup_close int host = open("/", O_PATH | O_DIRECTORY | O_CLOEXEC);
	CLEANUP(end_free)
	struct end inside = { .root = copying->view, .dir = -1 }, outside = { .root = host, .dir = -1 };
	struct end *from = request->inward ? &outside : &inside, *to = request->inward ? &inside : &outside;

	if (locate_inside(copying->box, request->inside, &inside, err) < 0 ||
	    locate_outside(copying->store, copying->box, request->outside, &outside, err) < 0)
		return -1;
	if (open_end(from, err) < 0 || aim(from, to, err) < 0 || open_end(to, err) < 0 ||
	    (!request->inward && is_dir(from) && check_outside_git(to, err) < 0))
		return -1;
	state_each_root (root, &copying->box->state)
		if (!request->inward && request->overwrite)
			secrets_examine(root_path(root), root->common_dir, &root->secrets, &guarded);
	int result = replica_make(&(struct spot){ from->dir, path_base(from->path), from->shown },
				  &(struct spot){ to->dir, path_base(to->path), to->shown },
				  &(struct replica_rules){ request->overwrite, store_home(copying->store),
							   &left_out, &guarded },
				  err);

	strv_each (note, &left_out)
		buf_put_field(out, *note);
	return result;
}

/* Before the box is started for the copy, which would make its /tmp look within reach. */
static int check_ends(const struct store *store, const struct box *box, const struct copy_request *request,
		      struct error *err)
{
	CLEANUP(end_free) struct end inside = { .dir = -1 }, outside = { .dir = -1 };

	if (locate_inside(box, request->inside, &inside, err) < 0)
		return -1;
	return locate_outside(store, box, request->outside, &outside, err);
}

int copy_run(struct store *store, const struct box *box, const struct copy_request *request,
	     struct strv *left_out, struct error *err)
{
	cleanup_view struct view view = { 0 };
	cleanup_buf struct buf notes = { 0 };
	size_t at = 0;

	if (check_ends(store, box, request, err) < 0 || view_open(&view, store, box, err) < 0)
		return -1;
	int result =
		view_call(copy_through, &(struct copying){ store, box, request, view.root }, &notes, err);

	for (const char *note; (note = buf_next_field(&notes, &at));)
		strv_add(left_out, note);
	return result;
}
