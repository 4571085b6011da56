/* Dpkg's status file. */
#pragma once

#include "box/system.h"

struct package {
	char *key; /* NAME:ARCHITECTURE */
	char *version; /* NULL unless it is installed */
	bool is_settled; /* dpkg is not in the middle of it */
	char *text; /* its paragraph, without the last newline */
};

/* Sorted by key. */
struct packages {
	struct package *items;
	size_t count;
};
#define cleanup_packages CLEANUP(packages_free)

void packages_parse(const char *text, struct packages *packages);
void packages_free(struct packages *packages);
void packages_differ(const struct packages *before, const struct packages *after,
		     struct package_changes *changes);
