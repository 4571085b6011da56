/* Looks at boxes often, and so reviews none: a stamp says when a review might give something new. */
#pragma once

#include "box/ops/list.h"

struct overview_box {
	struct box_summary summary; /* not `reviewed` */
	uint64_t stamp; /* changes with its files, its history, what has landed, and its projects' branches */
	uint64_t log_stamp;

	uint64_t files, signs;
	int64_t next_walk;
};

/* Starts as { 0 }. Given again, it spares the work for boxes that show no sign of change. */
struct overview {
	struct overview_box *boxes; /* sorted by name */
	size_t count;
};
#define cleanup_overview CLEANUP(overview_free)

int op_overview(struct session *session, struct overview *overview, struct error *err);
void overview_free(struct overview *overview);

/* One box as it is recorded, with no lock; and its stamp as of now, unless that is NULL. */
int op_look_up(struct session *session, const char *name, struct box **box, uint64_t *stamp,
	       struct error *err);

/*
 * Fails if a box is set to publish on this port of the host. A page that it has served there may have left a
 * service worker in the browser, which would see all that a later page on that port does.
 */
int op_check_unpublished(struct session *session, uint16_t port, struct error *err);
