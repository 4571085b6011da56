#include <errno.h>
#include <string.h>

#include "box/git.h"
#include "box/proc.h"

void git_unset_environment(struct strv *env)
{
	strv_split(
		env,
		"GIT_DIR GIT_WORK_TREE GIT_COMMON_DIR GIT_INDEX_FILE GIT_OBJECT_DIRECTORY GIT_PREFIX GIT_NAMESPACE "
		"GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_GLOB_PATHSPECS GIT_NOGLOB_PATHSPECS GIT_ICASE_PATHSPECS "
		"GIT_LITERAL_PATHSPECS",
		" ");
}

static int report(const struct git_call *call, int status, struct buf *errors, struct error *err)
{
	const char *name = "";

	for (const char *const *arg = call->args; !*name && *arg; arg++)
		name = **arg == '-' || strchr(*arg, '=') ? "" : *arg;
	buf_chomp(errors);
	const char *words = buf_text(errors);

	if (str_starts(words, "fatal: ") || str_starts(words, "error: "))
		words += strlen("fatal: ");
	if (*words)
		error_set(err, "git %s failed: %s", name, words);
	else
		error_set(err, "git %s failed with status %d", name, status);
	if (strstr(words, "No space left") || strstr(words, "diskspace"))
		err->code = ENOSPC;
	return -1;
}

bool git_found_no_repository(const struct error *err)
{
	return strstr(err->message, "not a git repository (or any") != NULL;
}

int git_run(const struct git_call *call, struct error *err)
{
	cleanup_strv struct strv argv = { 0 }, env = { 0 };
	cleanup_buf struct buf errors = { 0 }, unwanted = { 0 };

	strv_split(&argv, "git -c core.fsmonitor=false -c gc.auto=0 -c maintenance.auto=false", " ");
	/* rev-parse runs no hook, and is how we ask where they are. */
	if (!str_equal(call->args[0], "rev-parse"))
		strv_split(&argv, "-c core.hooksPath=/dev/null", " ");
	if (call->dir) {
		strv_add(&argv, "-C");
		strv_add(&argv, call->dir);
	}
	for (const char *const *arg = call->args; *arg; arg++)
		strv_add(&argv, *arg);
	if (call->more_args)
		strv_extend(&argv, call->more_args);
	git_unset_environment(&env);
	strv_split(&env, "LANGUAGE=en GIT_OPTIONAL_LOCKS=0", " ");
	if (call->env)
		strv_extend(&env, call->env);
	int status = proc_run(&(struct proc){ .argv = (const char *const *)argv.items,
					      .env = &env,
					      .input = call->input,
					      .output = call->output ? call->output : &unwanted,
					      .errors = &errors,
					      .keep_fd = call->lock },
			      err);

	if (status < 0)
		return err->code == ENOENT ? error_hint(err, "Install git.") : -1;
	return status == 0 || (status == 1 && call->may_say_no) ? status : report(call, status, &errors, err);
}

static int read_line(const char *dir, const char *const *args, bool may_say_no, char **line,
		     struct error *err)
{
	cleanup_buf struct buf output = { 0 };
	int status = git_run(
		&(struct git_call){ .dir = dir, .args = args, .output = &output, .may_say_no = may_say_no },
		err);

	buf_chomp(&output);
	*line = status == 0 ? buf_take(&output) : NULL;
	return status < 0 ? -1 : 0;
}

char *git_line(const char *dir, const char *const *args, struct error *err)
{
	char *line;

	read_line(dir, args, false, &line, err);
	return line;
}

int git_optional_line(const char *dir, const char *const *args, char **line, struct error *err)
{
	return read_line(dir, args, true, line, err);
}

bool git_next_attribute(const struct buf *output, size_t *offset, struct git_attribute *attribute)
{
	while ((attribute->path = buf_next_field(output, offset)) &&
	       (attribute->name = buf_next_field(output, offset)) &&
	       (attribute->value = buf_next_field(output, offset)))
		if (!str_equal(attribute->value, "unspecified") &&
		    (!str_equal(attribute->value, "unset") || str_equal(attribute->name, "text")))
			return true;
	return false;
}
