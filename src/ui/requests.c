/* The gates that a request passes, in their order. */
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <string.h>

#include "box/net.h"
#include "box/web.h"
#include "server.h"

#define API "/api/"
#define HTTP_NO_KEY 401
#define HTTP_NOT_OURS 403

static const char *header(struct evhttp_request *request, const char *name)
{
	return evhttp_find_header(evhttp_request_get_input_headers(request), name);
}

/* Another Host is a name that was pointed at this machine. A browser sends an Origin with every POST. */
static bool is_from_the_page(const struct ui *ui, struct evhttp_request *request, bool is_call)
{
	const char *origin = header(request, "Origin");

	return *evhttp_request_get_uri(request) == '/' &&
	       str_equal(header(request, "Host"), ui->origin + strlen("http://")) &&
	       (origin ? str_equal(origin, ui->origin) : !is_call);
}

static void refuse_key(struct evhttp_request *request, const char *why)
{
	struct error err;

	error_set(&err, "%s", why);
	error_hint(&err, "Press Enter where 'box ui' runs, and open the address that it prints.");
	reply_refuse(request, HTTP_NO_KEY, "key", &err);
}

/* Every user of the machine can read a browser's command line, and so the token until it is used. */
static void give_key(struct visitor *visitor, struct evhttp_request *request, const json_t *body)
{
	const char *token = json_string_value(json_object_get(body, "token"));

	if (net_peer_is_stranger(bufferevent_getfd(visitor->stream)))
		refuse_key(request, "'box ui' was started by another user");
	else if (!token_use(visitor->ui, token))
		refuse_key(request, "this address has been used, is too old, or is not this server's");
	else
		reply_at_once(request, HTTP_OK,
			      json_pack("{s:{s:s}}", "result", "key", visitor->ui->key.text));
}

static void answer(struct ui *ui, struct evhttp_request *request, const json_t *body)
{
	struct error err;

	error_set(&err, "that question is no longer open");
	if (jobs_answer(ui, json_string_value(json_object_get(body, "question")),
			json_is_true(json_object_get(body, "yes"))))
		reply_at_once(request, HTTP_OK, json_pack("{s:{}}", "result"));
	else
		reply_refuse(request, HTTP_OK, "failed", &err);
}

static json_t *read_body(struct evhttp_request *request, const char *name, struct error *err)
{
	struct evbuffer *input = evhttp_request_get_input_buffer(request);
	const char *text = (const char *)evbuffer_pullup(input, -1);
	json_error_t cause;
	cleanup_json json_t *body =
		json_loadb(text ? text : "", evbuffer_get_length(input), JSON_REJECT_DUPLICATES, &cause);
	int status;

	if (!body)
		status = error_usage(err, "the request is not JSON: %s", cause.text);
	else if (str_equal(name, "key"))
		status = web_check_fields(body, "token:s", err);
	else if (str_equal(name, "answer"))
		status = web_check_fields(body, "question:s yes:b", err);
	else
		status = web_check(name, body, err);
	return status < 0 ? NULL : json_incref(body);
}

static void call(struct visitor *visitor, struct evhttp_request *request, const char *name)
{
	struct error err = { 0 };

	if (secret_is(&visitor->ui->key, header(request, "X-Box-Key"))) {
		visitor_trust(visitor);
	} else if (!str_equal(name, "key")) {
		refuse_key(request, "this page does not have the server's key");
		return;
	}
	cleanup_json json_t *body = read_body(request, name, &err);

	if (!body)
		reply_refuse(request, HTTP_BADREQUEST, "request", &err);
	else if (str_equal(name, "key"))
		give_key(visitor, request, body);
	else if (str_equal(name, "answer"))
		answer(visitor->ui, request, body);
	else
		jobs_call(visitor, request, name, body);
}

void request_arrives(struct evhttp_request *request, void *context)
{
	struct ui *ui = context;
	struct visitor *visitor = visitor_of(ui, request);
	const char *uri = evhttp_request_get_uri(request);
	cleanup_free char *path = xstrndup(uri, strcspn(uri, "?"));
	bool is_call = str_starts(path, API);
	struct error err;

	if (!visitor || !is_from_the_page(ui, request, is_call)) {
		error_set(&err, "this server answers only its own page, at %s/", ui->origin);
		error_hint(&err,
			   "Use that very address. From another machine, forward the same port number.");
		reply_refuse(request, HTTP_NOT_OURS, "request", &err);
	} else if (evhttp_request_get_command(request) != (is_call ? EVHTTP_REQ_POST : EVHTTP_REQ_GET)) {
		error_set(&err, "files take GET, and calls take POST");
		reply_refuse(request, HTTP_BADMETHOD, "request", &err);
	} else if (is_call) {
		call(visitor, request, path + strlen(API));
	} else {
		files_serve(ui, request, path + 1);
	}
}
