/* What the operations share. */
#pragma once

#include "box/ops/session.h"

/* Opens session->store if it is not open yet, and finishes whatever a crashed command left. */
int session_need_store(struct session *session, struct error *err);
/* For an operation that opens the database in a way of its own. */
int session_close_store(struct session *session, struct error *err);
/* `name`, or if it is NULL the name of the current project's only box. The caller frees it. */
char *session_box_name(struct session *session, const char *name, struct error *err);
/* The names of the boxes that were made from the current project, and do not just have it --with them. */
int session_project_boxes(struct session *session, struct strv *names, struct error *err);
/* Finds the box in that way, and loads it with its lock held. */
int session_lock_box(struct session *session, const char *name, enum lock_mode mode, struct box **box,
		     struct error *err);
/* The same without the lock, for what must not wait for it. */
int session_load_box(struct session *session, const char *name, struct box **box, struct error *err);
/* session_lock_box, for an operation that works in the box: a client's box then stops being its own. */
int session_work_in(struct session *session, const char *name, enum lock_mode mode, struct box **box,
		    struct error *err);

/* For a box that is loaded again after a wait: fails unless it is still the one with that id. */
int box_check_same(const struct box *box, const char *id, struct error *err);

/* For an operation that gets at a box in another way than those: whether a client may use it. */
int session_admit(const struct session *session, const struct box *box, struct error *err);
/* Whether it may fork the box, and so get its options. */
int session_admit_fork(const struct session *session, const struct box *box, struct error *err);
/* Whether it may destroy the box by force. */
int session_admit_loss(const struct session *session, const struct box *box, struct error *err);
/* Makes a box that is about to be recorded the client's own, if there is a client. */
int session_mark_made(const struct session *session, const struct box *box, struct error *err);
/* Runs the post-new hook. */
void session_set_up(const struct session *session, const struct box *box);
/* Makes a client's box the user's, unless the session is that client's. The box must be locked. */
int session_take_over(const struct session *session, const struct box *box, struct error *err);

bool session_can_ask(const struct session *session);
/* Returns an answer, or -1. With nobody to ask, the answer is no. */
int session_ask(struct session *session, const struct question *question, struct error *err);
/* Stops a live box if `force` is set or the user agrees; otherwise refuses in the name of `command`. */
int session_need_idle(struct session *session, const struct box *box, const char *command, bool force,
		      struct error *err);
