/*
 * A landing aimed at a fresh box, for sync and import. The box is not recorded yet, so its upper directory
 * is written by hand and needs no journal; its git is given the commits in a sandbox.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/proc.h"
#include "box/term.h"
#include "plan.h"

#define GIT_SECONDS 600
#define PACK_BYTES (16 << 20)

struct carry {
	struct review *review;
	struct draft *draft;
	struct plan plan;
	struct sandbox_trees trees;
	int upper;
	mode_t mask;
};

static void carry_free(struct carry *carry)
{
	plan_release(&carry->plan);
	sandbox_trees_free(&carry->trees);
	fd_close(&carry->upper);
}

/* What is not worth merging, or too large to: the box's copy simply stays the box's. */
static bool is_copied_whole(const struct change *change)
{
	return !change->loaded && !change->gone && change->rule && change->rule->verdict == VERDICT_HELD &&
	       change->rule->fact != FACT_TOO_DEEP;
}

static bool project_has_changed(const struct carry *carry, const struct change *change)
{
	struct stat old, now;
	bool had = stack_find(&carry->review->snapshot, change->path, &old) >= 0;
	bool has = stack_find(&carry->plan.disk, change->path, &now) >= 0;

	return had != has ||
	       (has && (old.st_size != now.st_size || old.st_mtim.tv_sec != now.st_mtim.tv_sec ||
			old.st_mtim.tv_nsec != now.st_mtim.tv_nsec));
}

static int choose_items(struct carry *carry, struct error *err)
{
	array_each (change, carry->review->changes, carry->review->count) {
		const struct rule *rule = change->rule;
		bool stays_behind = rule && (rule->verdict == VERDICT_NEVER || rule->fact == FACT_TOO_DEEP);
		bool is_installed = rule && rule->is_cache && rule->fact != FACT_IGNORED;

		if (stays_behind && !rule->is_cache && !change->gone)
			term_warn("%s is not carried over: %s", change->path, rule->text);
		if (stays_behind)
			continue;
		if (!change->loaded && !is_installed && project_has_changed(carry, change) &&
		    review_load(carry->review, change, err) < 0)
			return -1;
		if (change->loaded && !change->gone)
			array_push(carry->plan.items, carry->plan.count)->change = change;
	}
	return 0;
}

static int open_parent(const struct carry *carry, const char *path)
{
	cleanup_free char *dir = path_dir(path);

	return stack_mirror_dirs(&carry->plan.disk, carry->upper, dir);
}

/* Clears what an earlier step has put at the path, and returns its directory. */
static int clear(const struct carry *carry, const char *path)
{
	cleanup_close int dir = open_parent(carry, path);
	struct error ignored;

	return dir < 0 || fs_remove_tree(dir, path_base(path), &ignored) < 0 ? -1 : fd_take(&dir);
}

static int hide(const struct carry *carry, const char *path, struct error *err)
{
	cleanup_close int dir = clear(carry, path);

	return dir < 0 || mknodat(dir, path_base(path), S_IFCHR, 0) < 0
		       ? error_sys(err, "cannot remove %s", path)
		       : 0;
}

static int make_dir(const struct carry *carry, const char *path, struct error *err)
{
	cleanup_close int dir = clear(carry, path);

	return dir < 0 || mkdirat(dir, path_base(path), 0777 & ~carry->mask) < 0
		       ? error_sys(err, "cannot make %s", path)
		       : 0;
}

static int write_item(const struct carry *carry, const struct item *item, struct error *err)
{
	const struct version *version = &item->disk.merged;
	const char *path = item->change->path;
	cleanup_buf struct buf content = { 0 };

	if (version_read(carry->plan.objects, version, &content, err) < 0)
		return -1;
	cleanup_close int dir = clear(carry, path), fd = -1;
	mode_t mode = (version->mode & S_IXUSR ? 0777 : 0666) & ~carry->mask;

	if (dir < 0 ||
	    (S_ISLNK(version->mode)
		     ? symlinkat(buf_text(&content), dir, path_base(path)) < 0
		     : (fd = fs_open_beneath(dir, path_base(path), O_WRONLY | O_CREAT | O_EXCL, mode)) < 0 ||
			       fs_write_all(fd, content.data, content.length) < 0))
		return error_sys(err, "cannot write %s", path);
	return 0;
}

