#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "box/mem.h"
#include "box/threads.h"

struct run {
	size_t fails_at;
	_Atomic size_t prepared, finished;
};

static _Atomic size_t freed;

static void prepare(void *context, size_t index, void *slot)
{
	struct run *run = context;
	size_t **square = slot;

	if (*square || index > run->finished + MOST_AHEAD)
		abort();
	*square = xcalloc(1, sizeof(**square));
	**square = index * index;
	run->prepared++;
}

static int finish(void *context, size_t index, void *slot, struct error *err)
{
	struct run *run = context;

	assert_int_equal(index, run->finished++);
	assert_int_equal(**(size_t **)slot, index * index);
	return index == run->fails_at ? error_set(err, "item %zu", index) : 0;
}

static void free_slot(void *slot)
{
	free(*(size_t **)slot);
	freed++;
}

static int go(struct run *run, size_t count, struct error *err)
{
	freed = 0;
	int result = threads_work_ahead(
		&(struct ahead){ count, sizeof(size_t *), run, prepare, finish, free_slot }, err);

	assert_int_equal(freed, run->prepared);
	return result;
}

static void each_item_is_finished_once_and_in_order(void **state)
{
	static const size_t counts[] = { 0, 1, 3, 4, MOST_AHEAD, MOST_AHEAD + 1, 5000 };

	(void)state;
	array_each (count, counts, COUNT(counts)) {
		struct run run = { .fails_at = SIZE_MAX };

		assert_int_equal(go(&run, *count, &(struct error){ 0 }), 0);
		assert_int_equal(run.finished, *count);
	}
}

static void a_failure_ends_the_work(void **state)
{
	(void)state;
	for (size_t at = 0; at < 100; at += 9) {
		struct run run = { .fails_at = at };
		struct error err = { 0 };

		assert_int_equal(go(&run, 5000, &err), -1);
		assert_int_equal(run.finished, at + 1);
		assert_in_range(run.prepared, at + 1, at + MOST_AHEAD);
		assert_int_equal(strtoul(err.message + sizeof("item"), NULL, 10), at);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_item_is_finished_once_and_in_order),
		cmocka_unit_test(a_failure_ends_the_work),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
