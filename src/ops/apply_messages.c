/*
 * The messages that an apply gives its commits. The list that the user edits is a file of the box's, out of
 * the agent's reach, and stays until they have landed.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "apply_rehearsal.h"
#include "box/fs.h"

static char *list_path(const struct apply_job *job)
{
	return path_join(job->box->dir, "MESSAGES");
}

static int list_planned(struct apply_job *job, struct error *err)
{
	cleanup_rehearsal struct rehearsal rehearsal = { 0 };

	if (rehearsal_start(&rehearsal, job, err) < 0)
		return -1;
	cleanup_wordings struct wordings list = { 0 };

	array_each (part, job->parts, job->part_count)
		land_list_messages(part->plan, &list);
	job->messages = list;
	list = (struct wordings){ 0 };
	array_each (wording, job->messages.items, job->messages.count)
		wording->given = job->request->land.message && str_equal(wording->commit, WORDING_REST);
	return 0;
}

static int take_given(struct apply_job *job, struct error *err)
{
	array_each (given, job->request->messages.items, job->request->messages.count) {
		struct wording *wording = wordings_find(&job->messages, given->root, given->commit);

		if (!wording) {
			cleanup_free char *title = wording_title(given, job->box->project);

			error_set(err, "there is a message for %s, which would not land", title);
			return error_hint(err, "Nothing was changed. Review the box again.");
		}
		if (wording_replace(wording, job->box->project,
				    &(struct buf){ given->text, strlen(given->text), 0 }, err) < 0)
			return error_hint(err, "Nothing was changed.");
		wording->given = true;
	}
	return 0;
}

int apply_keep_messages(struct apply_job *job, const struct wordings *list, struct error *err)
{
	cleanup_free char *path = list_path(job);
	cleanup_buf struct buf earlier = { 0 }, text = { 0 };

	if (fs_read_file(AT_FDCWD, path, &earlier, err) < 0 && err->code != ENOENT)
		return -1;
	*err = (struct error){ 0 };
	job->keeps_list = true;
	/* Only the editor that has saved it so can read it. */
	if (strlen(buf_text(&earlier)) != earlier.length)
		return 0;
	wordings_print(list, job->box->project, buf_text(&earlier), &text);
	return fs_save_file(path, text.data, text.length, 0600, err);
}

static int edit(struct apply_job *job, struct error *err)
{
	const struct front *front = &job->session->front;
	cleanup_free char *path = list_path(job);
	cleanup_close int lock = store_try_lock(job->session->store, path, LOCK_EXCLUSIVE);
	cleanup_buf struct buf untouched = { 0 }, text = { 0 };

	if (lock < 0) {
		error_set(err, "another 'box apply -e' has its messages open in an editor");
		return error_hint(err, "Nothing was changed. Close that editor first.");
	}
	if (fs_exists(path))
		notice_info("The list starts from the messages that were kept last time.");
	if (apply_keep_messages(job, &job->messages, err) < 0)
		return -1;
	int status = front->edit(job->box->project, path, err);
	struct error unread = { 0 };

	wordings_print(&job->messages, job->box->project, "", &untouched);
	fs_read_file(AT_FDCWD, path, &text, &unread);
	/* Nothing was typed, so there is nothing to keep. */
	if (unread.code == ENOENT || (!*unread.message && (!text.length || buf_equal(&text, &untouched)))) {
		unlink(path);
		job->keeps_list = false;
	} else if (status == 0 && *unread.message) {
		*err = unread;
		return -1;
	}
	if (status == 0 && wordings_read(&job->messages, job->box->project, &text, err) < 0)
		return error_hint(err, "Nothing was changed. Run the same command to edit them again.");
	return status;
}

int apply_take_messages(struct apply_job *job, struct error *err)
{
	const struct apply_request *request = job->request;
	bool edits = request->edit && !request->land.dry_run;

	if (!edits && !request->messages.count)
		return 0;
	if (edits && !job->session->front.edit)
		return error_usage(err, "there is no editor here: give the messages with the request");
	if (list_planned(job, err) < 0 || take_given(job, err) < 0)
		return -1;
	if (edits && !job->messages.count)
		notice_info("No commit is made, so there is no message to edit.");
	return edits && job->messages.count ? edit(job, err) : 0;
}

void apply_swap_messages(const struct apply_job *job, const struct change_set *set)
{
	array_each (commit, set->history.commits, set->history.count) {
		struct wording *wording = wordings_find(&job->messages, set->project, commit->id);

		if (wording) {
			char *own = commit->message;

			commit->message = wording->text;
			wording->text = own;
		}
	}
}

void apply_settle_messages(const struct apply_job *job, int status)
{
	if (!job->box || status == APPLY_AGAIN)
		return;
	cleanup_free char *path = list_path(job), *name = fs_abbreviate(path);

	if (job->keeps_list && status == 0)
		unlink(path);
	else if (job->keeps_list)
		notice_warn("the messages are kept, and 'box apply %s -e' starts from them:\n     %s",
			    job->box->name, name);
	else if (status == 0 && job->part_count && !job->request->land.dry_run && fs_exists(path))
		notice_warn(
			"the messages that were kept last time are used only with -e. They stay in\n     %s",
			name);
}
