/* The changes that a command line selects, and the command line that selects them again. */
#include "reviewing.h"

#include <stdlib.h>
#include <unistd.h>

struct chosen args_chosen(const struct args *args)
{
	struct chosen chosen = { .here = getcwd(NULL, 0) };

	chosen.request =
		(struct selection_request){ chosen.here, args->rest, .untracked = args_has(args, "untracked"),
					    .ref = args_value(args, "ref") };
	args_values(args, "include", &chosen.request.includes);
	args_values(args, "exclude", &chosen.request.excludes);
	return chosen;
}

void chosen_free(struct chosen *chosen)
{
	free(chosen->here);
	strv_free(&chosen->request.includes);
	strv_free(&chosen->request.excludes);
}

static void add_quoted(struct buf *line, const char *before, const struct strv *words)
{
	strv_each (word, words) {
		cleanup_free char *quoted = str_shell_quote(*word);

		buf_printf(line, " %s%s", before, quoted);
	}
}

static bool lands_only_as_files(const struct change_set *set)
{
	array_each (change, set->changes, set->count)
		if (change_lands(change) && (facts_have(&change->facts, FACT_NESTED_REPO)))
			return true;
	return false;
}

char *apply_command_line(const struct args *args, const struct change_sets *sets, bool untracked)
{
	cleanup_strv struct strv includes = { 0 }, excludes = { 0 };
	struct buf line = { 0 };
	static const char *const repeated[] = { "ref", "branch" };
	bool files_only = args_has(args, "no-commit");

	array_each (set, sets->items, sets->count)
		files_only |= lands_only_as_files(set);
	buf_printf(&line, "box apply %s%s%s", sets->items->box, untracked ? " -u" : "",
		   files_only ? " --no-commit" : "");
	array_each (option, repeated, COUNT(repeated)) {
		cleanup_free char *quoted =
			args_has(args, *option) ? str_shell_quote(args_value(args, *option)) : NULL;

		if (quoted)
			buf_printf(&line, " --%s %s", *option, quoted);
	}
	args_values(args, "include", &includes);
	add_quoted(&line, "--include ", &includes);
	args_values(args, "exclude", &excludes);
	add_quoted(&line, "--exclude ", &excludes);
	if (args->rest.count)
		buf_puts(&line, " --");
	add_quoted(&line, "", &args->rest);
	return buf_take(&line);
}