static int write_plan(const struct carry *carry, struct error *err)
{
	const struct plan *plan = &carry->plan;

	array_each (item, plan->items, plan->count)
		if (item_changes_disk(item) && !item->disk.merged.mode &&
		    hide(carry, item->change->path, err) < 0)
			return -1;
	for (size_t i = plan->emptied.count; i-- > 0;)
		if (hide(carry, plan->emptied.items[i], err) < 0)
			return -1;
	strv_each (dir, &plan->needed)
		if (make_dir(carry, *dir, err) < 0)
			return -1;
	array_each (item, plan->items, plan->count)
		if (item_changes_disk(item) && item->disk.merged.mode && write_item(carry, item, err) < 0)
			return -1;
	return 0;
}

/* Whether something of the project's that is no directory stands above the path, or a directory at it. */
static bool is_blocked(const struct carry *carry, const char *path, bool as_dir)
{
	cleanup_free char *dir = path_dir(path);
	struct stat st;

	if (fs_stat_beneath(carry->upper, path, &st) == 0 || stack_find(&carry->plan.disk, path, &st) >= 0)
		return fs_is_whiteout(&st) ? false : S_ISDIR(st.st_mode) != as_dir;
	return *dir && is_blocked(carry, dir, true);
}

static int copy_whole(const struct carry *carry, const struct change *change, struct buf *blocked,
		      struct error *err)
{
	struct stat st;

	if (!change->after.mode) {
		bool there = stack_find(&carry->plan.disk, change->path, &st) >= 0 && !S_ISDIR(st.st_mode);

		return there && hide(carry, change->path, err) < 0 && !fs_is_absent(err->code) ? -1 : 0;
	}
	cleanup_close int from = fs_open_parent(carry->review->upper.root, change->path);
	cleanup_close int to =
		is_blocked(carry, change->path, false) ? (errno = ENOTDIR, -1) : clear(carry, change->path);

	if (to < 0 && fs_is_absent(errno))
		buf_put_field(blocked, change->path);
	else if (from < 0 || to < 0 || upper_copy_entry(from, to, path_base(change->path)) < 0)
		return error_sys(err, "cannot copy %s", change->path);
	return 0;
}

static int write_files(void *context, struct buf *blocked, struct error *err)
{
	const struct carry *carry = context;

	if (write_plan(carry, err) < 0)
		return -1;
	array_each (change, carry->review->changes, carry->review->count)
		if (is_copied_whole(change) && copy_whole(carry, change, blocked, err) < 0)
			return -1;
	return 0;
}

static int run_git(const struct carry *carry, const char *const *argv, const struct buf *input,
		   struct error *err)
{
	cleanup_strv struct strv env = { 0 };
	cleanup_close int output = open("/dev/null", O_WRONLY | O_CLOEXEC);

	strv_split(&env,
		   "GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0=core.fsmonitor GIT_CONFIG_VALUE_0=false "
		   "GIT_CONFIG_KEY_1=core.hooksPath GIT_CONFIG_VALUE_1=/dev/null "
		   "GIT_COMMITTER_NAME=box GIT_COMMITTER_EMAIL=box@localhost",
		   " ");
	const struct sandbox_inspection inspection = {
		.argv = argv,
		.input = input,
		.env = env,
		.seconds = GIT_SECONDS,
		.memory = 8ULL << 30,
		.output_limit = 8ULL << 30,
		.writable = true,
	};
	int status = sandbox_inspect(&carry->trees, &inspection, output, err);

	return status > 0 ? error_set(err, "git %s failed in the new box, with status %d", argv[1], status)
			  : status;
}

static int add_to_pack(void *data, size_t size, void *pack)
{
	buf_add(pack, data, size);
	return 0;
}

/* Packs objects from *next on, which moves past them. Returns libgit2's code. */
static int pack_some(struct objects *objects, const struct id_list *ids, size_t *next, struct buf *pack)
{
	git_packbuilder *builder = NULL;
	git_odb *odb = NULL;
	int code = git_repository_odb(&odb, objects_repository(objects));

	if (code == 0)
		code = git_packbuilder_new(&builder, objects_repository(objects));
	for (size_t bytes = 0, size = 0; code == 0 && *next < ids->count && bytes < PACK_BYTES;
	     bytes += size) {
		const git_oid *id = &ids->items[(*next)++];
		git_object_t type;

		code = git_odb_read_header(&size, &type, odb, id);
		if (code == 0)
			code = git_packbuilder_insert(builder, id, NULL);
	}
	if (code == 0)
		code = git_packbuilder_foreach(builder, add_to_pack, pack);
	git_packbuilder_free(builder);
	git_odb_free(odb);
	return code;
}

/* A pack is made in memory, so a large change goes in several. */
static int send_objects(const struct carry *carry, const struct id_list *ids, struct error *err)
{
	for (size_t next = 0; next < ids->count;) {
		cleanup_buf struct buf pack = { 0 };

		if (pack_some(carry->plan.objects, ids, &next, &pack) < 0)
			return error_git(err, "cannot pack the commits");
		/* Not unpack-objects, which touches the packs that have an object, and so copies them up. */
		if (run_git(carry, GIT_ARGS("git", "index-pack", "--stdin"), &pack, err) < 0)
			return -1;
	}
	return 0;
}

