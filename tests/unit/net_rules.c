#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#include "../../src/net/gateway/state.h"

static struct target target_of(const char *text)
{
	struct target target;

	if (!target_parse(text, &target))
		fail_msg("'%s' does not parse", text);
	return target;
}

static void fill(struct targets *list, const char *words)
{
	cleanup_strv struct strv texts = { 0 };
	struct error err;

	strv_split(&texts, words, " ");
	assert_int_equal(rules_add(list, &texts, &err), 0);
}

static void every_spelling_of_a_host_has_one_form(void **state)
{
	static const char *const cases[][2] = {
		{ "Example.COM.:443", "example.com:443" },
		{ "127.1", "127.0.0.1" },
		{ "2130706433:80", "127.0.0.1:80" },
		{ "0X7F000001", "127.0.0.1" },
		{ "0177.0.0.01.", "127.0.0.1" },
		{ "[::ffff:7f00:1]:80", "127.0.0.1:80" },
		{ "LOCALHOST.", "127.0.0.1" },
		{ "app.localhost:80", "127.0.0.1:80" },
		{ "[2001:DB8:0::1]:22", "[2001:db8::1]:22" },
		{ "2001:db8::1", "2001:db8::1" },
		{ "_srv.a-b.cafe", "_srv.a-b.cafe" },
	};

	(void)state;
	for (size_t i = 0; i < COUNT(cases); i++) {
		struct target target = target_of(cases[i][0]);
		cleanup_free char *text = target_format(&target);

		assert_string_equal(text, cases[i][1]);
	}
}

static void what_is_no_host_is_refused(void **state)
{
	cleanup_strv struct strv cases = { 0 };
	struct target target;

	(void)state;
	strv_split(
		&cases,
		".|a..b|a b|127.0.0.1 x|a:|a:0|a:65536|a:+1|a:1:2|u@a|a/b|http://a|[a]|[::1|[::1]x|[fe80::1%lo]|*|*.|"
		"a.*.b|*a.b|*.10.0.0.1|1.2.3.4.5|256.1.1.1|4294967296|a.0x1|caf\xc3\xa9.fr|a\033b",
		"|");
	strv_add(&cases, "");
	strv_addf(&cases, "a%063d.com", 0);
	strv_addf(&cases, "a%062d.a%062d.a%062d.a%061d", 0, 0, 0, 0);
	strv_each (text, &cases)
		if (target_parse_rule(*text, &target))
			fail_msg("'%s' was taken for %s", *text, target.host);
}

static void addresses_fall_into_their_ranges(void **state)
{
	static const char *const members[] = {
		[SCOPE_PUBLIC] =
			"1.1.1.1 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 "
			"198.20.0.0 223.255.255.255 2606:4700::1 ::ffff:1.1.1.1 64:ff9b::101:101",
		[SCOPE_PRIVATE] =
			"10.0.0.0 100.127.255.255 172.16.0.0 172.31.255.255 192.168.0.1 198.19.255.255 fc00::1 "
			"fdff::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:c0a8:1::",
		[SCOPE_RESERVED] =
			"169.254.169.254 100.100.100.200 168.63.129.16 192.0.0.192 224.0.0.1 255.255.255.255 "
			"fe80::1 fec0::1 ff02::1 fd00:ec2::254 ::10.0.0.1 64:ff9b::a9fe:a9fe 64:ff9b:1::1 2001::1",
		[SCOPE_HOST] = "0.0.0.0 0.1.2.3 127.255.0.1 :: ::1 ::ffff:127.0.0.1 2002:7f00:1::",
	};

	(void)state;
	for (enum scope scope = 0; scope < COUNT(members); scope++) {
		cleanup_strv struct strv texts = { 0 };

		strv_split(&texts, members[scope], " ");
		strv_each (text, &texts) {
			struct address address = address_of(*text);

			if (address_scope(&address) != scope)
				fail_msg("%s has the scope %d", *text, address_scope(&address));
		}
	}
}

