/* The messages of the commits that an apply makes, and the list in which a user edits them. */
#pragma once

#include "box/text.h"

#define WORDING_LIMIT (1 << 20) /* of a message that the user or a hook gives */
#define WORDING_REST "rest"
#define WORDING_MERGE "merge"

struct wording {
	char *root; /* the repository's path */
	/* The id of the box's commit; WORDING_REST for the one that holds the uncommitted work, or all of a
	 * squash; "merge N" for the Nth merge that the landing adds. */
	char *commit;
	char *text;
	bool given; /* by the request, so that an earlier list does not take its place */
};

/* In the order of the commits. Starts as { 0 }. */
struct wordings {
	struct wording *items;
	size_t count;
};
#define cleanup_wordings CLEANUP(wordings_free)

void wordings_add(struct wordings *list, const char *root, const char *commit, const char *text);
struct wording *wordings_find(const struct wordings *list, const char *root, const char *commit);
void wordings_free(struct wordings *list);
/* For a message: "commit 1a2b3c4d5e6f", "the new commit in ../lib". The caller frees it. */
char *wording_title(const struct wording *wording, const char *project);

/* As git tidies a message: plain line ends, and no blanks at the end of a line or in excess between. */
char *wording_tidy(const char *text);
/* Gives it the text, tidied, unless only that would tell them apart. Refuses what is no message. */
int wording_replace(struct wording *wording, const char *project, const struct buf *text, struct error *err);
/* A subject, and if need be a body, from what an agent was asked to do. NULL if that has no words. */
char *wording_from_task(const char *task);

/*
 * The list for an editor. Nothing in a message can pass for a separator or a modeline there. What the user
 * has typed in `earlier`, a list that was saved before, takes the place of its message, or becomes a comment.
 */
void wordings_print(const struct wordings *list, const char *project, const char *earlier, struct buf *text);
/* Takes the messages from that list as it was saved. One that was left alone keeps every byte. */
int wordings_read(struct wordings *list, const char *project, const struct buf *text, struct error *err);
