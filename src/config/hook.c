/* The user's lifecycle hooks: programs in the config directory that run on the host. */
#include <unistd.h>

#include "box/config.h"
#include "box/fs.h"
#include "box/proc.h"

/* NULL if there is none. A dangling link counts: a guard that cannot run must not pass in silence. */
static char *find_hook(const char *hook)
{
	struct error ignored;
	struct stat st;
	cleanup_free char *dir = config_dir(&ignored);
	cleanup_free char *path = dir ? xformat("%s/hooks/%s", dir, hook) : NULL;

	return path && lstat(path, &st) == 0 ? mem_take(&path) : NULL;
}

bool hook_exists(const char *hook)
{
	cleanup_free char *path = find_hook(hook);

	return path != NULL;
}

static int run(const char *hook, const struct hook_subject *box, const char *variable,
	       const struct buf *input, struct error *err)
{
	cleanup_free char *path = find_hook(hook);
	cleanup_strv struct strv env = { 0 };

	if (!path)
		return 0;
	if (access(path, X_OK) < 0) {
		error_sys(err, "cannot run the %s hook", hook);
		return error_hint(err, "Make %s executable, or remove it.", path);
	}
	if (variable)
		strv_add(&env, variable);
	strv_addf(&env, "BOX_NAME=%s", box->name);
	strv_addf(&env, "BOX_ID=%s", box->id);
	strv_addf(&env, "BOX_PROJECT=%s", box->project);
	const struct proc proc = {
		.argv = (const char *[]){ path, NULL },
		.dir = fs_is_dir(box->project) ? box->project : "/",
		.env = &env,
		.input = input,
	};
	int status = proc_run(&proc, err);

	if (status > 0)
		return error_set(err, "the %s hook failed with status %d", hook, status);
	return status;
}

int hook_run(const char *hook, const struct hook_subject *box, const struct hook_input *input,
	     struct error *err)
{
	if (!input || !hook_exists(hook))
		return run(hook, box, NULL, NULL, err);
	cleanup_close int commits = fs_memory_file(input->commits.data, input->commits.length);

	if (commits < 0)
		return error_sys(err, "cannot run the %s hook", hook);
	cleanup_free char *variable = xformat("BOX_COMMITS=/proc/%d/fd/%d", (int)getpid(), commits);

	return run(hook, box, variable, &input->patch, err);
}

int hook_run_on_wait(const struct hook_subject *box, const char *activity, const struct buf *words,
		     struct error *err)
{
	cleanup_free char *variable = xformat("BOX_ACTIVITY=%s", activity);

	return run("on-wait", box, variable, words, err);
}
