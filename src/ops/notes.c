#include "box/ops/notes.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <time.h>

#include "box/fs.h"
#include "box/picks.h"
#include "shared.h"

#define COMMENTS "comments"

/* One of a box's files of notes: a JSON array, under a lock of its own. */
struct notes {
	struct box *box; /* not locked */
	char *path;
	int lock;
	json_t *items;
};
#define cleanup_notes CLEANUP(notes_close)

static void notes_close(struct notes *notes)
{
	box_free(&notes->box);
	mem_free_pointer(&notes->path);
	fd_close(&notes->lock);
	json_decref(notes->items);
}

static int notes_open(struct session *session, const char *name, const char *file, struct notes *notes,
		      struct error *err)
{
	cleanup_buf struct buf text = { 0 };

	if (session_load_box(session, name, &notes->box, err) < 0)
		return -1;
	notes->path = path_join(notes->box->dir, file);
	notes->lock = store_lock(session->store, notes->path, LOCK_EXCLUSIVE, err);
	if (notes->lock < 0)
		return -1;
	if (fs_read_file(AT_FDCWD, notes->path, &text, err) < 0) {
		notes->items = json_array();
		return err->code == ENOENT ? 0 : -1;
	}
	notes->items = json_loadb(buf_text(&text), text.length, 0, NULL);
	if (json_is_array(notes->items))
		return 0;
	error_set(err, "%s is damaged", notes->path);
	return error_hint(err, "Mend it, or move it away to start without those notes.");
}

static int notes_save(const struct notes *notes, struct error *err)
{
	cleanup_free char *text = json_dumps(notes->items, JSON_COMPACT);

	return text ? fs_save_file(notes->path, text, strlen(text), 0600, err)
		    : error_set(err, "cannot write %s", notes->path);
}

static const char *field(const json_t *comment, const char *name)
{
	const char *text = json_string_value(json_object_get(comment, name));

	return text ? text : "";
}

static int check_text(const char *text, struct error *err)
{
	if (str_is_blank(text))
		return error_usage(err, "the comment is empty");
	if (strlen(text) > COMMENT_LIMIT)
		return error_usage(err, "a comment may have %d KiB at most", COMMENT_LIMIT >> 10);
	return 0;
}

static int add(json_t *comments, const struct new_comment *new, struct error *err)
{
	char id[ID_SIZE];

	if (check_text(new->text, err) < 0)
		return -1;
	if (json_array_size(comments) >= MOST_COMMENTS) {
		error_set(err, "a box may have %d comments at most", MOST_COMMENTS);
		return error_hint(err, "Delete some that have been sent.");
	}
	store_new_id(id);
	json_array_append_new(comments,
			      json_pack("{s:s, s:s, s:o, s:s, s:s?, s:I, s:I, s:o, s:o, s:o, s:n}", "id", id,
					"key", new->key, "path", json_text(new->path), "side",
					new->on_old ? "old" : "new", "version", new->version, "line",
					(json_int_t) new->line, "end_line", (json_int_t) new->end_line,
					"quote", json_texts(&new->quote), "text", json_text(new->text),
					"created", json_time(time(NULL)), "sent"));
	return 0;
}

static int refuse_edit(const char *why, struct error *err)
{
	error_set(err, "that comment has been %s", why);
	err->code = ERROR_STALE;
	return -1;
}

/* What was sent and is then edited is new to the agent. */
static int edit(json_t *comments, const struct comments_request *request, struct error *err)
{
	const char *text = request->text;
	json_t *comment;
	size_t i;

	if (check_text(text, err) < 0)
		return -1;
	json_array_foreach (comments, i, comment) {
		if (!str_equal(field(comment, "id"), request->edit))
			continue;
		if (str_equal(field(comment, "text"), text))
			return 0;
		if (request->was && !str_equal(field(comment, "text"), request->was))
			return refuse_edit("edited elsewhere", err);
		json_object_update_new(comment, json_pack("{s:o, s:n}", "text", json_text(text), "sent"));
		return 0;
	}
	return refuse_edit("deleted", err);
}

static void remove_some(json_t *comments, const struct strv *ids)
{
	for (size_t i = json_array_size(comments); i-- > 0;)
		if (strv_has(ids, field(json_array_get(comments, i), "id")))
			json_array_remove(comments, i);
}

