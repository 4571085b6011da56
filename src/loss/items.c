/* A list of what would be lost, and its words. */
#include <stdlib.h>

#include "box/escape.h"
#include "parts.h"

#define MOST_NAMED 20

struct loss_item *loss_add(struct loss *loss, enum loss_kind kind, const char *name, size_t count)
{
	struct loss_item *item = array_push(loss->items, loss->count);

	*item = (struct loss_item){ .kind = kind, .count = count, .name = xstrdup_or_null(name) };
	return item;
}

void loss_take_caches(struct loss *loss, struct loss *caches)
{
	size_t kept = 0;

	array_each (item, loss->items, loss->count)
		if (item->kind == LOSS_CACHE || item->kind == LOSS_VOLUME)
			*array_push(caches->items, caches->count) = *item;
		else
			loss->items[kept++] = *item;
	loss->count = kept;
}

/* A worktree's files are most often in the home. */
bool loss_needs_home(const struct loss *loss)
{
	array_each (item, loss->items, loss->count)
		if (item->in_home || item->kind == LOSS_WORKTREE)
			return true;
	return false;
}

static char *subject_of(const struct loss_item *item)
{
	cleanup_free char *name = escape_name(item->name ? item->name : "");
	const char *plural = str_plural(item->count);

	switch (item->kind) {
	case LOSS_CHANGES:
		return xformat("%zu change%s that could land", item->count, plural);
	case LOSS_HELD:
		return xformat("%zu held file%s", item->count, plural);
	case LOSS_IGNORED:
		return xformat("%s (ignored only by the box's own rules)", name);
	case LOSS_CACHE:
		return xformat("the cache %s", name);
	case LOSS_VOLUME:
		return xformat("the container volume %s", name);
	case LOSS_STORE:
		return xformat("the new history in %s", name);
	case LOSS_COMMITS:
		return xformat("%zu commit%s", item->count, plural);
	case LOSS_TAKEN_BACK:
		return xformat("the work of %zu commit%s that was later taken back", item->count, plural);
	case LOSS_BRANCH:
		return xformat("the branch %s", name);
	case LOSS_TAG:
		return xformat("the tag %s", name);
	case LOSS_REF:
		return xformat("the ref %s", name);
	case LOSS_STASH:
		return item->count > 1 ? xformat("a stash of %zu entries", item->count) : xstrdup("a stash");
	case LOSS_DETACHED:
		return xformat("the detached commit %s", name);
	case LOSS_WORKTREE:
		return xformat("the git worktree %s", name);
	case LOSS_MESSAGES:
		return xformat("%zu queued message%s", item->count, plural);
	case LOSS_COMMENTS:
		return xformat("%zu unsent comment%s", item->count, plural);
	case LOSS_UNCHECKED:
		break;
	}
	return xformat("work that could not be checked (%s)", item->name);
}

char *loss_item_text(const struct loss_item *item)
{
	cleanup_free char *subject = subject_of(item);
	cleanup_free char *repository = item->repository ? escape_name(item->repository) : NULL;

	return xformat("%s%s%s%s%s", subject, repository ? " in " : "", repository ? repository : "",
		       item->checkpoint ? " in the checkpoint " : "",
		       item->checkpoint ? item->checkpoint : "");
}

char *loss_text(const struct loss *loss)
{
	cleanup_strv struct strv texts = { 0 };

	for (size_t i = 0; i < loss->count && i < MOST_NAMED; i++)
		strv_add_owned(&texts, loss_item_text(&loss->items[i]));
	if (loss->count > MOST_NAMED)
		strv_addf(&texts, "and %zu more", loss->count - MOST_NAMED);
	return strv_join(&texts, ", ");
}

void loss_free(struct loss *loss)
{
	array_each (item, loss->items, loss->count) {
		free(item->name);
		free(item->repository);
		free(item->checkpoint);
	}
	free(loss->items);
	*loss = (struct loss){ 0 };
}