static const struct decision {
	enum net_mode mode;
	enum net_verdict verdict;
	const char *allow, *deny, *target, *address, *remedy;
} decisions[] = {
	{ NET_PUBLIC, NET_VERDICT_ALLOWED, "", "", "a.com:443", "1.1.1.1", NULL },
	{ NET_PUBLIC, NET_VERDICT_PRIVATE, "", "", "a.com:443", "10.0.0.1", "a.com:443" },
	{ NET_PUBLIC, NET_VERDICT_HOST, "", "", "a.com:443", "127.0.0.1", "127.0.0.1:443" },
	{ NET_PUBLIC, NET_VERDICT_DENIED, "a.com", "a.com", "a.com:443", "1.1.1.1", NULL },
	{ NET_PUBLIC, NET_VERDICT_DENIED, "", "1.1.1.1", "a.com:443", "1.1.1.1", NULL },
	{ NET_PUBLIC, NET_VERDICT_DENIED, "", "a.com:22", "a.com:22", "1.1.1.1", NULL },
	{ NET_PUBLIC, NET_VERDICT_ALLOWED, "", "a.com:22", "a.com", "1.1.1.1", NULL },
	{ NET_OFF, NET_VERDICT_OFF, "a.com", "", "a.com:443", "1.1.1.1", NULL },
	{ NET_ALLOW, NET_VERDICT_UNLISTED, "", "", "a.com:443", "1.1.1.1", "a.com" },
	{ NET_ALLOW, NET_VERDICT_UNLISTED, "a.com", "", "1.1.1.1:443", "1.1.1.1", "1.1.1.1:443" },
	{ NET_ALLOW, NET_VERDICT_UNLISTED, "a.com", "", "x.a.com:443", "1.1.1.1", "x.a.com" },
	{ NET_ALLOW, NET_VERDICT_UNLISTED, "a.com:443", "", "a.com:80", "1.1.1.1", "a.com" },
	{ NET_ALLOW, NET_VERDICT_ALLOWED, "a.com:443", "", "a.com", "1.1.1.1", NULL },
	{ NET_ALLOW, NET_VERDICT_ALLOWED, "*.a.com", "", "x.y.a.com:443", "1.1.1.1", NULL },
	{ NET_ALLOW, NET_VERDICT_UNLISTED, "*.a.com", "", "a.com:443", "1.1.1.1", "a.com" },
	{ NET_ALLOW, NET_VERDICT_UNLISTED, "*.a.com", "", "evila.com:443", "1.1.1.1", "evila.com" },
	{ NET_ALLOW, NET_VERDICT_PRIVATE, "a.com", "", "a.com:443", "10.0.0.1", "a.com:443" },
	{ NET_ALLOW, NET_VERDICT_PRIVATE, "*.a.com:443", "", "x.a.com:443", "10.0.0.1", "x.a.com:443" },
	{ NET_ALLOW, NET_VERDICT_ALLOWED, "a.com:443", "", "a.com:443", "10.0.0.1", NULL },
	{ NET_ALLOW, NET_VERDICT_HOST, "a.com:443", "", "a.com:443", "::1", "[::1]:443" },
	{ NET_ALLOW, NET_VERDICT_RESERVED, "a.com:80", "", "a.com:80", "169.254.169.254",
	  "169.254.169.254:80" },
	{ NET_PUBLIC, NET_VERDICT_ALLOWED, "10.0.0.1", "", "10.0.0.1:22", "10.0.0.1", NULL },
	{ NET_PUBLIC, NET_VERDICT_PRIVATE, "10.0.0.1:80", "", "10.0.0.1:22", "10.0.0.1", "10.0.0.1:22" },
	{ NET_PUBLIC, NET_VERDICT_PRIVATE, "10.0.0.1", "", "10.0.0.2:22", "10.0.0.2", "10.0.0.2:22" },
};

static enum net_verdict judge(const struct rules *rules, const struct target *target,
			      const struct address *address)
{
	enum net_verdict verdict = rules_judge_target(rules, target);

	return verdict ? verdict : rules_judge_address(rules, target, address, address_scope(address));
}