static void describe(const json_t *comment, struct buf *text)
{
	long long line = json_integer_value(json_object_get(comment, "line"));
	long long end = json_integer_value(json_object_get(comment, "end_line"));
	const json_t *quote = json_object_get(comment, "quote");

	buf_printf(text, "\n\n%s", field(comment, "path"));
	if (line)
		buf_printf(text, end > line ? ":%lld-%lld" : ":%lld", line, end);
	if (line && str_equal(field(comment, "side"), "old"))
		buf_puts(text, " (as it was before your change)");
	for (size_t i = 0; i < json_array_size(quote); i++)
		if (json_is_string(json_array_get(quote, i)))
			buf_printf(text, "\n> %s", json_string_value(json_array_get(quote, i)));
	buf_printf(text, "\n%s", field(comment, "text"));
}

/* The lock is held meanwhile, so that a second click sends nothing twice. */
static int send_some(struct session *session, json_t *comments, const struct comments_request *request,
		     enum tell_delivery *delivery, struct error *err)
{
	cleanup_json json_t *unsent = json_array();
	cleanup_tell_result struct tell_result told = { 0 };
	cleanup_buf struct buf text = { 0 };
	json_t *comment;
	size_t i;

	json_array_foreach (comments, i, comment)
		if (!*field(comment, "sent") && strv_has(request->send, field(comment, "id")))
			json_array_append(unsent, comment);
	if (!json_array_size(unsent))
		return error_set(err, "none of those comments is still to be sent");
	if (request->text && *request->text)
		buf_printf(&text, "%s\n\n", request->text);
	buf_puts(&text, "I have reviewed your changes. Please address each of these comments. "
			"Lines that start with > quote the file as I read it.");
	json_array_foreach (unsent, i, comment)
		describe(comment, &text);
	if (op_tell(session, &(struct tell_request){ .box = request->box, .text = text.data }, &told, err) <
	    0)
		return error_wrap(err, "the comments are kept, and were not sent");
	*delivery = told.delivery;
	json_array_foreach (unsent, i, comment)
		json_object_set_new(comment, "sent", json_time(time(NULL)));
	return 0;
}

int op_comments(struct session *session, const struct comments_request *request,
		struct comments_result *result, struct error *err)
{
	cleanup_notes struct notes notes = { .lock = -1 };

	if (notes_open(session, request->box, COMMENTS, &notes, err) < 0 ||
	    (request->add && add(notes.items, request->add, err) < 0) ||
	    (request->add && session_take_over(session, notes.box, err) < 0) ||
	    (request->edit && edit(notes.items, request, err) < 0) ||
	    (request->send && send_some(session, notes.items, request, &result->delivery, err) < 0))
		return -1;
	if (request->remove)
		remove_some(notes.items, request->remove);
	if ((request->add || request->edit || request->send || request->remove) &&
	    notes_save(&notes, err) < 0)
		return request->send ? error_wrap(err, "the comments were sent, but still show as unsent")
				     : -1;
	result->comments = json_incref(notes.items);
	return 0;
}

size_t comments_unsent(const struct box *box)
{
	cleanup_free char *path = path_join(box->dir, COMMENTS);

	if (!fs_exists(path))
		return 0;
	cleanup_json json_t *comments = json_load_file(path, 0, NULL);
	size_t count = !json_is_array(comments);

	for (size_t i = 0; i < json_array_size(comments); i++)
		count += !*field(json_array_get(comments, i), "sent");
	return count;
}

void comments_result_free(struct comments_result *result)
{
	json_decref(result->comments);
}

static int change_viewed(struct notes *notes, const struct viewed_request *request, struct error *err)
{
	cleanup_strv struct strv changes = { 0 };
	cleanup_json json_t *earlier = notes->items;
	json_t *item;
	size_t i;

	strv_extend(&changes, request->changes);
	strv_sort(&changes);
	notes->items = json_array();
	json_array_foreach (earlier, i, item)
		if (json_is_string(item) && json_array_size(earlier) - i + changes.count <= MOST_VIEWED &&
		    !strv_has_sorted(&changes, json_string_value(item)))
			json_array_append(notes->items, item);
	array_each (change, changes.items, request->viewed ? changes.count : 0)
		json_array_append_new(notes->items, json_text(*change));
	return notes_save(notes, err);
}

int op_viewed(struct session *session, const struct viewed_request *request, struct strv *viewed,
	      struct error *err)
{
	cleanup_notes struct notes notes = { .lock = -1 };
	json_t *item;
	size_t i;

	if (notes_open(session, request->box, "viewed", &notes, err) < 0 ||
	    (request->changes && change_viewed(&notes, request, err) < 0))
		return -1;
	json_array_foreach (notes.items, i, item)
		if (json_is_string(item))
			strv_add(viewed, json_string_value(item));
	strv_sort(viewed);
	return 0;
}
