/*
 * What every operation starts from. An operation is a function
 *
 *     int op_NAME(struct session *, const struct NAME_request *, struct NAME_result *, struct error *);
 *
 * that takes its own locks, runs its own hooks and asks its own questions. Requests and results are data. A
 * result starts as { 0 }, is freed by the caller, and holds no lock. In a request, a `box` of NULL means the
 * only box of the current directory's project.
 */
#pragma once

#include "box/notice.h"
#include "box/store.h"

enum question_kind {
	QUESTION_STOP_BOX, /* it is live, and the operation needs it idle */
	QUESTION_LOSE_WORK, /* destroying it would lose what `text` names */
	QUESTION_LAND_UNTRACKED, /* whether `paths`, which the box has not added to git, land too */
	QUESTION_LAND_UNSEEN, /* `changes` have not been reviewed as they are; a notice has said how */
	QUESTION_TAKE_MESSAGES, /* the commit-msg hook has rewritten them; a notice has shown how */
};

struct change_sets;

/* A question for a yes or a no. */
struct question {
	enum question_kind kind;
	const char *box;
	const char *text; /* in words; it may hold what a box wrote */
	const struct change_sets *changes; /* what it is about, for a front end to show; or NULL */
	const struct strv *paths; /* some of the first of those, or NULL */
};

enum answer {
	ANSWER_NO,
	ANSWER_YES
};

/* What a front end lends to the operations. */
struct front {
	struct listener listener;
	/* Returns an answer, or -1. NULL if there is nobody to ask: each operation then does what is safe. */
	int (*ask)(void *context, const struct question *question, struct error *err);
	void *context;
	/* Lets the user edit a file, and fails if they give up. NULL if there is no editor. */
	int (*edit)(const char *project, const char *path, struct error *err);
};

struct client;

/* The store is opened by the first operation that needs it. */
struct session {
	struct front front;
	struct store *store;
	struct listener earlier;
	const struct client *client; /* NULL if it is the user who asks: see client.h */
	char *meant_name, *meant_id; /* see session_mean */
};
#define cleanup_session CLEANUP(session_close)

/*
 * Notices go to the front end from now until the session is closed. Each of the process's standard streams
 * that is closed becomes /dev/null, for good.
 */
struct session session_open(const struct front *front);
void session_close(struct session *session);
/* From now on that name means only the box with that id: operations refuse a later box of the same name. NULL
 * ends that. */
void session_mean(struct session *session, const char *name, const char *id);
