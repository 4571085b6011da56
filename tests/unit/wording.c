#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "box/wording.h"

#define ROUNDS 300

static const char *const pieces[] = {
	"\n",
	"\n\n",
	"\r",
	"\r\n",
	" ",
	"\t",
	"#",
	"word",
	"é",
	"\xff",
	"\033",
	"\\",
	"vim:",
	" ex: ",
	"-*-",
	"-*-*-",
	"vi",
	":",
	"\f",
	"=== box",
	"=== box: the new commit",
	"End:",
	"\xef\xbb\xbf",
	"Local Variables:",
	"\n# every line is kept, even one that starts with #. An empty message lands nothing.\n",
};

static char *make_message(unsigned *seed)
{
	struct buf text = { 0 };

	buf_puts(&text, "Subject\n");
	for (int count = rand_r(seed) % 12; count > 0; count--)
		buf_puts(&text, pieces[(size_t)rand_r(seed) % COUNT(pieces)]);
	return buf_take(&text);
}

static void any_message_comes_back_from_the_list(void **state)
{
	(void)state;
	for (unsigned round = 0; round < ROUNDS; round++) {
		unsigned seed = round;
		cleanup_free char *first = make_message(&seed), *second = make_message(&seed);
		cleanup_wordings struct wordings list = { 0 };
		cleanup_buf struct buf text = { 0 }, again = { 0 };
		struct error err = { 0 };

		wordings_add(&list, "/p", "0123456789abcdef", first);
		wordings_add(&list, "/p", WORDING_REST, second);
		wordings_print(&list, "/p", "", &text);
		assert_null(strpbrk(text.data, "\r\f\033\xff"));
		assert_null(strstr(text.data, "-*-"));
		assert_null(strstr(text.data, " vim:"));
		assert_null(strstr(text.data, "\nvim:"));
		assert_null(strstr(text.data, " ex:"));
		assert_null(strstr(text.data, "Local Variables:"));
		wordings_print(&list, "/p", text.data, &again);
		assert_string_equal(again.data, text.data);
		assert_int_equal(wordings_read(&list, "/p", &text, &err), 0);
		assert_string_equal(list.items[0].text, first);
		assert_string_equal(list.items[1].text, second);
	}
}

static void a_task_becomes_a_subject_and_a_body(void **state)
{
	static const char *const cases[][2] = {
		{ "Fix the cart", "Fix the cart\n" },
		{ "\n## Fix the cart \r\nThe total is off.", "Fix the cart\n\nThe total is off.\n" },
		{ "Ring \a", "Ring ^G\n" },
		{ "Find out why the total of the cart is off by one cent on Tuesdays, and mend it",
		  "Find out why the total of the cart is off by one cent on Tuesdays,...\n\n"
		  "Find out why the total of the cart is off by one cent on Tuesdays, and mend it\n" },
	};

	(void)state;
	for (size_t i = 0; i < COUNT(cases); i++) {
		cleanup_free char *message = wording_from_task(cases[i][0]);

		assert_string_equal(message, cases[i][1]);
	}
	assert_null(wording_from_task(" \n"));
	assert_null(wording_from_task(NULL));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_message_comes_back_from_the_list),
		cmocka_unit_test(a_task_becomes_a_subject_and_a_body),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