/* What the old box tracked, the new one tracks, committed or not. */
static void choose_index(struct plan *plan, const struct tracked *tracked, struct buf *entries)
{
	array_each (item, plan->items, plan->count) {
		const struct change *change = item->change;
		bool was_tracked = change->box_tracks || change->snapshot_tracks || change->in_baseline;

		item->index.now = item->head.now;
		item->index.merged = item->replayed;
		if (facts_have(&change->facts, FACT_SUBMODULE))
			item->index.merged = change->after;
		else if (!item->replayed.mode && item->disk.merged.mode && was_tracked &&
			 tracked_find(tracked, change->path) == NOT_TRACKED)
			item->index.merged = item->theirs;
		if (!version_equal(&item->index.now, &item->index.merged))
			buf_printf(entries, "%o %s\t%s%c", item->index.merged.mode,
				   git_oid_tostr_s(item->index.merged.mode ? &item->index.merged.id
									   : &item->index.now.id),
				   change->path, '\0');
	}
}

static int write_commits(struct carry *carry, struct error *err)
{
	const struct state *state = &carry->draft->state;
	CLEANUP(workspace_tracked_free) struct tracked tracked = { 0 };
	cleanup_ids struct id_list ids = { 0 };
	cleanup_buf struct buf entries = { 0 };
	cleanup_free char *head = NULL;
	struct plan *plan = &carry->plan;

	plan->parent = state->head;
	if (workspace_tracked(carry->draft->box, state, &tracked, err) < 0 ||
	    plan_open_repository(plan, state->common_dir, true, err) < 0)
		return -1;
	/* A commit that holds one side of a conflict would hide it from the agent. */
	array_each (item, plan->items, plan->count)
		item->disk_only = item->conflict != NULL;
	if (plan_replay(plan, err) < 0)
		return -1;
	choose_index(plan, &tracked, &entries);
	if (plan_objects(plan, &ids, err) < 0 ||
	    (plan->commit_count && !(head = plan_commit(plan, "", NULL, &ids, err))))
		return -1;
	if (send_objects(carry, &ids, err) < 0 ||
	    (entries.length &&
	     run_git(carry, GIT_ARGS("git", "update-index", "-z", "--index-info"), &entries, err) < 0))
		return -1;
	return head ? run_git(carry, GIT_ARGS("git", "update-ref", "-m", "box sync", "HEAD", head), NULL, err)
		    : 0;
}

/* With no trees that libgit2 can read, only the new files are added. */
static int track_new_files(const struct carry *carry, struct error *err)
{
	cleanup_buf struct buf paths = { 0 };

	array_each (item, carry->plan.items, carry->plan.count)
		if (item->change->box_tracks && item_changes_disk(item) && item->disk.merged.mode)
			buf_put_field(&paths, item->change->path);
	return paths.length ? run_git(carry, GIT_ARGS("git", "update-index", "--add", "-z", "--stdin"),
				      &paths, err)
			    : 0;
}

int land_carry(struct review *review, struct draft *draft, struct strv *conflicts, struct error *err)
{
	CLEANUP(carry_free)
	struct carry carry = {
		.review = review,
		.draft = draft,
		.plan = { .review = review, .objects = review->objects, .mark_conflicts = true },
		.upper = -1,
		.mask = umask(0),
	};
	cleanup_buf struct buf blocked = { 0 };
	size_t at = 0;

	umask(carry.mask);
	if (workspace_state_trees(draft->store, draft->box, &draft->state, &carry.trees, err) < 0 ||
	    stack_open(&carry.plan.disk, &carry.trees.items[TREE_PROJECT].lowers, err) < 0)
		return -1;
	carry.upper = open(carry.trees.items[TREE_PROJECT].upper, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (choose_items(&carry, err) < 0 || plan_disk(&carry.plan, err) < 0 ||
	    proc_call_as_owner(write_files, &carry, &blocked, err) < 0)
		return -1;
	array_each (item, carry.plan.items, carry.plan.count)
		if (item->conflict)
			strv_addf(conflicts, "%s %s", item->change->path, item->conflict);
	for (const char *path; (path = buf_next_field(&blocked, &at));)
		strv_addf(conflicts, "%s has a file, link or directory of the project's in its way", path);
	if (!draft->state.git_dir || !carry.plan.count)
		return 0;
	return draft->state.files_only ? track_new_files(&carry, err) : write_commits(&carry, err);
}
