/* Chooses and runs the editor as git would. */
#include "box/editor.h"

#include <signal.h>

#include "box/git.h"
#include "box/term.h"

static void do_nothing(int number)
{
	(void)number;
}

int term_edit_file(const char *project, const char *path, struct error *err)
{
	cleanup_free char *editor = git_line(project, GIT_ARGS("var", "GIT_EDITOR"), err);
	/* Ctrl-C and Ctrl-\ belong to the editor, which would inherit SIG_IGN but not a handler. */
	const struct sigaction deaf = { .sa_handler = do_nothing, .sa_flags = SA_RESTART };
	struct sigaction interrupt, quit;

	if (!editor || !*editor) {
		error_set(err, "git knows of no editor to use");
		return error_hint(err, "Nothing was changed. Set GIT_EDITOR, core.editor or EDITOR.");
	}
	cleanup_free char *script = xformat("%s \"$@\"", editor);

	term_progress_end();
	sigaction(SIGINT, &deaf, &interrupt);
	sigaction(SIGQUIT, &deaf, &quit);
	int status = proc_run(&(struct proc){ .argv = GIT_ARGS("/bin/sh", "-c", script, editor, path),
					      .dir = project,
					      .interactive = true },
			      err);

	sigaction(SIGINT, &interrupt, NULL);
	sigaction(SIGQUIT, &quit, NULL);
	if (status <= 0)
		return status;
	error_set(err, "the editor failed with status %d: %s", status, editor);
	return error_hint(err, "Nothing was changed. GIT_EDITOR, core.editor or EDITOR chooses another.");
}
