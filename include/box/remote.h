/* A box as an ssh host: the server inside it, the client's settings, and the editors that connect. */
#pragma once

#include "box/launch.h"

#define REMOTE_SUFFIX ".box"

/*
 * Serves one connection on `input` and `output`, with sshd in the box, which it starts or joins. As
 * launch_run, it lets go of the box's lock.
 */
int remote_serve(struct store *store, struct box *box, int input, int output, struct error *err);
/* The path of OpenSSH's server. The caller frees it. */
char *remote_find_server(struct error *err);

/* The block for ~/.ssh/config. The caller frees it. */
char *remote_config(struct error *err);
/* The start of a command line that reaches the box with those settings, and with none of the user's. */
int remote_client(const char *box, struct strv *argv, struct error *err);
/* Asks the user's ssh how it would connect to the box, and fails unless that lends the box nothing. */
int remote_check_config(const char *box, struct error *err);

/* How to open a box's files. */
struct editor {
	struct strv argv;
	bool connects; /* it runs on the host, and reaches the box over ssh; any other has to run in the box
			*/
};
#define cleanup_editor CLEANUP(editor_free)
void editor_free(struct editor *editor);

/* `command` is NULL for the user's usual one. */
int editor_choose(const char *command, const struct box *box, struct editor *editor, struct error *err);
