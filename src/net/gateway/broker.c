/* The credential broker: /NAME/rest goes to that route's provider, with the real key. */
#include <curl/curl.h>
#include <string.h>

#include "connection.h"

/* Not TRACE, which echoes the request. */
static const char *const methods[] = { "GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS" };

/* Read by libcurl's own parser, so that what is judged and logged is what it will connect to. */
static bool target_of_upstream(const char *upstream, struct target *target)
{
	CURLU *url = curl_url();
	char *host = NULL, *port = NULL;
	bool found = url && (str_starts(upstream, "https://") || str_starts(upstream, "http://")) &&
		     !curl_url_set(url, CURLUPART_URL, upstream, 0) &&
		     !curl_url_get(url, CURLUPART_HOST, &host, 0) &&
		     !curl_url_get(url, CURLUPART_PORT, &port, CURLU_DEFAULT_PORT);
	cleanup_free char *authority = found ? xformat("%s:%s", host, port) : NULL;

	curl_free(host);
	curl_free(port);
	curl_url_cleanup(url);
	return found && target_parse(authority, target);
}

static void pass_on(struct connection *connection)
{
	enum net_verdict verdict = connection_judge(connection);
	enum net_route_kind kind = route_kind(connection->route);

	if (verdict != NET_VERDICT_ALLOWED)
		connection_refuse(connection, verdict);
	else if (kind == ROUTE_KEY)
		forward_start(connection, connection->url, broker_proxy(connection),
			      route_text(connection->route, "key"));
	else if (kind == ROUTE_RENEWAL)
		renewal_start(connection);
	else
		cloud_start(connection);
}

/* `rest` is empty or starts with "/" or "?", so it cannot change the host. */
static void follow(struct connection *connection, const char *rest)
{
	const char *usual = route_text(connection->route, "upstream");
	bool by_location = !*usual && route_kind(connection->route) == ROUTE_VERTEX;
	cleanup_free char *upstream = by_location ? cloud_vertex_url(rest) : xstrdup(usual);
	struct target target;

	if (!target_of_upstream(upstream, &target)) {
		connection_fail(connection, BAD_GATEWAY, "the provider's base URL is not an http(s):// URL");
		return;
	}
	connection->target = target;
	connection->url = xformat("%.*s%s", (int)strlen(upstream) - str_ends(upstream, "/"), upstream, rest);
	pass_on(connection);
}

static bool is_served(const json_t *route, const char *method, const char *rest)
{
	if (route_kind(route) == ROUTE_RENEWAL)
		return str_equal(method, "POST") && !*rest;
	return route_kind(route) == ROUTE_KEY || cloud_is_for_model(route, method, rest);
}

void broker_start(struct connection *connection)
{
	const struct http_request *request = &connection->request;
	const char *start = *request->uri == '/' ? request->uri + 1 : "";
	cleanup_free char *name = xstrndup(start, strcspn(start, "/?"));
	const char *rest = start + strlen(name);

	connection->route = json_incref(json_object_get(connection->gateway->routes, name));
	if (!connection->route)
		connection_fail(connection, "404 Not Found", "the broker has no such route");
	else if (!http_word_is_among(request->method, methods, COUNT(methods)))
		connection_fail(connection, "405 Method Not Allowed",
				"the broker does not pass this method on");
	else if (!is_served(connection->route, request->method, rest))
		connection_fail(connection, "404 Not Found", "the broker does not pass this request on");
	else
		follow(connection, rest);
}
