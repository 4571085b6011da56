/* The journal of landings. */
#include <stdlib.h>

#include "box/ledger.h"
#include "versions.h"

/* How many applies of a box can be undone, one after the other. */
#define LANDINGS_KEPT 20

/* An apply goes by the id of its first landing. */
#define LANDINGS " FROM landing LEFT JOIN joint ON joint.landing = id "
#define APPLY "ifnull(first, id)"
#define SELECT_LANDING \
	"SELECT id, root, phase, project, git_dir, common_dir, ref, old_head, new_head, old_tip, new_tip" LANDINGS
#define ROOTS_OF_STATE "(SELECT id FROM root WHERE state = ?1)"
#define ROOTS_BESIDE "(SELECT id FROM root WHERE state = (SELECT state FROM root WHERE id = ?1))"

void landing_free(struct landing *landing)
{
	array_each (step, landing->steps, landing->step_count)
		free(step->path);
	free(landing->steps);
	free(landing->project);
	free(landing->git_dir);
	free(landing->common_dir);
	free(landing->ref);
	free(landing->old_head);
	free(landing->new_head);
	free(landing->old_tip);
	free(landing->new_tip);
	free(landing->index_stamp);
	*landing = (struct landing){ 0 };
}

void landings_free(struct landings *landings)
{
	array_each (landing, landings->items, landings->count)
		landing_free(landing);
	free(landings->items);
	*landings = (struct landings){ 0 };
}

int ledger_add_landing(struct store *store, const struct landing *landing, struct error *err)
{
	if (sql_run(store, err, "INSERT INTO landing VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", "ssissssssss",
		    landing->id, landing->root, (int)landing->phase, landing->project, landing->git_dir,
		    landing->common_dir, landing->ref, landing->old_head, landing->new_head, landing->old_tip,
		    landing->new_tip) < 0)
		return -1;
	array_each (step, landing->steps, landing->step_count)
		if (sql_run(store, err, "INSERT INTO step VALUES (?, ?, ?, ?, ?, ?, ?, ?)", "siisisis",
			    landing->id, (int)(step - landing->steps), (int)step->kind, step->path,
			    (int)step->before.mode, version_id(&step->before).text, (int)step->after.mode,
			    version_id(&step->after).text) < 0)
			return -1;
	return 0;
}

int ledger_join_landings(struct store *store, const struct landings *landings, struct error *err)
{
	for (size_t i = 1; i < landings->count; i++)
		if (sql_run(store, err, "INSERT INTO joint VALUES (?, ?)", "ss", landings->items[i].id,
			    landings->items->id) < 0)
			return -1;
	return 0;
}

static int load_steps(struct store *store, struct landing *landing, struct error *err)
{
	cleanup_query sqlite3_stmt *query = sql_query(
		store, err,
		"SELECT kind, path, old_mode, old_id, new_mode, new_id FROM step WHERE landing = ? ORDER BY number",
		"s", landing->id);
	int more;

	while ((more = sql_next(store, query, err)) > 0) {
		struct step *step = array_push(landing->steps, landing->step_count);

		step->kind = (enum step_kind)sqlite3_column_int(query, 0);
		step->path = sql_text(query, 1);
		step->before = column_version(query, 2);
		step->after = column_version(query, 4);
	}
	return more;
}

static int load_landing(struct store *store, sqlite3_stmt *query, struct landing *landing, struct error *err)
{
	char **texts[] = { &landing->project,  &landing->git_dir,  &landing->common_dir, &landing->ref,
			   &landing->old_head, &landing->new_head, &landing->old_tip,	 &landing->new_tip };

	sql_copy(query, 0, landing->id, ID_SIZE);
	sql_copy(query, 1, landing->root, ID_SIZE);
	landing->phase = (enum landing_phase)sqlite3_column_int(query, 2);
	for (size_t i = 0; i < COUNT(texts); i++)
		*texts[i] = sql_text(query, 3 + (int)i);
	return load_steps(store, landing, err);
}

