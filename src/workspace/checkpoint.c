/* Saves a box's present, live or idle. */
#include "box/workspace.h"

int draft_present(struct draft *draft, struct store *store, struct box *box, struct error *err)
{
	cleanup_strv struct strv labels = { 0 };
	cleanup_state struct state last = { 0 };

	if (store_checkpoint_labels(store, box, &labels, err) < 0 ||
	    (labels.count && store_load_state(store, box, labels.items[labels.count - 1], &last, err) < 0))
		return -1;
	return draft_copy(draft, store, box, box, &box->state, labels.count ? &last : NULL, err);
}

int checkpoint_save(struct store *store, struct box *box, const char *label, struct error *err)
{
	cleanup_draft struct draft draft = { 0 };

	if (draft_present(&draft, store, box, err) < 0 || draft_record_checkpoint(&draft, label, err) < 0)
		return error_wrap(err, "cannot save '%s'", box->name);
	workspace_log(box, "checkpoint", "%s", label);
	return 0;
}

char *checkpoint_save_next(struct store *store, struct box *box, const char *prefix, struct error *err)
{
	cleanup_strv struct strv labels = { 0 };

	if (store_checkpoint_labels(store, box, &labels, err) < 0)
		return NULL;
	cleanup_free char *label = checkpoint_next_label(&labels, prefix);

	return checkpoint_save(store, box, label, err) < 0 ? NULL : mem_take(&label);
}