static void the_rules_decide_and_the_remedy_lifts_a_refusal(void **state)
{
	(void)state;
	array_each (row, decisions, COUNT(decisions)) {
		cleanup_rules struct rules rules = { .mode = row->mode };
		struct target target = target_of(row->target);
		struct address address = address_of(row->address);

		fill(&rules.allow, row->allow);
		fill(&rules.deny, row->deny);
		enum net_verdict verdict = judge(&rules, &target, &address);
		cleanup_free char *remedy = rules_remedy(verdict, &target, &address);

		if (verdict != row->verdict || !str_equal(remedy, row->remedy))
			fail_msg("row %td: %s, %s", row - decisions, net_verdict_reason(verdict),
				 remedy ? remedy : "no remedy");
		if (!remedy)
			continue;
		fill(&rules.allow, remedy);
		assert_int_equal(judge(&rules, &target, &address), NET_VERDICT_ALLOWED);
	}
}

static int add_rules(struct options *options, const char *kind, const char *words)
{
	cleanup_strv struct strv rules = { 0 };
	struct error err;

	strv_split(&rules, words, " ");
	return net_add_rules(options, kind, &rules, &err);
}

static void editing_rules_never_changes_the_mode(void **state)
{
	cleanup_options struct options open = { 0 }, listed = { 0 };
	struct error err;

	(void)state;
	assert_int_equal(add_rules(&open, "allow", "10.0.0.7"), 0);
	assert_int_equal(open.net, NET_PUBLIC);
	assert_int_equal(options_set(&listed, "allow", "X.a.com:443", NULL, &err), 0);
	assert_int_equal(add_rules(&listed, "deny", "*.a.com"), 0);
	assert_int_equal(listed.allow.count, 0);
	assert_int_equal(listed.net, NET_ALLOW);
	assert_int_equal(add_rules(&listed, "allow", "x.a.com"), -1);
	assert_int_equal(add_rules(&listed, "allow", "*.a.com"), 0);
	assert_int_equal(listed.deny.count, 0);
}

static void bad_ports_are_refused(void **state)
{
	static const char *const cases[] = {
		"publish=0",
		"publish=80:0",
		"publish=1:2:3",
		"publish=:80",
		"host-port=65536",
		"host-port=0",
		"allow=localhost",
		"publish=80:1 publish=80:2",
		"publish=1:80 host-port=80",
		"publish=80:1 allow=127.1:80",
	};

	(void)state;
	array_each (words, cases, COUNT(cases)) {
		cleanup_options struct options options = { 0 };
		cleanup_strv struct strv settings = { 0 };
		struct error err;

		strv_split(&settings, *words, " ");
		strv_each (setting, &settings)
			assert_int_equal(options_restore(&options, *setting, &err), 0);
		if (net_check_options(&options, &err) == 0)
			fail_msg("%s was taken", *words);
	}
}

static bool is_exempt(const char *no_proxy, const char *text)
{
	struct target target = target_of(text);

	return upstream_is_exempt(no_proxy, &target);
}

static void no_proxy_names_domains_ports_and_ranges(void **state)
{
	(void)state;
	assert_true(is_exempt("*", "a.com:443"));
	assert_true(is_exempt("b.org, a.com", "x.a.com:443"));
	assert_true(is_exempt(".a.com", "a.com:443"));
	assert_false(is_exempt("a.com", "ba.com:443"));
	assert_false(is_exempt("a.com:80", "a.com:443"));
	assert_true(is_exempt("10.0.0.0/9", "10.127.0.1:80"));
	assert_false(is_exempt("10.0.0.0/9,10.0.0.0/33,::/0", "10.128.0.1:80"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_spelling_of_a_host_has_one_form),
		cmocka_unit_test(what_is_no_host_is_refused),
		cmocka_unit_test(addresses_fall_into_their_ranges),
		cmocka_unit_test(the_rules_decide_and_the_remedy_lifts_a_refusal),
		cmocka_unit_test(editing_rules_never_changes_the_mode),
		cmocka_unit_test(bad_ports_are_refused),
		cmocka_unit_test(no_proxy_names_domains_ports_and_ranges),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