static int load_landings(struct store *store, sqlite3_stmt *query, struct landings *landings,
			 struct error *err)
{
	int more;

	while ((more = sql_next(store, query, err)) > 0)
		if (load_landing(store, query, array_push(landings->items, landings->count), err) < 0)
			return -1;
	return more;
}

int ledger_last_apply(struct store *store, const struct state *state, struct landings *landings,
		      struct error *err)
{
	cleanup_query sqlite3_stmt *query = sql_query(
		store, err,
		SELECT_LANDING "WHERE " APPLY " = (SELECT " APPLY LANDINGS "WHERE root IN " ROOTS_OF_STATE
			       " ORDER BY landing.rowid DESC LIMIT 1) ORDER BY landing.rowid",
		"s", state->id);

	return load_landings(store, query, landings, err);
}

int ledger_unfinished_apply(struct store *store, const char *project, struct landings *landings,
			    struct error *err)
{
	cleanup_query sqlite3_stmt *query =
		sql_query(store, err,
			  SELECT_LANDING "WHERE phase != ?2 AND " APPLY " = (SELECT " APPLY LANDINGS
					 "WHERE project = ?1 AND phase != ?2) ORDER BY landing.rowid",
			  "si", project, LANDING_APPLIED);

	if (load_landings(store, query, landings, err) < 0)
		return -1;
	sql_finish(&query);
	/* By an older copy of the journal, a landing that has long ended would be finished or taken back. */
	return landings->count ? store_check_root(store, landings->items->root, err) : 0;
}

int ledger_unfinished_projects(struct store *store, struct strv *projects, struct error *err)
{
	return sql_texts(store, projects, err,
			 "SELECT min(project)" LANDINGS "WHERE phase != ? GROUP BY " APPLY, "i",
			 LANDING_APPLIED);
}

static int set_phase(struct store *store, const struct landing *landing, enum landing_phase phase,
		     struct error *err)
{
	return sql_run(store, err, "UPDATE landing SET phase = ? WHERE id = ?", "is", (int)phase,
		       landing->id);
}

int ledger_start_undo(struct store *store, struct landing *landing, struct error *err)
{
	landing->phase = LANDING_UNDOING;
	return set_phase(store, landing, landing->phase, err);
}

/* A review is of the whole box, and so ends for all its roots. */
static int forget_review(struct store *store, const struct landing *landing, struct error *err)
{
	if (sql_run(store, err, "DELETE FROM reviewed WHERE root IN " ROOTS_BESIDE, "s", landing->root) < 0)
		return -1;
	return sql_run(store, err, "UPDATE root SET reviewed_branch = NULL WHERE id IN " ROOTS_BESIDE, "s",
		       landing->root);
}

static int settle(struct store *store, const struct landing *landing, bool landed, struct error *err)
{
	bool went_through = landed == (landing->phase == LANDING_APPLYING);

	if ((went_through && forget_review(store, landing, err) < 0) ||
	    (!landed && ledger_take_back(store, landing, err) < 0))
		return -1;
	if (!landed)
		return sql_run(store, err, "DELETE FROM landing WHERE id = ?", "s", landing->id);
	if (set_phase(store, landing, LANDING_APPLIED, err) < 0)
		return -1;
	return sql_run(store, err,
		       "DELETE FROM landing WHERE id IN (SELECT id" LANDINGS "WHERE " APPLY " IN"
		       " (SELECT " APPLY LANDINGS "WHERE root IN " ROOTS_BESIDE
		       "  GROUP BY 1 ORDER BY max(landing.rowid) DESC LIMIT -1 OFFSET ?2))",
		       "si", landing->root, LANDINGS_KEPT);
}

int ledger_settle(struct store *store, const struct landing *landing, bool landed, struct error *err)
{
	return store_begin(store, err) < 0 ? -1 : store_end(store, settle(store, landing, landed, err), err);
}
