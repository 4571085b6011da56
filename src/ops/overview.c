#include "box/ops/overview.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "apply_job.h"
#include "box/fingerprint.h"
#include "box/fs.h"
#include "box/proc.h"
#include "shared.h"
#include "summary.h"

/* However much a box has written, to watch it takes no more than one part in so many of the time. */
#define WALK_SHARE 20

static void mix(uint64_t *stamp, uint64_t value)
{
	*stamp = (*stamp ^ value) * 0x9e3779b97f4a7c15ULL;
	*stamp ^= *stamp >> 32;
}

/* What cannot be read counts as unchanged. Returns false if there may be such a thing. */
static bool mix_tree(uint64_t *stamp, const char *dir, const char *name, unsigned deepest)
{
	cleanup_fingerprint struct fingerprint print = { .without_dir_times = true };

	fingerprint_add_tree(&print, dir, name, deepest);
	bool is_sure = !print.unsure;

	print.unsure = false;
	cleanup_free char *key = fingerprint_key(&print);

	mix(stamp, str_hash(key));
	return is_sure;
}

static bool mix_uppers(uint64_t *stamp, const struct box *box)
{
	cleanup_strv struct strv uppers = { 0 };
	bool is_sure = true;

	*stamp = str_hash(box->state.id);
	workspace_uppers(box, &uppers);
	strv_each (upper, &uppers)
		is_sure &= mix_tree(stamp, *upper, "", LIMIT_DEPTH);
	return is_sure;
}

static int answer_stamp(void *box, struct buf *out, struct error *err)
{
	uint64_t stamp;

	(void)err;
	mix_uppers(&stamp, box);
	buf_add(out, &stamp, sizeof(stamp));
	return 0;
}

/* The root of a box can work in a directory that is closed to the user. */
static uint64_t stamp_files(const struct box *box)
{
	cleanup_buf struct buf answer = { 0 };
	uint64_t stamp;

	if (!mix_uppers(&stamp, box) && fs_exists_in(box->dir, MARK_SUBIDS) &&
	    proc_call_as_owner(answer_stamp, (void *)box, &answer, &(struct error){ 0 }) == 0)
		memcpy(&stamp, answer.data, sizeof(stamp));
	return stamp;
}

/* Where a project's HEAD is, by the files in which git might keep that. */
static void mix_head(uint64_t *stamp, const struct root *root)
{
	cleanup_free char *path = path_join(root->git_dir, "HEAD");
	cleanup_buf struct buf head = { 0 };

	fs_read_file(AT_FDCWD, path, &head, &(struct error){ 0 });
	buf_chomp(&head);
	mix(stamp, str_hash(buf_text(&head)));
	if (str_starts(buf_text(&head), "ref: refs/"))
		mix_tree(stamp, root->common_dir, head.data + strlen("ref: "), 0);
	mix_tree(stamp, root->common_dir, "packed-refs", 0);
	mix_tree(stamp, root->common_dir, "reftable/tables.list", 0);
}

static uint64_t stamp_all(struct store *store, const struct box *box, uint64_t files)
{
	cleanup_free char *landed = apply_stamp(store, &box->state, &(struct error){ 0 });
	uint64_t stamp = files;

	mix(&stamp, str_hash(landed ? landed : ""));
	strv_each (path, &box->options.hide)
		mix(&stamp, str_hash(*path));
	state_each_root (root, &box->state) {
		/* A landing is on record before its files are written, and what is counted meanwhile does not
		 * last. */
		mix(&stamp, ledger_is_settling(store, root->id));
		if (root->git_dir)
			mix_head(&stamp, root);
	}
	return stamp;
}

/* Whatever writes to an idle box starts it, adds to its log or gives it another state. */
static void refresh(struct store *store, struct overview_box *one)
{
	const struct box *box = one->summary.box;
	int64_t start = proc_now_ms();

	one->log_stamp = 0;
	mix_tree(&one->log_stamp, box->dir, "log", 0);
	uint64_t signs = one->log_stamp ^ str_hash(box->state.id) ^ box->state.root_count;

	mix_tree(&signs, box->dir, "run", 0);
	mix(&signs, one->summary.live);
	if (one->summary.live ? start >= one->next_walk : signs != one->signs) {
		one->files = stamp_files(box);
		one->signs = signs;
		one->next_walk = start + WALK_SHARE * (proc_now_ms() - start);
	}
	one->stamp = stamp_all(store, box, one->files);
}

static int compare_name(const void *name, const void *one)
{
	return strcmp(name, ((const struct overview_box *)one)->summary.box->name);
}

int op_overview(struct session *session, struct overview *overview, struct error *err)
{
	cleanup_overview struct overview earlier = *overview;
	cleanup_strv struct strv names = { 0 };

	*overview = (struct overview){ 0 };
	if (session_need_store(session, err) < 0 || store_box_names(session->store, NULL, &names, err) < 0)
		return -1;
	strv_each (name, &names) {
		cleanup_box struct box *box = NULL;

		if (session_load_box(session, *name, &box, err) < 0) {
			if (err->code == ENOENT || err->code == ESTALE)
				continue;
			return -1;
		}
		struct overview_box *one = array_push(overview->boxes, overview->count);
		const struct overview_box *known =
			array_find(*name, earlier.boxes, earlier.count, sizeof(*known), compare_name);

		if (known && str_equal(known->summary.box->id, box->id))
			*one = *known;
		one->summary = box_summarize(&box, NULL);
		refresh(session->store, one);
	}
	return 0;
}

void overview_free(struct overview *overview)
{
	array_each (one, overview->boxes, overview->count)
		box_summary_free(&one->summary);
	free(overview->boxes);
}

int op_look_up(struct session *session, const char *name, struct box **box, uint64_t *stamp,
	       struct error *err)
{
	if (session_load_box(session, name, box, err) < 0)
		return -1;
	if (stamp)
		*stamp = stamp_all(session->store, *box, stamp_files(*box));
	return 0;
}

int op_check_unpublished(struct session *session, uint16_t port, struct error *err)
{
	cleanup_strv struct strv names = { 0 };

	if (session_need_store(session, err) < 0 || store_box_names(session->store, NULL, &names, err) < 0)
		return -1;
	strv_each (name, &names) {
		cleanup_box struct box *box = NULL;

		if (session_load_box(session, *name, &box, &(struct error){ 0 }) < 0)
			continue;
		/* Both forms start with the host's port. */
		strv_each (map, &box->options.publish) {
			if (strtol(*map, NULL, 10) != port)
				continue;
			error_set(
				err,
				"'%s' publishes port %u, and a page of its own may have left code there in your browser",
				box->name, port);
			return error_hint(
				err,
				"Choose a port that no box has used, or leave out --port for any free one.");
		}
	}
	return 0;
}
