/* A scan of each root of a box, with the part of the user's selection that is about it. */
#pragma once

#include "box/ops/review.h"
#include "box/scan.h"

struct root_scan {
	const struct root *root;
	struct scan scan; /* only its set, and that empty, if the root is left out */
	struct selection selection;
	bool may_offer; /* the user is to be offered the untracked files */
	bool said_yes; /* to that offer */
};

/* The project's is first, and a submodule's comes after that of the root around it. It borrows the box. */
struct scans {
	struct root_scan *items;
	size_t count;
};
#define cleanup_scans CLEANUP(scans_close)
/* Those that are not left out. */
#define scans_each(one, scans) \
	array_each (one, (scans)->items, (scans)->count) \
		if ((one)->scan.set.left_out) \
			continue; \
		else

/* Works out each root's selection, and reads nothing yet. */
int scans_choose(struct scans *scans, struct store *store, const struct box *box,
		 const struct selection_request *request, struct error *err);
/* Scans the roots that are chosen, and judges them by their selections. Adds each submodule that those name.
 */
int scans_open(struct scans *scans, struct store *store, struct box *box, struct error *err);
/* The same against another state, NAME or NAME@LABEL, or for NULL against the snapshot. */
int scans_open_against(struct scans *scans, struct store *store, const struct box *box, const char *spec,
		       struct error *err);
/* Scans a box's present as a review with no options would. */
int scans_as_configured(struct scans *scans, struct store *store, const struct box *box, struct error *err);
/* The same with nothing released and the commits loaded, for work that is to go into another box. */
int scans_for_moving(struct scans *scans, struct store *store, const struct box *box, struct error *err);
/* Fails if one is about a root that has no scan. */
int scans_check_picks(const struct scans *scans, const struct picks *picks, struct error *err);
/* Copies that own nothing, and hold until the scans change. The caller frees `items`. */
struct change_sets scans_peek(const struct scans *scans);
/* Moves the change sets out, so that they outlast the scans and the box's lock. */
struct change_sets scans_take(struct scans *scans);
/* If there are several roots, adds to an error which one it is about. Returns -1. */
int scans_blame(const struct scans *scans, const struct root_scan *one, struct error *err);
void scans_close(struct scans *scans);
