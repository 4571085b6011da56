/* What a box may touch, from the command line and the config file; and the user's lifecycle hooks. */
#pragma once

#include "box/text.h"

enum home_mode {
	HOME_OVERLAY,
	HOME_EMPTY
};
enum net_mode {
	NET_PUBLIC,
	NET_ALLOW,
	NET_OFF,
	NET_HOST
};
enum untracked_mode {
	UNTRACKED_ASK,
	UNTRACKED_LAND,
	UNTRACKED_HOLD
};

/* Starts as { 0 }, the defaults. Paths are absolute. What one option implies for another is filled in. */
struct options {
	char *agent;
	enum home_mode home;
	enum net_mode net;
	enum untracked_mode untracked;
	bool strict, audit;
	struct strv ro, rw, hide, show, skip;
	struct strv env; /* NAME=VALUE, or a bare NAME to be read at each run */
	struct strv allow, deny, publish, host_port;
	struct strv settings; /* what was asked for, as KEY=VALUE: this is what is stored */
};
#define cleanup_options CLEANUP(options_free)

bool options_is_key(const char *key);
/* `value` is NULL for a flag. A relative path starts at `base`, or if that is NULL at the current directory.
 */
int options_set(struct options *options, const char *key, const char *value, const char *base,
		struct error *err);
/* Takes back one value of a list. */
void options_unset(struct options *options, const char *key, const char *value);
/* Applies a stored KEY=VALUE, without looking at the file system. */
int options_restore(struct options *options, const char *setting, struct error *err);
const char *options_net_name(enum net_mode mode);
void options_free(struct options *options);

/* Applies the config file's [box] section, then the project's own. An absent file is no error. */
int config_load(const char *project, struct options *options, struct error *err);

struct hook_subject {
	const char *name, *id, *project;
};

bool hook_exists(const char *hook);
/* Runs it if it exists, with `input` (or NULL) on standard input. The caller must hold no lock. */
int hook_run(const char *hook, const struct hook_subject *box, const struct buf *input, struct error *err);
