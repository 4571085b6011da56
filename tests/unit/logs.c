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

static void output_loses_its_control_sequences(void **state)
{
	static const char raw[] =
		"\033[1;31mred\033[m\r\n\033]52;c;aGk=\a\033]0;t\033\\\033(B1%\r2%\r\n\033]open\nend\033";
	cleanup_buf struct buf plain = { 0 };

	(void)state;
	log_plain_output(raw, strlen(raw), &plain);
	assert_string_equal(plain.data, "red\n1%\n2%\n\nend");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(a_reader_follows_a_log_from_before_it_exists_across_rotations,
						make_dir, remove_dir),
		cmocka_unit_test_setup_teardown(a_mark_outlasts_a_rotation, make_dir, remove_dir),
		cmocka_unit_test(output_loses_its_control_sequences),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
