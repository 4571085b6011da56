/* Agents are often installed in the home or under /opt, which an empty home and --strict leave out. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/proc.h"
#include "plan.h"

static char *find_program(const struct agent *agent, const char *name)
{
	cleanup_free char *path = strchr("/~$", *name) ? agent_path(agent, name) : proc_which(name);

	return path ? realpath(path, NULL) : NULL;
}

/* The program that the first line of a script names, looking through `env`; or NULL. */
static char *interpreter_of(const struct agent *agent, const char *script)
{
	cleanup_close int fd = open(script, O_RDONLY | O_CLOEXEC);
	cleanup_strv struct strv words = { 0 };
	char line[256] = "";

	if (fd < 0 || read(fd, line, sizeof(line) - 1) < 0 || !str_starts(line, "#!"))
		return NULL;
	line[strcspn(line, "\n")] = '\0';
	strv_split(&words, line + 2, " \t");
	strv_each (word, &words)
		if (!str_equal(path_base(*word), "env") && **word != '-' && !strchr(*word, '='))
			return find_program(agent, *word);
	return NULL;
}

/* The least that a program needs: its packages, its runtime's own prefix, or else just its file. */
static char *installation_of(const char *program, const char *home)
{
	const char *packages = strstr(program, "/node_modules/");

	if (packages)
		return xstrndup(program, (size_t)(packages - program) + strlen("/node_modules"));
	cleanup_free char *bin = path_dir(program);
	cleanup_free char *prefix = path_dir(bin), *local = path_join(home, ".local");
	bool is_runtime = fs_exists_in(prefix, "pyvenv.cfg") ||
			  (fs_exists_in(prefix, "lib") && fs_exists_in(prefix, "include"));

	if (str_equal(path_base(bin), "bin") && is_runtime && !path_below(local, prefix))
		return mem_take(&prefix);
	return xstrdup(program);
}

/* Returns whether it had to. */
static bool show(const struct agent_request *request, const char *program, struct agent_plan *plan)
{
	struct error ignored;
	cleanup_free char *home = fs_home(&ignored);

	if (!program || !home || (request->project && path_below(program, request->project)))
		return false;
	bool visible = path_below(program, home) ? request->options->home == HOME_OVERLAY
						 : !request->options->strict || path_below(program, "/usr");

	if (visible)
		return false;
	cleanup_free char *installation = installation_of(program, home);

	agent_add_bind(plan, installation, installation, false);
	return true;
}

void agent_add_install(const struct agent_request *request, struct agent_plan *plan)
{
	char **name = &plan->argv.items[0];

	if (strchr("~$", **name)) {
		cleanup_free char *written = *name;

		*name = agent_path(request->agent, written);
	}
	if (request->options->home == HOME_OVERLAY && !request->options->strict)
		return;
	char *program = find_program(request->agent, *name);

	if (!program)
		return;
	cleanup_free char *interpreter = interpreter_of(request->agent, program);

	/* The links that lead to it are not shown, so it is run by its real name. */
	free(*name);
	*name = program;
	show(request, program, plan);
	if (show(request, interpreter, plan)) {
		cleanup_free char *bin = path_dir(interpreter);

		strv_addf(&plan->env, "PATH=%s:%s", bin, getenv("PATH") ? getenv("PATH") : "/usr/bin:/bin");
	}
}
