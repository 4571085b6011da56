/* Works out what an agent adds to a sandbox: its command, history, settings, login and keys. */
#include <string.h>

#include "box/fs.h"
#include "box/notice.h"
#include "plan.h"

/* A box sees only its own project's directory, and nothing on the host reads what is in it. */
static int keep_history(const struct agent_request *request, const char *written, struct agent_plan *plan,
			struct error *err)
{
	cleanup_free char *target = agent_box_path(request, written);
	cleanup_free char *source =
		agent_history_dir(request->agent, request->box_home, request->project, written);

	if (!target)
		return 0;
	if (fs_mkdirs(source, 0700, err) < 0)
		return -1;
	agent_add_bind(plan, source, target, true);
	agent_add_variables(plan, &request->agent->history_env);
	if (request->joins) {
		/* Without the mount, this is what makes the directory. */
		*array_push(plan->files, plan->file_count) =
			(struct sandbox_file){ .path = path_join(target, ".box"), .only_if_absent = true };
	}
	return 0;
}

static int plan_history(const struct agent_request *request, struct agent_plan *plan, struct error *err)
{
	const struct agent *agent = request->agent;
	cleanup_free char *nothing = xformat("%s/agents/%s/empty", request->box_home, agent->name);

	strv_each (written, &agent->history)
		if (keep_history(request, *written, plan, err) < 0)
			return -1;
	strv_each (written, &agent->history_except) {
		cleanup_free char *target = agent_box_path(request, *written);

		if (fs_mkdirs(nothing, 0700, err) < 0)
			return -1;
		if (target)
			agent_add_bind(plan, nothing, target, false);
	}
	return 0;
}

/* In quotes, as JSON and TOML both read them. */
static char *fill_in_project(const char *text, const char *project)
{
	cleanup_json json_t *path = json_text(project);
	cleanup_free char *quoted = json_dumps(path, JSON_ENCODE_ANY);

	return agent_fill_in(text, MARK_PROJECT, quoted);
}

static json_t *fill_in_settings(const char *text, const char *project)
{
	cleanup_free char *keyed = agent_fill_in(text, "{placeholder}", NET_KEY_PLACEHOLDER);
	cleanup_free char *filled = fill_in_project(keyed, project);

	return json_loads(filled, 0, NULL);
}

/* The box's file is the host's, less what is withheld, plus the additions. */
static void plan_settings_file(const struct agent_request *request, const char *written,
			       const char *additions, bool once, struct agent_plan *plan)
{
	cleanup_free char *target = agent_box_path(request, written),
			  *host = agent_path(request->agent, written);
	bool inherits = request->options->home == HOME_OVERLAY && fs_exists(host);
	cleanup_json json_t *added = fill_in_settings(additions, request->project);
	cleanup_json json_t *settings = inherits ? agent_read_json(host) : json_object();

	if (!settings && request->runs)
		notice_warn("cannot adapt %s for the box: it is not plain JSON", host);
	if (!target || !settings)
		return;
	agent_strip_login(settings, &request->agent->withhold);
	secret_strip_json(settings);
	json_object_update_recursive(settings, added);
	agent_add_file(plan, target, settings, once);
}

static void plan_settings(const struct agent_request *request, const struct strv *pairs, bool once,
			  struct agent_plan *plan)
{
	for (size_t i = 0; i < pairs->count; i += 2)
		plan_settings_file(request, pairs->items[i], pairs->items[i + 1], once, plan);
}

static char *hook_argument(const struct agent_request *request, const char *word, const char *note)
{
	if (str_starts(word, "~/"))
		return agent_path(request->agent, word);
	return strstr(word, MARK_NOTE) ? agent_fill_in(word, MARK_NOTE, note)
				       : fill_in_project(word, request->project);
}

/* Ends plan->argv. Returns as agent_add_api does. */
static int plan_arguments(const struct agent_request *request, struct net_config *net,
			  struct agent_plan *plan, struct error *err)
{
	cleanup_strv struct strv head = { 0 }, tail = { 0 }, options = { 0 };
	cleanup_free char *note = request->runs ? agent_note(request) : NULL;
	struct agent_request whole = *request;

	if (request->turn && request->runs) {
		if (agent_check_turn(request->agent, request->turn, err) < 0)
			return -1;
		agent_add_turn(request, plan, &head, &tail);
		whole.args = &head;
	}
	if (request->runs)
		strv_each (word, &request->agent->hook_args)
			strv_add_owned(&options, hook_argument(request, *word, note));
	int way = agent_add_api(&whole, &options, net, plan, err);

	strv_extend(&plan->argv, &tail);
	if (request->runs && way >= 0)
		agent_add_hooks(request, note, plan);
	return way;
}

int agent_plan_run(const struct agent_request *request, struct net_config *net, struct agent_plan *plan,
		   struct error *err)
{
	const struct agent *agent = request->agent;

	strv_extend(&plan->argv, &agent->command);
	agent_add_variables(plan, &agent->env);
	agent_add_install(request, plan);
	if (plan_history(request, plan, err) < 0)
		return -1;
	plan_settings(request, &agent->settings, true, plan);
	net->hosts = agent->allow;
	int way = plan_arguments(request, net, plan, err);

	if (way < 0)
		return -1;
	bool has_key = way == API_KEY;
	bool has_login = agent_add_login(request, request->runs && way == API_NO_KEY, net, plan);

	if (has_key || (has_login && way == API_NO_KEY))
		plan_settings(request, has_key ? &agent->api_settings : &agent->login_settings, false, plan);
	return 0;
}
