/* What loose objects and packs share. */
#pragma once

#include "box/objects.h"

int add_deflated(struct buf *out, const struct buf *plain, struct error *err);
/* Appends the bytes of an object that has to be private. */
int get_private(struct objects *objects, const struct oid *id, struct buf *out, struct error *err);
