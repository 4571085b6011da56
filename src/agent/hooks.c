/* Has the agent's own hooks call the reporter, and gives it the note. Nothing goes in the project's files. */
#include <stdlib.h>
#include <string.h>

#include "box/fs.h"
#include "box/notice.h"
#include "box/proc.h"
#include "box/report.h"
#include "box/secret.h"
#include "choice.h"

#define EMBED(symbol, file) \
	__asm__(".pushsection .rodata\n.global " #symbol "\n.hidden " #symbol "\n" #symbol \
		":\n.incbin \"" file "\"\n.byte 0\n.popsection"); \
	extern const char symbol[] __attribute__((visibility("hidden")))

EMBED(agent_opencode_plugin, "src/agent/opencode.mjs");
EMBED(agent_opencode_tui_plugin, "src/agent/opencode-tui.mjs");
EMBED(agent_pi_extension, "src/agent/pi.mjs");
EMBED(agent_renewals, "src/agent/renewals.mjs");

#define NOTE_FILE REPORT_DIR "/note.md"

/* The form that Claude Code began and the others follow. With `exec`, the reporter's parent is the agent. */
static char *hooks_json(const struct agent *agent)
{
	cleanup_json json_t *file = json_object();
	json_t *hooks = settings_section(file, "hooks");

	strv_each (event, &agent->hooks)
		json_object_set_new(hooks, *event,
				    json_pack("[{s:[{s:s, s:s}]}]", "hooks", "type", "command", "command",
					      "exec " REPORT_PROGRAM " hook"));
	return json_dumps(file, JSON_INDENT(2));
}

static char *content_of(const struct agent *agent, const char *written, const char *note)
{
	if (str_equal(written, "{hooks}"))
		return hooks_json(agent);
	if (str_equal(written, "{opencode-plugin}"))
		return xformat("%s\n%s", agent_opencode_plugin, agent_renewals);
	if (str_equal(written, "{opencode-tui-plugin}"))
		return xstrdup(agent_opencode_tui_plugin);
	if (str_equal(written, "{pi-extension}"))
		return xformat("%s\n%s", agent_pi_extension, agent_renewals);
	return agent_fill_in(written, MARK_NOTE, note);
}

static void add_text(struct agent_plan *plan, const char *path, const char *text)
{
	struct sandbox_file *file = array_push(plan->files, plan->file_count);

	file->path = xstrdup(path);
	buf_puts(&file->content, text);
}

char *agent_hook_path(const struct agent_request *request, const char *written)
{
	struct error ignored;

	if (path_below(written, REPORT_DIR))
		return xstrdup(written);
	cleanup_free char *path = agent_box_path(request, written), *home = fs_home(&ignored);

	return path && home && path_below(path, home) ? mem_take(&path) : NULL;
}

static void add_files(const struct agent_request *request, const char *note, struct agent_plan *plan)
{
	const struct agent *agent = request->agent;

	add_text(plan, NOTE_FILE, note);
	for (size_t i = 0; i < agent->hook_files.count; i += 2) {
		cleanup_free char *path = agent_hook_path(request, agent->hook_files.items[i]);
		cleanup_free char *content = content_of(agent, agent->hook_files.items[i + 1], note);

		if (!path) {
			cleanup_free char *shared = agent_path(agent, agent->hook_files.items[i]);

			notice_warn(
				"%s cannot report its turns, and is not told where it is: %s is not in the box's own home",
				agent->name, shared);
			return;
		}
		add_text(plan, path, content);
	}
}

/* What the agent or the user has asked for, or NULL. */
static const char *value_so_far(const struct agent_request *request, const struct agent_plan *plan,
				const char *name)
{
	const struct strv *lists[] = { &plan->broker_env, request->passed, &plan->env };

	array_each (list, lists, COUNT(lists))
		if (proc_env_value(*list, name))
			return proc_env_value(*list, name);
	return NULL;
}

/* Lists grow by ours; whatever else the user has set stays. */
static char *joined_json(const char *own, bool is_hosts, const char *added)
{
	cleanup_json json_t *settings = json_object(), *ours = json_loads(added, 0, NULL);
	struct error ignored;
	const char *key;
	json_t *value;

	if (settings_parse_json(own, settings, &ignored) < 0)
		return xstrdup(is_hosts ? added : own);
	if (is_hosts)
		secret_strip_json(settings);
	json_object_foreach (ours, key, value)
		if (!json_object_get(settings, key))
			json_object_set(settings, key, value);
		else
			json_array_extend(json_object_get(settings, key), value);
	return json_dumps(settings, JSON_COMPACT);
}

static void add_variable(const struct agent_request *request, const char *variable, struct agent_plan *plan)
{
	cleanup_free char *name = xstrndup(variable, strcspn(variable, "="));
	const char *value = variable + strlen(name) + (variable[strlen(name)] == '=');
	const char *asked = value_so_far(request, plan, name), *own = asked ? asked : getenv(name);
	bool is_list = str_ends(value, ":") || str_ends(value, ",");

	if (own && *own && *value == '{') {
		cleanup_free char *joined = joined_json(own, !asked, value);

		strv_addf(&plan->broker_env, "%s=%s", name, joined);
	} else if (own && *own && is_list) {
		strv_addf(&plan->broker_env, "%s=%s%s", name, value, own);
	} else {
		strv_addf(&plan->broker_env, "%s=%.*s", name, (int)strlen(value) - is_list, value);
	}
}

static void set_or_remove(struct agent_plan *plan, const char *name, const char *value)
{
	strv_addf(&plan->broker_env, "%s%s%s", name, value ? "=" : "", value ? value : "");
}

static void tell_reporter(const struct agent_request *request, struct agent_plan *plan)
{
	const struct agent_turn *turn = request->turn;
	cleanup_free char *run = agent_new_id();

	set_or_remove(plan, REPORT_RUN, run);
	set_or_remove(plan, REPORT_PROMPTED, turn->prompt ? "1" : NULL);
	set_or_remove(plan, REPORT_ANSWER_FIELD, agent_word(&request->agent->answer_field));
	set_or_remove(plan, REPORT_CONVERSATION_FIELD, agent_word(&request->agent->conversation_field));
	set_or_remove(plan, "BOX_TURN_FORKED_AT", agent_forked_at(turn->conversation));
}

void agent_add_hooks(const struct agent_request *request, const char *note, struct agent_plan *plan)
{
	struct error ignored;

	add_files(request, note, plan);
	strv_each (variable, &request->agent->hook_env)
		add_variable(request, *variable, plan);
	if (request->turn)
		tell_reporter(request, plan);
	/* Every box has it already. */
	cleanup_free char *reporter = request->box ? NULL : proc_libexec("box-report", &ignored);

	if (reporter)
		agent_add_bind(plan, reporter, REPORT_PROGRAM, false);
}
