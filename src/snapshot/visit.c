/* Goes through a snapshot by its manifests, without touching its files. */
#include "layer.h"

static bool visit_entry(const struct entry *entry, snapshot_visitor *visit, void *context)
{
	const struct stamp *stamp = &entry->stamp;
	const struct stat st = {
		.st_mode = stamp->mode,
		.st_size = stamp->flags & ENTRY_RACY ? -1 : stamp->size,
		.st_mtim.tv_sec = (time_t)(stamp->mtime / SECOND),
	};

	return stamp->mode && stamp->size >= 0 && visit(context, entry->path, &st) && S_ISDIR(stamp->mode);
}

int snapshot_visit(const char *base_dir, const char *delta_dir, snapshot_visitor *visit, void *context,
		   struct error *err)
{
	cleanup_listing struct listing base = { 0 }, delta = { 0 };

	if (manifest_read(base_dir, &base, err) < 0 ||
	    (*delta_dir && manifest_read(delta_dir, &delta, err) < 0))
		return -1;
	for (size_t low = 0, top = 0; low < base.count || top < delta.count;) {
		int order = low == base.count ? 1
			    : top == delta.count
				    ? -1
				    : entry_order(base.entries[low].path, delta.entries[top].path);
		bool enters =
			visit_entry(order < 0 ? &base.entries[low] : &delta.entries[top], visit, context);

		if (order <= 0)
			low = enters ? low + 1
				     : (size_t)(listing_skip(&base, &base.entries[low]) - base.entries);
		if (order >= 0)
			top = enters ? top + 1
				     : (size_t)(listing_skip(&delta, &delta.entries[top]) - delta.entries);
	}
	return 0;
}
