/* An agent's plan as data: adding to it, and freeing it. */
#include "plan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "box/fs.h"

void agent_add_bind(struct agent_plan *plan, const char *source, const char *target, bool writable)
{
	*array_push(plan->binds, plan->bind_count) =
		(struct sandbox_bind){ xstrdup(source), xstrdup(target), writable };
}

char *agent_add_route(const struct agent_request *request, struct net_route route, struct net_config *net,
		      struct agent_plan *plan)
{
	/* A live box's gateway keeps routes by name, and a command that joins must not redirect one that is
	 * running. */
	cleanup_free char *title = route.name, *whole = xformat("%s %s %s %s", title, route.upstream,
								route.command ? route.command : "",
								route.region ? route.region : "");

	route.name = xformat("%s.%016" PRIx64, request->agent->name, str_hash(whole));
	*array_push(plan->routes, plan->route_count) = route;
	net->routes = plan->routes;
	net->route_count = plan->route_count;
	return net_broker_url(net, route.name);
}

void agent_dump_json(const json_t *value, struct buf *out)
{
	cleanup_free char *text = json_dumps(value, JSON_INDENT(2));

	buf_printf(out, "%s\n", text ? text : "{}");
}

void agent_add_file(struct agent_plan *plan, const char *path, const json_t *content, bool only_if_absent)
{
	struct sandbox_file *file = array_push(plan->files, plan->file_count);

	file->path = xstrdup(path);
	file->only_if_absent = only_if_absent;
	agent_dump_json(content, &file->content);
}

void agent_add_variables(struct agent_plan *plan, const struct strv *variables)
{
	strv_each (variable, variables) {
		int length = (int)strcspn(*variable, "=");
		const char *value = (*variable)[length] ? *variable + length + 1 : getenv(*variable);
		struct error ignored;
		cleanup_free char *path =
			value && str_starts(value, "~/") ? fs_absolute(value, &ignored) : NULL;

		if (value)
			strv_addf(&plan->env, "%.*s=%s", length, *variable, path ? path : value);
	}
}

char *agent_fill_in(const char *text, const char *mark, const char *value)
{
	cleanup_buf struct buf out = { 0 };

	for (const char *found; (found = strstr(text, mark)); text = found + strlen(mark)) {
		buf_add(&out, text, (size_t)(found - text));
		buf_puts(&out, value);
	}
	buf_puts(&out, text);
	return buf_take(&out);
}

void agent_plan_free(struct agent_plan *plan)
{
	array_each (bind, plan->binds, plan->bind_count) {
		free(bind->source);
		free(bind->target);
	}
	array_each (file, plan->files, plan->file_count) {
		free(file->path);
		buf_free(&file->content);
	}
	array_each (route, plan->routes, plan->route_count)
		net_route_free(route);
	free(plan->binds);
	free(plan->files);
	free(plan->routes);
	strv_free(&plan->argv);
	strv_free(&plan->env);
	strv_free(&plan->broker_env);
}
