/* The pure parts of --root: ids, sudo's command line, and the merge of package databases. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "box/sudo.h"
#include "box/system.h"

static unsigned first_in(const char *table)
{
	unsigned first = 0;

	return subids_parse(table, "ann", 1000, &first) ? first : 0;
}

static void the_first_range_that_is_large_enough_counts(void **state)
{
	(void)state;
	assert_int_equal(first_in("bob:100000:65536\nann:165536:65536"), 165536);
	assert_int_equal(first_in("ann:100000:1000\n\n1000:300000:70000\nann:500000:65536\n"), 300000);
	assert_int_equal(first_in("anna:100000:65536\nann:0:65536\nann:x:65536\nann:4294967000:65536\nann"),
			 0);
}

static void ids_go_to_the_host_and_back(void **state)
{
	const struct id_range ranges[] = { { 1000, 100000 }, { 0, 100000 }, { 70000, 200000 } };

	(void)state;
	array_each (range, ranges, COUNT(ranges)) {
		for (unsigned id = 0; id < SUBIDS_COUNT; id++) {
			unsigned on_host = id_on_host(*range, id);

			assert_true(id_is_mapped(*range, on_host));
			assert_int_equal(id_in_box(*range, on_host), id);
			assert_true(on_host >= range->first || id == range->own);
		}
		assert_int_equal(id_on_host(*range, range->own), range->own);
		assert_int_equal(id_on_host(*range, 80000), id_on_host(*range, 0));
		assert_false(id_is_mapped(*range, 65534));
		assert_false(id_is_mapped(*range, range->first + SUBIDS_COUNT));
	}
}

/* USER|SETTINGS|COMMAND, or the error. */
static void assert_parsed(const char *line, const char *expected)
{
	cleanup_sudo_request struct sudo_request request = { 0 };
	cleanup_strv struct strv argv = { 0 };
	struct error err = { 0 };

	strv_split(&argv, line, " ");
	int result = sudo_parse((int)argv.count, argv.items, &request, &err);
	cleanup_free char *settings = strv_join(&request.settings, ","),
			  *command = strv_join(&request.command, ",");
	cleanup_free char *seen = xformat("%s|%s|%s", request.user ? request.user : "", settings, command);

	assert_string_equal(result < 0 ? err.message : seen, expected);
}

static void options_end_at_the_command(void **state)
{
	(void)state;
	assert_parsed("sudo -nupostgres psql -u x A=1", "postgres||psql,-u,x,A=1");
	assert_parsed("sudo A=1 -E B= --user=ann env", "ann|A=1,B=|env");
	assert_parsed("sudo -- A=1 x", "||A=1,x");
	assert_parsed("sudo ./a=b", "||./a=b");
	assert_parsed("sudo -k", "||");
	assert_parsed("sudo A=1", "no command is given");
	assert_parsed("sudo -is", "-i and -s do not go together");
	assert_parsed("sudo -nZ true", "unknown option -nZ");
}

/* From "NAME=VERSION ..."; a version that ends in "?" is only unpacked. */
static char *status_of(const char *list)
{
	cleanup_strv struct strv words = { 0 };
	struct buf text = { 0 };

	strv_split(&words, list, " =");
	for (size_t i = 0; i < words.count; i += 2)
		buf_printf(&text,
			   "Package: %s\nStatus: install ok %s\nArchitecture: all\nVersion: %s\n%s"
			   "Description: x\n Version: no field\n\n",
			   words.items[i], str_ends(words.items[i + 1], "?") ? "unpacked" : "installed",
			   words.items[i + 1],
			   str_equal(words.items[i], "app") ? "Depends: other | lib (>= 1)\n" : "");
	return buf_take(&text);
}

static void assert_merge(const char *base, const char *host, const char *box, const char *merged,
			 const char *clashes)
{
	cleanup_free char *texts_base = status_of(base), *texts_host = status_of(host),
			  *texts_box = status_of(box);
	cleanup_free char *expected = status_of(merged);
	cleanup_package_merge struct package_merge merge = { .base = texts_base,
							     .host = texts_host,
							     .box = texts_box };

	packages_merge(&merge);
	cleanup_free char *names = strv_join(&merge.clashes, " ");
	cleanup_package_merge struct package_merge again = { .base = buf_text(&merge.next_base),
							     .host = texts_host,
							     .box = expected };

	assert_string_equal(buf_text(&merge.merged), expected);
	assert_string_equal(names, clashes);
	packages_merge(&again);
	assert_int_equal(again.followed.count, 0);
	assert_int_equal(again.clashes.count, merge.clashes.count);
}

static void a_merge_takes_what_only_the_host_has_changed(void **state)
{
	(void)state;
	assert_merge("a=1 b=1 c=1", "a=2 c=1 d=1", "a=1 b=1 c=5 e=1", "a=2 c=5 d=1 e=1", "");
	assert_merge("a=1 b=1 c=1", "a=2 b=2 c=2", "a=2 b=3", "a=2 b=3", "b c");
	assert_merge("lib=1 spare=1", "", "app=1 lib=1 spare=1", "app=1 lib=1", "lib");
	assert_merge("a=1", "a=2? b=1?", "a=1", "a=1", "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_first_range_that_is_large_enough_counts),
		cmocka_unit_test(ids_go_to_the_host_and_back),
		cmocka_unit_test(options_end_at_the_command),
		cmocka_unit_test(a_merge_takes_what_only_the_host_has_changed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
