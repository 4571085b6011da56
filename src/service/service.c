/* The table of operations, and what comes before each in its child. */
#include <unistd.h>

#include "operations.h"

/* What an operation does to the box that its request names. */
enum use {
	USE_MAKES,
	USE_READS,
	USE_CHANGES,
	USE_RISKS, /* whatever is in it may be overwritten */
};

static const struct operation {
	const char *name;
	service_function *function;
	enum worker_manner manner;
	enum use use;
} operations[] = {
	{ "new", serve_new, WORKER_CHANGES, USE_MAKES },
	{ "fork", serve_new, WORKER_CHANGES, USE_MAKES },
	{ "tell", serve_tell, WORKER_CHANGES, USE_RISKS },
	{ "run", serve_run, WORKER_LINGERS, USE_RISKS },
	{ "restore", serve_restore, WORKER_CHANGES, USE_RISKS },
	{ "checkpoint", serve_checkpoint, WORKER_CHANGES, USE_CHANGES },
	{ "stop", serve_stop, WORKER_CHANGES, USE_CHANGES },
	{ "destroy", serve_destroy, WORKER_CHANGES, USE_CHANGES },
	{ "apply", serve_apply, WORKER_CHANGES, USE_CHANGES },
	{ "wait", serve_wait, WORKER_LINGERS, USE_READS },
	{ "list", serve_list, WORKER_READS, USE_READS },
	{ "status", serve_status, WORKER_READS, USE_READS },
	{ "answer", serve_answer, WORKER_READS, USE_READS },
	{ "output", serve_output, WORKER_READS, USE_READS },
	{ "read", serve_read, WORKER_READS, USE_READS },
	{ "diff", serve_diff, WORKER_READS, USE_READS },
};

struct order {
	const struct operation *operation;
	const struct service_scope *scope;
	json_t *request;
};

static int carry_out(struct session *session, void *context, json_t *result, struct error *err)
{
	const struct order *order = context;
	enum use use = order->operation->use;
	struct client client = order->scope->client ? *order->scope->client : (struct client){ 0 };
	struct call call = { session, order->scope, order->request, result, NULL };

	call.box = call_text(&call, "box");
	client.changes = use == USE_CHANGES || use == USE_RISKS;
	session->client = order->scope->client ? &client : NULL;
	/* The options of a new box may have paths that start where the server was started. */
	if (use != USE_MAKES && chdir(order->scope->project) < 0)
		return error_sys(err, "cannot enter the project, %s", order->scope->project);
	if (call.box && use != USE_MAKES &&
	    op_admit(session, &(struct admit_request){ call.box, use == USE_RISKS }, err) < 0)
		return -1;
	return order->operation->function(&call, err);
}

int service_start(struct worker **worker, const struct service_scope *scope, const char *operation,
		  json_t *request, struct error *err)
{
	array_each (known, operations, COUNT(operations))
		if (str_equal(known->name, operation))
			return worker_start(worker, known->manner, carry_out,
					    &(struct order){ known, scope, request }, err);
	return error_set(err, "there is no operation called '%s'", operation);
}
