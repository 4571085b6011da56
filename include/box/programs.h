/* The rules for programs, --deny-exec and --allow-exec, as the host sees them. */
#pragma once

#include "box/config.h"

/* Where a box has sshd's preloaded part. --allow-exec lets it be loaded if it is mounted there read-only. */
#define PROGRAMS_SSHD_PRELOAD "/run/box/ssh/box-sshd.so"

/* Whether this kernel can enforce --allow-exec; if not, why and the fix. --deny-exec needs only mounts. */
int programs_probe(struct error *err);
/* Refuses rules that cannot be enforced, and warns of those that may not do what was meant. */
int programs_check(const struct options *options, struct error *err);
/* Adds the host's files that a value of --deny-exec stands for. False if they have names that it missed. */
bool programs_find(const struct options *options, const char *program, struct strv *files);

int64_t programs_log_mark(const char *log_dir);
/* Tells of the refusals since the mark, and how to lift them. `box` is NULL for a jail. */
void programs_report_refused(const char *log_dir, int64_t mark, const char *box);
