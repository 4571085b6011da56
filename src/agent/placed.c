#include "box/agent.h"

#include "choice.h"

static void add_path(const struct agent_request *request, const char *written, struct strv *paths)
{
	char *path = agent_box_path(request, written);

	if (path)
		strv_add_owned(paths, path);
}

void agent_placed_files(const struct agent *agent, const struct options *options, struct strv *paths)
{
	const struct agent_request request = { .agent = agent, .options = options };
	const struct strv *pair_lists[] = { &agent->settings, &agent->api_settings, &agent->login_settings };
	const struct chooser *chooser = chooser_find(agent_word(&agent->chooses_like));

	if (chooser && chooser->file)
		add_path(&request, chooser->file, paths);
	strv_each (written, &agent->login)
		add_path(&request, *written, paths);
	strv_each (written, &agent->history) {
		cleanup_free char *marker = path_join(*written, ".box");

		add_path(&request, marker, paths);
	}
	for (size_t i = 0; i < agent->hook_files.count; i += 2)
		add_path(&request, agent->hook_files.items[i], paths);
	array_each (pairs, pair_lists, COUNT(pair_lists))
		for (size_t i = 0; i < (*pairs)->count; i += 2)
			add_path(&request, (*pairs)->items[i], paths);
}
