#include "protocol.h"

#include <stdlib.h>
#include <string.h>

#include "box/proc.h"
#include "box/release.h"

#define META "io.modelcontextprotocol/"
#define HEARTBEAT_MS 5000
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The newest first. */
static const struct revision {
	const char *name;
	bool handshake, structured, batches;
	bool null_id; /* stands in an error for an id that could not be read; otherwise there is none */
} revisions[] = {
	{ "2026-07-28", .structured = true },
	{ "2025-11-25", .handshake = true, .structured = true },
	{ "2025-06-18", .handshake = true, .structured = true, .null_id = true },
	{ "2025-03-26", .handshake = true, .batches = true, .null_id = true },
	{ "2024-11-05", .handshake = true, .null_id = true },
};

/* The answers to a batch go out together, when the last of those who hold it lets go. */
struct batch {
	json_t *answers;
	size_t holders;
};

/* NULL unless it is a string that C can hold. */
static const char *text_at(const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);
	const char *text = json_string_value(value);

	return text && strlen(text) == json_string_length(value) ? text : NULL;
}

/* Each function from here on drops the references that it is given. */
static void emit(struct connection *connection, json_t *message)
{
	cleanup_free char *line = json_dumps(message, JSON_COMPACT);

	json_decref(message);
	buf_printf(&connection->outgoing, "%s\n", line);
}

static void batch_release(struct connection *connection, struct batch *batch)
{
	if (!batch || --batch->holders)
		return;
	if (json_array_size(batch->answers))
		emit(connection, json_incref(batch->answers));
	json_decref(batch->answers);
	free(batch);
}

static void answer(struct connection *connection, const struct request *request, const char *key,
		   json_t *body)
{
	json_t *id = request->id || !connection->agreed || !connection->agreed->null_id ? request->id
											: json_null();
	json_t *message = json_pack("{s:s, s:O*, s:o}", "jsonrpc", "2.0", "id", id, key, body);

	if (request->batch)
		json_array_append_new(request->batch->answers, message);
	else
		emit(connection, message);
}

static void refuse(struct connection *connection, const struct request *request, enum rpc_error code,
		   const char *message)
{
	answer(connection, request, "error",
	       json_pack("{s:i, s:o}", "code", code, "message", json_text(message)));
}

static json_t *server_info(void)
{
	return json_pack("{s:s, s:s}", "name", "box", "version", BOX_VERSION);
}

static void succeed(struct connection *connection, const struct request *request, json_t *result)
{
	if (request->revision && !request->revision->handshake)
		json_object_update_new(result, json_pack("{s:s, s:{s:o}}", "resultType", "complete", "_meta",
							 META "serverInfo", server_info()));
	if (request->revision && !request->revision->structured)
		json_object_del(result, "structuredContent");
	answer(connection, request, "result", result);
}

/* It depends on how the server was started, so no other client may be given it, and no later one. */
static json_t *uncached(const struct request *request, json_t *result)
{
	if (!request->revision->handshake)
		json_object_update_new(result, json_pack("{s:i, s:s}", "ttlMs", 0, "cacheScope", "private"));
	return result;
}

static const struct revision *find_revision(const char *name)
{
	array_each (revision, revisions, COUNT(revisions))
		if (str_equal(revision->name, name))
			return revision;
	return NULL;
}

static json_t *revision_names(void)
{
	json_t *names = json_array();

	array_each (revision, revisions, COUNT(revisions))
		json_array_append_new(names, json_string(revision->name));
	return names;
}

static json_t *introduction(const struct connection *connection)
{
	return json_pack("{s:{s:{}}, s:O}", "capabilities", "tools", "instructions",
			 json_object_get(connection->catalogue, "instructions"));
}

static void initialize(struct connection *connection, struct request *request, json_t *params)
{
	const char *wanted = text_at(params, "protocolVersion");
	const struct revision *revision = find_revision(wanted);

	if (!wanted) {
		refuse(connection, request, RPC_INVALID_PARAMS, "initialize needs a protocolVersion");
		return;
	}
	for (size_t i = 0; !revision || !revision->handshake; i++)
		revision = &revisions[i];
	connection->agreed = request->revision = revision;
	json_t *result = introduction(connection);

	json_object_update_new(result, json_pack("{s:s, s:o}", "protocolVersion", revision->name,
						 "serverInfo", server_info()));
	succeed(connection, request, result);
}

