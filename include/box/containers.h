/*
 * Containers in a box with --root. They are those of the user's own rootless podman, which runs with the
 * box's rights and no more. This module gives it settings that suit a box, and the names by which Docker is
 * known.
 */
#pragma once

#include "box/text.h"

/* Paths in a box. Podman 4 hides /var/lib from itself while it sets up a network, so storage is not there. */
#define CONTAINERS_STORAGE "/var/containers"
/* In that. */
#define CONTAINERS_VOLUMES "storage/volumes"
#define CONTAINERS_DIR "/run/box/containers"
#define CONTAINERS_PROGRAM CONTAINERS_DIR "/box-containers"
#define CONTAINERS_BIN "/run/box/bin"
/* Where sudo and login shells find the commands, as they set PATH anew. */
#define CONTAINERS_SYSTEM_BIN "/usr/local/bin"
#define CONTAINERS_TUNNEL "/dev/net/tun"

/* The names of the links in CONTAINERS_BIN to CONTAINERS_PROGRAM, and then NULL. */
extern const char *const containers_commands[];

/* Files that a box gets, and then one with no path. */
extern const struct containers_file {
	const char *path, *text;
} containers_files[];

/* Adds the changes to a command's environment that lead Docker's and podman's clients to the box's podman. */
void containers_environment(struct strv *changes);

/* Whether this host can have containers in a box, given that it can have --root; if not, what it lacks. */
int containers_probe(struct error *err);

/*
 * In a command that is confined and about to start. Unless an earlier one has, opens the socket of Docker's
 * API, and leaves a process that starts podman's service when a client comes.
 */
int containers_listen(struct error *err);

/* All of box-containers, which acts by the name that it is called by. Returns its status, or -1. */
int containers_main(char **argv, struct error *err);
