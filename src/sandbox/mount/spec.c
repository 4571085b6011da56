/* What can be said of a spec without starting its sandbox. */
#include "plan.h"

#include <stdlib.h>

int sandbox_hidden_paths(const struct sandbox_spec *spec, struct strv *paths, struct error *err)
{
	cleanup_survey struct survey survey = { 0 };

	if (survey_host(spec, &survey, err) < 0)
		return -1;
	strv_extend(paths, &survey.own);
	strv_extend(paths, &survey.secrets);
	strv_extend(paths, &survey.hidden);
	return 0;
}

int sandbox_check_shares(const struct options *options, const char *box_home, struct error *err)
{
	const struct sandbox_spec spec = { .box_home = box_home,
					   .options = options,
					   .trees = &(struct sandbox_trees){ 0 } };
	cleanup_survey struct survey survey = { 0 };
	cleanup_mount_plan struct mount_plan plan = { 0 };

	if (!options->ro.count && !options->rw.count && !options->hide.count)
		return 0;
	return survey_host(&spec, &survey, err) < 0 ? -1 : plan_box(&spec, &survey, &plan, err);
}

char *sandbox_home_upper(const char *home_dir)
{
	return path_join(home_dir, "upper");
}

static void tree_free(struct sandbox_tree *tree)
{
	free(tree->path);
	strv_free(&tree->lowers);
	free(tree->upper);
	free(tree->work);
	free(tree->git_dir);
	free(tree->monitored_at);
}

void sandbox_trees_free(struct sandbox_trees *trees)
{
	array_each (tree, trees->items, trees->count)
		tree_free(tree);
	array_each (part, trees->parts, trees->part_count) {
		tree_free(&part->tree);
		fd_close(&part->fd);
	}
	free(trees->parts);
	free(trees->monitor);
	free(trees->items);
	strv_free(&trees->readable);
	secret_files_free(&trees->secrets);
	*trees = (struct sandbox_trees){ 0 };
}
