#include "held.h"

#include <stdlib.h>

#include "box/fs.h"
#include "box/proc.h"

/* The questions that many boxes share come early and often, so the first few are enough. */
#define MOST_HELD 64

struct answer {
	struct buf question, output, errors;
	int status; /* -1 if there is none after all */
	struct proc_partner git; /* while it is still to come */
};

static _Thread_local struct {
	unsigned holders;
	struct answer *answers;
	size_t count;
} held;

bool git_hold_answers(void)
{
	return ++held.holders;
}

void git_let_answers_go(const bool *holding)
{
	if (!*holding || --held.holders)
		return;
	array_each (answer, held.answers, held.count) {
		proc_partner_end(&answer->git);
		buf_free(&answer->question);
		buf_free(&answer->output);
		buf_free(&answer->errors);
	}
	mem_free_pointer(&held.answers);
	held.count = 0;
}

static void spell(const struct strv *argv, const struct strv *env, struct buf *question)
{
	buf_printf(question, "%zu ", argv->count);
	strv_each (arg, argv)
		buf_put_field(question, *arg);
	strv_each (variable, env)
		buf_put_field(question, *variable);
}

/* What git says of a failure is not kept here, so such a question is put again. */
static void collect(struct answer *answer)
{
	bool is_read = fs_read_all(fileno(answer->git.answers), SIZE_MAX, &answer->output) == 0;

	if (is_read) {
		answer->status = proc_wait(answer->git.pid) == 0 ? 0 : -1;
		answer->git.pid = 0;
	}
	proc_partner_end(&answer->git);
}

int held_recall(const struct strv *argv, const struct strv *env, struct buf *output, struct buf *errors)
{
	cleanup_buf struct buf question = { 0 };

	spell(argv, env, &question);
	array_each (answer, held.answers, held.count) {
		if (!buf_equal(&answer->question, &question))
			continue;
		if (answer->git.pid)
			collect(answer);
		if (answer->status >= 0) {
			buf_add(output, buf_text(&answer->output), answer->output.length);
			buf_add(errors, buf_text(&answer->errors), answer->errors.length);
			return answer->status;
		}
	}
	return -1;
}

void held_keep(const struct strv *argv, const struct strv *env, int status, const struct buf *output,
	       const struct buf *errors)
{
	if (!held.holders || held.count == MOST_HELD)
		return;
	struct answer *answer = array_push(held.answers, held.count);

	answer->status = status;
	spell(argv, env, &answer->question);
	buf_add(&answer->output, buf_text(output), output->length);
	buf_add(&answer->errors, buf_text(errors), errors->length);
}

void held_ask_early(const struct strv *argv, const struct strv *env)
{
	if (!held.holders || held.count == MOST_HELD)
		return;
	struct answer *answer = array_push(held.answers, held.count);

	answer->status = -1;
	spell(argv, env, &answer->question);
	proc_partner_start(&(struct proc){ .argv = (const char *const *)argv->items, .env = env },
			   &answer->git, &(struct error){ 0 });
}
