/* Goes through the repositories in a state's trees, its system or a home, and notes the work in each. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "box/containers.h"
#include "box/fs.h"
#include "box/proc.h"
#include "box/system.h"
#include "parts.h"

char *search_root_name(const struct search *search)
{
	const char *path = root_path(search->root);

	return str_equal(path, search->box->project) ? NULL : fs_abbreviate(path);
}

/* A submodule's git directory lies in the project's, under its name. The caller frees the result. */
static char *display_name(const struct search *search, const struct repository *repository)
{
	const char *common = search->root ? search->root->common_dir : NULL;
	const char *inner = common ? path_below(repository->path, common) : NULL;

	if (inner && !*inner)
		return search_root_name(search);
	if (inner && path_below(inner, "modules"))
		return xformat("the submodule %s", path_below(inner, "modules"));
	cleanup_free char *dir = str_equal(path_base(repository->path), ".git") ? path_dir(repository->path)
										: xstrdup(repository->path);
	const char *nested = search->box ? path_below(dir, search->box->project) : NULL;

	return nested && *nested ? xstrdup(nested) : fs_abbreviate(dir);
}

static void note_tips(struct search *search, const struct refs *refs)
{
	size_t stashes = 0;

	array_each (tip, refs->tips, refs->count) {
		cleanup_free char *short_id = xstrndup(tip->id, 12);

		if (tip->is_work && tip->kind == LOSS_STASH)
			stashes++;
		else if (tip->is_work)
			loss_add(search->loss, tip->kind, *tip->name ? tip->name : short_id,
				 tip->kind == LOSS_COMMITS ? search->attempt.count : 1);
	}
	if (stashes)
		loss_add(search->loss, LOSS_STASH, NULL, stashes);
}

int repository_examine(struct search *search, const struct repository *repository, struct refs *refs,
		       struct graph *graph, struct error *err)
{
	const struct root *root = search->root;
	bool is_project = root && str_equal(repository->path, root->common_dir);
	const char *worktree = is_project ? path_below(root->git_dir, root->common_dir) : NULL;
	cleanup_free char *head = worktree ? path_join(worktree, "HEAD") : NULL;

	if (refs_read(search, repository, head, refs, err) < 0)
		return -1;
	return repository_weigh(search, repository, refs, graph, err);
}

static int examine(struct search *search, const struct repository *repository, struct error *err)
{
	cleanup_refs struct refs refs = { 0 };
	cleanup_graph struct graph graph = { 0 };
	size_t before = search->loss->count;

	if (repository_examine(search, repository, &refs, &graph, err) < 0)
		return -1;
	note_tips(search, &refs);
	return search->rescue_dir && search->loss->count > before
		       ? repository_rescue(search, repository, &refs, &graph, err)
		       : 0;
}

static void search_tree(struct search *search, const struct sandbox_tree *tree, bool is_home)
{
	cleanup_repositories struct repositories found = { 0 };
	struct loss *loss = search->loss;
	struct error err = { 0 };

	search->deadline = proc_now_ms() + SEARCH_MS;
	if (repositories_find(tree, is_home, &found, &err) < 0)
		loss_add(loss, LOSS_UNCHECKED, err.message, 1)->in_home = is_home;
	array_each (repository, found.items, found.count) {
		size_t first = loss->count;

		if (examine(search, repository, &err) < 0)
			loss_add(loss, LOSS_UNCHECKED, err.message, 1);
		for (size_t i = first; i < loss->count; i++) {
			loss->items[i].repository = display_name(search, repository);
			loss->items[i].in_home = is_home;
		}
		if (proc_now_ms() > search->deadline && loss->count > first &&
		    loss->items[loss->count - 1].kind == LOSS_UNCHECKED)
			break;
	}
}

void search_trees(struct search *search)
{
	array_each (tree, search->trees->items, search->trees->count)
		search_tree(search, tree, false);
}

void search_home(struct search *search, const char *home_dir)
{
	struct error err = { 0 };
	cleanup_free char *home = fs_home(&err), *upper = sandbox_home_upper(home_dir);
	cleanup_strv struct strv lowers = { 0 };

	if (!home) {
		loss_add(search->loss, LOSS_UNCHECKED, err.message, 1)->in_home = true;
		return;
	}
	/* Even for an empty home, which may have been an overlay when the work was done. */
	strv_add(&lowers, home);
	search_tree(search, &(struct sandbox_tree){ .path = home, .upper = upper, .lowers = lowers }, true);
}

void search_system(struct search *search, const char *system_dir)
{
	cleanup_free char *upper = path_join(system_dir, SYSTEM_UPPER);
	cleanup_free char *storage = path_join(system_dir, SYSTEM_CONTAINERS);
	cleanup_strv struct strv lowers = { 0 };
	char place[] = CONTAINERS_STORAGE;

	strv_add(&lowers, "/");
	search_tree(search,
		    &(struct sandbox_tree){ .path = lowers.items[0], .upper = upper, .lowers = lowers },
		    true);
	search_tree(search, &(struct sandbox_tree){ .path = place, .upper = storage }, true);
}

void loss_add_volumes(const struct box *box, struct loss *loss)
{
	cleanup_free char *dir = workspace_system_dir(box, &box->state);
	cleanup_close int system = open(dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
	cleanup_close int volumes =
		fs_open_beneath(system, SYSTEM_CONTAINERS "/" CONTAINERS_VOLUMES, O_PATH | O_DIRECTORY, 0);
	cleanup_strv struct strv names = { 0 };

	fs_list(volumes, "", &names);
	strv_each (name, &names)
		loss_add(loss, LOSS_VOLUME, *name, 1);
}

void search_free(struct search *search)
{
	strv_free(&search->attempt);
	strv_free(&search->carried);
	strv_free(&search->landed);
	strv_free(&search->landed_commits);
	strv_free(&search->landed_versions);
}
