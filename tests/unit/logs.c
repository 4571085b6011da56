#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "box/fs.h"
#include "box/logs.h"

#define ENTRIES_A_FILE 64

static int make_dir(void **state)
{
	*state = mkdtemp(xstrdup("logs.XXXXXX"));
	return *state ? 0 : -1;
}

static int remove_dir(void **state)
{
	cleanup_free char *dir = *state;
	struct error err;

	return fs_remove_tree(AT_FDCWD, dir, &err);
}

static void append(const char *dir, int from, int to)
{
	cleanup_free char *padding = xformat("%*s", LOG_LIMIT / ENTRIES_A_FILE, "");

	for (int i = from; i < to; i++)
		assert_int_equal(log_append(dir, "log", json_pack("{s:i,s:s}", "n", i, "padding", padding)),
				 0);
}

static void expect_entries(struct log_reader *log, int from, int to)
{
	for (int i = from; i < to; i++) {
		const json_t *entry = log_next(log);

		assert_non_null(entry);
		assert_int_equal(json_integer_value(json_object_get(entry, "n")), i);
	}
	assert_null(log_next(log));
}

static void a_reader_follows_a_log_from_before_it_exists_across_rotations(void **state)
{
	cleanup_log struct log_reader log = log_open(*state, "log", 0);

	for (int i = 0; i < 3 * ENTRIES_A_FILE; i += 48) {
		append(*state, i, i + 48);
		expect_entries(&log, i, i + 48);
	}
	append(*state, 3 * ENTRIES_A_FILE, 3 * ENTRIES_A_FILE + 1);
	cleanup_log struct log_reader kept = log_open(*state, "log", 0);

	expect_entries(&kept, 2 * ENTRIES_A_FILE, 3 * ENTRIES_A_FILE + 1);
}

static void a_mark_outlasts_a_rotation(void **state)
{
	append(*state, 0, 60);
	int64_t mark = log_mark(*state, "log");

	append(*state, 60, 70);
	cleanup_log struct log_reader log = log_open(*state, "log", mark);
	cleanup_log struct log_reader end = log_open(*state, "log", log_mark(*state, "log"));

	expect_entries(&log, 60, 70);
	assert_null(log_next(&end));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(a_reader_follows_a_log_from_before_it_exists_across_rotations,
						make_dir, remove_dir),
		cmocka_unit_test_setup_teardown(a_mark_outlasts_a_rotation, make_dir, remove_dir),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
