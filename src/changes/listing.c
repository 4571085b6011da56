/* Parses what the confined git has printed: NUL-ended fields, in sections that start with \001. */
#include <stdlib.h>
#include <string.h>

#include "parts.h"

struct parser {
	const struct buf *text;
	size_t at;
	struct objects *objects;
	struct history *history;
	size_t next_commit; /* the entries come in the order of the commits */
};

static const char *next(struct parser *parser)
{
	const char *field = buf_next_field(parser->text, &parser->at);

	return field ? field : "";
}

static void add_index_entry(struct history *history, const char *field, const char *path)
{
	struct commit_entry entry = { 0 };
	char status = version_parse_change(field, &entry.before, &entry.after);

	if (status)
		strv_add(status == 'D' ? &history->removed : &history->added, path);
	if (entry.before.mode == GIT_FILEMODE_COMMIT || entry.after.mode == GIT_FILEMODE_COMMIT) {
		entry.path = xstrdup(path);
		*array_push(history->submodules, history->submodule_count) = entry;
	}
}

/* A rename becomes a path that goes and one that comes. */
static void add_commit_entry(struct parser *parser, struct commit *commit, const char *field)
{
	struct commit_entry entry = { 0 };
	char status = version_parse_change(field, &entry.before, &entry.after);
	const char *path = next(parser), *to = status == 'R' ? next(parser) : path;

	if (!status)
		return;
	if (status == 'R') {
		*array_push(commit->entries, commit->entry_count) =
			(struct commit_entry){ xstrdup(path), entry.before, .moved_to = xstrdup(to) };
		entry.before = (struct version){ 0 };
	}
	entry.path = xstrdup(to);
	*array_push(commit->entries, commit->entry_count) = entry;
}

static int compare_entries(const void *a, const void *b)
{
	return strcmp(((const struct commit_entry *)a)->path, ((const struct commit_entry *)b)->path);
}

/* A forged tree can list a path twice, or one that leads elsewhere. */
static void settle_entries(struct commit *commit)
{
	size_t kept = 0;

	array_sort(commit->entries, commit->entry_count, sizeof(*commit->entries), compare_entries);
	array_each (entry, commit->entries, commit->entry_count) {
		if (path_is_plain(entry->path) &&
		    !(kept && str_equal(commit->entries[kept - 1].path, entry->path))) {
			commit->entries[kept++] = *entry;
			continue;
		}
		free(entry->path);
		free(entry->moved_to);
	}
	commit->entry_count = kept;
}

/* `git cat-file --batch` prints "ID commit SIZE\n", the bytes and "\n" for each. The id is worked out here.
 */
static void take_commits(struct parser *parser)
{
	const struct buf *text = parser->text;
	struct error ignored;
	struct oid id;

	for (const char *rest;
	     (rest = oid_parse_start(text->data + parser->at, &id)) && str_starts(rest, " commit ");) {
		char *end;
		unsigned long long size = strtoull(rest + strlen(" commit "), &end, 10);
		size_t start = (size_t)(end - text->data) + 1;

		if (*end != '\n' || size >= text->length - start ||
		    objects_hash(parser->objects, GIT_OBJECT_COMMIT, end + 1, size, &id, &ignored) < 0)
			return;
		struct commit *commit = array_push(parser->history->commits, parser->history->count);

		commit->id = xstrdup(oid_text(&id).text);
		commit_parse(commit, end + 1, size);
		parser->at = start + size + 1;
	}
}

/* "ID\nREF\n" for the commit, and for a stash then the id of its files. */
static void take_head(struct history *history, const char *field)
{
	cleanup_strv struct strv lines = { 0 };
	struct oid id;

	strv_split(&lines, field, "\n");
	strv_each (line, &lines) {
		char **place = !oid_parse(*line, &id) ? &history->branch
			       : history->head	      ? &history->stash
						      : &history->head;

		if (!*place && (place != &history->branch || str_starts(*line, "refs/heads/")))
			*place = xstrdup(*line);
	}
}

void history_parse(struct history *history, struct objects *objects, const struct buf *output)
{
	struct parser parser = { output, 0, objects, history, 0 };
	struct commit *commit = NULL;
	const char *section = "";

	while (parser.at < output->length && !str_equal(section, "end")) {
		const char *field = next(&parser);

		field += *field == '\n';
		if (*field == '\001')
			section = field + 1;
		if (str_equal(field, "\001head") && !history->head) {
			take_head(history, next(&parser));
		} else if (str_equal(field, "\001objects") && !history->count) {
			take_commits(&parser);
		} else if (str_equal(field, "\001commit")) {
			commit = parser.next_commit < history->count ? &history->commits[parser.next_commit++]
								     : NULL;
			if (!commit || !str_equal(commit->id, next(&parser)))
				break;
		} else if (*field == ':' && str_equal(section, "head")) {
			add_index_entry(history, field, next(&parser));
		} else if (*field == ':' && str_equal(section, "commit") && commit) {
			add_commit_entry(&parser, commit, field);
		} else if (str_starts(field, "S ") && str_equal(section, "sparse")) {
			strv_add(&history->sparse, field + 2);
		}
	}
	array_each (listed, history->commits, history->count)
		settle_entries(listed);
	if (history->count > LIMIT_COMMITS)
		history->trouble = xformat("it has more than %d new commits, the limit", LIMIT_COMMITS);
	else if (!str_equal(section, "end") || parser.next_commit != history->count)
		history->trouble = xstrdup("its commits cannot be read");
	strv_sort(&history->added);
	strv_sort(&history->removed);
	strv_sort(&history->sparse);
}

void history_drop_shared(struct history *history, const struct history *other)
{
	size_t shared = 0;

	while (shared < history->count && shared < other->count &&
	       str_equal(history->commits[shared].id, other->commits[shared].id))
		commit_free(&history->commits[shared++]);
	history->count -= shared;
	if (shared)
		memmove(history->commits, history->commits + shared,
			history->count * sizeof(*history->commits));
}
