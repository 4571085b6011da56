/* Real runs with no front end and with the standard streams closed, as a server would make them. */
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

#include "box/fs.h"
#include "box/net.h"
#include "box/sandbox.h"

struct fixture {
	char *dir, *home_dir;
	int usual[3]; /* our standard streams, while they are closed */
	int output;
	struct buf text;
	struct error err;
};

static int set_up(void **state)
{
	struct fixture *f = *state = xcalloc(1, sizeof(*f));
	char name[] = "streams.XXXXXX";

	f->dir = mkdtemp(name) ? realpath(name, NULL) : NULL;
	assert_non_null(f->dir);
	f->home_dir = path_join(f->dir, "home");
	f->output = fs_memory_file("", 0);
	return 0;
}

static int tear_down(void **state)
{
	struct fixture *f = *state;
	int result = sandbox_stop(f->dir, &f->err) < 0 ? -1 : fs_remove_tree(AT_FDCWD, f->dir, &f->err);

	fd_close(&f->output);
	buf_free(&f->text);
	free(f->home_dir);
	free(f->dir);
	free(f);
	return result;
}

static void close_streams(struct fixture *f)
{
	for (int fd = 0; fd < 3; fd++) {
		f->usual[fd] = fcntl(fd, F_DUPFD_CLOEXEC, 3);
		close(fd);
	}
}

static void restore_streams(struct fixture *f)
{
	for (int fd = 0; fd < 3; fd++) {
		dup2(f->usual[fd], fd);
		fd_close(&f->usual[fd]);
	}
}

static const char *output_of(struct fixture *f)
{
	lseek(f->output, 0, SEEK_SET);
	fs_read_all(f->output, SIZE_MAX, &f->text);
	return buf_text(&f->text);
}

static int run(struct fixture *f, const char *script, const struct sandbox_io *io, bool detach)
{
	const struct options options = { .home = HOME_EMPTY, .net = NET_OFF };
	const struct sandbox_spec spec = {
		.name = "streams",
		.box_home = f->dir,
		.run_dir = f->dir,
		.log_dir = f->dir,
		.home_dir = f->home_dir,
		.options = &options,
		.trees = &(struct sandbox_trees){ 0 },
		.net = &(struct net_config){ .run_dir = f->dir, .log_dir = f->dir, .options = &options },
	};
	cleanup_strv struct strv argv = { 0 };

	strv_split(&argv, "sh -ec", " ");
	strv_add(&argv, script);
	close_streams(f);
	int status = sandbox_run(
		&spec, &(struct sandbox_command){ .argv = argv, .io = io, .detach = detach, .timeout = 60 },
		&f->err);

	restore_streams(f);
	return status;
}

static void with_nothing_given_every_stream_is_null(void **state)
{
	assert_int_equal(run(*state, "for n in 0 1 2; do test /proc/$$/fd/$n -ef /dev/null; done; exit 7",
			     NULL, false),
			 7);
}

static void given_descriptors_are_the_commands(void **state)
{
	struct fixture *f = *state;
	cleanup_close int input = fs_memory_file("in\n", 3);
	const struct sandbox_io io = { .streams = { input, f->output, f->output } };

	assert_int_equal(run(f, "cat; echo error >&2", &io, false), 0);
	assert_string_equal(output_of(f), "in\nerror\n");
}

static void a_terminal_is_never_passed_in(void **state)
{
	struct fixture *f = *state;
	cleanup_close int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);

	assert_true(terminal >= 0);
	assert_int_equal(run(f, "true", &(struct sandbox_io){ .streams = { -1, terminal, -1 } }, false), -1);
	assert_string_equal(f->err.message, "a standard stream is a terminal, which no box may hold");
}

/* Ends the command, but only once its first output has come through an attach. */
static void *stop_after_output(void *state)
{
	struct fixture *f = state;

	while (lseek(f->output, 0, SEEK_CUR) == 0)
		usleep(1000);
	sandbox_stop(f->dir, &(struct error){ 0 });
	return NULL;
}

static void attaching_copies_the_output(void **state)
{
	struct fixture *f = *state;
	const struct sandbox_io io = { .streams = { -1, f->output, -1 } };
	pthread_t stopper;
	struct sandbox_outcome outcome;

	assert_int_equal(
		run(f, "trap 'printf late; exit 3' TERM; printf 'early '; (trap '' TERM; sleep 60) & wait",
		    NULL, true),
		0);
	assert_int_equal(pthread_create(&stopper, NULL, stop_after_output, f), 0);
	assert_int_equal(sandbox_attach(f->dir, &io, &outcome, &f->err), 3);
	pthread_join(stopper, NULL);
	assert_false(outcome.detached);
	assert_string_equal(output_of(f), "early late");
}

static void an_inspection_needs_no_streams(void **state)
{
	struct fixture *f = *state;
	cleanup_buf struct buf input = { 0 };
	const struct sandbox_inspection inspection = { .argv = (const char *[]){ "cat", NULL },
						       .input = &input };

	buf_puts(&input, "through");
	close_streams(f);
	int status = sandbox_inspect(&(struct sandbox_trees){ 0 }, &inspection, f->output, &f->err);

	restore_streams(f);
	assert_int_equal(status, 0);
	assert_string_equal(output_of(f), "through");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(with_nothing_given_every_stream_is_null, set_up, tear_down),
		cmocka_unit_test_setup_teardown(given_descriptors_are_the_commands, set_up, tear_down),
		cmocka_unit_test_setup_teardown(a_terminal_is_never_passed_in, set_up, tear_down),
		cmocka_unit_test_setup_teardown(attaching_copies_the_output, set_up, tear_down),
		cmocka_unit_test_setup_teardown(an_inspection_needs_no_streams, set_up, tear_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
