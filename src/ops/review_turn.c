#include "review_turn.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>

#include "box/fs.h"
#include "box/saved_turns.h"

int turn_choose(struct store *store, struct box *box, int64_t number, char **against, struct error *err)
{
	cleanup_saved_turn struct saved_turn turn = { 0 };

	if (number < 1)
		return error_usage(err, "turns are numbered from 1");
	if (store_load_turn(store, box, number, &turn, err) < 0)
		return -1;
	if (!turn.ended) {
		error_set(err, "turn %" PRId64 " of '%s' has not ended", number, box->name);
		return error_hint(
			err,
			"To see what it has changed so far: box diff %s -u --against @before-turn-%" PRId64,
			box->name, number);
	}
	if (str_equal(turn.before, turn.after))
		notice_info("Turn %" PRId64 " of '%s' changed nothing.", number, box->name);
	/* Without a checkpoint at either end, the present against itself says the same. */
	if (!turn.after) {
		*against = xstrdup(box->name);
		return 0;
	}
	*against = turn.before ? xformat("%s@%s", box->name, turn.before) : NULL;
	state_free(&box->state);
	return store_load_state(store, box, turn.after, &box->state, err);
}

/* Checkpoints share the files that did not change between them. */
static bool is_shared(int before, int after, const char *path)
{
	struct stat old, new;

	return fs_stat_beneath(before, path, &old) == 0 && fs_stat_beneath(after, path, &new) == 0 &&
	       (old.st_ino == new.st_ino || (!S_ISREG(old.st_mode) && old.st_mode == new.st_mode));
}

int turn_narrow(struct scans *scans, struct store *store, const struct box *box, const char *against,
		struct error *err)
{
	cleanup_state struct state before = { 0 };

	if (!against)
		return 0;
	const char *at = strchr(against, '@');

	if (store_load_state(store, box, at ? at + 1 : NULL, &before, err) < 0)
		return -1;
	scans_each (one, scans) {
		const struct root *root = state_find_root(&before, root_path(one->root));
		cleanup_trees struct sandbox_trees trees = { 0 };

		if (!root)
			continue;
		if (workspace_root_trees(store, box, &before, root, &trees, err) < 0)
			return -1;
		cleanup_close int upper = open(trees.items->upper, O_PATH | O_DIRECTORY | O_CLOEXEC);

		array_each (change, one->scan.set.changes, one->scan.set.count)
			if (change->rule && !change->loaded &&
			    is_shared(upper, one->scan.upper.root, change->path))
				change->gone = true;
		change_set_settle(&one->scan.set);
	}
	return 0;
}