static void discover(struct connection *connection, struct request *request, json_t *params)
{
	json_t *result = introduction(connection);

	(void)params;
	json_object_set_new(result, "supportedVersions", revision_names());
	succeed(connection, request, uncached(request, result));
}

static void ping(struct connection *connection, struct request *request, json_t *params)
{
	(void)params;
	succeed(connection, request, json_object());
}

static void list_tools(struct connection *connection, struct request *request, json_t *params)
{
	if (text_at(params, "cursor")) {
		refuse(connection, request, RPC_INVALID_PARAMS,
		       "the list of tools has one page, and no cursor");
		return;
	}
	cleanup_json json_t *offered = tools_offered(connection->catalogue, connection->policy);
	json_t *tools = json_deep_copy(offered);

	for (size_t i = 0; !request->revision->structured && i < json_array_size(tools); i++)
		json_object_del(json_array_get(tools, i), "outputSchema");
	succeed(connection, request, uncached(request, json_pack("{s:o}", "tools", tools)));
}

static bool is_id(const json_t *value)
{
	return json_is_string(value) || json_is_number(value);
}

static struct tool_call *find_call(struct connection *connection, const json_t *id)
{
	array_each (call, connection->calls, MOST_CALLS)
		if (call->worker && !call->cancelled && json_equal(call->request.id, id))
			return call;
	return NULL;
}

static int start_call(struct connection *connection, const struct request *request, json_t *tool,
		      json_t *params, struct error *err)
{
	json_t *given = json_object_get(params, "arguments");
	cleanup_json json_t *arguments = json_is_object(given) ? json_incref(given) : json_object();
	json_t *token = json_object_get(json_object_get(params, "_meta"), "progressToken");

	array_each (call, connection->calls, MOST_CALLS) {
		struct worker *worker = NULL;

		if (call->worker)
			continue;
		if (tool_start(&worker, connection->policy, tool, arguments, err) < 0)
			return -1;
		*call = (struct tool_call){ .worker = worker,
					    .request = *request,
					    .tool = tool,
					    .progress_token = is_id(token) ? json_incref(token) : NULL };
		json_incref(request->id);
		if (request->batch)
			request->batch->holders++;
		return 0;
	}
	return error_set(err, "%d calls are under way already; wait for one, or cancel it", MOST_CALLS);
}

static void call_tool(struct connection *connection, struct request *request, json_t *params)
{
	json_t *tool = tool_find(connection->catalogue, text_at(params, "name"));
	const json_t *arguments = json_object_get(params, "arguments");
	struct error err = { 0 };

	if (!tool)
		refuse(connection, request, RPC_INVALID_PARAMS, "there is no such tool; tools/list has them");
	else if (arguments && !json_is_null(arguments) && !json_is_object(arguments))
		refuse(connection, request, RPC_INVALID_PARAMS, "a tool's arguments are an object");
	else if (start_call(connection, request, tool, params, &err) < 0)
		succeed(connection, request, tool_refusal(&err));
}

static const struct method {
	const char *name;
	void (*serve)(struct connection *connection, struct request *request, json_t *params);
	bool needs_revision;
} methods[] = {
	{ "initialize", initialize, false },   { "ping", ping, false },
	{ "server/discover", discover, true }, { "tools/list", list_tools, true },
	{ "tools/call", call_tool, true },
};

/* Returns false if it has refused the request. */
static bool choose_revision(struct connection *connection, struct request *request, const json_t *meta)
{
	const char *wanted = text_at(meta, META "protocolVersion");

	request->revision = wanted ? find_revision(wanted) : connection->agreed;
	if (wanted && !request->revision)
		answer(connection, request, "error",
		       json_pack("{s:i, s:s, s:{s:o, s:s}}", "code", RPC_UNSUPPORTED_VERSION, "message",
				 "this server does not speak that revision of the protocol", "data",
				 "supported", revision_names(), "requested", wanted));
	else if (wanted && !request->revision->handshake &&
		 !json_is_object(json_object_get(meta, META "clientCapabilities")))
		refuse(connection, request, RPC_INVALID_PARAMS, "_meta lacks " META "clientCapabilities");
	else
		return true;
	return false;
}

