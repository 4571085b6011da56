#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

#include <cmocka.h>

#include "box/fs.h"
#include "box/mount_table.h"

static int read_text(const char *text, struct mount_table *table, struct error *err)
{
	cleanup_close int file = fs_memory_file(text, strlen(text));
	cleanup_free char *path = xformat("/proc/self/fd/%d", file);

	return mount_table_read(path, table, err);
}

static void tags_escapes_and_an_empty_source_are_understood(void **state)
{
	cleanup_mount_table struct mount_table table = { 0 };
	struct error err;

	(void)state;
	assert_int_equal(
		read_text(
			"1 0 259:300 /a\\040b /x\\011\\012\\134040y rw shared:1 master:2 - fuse.sshfs b.box:\\043 rw\n"
			"2 1 0:7 / /\\ rw - tmpfs  rw\n"
			"3 1 0:8 net:[4] /n rw - nsfs - rw\n",
			&table, &err),
		0);
	assert_int_equal(table.count, 3);
	assert_int_equal(table.items[0].device, makedev(259, 300));
	assert_string_equal(table.items[0].root, "/a b");
	assert_string_equal(table.items[0].target, "/x\t\n\\040y");
	assert_string_equal(table.items[0].type, "fuse.sshfs");
	assert_string_equal(table.items[0].source, "b.box:#");
	assert_string_equal(table.items[1].target, "/\\");
	assert_string_equal(table.items[1].source, "");
	assert_string_equal(table.items[2].source, "-");
}

static void a_line_that_is_no_mount_is_an_error(void **state)
{
	static const char *const texts[] = { "\n",
					     "1 0\n",
					     "1 0 8 / / rw - ext4 a rw\n",
					     "1 0 8:x / / rw - ext4 a rw\n",
					     "1 0 8:1 / / rw ext4 a rw\n",
					     "1 0 8:1 / / rw - ext4\n" };

	(void)state;
	array_each (text, texts, COUNT(texts)) {
		cleanup_mount_table struct mount_table table = { 0 };
		struct error err;

		assert_int_equal(read_text(*text, &table, &err), -1);
		assert_non_null(strstr(err.message, "line 1 of"));
	}
}

static void a_path_is_on_the_last_mount_of_the_nearest_point(void **state)
{
	cleanup_mount_table struct mount_table table = { 0 };
	struct error err;

	(void)state;
	assert_int_equal(read_text("2 1 0:2 / /home rw - ext4 covered rw\n"
				   "3 2 0:3 / /home rw - ext4 home rw\n"
				   "1 0 0:1 / / rw - ext4 root rw\n"
				   "4 3 0:4 / /home/u/data rw - ext4 data rw\n",
				   &table, &err),
			 0);
	assert_string_equal(mount_table_find(&table, "/home/u")->source, "home");
	assert_string_equal(mount_table_find(&table, "/home/u/data")->source, "data");
	assert_string_equal(mount_table_find(&table, "/homes")->source, "root");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(tags_escapes_and_an_empty_source_are_understood),
		cmocka_unit_test(a_line_that_is_no_mount_is_an_error),
		cmocka_unit_test(a_path_is_on_the_last_mount_of_the_nearest_point),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
