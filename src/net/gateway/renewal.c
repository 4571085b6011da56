/*
 * Renews a login that boxes share. A refresh token works once, and a provider that sees it twice may revoke
 * the login. So the gateways take turns, by a lock on the route's record. That holds the digest of the last
 * request that succeeded and its reply, which a box that asks the same just afterwards gets too.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "box/fs.h"
#include "connection.h"
#include "sigv4.h"
#include "transfer.h"

#define SIZE_LIMIT (32 * 1024)
#define LOOK_EVERY_MS 50
#define LONGEST_SECONDS 60
/* A provider whose refresh tokens last is asked the same again later, and must then answer anew. */
#define REPEAT_SECONDS 60

struct renewal {
	struct connection *connection;
	struct transfer transfer;
	struct event *timer;
	int record;
	char *digest;
	struct buf reply;
};

static void free_renewal(void *stage)
{
	struct renewal *renewal = stage;

	if (renewal->transfer.curl)
		transfer_free(&renewal->transfer);
	watch_free(&renewal->timer);
	fd_close(&renewal->record);
	free(renewal->digest);
	buf_free(&renewal->reply);
}

static void answer(struct connection *connection, long status, const char *body)
{
	cleanup_free char *text = xformat("HTTP/1.1 %ld \r\nContent-Type: application/json\r\n"
					  "Content-Length: %zu\r\nConnection: close\r\n\r\n%s",
					  status, strlen(body), body);

	connection->answered = true;
	connection->received = strlen(body);
	send(connection->client, text, strlen(text), 0);
	connection_finish(connection);
}

static size_t on_reply(char *data, size_t size, size_t items, void *context)
{
	struct buf *reply = context;

	buf_add(reply, data, size * items);
	return reply->length > SIZE_LIMIT ? 0 : size * items;
}

static void on_done(void *context, const char *failure)
{
	struct renewal *renewal = context;
	cleanup_free char *text = xformat("%s%s", renewal->digest, buf_text(&renewal->reply));
	long status = 0;

	if (failure) {
		connection_fail(renewal->connection, BAD_GATEWAY, failure);
		return;
	}
	curl_easy_getinfo(renewal->transfer.curl, CURLINFO_RESPONSE_CODE, &status);
	/* Whatever becomes of the record, this box must get the new tokens. Half of a record is worse than
	 * none. */
	if (status == 200 && ftruncate(renewal->record, 0) == 0 &&
	    pwrite(renewal->record, text, strlen(text), 0) != (ssize_t)strlen(text))
		unlink(route_text(renewal->connection->route, "record"));
	answer(renewal->connection, status, buf_text(&renewal->reply));
}

static void ask(struct renewal *renewal)
{
	struct connection *connection = renewal->connection;
	const struct http_request *request = &connection->request;

	transfer_prepare(&renewal->transfer, connection->url, broker_proxy(connection));
	CURL *curl = renewal->transfer.curl;

	array_each (header, request->headers, request->header_count)
		if (strcasecmp(header->name, "accept-encoding") != 0)
			transfer_pass_header(&renewal->transfer, header->name, header->value);
	curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, (long)connection->early.length);
	curl_easy_setopt(curl, CURLOPT_POSTFIELDS, buf_text(&connection->early));
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_reply);
	curl_easy_setopt(curl, CURLOPT_WRITEDATA, &renewal->reply);
	connection->sent = connection->early.length;
	transfer_start(&renewal->transfer);
}

static void on_tick(int fd, short what, void *context)
{
	struct renewal *renewal = context;
	cleanup_buf struct buf last = { 0 };
	struct stat status;

	(void)fd, (void)what;
	if (flock(renewal->record, LOCK_EX | LOCK_NB) < 0)
		watch_for_ms(renewal->timer, LOOK_EVERY_MS);
	else if (fstat(renewal->record, &status) == 0 &&
		 labs(time(NULL) - status.st_mtime) < REPEAT_SECONDS &&
		 fs_read_all(renewal->record, (size_t)2 * SIZE_LIMIT, &last) == 0 &&
		 str_starts(buf_text(&last), renewal->digest))
		answer(renewal->connection, 200, buf_text(&last) + strlen(renewal->digest));
	else
		ask(renewal);
}

static void on_body(struct connection *connection)
{
	struct renewal *renewal = connection_enter(connection, sizeof(*renewal), free_renewal);

	*renewal = (struct renewal){
		.connection = connection,
		.transfer = { .gateway = connection->gateway, .done = on_done, .context = renewal },
		.timer = watch_new(connection->gateway, -1, 0, on_tick, renewal),
		.record = open(route_text(connection->route, "record"), O_RDWR | O_CREAT | O_CLOEXEC, 0600),
		.digest = sha256_text(&connection->early),
	};
	connection_set_deadline(connection, LONGEST_SECONDS);
	if (renewal->record < 0)
		connection_fail(connection, BAD_GATEWAY, "the broker cannot open its record of renewals");
	else
		on_tick(-1, 0, renewal);
}

void renewal_start(struct connection *connection)
{
	body_gather(connection, SIZE_LIMIT, on_body);
}
