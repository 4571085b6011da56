/* Stops boxes and removes them, with their checkpoints. Where that would lose work it asks, or refuses. */
#pragma once

#include "box/ops/session.h"

struct destroy_request {
	struct strv boxes; /* none: the only box of the current directory's project */
	bool force; /* lose unlanded work, and pass over unknown names */
	bool all; /* in place of `boxes`, all of the current directory's project */
	/* Of `boxes`, or with none of all, only those that are idle and have nothing to lose. It asks
	 * nothing. */
	bool landed;
};

struct destroy_result {
	struct strv destroyed;
	struct strv kept; /* those that it refused or failed to destroy */
	struct strv spared; /* those that `landed` passed over */
};
#define cleanup_destroy_result CLEANUP(destroy_result_free)

/* One box that stays does not stop the others, and is no error. A notice tells of each as it is dealt with.
 */
int op_destroy(struct session *session, const struct destroy_request *request, struct destroy_result *result,
	       struct error *err);
void destroy_result_free(struct destroy_result *result);
