/*
 * All that box-init gets of the process that made its namespaces. It arrives as a file on standard input.
 * Whatever is added here stays in init's memory for as long as the box lives, so it must not be a secret.
 */
#pragma once

#include <sys/types.h>

#include "box/config.h"
#include "box/subids.h"

/* Raised when anything here changes: an upgrade may replace box-init while `box` is starting it. */
#define ORDERS_VERSION 3

enum orders_kind {
	ORDERS_SERVE = 1, /* be the init of a box */
	ORDERS_INSPECT = 2, /* become one confined program */
};

/* The descriptors that stay open for it. One that is not needed is -1. */
enum orders_fd {
	FD_CHANNEL = 0, /* to the client */
	FD_ROOT, /* the file system that was built */
	FD_RUN_DIR,
	FD_LIVE,
	FD_SERVER,
	FD_LOGS,
	FD_GATEWAY,
	FD_INPUT,
	FD_OUTPUT,
	FD_CGROUP,
	FD_CGROUP_ENTRANCE,
	FD_CGROUP_EXIT, /* for the founder alone */
	ORDERS_FDS
};

/* The rules for programs. */
struct program_orders {
	struct strv denied,
		denied_as; /* where a forbidden program may be, and for each the value of --deny-exec */
	struct strv work_dirs; /* in these, a forbidden program stays readable */
	struct strv allowed;
};

struct orders {
	/* Every version begins with its number and the channel, so that any other can say that it differs. */
	struct orders_settings {
		int version;
		int fds[ORDERS_FDS];
		enum orders_kind kind;
		bool maybe_in_use, strict;
		bool has_root;
		struct subids ids; /* if it has */
		time_t built_at;
		size_t memory; /* the inspecting program's limit, or 0 */
		struct limits limits;
	} settings;
	int *overlays; /* the live ones, open */
	size_t overlay_count;
	struct buf system_devices; /* of the overlays of its system, as dev_t */
	struct strv sockets; /* with `strict`: the only named ones that stay in reach */
	struct program_orders programs;
	struct strv kept_dirs; /* on the host: where the box's writes go */
	struct strv argv, env; /* of the inspecting program */
	struct buf dir;
};
#define cleanup_orders CLEANUP(orders_free)

void orders_init(struct orders *orders, enum orders_kind kind);
/* As a file in memory, and back. These set errno, to EPROTONOSUPPORT for orders of another version. */
int orders_pack(const struct orders *orders);
int orders_unpack(int file, struct orders *orders);
/* Sets whether the descriptors stay open when a program is executed. */
int orders_keep_open(const struct orders *orders, bool keep);
/* Closes none of the descriptors. */
void orders_free(struct orders *orders);
