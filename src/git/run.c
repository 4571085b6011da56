#include <errno.h>
#include <signal.h>
#include <string.h>

#include "box/git.h"
#include "box/proc.h"
#include "held.h"
#include "oldest.h"

/* What git exits with for an option that it does not know. */
#define GIT_USAGE_STATUS 129

void git_unset_environment(struct strv *env)
{
	strv_split(
		env,
		"GIT_DIR GIT_WORK_TREE GIT_COMMON_DIR GIT_INDEX_FILE GIT_OBJECT_DIRECTORY GIT_PREFIX GIT_NAMESPACE "
		"GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_GLOB_PATHSPECS GIT_NOGLOB_PATHSPECS GIT_ICASE_PATHSPECS "
		"GIT_LITERAL_PATHSPECS",
		" ");
}

static const char *command_of(const struct git_call *call)
{
	for (const char *const *arg = call->args; *arg; arg++)
		if (**arg != '-' && !strchr(*arg, '='))
			return *arg;
	return "";
}

static int report(const struct git_call *call, int status, struct buf *errors, struct error *err)
{
	const char *name = command_of(call);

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
	if (status == 128 + SIGKILL)
		err->code = ECANCELED;
	return -1;
}

bool git_found_no_repository(const struct error *err)
{
	return strstr(err->message, "not a git repository (or any") != NULL;
}

/* Looked up once: PATH may lead into the project, where a landing could put another. */
static const char *git_program(void)
{
	static char *found;

	if (!found)
		found = proc_which("git");
	return found ? found : "git";
}

int git_check_version(struct error *err)
{
	return oldest_check(git_program(), err);
}

/* These write neither a ref nor the index, so they fire no hook. */
static bool fires_no_hook(const char *command)
{
	static const char *const commands[] = {
		"cat-file",   "diff-tree",    "diff-index",	  "ls-tree",
		"check-attr", "check-ignore", "check-ref-format", "commit-tree",
		"config",     "for-each-ref", "hash-object",	  "ls-files",
		"merge-base", "rev-list",     "rev-parse",	  "symbolic-ref",
		"var",
	};

	array_each (known, commands, COUNT(commands))
		if (str_equal(command, *known))
			return true;
	return false;
}

/*
 * By the time that refs and the index change, the project's scripts may be the box's. core.hooksPath does not
 * reach the hooks that are set in the config, and git runs clean filters on recent files as it writes an
 * index; without them it only marks those files as to be looked at again. Each is switched off by name,
 * with --config-env, as -c cannot take a name that holds "=".
 */
static int switch_off_scripts(const struct git_call *call, struct strv *argv, struct strv *env,
			      struct error *err)
{
	const char *command = command_of(call);
	cleanup_buf struct buf keys = { 0 };
	cleanup_strv struct strv whole_config = { 0 };
	size_t at = 0;

	if (fires_no_hook(command))
		return 0;
	if (call->env)
		strv_extend(&whole_config, call->env);
	strv_add(&whole_config, "GIT_CONFIG");
	if (git_run(
		    &(struct git_call){
			    .dir = call->dir,
			    .args = GIT_ARGS("config", "-z", "--name-only", "--get-regexp",
					     "^(hook\\..*\\.event|filter\\..*\\.(clean|process|required))$"),
			    .env = &whole_config,
			    .output = &keys,
			    .may_say_no = true },
		    err) < 0)
		return -1;
	for (const char *key; (key = buf_next_field(&keys, &at));)
		if (str_starts(key, "hook."))
			strv_addf(argv, "--config-env=%.*s.enabled=BOX_GIT_OFF",
				  (int)(strrchr(key, '.') - key), key);
		else if (str_equal(command, "update-index") || str_equal(command, "add"))
			strv_addf(argv, "--config-env=%s=BOX_GIT_OFF", key);
	/* Empty is both false and no command. */
	strv_add(env, "BOX_GIT_OFF=");
	return 0;
}

static _Atomic unsigned long fleeting_answers;

unsigned long git_fleeting_answers(void)
{
	return fleeting_answers;
}

static bool reads_no_files(const struct git_call *call)
{
	static const char *const commands[] = { "cat-file",   "config",	  "log",
						"merge-base", "rev-list", "rev-parse" };

	array_each (known, commands, COUNT(commands))
		if (str_equal(command_of(call), *known))
			return true;
	return call->has_own_files;
}