static void take_request(struct connection *connection, struct request *request, const char *name,
			 json_t *params)
{
	if (!choose_revision(connection, request, json_object_get(params, "_meta")))
		return;
	array_each (method, methods, COUNT(methods)) {
		if (!str_equal(method->name, name))
			continue;
		if (method->needs_revision && !request->revision)
			refuse(connection, request, RPC_INVALID_PARAMS,
			       "name the revision in _meta, as " META
			       "protocolVersion, or send initialize first");
		else
			method->serve(connection, request, params);
		return;
	}
	refuse(connection, request, RPC_METHOD_NOT_FOUND,
	       "there is no such method; this server has only tools");
}

static void take_notification(struct connection *connection, const char *name, const json_t *params)
{
	struct tool_call *call = find_call(connection, json_object_get(params, "requestId"));

	if (call && str_equal(name, "notifications/cancelled"))
		protocol_cancel(call);
}

static void take_message(struct connection *connection, json_t *message, struct batch *batch)
{
	json_t *id = json_object_get(message, "id"), *params = json_object_get(message, "params");
	const char *method = text_at(message, "method");
	struct request request = { .id = is_id(id) ? id : NULL, .batch = batch };

	/* We ask nothing, so an answer is to nothing; and to answer it could go on for ever. */
	if (!method && (json_object_get(message, "result") || json_object_get(message, "error")))
		return;
	if (!method || !str_equal(text_at(message, "jsonrpc"), "2.0") || id != request.id)
		refuse(connection, &request, RPC_INVALID_REQUEST,
		       "a request is an object with jsonrpc \"2.0\", a method, and a string or number as its id");
	else if (!id)
		take_notification(connection, method, params);
	else if (params && !json_is_object(params))
		refuse(connection, &request, RPC_INVALID_PARAMS, "params is an object");
	else if (find_call(connection, id))
		refuse(connection, &request, RPC_INVALID_REQUEST, "a call with this id is under way");
	else
		take_request(connection, &request, method, params);
}

static void take_batch(struct connection *connection, json_t *messages)
{
	size_t count = json_array_size(messages);

	if (!connection->agreed || !connection->agreed->batches || !count || count > MOST_CALLS) {
		protocol_reject(connection, RPC_INVALID_REQUEST,
				"only revision 2025-03-26 has batches, and here they hold 1 to 32 messages");
		return;
	}
	struct batch *batch = xcalloc(1, sizeof(*batch));

	*batch = (struct batch){ json_array(), 1 };
	for (size_t i = 0; i < count; i++)
		take_message(connection, json_array_get(messages, i), batch);
	batch_release(connection, batch);
}

void protocol_reject(struct connection *connection, enum rpc_error code, const char *message)
{
	refuse(connection, &(struct request){ 0 }, code, message);
}

void protocol_receive(struct connection *connection, const char *line, size_t length)
{
	size_t start = str_starts(line, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
	json_error_t error;

	if (start + strspn(line + start, " \t\r") >= length)
		return;
	cleanup_json json_t *message =
		json_loadb(line + start, length - start,
			   JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, &error);

	if (!message) {
		cleanup_free char *text = xformat("a message is one line of JSON, in UTF-8: %s", error.text);

		protocol_reject(connection, RPC_PARSE_ERROR, text);
	} else if (json_is_array(message)) {
		take_batch(connection, message);
	} else {
		take_message(connection, message, NULL);
	}
}

int protocol_progress(struct connection *connection, struct tool_call *call)
{
	cleanup_free char *doing = mem_take(&call->worker->doing);
	int64_t now = proc_now_ms();

	if (!call->progress_token || call->cancelled)
		return -1;
	if (doing || now >= call->progress_due_ms) {
		emit(connection,
		     json_pack("{s:s, s:s, s:{s:O, s:I, s:s*}}", "jsonrpc", "2.0", "method",
			       "notifications/progress", "params", "progressToken", call->progress_token,
			       "progress", (json_int_t)call->progress++, "message", doing));
		call->progress_due_ms = now + HEARTBEAT_MS;
	}
	return (int)(call->progress_due_ms - now);
}

void protocol_finish(struct connection *connection, struct tool_call *call)
{
	if (!call->cancelled)
		succeed(connection, &call->request, tool_result(call->tool, call->worker));
	batch_release(connection, call->request.batch);
	json_decref(call->request.id);
	json_decref(call->progress_token);
	worker_free(&call->worker);
	*call = (struct tool_call){ 0 };
}

void protocol_cancel(struct tool_call *call)
{
	call->cancelled = true;
	worker_cancel(call->worker);
}
