/* Connections. Those that have not shown the key are few, and the oldest makes room for the next. */
#include <event2/bufferevent.h>
#include <stdlib.h>

#include "server.h"

static void on_close(struct evhttp_connection *connection, void *context)
{
	struct visitor *visitor = context;

	(void)connection;
	if (visitor->reply)
		reply_abandon(visitor->reply);
	TAILQ_REMOVE(&visitor->ui->visitors, visitor, link);
	free(visitor);
}

static void make_room(struct ui *ui)
{
	struct visitor *visitor, *oldest = NULL;
	size_t strangers = 0;

	TAILQ_FOREACH (visitor, &ui->visitors, link)
		if (!visitor->known && !strangers++)
			oldest = visitor;
	if (strangers >= MOST_STRANGERS)
		evhttp_connection_free(oldest->connection);
}

/* libevent 2.1 does not announce a connection. By now it has made one, and has read nothing from it yet. */
static void on_connected(int fd, short what, void *context)
{
	struct visitor *visitor = context;
	void *connection = NULL;

	(void)fd, (void)what;
	bufferevent_getcb(visitor->stream, NULL, NULL, NULL, &connection);
	bufferevent_decref(visitor->stream);
	if (!connection) {
		free(visitor);
		return;
	}
	make_room(visitor->ui);
	visitor->connection = connection;
	TAILQ_INSERT_TAIL(&visitor->ui->visitors, visitor, link);
	evhttp_connection_set_closecb(connection, on_close, visitor);
}

struct bufferevent *visitor_arrives(struct event_base *base, void *ui)
{
	struct visitor *visitor = xcalloc(1, sizeof(*visitor));

	*visitor = (struct visitor){ .ui = ui, .stream = bufferevent_socket_new(base, -1, 0) };
	if (!visitor->stream || event_base_once(base, -1, EV_TIMEOUT, on_connected, visitor, NULL) < 0)
		abort();
	bufferevent_incref(visitor->stream);
	/* What is sent behind a request would otherwise pile up without end. */
	bufferevent_setwatermark(visitor->stream, EV_READ, 0, BODY_LIMIT + HEADERS_LIMIT);
	return visitor->stream;
}

struct visitor *visitor_of(struct ui *ui, struct evhttp_request *request)
{
	struct visitor *visitor;

	TAILQ_FOREACH (visitor, &ui->visitors, link)
		if (visitor->connection == evhttp_request_get_connection(request))
			return visitor;
	return NULL;
}

/* It says nothing while it waits for an operation, however long that takes. It must still read. */
void visitor_trust(struct visitor *visitor)
{
	visitor->known = true;
	bufferevent_set_timeouts(visitor->stream, NULL, &(struct timeval){ .tv_sec = SILENCE_SECONDS });
}
