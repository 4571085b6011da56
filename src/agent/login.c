/*
 * Logins. A refresh token works once, so a box that used the host's would log the host out; and copying a
 * box's login back would let it switch the host's account. So a box either borrows the host's access token
 * alone, or uses the login that `box login` made, which all boxes share and the host never uses.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "box/fs.h"
#include "box/notice.h"
#include "plan.h"

#define LOGIN_LIMIT (1 << 20)
#define LOCKS_IN_BOX "/run/box/login"

static char *shared_path(const struct agent_request *request)
{
	return xformat("%s/agents/%s/login", request->box_home, request->agent->name);
}

/* A file that a sandbox wrote. NULL unless it is a JSON object with something in it. */
static json_t *read_untrusted(const char *dir_path, const char *name)
{
	cleanup_close int dir = open(dir_path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	cleanup_buf struct buf text = { 0 };

	if (dir < 0 || fs_read_beneath(dir, name, LOGIN_LIMIT, &text) < 0)
		return NULL;
	size_t skipped = agent_heading_length(buf_text(&text));
	cleanup_json json_t *login =
		json_loadb(buf_text(&text) + skipped, text.length - skipped, JSON_REJECT_DUPLICATES, NULL);

	return json_object_size(login) ? json_incref(login) : NULL;
}

static json_t *read_shared(const struct agent_request *request)
{
	cleanup_free char *path = shared_path(request);
	cleanup_free char *dir = path_dir(path);

	return read_untrusted(dir, path_base(path));
}

static json_t *read_borrowed(const struct agent *agent)
{
	cleanup_free char *path = agent_path(agent, agent_word(&agent->login));
	json_t *login = agent_read_json(path);

	agent_strip_login(login, &agent->withhold);
	return login;
}

static bool holds_any(json_t *value, const struct strv *strings)
{
	const char *field;
	json_t *inner;
	size_t i;

	json_array_foreach (value, i, inner)
		if (holds_any(inner, strings))
			return true;
	json_object_foreach (value, field, inner)
		if (holds_any(inner, strings))
			return true;
	return json_is_string(value) && strv_has(strings, json_string_value(value));
}

bool agent_has_token(const struct agent_request *request)
{
	if (!request->agent->login.count)
		return false;
	cleanup_json json_t *shared = read_shared(request), *borrowed = read_borrowed(request->agent);

	return shared || agent_login_expiry(borrowed);
}

static void announce_borrowed(const struct agent *agent, json_t *login)
{
	int64_t expiry = agent_login_expiry(login), left = expiry - time(NULL);
	cleanup_free char *span = str_duration(left < 0 ? -left : left);

	if (!expiry)
		notice_info("%s borrows your login.", agent->name);
	else if (left > 0)
		notice_info("%s borrows your login, which expires in %s.", agent->name, span);
	else
		notice_warn("the login that %s borrows expired %s ago: run %s on the host to renew it",
			    agent->name, span, agent->command.items[0]);
	if (expiry && agent->login_command.count)
		notice_info("For a login that renews itself: box login %s", agent->name);
}

/* For an agent that renews its login under a lock beside it: all boxes get the same directory for that. */
static void share_locks(const struct agent_request *request, const char *login, const char *target,
			struct agent_plan *plan)
{
	const char *variable = agent_word(&request->agent->login_dir_env);
	cleanup_free char *locks = xformat("%s-locks", login),
			  *inside = path_join(LOCKS_IN_BOX, path_base(target));
	struct error err;

	if (!variable || request->joins)
		return;
	if (fs_mkdirs(locks, 0700, &err) < 0) {
		notice_error(&err);
		return;
	}
	agent_add_bind(plan, locks, LOCKS_IN_BOX, true);
	agent_add_bind(plan, login, inside, true);
	strv_addf(&plan->env, "%s=" LOCKS_IN_BOX, variable);
}

/* For one that can be led to the broker, which passes a renewal on once, whichever boxes ask. */
static void route_renewals(const struct agent_request *request, const char *login, struct net_config *net,
			   struct agent_plan *plan)
{
	const struct agent *agent = request->agent;
	cleanup_json json_t *routes = json_object();

	strv_each (url, &agent->login_renews) {
		const char *variable =
			url == agent->login_renews.items ? agent_word(&agent->login_renews_env) : NULL;
		const char *own = variable ? getenv(variable) : NULL;
		const struct net_route route = {
			.name = xstrdup("renewal"),
			.upstream = xstrdup(own && *own ? own : *url),
			.kind = ROUTE_RENEWAL,
			.record = xformat("%s-renewal-%016" PRIx64, login, str_hash(*url)),
		};
		cleanup_free char *box_url = agent_add_route(request, route, net, plan);

		if (!box_url)
			return;
		json_object_set_new(routes, *url, json_text(box_url));
		if (variable)
			strv_addf(&plan->broker_env, "%s=%s", variable, box_url);
	}
	cleanup_free char *text = json_dumps(routes, JSON_COMPACT);

	if (json_object_size(routes))
		strv_addf(&plan->broker_env, "BOX_RENEWALS=%s", text);
}

static bool share(const struct agent_request *request, const char *target, struct net_config *net,
		  struct agent_plan *plan)
{
	const struct agent *agent = request->agent;
	cleanup_json json_t *login = read_shared(request);
	cleanup_free char *path = shared_path(request);

	if (!login)
		return false;
	if (holds_any(login, &agent->login_refuse)) {
		notice_warn("not using the shared login of %s: it is of a kind that can run programs; "
			    "'box login %s' replaces it",
			    agent->name, agent->name);
		return false;
	}
	/* The file alone, so that a box can plant nothing beside it. For a rename onto it, init copies. */
	agent_add_bind(plan, path, target, true);
	share_locks(request, path, target, plan);
	route_renewals(request, path, net, plan);
	return true;
}

static bool lend(const struct agent *agent, const char *target, bool announce, struct agent_plan *plan)
{
	cleanup_json json_t *login = read_borrowed(agent);
	cleanup_free char *path = agent_path(agent, agent_word(&agent->login));

	if (!login) {
		if (announce && fs_exists(path))
			notice_warn("cannot lend %s its login: %s is not a JSON object", agent->name, path);
		return false;
	}
	cleanup_json json_t *added = agent->login_lent_with.count
					     ? json_loads(agent_word(&agent->login_lent_with), 0, NULL)
					     : NULL;

	json_object_update_recursive(login, added);
	agent_add_file(plan, target, login, false);
	if (announce)
		announce_borrowed(agent, login);
	return true;
}

bool agent_add_login(const struct agent_request *request, bool announce, struct net_config *net,
		     struct agent_plan *plan)
{
	const struct agent *agent = request->agent;
	cleanup_free char *target =
		agent->login.count ? agent_box_path(request, agent_word(&agent->login)) : NULL;

	return target && (share(request, target, net, plan) || lend(agent, target, announce, plan));
}

int agent_plan_login(const struct agent_request *request, const char *capture, struct agent_plan *plan,
		     struct error *err)
{
	const struct agent *agent = request->agent;

	if (!agent->login.count || !agent->login_command.count) {
		error_set(err, "box does not know how %s logs in", agent->name);
		return error_hint(err, "Give [agent %s] the keys 'login' and 'login-command'.", agent->name);
	}
	cleanup_free char *file = agent_box_path(request, agent_word(&agent->login));
	cleanup_free char *dir = path_dir(file);

	strv_extend(&plan->argv, &agent->login_command);
	agent_add_variables(plan, &agent->env);
	agent_add_bind(plan, capture, dir, true);
	agent_add_install(request, plan);
	return 0;
}

int agent_keep_login(const struct agent_request *request, const char *capture, struct error *err)
{
	const struct agent *agent = request->agent;
	cleanup_json json_t *login = read_untrusted(capture, path_base(agent_word(&agent->login)));
	cleanup_free char *path = shared_path(request);
	cleanup_free char *dir = path_dir(path);
	cleanup_buf struct buf text = { 0 };

	if (!login)
		return error_set(err, "%s saved no login, so nothing was changed", agent->name);
	if (holds_any(login, &agent->login_refuse))
		return error_set(err, "boxes cannot share this kind of login: it can run programs");
	agent_dump_json(login, &text);
	if (fs_mkdirs(dir, 0700, err) < 0)
		return -1;
	return fs_save_file(path, text.data, text.length, 0600, err);
}
