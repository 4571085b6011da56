/* From a turn, which is the same for every agent, to this agent's arguments. */
#include <stdlib.h>
#include <string.h>

#include "box/notice.h"
#include "box/report.h"
#include "plan.h"

bool agent_words_have(const struct strv *words, const char *mark)
{
	strv_each (word, words)
		if (strstr(*word, mark))
			return true;
	return false;
}

bool agent_reports(const struct agent *agent)
{
	return strv_has(&agent->reports, "end");
}

bool agent_reports_start(const struct agent *agent)
{
	return strv_has(&agent->reports, "start");
}

bool agent_reports_ready(const struct agent *agent)
{
	return strv_has(&agent->reports, "ready");
}

/* Whether the turn goes on from an earlier one, by the arguments in `key`. */
static bool resumes_by(const struct strv *key, const struct agent_turn *turn)
{
	if (agent_words_have(key, MARK_CONVERSATION))
		return turn->conversation != NULL;
	return turn->continues || turn->conversation;
}

static int lacks(const struct agent *agent, const char *what, const char *line, struct error *err)
{
	error_set(err, "box does not know how to %s %s", what, agent->name);
	return error_hint(err, "Put a line such as '%s' under [agent %s] in the config file.", line,
			  agent->name);
}

int agent_check_turn(const struct agent *agent, const struct agent_turn *turn, struct error *err)
{
	if (turn->conversation && !agent_is_conversation(turn->conversation))
		return error_set(err, "the id of the box's conversation is not one that %s can be given",
				 agent->name);
	if (turn->model && (!*turn->model || *turn->model == '-'))
		return error_usage(err, "'%s' cannot be the name of a model", turn->model);
	if (turn->model && !agent->model.count)
		return lacks(agent, "choose a model for", "model = --model " MARK_MODEL, err);
	if (turn->interface)
		return turn->prompt && !agent->open.count
			       ? lacks(agent, "give a prompt to the interface of", "open = " MARK_PROMPT, err)
			       : 0;
	if (!turn->prompt)
		return error_usage(err, "%s needs a prompt for a turn without its interface", agent->name);
	if (!agent->first_turn.count)
		return lacks(agent, "give a prompt to", "first-turn = --print " MARK_PROMPT, err);
	if (turn->continues && !agent->next_turn.count)
		return lacks(agent, "continue a conversation with", "next-turn = --continue " MARK_PROMPT,
			     err);
	return 0;
}

/* In one pass, so that a mark in a prompt stays text. */
static char *fill_in(const char *word, const struct agent_turn *turn, const char *conversation)
{
	const char *const marks[][2] = { { MARK_PROMPT, turn->prompt },
					 { MARK_MODEL, turn->model },
					 { MARK_CONVERSATION, conversation } };
	cleanup_buf struct buf out = { 0 };

	while (*word) {
		size_t i = 0;

		while (i < COUNT(marks) && !(marks[i][1] && str_starts(word, marks[i][0])))
			i++;
		if (i < COUNT(marks))
			buf_puts(&out, marks[i][1]);
		else
			buf_add(&out, word, 1);
		word += i < COUNT(marks) ? strlen(marks[i][0]) : 1;
	}
	return buf_take(&out);
}

/* Programs take "-x" for an option, "@x" for a file, and "-" for standard input even after "--". */
static bool is_misread(const char *prompt, bool after_options)
{
	return str_equal(prompt, "-") || (!after_options && (*prompt == '-' || *prompt == '@'));
}

static void add_word(const char *word, const struct agent_turn *turn, const char *conversation,
		     struct strv *out)
{
	cleanup_free char *filled = fill_in(word, turn, conversation);
	bool needs_space = str_starts(word, MARK_PROMPT) && is_misread(filled, strv_has(out, "--"));

	strv_addf(out, "%s%s", needs_space ? " " : "", filled);
}

/* Returns whether it resumes. */
static bool choose_words(const struct agent *agent, const struct agent_turn *turn, struct strv *words)
{
	const struct strv *again = turn->interface ? &agent->resume : &agent->next_turn;
	bool resumes = again->count && resumes_by(again, turn);

	if (resumes)
		strv_extend(words, again);
	if (turn->interface ? turn->prompt != NULL : !resumes)
		strv_extend(words, turn->interface ? &agent->open : &agent->first_turn);
	return resumes;
}

/* The reporter takes the answer from what the agent prints. */
static void wrap_command(const char *new_id, struct agent_plan *plan)
{
	cleanup_strv struct strv command = plan->argv;

	plan->argv = (struct strv){ 0 };
	strv_split(&plan->argv, REPORT_PROGRAM " turn", " ");
	if (new_id)
		strv_add(&plan->argv, new_id);
	strv_add(&plan->argv, "--");
	strv_extend(&plan->argv, &command);
}

void agent_add_turn(const struct agent_request *request, struct agent_plan *plan, struct strv *head,
		    struct strv *tail)
{
	const struct agent *agent = request->agent;
	const struct agent_turn *turn = request->turn;
	cleanup_strv struct strv words = { 0 };
	bool resumes = choose_words(agent, turn, &words);
	bool names_it = !resumes && agent_words_have(&words, MARK_CONVERSATION);
	cleanup_free char *id = names_it ? agent_new_id() : agent_conversation_id(turn->conversation);
	size_t at = 0;

	if (turn->continues && turn->prompt && !resumes)
		notice_warn("%s starts a new conversation, as it reported no id for the earlier one",
			    agent->name);
	if (strv_has(&words, MARK_ARGS))
		for (; !str_equal(words.items[at], MARK_ARGS); at++)
			add_word(words.items[at], turn, id, head);
	if (turn->model)
		strv_each (word, &agent->model)
			add_word(*word, turn, NULL, head);
	if (resumes && agent_forked_at(turn->conversation))
		strv_extend(head, &agent->fork);
	strv_extend(head, request->args);
	for (; at < words.count; at++)
		if (!str_equal(words.items[at], MARK_ARGS))
			add_word(words.items[at], turn, id, tail);
	if (!turn->interface)
		wrap_command(names_it ? id : NULL, plan);
}
