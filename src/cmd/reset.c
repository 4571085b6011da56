#include "box/cmd.h"
#include "box/term.h"
#include "box/workspace.h"

int cmd_reset(const struct args *args, struct error *err)
{
	cleanup_store struct store *store = NULL;
	cleanup_box struct box *box = NULL;
	cleanup_draft struct draft draft = { 0 };
	cleanup_free char *label = NULL;

	if (cmd_open_box(args_word(args, 0), LOCK_EXCLUSIVE, &store, &box, err) < 0 ||
	    cmd_need_idle(args, box, err) < 0)
		return -1;
	store_new_id(box->home);
	if (draft_snapshot(&draft, store, box, err) < 0 ||
	    draft_replace_present(&draft, "reset", ATTEMPTS_KEPT, &label, err) < 0)
		return error_wrap(err, "cannot reset '%s'", box->name);
	workspace_log(box, "reset", "the attempt is kept as %s", label);
	sweep_later(store);
	term_notice("Reset '%s' to the project as it is now. To go back: box restore %s %s", box->name,
		    box->name, label);
	return 0;
}
