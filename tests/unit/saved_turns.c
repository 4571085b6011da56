/* The checkpoints around turns, however their starts and ends are reported. */
#include "fixture.h"

#include <inttypes.h>

#include "box/change_set.h"
#include "box/ops/checkpoint.h"
#include "box/ops/new.h"
#include "box/ops/review.h"
#include "box/ops/run.h"
#include "box/ops/save_turn.h"
#include "box/saved_turns.h"

static void make_box(struct fixture *f)
{
	cleanup_new_result struct new_result made = { 0 };

	succeed(f, op_new(&f->session, &(struct new_request){ .name = "a" }, &made, &f->err));
}

static void touch(struct fixture *f, const char *name)
{
	struct run_result result = { 0 };

	strv_free(&f->argv);
	strv_add(&f->argv, "touch");
	strv_add(&f->argv, name);
	succeed(f, op_run(&f->session, &(struct run_request){ .launch.argv = f->argv }, &result, &f->err));
	assert_int_equal(result.status, 0);
}

static struct save_turn_result report(struct fixture *f, enum turn_edge edge, int64_t number)
{
	struct save_turn_result result = { 0 };

	succeed(f, op_save_turn(&f->session, &(struct save_turn_request){ "a", edge, number }, &result,
				&f->err));
	return result;
}

/* `wanted` is the changed paths, or the error. */
static void expect_turn(struct fixture *f, int64_t number, const char *wanted)
{
	cleanup_review_result struct review_result review = { 0 };
	cleanup_strv struct strv paths = { 0 };

	if (op_review(&f->session, &(struct review_request){ .turn = number }, &review, &f->err) < 0)
		strv_add(&paths, f->err.message);
	array_each (set, review.sets.items, review.sets.count)
		array_each (change, set->changes, set->count)
			strv_add(&paths, change->path);
	cleanup_free char *found = strv_join(&paths, " ");

	assert_string_equal(found, wanted);
}

static void a_start_or_an_end_that_is_missing_or_repeated_loses_nothing(void **state)
{
	struct fixture *f = *state;

	make_box(f);
	expect_turn(f, 1, "'a' has had no turn");
	assert_false(report(f, TURN_ENDS, 1).saved);
	touch(f, "two");
	assert_true(report(f, TURN_ENDS, 2).saved);
	touch(f, "three");
	assert_int_equal(report(f, TURN_ENDS, 1).number, 3);
	assert_false(report(f, TURN_STARTS, 4).saved);
	touch(f, "four");
	expect_turn(f, 4, "turn 4 of 'a' has not ended");
	report(f, TURN_STARTS, 5);
	touch(f, "late");
	report(f, TURN_ENDS, 7);
	expect_turn(f, 1, "");
	expect_turn(f, 2, "two");
	expect_turn(f, 3, "three");
	expect_turn(f, 4, "four");
	expect_turn(f, 5, "turn 5 of 'a' has no checkpoint of its own");
	expect_turn(f, 7, "late");
	expect_turn(f, 8, "'a' has had no turn 8");
}

static void the_last_fifty_stay_and_so_does_all_that_the_user_saved(void **state)
{
	struct fixture *f = *state;
	cleanup_checkpoint_result struct checkpoint_result own = { 0 };
	cleanup_strv struct strv names = { 0 }, turns = { 0 };
	cleanup_box struct box *box = NULL;

	make_box(f);
	succeed(f,
		op_checkpoint(&f->session, &(struct checkpoint_request){ .label = "turn-1" }, &own, &f->err));
	succeed(f, store_load_box(f->session.store, "a", &box, &f->err));
	cleanup_free char *pace = path_join(box->dir, "run/turn-pace");

	report(f, TURN_STARTS, 1);
	for (int64_t number = 1; number <= TURNS_KEPT + 4; number++) {
		cleanup_free char *name = xformat("new%" PRId64, number);

		/* One that changes nothing takes no place among the fifty. */
		if (number != 10)
			touch(f, name);
		assert_int_equal(report(f, TURN_ENDS, number).saved, number != 10);
		assert_int_equal(unlink(pace), 0);
	}
	expect_turn(f, 3, "turn 3 of 'a' is no longer kept");
	expect_turn(f, 4, "new4");
	expect_turn(f, 10, "");
	expect_turn(f, TURNS_KEPT + 4, "new54");
	succeed(f, store_checkpoint_names(f->session.store, box, &names, &turns, &f->err));
	assert_string_equal(names.items[0], "turn-1");
	assert_string_equal(turns.items[0], "turn-3");
	assert_int_equal(turns.count, TURNS_KEPT + 1);
}

static void a_flood_is_slowed_down_and_its_last_turn_is_saved(void **state)
{
	struct fixture *f = *state;
	int64_t began = proc_now_ms();

	make_box(f);
	for (int64_t number = 1; number <= 42; number++)
		report(f, TURN_ENDS, number);
	touch(f, "last");
	report(f, TURN_ENDS, 43);
	assert_true(proc_now_ms() - began >= 1500);
	expect_turn(f, 43, "last");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(a_start_or_an_end_that_is_missing_or_repeated_loses_nothing,
						set_up, tear_down),
		cmocka_unit_test_setup_teardown(the_last_fifty_stay_and_so_does_all_that_the_user_saved,
						set_up, tear_down),
		cmocka_unit_test_setup_teardown(a_flood_is_slowed_down_and_its_last_turn_is_saved, set_up,
						tear_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
