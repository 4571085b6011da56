/* One box's status, and the making of boxes. */
#include <string.h>

#include "box/agent.h"
#include "box/box_json.h"
#include "box/ops/overview.h"
#include "box/release.h"
#include "box/workspace.h"
#include "calls.h"

int web_about(const struct call *call, struct error *err)
{
	cleanup_free char *project = project_find(NULL, false, &(struct error){ 0 });
	cleanup_options struct options options = { 0 };
	cleanup_agents struct agents agents = { 0 };
	cleanup_strv struct strv names = { 0 };

	if (agents_load(&agents, err) < 0 || (project && config_load(project, &options, err) < 0))
		return -1;
	array_each (agent, agents.items, agents.count)
		strv_add(&names, agent->name);
	strv_sort(&names);
	return call_answer(call, "{s:s, s:o, s:o, s:o}", "version", BOX_VERSION, "project", web_name(project),
			   "agents", json_texts(&names), "agent",
			   json_text(str_equal(options.agent, AGENT_NONE) ? NULL : options.agent));
}

int web_status(const struct call *call, struct error *err)
{
	cleanup_status_result struct status_result status = { 0 };

	if (op_status(call->session, &(struct status_request){ call->box }, &status, err) < 0)
		return -1;
	return call_answer(call, "o", web_spell(status_json(&status)));
}

static char *project_for(const struct call *call, struct error *err)
{
	const char *from = call_text(call, "from"), *other = from ? from : call_text(call, "beside");
	cleanup_free char *name = other ? xstrndup(other, strcspn(other, "@")) : NULL;
	cleanup_box struct box *box = NULL;

	if (name)
		return op_look_up(call->session, name, &box, NULL, err) < 0 ? NULL : xstrdup(box->project);
	char *project = project_find(NULL, false, err);

	if (!project)
		error_hint(err, "Start 'box ui' in a project, or make its first box with 'box new'.");
	return project;
}

int web_new(const struct call *call, struct error *err)
{
	cleanup_free char *project = project_for(call, err);
	const struct service_scope scope = { .project = project };
	struct call placed = *call;

	placed.scope = &scope;
	return project ? serve_new(&placed, err) : -1;
}
