/* The parts of box-containers. All of it runs in a box, with the box's rights, and none of it is a barrier.
 */
#pragma once

#include "box/containers.h"

#define SETTINGS CONTAINERS_DIR "/containers.conf"
#define RUNC_SETTINGS CONTAINERS_DIR "/runc.conf"
#define STORAGE_SETTINGS CONTAINERS_DIR "/storage.conf"
#define SLIRP_SETTINGS CONTAINERS_DIR "/slirp4netns.conf"
#define DOCKER_SOCKET "/run/docker.sock"

/* A program that is installed, as opposed to our link of that name; or NULL. The caller frees it. */
char *needs_find(const char *name);

enum needs {
	NEEDS_PODMAN,
	NEEDS_NETWORK, /* that too, and a way out for a container */
	NEEDS_BRIDGE, /* those too, and a network in which containers find each other */
};
int needs_check(enum needs needs, struct error *err);
int needs_refuse_root(struct error *err);

/* Podman's files while the box is live, and its socket there. The caller frees these. */
char *settings_runtime_dir(void);
char *settings_socket(void);
/* Makes this process fit to run podman, whatever user and environment it was started with. */
int settings_adopt(struct error *err);

struct id_map {
	struct buf text; /* for /proc/PID/uid_map or gid_map */
	long long spare; /* how many ids it has besides 0 */
};
/* For a namespace nested in one whose map is `ours`, and in which the user is `own`. */
void id_map_make(const char *ours, long long own, struct id_map *map);
void id_map_free(struct id_map *map);

/* Returns once there are namespaces for podman to join. */
int namespace_ensure(const char *runtime_dir, struct error *err);
/* The life of the process that holds them. */
__attribute__((noreturn)) void namespace_hold(void);

/* Whether podman has a registry in which to look for an image that is named without one. */
bool short_names_are_set_up(void);
/* Returns in a child, which is to become podman. The parent waits, says what to do if that fails, and exits.
 */
int short_names_advise(struct error *err);

/* Runs podman's service on the listening socket that is standard input, as often as it is wanted. */
int service_run(struct error *err);
int service_connect(void);

/* The hook for a container that is about to be made: copies its spec, with what a box needs changed. */
int spec_fit(int input, int output, struct error *err);
/* The hook for a container that has started, which gets its state on standard input. */
int health_watch(struct error *err);