bool git_config_may_name_rules(const char *text)
{
	return strcasestr(text, "excludesfile") || strcasestr(text, "attributesfile") ||
	       strcasestr(text, "include");
}

static int prepare(const struct git_call *call, struct strv *argv, struct strv *env, struct error *err)
{
	fleeting_answers += !reads_no_files(call);
	strv_add(argv, git_program());
	/* Empty, as an older git takes "false" for a program to look for on PATH. */
	strv_split(argv, "-c core.fsmonitor= -c gc.auto=0 -c maintenance.auto=false -c core.fsync=all", " ");
	/* rev-parse runs no hook, and is how we ask where they are. */
	if (!str_equal(call->args[0], "rev-parse"))
		strv_split(argv, "-c core.hooksPath=/dev/null", " ");
	if (switch_off_scripts(call, argv, env, err) < 0)
		return -1;
	if (call->dir) {
		strv_add(argv, "-C");
		strv_add(argv, call->dir);
	}
	for (const char *const *arg = call->args; *arg; arg++)
		strv_add(argv, *arg);
	if (call->more_args)
		strv_extend(argv, call->more_args);
	git_unset_environment(env);
	strv_split(env, "LANGUAGE=en GIT_OPTIONAL_LOCKS=0", " ");
	if (call->env)
		strv_extend(env, call->env);
	return 0;
}

int git_start(const struct git_call *call, struct proc_partner *git, struct error *err)
{
	cleanup_strv struct strv argv = { 0 }, env = { 0 };

	if (prepare(call, &argv, &env, err) < 0)
		return -1;
	return proc_partner_start(&(struct proc){ .argv = (const char *const *)argv.items, .env = &env }, git,
				  err);
}

void git_quote_path(struct buf *out, const char *path)
{
	buf_puts(out, "\"");
	for (const unsigned char *at = (const unsigned char *)path; *at; at++)
		buf_printf(out, *at < ' ' || *at == '"' || *at == '\\' ? "\\%03o" : "%c", *at);
	buf_puts(out, "\"");
}

static bool may_be_held(const struct git_call *call, const struct buf *output)
{
	return !call->input && !output->length &&
	       (str_equal(call->args[0], "config") || str_starts(call->args[0], "rev-") ||
		(str_equal(call->args[0], "symbolic-ref") && str_equal(call->args[1], "-q")));
}

void git_ask_early(const struct git_call *call)
{
	cleanup_strv struct strv argv = { 0 }, env = { 0 };

	if (may_be_held(call, &(struct buf){ 0 }) && prepare(call, &argv, &env, &(struct error){ 0 }) == 0)
		held_ask_early(&argv, &env);
}

int git_run(const struct git_call *call, struct error *err)
{
	cleanup_strv struct strv argv = { 0 }, env = { 0 };
	cleanup_buf struct buf errors = { 0 }, unwanted = { 0 };
	struct buf *output = call->output ? call->output : &unwanted;
	bool is_question = may_be_held(call, output);

	if (prepare(call, &argv, &env, err) < 0)
		return -1;
	int status = is_question ? held_recall(&argv, &env, output, &errors) : -1;

	if (status < 0) {
		const struct proc git = { .argv = (const char *const *)argv.items,
					  .env = &env,
					  .input = call->input,
					  .sequel = call->sequel,
					  .output = output,
					  .errors = &errors,
					  .keep_fd = call->lock };

		/* Work on a repository starts with a rev-parse, so that is where the version is checked. */
		if (str_equal(call->args[0], "rev-parse") && !call->lock)
			status = oldest_run_and_check(&git, err);
		else
			status = proc_run(&git, err);
		if (status < 0 || status > 128)
			fleeting_answers++;
		else if (is_question)
			held_keep(&argv, &env, status, output, &errors);
	}
	if (status < 0)
		return err->code == ENOENT ? error_hint(err, "Install git.") : -1;
	if (status == GIT_USAGE_STATUS && git_check_version(err) < 0)
		return -1;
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

int git_common_ancestor(const char *dir, const char *id, const struct strv *others, char **base,
			struct error *err)
{
	cleanup_buf struct buf output = { 0 };
	const struct git_call call = { .dir = dir,
				       .args = GIT_ARGS("merge-base", "--end-of-options", id),
				       .more_args = others,
				       .output = &output,
				       .may_say_no = true };

	if (others->count && git_run(&call, err) < 0)
		return -1;
	buf_chomp(&output);
	*base = output.length ? buf_take(&output) : NULL;
	return 0;
}
