/* A checkpoint is often only a step on the way to what has landed. Its versions of those files are no loss.
 */
#include <string.h>

#include "files.h"

/* Adds "LANDING MODE ID\tPATH" for each version of the state's that has landed. */
static int list_landed(struct store *store, const struct state *state, struct strv *lines, struct error *err)
{
	state_each_root (root, state) {
		cleanup_landed struct landed_list list = { 0 };

		if (ledger_landed(store, root->id, &list, err) < 0)
			return -1;
		array_each (landed, list.items, list.count)
			array_each (row, landed->rows.items, landed->aside ? 0 : landed->rows.count)
				strv_addf(lines, "%s %o %s\t%s/%s", landed->landing, row->version.mode,
					  version_id(&row->version).text, root_path(root), row->path);
	}
	return 0;
}

int superseded_find(struct store *store, const struct box *box, const struct state *checkpoints, size_t count,
		    struct strv *paths, struct error *err)
{
	cleanup_strv struct strv later = { 0 };

	if (list_landed(store, &box->state, &later, err) < 0)
		return -1;
	for (size_t i = count; i-- > 0;) {
		cleanup_strv struct strv own = { 0 };

		if (list_landed(store, &checkpoints[i], &own, err) < 0)
			return -1;
		strv_sort(&own);
		/* What had landed before the checkpoint was made is in its own list too. */
		strv_each (line, &later)
			if (!strv_has_sorted(&own, *line))
				strv_add(&paths[i], strchr(*line, '\t') + 1);
		strv_extend(&later, &own);
		strv_sort(&later);
	}
	return 0;
}
