/* Responses. */
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "box/web.h"
#include "server.h"

#define LINES_TYPE "application/x-ndjson"
#define LINES_POLICY "default-src 'none'; frame-ancestors 'none'; sandbox"

void reply_add_headers(struct evhttp_request *request, const char *type, const char *policy)
{
	const char *const headers[][2] = {
		{ "Content-Type", type },
		{ "Content-Security-Policy", policy },
		{ "X-Content-Type-Options", "nosniff" },
		{ "X-Frame-Options", "DENY" },
		{ "Cross-Origin-Resource-Policy", "same-origin" },
		{ "Cross-Origin-Opener-Policy", "same-origin" },
		{ "Referrer-Policy", "same-origin" },
		{ "Cache-Control", "no-store" },
	};

	for (size_t i = 0; i < COUNT(headers); i++)
		evhttp_add_header(evhttp_request_get_output_headers(request), headers[i][0], headers[i][1]);
}

/* Drops the reference. */
static char *line_of(json_t *message)
{
	cleanup_free char *text = json_dumps(message, JSON_COMPACT);

	json_decref(message);
	return xformat("%s\n", text ? text : "");
}

void reply_at_once(struct evhttp_request *request, int status, json_t *message)
{
	cleanup_free char *line = line_of(message);

	reply_add_headers(request, LINES_TYPE, LINES_POLICY);
	evbuffer_add(evhttp_request_get_output_buffer(request), line, strlen(line));
	evhttp_send_reply(request, status, NULL, NULL);
}

void reply_refuse(struct evhttp_request *request, int status, const char *kind, const struct error *err)
{
	reply_at_once(request, status, web_failure(kind, err));
}

struct reply *reply_start(struct visitor *visitor, struct evhttp_request *request)
{
	struct reply *reply = xcalloc(1, sizeof(*reply));

	*reply = (struct reply){ .visitor = visitor, .request = request };
	visitor->reply = reply;
	reply_add_headers(request, LINES_TYPE, LINES_POLICY);
	evhttp_send_reply_start(request, HTTP_OK, NULL);
	/* So as to hear at once if the page gives up. */
	bufferevent_enable(visitor->stream, EV_READ);
	return reply;
}

void reply_line(struct reply *reply, const char *line, size_t length)
{
	if (!reply || !reply->visitor)
		return;
	struct bufferevent *stream = reply->visitor->stream;

	/* No operation waits for a reader. One that is too far behind is cut off, and libevent then closes
	 * it. */
	if (evbuffer_get_length(bufferevent_get_output(stream)) > BACKLOG_LIMIT) {
		shutdown(bufferevent_getfd(stream), SHUT_RDWR);
		return;
	}
	struct evbuffer *chunk = evbuffer_new();

	if (!chunk || evbuffer_add(chunk, line, length) < 0)
		abort();
	evhttp_send_reply_chunk(reply->request, chunk);
	evbuffer_free(chunk);
}

void reply_message(struct reply *reply, json_t *message)
{
	cleanup_free char *line = line_of(message);

	reply_line(reply, line, strlen(line));
}

void reply_end(struct reply *reply)
{
	if (reply && reply->visitor) {
		reply->visitor->reply = NULL;
		evhttp_send_reply_end(reply->request);
	}
	free(reply);
}

void reply_abandon(struct reply *reply)
{
	/* A connection that has failed has let go of its request, and any other frees it. */
	if (!evhttp_request_get_connection(reply->request))
		evhttp_request_free(reply->request);
	reply->visitor = NULL;
	reply->request = NULL;
	if (reply->abandoned)
		reply->abandoned(reply->context);
}
