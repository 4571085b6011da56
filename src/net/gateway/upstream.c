/* The host's own proxy, chosen by the variables that curl reads. */
#include <stdlib.h>
#include <string.h>

#include "state.h"

static const char *variable(const char *lower, const char *upper)
{
	const char *value = getenv(lower);

	if (!value || !*value)
		value = getenv(upper);
	return value && *value ? value : NULL;
}

static bool entry_covers(const char *entry, const struct target *target)
{
	struct target rule;

	if (str_equal(entry, "*") || (target->numeric && address_in_range(&target->address, entry)))
		return true;
	if (!target_parse(entry + strspn(entry, "*."), &rule))
		return false;
	if (target_covers(&rule, target))
		return true;
	rule.wildcard = true;
	return target_covers(&rule, target);
}

bool upstream_is_exempt(const char *no_proxy, const struct target *target)
{
	cleanup_strv struct strv entries = { 0 };

	strv_split(&entries, no_proxy, ", \t");
	strv_each (entry, &entries)
		if (entry_covers(*entry, target))
			return true;
	return false;
}

const char *upstream_for(const struct target *target, bool plain)
{
	const char *proxy =
		plain ? variable("http_proxy", "HTTP_PROXY") : variable("https_proxy", "HTTPS_PROXY");
	const char *no_proxy = variable("no_proxy", "NO_PROXY");

	if (!proxy)
		proxy = variable("all_proxy", "ALL_PROXY");
	if (!proxy || (target->numeric && address_is_loopback(&target->address)) ||
	    (no_proxy && upstream_is_exempt(no_proxy, target)))
		return NULL;
	return proxy;
}

/* Of several that name it, one with a password is the likeliest to work. */
const char *upstream_known(const struct gateway *gateway, const struct target *target)
{
	const char *found = NULL;

	strv_each (url, &gateway->proxies) {
		struct target proxy;

		if (link_proxy_target(*url, &proxy) && target_covers(&proxy, target) &&
		    (!found || (!strchr(found, '@') && strchr(*url, '@'))))
			found = *url;
	}
	return found;
}
