#include "oldest.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/git.h"

/* `rev-list --no-commit-header` is the newest option in use. docs/install.md and the package repeat this. */
#define OLDEST_GIT "2.33"
#define FIRST_WITH_FSYNC "2.36"

static _Atomic bool has_passed, predates_fsync;

const char *git_setting_to_sync_objects(void)
{
	return predates_fsync ? "core.fsyncObjectFiles=true" : "core.fsync=all";
}

static int judge(const char *program, const char *text, struct error *err)
{
	cleanup_free char *version = xstrndup(text, strspn(text, "0123456789."));

	if (!*version || strverscmp(version, OLDEST_GIT) >= 0) {
		predates_fsync = *version && strverscmp(version, FIRST_WITH_FSYNC) < 0;
		has_passed = true;
		return 0;
	}
	error_set(err, "box needs git " OLDEST_GIT " or later, and %s is %s", program, version);
	return error_hint(err, "Install a newer git, and put it first on PATH.");
}

int oldest_check(const char *program, struct error *err)
{
	cleanup_buf struct buf output = { 0 }, errors = { 0 };
	const struct proc git = { .argv = GIT_ARGS(program, "version"),
				  .output = &output,
				  .errors = &errors };

	if (has_passed || proc_run(&git, &(struct error){ 0 }) != 0 ||
	    !str_starts(buf_text(&output), "git version "))
		return 0;
	return judge(program, buf_text(&output) + strlen("git version "), err);
}

/* From 2.22 on, git starts its trace with its version. */
int oldest_run_and_check(const struct proc *git, struct error *err)
{
	cleanup_close int trace = has_passed ? -1 : fs_memory_file("", 0);
	cleanup_strv struct strv env = { 0 };
	struct proc traced = *git;
	char start[64] = "";

	if (trace >= 0) {
		strv_extend(&env, git->env);
		strv_addf(&env, "GIT_TRACE2=/proc/self/fd/%d", trace);
		strv_add(&env, "GIT_TRACE2_BRIEF=1");
		traced.env = &env;
		traced.keep_fd = trace;
	}
	int status = proc_run(&traced, err);

	if (status < 0)
		return -1;
	if (trace >= 0 && pread(trace, start, sizeof(start) - 1, 0) > 0 && str_starts(start, "version "))
		return judge(git->argv[0], start + strlen("version "), err) < 0 ? -1 : status;
	return oldest_check(git->argv[0], err) < 0 ? -1 : status;
}
