/*
 * The operations that run things in a box, as a server calls them: with no terminal.
 */
#include "fixture.h"

#include "box/channel.h"
#include "box/fs.h"
#include "box/ops/attach.h"
#include "box/ops/cp.h"
#include "box/ops/jail.h"
#include "box/ops/log.h"
#include "box/ops/new.h"
#include "box/ops/output_text.h"
#include "box/ops/run.h"
#include "box/ops/stop.h"
#include "box/ops/wait.h"
#include "box/proc.h"

#define ALL_STREAMS_ARE_NULL "for n in 0 1 2; do test /proc/$$/fd/$n -ef /dev/null; done"

static int make(struct fixture *f, const char *name, const char *from)
{
	cleanup_new_result struct new_result result = { 0 };

	if (op_new(&f->session, &(struct new_request){ .name = name, .from = from }, &result, &f->err) < 0)
		return -1;
	strv_add(&f->boxes, result.box);
	return 0;
}

/* It lasts until the next call. */
static struct launch shell(struct fixture *f, const char *script)
{
	strv_free(&f->argv);
	strv_split(&f->argv, "sh -ec", " ");
	strv_add(&f->argv, script);
	return (struct launch){ .argv = f->argv };
}

static int run(struct fixture *f, const char *box, struct launch launch)
{
	struct run_result result = { 0 };

	succeed(f,
		op_run(&f->session, &(struct run_request){ .box = box, .launch = launch }, &result, &f->err));
	return result.status;
}

static void start(struct fixture *f, const char *box, const char *script)
{
	struct launch launch = shell(f, script);

	launch.detach = true;
	assert_int_equal(run(f, box, launch), 0);
}

static void closed_streams_reach_a_hook_and_a_command_as_null(void **state)
{
	struct fixture *f = *state;

	on_host(f, "cd ~/.config/box/hooks; echo '#!/bin/sh -e\n" ALL_STREAMS_ARE_NULL
		   "; echo out; echo error >&2; touch ~/hooked' >post-new; chmod +x post-new");
	succeed(f, make(f, "a", NULL));
	on_host(f, "test -e ~/hooked");
	assert_int_equal(run(f, "a", shell(f, ALL_STREAMS_ARE_NULL "; echo out; echo error >&2; exit 7")), 7);
}

static void a_command_gets_the_descriptors_that_it_is_given(void **state)
{
	struct fixture *f = *state;
	cleanup_close int input = fs_memory_file("in\n", 3), reader = -1, writer = -1;
	struct launch launch = shell(f, "cat - file; echo error >&2");

	succeed(f, make(f, "a", NULL));
	assert_int_equal(channel_pipe(&reader, &writer, 0), 0);
	launch.io = &(struct sandbox_io){ .streams = { input, writer, -1 } };
	assert_int_equal(run(f, "a", launch), 0);
	fd_close(&writer);
	assert_int_equal(fs_read_all(reader, 100, &f->log), 0);
	assert_string_equal(buf_text(&f->log), "in\nold\n");
}

static void a_fork_of_a_live_box_asks_nothing(void **state)
{
	struct fixture *f = *state;

	succeed(f, make(f, "a", NULL));
	assert_int_equal(run(f, "a", shell(f, "echo new >file")), 0);
	start(f, "a", "sleep 300");
	succeed(f, make(f, "b", "a"));
	assert_int_equal(f->questions, 0);
	assert_int_equal(run(f, "b", shell(f, "grep -qx new file")), 0);
}

static void on_output(void *context, const struct buf *bytes)
{
	struct fixture *f = context;

	buf_puts(&f->log, buf_text(bytes));
}

/* The command goes on only once its first line has come, which shows that the log is passed on as it grows.
 */
static int let_it_go_on(void *context, struct error *err)
{
	struct fixture *f = context;

	(void)err;
	if (str_equal(buf_text(&f->log), "first\r\n")) {
		buf_puts(&f->log, "|");
		assert_int_equal(run(f, "a", shell(f, "touch go")), 0);
	}
	return 0;
}

static void a_followed_log_streams_until_the_box_is_idle(void **state)
{
	struct fixture *f = *state;
	const struct log_request request = {
		.kind = LOG_OF_OUTPUT,
		.follow = true,
		.sink = { .output = on_output, .caught_up = let_it_go_on, .context = f },
	};
	struct wait_result waited = { 0 };

	succeed(f, make(f, "a", NULL));
	start(f, "a",
	      "echo first; timeout 60 sh -c 'until test -e go; do sleep 0.01; done'; echo second; exit 3");
	succeed(f, op_log(&f->session, &request, &f->err));
	assert_string_equal(buf_text(&f->log), "first\r\n|second\r\n");
	succeed(f, op_wait(&f->session, &(struct wait_request){ 0 }, &waited, &f->err));
	assert_int_equal(waited.status, 3);
}

static void expect_page(struct fixture *f, int64_t offset, size_t limit, const char *text, int64_t start)
{
	cleanup_output_text_result struct output_text_result page = { 0 };

	succeed(f, op_output_text(&f->session, &(struct output_text_request){ "a", offset, limit }, &page,
				  &f->err));
	assert_string_equal(page.text, text);
	assert_int_equal(page.offset, start);
	assert_int_equal(page.next, start + (int64_t)strlen(text));
}

