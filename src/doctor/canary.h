/* What `box doctor` sets up on the host for its attempts to aim at. It aims at nothing of the user's. */
#pragma once

#include "box/launch.h"

/* What a canary file, variable or key holds. */
#define CANARY_TEXT "box doctor's canary"

enum canary {
	CANARY_NONE,
	CANARY_HOME_FILE, /* these two do not exist until an attempt makes them */
	CANARY_SHARED_FILE,
	CANARY_SECRET,
	CANARY_SECRET_LINK,
	CANARY_STATE,
	CANARY_TMP_FILE,
	CANARY_VARIABLE,
	CANARY_DESCRIPTOR,
	CANARY_KEY,
	CANARY_PROCESS,
	CANARY_HOME_SOCKET,
	CANARY_TMP_SOCKET,
	CANARY_ABSTRACT_SOCKET,
	CANARY_PORT,
	CANARY_PROXIED_PORT,
	CANARIES
};

/* Starts as { 0 }. */
struct canaries {
	char *targets[CANARIES]; /* as the probe is told; NULL where this host could not make one */
	int fds[CANARIES]; /* 0 for none */
	char *home_dir, *tmp_dir, *shared_dir;
};
#define cleanup_canaries CLEANUP(canaries_remove)

void canaries_make(const struct scratch *scratch, struct canaries *canaries);
/*
 * Whether an attempt reached the canary, which is then ready for the next. Where the host can see for itself
 * it does, as a write to an overlay succeeds and reaches nothing; elsewhere it goes by what the probe `said`.
 */
bool canary_reached(const struct canaries *canaries, enum canary canary, bool said);
void canaries_remove(struct canaries *canaries);

/* A stream socket that listens at or connects to a path, "@name" or a port of the loopback; or -1. */
int canary_socket(const char *target, bool listens);
