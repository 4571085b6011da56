/* An agent's own login, run where it can neither see nor disturb the host's. */
#include "box/agent.h"
#include "box/fs.h"
#include "box/launch.h"

static int run_login(const struct scratch *scratch, const struct agent_request *request,
		     const struct sandbox_io *io, struct error *err)
{
	struct launch_site site = scratch_site(scratch, "login", request->options);
	cleanup_agent_plan struct agent_plan plan = { 0 };
	cleanup_free char *capture = path_join(scratch->temp.dir, "login"), *home = fs_home(err);

	if (!home || fs_mkdirs(capture, 0700, err) < 0 || agent_plan_login(request, capture, &plan, err) < 0)
		return -1;
	/* With no gateway to keep the proxy's password, the login needs it itself. */
	for (const char *const *name = net_proxy_variables; *name; name++)
		strv_add(&plan.env, *name);
	site.dir = home;
	site.spec.binds = plan.binds;
	site.spec.bind_count = plan.bind_count;
	int status = launch_at(&site, &(struct launch){ .argv = plan.argv, .env = plan.env, .io = io }, err);

	if (status > 0)
		return error_set(err, "the login of %s ended with status %d, so nothing was changed",
				 request->agent->name, status);
	return status < 0 ? -1 : agent_keep_login(request, capture, err);
}

int launch_login(struct store *store, const char *agent, const struct sandbox_io *io, struct error *err)
{
	/* The host's network, as the browser hands its answer to a port on the host's loopback. */
	static const struct options options = { .home = HOME_EMPTY, .net = NET_HOST };
	struct agent_request request = { .options = &options, .box_home = store_home(store) };
	cleanup_agents struct agents agents = { 0 };
	cleanup_scratch struct scratch scratch = { 0 };

	if (agents_load(&agents, err) < 0)
		return -1;
	request.agent = agents_find(&agents, agent, err);
	if (!request.agent || scratch_open(store, &scratch, err) < 0)
		return -1;
	return run_login(&scratch, &request, io, err);
}
