/* A box's system, which is part of each of its states, and the mark that it has used subordinate ids. */
#include "box/system.h"

#include <fcntl.h>
#include <string.h>

#include "box/fs.h"
#include "instant.h"
#include "state.h"

char *workspace_system_dir(const struct box *box, const struct state *state)
{
	cleanup_free char *dir = box_state_dir(box, state);

	return path_join(dir, SYSTEM_DIR);
}

char *system_file(const struct box *box, const struct state *state, const char *name)
{
	cleanup_free char *dir = workspace_system_dir(box, state);

	return path_join(dir, name);
}

/* Files of an earlier range would belong to nobody in the box, and could not even be removed. */
int workspace_use_subids(const struct box *box, struct error *err)
{
	cleanup_free char *mark = path_join(box->dir, MARK_SUBIDS);
	cleanup_buf struct buf earlier = { 0 };
	struct subids ids;

	if (subids_find(&ids, err) < 0)
		return error_wrap(err, "'%s' cannot have --root", box->name);
	cleanup_free char *ranges = xformat("%u %u", ids.users.first, ids.groups.first);

	subids_need();
	if (fs_read_file(AT_FDCWD, mark, &earlier, &(struct error){ 0 }) < 0)
		return fs_save_file(mark, ranges, strlen(ranges), 0600, err);
	if (str_equal(buf_text(&earlier), ranges))
		return 0;
	error_set(
		err,
		"'%s' has files of the subordinate user and group ids from %s on, and yours now start at %s",
		box->name, buf_text(&earlier), ranges);
	return error_hint(err, "Put the earlier ranges first in /etc/subuid and /etc/subgid.");
}

int system_prepare_copy(const struct draft *draft, const struct box *owner, const struct state *state,
			const struct state *like, struct mirrors *mirrors, struct error *err)
{
	const struct box *box = draft->box;
	cleanup_free char *from = system_file(owner, state, SYSTEM_KEPT);
	bool is_checkpoint = str_equal(state->id, box->state.id);

	if (box != owner && fs_exists_in(owner->dir, MARK_SUBIDS) && workspace_use_subids(box, err) < 0)
		return -1;
	if (!fs_exists(from))
		return 0;
	*array_push(mirrors->items, mirrors->count) = (struct mirror){
		.from = mem_take(&from),
		.to = system_file(box, &draft->state, SYSTEM_KEPT),
		.like = like ? system_file(box, like, SYSTEM_KEPT) : NULL,
		.like_stamps = like ? system_file(box, like, SYSTEM_STAMPS) : NULL,
		.stamps = is_checkpoint ? system_file(box, &draft->state, SYSTEM_STAMPS) : NULL,
	};
	return 0;
}

int draft_carry_system(struct draft *draft, struct error *err)
{
	cleanup_free char *from = system_file(draft->box, &draft->box->state, SYSTEM_KEPT);
	cleanup_free char *to = system_file(draft->box, &draft->state, SYSTEM_KEPT);

	if (!fs_exists(from))
		return 0;
	return upper_copy(from, to, err) < 0 ? -1 : draft_sync(draft, err);
}
