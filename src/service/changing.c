/* The requests that make, drive and remove boxes. */
#include <stdlib.h>
#include <unistd.h>

#include "box/ops/checkpoint.h"
#include "box/ops/destroy.h"
#include "box/ops/new.h"
#include "box/ops/restore.h"
#include "box/ops/run.h"
#include "box/ops/stop.h"
#include "box/ops/tell.h"
#include "operations.h"

/* A fork has its origin's options, so its agent stays, and there is no config to take anything back from. */
static bool suits_fork(const struct option_change *change)
{
	return !str_equal(change->name, "agent") && !str_equal(change->name, "unset") &&
	       !option_change_key(change)->exclusive;
}

static int make(const struct call *call, struct error *err)
{
	const char *from = call_text(call, "from"), *agent = call_text(call, "agent");
	cleanup_new_result struct new_result made = { 0 };
	struct new_request request = {
		.name = call->box,
		.dir = from ? NULL : call->scope->project,
		.from = from,
		.model = call_text(call, "model"),
		.prompt = call_text(call, "prompt"),
	};
	struct option_changes *changes = &request.changes;

	array_each (change, call->scope->changes.items, call->scope->changes.count)
		if (!from || suits_fork(change))
			*array_push(changes->items, changes->count) = *change;
	if (agent)
		*array_push(changes->items, changes->count) = (struct option_change){ "agent", agent };
	int status = op_new(call->session, &request, &made, err);

	free(changes->items);
	return status;
}

static int start_agent(const struct call *call, struct error *err)
{
	const struct run_request request = {
		.box = call->box,
		.launch.detach = true,
		.prompt = call_text(call, "prompt"),
	};
	struct run_result result = { 0 };

	if (chdir(call->scope->project) < 0)
		return error_sys(err, "cannot enter the project");
	if (op_run(call->session, &request, &result, err) < 0)
		return -1;
	return result.status ? error_set(err, "it ended with status %d", result.status) : 0;
}

int serve_new(const struct call *call, struct error *err)
{
	bool starts = call_text(call, "prompt") != NULL;

	if (make(call, err) < 0)
		return -1;
	if (starts && start_agent(call, err) < 0)
		return error_wrap(err, "'%s' was made, but its agent did not start", call->box);
	return call_answer(call, "{s:s, s:b}", "box", call->box, "started", starts);
}

const char *delivery_name(enum tell_delivery delivery)
{
	static const char *const deliveries[] = {
		[TELL_STARTED] = "started",
		[TELL_SENT] = "sent",
		[TELL_QUEUED] = "queued",
	};

	return deliveries[delivery];
}

int serve_tell(const struct call *call, struct error *err)
{
	const struct tell_request request = { .box = call->box, .text = call_text(call, "message") };
	cleanup_tell_result struct tell_result result = { 0 };

	if (op_tell(call->session, &request, &result, err) < 0)
		return -1;
	return call_answer(call, "{s:s, s:s}", "box", result.box, "delivery", delivery_name(result.delivery));
}

int serve_run(const struct call *call, struct error *err)
{
	const char *command = call_text(call, "command");
	cleanup_strv struct strv argv = { 0 };
	struct run_result result = { 0 };

	if (!command)
		return error_usage(err, "there is no command to run");
	strv_split(&argv, "/bin/sh -c", " ");
	strv_add(&argv, command);
	const struct run_request request = {
		.box = call->box,
		.launch = { .argv = argv,
			    .io = &(struct sandbox_io){ .streams = { -1, STDOUT_FILENO, STDERR_FILENO } },
			    .timeout = (unsigned)call_number(call, "timeout", 0),
			    .detach = call_flag(call, "detach") },
	};

	if (op_run(call->session, &request, &result, err) < 0)
		return -1;
	return call_answer(call, "{s:s?, s:o}", "box", call->box, "exit_status",
			   request.launch.detach && !result.status ? json_null()
								   : json_integer(result.status));
}

int serve_checkpoint(const struct call *call, struct error *err)
{
	const struct checkpoint_request request = { .box = call->box, .label = call_text(call, "label") };
	cleanup_checkpoint_result struct checkpoint_result result = { 0 };

	if (op_checkpoint(call->session, &request, &result, err) < 0)
		return -1;
	return call_answer(call, "{s:s, s:s}", "box", result.box, "label", result.label);
}

int serve_restore(const struct call *call, struct error *err)
{
	const struct restore_request request = { .box = call->box, .label = call_text(call, "label") };
	cleanup_restore_result struct restore_result result = { 0 };

	if (op_restore(call->session, &request, &result, err) < 0)
		return -1;
	return call_answer(call, "{s:s, s:s}", "box", result.box, "saved_as", result.checkpoint);
}

/* An operation on several boxes tells of a failure in a warning. With one box, that is the request's error.
 */
struct warnings {
	struct listener usual;
	struct error last;
};

static void keep_warning(void *context, const struct notice *notice)
{
	struct warnings *warnings = context;

	if (notice->level != NOTICE_WARNING) {
		warnings->usual.notice(warnings->usual.context, notice);
		return;
	}
	error_set(&warnings->last, "%s", notice->text);
	error_hint(&warnings->last, "%s", notice->hint ? notice->hint : "");
}

static void warnings_start(struct warnings *warnings)
{
	warnings->usual = notice_listen((struct listener){ .notice = keep_warning, .context = warnings });
}

static int warnings_end(const struct call *call, const struct warnings *warnings, int status, bool failed,
			struct error *err)
{
	notice_listen(warnings->usual);
	if (failed)
		*err = warnings->last;
	else if (*warnings->last.message)
		notice_error(&warnings->last);
	return status < 0 || failed ? -1 : call_answer(call, "{s:s?}", "box", call->box);
}

static struct strv only_box(const struct call *call)
{
	struct strv boxes = { 0 };

	strv_add(&boxes, call->box ? call->box : "");
	return boxes;
}

int serve_stop(const struct call *call, struct error *err)
{
	cleanup_strv struct strv boxes = only_box(call);
	struct stop_result result = { 0 };
	struct warnings warnings = { 0 };

	warnings_start(&warnings);
	int status = op_stop(call->session, &(struct stop_request){ .boxes = boxes }, &result, err);

	return warnings_end(call, &warnings, status, result.failures > 0, err);
}

int serve_destroy(const struct call *call, struct error *err)
{
	cleanup_strv struct strv boxes = only_box(call);
	const struct destroy_request request = { .boxes = boxes, .force = call_flag(call, "force") };
	cleanup_destroy_result struct destroy_result result = { 0 };
	struct warnings warnings = { 0 };

	warnings_start(&warnings);
	int status = op_destroy(call->session, &request, &result, err);

	return warnings_end(call, &warnings, status, result.kept.count > 0, err);
}
