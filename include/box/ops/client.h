/*
 * A session that acts for a program, such as an outer agent, and not for the user. docs/mcp.md has the rules.
 *
 * A box that such a client makes is its own, until anybody else works in it. From then on it is the user's,
 * and the client may only read it. Every operation checks this when it loads a box.
 */
#pragma once

#include "box/ops/session.h"

struct client {
	const char *id; /* on one line. Sessions with the same one are the same client. */
	const char *project; /* the boxes of any other are out of its reach */
	bool all_boxes; /* it may use the user's boxes too, though never so that work is lost */
	bool changes; /* this session is for more than reading */
};

struct admit_request {
	const char *box;
	bool preserve; /* the client is about to be let loose on the box's files */
};

/*
 * Fails unless the session may use the box. With `preserve`, a box that is not the client's own gets a
 * checkpoint, which a notice names. It has no result.
 */
int op_admit(struct session *session, const struct admit_request *request, struct error *err);
/* Whether the box is the client's own. False for the user's session. */
bool session_owns(const struct session *session, const struct box *box);
