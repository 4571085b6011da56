/* Reads the two versions of a change, once each, and judges their bytes. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/threads.h"
#include "parts.h"

/* A larger file is not read if its start shows that it is binary, unless it is to land. */
#define WORTH_A_PEEK (256 << 10)

static bool read_snapshot_link(void *context, const char *path, struct buf *target)
{
	const struct scan *scan = context;
	struct stat st;

	return stack_find(&scan->snapshot, path, &st) >= 0 && S_ISLNK(st.st_mode) &&
	       stack_read(&scan->snapshot, path, PATH_MAX, target) == 0;
}

static bool read_view_link(void *context, const char *path, struct buf *target)
{
	const struct scan *scan = context;
	const struct change *change = scan->set.ref ? change_set_find(&scan->set, path) : NULL;
	struct error ignored;

	if (change)
		return S_ISLNK(change->after.mode) &&
		       version_read(scan->set.objects, &change->after, target, &ignored) == 0;
	if (scan->set.ref)
		return read_snapshot_link(context, path, target);
	if (!S_ISLNK(view_mode(scan, path)))
		return false;
	if (!upper_find(&scan->upper, path))
		return read_snapshot_link(context, path, target);
	return upper_read(&scan->upper, path, PATH_MAX, target, &ignored) == 0;
}

void content_judge(const struct scan *scan, const char *path, unsigned mode, const struct buf *before,
		   const struct buf *after, struct facts *facts)
{
	const char *project = root_path(scan->root);

	if (S_ISLNK(mode)) {
		/* The links on its way may be the box's or, if those do not land, the project's. */
		if (content_is_binary(after) || after->length >= PATH_MAX ||
		    link_leads_out(project, path, buf_text(after), read_view_link, (void *)scan) ||
		    link_leads_out(project, path, buf_text(after), read_snapshot_link, (void *)scan))
			facts_add(facts, FACT_LINK_LEADS_OUT, 0);
	} else if (content_is_binary(after)) {
		facts_add(facts, FACT_BINARY, 0);
	} else if (content_has_new_markers(before, after)) {
		facts_add(facts, FACT_CONFLICT_MARKERS, 0);
	}
}

int scan_committed_tree(const struct scan *scan, struct oid *tree, struct error *err)
{
	cleanup_free char *dir = path_join(scan->root->common_dir, "objects");

	if (objects_add_dir(scan->set.objects, dir, err) < 0)
		return -1;
	return tree_of_commit(scan->set.objects, scan->root->head, tree, err);
}

/* Outside a sparse checkout, a tracked file is only in the snapshot's commit. */
static int read_sparse(struct scan *scan, struct change *change, struct buf *content, struct error *err)
{
	struct oid tree;

	if (scan_committed_tree(scan, &tree, err) < 0 ||
	    tree_find(scan->set.objects, &tree, change->path, &change->before, err) < 0)
		return -1;
	if (!version_has_blob(&change->before))
		change->before.mode = 0;
	if (version_read(scan->set.objects, &change->before, content, err) == 0)
		return 0;
	/* A partial clone fetches it now. */
	return git_run(
		&(struct git_call){ .dir = root_path(scan->root),
				    .args = GIT_ARGS("cat-file", "blob", oid_text(&change->before.id).text),
				    .output = content },
		err);
}

static int read_before(struct scan *scan, struct change *change, struct buf *content, struct error *err)
{
	if (change->in_baseline) {
		if (!change->before.mode || objects_is_private(scan->set.objects, &change->before.id))
			return version_read(scan->set.objects, &change->before, content, err);
		return ledger_get_blob(scan->store, &change->before, content, err);
	}
	if (!change->before.mode) {
		bool sparse = tracked_find(&scan->tracked, change->path) == TRACKED_SPARSE;

		return sparse ? read_sparse(scan, change, content, err) : 0;
	}
	if (stack_read(&scan->snapshot, change->path, LIMIT_FILE_SIZE, content) < 0)
		return error_sys(err, "cannot read %s in the snapshot", change->path);
	return 0;
}

