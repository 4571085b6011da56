/* What becomes of a box's home when a draft replaces its present. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/handover.h"
#include "box/homes.h"

static int sync_homes(const struct box *box, struct error *err)
{
	cleanup_close int dir = open(box->dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return dir < 0 || syncfs(dir) < 0 ? error_sys(err, "cannot write %s", box->dir) : 0;
}

int handover_fresh_home(struct handover *handover, struct draft *draft, bool keep_old, struct error *err)
{
	if (keep_old)
		memcpy(handover->kept_home, draft->box->home, ID_SIZE);
	store_new_id(draft->box->home);
	return keep_old ? sync_homes(draft->box, err) : 0;
}

int handover_restore_home(struct handover *handover, struct draft *draft, const struct state *checkpoint,
			  struct error *err)
{
	struct box *box = draft->box;
	char id[ID_SIZE];

	if (store_kept_home(draft->store, checkpoint, id, err) < 0)
		return -1;
	if (!*id)
		return 0;
	memcpy(handover->kept_home, box->home, ID_SIZE);
	store_new_id(box->home);
	cleanup_free char *saved = box_home_dir_of(box, id), *from = sandbox_home_upper(saved);
	cleanup_free char *fresh = box_home_dir(box), *to = sandbox_home_upper(fresh);

	strv_add(&draft->dirs, fresh);
	/* A home in which nothing has run has no directory. */
	if (fs_exists(from) && upper_copy(from, to, err) < 0)
		return -1;
	return sync_homes(box, err);
}
