/* One file's patch. The headers are ours, as libgit2 gets some of them wrong. */
#include <string.h>
#include <sys/stat.h>

#include "box/escape.h"
#include "box/show.h"
#include "box/threads.h"
#include "lines.h"

#define SHORT_ID 12

struct printer {
	const struct output *out;
	bool counts_only;
	struct line_counts *counts;
};

static int find_hunks(const struct printer *printer, const struct buf *before, const struct buf *after,
		      struct hunks *hunks, struct error *err)
{
	struct diff_style *style = printer->out->style;

	if (hunks_find_as(style, before, after, hunks, err) < 0)
		return -1;
	printer->counts->added += hunks->added;
	printer->counts->removed += hunks->removed;
	printer->counts->partly_shown |=
		style && style->ignores_space && !hunks_are_whole(hunks, before, after);
	return 0;
}

static int print_hunks(const struct printer *printer, const struct hunks *hunks, const struct buf *before,
		       const struct buf *after, struct error *err)
{
	const struct output *out = printer->out;
	cleanup_hunks struct hunks words = { 0 };

	if (!out->style || out->style->words == WORDS_NONE) {
		lines_put_hunks(out, hunks);
		return 0;
	}
	if (hunks_find_words(out->style, before, after, &words, err) < 0)
		return -1;
	lines_put_words(out, &words, out->style->words);
	printer->counts->partly_shown |= !words_are_whole(&words, before);
	return 0;
}

static int put_binary(const git_diff_delta *delta, const git_diff_hunk *hunk, const git_diff_line *line,
		      void *printer)
{
	(void)delta, (void)hunk;
	if (line->origin != GIT_DIFF_LINE_FILE_HDR)
		lines_put(((const struct printer *)printer)->out, PAINT_CONTEXT, 0, line->content,
			  line->content_len);
	return 0;
}

static int print_binary(struct printer *printer, const struct buf *before, const struct buf *after,
			struct error *err)
{
	const git_diff_options options = { .version = GIT_DIFF_OPTIONS_VERSION,
					   .flags = GIT_DIFF_FORCE_BINARY | GIT_DIFF_SHOW_BINARY };
	git_patch *patch = NULL;
	bool failed = git_patch_from_buffers(&patch, buf_text(before), before->length, "a", buf_text(after),
					     after->length, "a", &options) < 0 ||
		      git_patch_print(patch, put_binary, printer) < 0;

	git_patch_free(patch);
	return failed ? error_git(err, "cannot make the patch") : 0;
}

char *show_path(const struct output *out, const char *path)
{
	cleanup_free char *whole = path_join(out->dir ? out->dir : "", path);

	return escape_name(whole);
}

static char *quote(const char *prefix, const char *path)
{
	cleanup_free char *joined = xformat("%s%s", prefix, path);

	return escape_name(joined);
}

/* A tab tells patch where a name with spaces ends. */
static void add_file_line(struct buf *header, const char *marker, const struct version *version,
			  const char *name)
{
	buf_printf(header, "%s %s%s\n", marker, version->mode ? name : "/dev/null",
		   version->mode && strchr(name, ' ') ? "\t" : "");
}

static void add_index_line(struct buf *header, const struct file_diff *diff, int digits)
{
	const struct oid none = { .length = (diff->before.mode ? diff->before : diff->after).id.length };

	buf_printf(header, "index %.*s..%.*s", digits,
		   oid_text(diff->before.mode ? &diff->before.id : &none).text, digits,
		   oid_text(diff->after.mode ? &diff->after.id : &none).text);
	if (diff->before.mode == diff->after.mode)
		buf_printf(header, " %06o", diff->after.mode);
	buf_puts(header, "\n");
}

static void print_header(const struct output *out, const struct file_diff *diff, bool differs, bool binary)
{
	cleanup_free char *a = quote("a/", diff->old_path), *b = quote("b/", diff->new_path);
	cleanup_free char *from = quote("", diff->old_path), *to = quote("", diff->new_path);
	cleanup_buf struct buf header = { 0 };
	cleanup_strv struct strv lines = { 0 };

	buf_printf(&header, "diff --git %s %s\n", a, b);
	if (!diff->before.mode)
		buf_printf(&header, "new file mode %06o\n", diff->after.mode);
	else if (!diff->after.mode)
		buf_printf(&header, "deleted file mode %06o\n", diff->before.mode);
	else if (diff->before.mode != diff->after.mode)
		buf_printf(&header, "old mode %06o\nnew mode %06o\n", diff->before.mode, diff->after.mode);
	if (!str_equal(diff->old_path, diff->new_path))
		buf_printf(&header, "similarity index %u%%\nrename from %s\nrename to %s\n", diff->similarity,
			   from, to);
	if (differs || !diff->before.mode || !diff->after.mode)
		add_index_line(&header, diff, binary ? OID_TEXT_SIZE - 1 : SHORT_ID);
	if (differs && !binary) {
		add_file_line(&header, "---", &diff->before, a);
		add_file_line(&header, "+++", &diff->after, b);
	} else if (differs && out->screen) {
		buf_printf(&header, "Binary files %s and %s differ\n", a, b);
	}
	strv_split(&lines, buf_text(&header), "\n");
	strv_each (line, &lines) {
		cleanup_free char *whole = xformat("%s\n", *line);

		lines_put(out, PAINT_META, 0, whole, strlen(whole));
	}
}

