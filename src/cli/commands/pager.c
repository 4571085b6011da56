/* Chooses the pager as git would. */
#include "reviewing.h"

#include <stdlib.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/git.h"

bool start_pager(const struct args *args, const char *project)
{
	const char *dir = fs_is_dir(project) ? project : "/";
	cleanup_free char *pager = NULL;
	struct error ignored;

	if (args_has(args, "no-pager") || !isatty(STDOUT_FILENO))
		return false;
	if (!getenv("GIT_PAGER"))
		git_optional_line(dir, GIT_ARGS("config", "pager.diff"), &pager, &ignored);
	if (str_equal(pager, "false"))
		return false;
	if (!pager || str_equal(pager, "true")) {
		mem_free_pointer(&pager);
		pager = git_line(dir, GIT_ARGS("var", "GIT_PAGER"), &ignored);
	}
	if (!pager || !*pager || str_equal(pager, "cat"))
		return false;
	term_pager_start(pager, dir);
	return true;
}
