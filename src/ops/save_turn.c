#include "box/ops/save_turn.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "box/proc.h"
#include "box/saved_turns.h"
#include "box/workspace.h"
#include "shared.h"

#define INTERVAL_MS 500
#define BURST_MS (40 * INTERVAL_MS)

/* The file has the time until which earlier calls have used up the allowance. It is never worth an error. */
static void keep_pace(const struct box *box)
{
	cleanup_free char *run_dir = box_run_dir(box), *path = path_join(run_dir, "turn-pace");
	cleanup_close int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	int64_t now = proc_now_ms(), used = 0;

	/* One that is further ahead is from before the machine was started. */
	if (pread(file, &used, sizeof(used), 0) != sizeof(used) || used < now || used > now + 2 * BURST_MS)
		used = now;
	used += INTERVAL_MS;
	int64_t wait = used - BURST_MS - now;

	if (pwrite(file, &used, sizeof(used), 0) != sizeof(used) || wait > INTERVAL_MS)
		wait = INTERVAL_MS;
	if (wait > 0)
		usleep((useconds_t)wait * 1000);
}

static int is_still(struct store *store, const struct box *box, const char *label, struct error *err)
{
	cleanup_state struct state checkpoint = { 0 };

	if (label && store_load_state(store, box, label, &checkpoint, err) < 0)
		return -1;
	return workspace_is_unchanged(store, box, label ? &checkpoint : NULL, err);
}

/* The turn and its checkpoint, if `label` names a new one, are recorded together or not at all. */
static int record(struct store *store, struct box *box, const struct saved_turn *turn, const char *label,
		  struct error *err)
{
	cleanup_draft struct draft draft = { 0 };

	if ((label && draft_present(&draft, store, box, err) < 0) || store_begin(store, err) < 0)
		return -1;
	bool added = !label || draft_record_checkpoint_within(&draft, label, err) == 0;
	int dropped = store_end(store, added ? store_save_turn(store, box, turn, err) : -1, err);

	if (dropped > 0)
		sweep_later(store);
	return dropped < 0 ? -1 : 0;
}

/* These two return whether they have made a checkpoint. `base` is the newest of a turn, or NULL. */
static int start_turn(struct store *store, struct box *box, int64_t number, const char *base,
		      struct error *err)
{
	int same = base ? is_still(store, box, base, err) : 0;
	char id[ID_SIZE];

	if (same < 0)
		return -1;
	store_new_id(id);
	cleanup_free char *label = same ? xstrdup(base) : xformat(TURN_START_LABEL "%s", id);
	const struct saved_turn turn = { number, false, label, label };

	return record(store, box, &turn, same ? NULL : label, err) < 0 ? -1 : !same;
}

static int end_turn(struct store *store, struct box *box, int64_t number, char *base, struct error *err)
{
	cleanup_free char *label = xformat(TURN_LABEL "%" PRId64, number);
	int same = is_still(store, box, base, err);
	const struct saved_turn turn = { number, true, base, same ? base : label };

	if (same < 0 || record(store, box, &turn, same ? NULL : label, err) < 0)
		return -1;
	if (!same)
		workspace_log(box, "checkpoint", "turn-%" PRId64, number);
	return !same;
}

static int save(struct store *store, struct box *box, const struct save_turn_request *request,
		int64_t *number, struct error *err)
{
	cleanup_saved_turn struct saved_turn last = { 0 };
	cleanup_free char *run_dir = box_run_dir(box);

	if (store_last_turn(store, box, &last, err) < 0)
		return -1;
	bool under_way = last.number && !last.ended;
	int64_t least = under_way ? last.number : last.number + 1;

	*number = request->number > least ? request->number : least;
	if (request->edge == TURN_ENDS)
		return end_turn(store, box, *number, last.after, err);
	/* In an idle box the turn has yet to begin, whatever was said before. */
	if (under_way && *number == last.number)
		return sandbox_is_live(run_dir) ? 0 : start_turn(store, box, *number, last.after, err);
	if (under_way) {
		if (end_turn(store, box, last.number, last.after, err) < 0)
			return -1;
		saved_turn_free(&last);
		if (store_last_turn(store, box, &last, err) < 0)
			return -1;
	}
	return start_turn(store, box, *number, last.after, err);
}

int op_save_turn(struct session *session, const struct save_turn_request *request,
		 struct save_turn_result *result, struct error *err)
{
	cleanup_box struct box *seen = NULL, *box = NULL;

	if (session_load_box(session, request->box, &seen, err) < 0)
		return -1;
	/* Without the lock, so that a box which floods us does not keep the user out. */
	keep_pace(seen);
	if (session_lock_box(session, seen->name, LOCK_EXCLUSIVE, &box, err) < 0)
		return -1;
	int saved = save(session->store, box, request, &result->number, err);

	result->saved = saved > 0;
	if (saved >= 0)
		return 0;
	return error_wrap(err, "cannot make a checkpoint of '%s' %s turn %" PRId64, box->name,
			  request->edge == TURN_STARTS ? "before" : "after", result->number);
}
