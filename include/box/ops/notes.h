/*
 * What the user notes while reading a box's work: comments on lines, and which changes are viewed. They are
 * files in the box's directory, which no box can see, and they go when it is destroyed.
 */
#pragma once

#include "box/json.h"
#include "box/ops/tell.h"

#define MOST_COMMENTS 2000
#define COMMENT_LIMIT (32 << 10)
#define MOST_VIEWED 50000

struct new_comment {
	const char *key; /* the front end's name for the file */
	const char *path, *version, *text; /* `version` may be NULL */
	bool on_old; /* the lines are those of the version before the change */
	int64_t line, end_line; /* from 1; 0 for the whole file */
	struct strv quote;
};

/* At most one of the changes. With none, the comments are only read. */
struct comments_request {
	const char *box;
	const struct new_comment *add;
	const char *edit, *text; /* an id, and its new text */
	const char *was; /* the text that it must still have, or the edit fails with ERROR_STALE; or NULL */
	const struct strv *remove;
	const struct strv *send; /* those that are unsent go to the agent, after `text` unless that is NULL */
};

struct comments_result {
	json_t *comments; /* all, oldest first; src/ui/page/api/types.ts has their fields */
	enum tell_delivery delivery;
};
#define cleanup_comments_result CLEANUP(comments_result_free)

int op_comments(struct session *session, const struct comments_request *request,
		struct comments_result *result, struct error *err);
void comments_result_free(struct comments_result *result);

struct viewed_request {
	const char *box;
	const struct strv *changes; /* names that stand for their content; NULL only to read */
	bool viewed;
};

/* `viewed` gets all that are, sorted. Past MOST_VIEWED, the oldest are forgotten. */
int op_viewed(struct session *session, const struct viewed_request *request, struct strv *viewed,
	      struct error *err);

/* How many of the box's comments the agent has not had. A file of them that cannot be read counts as one. */
size_t comments_unsent(const struct box *box);
