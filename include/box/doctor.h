/* Tries each protection from inside a real sandbox, against canaries, with a control outside. */
#pragma once

#include "box/store.h"

enum doctor_verdict {
	DOCTOR_OK, /* it worked outside, and not inside */
	DOCTOR_FAILED, /* it worked inside */
	DOCTOR_OPEN, /* it worked inside, as the box's options ask */
	DOCTOR_UNTESTED, /* it did not work outside either */
};

struct doctor_check {
	const char *name, *attempt;
	enum doctor_verdict verdict;
	const char *note; /* or NULL */
};

struct doctor_feature {
	const char *name, *title;
	bool available;
	struct error lack; /* if it is not: why, and how to get it */
};

struct doctor_report {
	struct doctor_check *checks;
	size_t count;
	struct strv texts; /* the attempts that name a program */
	struct doctor_feature *features;
	size_t feature_count;
};

/* Fails, with the cause and the fix, if this host cannot run a box. `roots` are those of the box, if any. */
int doctor_examine(struct store *store, const struct options *options, const struct strv *roots,
		   struct doctor_report *report, struct error *err);
/* Adds what this machine can have besides the protections. */
void doctor_find_features(struct doctor_report *report);
size_t doctor_count(const struct doctor_report *report, enum doctor_verdict verdict);
void doctor_report_free(struct doctor_report *report);

/* For box-probe: makes one attempt, and returns whether it worked. */
bool doctor_attempt(const char *act, const char *target);
