#include "box/ops/keep_picks.h"

#include "box/fs.h"
#include "box/show.h"
#include "shared.h"

static int print_pick(const struct change_set *set, const struct pick *pick, enum pick_way way, FILE *stream,
		      struct error *err)
{
	bool forward = way == PICK_FORWARD;
	struct file_diff diff = { .old_path = forward && pick->old_path ? pick->old_path : pick->path,
				  .new_path = pick_target(pick, way),
				  .before = forward ? pick->before : pick->after };

	if (pick_version(set->objects, pick, way, &diff.after, err) < 0)
		return -1;
	if (version_equal(&diff.before, &diff.after) && file_diff_is_edit(&diff))
		return 0;
	return show_patch(&(struct output){ .stream = stream, .dir = set->place }, set->objects, &diff,
			  &(struct line_counts){ 0 }, err);
}

static int print_picks(const struct picks *picks, enum pick_way way, struct buf *patch, struct error *err)
{
	FILE *stream = open_memstream(&patch->data, &patch->length);
	int status = 0;

	if (!stream)
		return error_sys(err, "cannot make the patch");
	array_each (set, picks->shown->items, picks->shown->count)
		array_each (pick, picks->items, picks->count)
			if (status == 0 && str_equal(pick->root, set->project))
				status = print_pick(set, pick, way, stream, err);
	return fclose(stream) != 0 && status == 0 ? error_sys(err, "cannot make the patch") : status;
}

char *op_keep_picks(struct session *session, const struct picks *picks, enum pick_way way, struct error *err)
{
	cleanup_box struct box *box = NULL;
	cleanup_buf struct buf patch = { 0 };
	char id[ID_SIZE];

	if (session_load_box(session, picks->shown->items->box, &box, err) < 0 ||
	    print_picks(picks, way, &patch, err) < 0)
		return NULL;
	store_new_id(id);
	cleanup_free char *path = xformat("%s/chosen-%.8s.patch", box->dir, id);

	return fs_save_file(path, buf_text(&patch), patch.length, 0600, err) < 0 ? NULL : mem_take(&path);
}
