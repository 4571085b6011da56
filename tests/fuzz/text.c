/* The small parsers, on one text: a host or rule, a no_proxy list, a port option, a terminal's output. */
#include "../../src/net/gateway/state.h"
#include "box/logs.h"
#include "fuzz.h"

/* A host has one form, which is safe in a log, a URL and a header, and which reads back as itself. */
static void check_rule(const char *text)
{
	struct target rule, again;
	struct address address;

	if (!target_parse_rule(text, &rule))
		return;
	cleanup_free char *form = target_format(&rule);

	REQUIRE(!form[strspn(form, "abcdefghijklmnopqrstuvwxyz0123456789-_.:[]*")]);
	REQUIRE(target_parse_rule(form, &again) && str_equal(rule.host, again.host) &&
		rule.port == again.port);
	REQUIRE(target_covers(&rule, &again));
	REQUIRE(rule.numeric == address_parse(rule.host, &address));
	REQUIRE(!rule.numeric || address_scope(&address) == address_scope(&rule.address));
}

static void check_ports(char *text)
{
	const struct options options = { .publish = { (char *[]){ text, NULL }, 1 } };
	cleanup_port_maps struct port_maps maps = { 0 };
	struct error err;

	REQUIRE(port_maps_read(&options, &maps, &err) < 0 || (maps.count == 1 && maps.items->box));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	cleanup_free char *text = xstrndup((const char *)data, size);
	struct address address = address_of("10.1.2.3");
	struct target by_number = target_of_address(&address, 80), by_name = { .host = "a.b", .port = 80 };

	check_rule(text);
	check_ports(text);
	upstream_is_exempt(text, &by_number);
	upstream_is_exempt(text, &by_name);
	return 0;
}
