/*
 * Ignore rules and attributes, as the snapshot has them. The user's git is asked about a scratch work tree
 * that holds only the snapshot's rule files, so the answers are git's own and the box has no say in them.
 */
#include <fcntl.h>
#include <string.h>

#include "box/fs.h"
#include "ignore.h"

#define LARGEST_RULE_FILE (100 << 20)

struct shadow {
	struct scan *scan;
	struct stack git; /* the layers that hold the git directory */
	const char *git_dir; /* its path in them */
	struct tempdir temp;
	bool has_attributes; /* any that review cares about */
};

static void shadow_free(struct shadow *shadow)
{
	stack_close(&shadow->git);
	tempdir_free(&shadow->temp);
}

static int put(struct shadow *shadow, const char *path, const struct buf *content, struct error *err)
{
	if (!shadow->temp.dir && tempdir_make(shadow->scan->store, &shadow->temp, err) < 0)
		return -1;
	cleanup_free char *file = path_join(shadow->temp.dir, path), *dir = path_dir(file);

	return fs_mkdirs(dir, 0700, err) < 0
		       ? -1
		       : fs_write_file(AT_FDCWD, file, content->data, content->length, 0600, err);
}

/* Git follows no link to a rule file. */
static bool read_rules(const struct stack *stack, const char *path, struct buf *content)
{
	struct stat st;

	return stack_find(stack, path, &st) >= 0 && S_ISREG(st.st_mode) &&
	       stack_read(stack, path, LARGEST_RULE_FILE, content) == 0;
}

/* Copies `name` from each directory, and `in_git_dir` from there. With `copy` false it only looks. */
static int gather(struct shadow *shadow, const struct strv *dirs, const char *name, const char *in_git_dir,
		  bool copy, struct error *err)
{
	for (size_t i = 0; i <= dirs->count; i++) {
		bool own = i == dirs->count;
		cleanup_free char *from =
			own ? path_join(shadow->git_dir, in_git_dir) : path_join(dirs->items[i], name);
		cleanup_free char *to = own ? path_join(".git", in_git_dir) : xstrdup(from);
		cleanup_buf struct buf content = { 0 };

		if (!read_rules(own ? &shadow->git : &shadow->scan->snapshot, from, &content))
			continue;
		shadow->has_attributes |=
			strstr(buf_text(&content), "binary") || strstr(buf_text(&content), "-encoding");
		if (copy && put(shadow, to, &content, err) < 0)
			return -1;
	}
	return 0;
}

static int ask(struct shadow *shadow, const char *const *args, const struct buf *input, struct buf *output,
	       struct error *err)
{
	cleanup_free char *config_path = path_join(shadow->git_dir, "config");
	cleanup_buf struct buf head = { 0 }, include = { 0 }, config = { 0 }, nothing = { 0 };
	cleanup_strv struct strv env = { 0 };

	/* Included, so that core.excludesFile counts and the repository's format does not. */
	read_rules(&shadow->git, config_path, &config);
	shadow->scan->is_fleeting |= git_config_may_name_rules(buf_text(&config));
	buf_puts(&head, "ref: refs/heads/main\n");
	buf_puts(&include, "[include]\npath = theirs\n[core]\nbare = false\nsparseCheckout = false\n");
	if (put(shadow, ".git/HEAD", &head, err) < 0 || put(shadow, ".git/config", &include, err) < 0 ||
	    put(shadow, ".git/theirs", &config, err) < 0 ||
	    put(shadow, ".git/objects/empty", &nothing, err) < 0 ||
	    put(shadow, ".git/refs/.empty", &nothing, err) < 0)
		return -1;
	strv_split(&env, "GIT_DIR=.git GIT_WORK_TREE=. GIT_FLUSH=0", " ");
	return git_run(&(struct git_call){ .dir = shadow->temp.dir,
					   .args = args,
					   .env = &env,
					   .input = input,
					   .output = output,
					   .may_say_no = true,
					   .has_own_files = true },
		       err);
}

/* The changes to ask about, and their directories. */
static void choose(const struct scan *scan, bool untracked_only, struct buf *input, struct strv *dirs)
{
	const char *previous = "";

	array_each (change, scan->set.changes, scan->set.count) {
		if (ignore_is_settled(change) || (untracked_only && change->snapshot_tracks))
			continue;
		ignore_add_path(change->path, previous, input, dirs);
		previous = change->path;
	}
	strv_add(dirs, "");
	strv_sort(dirs);
}

static int judge_ignored(struct shadow *shadow, struct error *err)
{
	cleanup_buf struct buf input = { 0 }, output = { 0 };
	cleanup_strv struct strv dirs = { 0 }, ignored = { 0 };

	choose(shadow->scan, true, &input, &dirs);
	if (!input.length)
		return 0;
	ignore_add_dirs(&dirs, &input);
	if (gather(shadow, &dirs, ".gitignore", "info/exclude", true, err) < 0 ||
	    ask(shadow, GIT_ARGS("check-ignore", "--no-index", "--stdin", "-z"), &input, &output, err) < 0)
		return -1;
	ignore_read_answer(&output, &ignored);
	array_each (change, shadow->scan->set.changes, shadow->scan->set.count)
		if (strv_has_sorted(&ignored, change->path))
			facts_add(&change->facts, FACT_IGNORED, ignore_outermost_dir(&ignored, change->path));
	return 0;
}

static int judge_attributes(struct shadow *shadow, struct error *err)
{
	cleanup_buf struct buf input = { 0 }, output = { 0 };
	cleanup_strv struct strv dirs = { 0 };
	size_t at = 0;

	choose(shadow->scan, false, &input, &dirs);
	if (!input.length || gather(shadow, &dirs, ".gitattributes", "info/attributes", false, err) < 0 ||
	    !shadow->has_attributes)
		return 0;
	if (gather(shadow, &dirs, ".gitattributes", "info/attributes", true, err) < 0 ||
	    ask(shadow, GIT_ARGS("check-attr", "--stdin", "-z", "binary", "working-tree-encoding"), &input,
		&output, err) < 0)
		return -1;
	struct git_attribute attribute;

	while (git_next_attribute(&output, &at, &attribute)) {
		struct change *change = change_set_find(&shadow->scan->set, attribute.path + strlen("./"));

		if (change && str_equal(attribute.name, "binary"))
			facts_add(&change->facts, FACT_BINARY, 0);
		else if (change && !change->encoding)
			change->encoding = xstrdup(attribute.value);
	}
	return 0;
}

int ignore_judge(struct scan *scan, struct error *err)
{
	CLEANUP(shadow_free) struct shadow shadow = { .scan = scan };
	enum tree_kind holder = scan->root->trees[TREE_GIT].path ? TREE_GIT : TREE_PROJECT;
	const struct sandbox_tree *tree = workspace_find_tree(&scan->trees, scan->root, holder);

	if (!scan->root->git_dir)
		return 0;
	shadow.git_dir = root_git_dir_in(scan->root, tree->path);
	if (stack_open(&shadow.git, &tree->lowers, err) < 0 || judge_attributes(&shadow, err) < 0 ||
	    judge_ignored(&shadow, err) < 0)
		return error_wrap(err, "cannot read the snapshot's ignore rules and attributes");
	return ignore_judge_own(scan, err);
}
