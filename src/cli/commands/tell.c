#include "box/ops/tell.h"

#include <string.h>
#include <unistd.h>

#include "box/term.h"
#include "box/turns.h"
#include "launching.h"

static void print_answer(const char *answer)
{
	cleanup_buf struct buf text = { 0 };

	if (term_is_screen(stdout))
		escape_text(&text, answer, strlen(answer));
	else
		buf_puts(&text, answer);
	printf("%s%s", buf_text(&text), str_ends(answer, "\n") ? "" : "\n");
}

static void print_result(const struct tell_result *result)
{
	if (result->answer)
		print_answer(result->answer);
	if (result->timed_out)
		notice_warn("'%s' has not answered yet. To go on waiting: box wait %s --turn", result->box,
			    result->box);
	else if (result->status)
		notice_warn("the turn failed with status %d. To see why: box log %s --output", result->status,
			    result->box);
}

static int cancel(const struct args *args, struct error *err)
{
	if (args->words.count > 1 || args_has(args, "wait") || args_has(args, "timeout"))
		return error_usage(err, "--cancel takes only the box's name");
	return op_untell(args->session, args_word(args, 0), err);
}

int cmd_tell(const struct args *args, struct error *err)
{
	struct tell_request request = { .wait = args_has(args, "wait") };
	cleanup_tell_result struct tell_result result = { 0 };
	cleanup_free char *piped = NULL;

	if (args_has(args, "cancel"))
		return cancel(args, err);
	if (!args->words.count || args->words.count > 2) {
		error_usage(err, args->words.count ? "the message came as several arguments"
						   : "'box tell' needs a message");
		return error_hint(err, "Put it in quotes, as in: box tell fix 'also fix the test'");
	}
	if (timeout_from_args(args, &request.timeout, err) < 0)
		return -1;
	if (request.timeout && !request.wait)
		return error_usage(err, "--timeout goes with --wait");
	request.box = args->words.count > 1 ? args_word(args, 0) : NULL;
	request.text = args_word(args, args->words.count - 1);
	if (str_equal(request.text, "-") &&
	    !(request.text = piped = prompt_read("the message", STDIN_FILENO, err)))
		return -1;
	if (op_tell(args->session, &request, &result, err) < 0)
		return -1;
	print_result(&result);
	return result.status;
}
