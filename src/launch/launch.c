/* From a box and a command line to a sandbox's spec and command. */
#include "box/launch.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "box/agent.h"
#include "box/containers.h"
#include "box/fs.h"
#include "box/logs.h"
#include "box/net.h"
#include "box/notice.h"
#include "box/proc.h"
#include "box/programs.h"
#include "box/report.h"
#include "box/system.h"
#include "box/workspace.h"
#include "hidden.h"
#include "identity.h"
#include "tools.h"

/* Turns values of --env into changes. A bare NAME takes the value that it has here and now. */
static void pass_variables(const struct strv *wanted, struct strv *env)
{
	strv_each (variable, wanted) {
		const char *value = getenv(*variable);

		if (strchr(*variable, '='))
			strv_add(env, *variable);
		else if (value)
			strv_addf(env, "%s=%s", *variable, value);
	}
}

static void log_run(const struct launch_site *site, const struct launch *launch, const struct strv *argv,
		    const char *agent)
{
	cleanup_strv struct strv names = { 0 }, secrets = { 0 }, redacted = { 0 };

	sandbox_hidden_variables(&(struct options){ 0 }, &names);
	strv_extend(&names, &site->spec.options->env);
	strv_extend(&names, &launch->env);
	strv_each (name, &names) {
		const char *value = strchr(*name, '=') ? strchr(*name, '=') + 1 : getenv(*name);

		if (value)
			strv_add(&secrets, value);
	}
	sandbox_redact(argv, &secrets, &redacted);
	/* A log that cannot be written is no reason not to run. */
	log_append(site->spec.log_dir, "events",
		   json_pack("{s:s, s:o, s:o, s:b}", "event", "run", "command", json_texts(&redacted),
			     "agent", json_text(agent), "detached", launch->detach));
}

/* What launch_at gathers besides the site's own spec. */
struct extras {
	struct agents agents;
	const struct agent *agent; /* the box's or this run's, or NULL */
	bool runs_agent;
	struct agent_plan plan;
	struct net_config net;
	struct strv passed, hide, env;
	struct sandbox_bind *binds; /* borrowed, one by one */
	size_t bind_count;
	char *preload;
};

static void extras_free(struct extras *extras)
{
	agents_free(&extras->agents);
	agent_plan_free(&extras->plan);
	net_site_free(&extras->net.site);
	strv_free(&extras->passed);
	strv_free(&extras->hide);
	strv_free(&extras->env);
	free(extras->binds);
	free(extras->preload);
}

/*
 * A box has the mounts of the agent that it was started with, which its options do not tell. So the command
 * that starts it leaves the name, or NULL for none, in a link. Only advice depends on it.
 */
static bool joins_without(const char *run_dir, const char *name)
{
	cleanup_free char *link = path_join(run_dir, "agent");
	char starter[NAME_MAX + 1] = "";

	if (sandbox_is_live(run_dir))
		return readlink(link, starter, NAME_MAX) < 0 || !str_equal(starter, name);
	unlink(link);
	if (name && symlink(name, link) < 0 && errno != EEXIST)
		notice_warn("cannot write %s: %s", link, strerror(errno));
	return false;
}

/* Any command in an agent's box gets the agent's login and keys, so that a shell can start it too. */
static int add_agent(const struct launch_site *site, const struct launch *launch, struct extras *extras,
		     struct error *err)
{
	const struct options *options = site->spec.options;
	const char *name = launch->agent ? launch->agent : options->agent;
	bool joins = joins_without(site->spec.run_dir, name);

	if (!name || str_equal(name, AGENT_NONE))
		return 0;
	extras->agent = agents_find(&extras->agents, name, err);
	extras->runs_agent = launch->agent || (!launch->argv.count && !launch->shell);
	if (!extras->agent && !launch->agent && site->box) {
		err->status = 0; /* the command line was right */
		error_hint(err, "Put its section back in the config file, or run 'box set %s --agent none'.",
			   site->box);
	}
	if (!extras->agent)
		return -1;
	const struct agent_request request = {
		.agent = extras->agent,
		.options = options,
		.box_home = site->spec.box_home,
		.project = site->project,
		.box = site->box,
		.turn = launch->turn,
		.passed = &extras->passed,
		.args = extras->runs_agent ? &launch->argv : &(struct strv){ 0 },
		.joins = joins,
		.runs = extras->runs_agent,
	};

