#include "box/box_json.h"

#include "box/git.h"
#include "box/limits.h"
#include "box/show.h"

static json_t *turns_json(const struct turns_view *turns)
{
	return json_pack("{s:o, s:o, s:o, s:I, s:I, s:o, s:o}", "activity",
			 json_text(activity_name(turns->activity)), "task", json_text(turns->task), "answer",
			 json_text(turns->answer), "turns", (json_int_t)turns->count, "queued",
			 (json_int_t)turns->queued, "question", json_text(turns->question), "model",
			 json_text(turns->model));
}

json_t *box_json(const struct box_summary *summary)
{
	const struct box *box = summary->box;
	cleanup_free char *run_dir = box_run_dir(box);
	const struct tally *tally = &summary->tally;
	json_t *unlanded = !summary->reviewed
				   ? json_null()
				   : json_pack("{s:I, s:I, s:I}", "commits", (json_int_t)tally->commits,
					       "files", (json_int_t)tally->landing, "held",
					       (json_int_t)tally->held + (json_int_t)tally->never);

	json_t *object =
		json_pack("{s:s, s:s, s:o, s:s, s:o, s:o, s:o, s:o}", "name", box->name, "id", box->id,
			  "project", json_text(box->project), "state", summary->live ? "live" : "idle",
			  "created", json_time(box->created), "exit_status",
			  summary->exit_status < 0 ? json_null() : json_integer(summary->exit_status),
			  "ports", json_texts(&summary->ports), "unlanded", unlanded);

	json_object_update_new(object, turns_json(&summary->turns));
	json_object_set_new(object, "limits", limits_json(&box->options, run_dir));
	return object;
}

static json_t *snapshot_json(const struct root *root, long long behind)
{
	return json_pack("{s:o, s:o, s:o}", "head", json_text(root->head), "branch",
			 json_text(root->branch ? ref_display_name(root->branch) : NULL), "behind",
			 behind < 0 ? json_null() : json_integer(behind));
}

static json_t *ports_json(const struct port_set *ports)
{
	json_t *list = json_array();

	for (unsigned port = 0; (port = port_set_next(ports, port));)
		json_array_append_new(list, json_integer(port));
	return list;
}

json_t *status_json(const struct status_result *status)
{
	const struct box *box = status->summary.box;
	const struct options *options = &box->options;
	json_t *object = box_json(&status->summary);
	json_t *protections = json_pack(
		"{s:s, s:s, s:b, s:b, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "home",
		options->home == HOME_EMPTY ? "empty" : "overlay", "net", options_net_name(options->net),
		"strict", options->strict, "audit", options->audit, "allow", json_texts(&options->allow),
		"deny", json_texts(&options->deny), "host_ports", json_texts(&options->host_port), "ro",
		json_texts(&options->ro), "rw", json_texts(&options->rw), "hidden",
		json_texts(&status->hidden), "unmatched", json_texts(&status->unmatched), "shown",
		json_texts(&options->show), "skipped", json_texts(&status->skipped));

	json_object_set_new(protections, "root", json_boolean(options->root));
	json_object_set_new(protections, "deny_exec", json_texts(&options->deny_exec));
	json_object_set_new(protections, "allow_exec", json_texts(&options->allow_exec));
	json_object_set_new(object, "unpublished_ports", ports_json(&status->unpublished));
	json_object_update_new(object, show_all_json(&status->sets));
	for (size_t i = 0; i < box->state.root_count; i++)
		json_object_update_new(json_array_get(json_object_get(object, "roots"), i),
				       snapshot_json(&box->state.roots[i], status->behind[i]));
	json_object_update_new(object, snapshot_json(box->state.roots, *status->behind));
	json_object_update_new(object,
			       json_pack("{s:o, s:o, s:o, s:I, s:I}", "agent", json_text(options->agent),
					 "checkpoints", json_texts(&status->checkpoints), "protections",
					 protections, "disk_bytes", (json_int_t)status->own_bytes,
					 "snapshot_bytes", (json_int_t)status->shared_bytes));
	return object;
}
