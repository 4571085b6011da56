/*
 * Whose a box is. The mark is a file in the box's directory, which no box can see and which is named by the
 * box's id, so a new box under an old name has none. A box with no mark is the user's.
 */
#include "box/ops/client.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "box/fs.h"
#include "box/workspace.h"
#include "shared.h"

#define MARK_OWN "client"
#define MARK_TAKEN "former-client"
/* The box's options at the moment when it was taken over. */
#define MARK_GRANTED "former-options"
/* Holds a box's id while its post-new hook runs. What the hook does there is part of making the box. */
#define SETTING_UP "BOX_SETTING_UP"

static bool has_mark(const struct session *session, const struct box *box, const char *mark)
{
	cleanup_free char *path = path_join(box->dir, mark);
	cleanup_buf struct buf id = { 0 };
	struct error ignored;

	return session->client && fs_read_file(AT_FDCWD, path, &id, &ignored) == 0 &&
	       str_equal(buf_text(&id), session->client->id);
}

bool session_owns(const struct session *session, const struct box *box)
{
	return has_mark(session, box, MARK_OWN);
}

int session_admit(const struct session *session, const struct box *box, struct error *err)
{
	const struct client *client = session->client;

	if (!client)
		return 0;
	if (!str_equal(box->project, client->project))
		return error_set(err, "'%s' is a box of another project", box->name);
	if (client->all_boxes || session_owns(session, box))
		return 0;
	if (!has_mark(session, box, MARK_TAKEN))
		error_set(err, "'%s' is not a box that this client has made", box->name);
	else if (client->changes)
		error_set(err, "the user has worked in '%s', so this client may now only read it or fork it",
			  box->name);
	else
		return 0;
	return error_hint(err, "'box mcp --all-boxes' lets a client use the user's boxes.");
}

static char *options_text(const struct box *box)
{
	return strv_join(&box->options.settings, "\n");
}

int session_admit_fork(const struct session *session, const struct box *box, struct error *err)
{
	if (session_admit(session, box, err) < 0)
		return -1;
	if (!session->client || session->client->all_boxes || session_owns(session, box))
		return 0;
	cleanup_free char *path = path_join(box->dir, MARK_GRANTED), *options = options_text(box);
	cleanup_buf struct buf granted = { 0 };

	if (fs_read_file(AT_FDCWD, path, &granted, err) == 0 && str_equal(buf_text(&granted), options))
		return 0;
	error_set(err, "the user has changed what '%s' may touch, and a fork would hand that to this client",
		  box->name);
	return error_hint(err, "'box mcp --all-boxes' lets a client use the user's boxes.");
}

int session_admit_loss(const struct session *session, const struct box *box, struct error *err)
{
	if (!session->client || session_owns(session, box))
		return 0;
	error_set(err, "'%s' may hold the user's work, so no client can destroy it by force", box->name);
	return error_hint(err, "It was not destroyed. 'box destroy %s' says what would be lost.", box->name);
}

int session_mark_made(const struct session *session, const struct box *box, struct error *err)
{
	if (!session->client)
		return 0;
	cleanup_free char *path = path_join(box->dir, MARK_OWN);

	return fs_save_file(path, session->client->id, strlen(session->client->id), 0600, err);
}

void session_set_up(const struct session *session, const struct box *box)
{
	if (session->client)
		setenv(SETTING_UP, box->id, 1);
	workspace_post_hook(box, box->project, "post-new");
	if (session->client)
		unsetenv(SETTING_UP);
}

int session_take_over(const struct session *session, const struct box *box, struct error *err)
{
	if (!fs_exists_in(box->dir, MARK_OWN) || session_owns(session, box) ||
	    str_equal(getenv(SETTING_UP), box->id))
		return 0;
	cleanup_free char *granted = path_join(box->dir, MARK_GRANTED), *options = options_text(box);

	if (fs_save_file(granted, options, strlen(options), 0600, err) < 0)
		return -1;
	cleanup_close int dir = open(box->dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	/* The mark must be gone from the disk before any work can reach it. */
	if (dir < 0 || (renameat(dir, MARK_OWN, dir, MARK_TAKEN) < 0 && errno != ENOENT) ||
	    fs_sync_path(dir, MARK_TAKEN) < 0)
		return error_sys(err, "cannot take '%s' over from the MCP client that made it", box->name);
	if (!session->client)
		notice_info("'%s' is yours now. The MCP client that made it can still read it and fork it.",
			    box->name);
	return 0;
}