	if (agent_plan_run(&request, &extras->net, &extras->plan, err) < 0)
		return -1;
	if (joins && extras->runs_agent && extras->agent->history.count)
		notice_warn(
			"the box was started without %s, so earlier conversations are missing and this one "
			"ends with it; to have both, run 'box stop %s' first",
			name, site->spec.name);
	return 0;
}

/* Under --allow-exec, sshd cannot load the copy that it is otherwise given, as the box could write to that.
 */
static int add_preload(const struct launch_site *site, struct extras *extras, struct error *err)
{
	static char target[] = PROGRAMS_SSHD_PRELOAD;

	if (!site->box || !site->spec.options->allow_exec.count)
		return 0;
	extras->preload = proc_libexec(path_base(target), err);
	if (!extras->preload)
		return -1;
	*array_push(extras->binds, extras->bind_count) =
		(struct sandbox_bind){ extras->preload, target, false };
	return 0;
}

static int gather(const struct launch_site *site, const struct launch *launch, struct extras *extras,
		  struct error *err)
{
	const struct sandbox_spec *spec = &site->spec;

	extras->net = (struct net_config){ .run_dir = spec->run_dir,
					   .log_dir = spec->log_dir,
					   .options = spec->options };
	pass_variables(&spec->options->env, &extras->passed);
	pass_variables(&launch->env, &extras->passed);
	if (agents_load(&extras->agents, err) < 0 || add_agent(site, launch, extras, err) < 0)
		return -1;
	launch_add_identity(site, &extras->plan);
	strv_extend(&extras->hide, &spec->hide);
	/*
	 * The last change to a variable wins. Every agent's keys are removed first, so that only what the
	 * agent or the user asks for comes back. The broker's values come last, so that a key which the user
	 * passes with
	 * --env is still replaced by its stand-in, and the real one stays outside the box.
	 */
	agents_hidden(&extras->agents, &extras->hide, &extras->env);
	launch_add_tools(site, &extras->net, &extras->env);
	net_environment(&extras->net, &extras->env);
	strv_extend(&extras->env, &extras->plan.env);
	if (sandbox_has_root(spec))
		containers_environment(&extras->env);
	strv_extend(&extras->env, &extras->passed);
	strv_extend(&extras->env, &extras->plan.broker_env);
	strv_add(&extras->env, launch->turn ? REPORT_SOCKET "=" LAUNCH_TURN_SOCKET : REPORT_SOCKET);
	array_each (bind, spec->binds, spec->bind_count)
		*array_push(extras->binds, extras->bind_count) = *bind;
	array_each (bind, extras->plan.binds, extras->plan.bind_count)
		*array_push(extras->binds, extras->bind_count) = *bind;
	return add_preload(site, extras, err);
}

static void suggest_install(const struct agent *agent)
{
	cleanup_free char *found = proc_which(agent->command.items[0]);
	cleanup_free char *how = strv_join(&agent->install, " ");

	if (!found && *how)
		notice_info("To install %s, on the host: %s", agent->name, how);
}

int launch_at(const struct launch_site *site, const struct launch *launch, struct error *err)
{
	CLEANUP(extras_free) struct extras extras = { 0 };
	struct sandbox_spec spec = site->spec;

	if (gather(site, launch, &extras, err) < 0)
		return -1;
	spec.net = &extras.net;
	spec.hide = extras.hide;
	spec.binds = extras.binds;
	spec.bind_count = extras.bind_count;
	const struct sandbox_command command = {
		.argv = extras.runs_agent ? extras.plan.argv : launch->argv,
		.dir = site->dir,
		.env = extras.env,
		.files = extras.plan.files,
		.file_count = extras.plan.file_count,
		.io = launch->io,
		.timeout = launch->timeout,
		.detach = launch->detach,
		.interface = site->box && extras.runs_agent && (!launch->turn || launch->turn->interface),
		.witness = launch->witness,
		.outcome = launch->outcome,
		.own_files = launch->service ? launch->service->files : NULL,
		.own_file_count = launch->service ? launch->service->file_count : 0,
		.offers_shell = launch->service != NULL,
		.unrecorded = launch->service != NULL,
		.on_wait = site->on_wait,
		.on_live = site->on_live,
		.context = site->context,
	};
	int64_t mark = net_log_mark(spec.log_dir);
	bool has_rules = spec.options->deny_exec.count || spec.options->allow_exec.count;
	int64_t programs_mark = has_rules ? programs_log_mark(spec.log_dir) : 0;

	if (site->box)
		log_run(site, launch, &command.argv, extras.runs_agent ? extras.agent->name : NULL);
	int status = sandbox_run(&spec, &command, err);

	if (status >= 0 && !launch->detach && !launch->service && !site->silent)
		net_report_blocked(spec.log_dir, mark, site->box);
	if (has_rules && status >= 0 && !site->silent && (!launch->service || status == STATUS_CANNOT_RUN))
		programs_report_refused(spec.log_dir, programs_mark, site->box);
	if (status == STATUS_NOT_FOUND && extras.runs_agent)
		suggest_install(extras.agent);
	return status;
}

