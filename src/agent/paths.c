/* Where an agent keeps its files, and which of them no box may see. */
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "box/fs.h"
#include "plan.h"

/* Not fs_home: in an empty home the agent goes by the name, and resolving it costs each run system calls. */
static char *expand_home(const char *path)
{
	const char *rest = path_below(path, "~"), *home = getenv("HOME");
	struct error ignored;

	if (!rest)
		return xstrdup(path);
	if (home && *home == '/')
		return path_join(home, rest);
	cleanup_free char *found = fs_home(&ignored);

	return path_join(found ? found : "/", rest);
}

/* With `moved` false, ${NAME:-DEFAULT} is DEFAULT whatever NAME holds. */
static char *expand(const char *written, bool moved)
{
	const char *colon = strstr(written, ":-"), *brace = strchr(written, '}');

	if (!str_starts(written, "${") || !colon || !brace || brace < colon)
		return expand_home(written);
	cleanup_free char *name = xstrndup(written + 2, (size_t)(colon - written - 2));
	cleanup_free char *usual = xstrndup(colon + 2, (size_t)(brace - colon - 2));
	const char *value = moved ? getenv(name) : NULL;
	cleanup_free char *path = xformat("%s%s", value && *value == '/' ? value : usual, brace + 1);

	return expand_home(path);
}

static bool is_in_state(const char *written)
{
	return !*written || !strchr("/~$", *written);
}

static char *locate(const struct agent *agent, const char *written, bool moved)
{
	if (!is_in_state(written))
		return expand(written, moved);
	const char *state = agent->state.count ? agent_word(&agent->state) : "~";
	cleanup_free char *rooted = path_join(is_in_state(state) ? "~" : "", state);
	cleanup_free char *dir = expand(rooted, moved);

	return path_join(dir, written);
}

char *agent_path(const struct agent *agent, const char *written)
{
	return locate(agent, written, true);
}

char *agent_box_path(const struct agent_request *request, const char *written)
{
	const struct options *options = request->options;
	struct error ignored;
	cleanup_free char *path = agent_path(request->agent, written);
	cleanup_free char *real = fs_absolute(path, &ignored);

	if (path_below_any(real, &options->rw) || path_below_any(real, &options->ro) ||
	    strv_has(&options->show, real) || (request->project && path_below(real, request->project)))
		return NULL;
	/* An empty home has none of the links that the host's has. */
	cleanup_free char *named_home = expand_home("~"), *home = fs_home(&ignored);
	const char *in_home = path_below(path, named_home);

	return options->home == HOME_EMPTY && in_home && home ? path_join(home, in_home) : mem_take(&real);
}

json_t *agent_read_json(const char *path)
{
	cleanup_json json_t *value = json_load_file(path, 0, NULL);

	return json_is_object(value) ? json_incref(value) : NULL;
}

/* The directory that was listed last: most patterns share one, and most users have few agents. */
struct listing {
	char *dir;
	struct strv names;
};

static void listing_free(struct listing *listing)
{
	free(listing->dir);
	strv_free(&listing->names);
}

static void add_matches(const char *pattern, struct listing *listing, struct strv *paths)
{
	cleanup_free char *dir = path_dir(pattern);

	if (!str_equal(dir, listing->dir)) {
		listing_free(listing);
		*listing = (struct listing){ .dir = mem_take(&dir) };
		fs_list(AT_FDCWD, listing->dir, &listing->names);
	}
	strv_each (name, &listing->names)
		if (fnmatch(path_base(pattern), *name, 0) == 0)
			strv_add_owned(paths, path_join(listing->dir, *name));
}

/* State that a variable has moved may have left a login at the usual place. */
static void hide_all(const struct agent *agent, const struct strv *patterns, struct listing *listing,
		     struct strv *paths)
{
	strv_each (written, patterns) {
		cleanup_free char *moved = locate(agent, *written, true),
				  *usual = locate(agent, *written, false);
		cleanup_free char *pattern = path_normalize(moved);

		add_matches(pattern, listing, paths);
		if (!str_equal(moved, usual))
			add_matches(usual, listing, paths);
	}
}

void agents_hidden(const struct agents *agents, struct strv *paths, struct strv *variables)
{
	CLEANUP(listing_free) struct listing listing = { 0 };

	array_each (agent, agents->items, agents->count) {
		hide_all(agent, &agent->login, &listing, paths);
		hide_all(agent, &agent->history, &listing, paths);
		hide_all(agent, &agent->hide, &listing, paths);
		for (size_t i = 0; i < agent->api.count; i += 3)
			if (getenv(agent->api.items[i]))
				strv_add_unique(variables, agent->api.items[i]);
	}
}
