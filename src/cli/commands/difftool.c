/* Hands copies of what lands to the user's difftool. */
#include <stdlib.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/git.h"
#include "box/proc.h"
#include "reviewing.h"

/* Left to choose, git picks a tool such as vimdiff, which would wait for ever. */
static int check_tool(const char *dir, struct error *err)
{
	cleanup_free char *tool = NULL;

	if (isatty(STDIN_FILENO) || getenv("GIT_DIFF_TOOL") || getenv("GIT_DIFFTOOL_EXTCMD"))
		return 0;
	if (git_optional_line(dir, GIT_ARGS("config", "--get-regexp", "^(diff|merge)\\.tool$"), &tool, err) <
	    0)
		return -1;
	if (tool)
		return 0;
	error_set(err, "--tool needs a terminal, or a tool that does without one");
	return error_hint(err, "Name that tool with 'git config diff.tool'.");
}

int run_difftool(struct session *session, const struct change_sets *sets, struct error *err)
{
	const char *dir = fs_is_dir(sets->items->project) ? sets->items->project : "/";
	cleanup_tempdir struct tempdir temp = { 0 };

	if (check_tool(dir, err) < 0 || tempdir_make(session->store, &temp, err) < 0)
		return -1;
	cleanup_free char *before = path_join(temp.dir, "before"), *after = path_join(temp.dir, "after");

	/* Several roots are told apart by their whole paths. */
	array_each (set, sets->items, sets->count) {
		const char *place = sets->count > 1 ? set->project + 1 : "";
		cleanup_free char *old = path_join(before, place), *now = path_join(after, place);

		if (show_copies(set, old, now, err) < 0)
			return -1;
	}
	/* From the project, whose config may name the tool. Status 1 says that there are differences. */
	int status = proc_run(&(struct proc){ .argv = GIT_ARGS("git", "difftool", "--no-index", "--no-prompt",
							       before, after),
					      .dir = dir,
					      .interactive = true },
			      err);

	if (status > 1) {
		error_set(err, "git difftool failed with status %d", status);
		return error_hint(err, "'git difftool --tool-help' lists the tools that diff.tool can name.");
	}
	return status < 0 ? -1 : 0;
}
