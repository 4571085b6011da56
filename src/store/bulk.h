/*
 * The contents of large landings. To put them in box.db would be to write them three times: to its log, to
 * itself and to the box's copy. So each box whose rows name them has them in a file of its own, and no other.
 */
#pragma once

#include "box/ledger.h"
#include "db.h"

/* What a transaction may need to store, and how to get it. */
struct offers {
	struct offer {
		struct oid id;
		content_reader *read;
		void *context;
	} * items;
	size_t count;
};

/* Stores those of the `named` that are on offer. `kept` gets all that the file then has. Both are sorted. */
int bulk_take_offers(const char *home, const char *dir, const struct offers *offers, const struct strv *named,
		     struct strv *kept, struct error *err);
/*
 * Stores those of the `ids` that other boxes have, or a file that was set aside as damaged. A box that has no
 * record yet is not to be made without them, so that one fails if the disk has, and some are missing.
 */
int bulk_take_from_others(const char *home, const char *dir, const struct strv *ids, struct error *err);
/* Appends a content from any box's file, or returns 0. `last` stays open on that file, and is tried first. */
int bulk_get(struct db *last, const char *id, struct buf *out, struct error *err);
