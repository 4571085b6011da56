/* The list of a review: all of it but the files' contents, of which it has only the first screen. */
#include <string.h>
#include <sys/stat.h>

#include "box/git.h"
#include "box/held_groups.h"
#include "box/ops/notes.h"
#include "box/verdict.h"
#include "review.h"

/* About as many as fill a window twice. */
#define SCREEN_ROWS 150
/* The page asks by itself for hunks that are past either of these, unless it folds their file. */
#define MOST_EARLY_ROWS 3000
#define LARGEST_EARLY_HUNKS (256 << 10)
/* With fewer files after the first screen, the whole list is there as soon. */
#define FEWEST_LATER 50

static json_t *count_json(size_t count)
{
	return json_integer((json_int_t)count);
}

static json_t *root_index(const struct held_review *review, const struct change_set *set)
{
	return json_integer(set - review->result.sets.items);
}

/* A reason ends with the option that releases the path, for which the page has a button. */
static json_t *reason_json(const struct rule *rule)
{
	const char *option = rule ? strstr(rule->text, " (-") : NULL;

	return option ? web_bytes(rule->text, (size_t)(option - rule->text))
		      : web_text(rule ? rule->text : NULL);
}

static size_t count_lines(const struct buf *text)
{
	size_t count = text->length && text->data[text->length - 1] != '\n';

	for (const char *at = buf_text(text), *end = at + text->length;
	     (at = memchr(at, '\n', (size_t)(end - at))); at++)
		count++;
	return count;
}

static void put_side(json_t *object, bool old, const struct version *version, const struct buf *text,
		     bool binary)
{
	json_object_set_new(object, old ? "old_mode" : "new_mode",
			    version->mode ? json_sprintf("%06o", version->mode) : json_null());
	json_object_set_new(object, old ? "old_version" : "new_version",
			    version->mode ? json_string(version_id(version).text) : json_null());
	json_object_set_new(object, old ? "old_size" : "new_size", count_json(text->length));
	json_object_set_new(object, old ? "old_lines" : "new_lines",
			    count_json(binary ? 0 : count_lines(text)));
}

static int put_contents(json_t *object, struct shown_file *file, struct error *err)
{
	const struct file_diff *diff = &file->diff;
	cleanup_file_texts struct file_texts texts = { 0 };
	cleanup_hunks struct hunks hunks = { 0 };

	if (file_texts_read(file->set->objects, diff, true, &texts, err) < 0 ||
	    (texts.differs && !texts.binary && hunks_find(&texts.before, &texts.after, &hunks, err) < 0))
		return -1;
	array_each (hunk, hunks.items, hunks.count)
		file->rows += hunk->count;
	bool is_file = S_ISREG(diff->after.mode) && (!diff->before.mode || S_ISREG(diff->before.mode));
	bool has_image = (S_ISREG(diff->before.mode) && image_type(diff->old_path) && !texts.revealed) ||
			 (S_ISREG(diff->after.mode) && image_type(diff->new_path));

	file->bytes = hunks.text.length;
	file->too_large = file->bytes > LARGEST_HUNKS || file->rows > MOST_ROWS;
	put_side(object, true, &diff->before, &texts.before, texts.binary);
	put_side(object, false, &diff->after, &texts.after, texts.binary);
	return json_object_update_new(
		object,
		json_pack("{s:o, s:o, s:o, s:o, s:b, s:b, s:b, s:b}", "added", count_json(hunks.added),
			  "removed", count_json(hunks.removed), "hunks", count_json(hunks.count), "rows",
			  count_json(file->rows), "binary", texts.binary, "image", has_image, "too_large",
			  file->too_large, "divisible",
			  is_file && hunks.count && !diff->encoding && !texts.revealed && !file->too_large));
}

