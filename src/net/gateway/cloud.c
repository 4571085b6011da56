/*
 * The routes to Bedrock and Vertex. Their credentials open much more than a model, so only the requests that
 * call one are passed on.
 */
#include <fnmatch.h>
#include <string.h>

#include "connection.h"
#include "sigv4.h"

#define BODY_LIMIT (32 << 20)
#define VERTEX_LOCATION "/locations/"

static bool is_bedrock(const struct connection *connection)
{
	return route_kind(connection->route) == ROUTE_BEDROCK;
}

bool cloud_is_for_model(const json_t *route, const char *method, const char *path)
{
	const char *pattern = route_kind(route) == ROUTE_BEDROCK
				      ? "/model/?*/?*"
				      : "/projects/?*/locations/?*/publishers/anthropic/models/?*";

	return str_equal(method, "POST") && !strpbrk(path, "?#\\;") && !strstr(path, "/.") &&
	       !strstr(path, "..") && !strcasestr(path, "%2e") && fnmatch(pattern, path, FNM_PATHNAME) == 0;
}

char *cloud_vertex_url(const char *path)
{
	const char *start = strstr(path, VERTEX_LOCATION) + strlen(VERTEX_LOCATION);
	cleanup_free char *place = xstrndup(start, strspn(start, NET_REGION_LETTERS));

	if (str_equal(place, "global"))
		return xstrdup("https://aiplatform.googleapis.com/v1");
	return xformat(str_equal(place, "us") || str_equal(place, "eu")
			       ? "https://aiplatform.%s.rep.googleapis.com/v1"
			       : "https://%s-aiplatform.googleapis.com/v1",
		       place);
}

static bool is_word(const char *text)
{
	return text && *text && !strpbrk(text, " \r\n");
}

/* The key is JSON, as `credential_process` or `aws sts` prints it. */
static bool sign(struct connection *connection, const char *key)
{
	cleanup_json json_t *printed = json_loads(key, 0, NULL);
	const json_t *inner = json_object_get(printed, "Credentials"), *fields = inner ? inner : printed;
	const char *token = route_text(fields, "SessionToken");
	cleanup_free char *host = target_format(&connection->target);
	struct target ignored;
	const struct sigv4_request request = {
		.key_id = route_text(fields, "AccessKeyId"),
		.secret = route_text(fields, "SecretAccessKey"),
		.session_token = is_word(token) ? token : NULL,
		.region = route_text(connection->route, "region"),
		.service = "bedrock",
		.host = host,
		.path = http_split_url(connection->url, &ignored),
		.body = &connection->early,
		.time = time(NULL),
	};

	if (!is_word(request.key_id) || !*request.secret || !request.path)
		return false;
	if (connection->target.port == (http_is_tls_url(connection->url) ? 443 : 80))
		*strrchr(host, ':') = '\0';
	strv_addf(&connection->own_headers, "Host: %s", host);
	sigv4_sign(&request, &connection->own_headers);
	return true;
}

static void on_key(struct connection *connection)
{
	const char *key = route_text(connection->route, "key");
	cleanup_free char *reason =
		xformat("the host has no credentials for %s; sign in there, as with '%s'",
			is_bedrock(connection) ? "Bedrock" : "Vertex",
			is_bedrock(connection) ? "aws sso login" : "gcloud auth application-default login");

	if (is_bedrock(connection) ? !sign(connection, key) : !is_word(key)) {
		fetch_doubt(connection->route);
		/* A status after which a client does not try again, but shows the reason. */
		connection_fail(connection, "424 Failed Dependency", reason);
		return;
	}
	if (!is_bedrock(connection))
		strv_addf(&connection->own_headers, "Authorization: Bearer %s", key);
	forward_start(connection, connection->url, broker_proxy(connection), NULL);
}

static void on_body(struct connection *connection)
{
	fetch_key(connection, on_key);
}

void cloud_start(struct connection *connection)
{
	if (is_bedrock(connection))
		body_gather(connection, BODY_LIMIT, on_body);
	else
		on_body(connection);
}