void show_patch_header(const struct output *out, const struct file_diff *diff, bool differs, bool binary)
{
	const char *dir = out->dir ? out->dir : "";
	cleanup_free char *old_path = path_join(dir, diff->old_path),
			  *new_path = path_join(dir, diff->new_path);
	struct file_diff placed = *diff;

	placed.old_path = old_path;
	placed.new_path = new_path;
	print_header(out, &placed, differs, binary);
}

static int read_side(struct objects *objects, const struct version *version, const char *encoding,
		     struct buf *out, struct error *err)
{
	if (version->mode == GIT_FILEMODE_COMMIT && oid_is_none(&version->id))
		buf_puts(out, "Subproject commit of its uncommitted work\n");
	else if (version->mode == GIT_FILEMODE_COMMIT)
		buf_printf(out, "Subproject commit %s\n", oid_text(&version->id).text);
	return version_read_text(objects, version, encoding, out, err);
}

bool file_diff_is_edit(const struct file_diff *diff)
{
	return diff->before.mode == diff->after.mode && str_equal(diff->old_path, diff->new_path);
}

static bool is_small_and_private(const struct objects *objects, const struct version *version)
{
	return !version_has_blob(version) || (objects_is_private(objects, &version->id) &&
					      objects_size(objects, &version->id) <= LARGEST_AHEAD);
}

bool file_diff_suits_thread(const struct objects *objects, const struct file_diff *diff,
			    const struct diff_style *style)
{
	return (!style || (style->algorithm != ALGORITHM_HISTOGRAM && style->words == WORDS_NONE)) &&
	       is_small_and_private(objects, &diff->before) && is_small_and_private(objects, &diff->after);
}

int file_texts_read(struct objects *objects, const struct file_diff *diff, bool screen,
		    struct file_texts *texts, struct error *err)
{
	if (read_side(objects, &diff->before, diff->encoding, &texts->before, err) < 0 ||
	    read_side(objects, &diff->after, diff->encoding, &texts->after, err) < 0)
		return -1;
	bool binary = content_is_binary(&texts->before) || content_is_binary(&texts->after);

	texts->differs = !buf_equal(&texts->before, &texts->after);
	/* Text that takes a binary's place is what has to be read. */
	texts->revealed = binary && screen && texts->after.length && !content_is_binary(&texts->after);
	texts->binary = binary && !texts->revealed;
	if (texts->revealed)
		buf_clear(&texts->before);
	return 0;
}

void file_texts_free(struct file_texts *texts)
{
	buf_free(&texts->before);
	buf_free(&texts->after);
}

static int print_one(struct printer *printer, struct objects *objects, const struct file_diff *diff,
		     struct error *err)
{
	cleanup_file_texts struct file_texts texts = { 0 };
	cleanup_hunks struct hunks hunks = { 0 };
	bool screen = !printer->counts_only && printer->out->screen;

	if (file_texts_read(objects, diff, screen, &texts, err) < 0)
		return -1;
	const struct buf *before = &texts.before, *after = &texts.after;
	bool differs = texts.differs, binary = texts.binary;

	printer->counts->binary |= binary && differs;
	if (differs && !binary && find_hunks(printer, before, after, &hunks, err) < 0)
		return -1;
	if (printer->counts_only || (differs && !binary && !hunks.count && file_diff_is_edit(diff)))
		return 0;
	show_patch_header(printer->out, diff, differs, binary);
	if (differs && binary && !screen)
		return print_binary(printer, before, after, err);
	return hunks.count ? print_hunks(printer, &hunks, before, after, err) : 0;
}

static int print_file(struct printer printer, struct objects *objects, const struct file_diff *diff,
		      struct error *err)
{
	struct file_diff removal = *diff, addition = *diff;

	if (!diff->before.mode || !diff->after.mode ||
	    (diff->before.mode & S_IFMT) == (diff->after.mode & S_IFMT))
		return print_one(&printer, objects, diff, err);
	/* git apply takes a file that becomes a link as one that goes and one that comes. */
	removal.after.mode = addition.before.mode = 0;
	return print_one(&printer, objects, &removal, err) < 0 ? -1
							       : print_one(&printer, objects, &addition, err);
}

int show_patch(const struct output *out, struct objects *objects, const struct file_diff *diff,
	       struct line_counts *counts, struct error *err)
{
	return print_file((struct printer){ out ? out : &(struct output){ 0 }, !out, counts }, objects, diff,
			  err);
}

int show_count(const struct output *out, struct objects *objects, const struct file_diff *diff,
	       struct line_counts *counts, struct error *err)
{
	return print_file((struct printer){ out, true, counts }, objects, diff, err);
}
