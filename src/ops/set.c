#include "box/ops/set.h"

#include <stdlib.h>
#include <string.h>

#include "box/launch.h"
#include "box/limits.h"
#include "box/net.h"
#include "box/workspace.h"
#include "rules.h"
#include "shared.h"

static char *describe(const struct option_change *change)
{
	const struct option_key *key = options_find(change->name);
	const char *end = key && key->kind == OPTION_VARIABLES ? "=" : "";

	if (!change->value)
		return xformat("--%s", change->name);
	return xformat("--%s %.*s", change->name, (int)strcspn(change->value, end), change->value);
}

/* What a live box can take up only at its next start: it has no gateway, or no cgroup. */
struct waits {
	bool network, limits[LIMITS];
};

static void add_effect(struct set_result *result, const struct option_change *change,
		       const struct waits *waits)
{
	const struct option_key *key = option_change_key(change);
	enum option_moment moment = key->moment;
	bool has_to_wait = key->kind == OPTION_LIMIT ? waits->limits[limit_find(key->name)] : waits->network;

	/* A root may hold work, so it goes only when that is put aside. */
	if (str_equal(key->name, "with") && str_equal(change->name, "unset"))
		moment = MOMENT_NEXT_RESET;
	*array_push(result->effects, result->count) = (struct set_effect){
		.option = describe(change),
		.moment = moment == MOMENT_NOW && has_to_wait ? MOMENT_NEXT_START : moment,
	};
}

static void report(const struct box *box, const struct option_changes *changes, enum net_mode earlier,
		   struct waits *waits, struct set_result *result)
{
	cleanup_free char *run_dir = box_run_dir(box);
	enum net_mode mode = box->options.net;

	result->box = xstrdup(box->name);
	result->live = sandbox_is_live(run_dir);
	waits->network = result->live && (mode == NET_HOST || !net_has_gateway(run_dir));
	array_each (change, changes->items, changes->count)
		add_effect(result, change, waits);
	if (mode != earlier && !option_changes_have(changes, "net"))
		add_effect(result, &(struct option_change){ "net", options_net_name(mode) }, waits);
}

/* The options are saved with the new roots, so that a failure changes neither. */
static int add_roots(struct session *session, struct box *box, struct error *err)
{
	cleanup_strv struct strv missing = { 0 };
	cleanup_draft struct draft draft = { 0 };

	workspace_missing_roots(box, &box->state, &missing);
	if (!missing.count)
		return 0;
	if (session_need_idle(session, box, "set --with", false, err) < 0 ||
	    draft_extend(&draft, session->store, box, err) < 0 || draft_add_roots(&draft, err) < 0 ||
	    draft_record_roots(&draft, err) < 0)
		return -1;
	strv_each (dir, &missing)
		workspace_log(box, "with", "%s", *dir);
	if (draft.adopted.count)
		notice_info("What the box had done there is now part of 'box diff %s'.", box->name);
	return 0;
}

/* A live box may refuse its limits or its rules, and then it keeps the old ones of both. */
static int save(struct store *store, const struct box *box, const struct limits *earlier, struct waits *waits,
		struct error *err)
{
	cleanup_free char *run_dir = box_run_dir(box);
	const struct limits *limits = &box->options.limits;

	if (!limits_any(limits) && !limits_any(earlier))
		return rules_save(store, box, err);
	if (limits_update(run_dir, limits, waits->limits, err) == 0 && rules_save(store, box, err) == 0)
		return 0;
	limits_update(run_dir, earlier, waits->limits, &(struct error){ 0 });
	return -1;
}

int op_set(struct session *session, const struct set_request *request, struct set_result *result,
	   struct error *err)
{
	const struct option_changes *changes = &request->changes;
	cleanup_box struct box *box = NULL;

	if (!changes->count) {
		error_usage(err, "'box set' needs an option to set");
		return error_hint(err, "'box help set' lists them; 'box status' shows the present ones.");
	}
	if (session_lock_box(session, request->box, LOCK_EXCLUSIVE, &box, err) < 0)
		return -1;
	enum net_mode earlier = box->options.net;
	const struct limits earlier_limits = box->options.limits;
	struct waits waits = { 0 };

	if (option_changes_have(changes, "strict"))
		options_inherit(&box->options);
	if (options_apply(&box->options, changes, err) < 0 || workspace_settle_with(box, err) < 0 ||
	    launch_check(&box->options, err) < 0 ||
	    (option_changes_have(changes, "skip") && workspace_check_skips(box, err) < 0) ||
	    add_roots(session, box, err) < 0 || save(session->store, box, &earlier_limits, &waits, err) < 0)
		return -1;
	report(box, changes, earlier, &waits, result);
	return 0;
}

void set_result_free(struct set_result *result)
{
	array_each (effect, result->effects, result->count)
		free(effect->option);
	free(result->effects);
	free(result->box);
}
