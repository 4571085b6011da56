#include "box/cmd.h"
#include "box/term.h"
#include "box/workspace.h"

int cmd_restore(const struct args *args, struct error *err)
{
	const char *name = args->words.count > 1 ? args_word(args, 0) : NULL;
	const char *label = args_word(args, args->words.count - 1);
	cleanup_store struct store *store = NULL;
	cleanup_box struct box *box = NULL;
	cleanup_state struct state saved = { 0 };
	cleanup_draft struct draft draft = { 0 };
	cleanup_free char *kept = NULL;

	if (cmd_open_box(name, LOCK_EXCLUSIVE, &store, &box, err) < 0 ||
	    store_load_state(store, box, label, &saved, err) < 0 || cmd_need_idle(args, box, err) < 0)
		return -1;
	if (draft_copy(&draft, store, box, box, &saved, NULL, err) < 0 ||
	    draft_replace_present(&draft, "restore", 0, &kept, err) < 0)
		return error_wrap(err, "cannot restore '%s'", box->name);
	workspace_log(box, "restore", "%s; what was there is kept as %s", label, kept);
	term_notice("Restored '%s' to %s. To go back: box restore %s %s", box->name, label, box->name, kept);
	return 0;
}
