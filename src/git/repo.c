/* What the user's repository is, and what state it is in. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "box/fs.h"
#include "box/git.h"
#include "box/version.h"

/* As deep as git itself follows alternates. */
#define DEEPEST_ALTERNATE 5

static char *resolve_from(const char *dir, const char *path, struct error *err)
{
	cleanup_free char *joined = path_from(dir, path);

	return fs_absolute(joined, err);
}

int git_resolve(const char *dir, const char *name, char **id, struct error *err)
{
	return git_optional_line(dir, GIT_ARGS("rev-parse", "-q", "--verify", name), id, err);
}

int git_is_ancestor(const char *dir, const char *ancestor, const char *commit, struct error *err)
{
	int status =
		git_run(&(struct git_call){ .dir = dir,
					    .args = GIT_ARGS("merge-base", "--is-ancestor", ancestor, commit),
					    .may_say_no = true },
			err);

	return status < 0 ? -1 : status == 0;
}

void repo_environment(const struct repo *repo, struct strv *env)
{
	if (!repo->copy)
		return;
	strv_addf(env, "GIT_DIR=%s", repo->copy);
	strv_addf(env, "GIT_WORK_TREE=%s", repo->root);
	strv_addf(env, "GIT_OBJECT_DIRECTORY=%s/objects", repo->common_dir);
}

static int ask(const struct repo *repo, const char *const *args, char **line, struct error *err)
{
	cleanup_strv struct strv env = { 0 };
	cleanup_buf struct buf output = { 0 };

	repo_environment(repo, &env);
	int status = git_run(
		&(struct git_call){
			.dir = repo->root, .args = args, .env = &env, .output = &output, .may_say_no = true },
		err);

	buf_chomp(&output);
	free(*line);
	*line = status == 0 ? buf_take(&output) : NULL;
	return status < 0 ? -1 : 0;
}

static int read_head(struct repo *repo, struct error *err)
{
	if (ask(repo, GIT_ARGS("symbolic-ref", "-q", "HEAD"), &repo->branch, err) < 0)
		return -1;
	return ask(repo, GIT_ARGS("rev-parse", "-q", "--verify", "HEAD"), &repo->head, err);
}

int repo_use_copy(struct repo *repo, const char *common_dir, struct error *err)
{
	const char *own = path_below(repo->git_dir, repo->common_dir);

	if (!own)
		return error_set(err, "%s is not in %s", repo->git_dir, repo->common_dir);
	repo->copy = path_join(common_dir, own);
	return read_head(repo, err);
}

#define PLACES \
	"rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir", "--show-object-format"

/* After the places come HEAD's id, its name and "--", unless it is unborn or another ref has that name. */
static bool take_head(struct strv *lines, struct repo *repo)
{
	struct oid id;

	if (lines->count != 7 || !str_starts(lines->items[3], "sha") || !oid_parse(lines->items[4], &id))
		return false;
	repo->head = xstrdup(lines->items[4]);
	repo->branch = str_equal(lines->items[5], "HEAD") ? NULL : xstrdup(lines->items[5]);
	while (lines->count > 4)
		mem_free_pointer(&lines->items[--lines->count]);
	return true;
}

int repo_open(const char *dir, struct repo *repo, struct error *err)
{
	cleanup_strv struct strv lines = { 0 };
	struct error first = { 0 };
	cleanup_free char *output =
		git_line(dir, GIT_ARGS(PLACES, "HEAD", "--symbolic-full-name", "HEAD", "--"), &first);

	strv_split(&lines, output ? output : "", "\n");
	if (!output && git_found_no_repository(&first)) {
		*err = first;
		return 0;
	}
	if (!take_head(&lines, repo)) {
		free(output);
		strv_free(&lines);
		if (!(output = git_line(dir, GIT_ARGS(PLACES), err)))
			return -1;
		strv_split(&lines, output, "\n");
	}
	if (lines.count != 4) {
		error_set(err, "cannot use the repository at %s: its path has a line break", dir);
		return error_hint(err, "Rename the directory.");
	}
	repo->root = resolve_from(dir, lines.items[0], err);
	repo->git_dir = resolve_from(dir, lines.items[1], err);
	repo->common_dir = resolve_from(dir, lines.items[2], err);
	repo->sha256 = str_equal(lines.items[3], "sha256");
	return !repo->root || !repo->git_dir || !repo->common_dir || (!repo->head && read_head(repo, err) < 0)
		       ? -1
		       : 1;
}

void repo_free(struct repo *repo)
{
	free(repo->root);
	free(repo->git_dir);
	free(repo->common_dir);
	free(repo->branch);
	free(repo->head);
	free(repo->copy);
	*repo = (struct repo){ 0 };
}

char *repo_hooks_dir(const struct repo *repo, struct error *err)
{
	cleanup_free char *path = git_line(repo->root, GIT_ARGS("rev-parse", "--git-path", "hooks"), err);

	return path ? resolve_from(repo->root, path, err) : NULL;
}

static void add_alternates(const char *objects, struct strv *dirs, int depth)
{
	cleanup_free char *file = path_join(objects, "info/alternates");
	cleanup_buf struct buf text = { 0 };
	cleanup_strv struct strv lines = { 0 };
	struct error ignored;

	if (depth > DEEPEST_ALTERNATE || fs_read_file(AT_FDCWD, file, &text, &ignored) < 0)
		return;
	strv_split(&lines, buf_text(&text), "\r\n");
	strv_each (line, &lines) {
		cleanup_free char *dir = **line == '#' ? NULL : resolve_from(objects, *line, &ignored);

		if (dir && fs_is_dir(dir) && !strv_has(dirs, dir)) {
			strv_add(dirs, dir);
			add_alternates(dir, dirs, depth + 1);
		}
	}
}

void repo_alternates(const struct repo *repo, struct strv *dirs)
{
	cleanup_free char *objects = path_join(repo->common_dir, "objects");

	add_alternates(objects, dirs, 0);
}

const char *repo_operation(const struct repo *repo)
{
	static const struct {
		const char *mark, *name;
		bool is_ref; /* under reftable, no file shows it */
	} operations[] = {
		{ "rebase-merge", "rebase", false },	     { "rebase-apply/applying", "am", false },
		{ "rebase-apply", "rebase", false },	     { "MERGE_HEAD", "merge", false },
		{ "CHERRY_PICK_HEAD", "cherry-pick", true }, { "REVERT_HEAD", "revert", true },
		{ "sequencer/todo", "cherry-pick", false },
	};
	bool reftable = fs_exists_in(repo->common_dir, "reftable");
	struct error ignored;

	array_each (operation, operations, COUNT(operations)) {
		cleanup_free char *id = NULL;

		if (reftable && operation->is_ref)
			git_resolve(repo->root, operation->mark, &id, &ignored);
		if (id || fs_exists_in(repo->git_dir, operation->mark))
			return operation->name;
	}
	return NULL;
}

const char *ref_display_name(const char *ref)
{
	if (!ref || !*ref || str_equal(ref, "HEAD"))
		return "a detached HEAD";
	return str_starts(ref, "refs/heads/") ? ref + strlen("refs/heads/") : ref;
}
