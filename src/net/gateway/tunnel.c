/* A connection through the host's own proxy. libcurl does the asking, and then hands over the socket. */
#include <fcntl.h>
#include <strings.h>

#include "connection.h"
#include "transfer.h"

static void on_done(void *context, const char *failure)
{
	struct connection *connection = context;
	struct transfer *transfer = connection->stage;
	curl_socket_t fd = CURL_SOCKET_BAD;
	long status = 0;

	curl_easy_getinfo(transfer->curl, CURLINFO_HTTP_CONNECTCODE, &status);
	if (!failure)
		curl_easy_getinfo(transfer->curl, CURLINFO_ACTIVESOCKET, &fd);
	int server = fcntl(fd, F_DUPFD_CLOEXEC, 0);

	if (server >= 0) {
		relay_start(connection, server);
		return;
	}
	cleanup_free char *reason =
		status >= 300 ? xformat("the host's proxy answered %ld", status)
			      : xformat("the host's proxy: %s", failure ? failure : "no socket");

	connection_fail(connection, BAD_GATEWAY, reason);
}

static void free_transfer(void *stage)
{
	transfer_free(stage);
}

void tunnel_start(struct connection *connection, const char *proxy)
{
	/* Its socket would carry TLS that only libcurl can speak. */
	if (strncasecmp(proxy, "https:", 6) == 0) {
		connection_fail(connection, BAD_GATEWAY,
				"the host's proxy must be http:// or socks5://, not https://");
		return;
	}
	struct transfer *transfer = connection_enter(connection, sizeof(*transfer), free_transfer);
	cleanup_free char *authority = target_format(&connection->target);
	cleanup_free char *url = xformat("http://%s", authority);

	*transfer =
		(struct transfer){ .gateway = connection->gateway, .done = on_done, .context = connection };
	transfer_prepare(transfer, url, proxy);
	curl_easy_setopt(transfer->curl, CURLOPT_HTTPPROXYTUNNEL, 1L);
	curl_easy_setopt(transfer->curl, CURLOPT_CONNECT_ONLY, 1L);
	transfer_start(transfer);
}
