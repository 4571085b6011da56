/* Writes what the script needs of a change set: commands for git fast-import, and lists of paths. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "box/escape.h"
#include "box/fs.h"
#include "carry.h"

#define FLUSH_BYTES (1 << 20)

/* A file of the script's. Its first failure is kept for input_close. */
struct input {
	int fd, code;
	struct buf pending;
};
#define cleanup_input CLEANUP(input_free)

static struct input input_open(const struct carry *carry, const char *name)
{
	int fd = fs_open_beneath(carry->in, name, O_WRONLY | O_CREAT | O_TRUNC, 0600);

	return (struct input){ .fd = fd, .code = fd < 0 ? errno : 0 };
}

static void input_flush(struct input *input)
{
	if (!input->code && fs_write_all(input->fd, input->pending.data, input->pending.length) < 0)
		input->code = errno;
	buf_clear(&input->pending);
}

static int input_close(struct input *input, struct error *err)
{
	input_flush(input);
	errno = input->code;
	return input->code ? error_sys(err, "cannot write a temporary file") : 0;
}

static void input_free(struct input *input)
{
	fd_close(&input->fd);
	buf_free(&input->pending);
}

static void put_line(struct input *input, const char *start, const char *path)
{
	cleanup_free char *quoted = escape_as_git(path);

	buf_printf(&input->pending, "%s%s\n", start, quoted);
}

static void put_data(struct input *input, const char *data, size_t length)
{
	buf_printf(&input->pending, "data %zu\n", length);
	buf_add(&input->pending, data, length);
	buf_puts(&input->pending, "\n");
	if (input->pending.length > FLUSH_BYTES)
		input_flush(input);
}

static void put_file(struct input *input, const char *path, unsigned mode, const struct buf *content)
{
	cleanup_free char *start = mode ? xformat("M %o inline ", mode) : xstrdup("D ");

	put_line(input, start, path);
	if (mode)
		put_data(input, buf_text(content), content->length);
}

static int put_version(const struct carry *carry, struct input *input, const char *path,
		       const struct version *version, struct error *err)
{
	cleanup_buf struct buf content = { 0 };

	if (version->mode == GIT_FILEMODE_COMMIT) {
		cleanup_free char *start = xformat("M %o %s ", version->mode, version_id(version).text);

		put_line(input, start, path);
		return 0;
	}
	if (version_read(carry->set->objects, version, &content, err) < 0)
		return -1;
	put_file(input, path, version->mode, &content);
	return 0;
}

static bool has_file(const struct stack *snapshot, const char *path)
{
	struct stat st;

	return stack_find(snapshot, path, &st) >= 0 && !S_ISDIR(st.st_mode);
}

/* *mode is 0 where there is no file. False for one that is too large to merge, or of another kind. */
static bool read_file(const struct stack *snapshot, const char *path, unsigned *mode, struct buf *content)
{
	struct stat st;

	*mode = 0;
	if (stack_find(snapshot, path, &st) < 0 || S_ISDIR(st.st_mode))
		return true;
	*mode = version_mode_of(st.st_mode);
	return stack_read(snapshot, path, LIMIT_FILE_SIZE, content) == 0;
}

static bool is_sparse(const struct carry *carry, const char *path)
{
	return tracked_find(&carry->tracked, path) == TRACKED_SPARSE && !has_file(&carry->snapshot, path);
}

/* Marks the change as `merged` if the project's file is no longer the one that the box started from. */
static int compare_with_project(struct carry *carry, const struct change *change, struct error *err)
{
	cleanup_buf struct buf content = { 0 };
	struct version now = { 0 };

	if (is_sparse(carry, change->path))
		return 0;
	if (!read_file(&carry->snapshot, change->path, &now.mode, &content)) {
		strv_addf(carry->conflicts, "%s is not a file that can be merged in the project",
			  change->path);
		return 0;
	}
	if (now.mode && objects_hash(carry->set->objects, GIT_OBJECT_BLOB, content.data, content.length,
				     &now.id, err) < 0)
		return -1;
	carry->merged[change - carry->set->changes] = !version_equal(&now, &change->before);
	return 0;
}

/* The other tracked files that the project has added or removed, among which git looks for its renames. */
static int find_moved(const struct carry *carry, struct strv *moved, struct error *err)
{
	const struct carry_source *source = carry->source;
	CLEANUP(workspace_tracked_free) struct tracked tracked = { 0 };
	cleanup_strv struct strv differing = { 0 };

	if (!source->root || !carry->root->git_dir || !carry->set->count)
		return 0;
	if (workspace_root_tracked(carry->draft->box, source->root, &tracked, err) < 0 ||
	    snapshot_differences(carry->draft->store, &source->root->trees[TREE_PROJECT],
				 &carry->root->trees[TREE_PROJECT], &differing, err) < 0)
		return -1;
	strv_each (path, &differing) {
		const struct ledger_row *row = ledger_rows_find(&carry->set->baseline, *path);
		const struct change *change = change_set_find(carry->set, *path);
		bool had = has_file(source->snapshot, *path), has = has_file(&carry->snapshot, *path);

		if (had != has && (!row || !row->version.mode == has) && (!change || change->gone) &&
		    !is_sparse(carry, *path) &&
		    tracked_find(had ? &tracked : &carry->tracked, *path) != NOT_TRACKED)
			strv_add(moved, *path);
	}
	return 0;
}

