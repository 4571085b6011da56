/* From what an agent's hook is given to an event. The agents' names differ, but none clashes with another's.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "box/fs.h"
#include "send.h"

#define TRANSCRIPT_TAIL (4 << 20)
#define LOOK_EVERY_MS 50
#define MOST_LOOKS 100
#define DEEPEST_PROCESS 256

static const struct meaning {
	const char *hook, *kind; /* a NULL kind stands for any */
	enum report_event event;
	const char *field; /* that has the text */
} meanings[] = {
	{ "SessionStart", "compact", REPORT_NONE, NULL },
	{ "SessionStart", NULL, REPORT_READY, NULL },
	{ "UserPromptSubmit", NULL, REPORT_START, "prompt" },
	{ "BeforeAgent", NULL, REPORT_START, "prompt" },
	/* It goes on: a question has had its answer, or another hook has refused the turn's end. */
	{ "PostToolUse", NULL, REPORT_START, NULL },
	{ "AfterTool", NULL, REPORT_START, NULL },
	{ "PermissionRequest", NULL, REPORT_ASK, "message" },
	{ "Notification", "permission_prompt", REPORT_ASK, "message" },
	{ "Notification", "elicitation_dialog", REPORT_ASK, "message" },
	{ "Notification", "ToolPermission", REPORT_ASK, "message" },
	{ "Notification", "idle_prompt", REPORT_READY, NULL },
	{ "Stop", NULL, REPORT_END, "last_assistant_message" },
	{ "StopFailure", NULL, REPORT_END, "last_assistant_message" },
	{ "Interrupt", NULL, REPORT_END, NULL },
	{ "AfterAgent", NULL, REPORT_END, "prompt_response" },
};

static const char *text_at(const json_t *object, const char *field)
{
	return field ? json_string_value(json_object_get(object, field)) : NULL;
}

static const struct meaning *meaning_of(const json_t *payload)
{
	const char *kind = text_at(payload, "notification_type");

	array_each (meaning, meanings, COUNT(meanings))
		if (str_equal(meaning->hook, text_at(payload, "hook_event_name")) &&
		    (!meaning->kind || str_equal(meaning->kind, kind ? kind : text_at(payload, "source"))))
			return meaning;
	return NULL;
}

/* Returns whether the record has got as far as the hook that is running. */
static bool read_transcript(const char *path, char **answer)
{
	cleanup_close int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	cleanup_buf struct buf tail = { 0 };
	cleanup_strv struct strv lines = { 0 };
	bool is_whole = false, is_old = false;

	mem_free_pointer(answer);
	lseek(fd, -TRANSCRIPT_TAIL, SEEK_END);
	fs_read_all(fd, 2 * TRANSCRIPT_TAIL, &tail);
	strv_split(&lines, buf_text(&tail), "\n");
	for (size_t i = lines.count; i-- > 0;) {
		cleanup_json json_t *entry = json_loads(lines.items[i], 0, NULL);
		const json_t *data = json_object_get(entry, "data");
		const char *type = text_at(entry, "type");

		is_whole |= !is_old && str_equal(type, "hook.start") &&
			    str_equal(text_at(data, "hookType"), "agentStop");
		is_old |= str_equal(type, "hook.end");
		if (str_equal(type, "assistant.message"))
			*answer = xstrdup_or_null(text_at(data, "content"));
		if (str_equal(type, "assistant.message") || str_equal(type, "user.message"))
			break;
	}
	return is_whole;
}

/* Copilot CLI gives its hook no answer, but the place of its record of the session, which it writes late. */
static char *answer_in_transcript(const char *path)
{
	char *answer = NULL;

	if (!path || !str_ends(path, "/events.jsonl"))
		return NULL;
	for (int looks = 0; !read_transcript(path, &answer) && looks < MOST_LOOKS; looks++)
		usleep(LOOK_EVERY_MS * 1000);
	return answer;
}

static char *question_in(const json_t *payload)
{
	const json_t *questions = json_object_get(json_object_get(payload, "tool_input"), "questions");
	const char *question = text_at(json_array_get(questions, 0), "question");
	const char *tool = text_at(payload, "tool_name");

	return question ? xstrdup(question) : tool ? xformat("May it use %s?", tool) : NULL;
}

