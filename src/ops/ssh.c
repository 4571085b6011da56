#include "box/ops/ssh.h"

#include <string.h>
#include <strings.h>

#include "box/remote.h"
#include "shared.h"

/* A name that is spelled just so comes first. Of two that differ only in case, neither is guessed. */
static char *name_for(struct session *session, const char *host, struct error *err)
{
	size_t length = strlen(host), suffix = strlen(REMOTE_SUFFIX);
	bool has_suffix = length > suffix && strcasecmp(host + length - suffix, REMOTE_SUFFIX) == 0;
	cleanup_free char *name = xstrndup(host, length - (has_suffix ? suffix : 0));
	cleanup_strv struct strv names = { 0 }, alike = { 0 };

	if (session_need_store(session, err) < 0 || store_box_names(session->store, NULL, &names, err) < 0)
		return NULL;
	strv_each (other, &names)
		if (strcasecmp(*other, name) == 0)
			strv_add(&alike, *other);
	if (!alike.count && strv_has(&names, host))
		return xstrdup(host);
	return alike.count == 1 ? xstrdup(alike.items[0]) : mem_take(&name);
}

int op_ssh_serve(struct session *session, const struct ssh_serve_request *request, struct error *err)
{
	cleanup_free char *name = request->host ? name_for(session, request->host, err) : NULL;
	cleanup_box struct box *box = NULL;

	if ((request->host && !name) || session_work_in(session, name, LOCK_SHARED, &box, err) < 0)
		return -1;
	return remote_serve(session->store, box, request->input, request->output, err);
}

int op_ssh_client(struct session *session, const char *name, struct strv *argv, struct error *err)
{
	cleanup_box struct box *box = NULL;

	return session_load_box(session, name, &box, err) < 0 ? -1 : remote_client(box->name, argv, err);
}
