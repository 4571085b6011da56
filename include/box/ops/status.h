/* All that there is to say of one box. */
#pragma once

#include "box/limits.h"
#include "box/ops/list.h"
#include "box/ports.h"

struct status_request {
	const char *box;
};

struct status_result {
	struct box_summary summary;
	struct change_sets sets;
	struct strv checkpoints, hidden, skipped;
	struct strv saved_turns; /* those of `checkpoints` that were made after a turn */
	struct strv unmatched; /* those of `hidden` where nothing is */
	struct port_set unpublished; /* that the box listens on now */
	long long *behind; /* commits, for each root; -1 if that cannot be told */
	struct limits_use use;
	uint64_t own_bytes, shared_bytes;
};
#define cleanup_status_result CLEANUP(status_result_free)

int op_status(struct session *session, const struct status_request *request, struct status_result *result,
	      struct error *err);
void status_result_free(struct status_result *result);