/* Git moves no file that it does not track. */
static bool may_be_renamed(const struct carry *carry, const struct change *change)
{
	return (!change->before.mode || !change->after.mode) && (change->pair || change_is_tracked(change)) &&
	       !facts_have(&change->facts, FACT_NESTED_REPO) && !is_sparse(carry, change->path);
}

static int choose_merged(struct carry *carry, struct strv *moved, struct error *err)
{
	const struct change_set *set = carry->set;

	if (find_moved(carry, moved, err) < 0)
		return -1;
	bool both_changed = moved->count;

	for (size_t i = 0; i < set->count; i++) {
		const struct change *change = &set->changes[i];

		if (change->loaded && carry_takes(change) && compare_with_project(carry, change, err) < 0)
			return -1;
		both_changed |= carry->merged[i];
	}
	for (size_t i = 0; i < set->count && both_changed; i++) {
		const struct change *change = &set->changes[i];

		carry->merged[i] |= change->loaded && carry_takes(change) && may_be_renamed(carry, change);
		carry->needs_merge |= carry->merged[i];
	}
	if (!carry->needs_merge)
		strv_free(moved);
	return 0;
}

enum side {
	SIDE_BEFORE,
	SIDE_PROJECT,
	SIDE_BOX,
	SIDES
};

static void put_from(struct input *input, const struct stack *snapshot, const char *path, bool removals)
{
	cleanup_buf struct buf content = { 0 };
	unsigned mode;

	if (removals != has_file(snapshot, path) && read_file(snapshot, path, &mode, &content))
		put_file(input, path, mode, &content);
}

/* The removals go first, as one also removes a directory of that name. */
static int write_side(const struct carry *carry, enum side side, const struct strv *moved, struct error *err)
{
	static const char *const names[SIDES] = { "before", "project", "box" };
	cleanup_input struct input input = input_open(carry, names[side]);

	for (int removals = 1; removals >= 0; removals--) {
		strv_each (path, moved)
			put_from(&input, side == SIDE_PROJECT ? &carry->snapshot : carry->source->snapshot,
				 *path, removals);
		for (size_t i = 0; i < carry->set->count; i++) {
			const struct change *change = &carry->set->changes[i];
			const struct version *version = side == SIDE_BOX ? &change->after : &change->before;

			if (carry->merged[i] && side == SIDE_PROJECT)
				put_from(&input, &carry->snapshot, change->path, removals);
			else if (carry->merged[i] && removals == !version->mode &&
				 put_version(carry, &input, change->path, version, err) < 0)
				return -1;
		}
	}
	return input_close(&input, err);
}

static int write_untracked(const struct carry *carry, struct error *err)
{
	cleanup_input struct input input = input_open(carry, "untracked");

	for (size_t i = 0; i < carry->set->count; i++) {
		const struct change *change = &carry->set->changes[i];

		if (carry->merged[i] && !change_is_tracked(change) &&
		    tracked_find(&carry->tracked, change->path) == NOT_TRACKED)
			put_line(&input, "", change->path);
	}
	return input_close(&input, err);
}

/* Returns 0 if it is not at hand. */
static int read_baseline(const struct carry *carry, const char *path, unsigned *mode, struct buf *content,
			 struct error *err)
{
	const struct ledger_row *row = ledger_rows_find(&carry->set->baseline, path);
	const struct change *change = change_set_find(carry->set, path);

	if (change && change->loaded) {
		*mode = change->before.mode;
		return version_read(carry->set->objects, &change->before, content, err) < 0 ? -1 : 1;
	}
	if (!row)
		return carry->source->root && read_file(carry->source->snapshot, path, mode, content);
	*mode = row->version.mode;
	if (!version_has_blob(&row->version))
		return 1;
	if (objects_is_private(carry->set->objects, &row->version.id))
		return version_read(carry->set->objects, &row->version, content, err) < 0 ? -1 : 1;
	return ledger_get_blob(carry->draft->store, &row->version, content, err) < 0 ? -1 : 1;
}

/* "landed": all that the box did to the path has. "settled": the project's file is still the baseline's. */
static const char *kind_of(const struct carry *carry, const char *path, unsigned mode,
			   const struct buf *content)
{
	const struct change *change = change_set_find(carry->set, path);
	cleanup_buf struct buf now = { 0 };
	unsigned now_mode;

	if ((!change || change->gone) && ledger_rows_find(&carry->set->baseline, path))
		return "landed\t";
	bool same = read_file(&carry->snapshot, path, &now_mode, &now) && now_mode == mode &&
		    buf_equal(&now, content);

	return same ? "settled\t" : "moved\t";
}