static int read_after(struct scan *scan, struct change *change, struct buf *content, struct error *err)
{
	if (!change->after.mode)
		return 0;
	if (scan->set.ref)
		return version_read(scan->set.objects, &change->after, content, err);
	if (!upper_find(&scan->upper, change->path)) {
		if (stack_read(&scan->snapshot, change->path, LIMIT_FILE_SIZE, content) < 0)
			return error_sys(err, "cannot read %s in the snapshot", change->path);
		return 0;
	}
	if (upper_read(&scan->upper, change->path, LIMIT_FILE_SIZE, content, err) == 0)
		return 0;
	/* A live box has moved on since the walk; the next review sees what became of the path. */
	change->gone =
		fs_is_absent(err->code) || err->code == EINVAL || err->code == ENXIO || err->code == EFBIG;
	return change->gone ? 0 : -1;
}

/* The bytes of a change's two versions. */
struct sides {
	struct buf before, after;
	struct oid before_id, after_id;
	bool at_hand;
};

static void sides_free(void *slot)
{
	struct sides *sides = slot;

	buf_free(&sides->before);
	buf_free(&sides->after);
	sides->at_hand = false;
}

static int hash_sides(const struct objects *objects, const struct change *change, struct sides *sides,
		      struct error *err)
{
	const struct buf *before = &sides->before, *after = &sides->after;

	if (!change->in_baseline)
		sides->before_id = objects_hash_users(objects, before);
	else if (objects_hash(objects, GIT_OBJECT_BLOB, before->data, before->length, &sides->before_id,
			      err) < 0)
		return -1;
	return objects_hash(objects, GIT_OBJECT_BLOB, after->data, after->length, &sides->after_id, err);
}

static int keep(struct scan *scan, struct version *version, const struct buf *content, const struct oid *id,
		struct error *err)
{
	scan->bytes_read += content->length;
	if (!version->mode)
		return 0;
	version->id = *id;
	return objects_put_hashed(scan->set.objects, content, id, err);
}

static void judge_loaded(const struct scan *scan, struct change *change, struct buf *before,
			 struct buf *after)
{
	change->before_size = before->length;
	change->after_size = after->length;
	change->gone |=
		version_equal(&change->before, &change->after) && !facts_have(&change->facts, FACT_SETUID);
	bool same_bytes =
		S_ISREG(change->before.mode) && S_ISREG(change->after.mode) && buf_equal(before, after);

	if ((!change->after.mode || same_bytes) && !facts_have(&change->facts, FACT_UNTRACKED))
		facts_add(&change->facts, FACT_KEEPS_CONTENT, 0);
	if (change->encoding && S_ISREG(change->after.mode)) {
		content_decode(change->encoding, before);
		content_decode(change->encoding, after);
	}
	content_judge(scan, change->path, change->after.mode, before, after, &change->facts);
	change->is_all_visible = !content_has_new_invisibles(&(struct buf){ 0 }, after);
}

static bool is_unread(const struct change *change)
{
	return !change->loaded && !change->gone && (!change->after.mode || version_has_blob(&change->after));
}

static int load(struct scan *scan, struct change *change, struct sides *sides, struct error *err)
{
	if (!is_unread(change))
		return 0;
	if ((change->before.mode && change->before_size > LIMIT_FILE_SIZE) ||
	    (change->after.mode && change->after_size > LIMIT_FILE_SIZE) ||
	    scan->bytes_read > LIMIT_TOTAL_SIZE) {
		facts_add(&change->facts, FACT_TOO_LARGE, 0);
		return 0;
	}
	if (!sides->at_hand && (read_before(scan, change, &sides->before, err) < 0 ||
				read_after(scan, change, &sides->after, err) < 0 ||
				hash_sides(scan->set.objects, change, sides, err) < 0))
		return -1;
	if (keep(scan, &change->before, &sides->before, &sides->before_id, err) < 0 ||
	    keep(scan, &change->after, &sides->after, &sides->after_id, err) < 0)
		return -1;
	change->loaded = true;
	judge_loaded(scan, change, &sides->before, &sides->after);
	return 0;
}

int scan_load(struct scan *scan, struct change *change, struct error *err)
{
	struct sides sides = { 0 };
	int result = load(scan, change, &sides, err);

	sides_free(&sides);
	return result;
}

struct batch {
	struct scan *scan;
	struct change *const *changes;
	struct stack snapshot; /* with no memory of places, so that threads can share it */
	_Atomic bool is_full;
};

/* Only the usual kind: a small file of the snapshot's, or none, against one that the box has written, or
 * none. */
