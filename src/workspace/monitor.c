/*
 * Prepares a root for the hook that makes git fast. Its index comes from a further lower layer, in the
 * root's directory. The base layer keeps the newest such index, so boxes of one snapshot share one file.
 */
#include "box/monitor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/proc.h"
#include "state.h"

/* About 2,000 files. With fewer, git gains little more than the hook costs. */
#define SMALLEST_INDEX (192 * 1024)
/* Part of each name, so that an index that an older version has written is not taken for this one's. */
#define INDEX_VERSION "1"

struct job {
	const struct store *store;
	const struct root *root;
	struct strv layers; /* of the tree that has the git directory */
	const char *git_dir; /* relative to that tree */
	char *index, *name;
	struct strv masked;
	unsigned long long snapshot;
};

static void job_free(struct job *job)
{
	strv_free(&job->layers);
	strv_free(&job->masked);
	mem_free_pointer(&job->index);
	mem_free_pointer(&job->name);
}

/* Where the snapshot has this regular file, or NULL. */
static char *find_file(const struct job *job, const char *dir, const char *name, struct stat *st)
{
	cleanup_free char *path = path_join(dir, name);
	cleanup_stack struct stack stack = { 0 };
	int layer = stack_open(&stack, &job->layers, &(struct error){ 0 }) < 0 ? -1
									       : stack_find(&stack, path, st);

	for (size_t i = 0; layer >= 0 && S_ISREG(st->st_mode) && i < stack.count; i++)
		if (stack.layers[i] == layer)
			return path_join(job->layers.items[i], path);
	return NULL;
}

static unsigned long long hash_all(const struct strv *parts)
{
	cleanup_free char *text = strv_join(parts, "///");

	return str_hash(text);
}

static unsigned long long identify_snapshot(const struct job *job)
{
	cleanup_strv struct strv parts = { 0 };

	strv_addf(&parts, INDEX_VERSION "%s", job->root->git_dir);
	root_each_tree (tree, job->root)
		strv_addf(&parts, "%s %s %s", tree->path, tree->base, tree->delta);
	strv_extend(&parts, &job->masked);
	return hash_all(&parts);
}

/* Returns the status of box-index. */
static int write_index(const struct job *job, const char *to, const char *common_dir)
{
	const struct tree *files = &job->root->trees[TREE_PROJECT];
	struct error ignored;
	struct stat st;
	cleanup_free char *program = proc_libexec("box-index", &ignored);
	cleanup_free char *token = xformat(MONITOR_FIRST_TOKEN MONITOR_HASH, job->snapshot);
	cleanup_free char *exclude = find_file(job, common_dir, "info/exclude", &st);
	cleanup_free char *base = layer_dir(job->store, files->base);
	cleanup_free char *delta = *files->delta ? layer_dir(job->store, files->delta) : xstrdup("");
	const char *argv[] = { program, to,    token, files->path, job->index, exclude ? exclude : "",
			       base,	delta, NULL };
	cleanup_buf struct buf masked = { 0 }, said = { 0 };

	strv_each (path, &job->masked)
		buf_put_field(&masked, *path);
	return program ? proc_run(&(struct proc){ .argv = argv, .input = &masked, .errors = &said }, &ignored)
		       : -1;
}

/* Only a cache: if this fails, the next box writes its own. */
static void share(const char *file, const char *dir, const char *shared)
{
	cleanup_strv struct strv names = { 0 };

	fs_list(AT_FDCWD, dir, &names);
	strv_each (name, &names) {
		cleanup_free char *old = path_join(dir, *name);

		if (str_starts(*name, LAYER_INDEX_PREFIX))
			unlink(old);
	}
	if (link(file, shared) < 0)
		unlink(shared);
}

