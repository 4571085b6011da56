/* Marks the changes that land and deserve a second look. */
#include <string.h>

#include "box/json.h"
#include "box/verdict.h"

static json_t *parse_package(const struct buf *content)
{
	size_t mark = str_starts(buf_text(content), "\xef\xbb\xbf") ? 3 : 0;

	if (!content->length)
		return json_object();
	return json_loadb(content->data + mark, content->length - mark,
			  JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);
}

/* What cannot be parsed here may still be parsed by npm. */
static bool scripts_changed(const struct buf *before, const struct buf *after)
{
	cleanup_json json_t *old = parse_package(before), *now = parse_package(after);
	const json_t *scripts = json_object_get(now, "scripts");

	return !now || (scripts && !json_equal(json_object_get(old, "scripts"), scripts));
}

/* Flags are listed in the order in which they are raised. */
static void raise_flag(struct change *change, const char *key, const char *text, size_t length)
{
	*array_push(change->flags, change->flag_count) =
		(struct flag){ key, xstrdup(text), length ? length : strlen(change->path) };
}

/* `first_in_top` says that no change before it in its top-level directory lands a file. */
static int flag_content(const struct change_set *set, const struct host_code *host_code,
			struct change *change, bool first_in_top, struct error *err)
{
	const struct version *old = change->pair ? &change->pair->before : &change->before;
	const char *autorun = autorun_reason(change->path);
	cleanup_buf struct buf before = { 0 }, after = { 0 }, name = { 0 }, nothing = { 0 };
	bool is_package = str_equal(path_base(change->path), "package.json");

	if ((is_package || !change->is_all_visible) &&
	    version_read_text(set->objects, &change->after, change->encoding, &after, err) < 0)
		return -1;
	bool has_invisibles = !content_is_binary(&after) && content_has_new_invisibles(&nothing, &after);

	if ((is_package || has_invisibles) &&
	    version_read_text(set->objects, old, change->encoding, &before, err) < 0)
		return -1;
	buf_printf(&name, "/%s", change->before.mode ? "" : change->path);
	if (!autorun)
		autorun = host_code_reason(host_code, change->path);
	if (autorun)
		raise_flag(change, "autorun", autorun, 0);
	if (is_package && scripts_changed(change->pair ? &nothing : &before, &after))
		raise_flag(change, "scripts", "scripts changed: npm runs them", 0);
	if (change->after.mode == GIT_FILEMODE_BLOB_EXECUTABLE && old->mode != GIT_FILEMODE_BLOB_EXECUTABLE)
		raise_flag(change, "executable", "newly executable", 0);
	if (first_in_top && facts_have(&change->facts, FACT_NEW_TOP_DIR))
		raise_flag(change, "new-top-level-dir", "new top-level directory",
			   change->facts.dir[FACT_NEW_TOP_DIR] + 1U);
	if (content_has_new_invisibles(&nothing, &name) ||
	    (has_invisibles && content_has_new_invisibles(&before, &after)))
		raise_flag(change, "invisible-characters", "invisible or bidirectional characters", 0);
	return 0;
}

int flags_raise(struct change_set *set, const struct host_code *host_code, struct error *err)
{
	cleanup_strv struct strv with_held = { 0 };
	const char *last = "";

	array_each (change, set->changes, set->count)
		if (!change->gone && change->rule && !change->rule->is_cache && !change->before.mode)
			strv_add_owned(&with_held, path_dir(change->path));
	strv_sort(&with_held);
	array_each (change, set->changes, set->count) {
		change_clear_flags(change);
		if (!change_lands(change))
			continue;
		cleanup_free char *dir = path_dir(change->path);

		if (change->after.mode) {
			bool first_in_top = strncmp(last, change->path, strcspn(change->path, "/") + 1) != 0;

			if (flag_content(set, host_code, change, first_in_top, err) < 0)
				return -1;
			last = change->path;
		} else if (change->stays_on_disk) {
			raise_flag(change, "stays-on-disk", "only untracked: the file stays on disk", 0);
		} else if (!change->pair && strv_has_sorted(&with_held, dir)) {
			raise_flag(change, "deleted-beside-held",
				   "deleted, while a new file beside it is held", 0);
		}
		if (change->drops_user)
			raise_flag(change, "drops-your-edit", "changes lines that you had not committed", 0);
	}
	return 0;
}
