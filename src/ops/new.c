#include "box/ops/new.h"

#include <stdlib.h>
#include <unistd.h>

#include "agent_run.h"
#include "box/escape.h"
#include "box/fs.h"
#include "box/launch.h"
#include "box/workspace.h"
#include "shared.h"

static int check_request(const struct new_request *request, struct error *err)
{
	if (request->from && request->dir)
		return error_usage(err, "--from takes no directory: a fork has its origin's project");
	if (request->from && !request->name)
		return error_usage(err, "a fork needs a name");
	if (request->prompt && prompt_check("the prompt", request->prompt, err) < 0)
		return -1;
	return request->model ? prompt_check_model(request->model, err) : 0;
}

static int check_name(struct store *store, const char *name, struct error *err)
{
	return workspace_check_name("box", name, err) < 0 ? -1 : workspace_check_unused(store, name, err);
}

static int change_options(struct box *box, const struct new_request *request, struct error *err)
{
	if (options_apply(&box->options, &request->changes, err) < 0 || workspace_settle_with(box, err) < 0)
		return -1;
	return launch_check(&box->options, err);
}

/* `origin` is the box that it is forked from, or NULL. */
static int check_turn(const struct box *box, const struct box *origin, const struct new_request *request,
		      struct error *err)
{
	cleanup_turns struct turns turns = TURNS_INIT;
	const struct agent_turn turn = {
		.prompt = request->prompt,
		.model = request->model,
		.interface = request->interface || !request->prompt,
	};

	if (!request->prompt && !request->model)
		return 0;
	if (origin && turns_exist(origin) && turns_open(origin, &turns, err) < 0)
		return -1;
	return agent_run_check(NULL, record_agent(&turns.record, &box->options), &turn, err);
}

static int snapshot_box(struct session *session, const struct new_request *request, struct box **box,
			struct error *err)
{
	struct store *store = session->store;
	cleanup_free char *project = project_find(request->dir, request->dir != NULL, err);
	cleanup_draft struct draft draft = { 0 };

	if (!project)
		return -1;
	cleanup_free char *name = request->name ? xstrdup(request->name) : workspace_name_from(project);

	*box = box_new(store, name, project);
	if (check_name(store, name, err) < 0 || config_load(project, &(*box)->options, err) < 0 ||
	    change_options(*box, request, err) < 0 || check_turn(*box, NULL, request, err) < 0)
		return -1;
	if (sandbox_probe(store_home(store), err) < 0 || draft_snapshot(&draft, store, *box, err) < 0 ||
	    session_mark_made(session, *box, err) < 0)
		return -1;
	return draft_record_box(&draft, err);
}

static int fork_box(struct session *session, const struct new_request *request, struct box **box,
		    struct error *err)
{
	struct store *store = session->store;
	cleanup_box struct box *other = NULL;
	cleanup_state struct state state = { 0 };
	cleanup_draft struct draft draft = { 0 };

	if (check_name(store, request->name, err) < 0 ||
	    workspace_open_state(store, request->from, LOCK_EXCLUSIVE, &other, &state, err) < 0 ||
	    session_admit_fork(session, other, err) < 0)
		return -1;
	/* Nothing writes to a checkpoint, so its box may go on running. */
	if (!state.label && request->force && session_need_idle(session, other, "new", true, err) < 0)
		return -1;
	*box = box_new(store, request->name, other->project);
	if (options_copy_sharable(&(*box)->options, &other->options, err) < 0 ||
	    change_options(*box, request, err) < 0 || check_turn(*box, other, request, err) < 0 ||
	    draft_copy(&draft, store, *box, other, &state, NULL, err) < 0 ||
	    draft_add_roots(&draft, err) < 0 || session_mark_made(session, *box, err) < 0)
		return -1;
	turns_fork(*box, other, &state, store_home(store));
	return draft_record_box(&draft, err);
}

static void tell_hidden(const struct box *box, const char *list, const char *option, const char *example)
{
	cleanup_free char *quoted = str_shell_quote(example);

	notice_info("Hidden from the box: %s. To show one: box set %s --%s %s", list, box->name, option,
		    quoted);
}

static void tell_hidden_files(const struct box *box, const struct root *root)
{
	cleanup_strv struct strv masked = { 0 }, files = { 0 };
	cleanup_free char *here = getcwd(NULL, 0), *place = fs_abbreviate(root_path(root));

	workspace_root_masked(box, root, &masked);
	strv_each (path, &masked)
		if (fs_exists_in(root_path(root), *path))
			strv_add(&files, *path);
	if (!files.count)
		return;
	cleanup_free char *example =
		path_join(str_equal(here, root_path(root)) ? "" : root_path(root), files.items[0]);
	cleanup_free char *list = secrets_describe(root_path(root), &files, &box->options);
	cleanup_free char *placed = xformat("%s in %s", list, place);

	tell_hidden(box, root == box->state.roots ? list : placed, "show", example);
}

static void tell(const struct box *box)
{
	cleanup_strv struct strv places = { 0 }, variables = { 0 };

	state_each_root (root, &box->state)
		strv_add_owned(&places, fs_abbreviate(root_path(root)));
	cleanup_free char *all = strv_join(&places, " and ");

	notice_info("Made box '%s' of %s.", box->name, all);
	strv_each (path, &box->options.hide)
		if (!fs_exists(*path))
			notice_info("Nothing is at %s, which was to be hidden. Check its spelling.", *path);
	launch_hidden_variables(&box->options, &variables);
	state_each_root (root, &box->state)
		tell_hidden_files(box, root);
	if (variables.count) {
		cleanup_free char *list = escape_list(&variables);

		tell_hidden(box, list, "env", variables.items[0]);
	}
}

int op_new(struct session *session, const struct new_request *request, struct new_result *result,
	   struct error *err)
{
	cleanup_box struct box *box = NULL;

	if (check_request(request, err) < 0 || session_need_store(session, err) < 0 ||
	    (request->from ? fork_box : snapshot_box)(session, request, &box, err) < 0)
		return -1;
	if (request->model && turns_choose_model(box, request->model, err) < 0)
		return error_wrap(err, "made '%s', but cannot note its model", box->name);
	workspace_log(box, "new", "%s", request->from ? request->from : box->project);
	sweep_later(session->store);
	tell(box);
	session_set_up(session, box);
	result->box = xstrdup(box->name);
	return 0;
}

void new_result_free(struct new_result *result)
{
	free(result->box);
}
