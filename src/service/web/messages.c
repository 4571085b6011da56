/* What a child tells the page, and what it asks. */
#include "box/land.h"
#include "box/picks.h"
#include "calls.h"

json_t *web_failure(const char *kind, const struct error *err)
{
	return json_pack("{s:{s:o, s:o, s:s}}", "error", "message", web_text(err->message), "hint",
			 web_text(err->hint), "kind", kind);
}

void web_finish(int status, json_t *result, const struct error *err)
{
	const char *kind = err->code == ERROR_STALE	 ? "stale"
			   : err->code == ERROR_CONFLICT ? "conflict"
							 : "failed";

	worker_report(status < 0 ? web_failure(kind, err) : json_pack("{s:O}", "result", result));
}

static void on_notice(void *context, const struct notice *notice)
{
	bool hints = notice->hint && *notice->hint;
	cleanup_free char *text = xformat("%s%s%s%s", notice->level == NOTICE_WARNING ? "warning: " : "",
					  notice->text, hints ? "\n" : "", hints ? notice->hint : "");

	(void)context;
	worker_report(json_pack("{s:o}", "notice", web_text(text)));
}

/* If the page has gone, the answer is no. */
static int ask(void *context, const struct question *question, struct error *err)
{
	static const char *const kinds[] = {
		[QUESTION_STOP_BOX] = "stop-box",
		[QUESTION_LOSE_WORK] = "lose-work",
		[QUESTION_LAND_UNTRACKED] = "land-untracked",
		[QUESTION_LAND_UNSEEN] = "land-unseen",
		[QUESTION_TAKE_MESSAGES] = "take-messages",
	};
	char id[ID_SIZE];

	(void)context, (void)err;
	store_new_id(id);
	worker_report(json_pack("{s:{s:s, s:s?, s:o, s:o}}", "question", "id", id, "kind",
				question->kind < COUNT(kinds) ? kinds[question->kind] : NULL, "box",
				web_text(question->box), "text", web_text(question->text)));
	cleanup_json json_t *answer = worker_hear();

	return json_is_true(json_object_get(answer, "yes")) ? ANSWER_YES : ANSWER_NO;
}

void web_attend(struct session *session)
{
	session->front.ask = ask;
	session->front.listener.notice = on_notice;
	notice_listen(session->front.listener);
}