struct holdings {
	struct store *store;
	struct box *box;
};

/* Now, rather than while the command starts or after it has ended. */
static void close_database(void *context)
{
	const struct holdings *holdings = context;

	store_disconnect(holdings->store);
}

/*
 * The lock is held until the box counts as live, so there is no moment at which another command could take it
 * for idle and change its layers under the mounts. It goes now, so that the box can be reviewed while it
 * runs.
 */
static void let_go(void *context)
{
	const struct holdings *holdings = context;

	fd_close(&holdings->box->lock);
}

char *launch_start_dir(const struct box *box)
{
	cleanup_free char *here = getcwd(NULL, 0);

	return here && state_root_around(&box->state, here) ? mem_take(&here) : xstrdup(box->project);
}

char *launch_turn_dir(const struct box *box)
{
	return path_join(box->dir, "run/turn");
}

int launch_system_dir(const struct box *box, const struct state *state, char **dir, struct error *err)
{
	cleanup_free char *run_dir = box_run_dir(box);

	if (!box->options.root) {
		if (fs_exists_in(box->dir, MARK_SUBIDS) && !sandbox_is_live(run_dir))
			workspace_take_back_own(box);
		return 0;
	}
	*dir = workspace_system_dir(box, state);
	if (workspace_use_subids(box, err) < 0)
		return error_hint(err, "%s\nOr go on without its system: box set %s --unset root", err->hint,
				  box->name);
	return workspace_note_shares(box, err);
}

int launch_run(struct store *store, struct box *box, const struct launch *launch, struct error *err)
{
	cleanup_trees struct sandbox_trees trees = { 0 };
	cleanup_free char *system_dir = NULL;

	if (store_need_record(store, box, err) < 0 ||
	    launch_system_dir(box, &box->state, &system_dir, err) < 0 ||
	    workspace_trees(store, box, &trees, err) < 0)
		return -1;
	launch_mark_hidden(box, &trees);
	workspace_monitor_git(store, box, &trees);
	cleanup_free char *run_dir = box_run_dir(box), *log_dir = box_log_dir(box);
	cleanup_free char *home_dir = box_home_dir(box), *here = launch_start_dir(box);
	cleanup_free char *turn_dir = launch_turn_dir(box), *reporter = proc_libexec("box-report", err);
	char turn_target[] = SANDBOX_TURN_DIR, reporter_target[] = REPORT_PROGRAM;
	/* In every box, as an agent may join it later. */
	const struct sandbox_bind binds[] = { { turn_dir, turn_target, false },
					      { reporter, reporter_target, false } };

	if (!reporter)
		return -1;
	/* Its absence from a live box shows that an older version has started that. */
	if (!fs_exists(turn_dir) && !sandbox_is_live(run_dir) && mkdir(turn_dir, 0700) < 0 && errno != EEXIST)
		return error_sys(err, "cannot make %s", turn_dir);
	if (system_dir && packages_follow_host(system_dir, box->name, sandbox_is_live(run_dir), err) < 0)
		notice_error(err);
	const struct launch_site site = {
		.spec = {
			.name = box->name,
			.is_box = true,
			.box_home = store_home(store),
			.run_dir = run_dir,
			.log_dir = log_dir,
			.home_dir = home_dir,
			.system_dir = system_dir,
			.options = &box->options,
			.trees = &trees,
			.binds = binds,
			.bind_count = COUNT(binds),
		},
		.project = box->project,
		.dir = launch->dir ? launch->dir : here,
		.box = box->name,
		.on_wait = close_database,
		.on_live = let_go,
		.context = &(struct holdings){ store, box },
	};

	return launch_at(&site, launch, err);
}
