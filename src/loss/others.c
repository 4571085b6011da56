/* The work in a root's repository that a review of its HEAD does not show. */
#include <stdlib.h>
#include <string.h>

#include "box/fs.h"
#include "box/proc.h"
#include "files.h"

/* Where all that the box has written to its home appears. So no path that the box chose is opened outside. */
#define HOME_LAYER "/home-layer"

/*
 * Reads the home's path and then the worktrees' names, and writes a count and a path for each. Inodes differ
 * from those that the index has seen, which must not make git read every file.
 */
static const char worktree_script[] =
	"read -r home\n"
	"while read -r name; do\n"
	"	own=$GIT_DIR/worktrees/$name\n"
	"	dir=$(cd \"$own\" && realpath -ms -- \"$(cat gitdir)/..\") || exit\n"
	"	files=$dir\n"
	"	[ -f \"$files/.git\" ] || files=" HOME_LAYER "/${dir#\"$home\"/}\n"
	"	[ -f \"$files/.git\" ] || continue\n"
	"	GIT_DIR=$own GIT_WORK_TREE=$files git -C \"$files\" -c core.fsmonitor= \\\n"
	"		-c core.checkStat=minimal -c core.trustctime=false -c core.untrackedCache=false \\\n"
	"		status --porcelain -unormal --ignore-submodules=all </dev/null >/tmp/status || exit\n"
	"	printf '%s\\0%s\\0' \"$(wc -l </tmp/status)\" \"$dir\"\n"
	"done\n";

static void add_other(struct other_refs *others, struct other_ref other)
{
	*array_push(others->items, others->count) = other;
}

/* For each node, a set of bits: the commits that it leads to which are work, and not on HEAD. */
struct reach {
	uint64_t *bits;
	size_t width;
};

static struct reach reach_find(const struct graph *graph)
{
	size_t width = graph->count / 64 + 1;
	uint64_t *bits = xcalloc(graph->count * width + 1, sizeof(*bits));

	for (size_t i = graph->count; i-- > 0;) {
		const struct node *node = &graph->nodes[i];

		if (node->is_work && !node->on_head)
			bits[i * width + i / 64] |= 1ULL << (i % 64);
		strv_each (id, &node->parents) {
			const struct node *parent = graph_find(graph, *id);

			for (size_t word = 0; parent && word < width; word++)
				bits[i * width + word] |=
					bits[(size_t)(parent - graph->nodes) * width + word];
		}
	}
	return (struct reach){ bits, width };
}

static void reach_free(struct reach *reach)
{
	free(reach->bits);
}

static size_t reach_count(const struct reach *reach, size_t node)
{
	size_t count = 0;

	for (size_t word = 0; word < reach->width; word++)
		count += (size_t)__builtin_popcountll(reach->bits[node * reach->width + word]);
	return count;
}

static void add_tips(const struct refs *refs, const struct graph *graph, struct other_refs *others)
{
	static const struct {
		enum loss_kind tip;
		enum other_kind kind;
	} kinds[] = {
		{ LOSS_BRANCH, OTHER_BRANCH }, { LOSS_STASH, OTHER_STASH },	  { LOSS_TAG, OTHER_TAG },
		{ LOSS_REF, OTHER_REF },       { LOSS_DETACHED, OTHER_DETACHED },
	};
	CLEANUP(reach_free) struct reach reach = reach_find(graph);

	array_each (kind, kinds, COUNT(kinds)) {
		array_each (tip, refs->tips, refs->count) {
			const struct node *node = tip->is_work && tip->kind == kind->tip
							  ? graph_find(graph, tip->commit)
							  : NULL;
			size_t commits = node ? reach_count(&reach, (size_t)(node - graph->nodes)) : 0;

			/* An entry of the stash is two or three commits to git, and one to its user. */
			if (node && tip->kind == LOSS_STASH)
				add_other(others,
					  (struct other_ref){ kind->kind, xformat("stash@{%zu}", tip->place),
							      .commits = 1 });
			else if (commits)
				add_other(others, (struct other_ref){ kind->kind,
								      *tip->name ? xstrdup(tip->name)
										 : xstrndup(tip->id, 12),
								      .commits = commits });
		}
	}
}

static int add_refs(struct search *search, struct other_refs *others, struct error *err)
{
	const struct sandbox_tree *tree = workspace_find_tree(
		search->trees, search->root, search->root->trees[TREE_GIT].path ? TREE_GIT : TREE_PROJECT);
	cleanup_repositories struct repositories found = { 0 };
	cleanup_refs struct refs refs = { 0 };
	cleanup_graph struct graph graph = { 0 };

	if (repositories_find(tree, false, &found, err) < 0)
		return -1;
	array_each (repository, found.items, found.count)
		if (str_equal(repository->path, search->root->common_dir) &&
		    repository_examine(search, repository, &refs, &graph, err) < 0)
			return -1;
	add_tips(&refs, &graph, others);
	return 0;
}

static int add_worktrees(struct search search, const struct strv *names, struct other_refs *others,
			 struct error *err)
{
	cleanup_free char *home = fs_home(err), *home_dir = box_home_dir(search.box);
	cleanup_free char *layer = sandbox_home_upper(home_dir);
	cleanup_free struct sandbox_tree *borrowed = xcalloc(search.trees->count + 1, sizeof(*borrowed));
	cleanup_buf struct buf input = { 0 }, output = { 0 };
	struct sandbox_trees trees = *search.trees;
	char place[] = HOME_LAYER;
	size_t at = 0;
	long long files;

	if (!home)
		return -1;
	trees.items = memcpy(borrowed, trees.items, trees.count * sizeof(*borrowed));
	if (fs_exists(layer))
		trees.items[trees.count++] = (struct sandbox_tree){ .path = place, .upper = layer };
	search.trees = &trees;
	buf_printf(&input, "%s\n", home);
	strv_each (name, names)
		buf_printf(&input, "%s\n", *name);
	if (repository_ask(&search, &(struct repository){ .path = search.root->common_dir }, AS_IN_BOX,
			   worktree_script, &input, &output, err) < 0)
		return error_wrap(err, "cannot read its worktrees");
	for (const char *count, *dir;
	     (count = buf_next_field(&output, &at)) && (dir = buf_next_field(&output, &at));)
		if (str_to_number(count, 1, INT32_MAX, &files))
			add_other(others,
				  (struct other_ref){ OTHER_WORKTREE, xstrdup(dir), .files = (size_t)files });
	return 0;
}

void loss_find_other_refs(struct scan *scan)
{
	struct other_refs *others = &scan->set.others;
	cleanup_search struct search search = {
		.store = scan->store,
		.box = scan->box,
		.root = scan->root,
		.trees = &scan->trees,
		.deadline = proc_now_ms() + SEARCH_MS,
	};
	struct error err = { 0 };

	files_note_landed(&search, scan);
	others->sought = true;
	if (!scan->refs_written)
		return;
	if (add_refs(&search, others, &err) < 0 ||
	    (scan->work_trees.count && add_worktrees(search, &scan->work_trees, others, &err) < 0))
		others->trouble = xstrdup(err.message);
}
