/* Reads a request's whole body, for the routes that have to know it before they pass it on. */
#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#include "connection.h"

#define READ_SIZE (64 * 1024)
#define BODY_SECONDS 60
/* For all of a box's requests together. */
#define HELD_LIMIT (256 << 20)

struct gathering {
	struct event *readable;
	size_t limit;
	connection_step *then;
};

static void free_gathering(void *stage)
{
	watch_free(&((struct gathering *)stage)->readable);
}

static size_t held(const struct gateway *gateway)
{
	const struct connection *connection;
	size_t total = 0;

	LIST_FOREACH (connection, &gateway->connections, link)
		total += connection->early.length;
	return total;
}

/* `count` bytes, still framed, lie just past the end of connection->early. */
static void take(struct connection *connection, size_t count)
{
	const struct gathering *gathering = connection->stage;
	struct http_body *body = &connection->request.body;
	struct buf *early = &connection->early;
	ssize_t kept = http_body_decode(body, buf_reserve(early, count), count);

	buf_grew(early, kept < 0 ? 0 : (size_t)kept);
	if (kept < 0) {
		connection_fail(connection, BAD_REQUEST, "a malformed request");
	} else if (early->length > gathering->limit || body->left > gathering->limit) {
		connection_fail(connection, "413 Content Too Large", "an oversized request");
	} else if (held(connection->gateway) > HELD_LIMIT) {
		connection_fail(connection, "503 Service Unavailable", "too many large requests at once");
	} else if (body->state == BODY_DONE) {
		*body = (struct http_body){ .state = early->length ? BODY_PLAIN : BODY_DONE,
					    .left = early->length };
		gathering->then(connection);
	}
}

static void on_readable(int fd, short what, void *context)
{
	struct connection *connection = context;
	ssize_t count = recv(fd, buf_reserve(&connection->early, READ_SIZE), READ_SIZE, 0);

	(void)what;
	if (count > 0)
		take(connection, (size_t)count);
	else if (count == 0 || errno != EAGAIN)
		connection_close(connection);
}

void body_gather(struct connection *connection, size_t limit, connection_step *then)
{
	struct gathering *gathering = connection_enter(connection, sizeof(*gathering), free_gathering);
	cleanup_buf struct buf first = connection->early;

	*gathering = (struct gathering){
		watch_new(connection->gateway, connection->client, EV_READ | EV_PERSIST, on_readable,
			  connection),
		limit,
		then,
	};
	event_add(gathering->readable, NULL);
	connection_set_deadline(connection, BODY_SECONDS);
	if (http_header(&connection->request, "expect"))
		send(connection->client, HTTP_GO_ON, strlen(HTTP_GO_ON), 0);
	connection->early = (struct buf){ 0 };
	memcpy(buf_reserve(&connection->early, first.length), buf_text(&first), first.length);
	take(connection, first.length);
}
