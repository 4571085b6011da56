/* The parts of an agent's plan. */
#pragma once

#include "box/agent.h"

/* The only word of a key that takes one, or NULL. */
const char *agent_word(const struct strv *key);
/* A path of the agent's, with ~ and ${NAME:-DEFAULT} expanded. A relative one starts at its state. */
char *agent_path(const struct agent *agent, const char *written);
/* Where that path is in the box; NULL if the user shares it, so that writing there would reach the host. */
char *agent_box_path(const struct agent_request *request, const char *written);
/* Where the host keeps one of its `history` directories for a project. */
char *agent_history_dir(const struct agent *agent, const char *box_home, const char *project,
			const char *written);
/* Adds its present logins and histories to `hide`, by paths that no longer depend on its other keys. */
void agent_keep_hidden(struct agent *agent);
/* Of the lines of comment that Copilot CLI puts before its JSON. */
size_t agent_heading_length(const char *text);
/* The JSON object in one of the host's files, or NULL. */
json_t *agent_read_json(const char *path);
void agent_dump_json(const json_t *value, struct buf *out);
/* `text` with `value` in place of each `mark`. */
char *agent_fill_in(const char *text, const char *mark, const char *value);

void agent_add_bind(struct agent_plan *plan, const char *source, const char *target, bool writable);
void agent_add_file(struct agent_plan *plan, const char *path, const json_t *content, bool only_if_absent);
/* Takes the route's strings, and makes its name unique. Returns as net_broker_url does. */
char *agent_add_route(const struct agent_request *request, struct net_route route, struct net_config *net,
		      struct agent_plan *plan);
/* Adds an `env` key's values: a bare NAME is passed on from the host, and a leading ~ is expanded. */
void agent_add_variables(struct agent_plan *plan, const struct strv *variables);

#define MARK_PROMPT "{prompt}"
#define MARK_MODEL "{model}"
#define MARK_CONVERSATION "{conversation}"
#define MARK_NOTE "{note}"
#define MARK_PROJECT "\"{project}\""
#define MARK_ARGS "{args}"
/* Whether `mark` is in any of the words. */
bool agent_words_have(const struct strv *words, const char *mark);
/*
 * The arguments for request->turn, with the user's. Those up to the last option go in `head`, and the rest,
 * which nothing may take for options, in `tail`.
 */
void agent_add_turn(const struct agent_request *request, struct agent_plan *plan, struct strv *head,
		    struct strv *tail);
/* A random UUID. */
char *agent_new_id(void);

/* Of a fork's conversation that the agent has yet to copy: the fork's time in milliseconds. Otherwise NULL.
 */
const char *agent_forked_at(const char *conversation);
/* The agent's own id in a conversation, or NULL for NULL. */
char *agent_conversation_id(const char *conversation);

/* What the agent is told of where it is. */
char *agent_note(const struct agent_request *request);
/* Adds the files and variables of its hooks. It comes last, as it adds to what the variables hold by then. */
void agent_add_hooks(const struct agent_request *request, const char *note, struct agent_plan *plan);
/* Where a `hook-file` goes; NULL if that is outside the box's own home and /run/box/agent. */
char *agent_hook_path(const struct agent_request *request, const char *written);

/* Shows the program that plan->argv names in a box that would not see where it is installed. */
void agent_add_install(const struct agent_request *request, struct agent_plan *plan);
enum api_way {
	API_NO_KEY,
	API_KEY,
	API_OTHER_WAY, /* its settings choose neither a key that is at hand nor the login */
};
/*
 * Gives the agent its keys, and ends plan->argv with the user's arguments. `options` go among those, with the
 * ones that lead to the broker. Returns an api_way, or -1.
 */
int agent_add_api(const struct agent_request *request, const struct strv *options, struct net_config *net,
		  struct agent_plan *plan, struct error *err);
/* Gives the box the shared login, or else lends it the host's. Returns whether it has one. */
bool agent_add_login(const struct agent_request *request, bool announce, struct net_config *net,
		     struct agent_plan *plan);
/* Whether agent_add_login would find an access token. */
bool agent_has_token(const struct agent_request *request);
