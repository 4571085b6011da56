#include "rules.h"

#include <stdlib.h>

int rules_add(struct targets *list, const struct strv *texts, struct error *err)
{
	strv_each (text, texts) {
		if (target_parse_rule(*text, array_push(list->items, list->count)))
			continue;
		list->count--;
		error_usage(err, "'%s' is not a host", *text);
		return error_hint(err,
				  "A rule looks like example.com, '*.example.com', db.lan:5432 or 10.0.0.7.");
	}
	return 0;
}

void rules_free(struct rules *rules)
{
	free(rules->allow.items);
	free(rules->deny.items);
	*rules = (struct rules){ 0 };
}

static bool is_listed(const struct rules *rules, const struct target *target)
{
	array_each (rule, rules->allow.items, rules->allow.count)
		if (target_covers(rule, target))
			return true;
	return false;
}

/* Whoever owns a name can point it anywhere, so a bare name or a wildcard never opens the LAN. */
bool rules_name_exactly(const struct rules *rules, const struct target *target)
{
	array_each (rule, rules->allow.items, rules->allow.count)
		if (rule->port && !rule->wildcard && target_covers(rule, target))
			return true;
	return false;
}

/* A rule against one port does not keep the name from being looked up. */
static bool is_denied(const struct rules *rules, const struct target *target)
{
	array_each (rule, rules->deny.items, rules->deny.count)
		if (target_covers(rule, target) && (target->port || !rule->port))
			return true;
	return false;
}

enum net_verdict rules_judge_chosen(const struct rules *rules, const struct target *target)
{
	if (rules->mode == NET_OFF)
		return NET_VERDICT_OFF;
	return is_denied(rules, target) ? NET_VERDICT_DENIED : NET_VERDICT_ALLOWED;
}

enum net_verdict rules_judge_target(const struct rules *rules, const struct target *target)
{
	enum net_verdict verdict = rules_judge_chosen(rules, target);

	if (verdict == NET_VERDICT_ALLOWED && rules->mode == NET_ALLOW && !is_listed(rules, target))
		return NET_VERDICT_UNLISTED;
	return verdict;
}

enum net_verdict rules_judge_address(const struct rules *rules, const struct target *target,
				     const struct address *address, enum scope scope)
{
	struct target by_number = target_of_address(address, target->port);

	if (is_denied(rules, &by_number))
		return NET_VERDICT_DENIED;
	if (scope == SCOPE_PUBLIC || is_listed(rules, &by_number))
		return NET_VERDICT_ALLOWED;
	if (scope == SCOPE_PRIVATE)
		return rules_name_exactly(rules, target) ? NET_VERDICT_ALLOWED : NET_VERDICT_PRIVATE;
	return scope == SCOPE_HOST ? NET_VERDICT_HOST : NET_VERDICT_RESERVED;
}

char *rules_remedy(enum net_verdict verdict, const struct target *target, const struct address *address)
{
	struct target rule = *target;

	if (verdict == NET_VERDICT_ALLOWED || verdict == NET_VERDICT_OFF || verdict == NET_VERDICT_DENIED ||
	    verdict == NET_VERDICT_PAGE)
		return NULL;
	if (verdict == NET_VERDICT_UNLISTED && !target->numeric)
		rule.port = 0;
	else if (verdict != NET_VERDICT_PRIVATE && address)
		rule = target_of_address(address, target->port);
	return target_format(&rule);
}

const char *net_verdict_reason(enum net_verdict verdict)
{
	static const char *const reasons[] = {
		[NET_VERDICT_ALLOWED] = "allowed",
		[NET_VERDICT_OFF] = "the network is off",
		[NET_VERDICT_DENIED] = "denied by a rule",
		[NET_VERDICT_UNLISTED] = "not on the allow list",
		[NET_VERDICT_PRIVATE] = "a private address",
		[NET_VERDICT_RESERVED] = "a link-local or reserved address",
		[NET_VERDICT_HOST] = "an address of the host",
		[NET_VERDICT_PAGE] = "the port of 'box ui', which no rule opens",
	};

	return reasons[verdict];
}
