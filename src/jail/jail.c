/* `box jail`: the sandbox with one directory shared live, less what the host would run later. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "box/fs.h"
#include "box/git.h"
#include "box/held.h"
#include "box/launch.h"
#include "box/notice.h"
#include "box/workspace.h"
#include "guard.h"
#include "unlisted.h"

struct jail {
	const char *dir, *project;
	struct repo repo; /* empty outside git */
	const struct options *options;
	struct host_code code; /* as it was before the command */
	struct strv hide; /* wholly or in part */
	struct strv hide_whole;
	struct sandbox_trees trees; /* only for its secrets */
	struct unlisted unlisted;
	struct sandbox_bind *binds;
	size_t bind_count;
};

static void jail_free(struct jail *jail)
{
	array_each (bind, jail->binds, jail->bind_count) {
		free(bind->source);
		free(bind->target);
	}
	unlisted_free(&jail->unlisted);
	free(jail->binds);
	repo_free(&jail->repo);
	host_code_free(&jail->code);
	strv_free(&jail->hide);
	strv_free(&jail->hide_whole);
	sandbox_trees_free(&jail->trees);
}

/* A command that could write to box's config or state could widen every later box. */
static int check_directory(const char *dir, const char *box_home, struct error *err)
{
	cleanup_free char *home = fs_home(err);
	cleanup_free char *named = home ? config_dir(err) : NULL;
	cleanup_free char *config = named ? fs_absolute(named, err) : NULL;

	if (!config)
		return -1;
	if (path_below(home, dir))
		error_set(err, "a jail in %s would leave your whole home directory writable", dir);
	else if (path_below(box_home, dir) || path_below(dir, box_home) || path_below(config, dir) ||
		 path_below(dir, config))
		error_set(err, "a jail in %s would leave box's own config or state writable", dir);
	else
		return 0;
	return error_hint(err, "Run it in a project's directory.");
}

static int find_host_code(struct jail *jail, const struct guard_scan *scan, struct error *err)
{
	cleanup_strv struct strv repos = { 0 };

	strv_add(&repos, jail->project);
	strv_each (work_tree, &scan->work_trees)
		strv_add_owned(&repos, path_join(jail->dir, *work_tree));
	strv_each (git_dir, &scan->git_dirs)
		if (!str_equal(path_base(*git_dir), ".git") && !strstr(*git_dir, ".git/"))
			strv_add_owned(&repos, path_join(jail->dir, *git_dir));
	/* Outside a repository a jail needs no git. */
	if (host_code_find(jail->dir, &repos, &jail->code, err) < 0 &&
	    (jail->repo.root || err->code != ENOENT))
		return error_wrap(err, "cannot tell what git runs here");
	*err = (struct error){ 0 };
	return 0;
}

/* As in a box, a tracked file is never hidden. */
static int hide_secrets(struct jail *jail, const struct strv *found, struct error *err)
{
	cleanup_strv struct strv candidates = { 0 }, secrets = { 0 }, names = { 0 };
	cleanup_buf struct buf list = { 0 };

	if (found->count && jail->repo.root && tracked_read(&jail->repo, &list, err) < 0)
		return -1;
	strv_each (path, found)
		strv_add_owned(&candidates, path_join(path_below(jail->dir, jail->project), *path));
	secrets_confirm(jail->project, &(struct tracked){ buf_text(&list), list.length }, &candidates,
			&secrets);
	strv_each (secret, &secrets) {
		cleanup_free char *path = path_join(jail->project, *secret);

		if (strv_has(&jail->options->show, path))
			continue;
		if (secret_format_in_project(*secret) == SECRET_WHOLE)
			strv_add(&jail->hide_whole, path);
		strv_add(&names, *secret);
	}
	strv_extend(&jail->hide, &jail->hide_whole);
	secrets_examine(jail->project, jail->repo.common_dir, &secrets, &jail->trees.secrets);
	array_each (file, jail->trees.secrets.items, jail->trees.secrets.count)
		if (file->finding != FOUND_NOTHING && !path_below_any(file->path, &jail->options->show))
			strv_add(&jail->hide, file->path);
	cleanup_free char *all = secrets_describe(jail->project, &names, jail->options);

	if (names.count)
		notice_info("Hidden from the jail: %s. --show PATH shows one.", all);
	return 0;
}

static void add_bind(struct jail *jail, const char *path, bool writable)
{
	*array_push(jail->binds, jail->bind_count) =
		(struct sandbox_bind){ xstrdup(path), xstrdup(path), writable };
}

/* A link cannot be mounted on, so its target is. No mount may uncover a hidden path, or undo --ro. */
static void add_inner_bind(struct jail *jail, const char *relative, bool writable)
{
	const struct options *options = jail->options;
	cleanup_free char *named = path_join(jail->dir, relative);
	cleanup_free char *path = realpath(named, NULL);
	const char *inside = path ? path_below(path, jail->dir) : NULL;

	if (!inside || !*inside || path_below_any(path, &jail->hide) || path_below_any(path, &options->hide))
		return;
	if (!writable || !path_below_any(path, &options->ro))
		add_bind(jail, path, writable);
}

/*
 * A later mount covers an earlier one. So the writable directory comes first, then the git directories in it,
 * and the read-only guards last: in any other order, a writable mount would cover a guard.
 */
