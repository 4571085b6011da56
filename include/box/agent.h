/* Coding agents as data: how to run one, and what it needs in a box. docs/agents.md explains each field. */
#pragma once

#include "box/json.h"
#include "box/net.h"
#include "box/sandbox.h"

/* As an agent's name, it overrules the config file's. */
#define AGENT_NONE "none"

/* Each list holds the words of one key of an [agent NAME] section. Paths are as they were written. */
struct agent {
	char *name;
	struct strv command, install, env, allow;
	struct strv state, history, history_env, history_except, hide;
	struct strv login, login_command, login_refuse, login_lent_with, withhold;
	struct strv login_renews, login_renews_env, login_dir_env;
	struct strv api; /* threes: the key's variable, the base URL's variable, the usual base URL */
	struct strv api_args, chooses_like, trust;
	struct strv stored_key; /* a JSON file and a field in it */
	struct strv settings, api_settings, login_settings; /* pairs: a file and the JSON to put in it */
	struct strv first_turn, next_turn, open, resume, model, fork;
	struct strv answer_field, conversation_field;
	struct strv reports, hooks, hook_args, hook_env;
	struct strv hook_files; /* pairs: a file and its text */
};

struct agents {
	struct agent *items;
	size_t count;
};
#define cleanup_agents CLEANUP(agents_free)

/* The presets, with the config file's changes and additions. */
int agents_load(struct agents *agents, struct error *err);
/* An unknown name fails with a suggestion. */
const struct agent *agents_find(const struct agents *agents, const char *name, struct error *err);
/* Adds what no box sees of any agent: its logins and histories on the host, and its keys' variables. */
void agents_hidden(const struct agents *agents, struct strv *paths, struct strv *variables);
void agents_free(struct agents *agents);

/* What is asked of an agent, in the same way for all of them. */
struct agent_turn {
	const char *prompt; /* may be NULL with `interface` */
	const char *model; /* or NULL */
	const char *conversation; /* as it reported it, or from agent_copy_conversation; or NULL */
	bool continues; /* the box has had a turn, which matters to an agent that names no conversation */
	bool interface; /* its own, on a terminal; otherwise it does one turn and ends */
};

/* Fails, with the key to add, if the agent's section does not say how to do that. */
int agent_check_turn(const struct agent *agent, const struct agent_turn *turn, struct error *err);
/* Whether its interface reports the end of a turn, and the start. A turn without one always reports its end.
 */
bool agent_reports(const struct agent *agent);
bool agent_reports_start(const struct agent *agent);
/* Whether its interface says when it first waits for a message. */
bool agent_reports_ready(const struct agent *agent);
/* Whether an id that a box has reported is fit for a command line and a file's name. */
bool agent_is_conversation(const char *id);
/* For a fork: a conversation that is like `id` as it is now, and goes its own way. The caller frees it. */
char *agent_copy_conversation(const struct agent *agent, const char *box_home, const char *project,
			      const char *id, struct error *err);

struct agent_request {
	const struct agent *agent;
	const struct options *options;
	const char *box_home;
	const char *project;
	const char *box; /* its name; NULL in a jail */
	const struct strv *passed; /* the variables that the user passes in, as NAME=VALUE */
	const struct strv *args; /* the user's arguments for the agent */
	const struct agent_turn *turn; /* NULL: `args` alone say what it does, and it reports nothing */
	bool joins; /* a live box that was started without this agent, and so without its mounts */
	bool runs; /* the command is the agent itself, so the user is told how it logs in */
};

/* What an agent adds to a sandbox and its command. Starts as { 0 }. */
struct agent_plan {
	struct strv argv;
	struct strv env; /* changes, for before the user's own */
	struct strv broker_env; /* and for after them */
	struct sandbox_bind *binds;
	size_t bind_count;
	struct sandbox_file *files;
	size_t file_count;
	struct net_route *routes;
	size_t route_count;
};
#define cleanup_agent_plan CLEANUP(agent_plan_free)

/* Also gives `net` the agent's hosts and routes, which it borrows from the agent and the plan. */
int agent_plan_run(const struct agent_request *request, struct net_config *net, struct agent_plan *plan,
		   struct error *err);
/* The plan for `box login`, with `capture` as the directory in which the agent saves its login. */
int agent_plan_login(const struct agent_request *request, const char *capture, struct agent_plan *plan,
		     struct error *err);
/* Makes the login that the agent saved in `capture` the one that all boxes share. */
int agent_keep_login(const struct agent_request *request, const char *capture, struct error *err);
void agent_plan_free(struct agent_plan *plan);

/* Empties every refresh token in a login, and the fields named in `withhold`, at any depth. */
void agent_strip_login(json_t *login, const struct strv *withhold);
/* When the first of a login's access tokens expires, as a Unix time; 0 if it does not say. */
int64_t agent_login_expiry(json_t *login);

/* Adds the absolute paths of the login, settings and hooks that box itself writes in the agent's home. */
void agent_placed_files(const struct agent *agent, const struct options *options, struct strv *paths);
