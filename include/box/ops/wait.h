/* Waits until boxes are idle, or until their agents wait. It holds no lock meanwhile. */
#pragma once

#include "box/ops/session.h"

struct wait_request {
	struct strv boxes; /* none: the only box of the current directory's project */
	bool turn; /* until the agent waits or has ended, with nothing queued; or asks something */
	bool any; /* until that is so of one of them */
	unsigned timeout; /* seconds, or 0 */
};

struct wait_result {
	int status; /* of the first of the boxes whose last command or turn failed, 0, or STATUS_TIMEOUT */
	char *box; /* with `any`, the one; the status is then its own */
	bool timed_out;
};
#define cleanup_wait_result CLEANUP(wait_result_free)

int op_wait(struct session *session, const struct wait_request *request, struct wait_result *result,
	    struct error *err);
void wait_result_free(struct wait_result *result);
