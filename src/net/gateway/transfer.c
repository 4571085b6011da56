#include "transfer.h"

#include <fcntl.h>
#include <stdlib.h>
#include <strings.h>

#include "http.h"

#define CONNECT_SECONDS 30L
/* A request's body cannot be sent twice, so keep away from connections that a server may be closing. */
#define REUSE_SECONDS 20L

struct transfers {
	struct gateway *gateway;
	CURLM *multi;
	struct event *timer;
};

static void on_activity(int fd, short what, void *context)
{
	struct transfers *transfers = context;
	int flags = (what & EV_READ ? CURL_CSELECT_IN : 0) | (what & EV_WRITE ? CURL_CSELECT_OUT : 0);
	int count;

	curl_multi_socket_action(transfers->multi, fd < 0 ? CURL_SOCKET_TIMEOUT : fd, flags, &count);
	for (CURLMsg *message; (message = curl_multi_info_read(transfers->multi, &count));) {
		CURLcode result = message->data.result;
		void *owner = NULL;

		curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &owner);
		struct transfer *transfer = owner;

		/* Not libcurl's longer message, which may quote a URL with a password. */
		transfer->done(transfer->context, result == CURLE_OK ? NULL : curl_easy_strerror(result));
	}
}

static int on_socket_change(CURL *curl, curl_socket_t fd, int wanted, void *context, void *assigned)
{
	struct transfers *transfers = context;
	struct event *event = assigned;
	short what = (wanted & CURL_POLL_IN ? EV_READ : 0) | (wanted & CURL_POLL_OUT ? EV_WRITE : 0);

	(void)curl;
	watch_free(&event);
	if (wanted == CURL_POLL_REMOVE)
		return 0;
	event = watch_new(transfers->gateway, fd, what | EV_PERSIST, on_activity, transfers);
	event_add(event, NULL);
	curl_multi_assign(transfers->multi, fd, event);
	return 0;
}

static int on_timer_change(CURLM *multi, long milliseconds, void *context)
{
	struct transfers *transfers = context;

	(void)multi;
	if (milliseconds < 0)
		event_del(transfers->timer);
	else
		watch_for_ms(transfers->timer, milliseconds);
	return 0;
}

static struct transfers *transfers_new(struct gateway *gateway)
{
	struct transfers *transfers = xcalloc(1, sizeof(*transfers));

	if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK || !(transfers->multi = curl_multi_init()))
		abort();
	transfers->gateway = gateway;
	transfers->timer = watch_new(gateway, -1, 0, on_activity, transfers);
	curl_multi_setopt(transfers->multi, CURLMOPT_SOCKETFUNCTION, on_socket_change);
	curl_multi_setopt(transfers->multi, CURLMOPT_SOCKETDATA, transfers);
	curl_multi_setopt(transfers->multi, CURLMOPT_TIMERFUNCTION, on_timer_change);
	curl_multi_setopt(transfers->multi, CURLMOPT_TIMERDATA, transfers);
	return transfers;
}

void transfer_prepare(struct transfer *transfer, const char *url, const char *proxy)
{
	if (!transfer->gateway->transfers)
		transfer->gateway->transfers = transfers_new(transfer->gateway);
	CURL *curl = transfer->curl = curl_easy_init();

	if (!curl)
		abort();
	curl_easy_setopt(curl, CURLOPT_PRIVATE, transfer);
	curl_easy_setopt(curl, CURLOPT_URL, url);
	/* Both are set even when empty, or libcurl would go by the environment and not by what was judged. */
	curl_easy_setopt(curl, CURLOPT_PROXY, proxy ? proxy : "");
	curl_easy_setopt(curl, CURLOPT_NOPROXY, "");
	curl_easy_setopt(curl, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
	/* With HTTP/2, libcurl buffers a paused stream in memory. */
	curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
	curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
	curl_easy_setopt(curl, CURLOPT_MAXAGE_CONN, REUSE_SECONDS);
	curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
	curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
	trust_apply(curl);
}

static curl_socket_t on_socket_wanted(void *fd, curlsocktype purpose, struct curl_sockaddr *address)
{
	(void)purpose, (void)address;
	return fcntl(*(int *)fd, F_DUPFD_CLOEXEC, 0);
}

static int on_socket_made(void *context, curl_socket_t fd, curlsocktype purpose)
{
	(void)context, (void)fd, (void)purpose;
	return CURL_SOCKOPT_ALREADY_CONNECTED;
}

void transfer_use_socket(struct transfer *transfer, int *fd)
{
	CURL *curl = transfer->curl;

	/* Any number keeps libcurl from looking the name up again. It checks the certificate against the URL.
	 */
	transfer->detour = curl_slist_append(NULL, "::" BOX_ADDRESS_V4 ":");
	curl_easy_setopt(curl, CURLOPT_CONNECT_TO, transfer->detour);
	curl_easy_setopt(curl, CURLOPT_OPENSOCKETFUNCTION, on_socket_wanted);
	curl_easy_setopt(curl, CURLOPT_OPENSOCKETDATA, fd);
	curl_easy_setopt(curl, CURLOPT_SOCKOPTFUNCTION, on_socket_made);
	curl_easy_setopt(curl, CURLOPT_FRESH_CONNECT, 1L);
	curl_easy_setopt(curl, CURLOPT_FORBID_REUSE, 1L);
}

void transfer_add_header(struct transfer *transfer, const char *line)
{
	transfer->headers = curl_slist_append(transfer->headers, line);
	if (!transfer->headers)
		abort();
}

void transfer_pass_header(struct transfer *transfer, const char *name, const char *value)
{
	cleanup_free char *line = xformat(*value ? "%s: %s" : "%s;", name, value);

	if (!http_is_own_header(name) && strcasecmp(name, "expect") != 0)
		transfer_add_header(transfer, line);
}

void transfer_start(struct transfer *transfer)
{
	curl_easy_setopt(transfer->curl, CURLOPT_HTTPHEADER, transfer->headers);
	curl_multi_add_handle(transfer->gateway->transfers->multi, transfer->curl);
}

void transfer_free(struct transfer *transfer)
{
	curl_multi_remove_handle(transfer->gateway->transfers->multi, transfer->curl);
	curl_easy_cleanup(transfer->curl);
	curl_slist_free_all(transfer->detour);
	curl_slist_free_all(transfer->headers);
}