/* The box sees this layer's directories in place of the real ones, so they take their modes and times. */
static int fill_layer(const struct job *job, const char *layer_path, const char *common_dir)
{
	cleanup_close int layer = open(layer_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	cleanup_stack struct stack stack = { 0 };
	struct stat st;

	if (layer < 0 || stack_open(&stack, &job->layers, &(struct error){ 0 }) < 0)
		return -1;
	cleanup_close int dir = stack_mirror_dirs(&stack, layer, job->git_dir);
	cleanup_free char *inside = path_join(job->git_dir, "index"), *file = path_join(layer_path, inside);
	cleanup_free char *base = layer_dir(job->store, job->root->trees[TREE_PROJECT].base);
	cleanup_free char *shared = path_join(base, job->name);

	if (dir < 0)
		return -1;
	if (link(shared, file) < 0) {
		int status = write_index(job, file, common_dir);

		if (status != 0)
			return status;
		share(file, base, shared);
	}
	path_each_dir (above, inside)
		if (stack_find(&stack, above, &st) >= 0)
			utimensat(layer, above, (struct timespec[]){ st.st_atim, st.st_mtim }, 0);
	return 0;
}

/*
 * An empty file in the layer's place says that the index is of a kind that does not suit the hook. What a
 * power cut leaves of the directories does no harm: the index is whole, or the snapshot's shows through.
 */
static bool make_layer(const struct job *job, const char *dir, const char *common_dir)
{
	struct error ignored;
	struct stat st;

	if (lstat(dir, &st) == 0)
		return S_ISDIR(st.st_mode);
	cleanup_free char *temporary = xformat("%s.%d", dir, (int)getpid());
	int status = mkdir(temporary, 0700) < 0 ? -1 : fill_layer(job, temporary, common_dir);

	if (status == 0 && rename(temporary, dir) == 0)
		return true;
	if (status == STATUS_UNSUITED)
		mknod(dir, S_IFREG | 0600, 0);
	fs_remove_tree(AT_FDCWD, temporary, &ignored);
	return fs_is_dir(dir);
}

static struct sandbox_tree *find_mounted(struct sandbox_trees *trees, const struct tree *tree)
{
	array_each (mounted, trees->items, trees->count)
		if (str_equal(mounted->path, tree->path))
			return mounted;
	return NULL;
}

static void add_below_mask(struct sandbox_tree *tree, const char *dir)
{
	cleanup_strv struct strv old = tree->lowers;

	tree->lowers = (struct strv){ 0 };
	for (size_t i = 0; i < old.count; i++) {
		strv_add(&tree->lowers, old.items[i]);
		if (i == 0)
			strv_add(&tree->lowers, dir);
	}
}

static void monitor_root(const struct store *store, const struct box *box, const struct root *root,
			 struct sandbox_trees *trees)
{
	const struct tree *git_tree = &root->trees[root->trees[TREE_GIT].path ? TREE_GIT : TREE_PROJECT];
	struct sandbox_tree *files = find_mounted(trees, &root->trees[TREE_PROJECT]);
	struct sandbox_tree *git_files = find_mounted(trees, git_tree);
	const char *common_dir = path_below(root->common_dir, git_tree->path);
	CLEANUP(job_free)
	struct job job = { store, root, .git_dir = path_below(root->git_dir, git_tree->path) };
	cleanup_strv struct strv mounted = { 0 };
	struct stat st;

	if (!files || !git_files || !job.git_dir || !common_dir)
		return;
	tree_layers(store, git_tree, &job.layers);
	job.index = find_file(&job, job.git_dir, "index", &st);
	if (!job.index || (st.st_size < SMALLEST_INDEX && box->options.fast_git == FAST_GIT_AUTO))
		return;
	workspace_root_masked(box, root, &job.masked);
	job.snapshot = identify_snapshot(&job);
	job.name = xformat(LAYER_INDEX_PREFIX MONITOR_HASH, job.snapshot);
	cleanup_free char *layer = root_file(box, root, job.name);

	if (!make_layer(&job, layer, common_dir))
		return;
	add_below_mask(git_files, layer);
	strv_add(&mounted, files->upper);
	strv_extend(&mounted, &files->lowers);
	files->git_dir = xstrdup(root->git_dir);
	files->monitored_at =
		xformat(MONITOR_UPPERS "/" MONITOR_HASH "-" MONITOR_HASH "-" MONITOR_HASH,
			(unsigned long long)str_hash(files->path), job.snapshot, hash_all(&mounted));
	if (!trees->monitor)
		trees->monitor = proc_libexec("box-fsmonitor", &(struct error){ 0 });
}

void workspace_monitor_git(const struct store *store, const struct box *box, struct sandbox_trees *trees)
{
	/* The hook is not among the programs that the user has allowed. */
	if (box->options.fast_git == FAST_GIT_OFF || box->options.allow_exec.count)
		return;
	state_each_root (root, &box->state)
		if (root->git_dir)
			monitor_root(store, box, root, trees);
}
