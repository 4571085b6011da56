/* Hosts and ports as text. Every spelling of a host becomes one form before any rule sees it. */
#include <ctype.h>
#include <string.h>

#include "rules.h"

#define NAME_LIMIT 253
#define LABEL_LIMIT 63

static bool is_name(const char *name)
{
	if (strlen(name) > NAME_LIMIT)
		return false;
	for (const char *label = name;;) {
		size_t length = strspn(label, "abcdefghijklmnopqrstuvwxyz0123456789-_");

		if (length == 0 || length > LABEL_LIMIT)
			return false;
		/* Some programs take a name that ends in a number for an address, each in its own way. */
		if (!label[length])
			return strspn(label, "0123456789") < length && !str_starts(label, "0x");
		if (label[length] != '.')
			return false;
		label += length + 1;
	}
}

static bool parse_host(const char *text, size_t length, struct target *target)
{
	struct address address;

	if (length > 0 && text[length - 1] == '.')
		length--;
	if (length >= HOST_SIZE)
		return false;
	for (size_t i = 0; i < length; i++)
		target->host[i] = tolower((unsigned char)text[i]);
	bool is_local = str_equal(target->host, "localhost") || str_ends(target->host, ".localhost");

	if (!address_parse(is_local && is_name(target->host) ? "127.0.0.1" : target->host, &address))
		return is_name(target->host);
	*target = target_of_address(&address, 0);
	return true;
}

bool target_parse(const char *text, struct target *target)
{
	const char *colon = strchr(text, ':'), *rest;
	long long port = 0;

	*target = (struct target){ 0 };
	if (*text == '[') {
		rest = strchr(text, ']');
		if (!rest || !parse_host(text + 1, rest - text - 1, target) || !target->numeric)
			return false;
		rest++;
	} else {
		rest = colon && !strchr(colon + 1, ':') ? colon : text + strlen(text);
		if (!parse_host(text, rest - text, target))
			return false;
	}
	if (*rest && (*rest != ':' || !str_to_number(rest + 1, 1, UINT16_MAX, &port)))
		return false;
	target->port = port;
	return true;
}

bool target_parse_rule(const char *text, struct target *rule)
{
	bool wildcard = str_starts(text, "*.");

	if (!target_parse(wildcard ? text + 2 : text, rule))
		return false;
	rule->wildcard = wildcard;
	return !(wildcard && rule->numeric);
}

struct target target_of_address(const struct address *address, uint16_t port)
{
	struct target target = { .port = port, .numeric = true, .address = *address };

	address_format(address, target.host);
	return target;
}

char *target_format(const struct target *target)
{
	const char *star = target->wildcard ? "*." : "";

	if (!target->port)
		return xformat("%s%s", star, target->host);
	return xformat(strchr(target->host, ':') ? "%s[%s]:%u" : "%s%s:%u", star, target->host, target->port);
}

bool target_covers(const struct target *rule, const struct target *target)
{
	size_t ours = strlen(rule->host), theirs = strlen(target->host);

	if (rule->port && target->port && rule->port != target->port)
		return false;
	if (str_equal(rule->host, target->host))
		return rule->wildcard == target->wildcard;
	return rule->wildcard && !target->numeric && theirs > ours &&
	       target->host[theirs - ours - 1] == '.' && str_ends(target->host, rule->host);
}

bool target_covers_host_port(const struct target *rule, uint16_t port)
{
	return rule->numeric && address_is_loopback(&rule->address) && (!rule->port || rule->port == port);
}
