/* One request made again through libcurl, with the body and the reply streamed as they come. */
#include <errno.h>
#include <event2/buffer.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>
#include <sys/socket.h>

#include "connection.h"
#include "transfer.h"

/* Past this much unsent reply, the provider waits for the client. */
#define BACKLOG_LIMIT (64 * 1024)
#define REPLY_HEAD_LIMIT (256 * 1024)
#define SILENCE_SECONDS (30 * 60L)

struct forwarding {
	struct connection *connection;
	struct transfer transfer;
	struct event *readable, *writable;
	size_t early_taken;
	int paused; /* CURLPAUSE_* */

	struct buf head, length_header; /* of the reply, until it is whole */
	bool reply_was_chunked, chunking, complete;
	struct evbuffer *backlog;
};

static void free_forwarding(void *stage)
{
	struct forwarding *forwarding = stage;

	transfer_free(&forwarding->transfer);
	watch_free(&forwarding->readable);
	watch_free(&forwarding->writable);
	buf_free(&forwarding->head);
	buf_free(&forwarding->length_header);
	evbuffer_free(forwarding->backlog);
}

static void resume(struct forwarding *forwarding, int direction)
{
	if (!(forwarding->paused & direction))
		return;
	forwarding->paused &= ~direction;
	curl_easy_pause(forwarding->transfer.curl, forwarding->paused);
}

static ssize_t read_client(struct forwarding *forwarding, char *data, size_t size)
{
	const struct buf *early = &forwarding->connection->early;
	size_t count = MIN(size, early->length - forwarding->early_taken);

	if (!count)
		return recv(forwarding->connection->client, data, size, 0);
	memcpy(data, early->data + forwarding->early_taken, count);
	forwarding->early_taken += count;
	return count;
}

static size_t on_body_wanted(char *data, size_t size, size_t items, void *context)
{
	struct forwarding *forwarding = context;
	struct http_body *body = &forwarding->connection->request.body;
	ssize_t count = 0;

	while (!count && body->state != BODY_DONE) {
		count = read_client(forwarding, data, size * items);
		if (count < 0 && errno == EAGAIN) {
			forwarding->paused |= CURLPAUSE_SEND;
			event_add(forwarding->readable, NULL);
			return CURL_READFUNC_PAUSE;
		}
		if (count <= 0 || (count = http_body_decode(body, data, count)) < 0)
			return CURL_READFUNC_ABORT;
	}
	forwarding->connection->sent += count;
	return count;
}

static void on_readable(int fd, short what, void *context)
{
	(void)fd, (void)what;
	resume(context, CURLPAUSE_SEND);
}

static void queue(struct forwarding *forwarding, const char *data, size_t length)
{
	evbuffer_add(forwarding->backlog, data, length);
	event_add(forwarding->writable, NULL);
}

/* A reply of unknown length is chunked, so that the client can tell if it is cut short. */
static void end_head(struct forwarding *forwarding)
{
	const struct http_request *request = &forwarding->connection->request;
	struct buf *head = &forwarding->head;
	long status = 0;

	curl_easy_getinfo(forwarding->transfer.curl, CURLINFO_RESPONSE_CODE, &status);
	bool has_body = status != 204 && status != 304 && !str_equal(request->method, "HEAD");
	bool has_length = forwarding->length_header.length && !forwarding->reply_was_chunked;

	if ((status == 401 || status == 403) && forwarding->connection->route)
		fetch_doubt(forwarding->connection->route);
	if (status >= 200) {
		forwarding->chunking = has_body && !has_length && !request->is_1_0;
		buf_printf(head, "%s%sConnection: close\r\n\r\n",
			   has_length ? forwarding->length_header.data : "",
			   forwarding->chunking ? "Transfer-Encoding: chunked\r\n" : "");
		queue(forwarding, head->data, head->length);
		connection_announce(forwarding->connection);
	}
	buf_free(head);
	buf_free(&forwarding->length_header);
}

static size_t on_header(char *data, size_t size, size_t items, void *context)
{
	struct forwarding *forwarding = context;
	cleanup_free char *line = xstrndup(data, size * items);
	cleanup_free char *name = xstrndup(line, strcspn(line, ":"));

	line[strcspn(line, "\r\n")] = '\0';
	if (forwarding->connection->answered)
		return size * items; /* a trailer */
	if (!*line)
		end_head(forwarding);
	else if (strcasecmp(name, "content-length") == 0 && !forwarding->length_header.length)
		buf_printf(&forwarding->length_header, "%s\r\n", line);
	else if (strcasecmp(name, "transfer-encoding") == 0)
		forwarding->reply_was_chunked = true;
	else if (!forwarding->head.length)
		buf_printf(&forwarding->head, "HTTP/1.1%s\r\n", line + strcspn(line, " "));
	else if (!http_is_own_header(name))
		buf_printf(&forwarding->head, "%s\r\n", line);
	return forwarding->head.length > REPLY_HEAD_LIMIT ? 0 : size * items;
}

