/* Where an agent keeps its files, and which of them no box may see. */
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "box/fs.h"
#include "plan.h"

const char *agent_word(const struct strv *key)
{
	return key->count ? key->items[0] : NULL;
}

/* Not fs_home: in an empty home the agent goes by the name, and resolving it costs each run system calls. */
static char *expand_home(const char *path)
{
	const char *rest = path_below(path, "~"), *home = getenv("HOME");
	struct error ignored;

	if (!rest)
		rest = path_below(path, str_starts(path, "${") ? "${HOME}" : "$HOME");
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

static char *written_state(const struct agent *agent)
{
	const char *state = agent->state.count ? agent_word(&agent->state) : "~";

	return path_join(is_in_state(state) ? "~" : "", state);
}

static char *state_of(const struct agent *agent, bool moved)
{
	cleanup_free char *rooted = written_state(agent);

	return expand(rooted, moved);
}

char *agent_path(const struct agent *agent, const char *written)
{
	cleanup_free char *state = state_of(agent, true);

	return is_in_state(written) ? path_join(state, written) : expand(written, true);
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

char *agent_history_dir(const struct agent *agent, const char *box_home, const char *project,
			const char *written)
{
	cleanup_free char *name = agent_fill_in(written, "/", "%");

	return xformat("%s/agents/%s/history/%.64s-%016" PRIx64 "/%s", box_home, agent->name,
		       path_base(project), str_hash(project), name);
}

size_t agent_heading_length(const char *text)
{
	const char *at = text;

	while (str_starts(at, "//") && strchr(at, '\n'))
		at = strchr(at, '\n') + 1;
	return (size_t)(at - text);
}

json_t *agent_read_json(const char *path)
{
	cleanup_buf struct buf text = { 0 };
	struct error ignored;

	if (fs_read_file(AT_FDCWD, path, &text, &ignored) < 0)
		return NULL;
	cleanup_json json_t *value =
		json_loads(buf_text(&text) + agent_heading_length(buf_text(&text)), 0, NULL);

	return json_is_object(value) ? json_incref(value) : NULL;
}

static bool has_wildcard(const char *name)
{
	return strpbrk(name, "*?[") != NULL;
}

static void add_matches(const char *pattern, struct strv *paths)
{
	cleanup_free char *dir = path_dir(pattern);
	cleanup_strv struct strv names = { 0 };

	if (!has_wildcard(path_base(pattern))) {
		if (fs_exists(pattern))
			strv_add_unique(paths, pattern);
		return;
	}
	fs_list(AT_FDCWD, dir, &names);
	strv_each (name, &names)
		if (fnmatch(path_base(pattern), *name, 0) == 0) {
			cleanup_free char *path = path_join(dir, *name);

			strv_add_unique(paths, path);
		}
}

/* This is on the way to every command, and most users have few of the agents. */
static void hide_all(const struct agent *agent, bool moved, const char *state, struct strv *paths)
{
	const struct strv *lists[] = { &agent->login, &agent->history, &agent->hide };
	bool has_state = fs_exists(state);

	array_each (list, lists, COUNT(lists)) {
		strv_each (written, *list) {
			if (is_in_state(*written) && !has_state)
				continue;
			cleanup_free char *pattern =
				is_in_state(*written) ? path_join(state, *written) : expand(*written, moved);

			add_matches(pattern, paths);
		}
	}
}

void agent_keep_hidden(struct agent *agent)
{
	const struct strv *lists[] = { &agent->login, &agent->history, &agent->hide };
	cleanup_free char *rooted = written_state(agent);
	cleanup_strv struct strv paths = { 0 };

	array_each (list, lists, COUNT(lists))
		strv_each (written, *list)
			strv_add_owned(&paths, path_join(is_in_state(*written) ? rooted : "", *written));
	strv_each (path, &paths)
		strv_add_unique(&agent->hide, *path);
}

void agents_hidden(const struct agents *agents, struct strv *paths, struct strv *variables)
{
	array_each (agent, agents->items, agents->count) {
		cleanup_free char *state = state_of(agent, true), *usual = state_of(agent, false);

		hide_all(agent, true, state, paths);
		/* State that a variable has moved may have left a login at the usual place. */
		if (!str_equal(state, usual))
			hide_all(agent, false, usual, paths);
		for (size_t i = 0; i < agent->api.count; i += 3)
			if (getenv(agent->api.items[i]))
				strv_add_unique(variables, agent->api.items[i]);
	}
}
