/* The network's log. It has hosts, ports and counts, and never a path, a header or a body. */
#include "box/logs.h"
#include "state.h"

json_t *record_new(enum via via, const struct target *target, const char *verdict, const char *reason)
{
	static const char *const ways[] = {
		[VIA_DNS] = "dns",	 [VIA_DIRECT] = "direct",	[VIA_PROXY] = "proxy",
		[VIA_BROKER] = "broker", [VIA_HOST_PORT] = "host-port", [VIA_PUBLISH] = "publish",
	};

	return json_pack("{s:s*,s:o*,s:s,s:s,s:o*}", "host", target->host[0] ? target->host : NULL, "port",
			 target->port ? json_integer(target->port) : NULL, "via", ways[via], "verdict",
			 verdict, "reason", reason ? json_text(reason) : NULL);
}

json_t *record_refusal(enum via via, const struct target *target, enum net_verdict verdict,
		       const struct address *address)
{
	json_t *entry = record_new(via, target, "blocked", net_verdict_reason(verdict));
	cleanup_free char *rule = rules_remedy(verdict, target, address);

	if (rule)
		json_object_set_new(entry, "rule", json_string(rule));
	return entry;
}

/* A full disk does not take the network down. */
void record_write(const struct gateway *gateway, json_t *entry)
{
	log_append(gateway->log_dir, NET_LOG, entry);
}
