/*
 * `git diff-tree --stdin` prints the patch for each pair of trees that it is sent, and repeats any other
 * line, which so marks the patch's end. Each text becomes a tree of one file, in a repository made for this.
 */
#include "differ.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "box/fs.h"
#include "box/git.h"

#define END_MARK "over\n"

struct differ {
	struct tempdir temp;
	struct objects *hasher;
	int objects_dir;
	struct proc_partner git;
};

static const char *const algorithms[] = {
	[ALGORITHM_MYERS] = "myers",
	[ALGORITHM_MINIMAL] = "minimal",
	[ALGORITHM_PATIENCE] = "patience",
	[ALGORITHM_HISTOGRAM] = "histogram",
};

int diff_algorithm_named(const char *name)
{
	for (size_t i = 0; i < COUNT(algorithms); i++)
		if (strcasecmp(name, algorithms[i]) == 0)
			return (int)i;
	return strcasecmp(name, "default") == 0 ? ALGORITHM_MYERS : -1;
}

static void add_options(const struct diff_style *style, bool words, struct strv *options)
{
	strv_addf(options, "-U%u", style->context);
	strv_addf(options, "--inter-hunk-context=%u", style->between_hunks);
	strv_addf(options, "--diff-algorithm=%s", algorithms[style->algorithm]);
	strv_add(options, style->no_indent_heuristic ? "--no-indent-heuristic" : "--indent-heuristic");
	if (style->ignores_space)
		strv_add(options, "-w");
	if (words && style->word_regex)
		strv_addf(options, "--word-diff-regex=%s", style->word_regex);
	if (words)
		strv_add(options, "--word-diff=porcelain");
}

static int start(struct differ *differ, const struct diff_style *style, bool words, struct error *err)
{
	static const char head[] = "ref: refs/heads/none\n";
	cleanup_strv struct strv options = { 0 }, env = { 0 };

	if (objects_open(style->store, &differ->hasher, err) < 0 ||
	    tempdir_make(style->store, &differ->temp, err) < 0)
		return -1;
	cleanup_close int dir = open(differ->temp.dir, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (dir < 0 || mkdirat(dir, "refs", 0700) < 0 ||
	    (differ->objects_dir = fs_mkdirs_beneath(dir, "objects", 0700)) < 0)
		return error_sys(err, "cannot write in %s", differ->temp.dir);
	if (fs_write_file(dir, "HEAD", head, strlen(head), 0600, err) < 0)
		return -1;
	add_options(style, words, &options);
	strv_addf(&env, "GIT_DIR=%s", differ->temp.dir);
	strv_add(&env, "GIT_DIFF_OPTS");
	return git_start(&(struct git_call){ .dir = differ->temp.dir,
					     .args = GIT_ARGS("-c", "diff.suppressBlankEmpty=false", "-c",
							      "core.attributesFile=/dev/null", "diff-tree",
							      "--stdin", "-p", "--text", "--no-color"),
					     .more_args = &options,
					     .env = &env },
			 &differ->git, err);
}

static int put_object(struct differ *differ, git_object_t type, const struct buf *content, struct oid *id,
		      struct error *err)
{
	if (objects_hash(differ->hasher, type, buf_text(content), content->length, id, err) < 0)
		return -1;
	return loose_write(id, type, content, differ->objects_dir, 0700, err);
}

static int put_text(struct differ *differ, const struct buf *text, struct oid *tree, struct error *err)
{
	cleanup_buf struct buf entry = { 0 };
	struct oid blob;

	if (put_object(differ, GIT_OBJECT_BLOB, text, &blob, err) < 0)
		return -1;
	buf_put_field(&entry, "100644 text");
	buf_add(&entry, blob.bytes, blob.length);
	return put_object(differ, GIT_OBJECT_TREE, &entry, tree, err);
}

/* " -START[,LINES]", or the same with a plus. Gives what follows it. */
static const char *read_range(const char *text, int *start, int *lines)
{
	char *end;

	*start = (int)strtol(text + 2, &end, 10);
	*lines = *end == ',' ? (int)strtol(end + 1, &end, 10) : 1;
	return end;
}

static void take_line(struct hunks *hunks, const char *line, size_t length)
{
	if (str_starts(line, "@@ ")) {
		struct hunk *hunk = array_push(hunks->items, hunks->count);

		hunk->header = xstrndup(line, length);
		read_range(read_range(line + 2, &hunk->old_start, &hunk->old_lines), &hunk->new_start,
			   &hunk->new_lines);
		return;
	}
	if (!hunks->count)
		return;
	struct hunk *hunk = &hunks->items[hunks->count - 1];
	size_t skip = *line != '\\';

	/* As libgit2 has it: a line without an end has none, and the remark on it starts with one. */
	if (!skip && hunk->count) {
		hunk->lines[hunk->count - 1].length--;
		hunks->text.length--;
	}
	*array_push(hunk->lines, hunk->count) =
		(struct hunk_line){ *line, hunks->text.length, length - skip + !skip };
	buf_puts(&hunks->text, skip ? "" : "\n");
	buf_add(&hunks->text, line + skip, length - skip);
	hunks->added += *line == '+';
	hunks->removed += *line == '-';
}

static int read_patch(struct differ *differ, struct hunks *hunks)
{
	cleanup_free char *line = NULL;
	size_t room = 0;

	for (ssize_t length; (length = getline(&line, &room, differ->git.answers)) > 0;) {
		if (str_equal(line, END_MARK))
			return 0;
		take_line(hunks, line, (size_t)length);
	}
	return -1;
}

int differ_compare(struct differ **differ, const struct diff_style *style, bool words,
		   const struct buf *before, const struct buf *after, struct hunks *hunks, struct error *err)
{
	struct oid from, to;

	if (!*differ) {
		*differ = xcalloc(1, sizeof(**differ));
		(*differ)->objects_dir = -1;
		if (start(*differ, style, words, err) < 0) {
			differ_end(differ);
			return -1;
		}
	}
	if (put_text(*differ, before, &from, err) < 0 || put_text(*differ, after, &to, err) < 0)
		return -1;
	cleanup_free char *question = xformat("%s %s\n" END_MARK, oid_text(&from).text, oid_text(&to).text);

	if (proc_partner_tell(&(*differ)->git, question) == 0 && read_patch(*differ, hunks) == 0)
		return 0;
	error_set(err, "git has failed to compare two versions of a file");
	return words && style->word_regex
		       ? error_hint(err, "Is diff.wordRegex in your git config a valid regular expression?")
		       : error_hint(err, "Try --diff-algorithm myers, without --word-diff.");
}

void differ_end(struct differ **differ)
{
	if (!*differ)
		return;
	proc_partner_end(&(*differ)->git);
	fd_close(&(*differ)->objects_dir);
	objects_close(&(*differ)->hasher);
	tempdir_free(&(*differ)->temp);
	mem_free_pointer(differ);
}