static void read_ahead(void *context, size_t index, void *slot)
{
	const struct batch *batch = context;
	const struct scan *scan = batch->scan;
	const struct change *change = batch->changes[index];
	struct sides *sides = slot;
	struct error ignored;

	if (batch->is_full || !is_unread(change) || change->in_baseline || scan->set.ref ||
	    (!change->before.mode && tracked_find(&scan->tracked, change->path) == TRACKED_SPARSE) ||
	    (change->after.mode && !upper_find(&scan->upper, change->path)))
		return;
	sides->at_hand = (!change->before.mode ||
			  stack_read(&batch->snapshot, change->path, LARGEST_AHEAD, &sides->before) == 0) &&
			 (!change->after.mode || fs_read_beneath(scan->upper.root, change->path,
								 LARGEST_AHEAD, &sides->after) == 0) &&
			 hash_sides(scan->set.objects, change, sides, &ignored) == 0;
	if (!sides->at_hand)
		sides_free(sides);
}

static int load_in_turn(void *context, size_t index, void *slot, struct error *err)
{
	struct batch *batch = context;

	batch->is_full = batch->scan->bytes_read > LIMIT_TOTAL_SIZE;
	return load(batch->scan, batch->changes[index], slot, err);
}

int content_load_all(struct scan *scan, struct change *const *changes, size_t count, struct error *err)
{
	struct batch batch = { scan, changes, .snapshot = scan->snapshot };

	batch.snapshot.places = NULL;
	return threads_work_ahead(
		&(struct ahead){ count, sizeof(struct sides), &batch, read_ahead, load_in_turn, sides_free },
		err);
}

int content_replace(struct scan *scan, struct change *change, const struct version *version,
		    struct error *err)
{
	cleanup_buf struct buf before = { 0 }, old = { 0 }, after = { 0 };
	struct objects *objects = scan->set.objects;

	if (version_read(objects, &change->before, &before, err) < 0 ||
	    version_read(objects, &change->after, &old, err) < 0 ||
	    version_read(objects, version, &after, err) < 0)
		return -1;
	/* Otherwise it is an attribute that makes it binary. */
	if (content_is_binary(&old))
		facts_remove(&change->facts, FACT_BINARY);
	facts_remove(&change->facts, FACT_LINK_LEADS_OUT);
	facts_remove(&change->facts, FACT_CONFLICT_MARKERS);
	facts_remove(&change->facts, FACT_KEEPS_CONTENT);
	change->after = *version;
	judge_loaded(scan, change, &before, &after);
	return 0;
}

static bool starts_binary(const struct scan *scan, const char *path)
{
	cleanup_close int fd = fs_open_beneath(scan->upper.root, path, O_RDONLY | O_NONBLOCK, 0);
	char start[8000];
	ssize_t got = fd < 0 ? 0 : read(fd, start, sizeof(start));

	return got > 0 && memchr(start, '\0', (size_t)got);
}

static bool is_only_touched(const struct scan *scan, const struct change *change)
{
	struct stat st;
	int layer = stack_find(&scan->snapshot, change->path, &st);

	return layer >= 0 && !facts_have(&change->facts, FACT_SETUID) &&
	       (!upper_find(&scan->upper, change->path) ||
		fs_same_content(layer, scan->upper.root, change->path));
}

/* Settles what it can without the whole of the bytes. */
static bool needs_reading(const struct scan *scan, struct change *change)
{
	const struct rule *rule = change_usual_rule(change);
	bool held_by_place = rule && rule->by_place;
	bool same_size =
		change->before.mode && change->after.mode && change->before_size == change->after_size;
	bool large = S_ISREG(change->after.mode) && change->after_size > WORTH_A_PEEK;

	if (change->loaded || change->gone || change_is_git_setting(change))
		return false;
	if (change->in_baseline || scan->set.ref || (same_size && S_ISLNK(change->after.mode)))
		return true;
	if ((held_by_place || large) && same_size && change->before.mode == change->after.mode)
		change->gone = is_only_touched(scan, change);
	/* It came and went. */
	change->gone |= !change->before.mode && !change->after.mode && held_by_place;
	if (held_by_place)
		return false;
	if (large && !same_size && !change->encoding && change->after_size <= LIMIT_FILE_SIZE &&
	    starts_binary(scan, change->path)) {
		facts_add(&change->facts, FACT_BINARY, 0);
		return false;
	}
	return true;
}

int content_examine(struct scan *scan, struct error *err)
{
	cleanup_free struct change **wanted = NULL;
	size_t count = 0;

	array_each (change, scan->set.changes, scan->set.count)
		if (needs_reading(scan, change))
			*array_push(wanted, count) = change;
	return content_load_all(scan, wanted, count, err);
}
