/* Makes a box: from a snapshot of a project, or as a fork of another box. op_run starts a command in it. */
#pragma once

#include "box/ops/session.h"

struct new_request {
	const char *name; /* NULL: named after the project, which a fork cannot be */
	const char *dir; /* in the project; NULL for the git work tree around the current directory */
	const char *from; /* instead of `dir`: the box to fork, as NAME or NAME@LABEL */
	struct option_changes changes; /* on top of the config file, or of the options of `from` */
	const char *model; /* for the agent's turns; or NULL */
	const char *prompt; /* that op_run will be given, so that no box is made if it would be refused; or
			       NULL */
	bool interface; /* that prompt is for the agent's interface */
	bool force; /* stop `from` if it is live, without asking */
};

struct new_result {
	char *box;
};
#define cleanup_new_result CLEANUP(new_result_free)

/* Notices tell of the box and of what is hidden from it, before the post-new hook runs. */
int op_new(struct session *session, const struct new_request *request, struct new_result *result,
	   struct error *err);
void new_result_free(struct new_result *result);
