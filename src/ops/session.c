/* What most operations begin with: the store, the box that the user means, and a way to ask the user. */
#include <fcntl.h>

#include "box/fs.h"
#include "box/journal.h"
#include "box/sandbox.h"
#include "box/turn_record.h"
#include "shared.h"

/*
 * A new descriptor takes the lowest free number. With a standard stream closed, the database or a lock could
 * take its place, and a hook, git or a command in a box would then be given that file as its output.
 */
static int fill_standard_streams(struct error *err)
{
	for (int fd = 0; fd < 3; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd)
			return error_sys(err, "cannot open /dev/null in place of a closed standard stream");
	return 0;
}

struct session session_open(const struct front *front)
{
	/* If this fails, session_need_store fails too, and says why. */
	fill_standard_streams(&(struct error){ 0 });
	return (struct session){ .front = *front, .earlier = notice_listen(front->listener) };
}

void session_close(struct session *session)
{
	store_close(&session->store);
	notice_listen(session->earlier);
	mem_free_pointer(&session->meant_name);
	mem_free_pointer(&session->meant_id);
}

void session_mean(struct session *session, const char *name, const char *id)
{
	mem_free_pointer(&session->meant_name);
	mem_free_pointer(&session->meant_id);
	session->meant_name = xstrdup_or_null(name);
	session->meant_id = xstrdup_or_null(id);
}

int box_check_same(const struct box *box, const char *id, struct error *err)
{
	if (str_equal(box->id, id))
		return 0;
	error_set(err, "'%s' has been destroyed, and this is another box of that name", box->name);
	return error_hint(err, "Nothing was changed. Look at the new box first.");
}

static int admit(const struct session *session, const struct box *box, struct error *err)
{
	if (str_equal(box->name, session->meant_name) && box_check_same(box, session->meant_id, err) < 0)
		return -1;
	return session_admit(session, box, err);
}

int session_need_store(struct session *session, struct error *err)
{
	if (fill_standard_streams(err) < 0)
		return -1;
	if (session->store)
		return 0;
	if (store_open(&session->store, err) == 0 && journal_recover(session->store, err) == 0)
		return 0;
	store_close(&session->store);
	return -1;
}

int session_close_store(struct session *session, struct error *err)
{
	store_close(&session->store);
	return fill_standard_streams(err);
}

/* Looks upward from the current directory, as far as the root of its work tree. Returns where it stopped. */
static char *boxes_here(struct store *store, struct strv *names, struct error *err)
{
	cleanup_free char *dir = fs_absolute(".", err);

	while (dir && store_box_names(store, dir, names, err) == 0) {
		cleanup_free char *git = path_join(dir, ".git"), *below = mem_take(&dir);

		if (names->count || fs_exists(git) || str_equal(below, "/"))
			return mem_take(&below);
		dir = path_dir(below);
	}
	return NULL;
}

int session_project_boxes(struct session *session, struct strv *names, struct error *err)
{
	cleanup_strv struct strv found = { 0 };
	cleanup_free char *project =
		session_need_store(session, err) < 0 ? NULL : boxes_here(session->store, &found, err);

	strv_each (name, &found) {
		cleanup_box struct box *box = NULL;

		/* One that cannot be loaded is left to the operation, which says why. */
		if (store_load_box(session->store, *name, &box, err) < 0 || str_equal(box->project, project))
			strv_add(names, *name);
	}
	return project ? 0 : -1;
}

char *session_box_name(struct session *session, const char *name, struct error *err)
{
	cleanup_strv struct strv names = { 0 };

	if (session_need_store(session, err) < 0)
		return NULL;
	if (name)
		return xstrdup(name);
	cleanup_free char *project = boxes_here(session->store, &names, err);

	if (!project)
		return NULL;
	if (names.count == 1)
		return xstrdup(names.items[0]);
	cleanup_free char *list = strv_join(&names, ", ");

	if (names.count) {
		error_usage(err, "this project has %zu boxes", names.count);
		error_hint(err, "Name one: %s", list);
	} else {
		error_set(err, "there is no box of this directory");
		error_hint(err, "Name one ('box ls' lists them), or make one with 'box new NAME'.");
	}
	return NULL;
}

int session_lock_box(struct session *session, const char *name, enum lock_mode mode, struct box **box,
		     struct error *err)
{
	cleanup_free char *chosen = session_box_name(session, name, err);

	if (!chosen || store_lock_box(session->store, chosen, mode, box, err) < 0)
		return -1;
	return admit(session, *box, err);
}

int session_work_in(struct session *session, const char *name, enum lock_mode mode, struct box **box,
		    struct error *err)
{
	return session_lock_box(session, name, mode, box, err) < 0 ? -1
								   : session_take_over(session, *box, err);
}

int session_load_box(struct session *session, const char *name, struct box **box, struct error *err)
{
	cleanup_free char *chosen = session_box_name(session, name, err);

	if (!chosen || store_load_box(session->store, chosen, box, err) < 0)
		return -1;
	return admit(session, *box, err);
}

bool session_can_ask(const struct session *session)
{
	return session->front.ask != NULL;
}

int session_ask(struct session *session, const struct question *question, struct error *err)
{
	return session_can_ask(session) ? session->front.ask(session->front.context, question, err)
					: ANSWER_NO;
}

/* A box is not idle in the moment between two queued turns. */
static bool is_at_work(const struct box *box, const char *run_dir)
{
	cleanup_turns_view struct turns_view view = { 0 };

	if (turns_are_busy(box))
		turns_view(box, &view);
	return sandbox_is_live(run_dir) || (view.busy && view.queued);
}

int session_need_idle(struct session *session, const struct box *box, const char *command, bool force,
		      struct error *err)
{
	cleanup_free char *run_dir = box_run_dir(box), *text = xformat("'%s' is live. Stop it?", box->name);
	const struct question question = { .kind = QUESTION_STOP_BOX, .box = box->name, .text = text };
	int answer = force || !is_at_work(box, run_dir) ? ANSWER_YES : session_ask(session, &question, err);

	if (answer == ANSWER_YES)
		turns_hold(box);
	if (answer != ANSWER_NO)
		return answer < 0 ? -1 : sandbox_stop(run_dir, err);
	error_set(err, "'%s' is live, and 'box %s' needs it idle", box->name, command);
	return error_hint(
		err, "Nothing was changed. Wait for it with 'box wait %s', or stop it with 'box stop %s'.",
		box->name, box->name);
}
