/* What can be said of a box's options before it starts. */
#include <unistd.h>

#include "box/agent.h"
#include "box/launch.h"
#include "box/limits.h"
#include "box/programs.h"
#include "tools.h"

static int check_shared(const char *option, const struct strv *paths, struct error *err)
{
	strv_each (path, paths) {
		if (access(*path, F_OK) == 0)
			continue;
		error_sys(err, "cannot share %s", *path);
		return error_hint(
			err,
			"--%s takes a path that exists. '--unset %s=PATH' takes back one from the box or the config.",
			option, option);
	}
	return 0;
}

static int check_agent(const struct options *options, struct error *err)
{
	cleanup_agents struct agents agents = { 0 };

	if (!options->agent || str_equal(options->agent, AGENT_NONE))
		return 0;
	return agents_load(&agents, err) < 0 || !agents_find(&agents, options->agent, err) ? -1 : 0;
}

int launch_check(const struct options *options, struct error *err)
{
	cleanup_agents struct agents agents = { 0 };

	if (options_check_together(options, err) < 0)
		return -1;
	if (check_shared("ro", &options->ro, err) < 0 || check_shared("rw", &options->rw, err) < 0)
		return -1;
	if (options->root && sandbox_root_probe(err) < 0)
		return error_wrap(err, "cannot give a box --root");
	if (agents_load(&agents, err) < 0 || config_check(net_check_options, err) < 0)
		return -1;
	if (config_check(check_agent, err) < 0 || check_agent(options, err) < 0)
		return -1;
	cleanup_free char *box_home = store_find_home(err);

	if (!box_home || sandbox_check_shares(options, box_home, err) < 0)
		return -1;
	if (net_check_options(options, err) < 0 || programs_check(options, err) < 0)
		return -1;
	return limits_check(&options->limits, err);
}

void launch_hidden_variables(const struct options *options, struct strv *names)
{
	cleanup_agents struct agents agents = { 0 };
	cleanup_strv struct strv hidden = { 0 };
	struct error ignored;

	sandbox_hidden_variables(options, &hidden);
	strv_each (name, &hidden)
		if (launch_is_missed(options, *name))
			strv_add(names, *name);
	if (!options->agent || agents_load(&agents, &ignored) < 0)
		return;
	const struct agent *agent = agents_find(&agents, options->agent, &ignored);

	if (!agent)
		return;
	strv_each (word, &agent->api)
		strv_remove(names, *word);
	strv_each (name, &agent->env)
		strv_remove(names, *name);
}
