/* The event loop: lines in, lines out, and the calls that are under way. */
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "protocol.h"

#define MESSAGE_LIMIT ((size_t)1 << 20)
#define CHUNK 65536

struct server {
	struct connection connection;
	int input, output; /* -1 once the client has closed it */
	struct buf line;
	bool skipping; /* the rest of a line that is too long */
};

static void server_free(struct server *server)
{
	json_decref(server->connection.catalogue);
	buf_free(&server->connection.outgoing);
	buf_free(&server->line);
}

/* What only waits is not waited for. The rest is finished, and answered if anyone still reads. */
static void end_input(struct server *server)
{
	server->input = -1;
	array_each (call, server->connection.calls, MOST_CALLS)
		if (call->worker && call->worker->manner == WORKER_LINGERS)
			protocol_cancel(call);
}

static void flush(struct server *server)
{
	struct buf *outgoing = &server->connection.outgoing;

	for (size_t at = 0; at < outgoing->length && server->output >= 0;) {
		ssize_t written = write(server->output, outgoing->data + at, outgoing->length - at);

		if (written >= 0) {
			at += (size_t)written;
		} else if (errno == EAGAIN || errno == EINTR) {
			poll(&(struct pollfd){ server->output, POLLOUT, 0 }, 1, -1);
		} else {
			server->output = -1;
			end_input(server);
		}
	}
	buf_clear(outgoing);
}

static void add_to_line(struct server *server, const char *bytes, size_t length)
{
	if (server->skipping)
		return;
	server->skipping = server->line.length + length > MESSAGE_LIMIT;
	if (server->skipping)
		protocol_reject(&server->connection, RPC_INVALID_REQUEST, "a message may have 1 MiB at most");
	else
		buf_add(&server->line, bytes, length);
}

static void end_line(struct server *server)
{
	if (!server->skipping)
		protocol_receive(&server->connection, buf_text(&server->line), server->line.length);
	buf_clear(&server->line);
	server->skipping = false;
	flush(server);
}

static void read_input(struct server *server)
{
	char chunk[CHUNK];
	ssize_t got = read(server->input, chunk, sizeof(chunk));

	if (got < 0 && (errno == EAGAIN || errno == EINTR))
		return;
	if (got <= 0) {
		end_line(server);
		end_input(server);
		return;
	}
	for (const char *at = chunk, *end = chunk + got; at < end && server->input >= 0;) {
		const char *newline = memchr(at, '\n', (size_t)(end - at));

		add_to_line(server, at, (size_t)((newline ? newline : end) - at));
		if (!newline)
			break;
		end_line(server);
		at = newline + 1;
	}
}

/* Returns 0 once there is nothing left to wait for. */
static int serve_once(struct server *server, struct error *err)
{
	struct connection *connection = &server->connection;
	struct pollfd polls[1 + MOST_CALLS * WORKER_POLLS];
	struct tool_call *running[MOST_CALLS];
	size_t count = 0;
	int timeout = -1;

	array_each (call, connection->calls, MOST_CALLS) {
		if (!call->worker)
			continue;
		int due = protocol_progress(connection, call);

		if (due >= 0 && (timeout < 0 || due < timeout))
			timeout = due;
		worker_watch(call->worker, &polls[1 + count * WORKER_POLLS]);
		running[count++] = call;
	}
	flush(server);
	if (server->input < 0 && !count)
		return 0;
	polls[0] = (struct pollfd){ server->input, POLLIN, 0 };
	if (poll(polls, 1 + count * WORKER_POLLS, timeout) < 0)
		return errno == EINTR ? 1 : error_sys(err, "cannot wait for the client");
	for (size_t i = 0; i < count; i++)
		if (worker_serve(running[i]->worker, &polls[1 + i * WORKER_POLLS]))
			protocol_finish(connection, running[i]);
	if (polls[0].revents)
		read_input(server);
	return 1;
}

int mcp_serve(const struct mcp_settings *settings, int input, int output, struct error *err)
{
	cleanup_policy struct policy policy = { 0 };
	CLEANUP(server_free) struct server server = { .input = input, .output = output };
	int status;

	/* A parent that ignores its children would hand that down, and we could not wait for ours. */
	signal(SIGCHLD, SIG_DFL);
	signal(SIGPIPE, SIG_IGN);
	if (policy_make(&policy, settings, err) < 0)
		return -1;
	server.connection.policy = &policy;
	server.connection.catalogue = tools_load(&policy);
	while ((status = serve_once(&server, err)) > 0)
		continue;
	return status;
}
