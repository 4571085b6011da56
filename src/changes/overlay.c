
#include "overlay.h"
#include "box/walk.h"

bool overlay_is_in_new_dir(const struct overlay *overlay, const char *path, struct buf *last_new)
{
	struct stat st;

	if (last_new->length && path_below(path, last_new->data))
		return true;
	cleanup_free char *dir = path_dir(path);

	if (stack_find(overlay->lower, dir, &st) >= 0)
		return false;
	buf_clear(last_new);
	buf_puts(last_new, dir);
	return true;
}

static int add_lower_files(const struct overlay *overlay, const char *dir, struct strv *paths,
			   struct error *err)
{
	cleanup_walk struct walk walk = stack_walk(dir, 0);

	while (walk_next(&walk)) {
		if (stack_find(overlay->lower, walk.path, &walk.st) < 0)
			continue;
		if (!S_ISDIR(walk.st.st_mode))
			strv_add(paths, walk.path);
		else if (!overlay->prune(walk.path) && stack_enter(overlay->lower, &walk) < 0)
			return error_sys(err, "cannot read %s in the snapshot", walk.path);
	}
	return 0;
}

int overlay_candidates(const struct overlay *overlay, struct strv *paths, struct error *err)
{
	cleanup_buf struct buf last_new = { 0 };

	if (overlay->upper->covered && add_lower_files(overlay, "", paths, err) < 0)
		return -1;
	array_each (entry, overlay->upper->entries, overlay->upper->count) {
		bool merged = S_ISDIR(entry->mode) && !entry->opaque;
		struct stat st;

		if (overlay->only && !path_below(entry->path, overlay->only) &&
		    !path_below(overlay->only, entry->path))
			continue;
		if (!S_ISDIR(entry->mode) || entry->too_deep)
			strv_add(paths, entry->path);
		if (overlay_is_in_new_dir(overlay, entry->path, &last_new) ||
		    upper_covers(overlay->upper, entry->path) ||
		    stack_find(overlay->lower, entry->path, &st) < 0)
			continue;
		if (!S_ISDIR(st.st_mode))
			strv_add(paths, entry->path);
		else if (!merged && !entry->too_deep && add_lower_files(overlay, entry->path, paths, err) < 0)
			return -1;
	}
	return 0;
}

struct stat overlay_lower_stat(const struct stack *lower, const char *path)
{
	struct stat st;

	return stack_find(lower, path, &st) < 0 ? (struct stat){ 0 } : st;
}

struct stat overlay_stat(const struct overlay *overlay, const char *path)
{
	const struct upper_entry *entry = upper_find(overlay->upper, path);

	if (entry)
		return (struct stat){ .st_mode = entry->whiteout ? 0 : entry->mode,
				      .st_size = (off_t)entry->size };
	return upper_covers(overlay->upper, path) ? (struct stat){ 0 }
						  : overlay_lower_stat(overlay->lower, path);
}

unsigned overlay_file_mode(const struct stat *st)
{
	return S_ISDIR(st->st_mode) ? 0 : version_mode_of(st->st_mode);
}
