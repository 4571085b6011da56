/* The values of limits. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "box/config.h"

#define M (UINT64_C(1) << 20)

static void values_read_as_people_write_them(void **state)
{
	static const struct {
		enum limit which;
		const char *text;
		uint64_t value;
		const char *shown;
	} cases[] = {
		{ LIMIT_MEMORY, "4G", 4096 * M, "4G" },
		{ LIMIT_MEMORY, "4g", 4096 * M, "4G" },
		{ LIMIT_MEMORY, "4 GB", 4096 * M, "4G" },
		{ LIMIT_MEMORY, "4Gi", 4096 * M, "4G" },
		{ LIMIT_MEMORY, "1.25GiB", 1280 * M, "1.25G" },
		{ LIMIT_MEMORY, ".5G", 512 * M, "512M" },
		{ LIMIT_MEMORY, "1000m", 1000 * M, "1000M" },
		{ LIMIT_MEMORY, "16777216", 16 * M, "16M" },
		{ LIMIT_DISK, "1024k", M, "1M" },
		{ LIMIT_DISK, "1024T", M * M * 1024, "1024T" },
		{ LIMIT_CPUS, "1.5", 1500, "1.5" },
		{ LIMIT_CPUS, "0.01", 10, "0.01" },
		{ LIMIT_CPUS, "2", 2000, "2" },
		{ LIMIT_PIDS, "2000", 2000, "2000" },
		{ LIMIT_PIDS, "none", 0, "0" },
	};

	(void)state;
	array_each (one, cases, COUNT(cases)) {
		uint64_t value = 1;
		struct error err = { 0 };

		assert_int_equal(limit_parse(one->which, one->text, &value, &err), 0);
		assert_int_equal(value, one->value);
		cleanup_free char *shown = limit_format(one->which, value);

		assert_string_equal(shown, one->shown);
	}
}

static void other_values_are_refused_and_change_nothing(void **state)
{
	static const char *const wrong[LIMITS] = {
		[LIMIT_MEMORY] =
			"0|4096|15M|-4G|+4G|G|4X|4G |1e9|0x10G|1.2.3G|4,5G|inf|50%|1025T|99999999999999999999G",
		[LIMIT_CPUS] = "0|0.001|-1|1,5|150%|2G|1e1|10001",
		[LIMIT_PIDS] = "0|7|20.5|2k|-1|4000001",
		[LIMIT_DISK] = "0|20|1023K|big",
	};

	(void)state;
	limits_each(which)
	{
		cleanup_strv struct strv texts = { 0 };

		strv_split(&texts, wrong[which], "|");
		strv_each (text, &texts) {
			uint64_t value = 1;
			struct error err = { 0 };

			assert_int_equal(limit_parse(which, *text, &value, &err), -1);
			assert_int_equal(value, 1);
			assert_int_equal(err.status, STATUS_USAGE);
			assert_non_null(strstr(err.message, *text));
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(values_read_as_people_write_them),
		cmocka_unit_test(other_values_are_refused_and_change_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