static void the_output_is_paged_by_whole_lines_and_characters(void **state)
{
	struct fixture *f = *state;
	cleanup_buf struct buf all = { 0 }, expected = { 0 };
	int64_t offset = 0, total = 1;

	succeed(f, make(f, "a", NULL));
	expect_page(f, -100, 0, "", 0);
	start(f, "a", "printf '\\033[1m日本語\\033[m\\n'; seq 40000");
	succeed(f, op_wait(&f->session, &(struct wait_request){ 0 }, &(struct wait_result){ 0 }, &f->err));
	buf_puts(&expected, "日本語\n");
	for (int i = 1; i <= 40000; i++)
		buf_printf(&expected, "%d\n", i);
	while (offset < total) {
		cleanup_output_text_result struct output_text_result page = { 0 };

		succeed(f, op_output_text(&f->session, &(struct output_text_request){ "a", offset, 70000 },
					  &page, &f->err));
		assert_true(str_ends(page.text, "\n") && strlen(page.text) <= 70000 && !page.live);
		buf_puts(&all, page.text);
		offset = page.next;
		total = page.total;
	}
	assert_true(buf_equal(&all, &expected));
	expect_page(f, 0, 7, "日本", 0);
	expect_page(f, 4, 7, "語\n1\n", 6);
	expect_page(f, -12, 0, "39999\n40000\n", total - 12);
	expect_page(f, -11, 0, "40000\n", total - 6);
	expect_page(f, INT64_MAX, SIZE_MAX, "", total);
	expect_page(f, INT64_MIN, 10, "日本語\n", 0);
}

static int give_up(void *context, struct error *err)
{
	(void)context;
	return error_set(err, "the reader has left");
}

static void a_sink_that_fails_ends_the_following(void **state)
{
	struct fixture *f = *state;
	const struct log_request request = {
		.kind = LOG_OF_OUTPUT,
		.follow = true,
		.sink = { .output = on_output, .caught_up = give_up, .context = f },
	};

	succeed(f, make(f, "a", NULL));
	start(f, "a", "sleep 60");
	assert_int_equal(op_log(&f->session, &request, &f->err), -1);
	assert_string_equal(f->err.message, "the reader has left");
}

static void a_wrong_name_keeps_no_other_box_running(void **state)
{
	struct fixture *f = *state;
	cleanup_strv struct strv names = { 0 };
	struct stop_result result = { 0 };

	succeed(f, make(f, "a", NULL));
	start(f, "a", "sleep 300");
	strv_split(&names, "wrong a", " ");
	succeed(f, op_stop(&f->session, &(struct stop_request){ names }, &result, &f->err));
	assert_int_equal(result.failures, 1);
	assert_has(buf_text(&f->notices), "Stopped 'a'.");
}

static void a_copy_needs_no_streams(void **state)
{
	struct fixture *f = *state;
	const struct cp_request request = { .copy = { .inside = "file", .outside = "../copy" } };
	cleanup_cp_result struct cp_result result = { 0 };

	succeed(f, make(f, "a", NULL));
	assert_int_equal(run(f, "a", shell(f, "echo new >file")), 0);
	succeed(f, op_cp(&f->session, &request, &result, &f->err));
	on_host(f, "grep -qx new ../copy; grep -qx old file");
}

static void a_jail_needs_no_streams(void **state)
{
	struct fixture *f = *state;
	const struct jail_request request = { .launch = shell(f, "echo new >file; touch .envrc; exit 5") };
	struct jail_result result = { 0 };

	succeed(f, op_jail(&f->session, &request, &result, &f->err));
	assert_int_equal(result.status, 5);
	assert_has(buf_text(&f->notices), "set aside the new .envrc");
	on_host(f, "grep -qx new file; test ! -e .envrc");
}

static void attaching_needs_no_terminal(void **state)
{
	struct fixture *f = *state;
	cleanup_attach_result struct attach_result result = { 0 };

	succeed(f, make(f, "a", NULL));
	start(f, "a", "trap 'exit 4' TERM; echo ready; sleep 60 & wait");
	/* The box is stopped only once the command's first line has come through the attachment. */
	on_host(f, "mkfifo ~/screen");
	cleanup_close int screen = open("../home/screen", O_RDWR | O_CLOEXEC);
	const struct attach_request request = { .io = &(struct sandbox_io){ .streams = { -1, screen, -1 } } };

	on_host(f, "(grep -q ready && box stop a) <~/screen &");
	succeed(f, op_attach(&f->session, &request, &result, &f->err));
	assert_false(result.outcome.detached);
	assert_int_equal(result.status, 4);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(closed_streams_reach_a_hook_and_a_command_as_null),
		TEST(a_command_gets_the_descriptors_that_it_is_given),
		TEST(a_fork_of_a_live_box_asks_nothing),
		TEST(a_followed_log_streams_until_the_box_is_idle),
		TEST(the_output_is_paged_by_whole_lines_and_characters),
		TEST(a_sink_that_fails_ends_the_following),
		TEST(a_wrong_name_keeps_no_other_box_running),
		TEST(a_copy_needs_no_streams),
		TEST(a_jail_needs_no_streams),
		TEST(attaching_needs_no_terminal),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
