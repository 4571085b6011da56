/* sandbox_inspect, in real namespaces. Run from a directory that can hold an overlay's upper layer. */
#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "box/fs.h"
#include "box/proc.h"
#include "box/sandbox.h"

struct fixture {
	char *dir;
	struct sandbox_trees trees;
	struct sandbox_inspection inspection;
	struct buf output;
	struct error err;
};

static void on_host(struct fixture *f, const char *script)
{
	const struct proc shell = { .argv = (const char *[]){ "sh", "-ec", script, NULL }, .dir = f->dir };

	assert_int_equal(proc_run(&shell, &f->err), 0);
}

static int set_up(void **state)
{
	struct fixture *f = *state = xcalloc(1, sizeof(*f));
	struct sandbox_tree *tree = array_push(f->trees.items, f->trees.count);
	char name[] = "inspect.XXXXXX";

	f->dir = mkdtemp(name) ? realpath(name, NULL) : NULL;
	assert_non_null(f->dir);
	tree->path = path_join(f->dir, "project");
	tree->upper = path_join(f->dir, "upper");
	tree->work = path_join(f->dir, "work");
	strv_addf(&tree->lowers, "%s/lower", f->dir);
	f->inspection =
		(struct sandbox_inspection){ .seconds = 60, .memory = 256 << 20, .output_limit = 1000 };
	on_host(f,
		"mkdir project upper work lower; echo old >lower/file; touch lower/gone beside; echo new >upper/file; "
		"mknod upper/gone c 0 0");
	return 0;
}

static int tear_down(void **state)
{
	struct fixture *f = *state;
	int result = fs_remove_tree(AT_FDCWD, f->dir, &f->err);

	sandbox_trees_free(&f->trees);
	buf_free(&f->output);
	free(f->dir);
	free(f);
	return result;
}

static int inspect(struct fixture *f, const char *script)
{
	cleanup_close int file = fs_memory_file("", 0);
	struct sandbox_inspection inspection = f->inspection;

	inspection.argv = (const char *[]){ "sh", "-ec", script, NULL };
	int status = sandbox_inspect(&f->trees, &inspection, file, &f->err);

	buf_clear(&f->output);
	lseek(file, 0, SEEK_SET);
	fs_read_all(file, SIZE_MAX, &f->output);
	return status;
}

static void it_sees_the_box_and_nothing_beside_it(void **state)
{
	struct fixture *f = *state;

	on_host(f, "chmod 0 upper/file");
	setenv("FROM_HOST", "1", 1);
	f->inspection.input = &(struct buf){ (char *)"input\n", 6, 0 };
	assert_int_equal(inspect(f, "cat - file; ls . ..; echo ${FROM_HOST-unset}; echo noise >&2; exit 3"),
			 3);
	assert_string_equal(buf_text(&f->output), "input\nnew\n.:\nfile\n\n..:\nproject\nunset\n");
}

static void it_writes_only_if_asked_to(void **state)
{
	struct fixture *f = *state;

	assert_int_equal(inspect(f, "touch made"), 1);
	f->inspection.writable = true;
	assert_int_equal(inspect(f, "touch made"), 0);
	on_host(f, "test -f upper/made");
}

static void it_finds_a_git_outside_the_system(void **state)
{
	struct fixture *f = *state;
	cleanup_free char *usual = xstrdup(getenv("PATH")), *path = xformat("%s/bin:%s", f->dir, usual);

	on_host(f,
		"mkdir bin libexec; echo own >libexec/part; echo 'cat ${0%/*}/../libexec/part' >bin/git; chmod +x bin/git");
	setenv("PATH", path, 1);
	assert_int_equal(inspect(f, "git; test ! -e ../beside"), 0);
	setenv("PATH", usual, 1);
	assert_string_equal(buf_text(&f->output), "own\n");
}

static void it_is_ended_at_its_limits(void **state)
{
	struct fixture *f = *state;

	assert_int_equal(inspect(f, "yes"), -1);
	assert_int_equal(f->err.code, EFBIG);
	assert_int_equal(inspect(f, "ulimit -d"), 0);
	assert_string_equal(buf_text(&f->output), "262144\n");
	f->inspection.seconds = 1;
	assert_int_equal(inspect(f, "exec >&-; sleep 99"), -1);
	assert_int_equal(f->err.code, ETIMEDOUT);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(it_sees_the_box_and_nothing_beside_it),
		TEST(it_writes_only_if_asked_to),
		TEST(it_finds_a_git_outside_the_system),
		TEST(it_is_ended_at_its_limits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