static size_t on_reply(char *data, size_t size, size_t items, void *context)
{
	struct forwarding *forwarding = context;
	size_t length = size * items;

	if (evbuffer_get_length(forwarding->backlog) > BACKLOG_LIMIT) {
		forwarding->paused |= CURLPAUSE_RECV;
		return CURL_WRITEFUNC_PAUSE;
	}
	if (forwarding->chunking && length)
		evbuffer_add_printf(forwarding->backlog, "%zx\r\n", length);
	queue(forwarding, data, length);
	if (forwarding->chunking && length)
		queue(forwarding, "\r\n", 2);
	forwarding->connection->received += length;
	return length;
}

static void on_writable(int fd, short what, void *context)
{
	struct forwarding *forwarding = context;
	struct evbuffer *backlog = forwarding->backlog;

	(void)what;
	if (evbuffer_get_length(backlog) && evbuffer_write(backlog, fd) < 0 && errno != EAGAIN)
		connection_abort(forwarding->connection);
	else if (evbuffer_get_length(backlog))
		event_add(forwarding->writable, NULL);
	else if (forwarding->complete)
		connection_finish(forwarding->connection);
	else
		resume(forwarding, CURLPAUSE_RECV);
}

static void on_done(void *context, const char *failure)
{
	struct forwarding *forwarding = context;
	const char *last = forwarding->chunking ? "0\r\n\r\n" : "";

	if (failure) {
		connection_fail(forwarding->connection, BAD_GATEWAY, failure);
		return;
	}
	forwarding->complete = true;
	queue(forwarding, last, strlen(last));
}

static bool is_replaced(const struct connection *connection, const char *name)
{
	strv_each (line, &connection->own_headers)
		if (strncasecmp(*line, name, strlen(name)) == 0 && (*line)[strlen(name)] == ':')
			return true;
	return false;
}

static void copy_headers(struct forwarding *forwarding, const struct http_request *request, const char *key)
{
	array_each (header, request->headers, request->header_count) {
		cleanup_free char *value = key_header_value(header, key);

		if (!is_replaced(forwarding->connection, header->name))
			transfer_pass_header(&forwarding->transfer, header->name, value);
	}
	strv_each (line, &forwarding->connection->own_headers)
		transfer_add_header(&forwarding->transfer, *line);
	/* An empty one keeps libcurl from adding its own. */
	transfer_add_header(&forwarding->transfer, "Accept:");
	transfer_add_header(&forwarding->transfer, "Expect:");
}

static void describe_request(struct forwarding *forwarding, const struct http_request *request)
{
	CURL *curl = forwarding->transfer.curl;

	if (request->body.state != BODY_DONE || http_header(request, "content-length")) {
		curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
		curl_easy_setopt(curl, CURLOPT_INFILESIZE_LARGE,
				 request->body.state == CHUNK_START ? -1 : (curl_off_t)request->body.left);
	}
	if (str_equal(request->method, "HEAD"))
		curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
	curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
	curl_easy_setopt(curl, CURLOPT_READFUNCTION, on_body_wanted);
	curl_easy_setopt(curl, CURLOPT_READDATA, forwarding);
	curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
	curl_easy_setopt(curl, CURLOPT_HEADERDATA, forwarding);
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_reply);
	curl_easy_setopt(curl, CURLOPT_WRITEDATA, forwarding);
	curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
	curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, SILENCE_SECONDS);
}

void forward_start(struct connection *connection, const char *url, const char *proxy, const char *key)
{
	struct forwarding *forwarding = connection_enter(connection, sizeof(*forwarding), free_forwarding);
	struct gateway *gateway = connection->gateway;

	forwarding->connection = connection;
	forwarding->transfer =
		(struct transfer){ .gateway = gateway, .done = on_done, .context = forwarding };
	forwarding->readable = watch_new(gateway, connection->client, EV_READ, on_readable, forwarding);
	forwarding->writable = watch_new(gateway, connection->client, EV_WRITE, on_writable, forwarding);
	forwarding->backlog = evbuffer_new();
	if (!forwarding->backlog)
		abort();
	if (http_header(&connection->request, "expect"))
		queue(forwarding, HTTP_GO_ON, strlen(HTTP_GO_ON));
	transfer_prepare(&forwarding->transfer, url, proxy);
	if (connection->server >= 0)
		transfer_use_socket(&forwarding->transfer, &connection->server);
	copy_headers(forwarding, &connection->request, key);
	describe_request(forwarding, &connection->request);
	transfer_start(&forwarding->transfer);
}