/* Of the paths that the commits touch. */
static int write_baseline(const struct carry *carry, struct error *err)
{
	cleanup_input struct input files = input_open(carry, "baseline"), kinds = input_open(carry, "kinds");
	cleanup_strv struct strv paths = { 0 };

	array_each (commit, carry->set->history.commits, carry->set->history.count)
		array_each (entry, commit->entries, commit->entry_count)
			if (entry->before.mode != GIT_FILEMODE_COMMIT &&
			    entry->after.mode != GIT_FILEMODE_COMMIT)
				strv_add(&paths, entry->path);
	strv_sort(&paths);
	strv_each (path, &paths) {
		cleanup_buf struct buf content = { 0 };
		cleanup_free char *normal = path_normalize(*path);
		unsigned mode;

		/* A forged tree can name anything. */
		if (!str_equal(normal, *path) || **path == '/' || path_below(*path, ".."))
			continue;
		int found = read_baseline(carry, *path, &mode, &content, err);

		if (found < 0)
			return -1;
		if (!found || mode == GIT_FILEMODE_COMMIT)
			continue;
		put_file(&files, *path, mode, &content);
		put_line(&kinds, kind_of(carry, *path, mode, &content), *path);
	}
	return input_close(&files, err) < 0 ? -1 : input_close(&kinds, err);
}

/* The box's own commits and what they rest on, unless the review could not tell. */
static int write_graph(const struct carry *carry, struct error *err)
{
	const struct history *history = &carry->set->history;
	cleanup_input struct input own = input_open(carry, "own"), bases = input_open(carry, "bases");

	array_each (commit, history->commits, carry->source->root ? history->count : 0)
		put_line(&own, "", commit->id);
	array_each (id, history->bases.items, history->trouble ? 0 : history->bases.count)
		put_line(&bases, "", *id);
	return input_close(&own, err) < 0 ? -1 : input_close(&bases, err);
}

int carry_write_inputs(struct carry *carry, struct error *err)
{
	cleanup_strv struct strv moved = { 0 };

	if (choose_merged(carry, &moved, err) < 0)
		return -1;
	for (enum side side = 0; side < SIDES; side++)
		if (write_side(carry, side, &moved, err) < 0)
			return -1;
	return write_untracked(carry, err) < 0 || write_graph(carry, err) < 0 ? -1
									      : write_baseline(carry, err);
}

static void put_header(const struct carry *carry, struct input *input, const struct commit *commit)
{
	int minutes = abs(commit->offset);

	buf_puts(&input->pending, "commit refs/made\n");
	if (*commit->name)
		buf_printf(&input->pending, "author %s <%s> %lld %c%02d%02d\n", commit->name, commit->email,
			   (long long)commit->time, commit->offset < 0 ? '-' : '+', minutes / 60,
			   minutes % 60);
	buf_printf(&input->pending, "committer %s<%s> %lld +0000\n", carry->name, carry->email,
		   (long long)time(NULL));
	put_data(input, commit->message, strlen(commit->message));
}

/* `fork` gets what the commits start from: the version before a path's first, or else its baseline. */
static int put_commit(const struct carry *carry, const struct commit *commit, bool *seen,
		      struct input *commits, struct input *fork, struct error *err)
{
	bool started = false;

	array_each (entry, commit->entries, commit->entry_count) {
		const struct change *change = change_set_find(carry->set, entry->path);

		if (!entry->usable || !change || change->gone)
			continue;
		bool at_hand = !version_has_blob(&entry->before) ||
			       objects_has(carry->set->objects, &entry->before.id, GIT_OBJECT_BLOB);

		if (!started)
			put_header(carry, commits, commit);
		if ((!seen[change - carry->set->changes] &&
		     put_version(carry, fork, entry->path, at_hand ? &entry->before : &change->before, err) <
			     0) ||
		    put_version(carry, commits, entry->path, &entry->after, err) < 0)
			return -1;
		started = seen[change - carry->set->changes] = true;
	}
	return 0;
}

int carry_write_commits(const struct carry *carry, struct error *err)
{
	const struct change_set *set = carry->set;
	cleanup_input struct input commits = input_open(carry, "commits"), fork = input_open(carry, "fork"),
				   staged = input_open(carry, "staged");
	cleanup_free bool *seen = xcalloc(set->count + 1, sizeof(bool));
	cleanup_free char *objects = path_join(carry->root->common_dir, "objects");

	if (objects_add_dir(set->objects, objects, err) < 0)
		return -1;
	array_each (commit, set->history.commits, set->history.trouble ? 0 : set->history.count)
		if (put_commit(carry, commit, seen, &commits, &fork, err) < 0)
			return -1;
	array_each (change, set->changes, set->count) {
		bool is_new = change->loaded && carry_takes(change) && change->after.mode &&
			      !seen[change - set->changes] && change_is_tracked(change) &&
			      tracked_find(&carry->tracked, change->path) == NOT_TRACKED;

		if ((is_new || (!change->gone && facts_have(&change->facts, FACT_SUBMODULE))) &&
		    put_version(carry, &staged, change->path, &change->after, err) < 0)
			return -1;
	}
	return input_close(&commits, err) < 0 || input_close(&fork, err) < 0 ? -1 : input_close(&staged, err);
}
