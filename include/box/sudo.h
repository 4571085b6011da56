/* Becoming root in a --root box. */
#pragma once

#include "box/text.h"

#define SUDO_PROGRAM "/run/box/sudo"
/* Not one of sudo's own: the command stays the user's, but no file's mode or owner stops it. */
#define SUDO_PAST_MODES "--past-modes"
/*
 * User namespaces, named from 1. The first is nested in that of the commands and each other in the one
 * before, and all have the same ids. The user owns them, and so gains every capability in one by entering it.
 */
#define SUDO_NAMESPACES "/run/box/root"
#define SUDO_DEEPEST 3

/*
 * Gains every capability over the box's ids, and none over its mounts or its network. The ids of the process
 * stay. It must have one thread.
 */
int sudo_enter(struct error *err);

/* A command line of sudo's. Its strings are borrowed. */
struct sudo_request {
	enum sudo_action {
		SUDO_RUN,
		SUDO_EDIT,
		SUDO_NOTHING, /* there is no password to check or to forget */
		SUDO_LIST,
		SUDO_HELP,
		SUDO_VERSION,
	} action;
	const char *user, *group, *dir;
	bool login, shell, background, set_home, keep_groups, keep_environment, past_modes;
	struct strv kept; /* the names after --preserve-env= */
	struct strv settings; /* NAME=VALUE */
	struct strv command;
};
#define cleanup_sudo_request CLEANUP(sudo_request_free)

int sudo_parse(int argc, char **argv, struct sudo_request *request, struct error *err);
void sudo_request_free(struct sudo_request *request);
/* Becomes the command. Returns 0 if that runs in the background. */
int sudo_run(const struct sudo_request *request, struct error *err);
