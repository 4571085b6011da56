#include "box/ops/edit.h"

#include "box/proc.h"
#include "box/remote.h"
#include "shared.h"

static int open_over_ssh(const struct box *box, const struct editor *editor, struct error *err)
{
	cleanup_free char *server = remote_find_server(err);

	if (!server || remote_check_config(box->name, err) < 0)
		return -1;
	notice_info("Opening %s" REMOTE_SUFFIX " in %s. The box is live while the editor is connected.",
		    box->name, editor->argv.items[0]);
	int status = proc_run(&(struct proc){ .argv = (const char *const *)editor->argv.items,
					      .dir = "/",
					      .interactive = true },
			      err);

	return status < 0 ? error_hint(err, "Name your editor with --editor, or in VISUAL.") : status;
}

int op_edit(struct session *session, const struct edit_request *request, struct error *err)
{
	cleanup_box struct box *box = NULL;
	cleanup_editor struct editor editor = { 0 };

	if (session_work_in(session, request->box, LOCK_SHARED, &box, err) < 0 ||
	    editor_choose(request->editor, box, &editor, err) < 0)
		return -1;
	if (editor.connects) {
		fd_close(&box->lock);
		return open_over_ssh(box, &editor, err);
	}
	int status = launch_run(session->store, box,
				&(struct launch){ .argv = editor.argv, .io = request->io }, err);

	if (status > 0)
		notice_info(
			"%s ran in the box, which has no display. For an editor that connects: box edit %s --editor code",
			editor.argv.items[0], box->name);
	return status;
}
