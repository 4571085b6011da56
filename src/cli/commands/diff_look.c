/* How a patch looks: by the user's git settings, and by the options, which overrule them. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/git.h"
#include "reviewing.h"

static bool says_no(const char *value)
{
	static const char *const words[] = { "false", "never", "no", "off", "0", "" };

	array_each (word, words, value ? COUNT(words) : 0)
		if (strcasecmp(value, *word) == 0)
			return true;
	return false;
}

/* Work can be looked at even if the project is gone, or its config is broken. */
static const char *settings_dir(const char *project)
{
	return fs_is_dir(project) ? project : "/";
}

static void take_palette(struct patch_look *look, const char *project)
{
	static const char *const slots[PAINT_COUNT] = {
		[PAINT_CONTEXT] = "color.diff.context", [PAINT_META] = "color.diff.meta",
		[PAINT_FRAG] = "color.diff.frag",	[PAINT_FUNC] = "color.diff.func",
		[PAINT_OLD] = "color.diff.old",		[PAINT_NEW] = "color.diff.new",
		[PAINT_COMMIT] = "color.diff.commit",
	};

	git_run(&(struct git_call){ .dir = settings_dir(project),
				    .args = GIT_ARGS(
					    "config", "-z", "--type=color", "--get-regexp",
					    "^color\\.diff\\.(context|plain|meta|frag|func|old|new|commit)$"),
				    .output = &look->colors,
				    .may_say_no = true },
		&(struct error){ 0 });
	for (size_t paint = 0; paint < PAINT_COUNT; paint++)
		look->palette[paint] = git_setting(&look->colors, slots[paint]);
	if (!look->palette[PAINT_CONTEXT])
		look->palette[PAINT_CONTEXT] = git_setting(&look->colors, "color.diff.plain");
}

static int take_lines(const char *name, const char *text, unsigned *lines, struct error *err)
{
	long long number;

	if (!text)
		return 0;
	if (!str_to_number(text, 0, INT_MAX, &number))
		return error_usage(err, "%s takes a number of lines, not '%s'", name, text);
	/* No file that is read has more, and the sum of two must fit an int. */
	*lines = number < LIMIT_FILE_SIZE ? (unsigned)number : LIMIT_FILE_SIZE;
	return 0;
}

static int take_algorithm(const char *name, const char *text, struct diff_style *style, struct error *err)
{
	int algorithm = text ? diff_algorithm_named(text) : (int)style->algorithm;

	if (algorithm < 0)
		return error_usage(err, "%s takes myers, minimal, patience or histogram, not '%s'", name,
				   text);
	style->algorithm = (enum diff_algorithm)algorithm;
	return 0;
}

static int take_words(const char *text, struct diff_style *style, struct error *err)
{
	static const char *const modes[] = { [WORDS_NONE] = "none",
					     [WORDS_PLAIN] = "plain",
					     [WORDS_COLOR] = "color",
					     [WORDS_PORCELAIN] = "porcelain" };

	for (size_t mode = 0; mode < COUNT(modes); mode++) {
		if (str_equal(text ? text : "plain", modes[mode])) {
			style->words = (enum word_diff)mode;
			return 0;
		}
	}
	return error_usage(err, "--word-diff takes plain, color, porcelain or none, not '%s'", text);
}

int patch_look_parse(const struct args *args, struct patch_look *look, struct error *err)
{
	struct diff_style *style = &look->style;

	style->context = USUAL_CONTEXT;
	style->ignores_space = args_has(args, "ignore-all-space");
	if (take_lines("-U", args_value(args, "unified"), &style->context, err) < 0 ||
	    take_algorithm("--diff-algorithm", args_value(args, "diff-algorithm"), style, err) < 0)
		return -1;
	return args_has(args, "word-diff") ? take_words(args_value(args, "word-diff"), style, err) : 0;
}

/* Into a pipe or a file, a patch has to stay one that git apply takes, whatever the settings say. */
static void take_style(const struct args *args, const struct buf *settings, struct diff_style *style)
{
	bool on_screen = isatty(STDOUT_FILENO);
	struct error err = { 0 };

	if ((!args_has(args, "diff-algorithm") &&
	     take_algorithm("diff.algorithm", git_setting(settings, "diff.algorithm"), style, &err) < 0) ||
	    (on_screen && !args_has(args, "unified") &&
	     take_lines("diff.context", git_setting(settings, "diff.context"), &style->context, &err) < 0) ||
	    take_lines("diff.interHunkContext", git_setting(settings, "diff.interhunkcontext"),
		       &style->between_hunks, &err) < 0)
		notice_warn("in your git config, %s", err.message);
	style->no_indent_heuristic = says_no(git_setting(settings, "diff.indentheuristic"));
	style->word_regex = xstrdup_or_null(git_setting(settings, "diff.wordregex"));
}

struct output patch_look_start(const struct args *args, const char *project, bool paged,
			       struct patch_look *look)
{
	cleanup_buf struct buf settings = { 0 };

	git_list_settings(settings_dir(project), NULL, &settings, &(struct error){ 0 });
	take_style(args, &settings, &look->style);
	look->style.store = args->session->store;
	paged = paged && start_pager(args, project);
	const char *own = git_setting(&settings, "color.diff");

	if (says_no(own ? own : git_setting(&settings, "color.ui")) ||
	    (paged && says_no(git_setting(&settings, "color.pager"))))
		term_prefer_plain();
	struct output out = term_output(stdout);

	out.color |= look->style.words == WORDS_COLOR && !str_equal(args_value(args, "color"), "never");
	if (out.color && memmem(buf_text(&settings), settings.length, "color.diff.", strlen("color.diff.")))
		take_palette(look, project);
	out.palette = look->palette;
	out.style = &look->style;
	return out;
}

void patch_look_free(struct patch_look *look)
{
	diff_style_free(&look->style);
	buf_free(&look->colors);
}
