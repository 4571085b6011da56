/* What the database no longer needs. */
#include "record.h"
#include "sql.h"

int store_collect_contents(struct store *store, struct error *err)
{
	return store_begin(store, err) < 0 ? -1 : store_end(store, contents_collect(&store->db, err), err);
}

int store_collect(struct store *store, struct error *err)
{
	if (store_begin(store, err) < 0)
		return -1;
	bool failed =
		sql_run(store, err,
			"DELETE FROM layer WHERE id NOT IN (SELECT base FROM tree UNION SELECT base FROM cache UNION"
			" SELECT delta FROM tree WHERE delta NOT NULL UNION SELECT delta FROM cache WHERE delta NOT NULL)",
			"") < 0 ||
		contents_collect(&store->db, err) < 0;

	return store_end(store, failed ? -1 : 0, err);
}

/* It asks box by box, since on a full disk a destroyed one still has its rows. */
int store_used_layers(struct store *store, const struct census *census, bool cached, struct strv *ids,
		      struct error *err)
{
	if (cached &&
	    sql_texts(store, ids, err, "SELECT base FROM cache UNION SELECT delta FROM cache", "") < 0)
		return -1;
	array_each (box, census->boxes, census->count)
		if (box->standing != BOX_DESTROYED &&
		    sql_texts(store, ids, err,
			      "WITH own AS (SELECT base, delta FROM tree JOIN root ON root.id = root"
			      " JOIN state ON state.id = state WHERE box = ?)"
			      " SELECT base FROM own UNION SELECT delta FROM own",
			      "s", box->id) < 0)
			return -1;
	strv_sort(ids);
	return 0;
}
