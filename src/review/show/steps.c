/* The work commit by commit, as pairs of versions. */
#include <sys/stat.h>

#include "box/show.h"

struct log {
	const struct change_set *set;
	const struct step_visitor *visitor;
	struct version *shown; /* for each change */
};

/* Git stores a file that has an encoding as UTF-8, so a version from a disk is brought into that form too. */
static int decode(const struct log *log, const struct change *change, struct version *version,
		  struct error *err)
{
	cleanup_buf struct buf text = { 0 };

	if (!change->encoding || !change->loaded || !S_ISREG(version->mode))
		return 0;
	if (version_read_text(log->set->objects, version, change->encoding, &text, err) < 0)
		return -1;
	return objects_put(log->set->objects, GIT_OBJECT_BLOB, text.data, text.length, &version->id, err);
}

static int visit_step(const struct log *log, const struct change *change, const struct version *from,
		      const struct version *to, struct error *err)
{
	const struct file_diff diff = { change->path, change->path, NULL, *from, *to, 0 };

	return log->visitor->file(log->visitor->context, &log->set->changes[change - log->set->changes],
				  &diff, err);
}

/* In a line, each version follows the last that was shown, and so the first follows the baseline. */
static const struct version *version_before(const struct log *log, const struct commit_entry *entry,
					    const struct version *shown)
{
	bool at_hand = !version_has_blob(&entry->before) ||
		       objects_has(log->set->objects, &entry->before.id, GIT_OBJECT_BLOB);

	return !log->set->history.linear && at_hand && !entry->filtered ? &entry->before : shown;
}

/* Of a merge, only what it has from none of its parents. */
static int visit_commit(const struct log *log, const struct commit *commit, struct error *err)
{
	const struct change_set *set = log->set;
	bool started = !set->history.trouble && (!commit->entry_count || commit->parents.count > 1);

	if (started)
		log->visitor->begin(log->visitor->context, commit);
	array_each (entry, commit->entries, commit->entry_count) {
		const struct change *change = entry->viewable ? change_set_find(set, entry->path) : NULL;

		if (!change || (!change->loaded && change->before.mode))
			continue;
		struct version *shown = &log->shown[change - set->changes];
		const struct version from = *version_before(log, entry, shown);

		*shown = commit_entry_shown(entry);
		if (!oid_is_none(&entry->content) && decode(log, change, shown, err) < 0)
			return -1;
		if (entry->inherited || version_equal(&from, shown))
			continue;
		if (!started)
			log->visitor->begin(log->visitor->context, commit);
		started = true;
		if (visit_step(log, change, &from, shown, err) < 0)
			return -1;
	}
	if (started && log->visitor->end_commit)
		log->visitor->end_commit(log->visitor->context);
	return 0;
}

int show_steps(const struct change_set *set, const struct step_visitor *visitor, struct error *err)
{
	cleanup_free struct version *shown = xcalloc(set->count, sizeof(*shown));
	const struct log log = { set, visitor, shown };
	bool started = false;

	for (size_t i = 0; i < set->count; i++) {
		shown[i] = set->changes[i].before;
		if (decode(&log, &set->changes[i], &shown[i], err) < 0)
			return -1;
	}
	array_each (commit, set->history.commits, set->history.count)
		if (visit_commit(&log, commit, err) < 0)
			return -1;
	for (size_t i = 0; i < set->count; i++) {
		const struct change *change = &set->changes[i];
		struct version last = change->after;

		if (!change_lands(change) && !(change->gone && change->loaded))
			continue;
		if (decode(&log, change, &last, err) < 0)
			return -1;
		if (version_equal(&shown[i], &last))
			continue;
		if (!started)
			visitor->begin(visitor->context, NULL);
		started = true;
		if (visit_step(&log, change, &shown[i], &last, err) < 0)
			return -1;
	}
	return 0;
}
