/* A box is made, reviewed and landed through the operations alone, with the standard streams closed. */
#include "fixture.h"

#include "box/ops/apply.h"
#include "box/ops/mark_reviewed.h"
#include "box/ops/new.h"
#include "box/ops/run.h"

struct user {
	const char *answers; /* a letter for each question */
	struct buf asked;
};

static int answer(void *context, const struct question *question, struct error *err)
{
	struct user *user = context;

	if (!*user->answers)
		return error_set(err, "one question too many: %s", question->text);
	if (question->kind == QUESTION_LAND_UNTRACKED)
		buf_printf(&user->asked, "untracked %s; ", question->paths->items[0]);
	if (question->kind == QUESTION_LAND_UNSEEN)
		buf_printf(&user->asked, "%zu unseen; ", change_sets_tally(question->changes).landing);
	return *user->answers++ == 'y' ? ANSWER_YES : ANSWER_NO;
}

static void run(struct fixture *f, const char *script)
{
	struct run_result result = { 0 };

	strv_free(&f->argv);
	strv_split(&f->argv, "sh -ec", " ");
	strv_add(&f->argv, script);
	succeed(f, op_run(&f->session, &(struct run_request){ .launch.argv = f->argv }, &result, &f->err));
	assert_int_equal(result.status, 0);
}

static void check_hunks(struct fixture *f, const struct change_set *set, const struct change *change)
{
	cleanup_buf struct buf before = { 0 }, after = { 0 };
	cleanup_hunks struct hunks hunks = { 0 };

	succeed(f, version_read(set->objects, &change->before, &before, &f->err));
	succeed(f, version_read(set->objects, &change->after, &after, &f->err));
	succeed(f, hunks_find(&before, &after, &hunks, &f->err));
	assert_int_equal(hunks.count, 1);
	assert_int_equal(hunks.items->count, 2);
	assert_int_equal(hunks.items->lines[1].origin, '+');
	assert_string_equal(hunks.text.data + hunks.items->lines[1].at, "more\n");
}

static void work_and_review(struct fixture *f, bool mark)
{
	cleanup_new_result struct new_result made = { 0 };
	cleanup_review_result struct review_result review = { 0 };

	succeed(f, op_new(&f->session, &(struct new_request){ .name = "a" }, &made, &f->err));
	run(f, "echo more >>file; git commit -qam second; echo new >new; echo out; echo err >&2");
	succeed(f, op_review(&f->session, &(struct review_request){ 0 }, &review, &f->err));
	assert_int_equal(review.sets.items->count, 2);
	assert_true(change_lands(change_set_find(review.sets.items, "file")));
	assert_string_equal(change_set_find(review.sets.items, "new")->rule->key, "untracked");
	check_hunks(f, review.sets.items, change_set_find(review.sets.items, "file"));
	if (!mark)
		return;
	succeed(f, op_mark_reviewed(&f->session, &(struct mark_request){ &review, LOOK_GLANCE, false },
				    &f->err));
	succeed(f,
		op_mark_reviewed(&f->session, &(struct mark_request){ &review, LOOK_PATCH, false }, &f->err));
}

/* With NULL for `answers` there is nobody to ask. `outcome` is the summary, or a part of the error. */
static void apply(struct fixture *f, const char *answers, const char *questions, const char *outcome)
{
	cleanup_apply_result struct apply_result result = { 0 };
	struct user user = { .answers = answers };

	f->session.front.ask = answers ? answer : NULL;
	f->session.front.context = &user;
	int status = op_apply(&f->session, &(struct apply_request){ 0 }, &result, &f->err);

	f->session.front.ask = NULL;
	assert_string_equal(buf_text(&user.asked), questions);
	assert_has(status < 0 ? f->err.message : result.summary, outcome);
	buf_free(&user.asked);
}

static void reviewed_work_lands_with_what_the_user_adds(void **state)
{
	work_and_review(*state, true);
	apply(*state, "y", "untracked new; ", "Landed 2 commits on main (2 files).");
	on_host(*state, "test $(git log -1 --format=%s HEAD^) = second; test $(git show HEAD:new) = new; "
			"test -z \"$(git status --short)\"");
}

static void a_review_that_is_not_marked_does_not_count(void **state)
{
	work_and_review(*state, false);
	apply(*state, "nn", "untracked new; 1 unseen; ", "you said no");
	on_host(*state, "test $(cat file) = old");
	apply(*state, "ny", "untracked new; 1 unseen; ", "Landed 1 commit on main (1 file).");
	on_host(*state, "grep -q more file; test ! -e new");
}

static void with_nobody_to_ask_later_work_is_refused(void **state)
{
	work_and_review(*state, true);
	run(*state, "echo later >>file");
	apply(*state, NULL, "", "did not show what would land in file");
	on_host(*state, "test $(cat file) = old");
}

static void messages_and_a_check_are_data(void **state)
{
	struct fixture *f = *state;
	struct apply_request request = { .land.dry_run = true,
					 .checks.command = "git log -1 --format=%s; false" };
	cleanup_apply_result struct apply_result failed = { 0 }, dry = { 0 }, landed = { 0 };

	work_and_review(f, true);
	f->session.front.ask = NULL;
	assert_int_equal(op_apply(&f->session, &request, &failed, &f->err), -1);
	assert_string_equal(buf_text(&failed.check_output), "  | second\n");
	request.checks.command = NULL;
	succeed(f, op_apply(&f->session, &request, &dry, &f->err));
	assert_int_equal(dry.messages.count, 1);
	assert_string_equal(dry.messages.items->text, "second\n");
	free(dry.messages.items->text);
	dry.messages.items->text = xstrdup("Mended\r\n");
	request = (struct apply_request){ .messages = dry.messages, .checks.command = "grep more file" };
	succeed(f, op_apply(&f->session, &request, &landed, &f->err));
	assert_true(landed.checked);
	on_host(f, "test $(git log -1 --format=%s) = Mended");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(reviewed_work_lands_with_what_the_user_adds, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(a_review_that_is_not_marked_does_not_count, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(with_nobody_to_ask_later_work_is_refused, set_up, tear_down),
		cmocka_unit_test_setup_teardown(messages_and_a_check_are_data, set_up, tear_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
