/* The table of the page's calls. */
#include "box/ops/mark_reviewed.h"
#include "box/ops/overview.h"
#include "review.h"

struct web_call {
	const char *name;
	service_function *function;
	enum worker_manner manner;
	const char *fields;
};

/* With the id, a call is refused if the name has passed to another box since the page showed it. */
#define THAT_BOX "box:s box_id?:s"

/* A browser that is loading the page needs the processor more than the files after its first screen do. */
#define PAGE_LOAD_MS 300

static service_function hold_review;

static const struct web_call calls[] = {
	{ "about", web_about, WORKER_READS, "" },
	{ "watch", web_watch, WORKER_LINGERS, "patient?:b" },
	{ "status", web_status, WORKER_READS, "box:s" },
	{ "new", web_new, WORKER_CHANGES, "box:s beside?:s prompt?:s agent?:s model?:s" },
	{ "fork", web_new, WORKER_CHANGES, "box:s from:s prompt?:s model?:s" },
	{ "tell", serve_tell, WORKER_CHANGES, THAT_BOX " message:s" },
	{ "stop", serve_stop, WORKER_CHANGES, THAT_BOX },
	{ "destroy", serve_destroy, WORKER_CHANGES, THAT_BOX },
	{ "review", hold_review, WORKER_READS, "box:s view?:o select?:o partial?:b" },
	{ "comments", web_comments, WORKER_READS, THAT_BOX },
	{ "edit_comment", web_edit_comment, WORKER_CHANGES, THAT_BOX " id:s text:s was?:s" },
	{ "delete_comments", web_delete_comments, WORKER_CHANGES, THAT_BOX " ids:S" },
	{ "send_comments", web_send_comments, WORKER_CHANGES, THAT_BOX " ids:S message?:s" },
	{ "apply", web_apply, WORKER_CHANGES,
	  THAT_BOX
	  " shown:s select?:o picks?:a message?:s branch?:s squash?:b no_commit?:b dry_run?:b check?:s "
	  "no_check?:b verify?:b messages?:a" },
	{ "undo", web_undo, WORKER_CHANGES, THAT_BOX },
	{ "sync", web_sync, WORKER_CHANGES, THAT_BOX " resolve?:b" },
	{ "log", web_log, WORKER_LINGERS, "box:s kind:s" },
	{ "allow", web_allow, WORKER_CHANGES, THAT_BOX " hosts:S" },
	{ "deny", web_deny, WORKER_CHANGES, THAT_BOX " hosts:S" },
	{ "rules", web_rules, WORKER_READS, "box:s" },
	{ "set", web_set, WORKER_CHANGES, THAT_BOX " changes:a" },
};

static const struct review_call {
	const char *name;
	review_function *function; /* NULL for the last */
	const char *fields;
} review_calls[] = {
	{ "list", review_describe, "review:s" },
	{ "hunks", review_hunks, "review:s files:S" },
	{ "lines", review_lines, "review:s file:s side:s from:i count:i" },
	{ "image", review_image, "review:s file:s side:s" },
	{ "viewed", review_viewed, "review:s files:S viewed:b" },
	{ "reviewed", review_reviewed, "review:s files:S" },
	{ "comment", review_comment, "review:s file:s side:s line:i end_line?:i text:s" },
	{ "close", NULL, "review:s" },
};

static const struct web_call *find_call(const char *name)
{
	array_each (call, calls, COUNT(calls))
		if (str_equal(call->name, name))
			return call;
	return NULL;
}

static const struct review_call *find_review_call(const char *name)
{
	array_each (call, review_calls, COUNT(review_calls))
		if (str_equal(call->name, name))
			return call;
	return NULL;
}

/* Returns false once there is nothing more to answer. */
static bool answer_next(struct session *session, struct held_review *review)
{
	cleanup_json json_t *heard = worker_hear(), *result = json_object();
	const struct review_call *known = find_review_call(json_string_value(json_object_get(heard, "call")));
	const struct call call = { session, NULL, json_object_get(heard, "request"), result,
				   review->box->name };
	struct error err = { 0 };

	if (!known || !known->function)
		return false;
	web_finish(known->function(&call, review, &err), result, &err);
	return true;
}

/* Returns 1 if it is still true of the box once the page asks for it, and 0 if it has to be opened again. */
static int open_review_ahead(const struct call *call, struct held_review *review, struct error *err)
{
	bool made = review_open(call, review, err) == 0;

	for (size_t i = 0; made && i < review->count && !worker_is_addressed(i ? 0 : PAGE_LOAD_MS); i++)
		made = review_count_file(review, &review->files[i], err) == 0;
	cleanup_json json_t *asked = worker_hear();
	cleanup_box struct box *box = NULL;
	uint64_t stamp = 0;

	if (!asked)
		return error_set(err, "the page never asked for this review");
	if (made && op_look_up(call->session, call->box, &box, &stamp, err) == 0 && stamp == review->stamp)
		return 1;
	held_review_free(review);
	*review = (struct held_review){ 0 };
	*err = (struct error){ 0 };
	session_mean(call->session, NULL, NULL);
	return 0;
}

/* The result that it ends with is that of "close". */
static int hold_review(const struct call *call, struct error *err)
{
	cleanup_held_review struct held_review review = { 0 };
	int ready = call_flag(call, "ahead") ? open_review_ahead(call, &review, err) : 0;

	if (ready < 0 || (!ready && review_open(call, &review, err) < 0) ||
	    review_describe(call, &review, err) < 0)
		return -1;
	if (op_mark_reviewed(call->session,
			     &(struct mark_request){ .review = &review.result, .look = LOOK_GLANCE },
			     err) < 0)
		notice_warn("cannot note what you have reviewed: %s", err->message);
	web_finish(0, call->result, err);
	json_object_clear(call->result);
	while (answer_next(call->session, &review))
		continue;
	return 0;
}

struct order {
	const struct web_call *known;
	json_t *request;
	const char *review;
};

static int carry_out(struct session *session, void *context, json_t *result, struct error *err)
{
	const struct order *order = context;
	struct call call = { session, NULL, order->request, result, NULL };

	call.box = call_text(&call, "box");
	if (call_text(&call, "box_id"))
		session_mean(session, call.box, call_text(&call, "box_id"));
	if (order->review)
		call_answer(&call, "{s:s}", "review", order->review);
	web_attend(session);
	web_finish(order->known->function(&call, err), result, err);
	return WORKER_REPORTED;
}

int web_check(const char *name, const json_t *request, struct error *err)
{
	const struct web_call *call = find_call(name);
	const struct review_call *of_review = find_review_call(name);

	if (!call && !of_review)
		return error_usage(err, "there is no call named '%.64s'", name);
	return web_check_fields(request, call ? call->fields : of_review->fields, err);
}

bool web_is_of_review(const char *name)
{
	return find_review_call(name) != NULL;
}

int web_start(struct worker **worker, const char *name, json_t *request, const char *review,
	      struct error *err)
{
	struct order order = { find_call(name), request, review };

	if (!order.known)
		return error_usage(err, "there is no call named '%.64s'", name);
	return worker_start(worker, order.known->manner, carry_out, &order, err);
}
