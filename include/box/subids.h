/* The user's subordinate ids, which stand for every account in a --root box but the user's own. */
#pragma once

#include <sys/types.h>

#include "box/text.h"

/* A box has the ids below this, and the user's own. */
#define SUBIDS_COUNT 65536

/* One kind of id: users or groups. */
struct id_range {
	unsigned own, first;
};

struct subids {
	struct id_range users, groups;
};

/* Fails with what the host lacks, and with how to get it as the hint. */
int subids_find(struct subids *ids, struct error *err);
/* The first range of `name` or `uid` in the text of /etc/subuid that is large enough. */
bool subids_parse(const char *table, const char *name, uid_t uid, unsigned *first);
/* In the new user namespace of the child `pid`, maps the user's ids and the subordinate ones to themselves.
 */
int subids_map(const struct subids *ids, pid_t pid, struct error *err);
/* Does that for a child that does nothing else. */
int subids_try(const struct subids *ids, struct error *err);

/* Whether this id of the host is one of a box's. */
bool id_is_mapped(struct id_range range, unsigned id);
/* From an id in a box to the host's, and back. One that a box cannot have becomes root's. */
unsigned id_on_host(struct id_range range, unsigned id);
unsigned id_in_box(struct id_range range, unsigned id);

/*
 * To map them takes two programs, so that is done only once this process has met a box that may own such
 * files. From then on, proc_call_as_owner and each new sandbox have them.
 */
void subids_need(void);
bool subids_are_needed(void);
/* Adds a hint to a refusal that the files' owner has met, as the ids may have gone or changed. Returns -1. */
int subids_explain(struct error *err);

/* As fs_remove_tree, for a tree that may hold files of these ids. */
int subids_remove_tree(const char *path, struct error *err);
/*
 * Makes the user the owner of all below `path` that has one of these ids and has changed at or after `since`.
 * It follows no link, stays on one file system, and leaves out the `spared` paths.
 */
int subids_take_back(const char *path, const struct strv *spared, time_t since, size_t *count,
		     struct error *err);
