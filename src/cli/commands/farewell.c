/* The last words of a command that has had the user's terminal joined to a box. */
#include "box/proc.h"
#include "box/term.h"
#include "launching.h"

/* The scan needs libgit2, and its failure must not change the agent's status. */
static void say_what_is_next(const char *box)
{
	cleanup_buf struct buf text = { 0 }, errors = { 0 };
	struct error ignored;
	cleanup_free char *program = proc_libexec("box-git", &ignored);
	const char *const argv[] = { program, "status", "--short", box, NULL };
	int status = program ? proc_run(&(struct proc){ .argv = argv, .output = &text, .errors = &errors },
					&ignored)
			     : -1;

	buf_chomp(&text);
	if (status == 0)
		notice_info("The agent has ended. %s", buf_text(&text));
	else
		notice_info("The agent has ended. To see its work: box diff %s", box);
}

void say_farewell(const char *box, const struct sandbox_outcome *outcome)
{
	if (outcome->detached)
		notice_info("Detached; it runs on. To come back: box attach %s", box);
	else if (outcome->interface && !term_quiet())
		say_what_is_next(box);
}