static void plan_binds(struct jail *jail, const struct guard_scan *scan)
{
	add_bind(jail, jail->dir, !strv_has(&jail->options->ro, jail->dir));
	/* A mount point cannot be renamed, so a git directory cannot be swapped for another. */
	strv_each (git_dir, &scan->git_dirs)
		add_inner_bind(jail, *git_dir, true);
	array_each (guarded, scan->paths, scan->count)
		add_inner_bind(jail, guarded->path, false);
}

static int hide_from_git(struct jail *jail, const struct guard_scan *scan, const struct scratch *scratch,
			 struct error *err)
{
	cleanup_strv struct strv hidden = { 0 }, dirs = { 0 };

	strv_extend(&hidden, &jail->hide);
	strv_extend(&hidden, &jail->options->hide);
	if (jail->repo.root)
		strv_add(&dirs, jail->project);
	strv_each (work_tree, &scan->work_trees)
		strv_add_owned(&dirs, path_join(jail->dir, *work_tree));
	strv_sort(&dirs);
	strv_each (dir, &dirs)
		if (unlisted_add(&jail->unlisted, scratch, *dir, &hidden, err) < 0)
			return error_wrap(err, "cannot have git pass over what is hidden in %s", *dir);
	/* A git directory elsewhere is read-only, so nothing can be staged in it. */
	array_each (bind, jail->unlisted.binds, jail->unlisted.bind_count)
		if (path_below(bind->target, jail->dir))
			*array_push(jail->binds, jail->bind_count) =
				(struct sandbox_bind){ xstrdup(bind->source), xstrdup(bind->target), false };
	return 0;
}

/* The user lifts the guard from a path by sharing it with --rw. */
static void settle_guards(const struct jail *jail, int root, struct guard_scan *scan)
{
	size_t kept = 0;

	guard_add_host_code(root, &jail->code, scan);
	array_each (guarded, scan->paths, scan->count) {
		cleanup_free char *path = path_join(jail->dir, guarded->path);
		bool shared = false;

		strv_each (rw, &jail->options->rw)
			shared = shared || (path_below(path, *rw) && !path_below(jail->dir, *rw));
		if (shared)
			free(guarded->path);
		else
			scan->paths[kept++] = *guarded;
	}
	scan->count = kept;
}

/*
 * The jail is stopped before the second scan, because a process that the command left behind could otherwise
 * plant a file where the scan has already been. Signals are blocked before either, so that a Ctrl-C that was
 * meant for the command cannot end us while a new hook is still in place.
 */
static int finish(const struct jail *jail, int root, const struct scratch *scratch,
		  const struct guard_scan *before, struct error *err)
{
	cleanup_scan struct guard_scan after = { 0 };
	sigset_t all, usual;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &usual);
	int result = sandbox_stop(scratch->run_dir, err);

	guard_scan(root, &after);
	settle_guards(jail, root, &after);
	guard_set_aside(root, before, &after);
	/* Only now is it safe to run git here again. */
	if (result == 0)
		unlisted_end(&jail->unlisted);
	sigprocmask(SIG_SETMASK, &usual, NULL);
	return result;
}

int launch_jail(struct store *store, const char *project, const char *dir, const struct options *options,
		const struct launch *launch, struct scratch *scratch, struct error *err)
{
	CLEANUP(jail_free) struct jail jail = { .dir = dir, .project = project, .options = options };
	cleanup_scan struct guard_scan before = { 0 };
	cleanup_free char *git = path_join(project, ".git");
	cleanup_close int root = open(dir, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (root < 0)
		return error_sys(err, "cannot open %s", dir);
	if (check_directory(dir, store_home(store), err) < 0 || scratch_open(store, scratch, err) < 0 ||
	    tempdir_hold(&scratch->temp, err) < 0)
		return -1;
	if (fs_exists(git) && repo_open(project, &jail.repo, err) < 0)
		return -1;
	guard_scan(root, &before);
	/*
	 * The host's git is asked what it runs only now, before the command has written here. Afterwards it
	 * could obey a config that the command has planted, so the second scan reuses this answer.
	 */
	if (find_host_code(&jail, &before, err) < 0)
		return -1;
	settle_guards(&jail, root, &before);
	/* The secrets are found before the mounts are planned, so that no guard's mount uncovers one. */
	if (hide_secrets(&jail, &before.secrets, err) < 0)
		return -1;
	plan_binds(&jail, &before);
	if (hide_from_git(&jail, &before, scratch, err) < 0) {
		unlisted_end(&jail.unlisted);
		return -1;
	}
	struct launch_site site = scratch_site(scratch, "jail", options);

	site.project = project;
	site.dir = dir;
	site.spec.binds = jail.binds;
	site.spec.bind_count = jail.bind_count;
	site.spec.hide = jail.hide_whole;
	site.spec.trees = &jail.trees;
	int status = launch_at(&site, launch, err);

	/* Even a launch that failed may have run the command for a while, so the second scan is never
	 * skipped. */
	if (status < 0) {
		finish(&jail, root, scratch, &before, &(struct error){ 0 });
		return -1;
	}
	return finish(&jail, root, scratch, &before, err) < 0 ? -1 : status;
}
