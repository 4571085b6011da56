/* What an agent's hooks run in a box, as /run/box/report. */
#include <stdio.h>
#include <unistd.h>

#include "box/report.h"

static int usage(void)
{
	fputs("usage: " REPORT_PROGRAM " ready|start|ask|end [CONVERSATION] <TEXT\n"
	      "       " REPORT_PROGRAM " hook <JSON\n"
	      "       " REPORT_PROGRAM " turn [CONVERSATION] -- COMMAND...\n",
	      stderr);
	/* Not STATUS_USAGE: from a hook, agents take that for an order to drop the prompt. */
	return STATUS_FAILED;
}

int main(int argc, char **argv)
{
	const char *verb = argc > 1 ? argv[1] : "";
	enum report_event event = report_event_named(verb);
	int dashes = argc > 2 && str_equal(argv[2], "--") ? 2 : 3, status;
	struct error err = { 0 };

	if (str_equal(verb, "turn") && argc > dashes + 1 && str_equal(argv[dashes], "--"))
		status = report_turn(argv + dashes + 1, dashes == 3 ? argv[2] : NULL, STDOUT_FILENO, &err);
	else if (str_equal(verb, "hook") && argc == 2)
		status = report_hook(STDIN_FILENO, STDOUT_FILENO, &err);
	else if (event != REPORT_NONE && argc <= 3)
		status = report_plain(event, argv[2], STDIN_FILENO, &err);
	else
		return usage();
	if (status >= 0)
		return status;
	fprintf(stderr, "box: %s\n", err.message);
	return err.status ? err.status : STATUS_FAILED;
}