static char *text_of(const json_t *payload, const struct meaning *meaning)
{
	if (!meaning->field || text_at(payload, meaning->field))
		return xstrdup_or_null(text_at(payload, meaning->field));
	if (meaning->event == REPORT_END)
		return answer_in_transcript(text_at(payload, "transcript_path"));
	return meaning->event == REPORT_ASK ? question_in(payload) : NULL;
}

/* 0 if it cannot be read. */
static pid_t parent_of(pid_t pid)
{
	cleanup_free char *path = xformat("/proc/%d/stat", pid);
	cleanup_buf struct buf stat = { 0 };
	struct error ignored;
	const char *name_end =
		fs_read_file(AT_FDCWD, path, &stat, &ignored) < 0 ? NULL : strrchr(buf_text(&stat), ')');

	return name_end && strlen(name_end) > strlen(") S ")
		       ? (pid_t)strtol(name_end + strlen(") S "), NULL, 10)
		       : 0;
}

/* An agent that the box's own has started inherits the hooks, but its turns are not the box's. */
static bool is_nested(const struct memory *memory)
{
	pid_t pid = getppid();

	for (int depth = 0; memory->agent && pid > 1 && depth < DEEPEST_PROCESS; depth++)
		if ((pid = parent_of(pid)) == memory->agent)
			return true;
	return false;
}

static bool is_news(const struct memory *memory, enum report_event event, const char *text)
{
	switch (event) {
	case REPORT_READY:
		return memory->last == REPORT_NONE
			       ? !getenv(REPORT_PROMPTED)
			       : memory->last == REPORT_START || memory->last == REPORT_ASK;
	case REPORT_START:
		return memory->last != REPORT_START || (text && *text);
	case REPORT_ASK:
		return memory->last != REPORT_ASK;
	default:
		return event != REPORT_NONE;
	}
}

static int tell(enum report_event event, const char *conversation, const char *text, struct error *err)
{
	struct memory memory;

	memory_read(&memory);
	if (is_nested(&memory) || !is_news(&memory, event, text))
		return 0;
	memory.agent = getppid();
	memory.last = event;
	memory.answered = event == REPORT_END && text && *text;
	memory_write(&memory);
	return report_send(event, conversation, text, err);
}

static int hand_over_note(int output, struct error *err)
{
	cleanup_buf struct buf note = { 0 };

	if (fs_read_file(AT_FDCWD, getenv(REPORT_NOTE), &note, err) < 0)
		return -1;
	cleanup_json json_t *reply =
		json_pack("{s:{s:s, s:o}}", "hookSpecificOutput", "hookEventName", "SessionStart",
			  "additionalContext", json_text(buf_text(&note)));

	return json_dumpfd(reply, output, JSON_COMPACT) < 0 ? error_sys(err, "cannot hand over the note") : 0;
}

int report_hook(int input, int output, struct error *err)
{
	cleanup_buf struct buf json = { 0 };

	if (fs_read_all(input, INPUT_LIMIT, &json) < 0)
		return error_sys(err, "cannot read the hook's input");
	cleanup_json json_t *payload = json_loadb(buf_text(&json), json.length, JSON_ALLOW_NUL, NULL);
	const struct meaning *meaning = meaning_of(payload);

	if (!json_is_object(payload))
		return error_set(err, "the hook's input is not a JSON object");
	if (!meaning)
		return 0;
	if (str_equal(meaning->hook, "SessionStart") && getenv(REPORT_NOTE) &&
	    hand_over_note(output, err) < 0)
		return -1;
	/* A subagent may work on after the turn, but its questions are for the user all the same. */
	struct memory memory;

	memory_read(&memory);
	if (text_at(payload, "agent_id") && meaning->event != REPORT_ASK && memory.last != REPORT_ASK)
		return 0;
	cleanup_free char *text = text_of(payload, meaning);

	return tell(meaning->event, text_at(payload, "session_id"), text, err);
}

int report_plain(enum report_event event, const char *conversation, int input, struct error *err)
{
	cleanup_buf struct buf text = { 0 };

	/* The terminal is the agent's. */
	if (!isatty(input) && fs_read_all(input, INPUT_LIMIT, &text) < 0)
		return error_sys(err, "cannot read the text");
	return tell(event, conversation, buf_text(&text), err);
}
