/* Reading the head of a request to the proxy or the broker. */
#include <errno.h>
#include <sys/socket.h>

#include "connection.h"

#define HEAD_SECONDS 10
#define READ_SIZE 4096

/* False if the request names no destination that makes sense here. */
static bool find_target(struct connection *connection)
{
	const struct http_request *request = &connection->request;
	struct target target;

	if (connection->via == VIA_DIRECT) {
		connection->path = request->uri;
		return *request->uri == '/';
	}
	if (str_equal(request->method, "CONNECT")) {
		if (!target_parse(request->uri, &target) || !target.port)
			return false;
	} else if (!(connection->path = http_split_url(request->uri, &target))) {
		return false;
	}
	connection->wants_tls = connection->path && http_is_tls_url(request->uri);
	connection->target = target;
	return true;
}

static void take_head(struct connection *connection, size_t length)
{
	struct buf *early = &connection->early;

	if (!http_parse(early->data, length, &connection->request)) {
		connection_fail(connection, BAD_REQUEST, "a malformed request");
		return;
	}
	buf_drop(early, length);
	if (connection->via == VIA_BROKER)
		broker_start(connection);
	else if (find_target(connection))
		admit_start(connection);
	else
		connection_fail(connection, BAD_REQUEST,
				"the proxy takes CONNECT HOST:PORT or an http(s):// URL");
}

static void on_readable(int fd, short what, void *context)
{
	struct connection *connection = context;
	struct buf *early = &connection->early;
	size_t seen = early->length;
	ssize_t count = recv(fd, buf_reserve(early, READ_SIZE), READ_SIZE, 0);

	(void)what;
	if (count <= 0) {
		if (count == 0 || errno != EAGAIN)
			connection_close(connection);
		return;
	}
	buf_grew(early, count);
	ssize_t length = http_head_length(early->data, early->length, seen);

	if (length < 0)
		connection_fail(connection, BAD_REQUEST, "a malformed request");
	else if ((length ? (size_t)length : early->length) > HTTP_HEAD_LIMIT)
		connection_fail(connection, "431 Request Header Fields Too Large", "an oversized request");
	else if (length)
		take_head(connection, length);
}

void request_read(struct connection *connection)
{
	connection_enter_reading(connection, on_readable);
	connection_set_deadline(connection, HEAD_SECONDS);
}
