/* Changing a box's rules. */
#include "link.h"
#include "rules.h"

/* Whether `rule` says something of all that `text` does. */
static bool includes(const struct target *rule, const char *text)
{
	struct target other;

	return target_parse_rule(text, &other) && target_covers(rule, &other) && (other.port || !rule->port);
}

static void take_back(struct options *options, const char *kind, const struct strv *list,
		      const struct target *rule)
{
	cleanup_strv struct strv copy = { 0 };

	strv_extend(&copy, list);
	strv_each (text, &copy)
		if (includes(rule, *text))
			options_unset(options, kind, *text);
}

static void close_host_ports(struct options *options, const struct target *rule)
{
	cleanup_strv struct strv copy = { 0 };
	long long port;

	strv_extend(&copy, &options->host_port);
	strv_each (text, &copy)
		if (str_to_number(*text, 1, UINT16_MAX, &port) && target_covers_host_port(rule, port))
			options_unset(options, "host-port", *text);
}

/* A deny rule always wins, so an allow rule under one would only mislead. */
static int check_not_denied(const struct options *options, const char *text, struct error *err)
{
	struct target denied;

	strv_each (rule, &options->deny) {
		if (!target_parse_rule(*rule, &denied) || !includes(&denied, text))
			continue;
		error_set(err, "%s falls under the deny rule '%s'", text, *rule);
		return error_hint(err, "Allow '%s' itself, which takes that rule back.", *rule);
	}
	return 0;
}

int net_add_rules(struct options *options, const char *kind, const struct strv *rules, struct error *err)
{
	cleanup_rules struct rules parsed = { 0 };
	bool allowing = str_equal(kind, "allow");

	/* Unless the mode is spelled out, it follows from whether there are allow rules. */
	if (rules_add(&parsed.allow, rules, err) < 0 ||
	    options_set(options, "net", options_net_name(options->net), NULL, err) < 0)
		return -1;
	array_each (rule, parsed.allow.items, parsed.allow.count) {
		cleanup_free char *text = target_format(rule);

		take_back(options, allowing ? "deny" : "allow", allowing ? &options->deny : &options->allow,
			  rule);
		if (!allowing)
			close_host_ports(options, rule);
		if ((allowing && check_not_denied(options, text, err) < 0) ||
		    options_set(options, kind, text, NULL, err) < 0)
			return -1;
	}
	return net_check_options(options, err);
}

int net_allow_seen(struct options *options, const char *log_dir, struct strv *hosts, struct error *err)
{
	cleanup_rules struct rules rules = { .mode = NET_ALLOW };
	cleanup_strv struct strv reached = { 0 };
	struct target target;

	if (rules_add(&rules.allow, &options->allow, err) < 0 ||
	    rules_add(&rules.deny, &options->deny, err) < 0)
		return -1;
	link_log_reached(log_dir, &reached);
	strv_each (host, &reached) {
		enum net_verdict verdict = target_parse(*host, &target) ? rules_judge_target(&rules, &target)
									: NET_VERDICT_DENIED;

		if (verdict == NET_VERDICT_DENIED)
			continue;
		strv_add(hosts, *host);
		if (verdict == NET_VERDICT_UNLISTED && options_set(options, "allow", *host, NULL, err) < 0)
			return -1;
	}
	if (hosts->count)
		return options_set(options, "net", options_net_name(NET_ALLOW), NULL, err);
	error_set(err, "the box has reached no host yet");
	return error_hint(err, "Run it with --net public first, or name the hosts to allow.");
}
