/* Judges a change set. docs/review.md has the table of verdicts in words. */
#pragma once

#include "box/change_set.h"
#include "box/hostcode.h"

/* The rule that keeps the path from landing, or NULL. */
const struct rule *verdict_judge(const char *path, const struct facts *facts,
				 const struct selection *selection);
const struct rule *verdict_rule(enum fact fact);
/* What would hold it if nothing were released, or NULL. */
const struct rule *change_usual_rule(const struct change *change);
/* Whether its paths choose the change. */
bool selection_has(const struct selection *selection, const struct change *change);
/* Whether --exclude holds the path. */
bool selection_excludes(const struct selection *selection, const char *path);
/* Sets each change's `selected` and `rule`, from its facts and the set's selection. */
void verdicts_assign(struct change_set *set);
/* After that, and with what lands loaded: sets each change's flags. */
int flags_raise(struct change_set *set, const struct host_code *host_code, struct error *err);

/* Puts the target in `target` and returns true if `path` is a link. */
typedef bool link_reader(void *context, const char *path, struct buf *target);
/* Whether a link at `path` would lead out of `project`, or into a .git. */
bool link_leads_out(const char *project, const char *path, const char *target, link_reader *read_link,
		    void *context);