static json_t *file_json(const struct held_review *review, const struct shown_file *file)
{
	const struct file_diff *diff = &file->diff;
	const struct change *change = change_set_find(file->set, diff->new_path);
	bool renamed = !str_equal(diff->old_path, diff->new_path);
	cleanup_free char *old_path = renamed ? change_set_name(file->set, diff->old_path) : NULL;
	const char *status = change_status(&(struct change){ .before = diff->before, .after = diff->after });
	json_t *flags = json_array();

	array_each (flag, change ? change->flags : NULL, change->flag_count)
		json_array_append_new(
			flags, json_pack("{s:s, s:o}", "key", flag->key, "text", web_text(flag->text)));
	return json_pack("{s:s, s:o, s:o, s:o, s:o, s:s, s:o, s:o}", "id", file->id, "key",
			 web_key_json(file->path), "path", web_name(file->path), "old_path",
			 web_name(old_path), "root", root_index(review, file->set), "status",
			 renamed ? "renamed" : status, "flags", flags, "released",
			 reason_json(change && change_lands(change) ? change_usual_rule(change) : NULL));
}

int review_count_file(const struct held_review *review, struct shown_file *file, struct error *err)
{
	if (file->entry)
		return 0;
	cleanup_json json_t *entry = file_json(review, file);

	if (put_contents(entry, file, err) < 0)
		return -1;
	file->entry = json_incref(entry);
	return 0;
}

static int list_file(const struct held_review *review, struct shown_file *file, const struct strv *viewed,
		     json_t *files, struct error *err)
{
	if (review_count_file(review, file, err) < 0)
		return -1;
	json_object_set_new(file->entry, "viewed", json_boolean(strv_has_sorted(viewed, file->id)));
	return json_array_append(files, file->entry);
}

static void add_commits(const struct held_review *review, const struct change_set *set, json_t *list)
{
	array_each (commit, set->history.commits, set->history.count) {
		cleanup_free char *author = xformat("%s <%s>", commit->name, commit->email);

		json_array_append_new(list,
				      json_pack("{s:s, s:o, s:o, s:o, s:o, s:o, s:o}", "id", commit->id,
						"root", root_index(review, set), "author", web_name(author),
						"committer", web_name(commit->committer), "time",
						json_time(commit->time), "message", web_text(commit->message),
						"parents", web_texts(&commit->parents)));
	}
}

static void add_held(const struct held_review *review, const struct change_set *set, json_t *list)
{
	cleanup_groups struct held_groups groups = { 0 };

	held_groups_find(set, &groups);
	array_each (group, groups.items, groups.count) {
		const struct rule *rule = group->first->rule;
		cleanup_free char *path = change_set_name(set, group->path);

		json_array_append_new(
			list, json_pack("{s:o, s:o, s:o, s:o, s:s, s:s, s:s, s:o, s:b}", "key",
					web_key_json(path), "path", web_name(path), "root",
					root_index(review, set), "files", count_json(group->files), "status",
					group->mixed_status ? "modified" : change_status(group->first),
					"verdict", verdict_name(rule), "reason", rule->key, "text",
					reason_json(rule), "releasable", rule->release != RELEASE_NONE));
	}
}

/* `branch` is NULL in a comparison, and "" for none. */
static json_t *root_json(const struct change_set *set, const char *branch)
{
	const struct history *history = &set->history;
	json_t *others = json_array();

	array_each (other, set->others.items, set->others.count)
		json_array_append_new(
			others,
			json_pack("{s:o, s:o, s:s, s:o, s:o}", "key", web_key_json(other->name), "name",
				  web_name(other->name), "kind", other_kind_name(other->kind), "commits",
				  count_json(other->commits), "uncommitted", count_json(other->files)));
	return json_pack("{s:o, s:o, s:o, s:o?, s:o, s:o}", "path", web_name(set->project), "place",
			 web_name(set->place), "branch",
			 web_name(branch && *branch ? ref_display_name(branch) : NULL), "upstream",
			 history->brought.count
				 ? json_pack("{s:o, s:o}", "name", web_name(history->brought_from), "commits",
					     count_json(history->brought_count))
				 : NULL,
			 "trouble", web_text(history->trouble), "other_refs", others);
}

