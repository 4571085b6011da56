/* What the stages of a brokered request ask of its route. */
#include "connection.h"

const char *route_text(const json_t *route, const char *field)
{
	const char *text = json_string_value(json_object_get(route, field));

	return text ? text : "";
}

enum net_route_kind route_kind(const json_t *route)
{
	return (enum net_route_kind)json_integer_value(json_object_get(route, "kind"));
}

const char *broker_proxy(const struct connection *connection)
{
	return upstream_for(&connection->target, str_starts(connection->url, "http:"));
}