static json_t *new_list(const struct call *call, const char *name)
{
	json_t *list = json_array();

	json_object_set_new(call->result, name, list);
	return list;
}

static int add_steps(struct held_review *review, const struct strv *viewed, json_t *steps, struct error *err)
{
	array_each (step, review->steps, review->step_count) {
		json_t *files = json_array();

		json_array_append_new(steps, json_pack("{s:s?, s:o, s:o}", "commit",
						       step->commit ? step->commit->id : NULL, "root",
						       root_index(review, step->set), "files", files));
		for (size_t i = step->first; i < review_step_end(review, step); i++)
			if (list_file(review, &review->files[i], viewed, files, err) < 0)
				return -1;
	}
	return 0;
}

/* Lists the files that fill the first screen, with their hunks. A file that is viewed shows only its heading.
 */
static int list_screen(const struct held_review *review, const struct strv *viewed, json_t *files,
		       json_t *hunks, struct error *err)
{
	for (size_t i = 0, rows = 0; i < review->count && rows < SCREEN_ROWS; i++) {
		struct shown_file *file = &review->files[i];

		if (list_file(review, file, viewed, files, err) < 0)
			return -1;
		rows += 2;
		if (!file->rows || file->rows > MOST_EARLY_ROWS || file->bytes > LARGEST_EARLY_HUNKS ||
		    strv_has_sorted(viewed, file->id))
			continue;
		rows += file->rows;
		if (review_add_hunks(file, hunks, err) < 0)
			return -1;
	}
	return 0;
}

static void describe_roots(const struct call *call, const struct held_review *review)
{
	const struct review_result *result = &review->result;
	json_t *roots = new_list(call, "roots"), *commits = new_list(call, "commits"),
	       *held = new_list(call, "held");
	bool was_reviewed = false;

	for (size_t i = 0; i < result->sets.count; i++) {
		const struct change_set *set = &result->sets.items[i];

		json_array_append_new(
			roots, root_json(set, i < result->branches.count ? result->branches.items[i] : NULL));
		add_commits(review, set, commits);
		add_held(review, set, held);
		was_reviewed |= set->was_reviewed;
	}
	call_answer(call, "{s:s, s:o, s:b}", "box", review->box->name, "stamp", web_stamp(review->stamp),
		    "was_reviewed", was_reviewed);
}

/* A partial list has the flagged files too, as the page names them above the first. */
static int list_rest(const struct held_review *review, bool partial, const struct strv *viewed, json_t *files,
		     struct error *err)
{
	for (size_t i = json_array_size(files); i < review->count; i++) {
		struct shown_file *file = &review->files[i];
		const struct change *change = change_set_find(file->set, file->diff.new_path);

		if ((!partial || (change && change->flag_count)) &&
		    list_file(review, file, viewed, files, err) < 0)
			return -1;
	}
	return 0;
}

int review_describe(const struct call *call, struct held_review *review, struct error *err)
{
	json_t *files = new_list(call, "files"), *steps = new_list(call, "steps"),
	       *hunks = new_list(call, "first_hunks");
	cleanup_strv struct strv viewed = { 0 };

	/* A review whose notes cannot be read or written is still worth showing; an apply then asks. */
	if (op_viewed(call->session, &(struct viewed_request){ .box = call->box }, &viewed, err) < 0)
		notice_error(err);
	describe_roots(call, review);
	if ((review->by_commit ? add_steps(review, &viewed, steps, err)
			       : list_screen(review, &viewed, files, hunks, err)) < 0)
		return -1;
	bool partial = !review->by_commit && call_flag(call, "partial") &&
		       review->count - json_array_size(files) >= FEWEST_LATER;

	if (!review->by_commit && list_rest(review, partial, &viewed, files, err) < 0)
		return -1;
	/* Nothing can land by a list that lacks some of it. */
	cleanup_free char *shown = partial ? NULL : review_digest(&review->result);

	return call_answer(call, "{s:s?, s:b}", "shown", shown, "partial", partial);
}
