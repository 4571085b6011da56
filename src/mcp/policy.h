/* What the client may ask for. Which boxes it may touch is decided in the operations: see box/ops/client.h.
 */
#pragma once

#include "box/mcp.h"
#include "box/service.h"

/* Starts as { 0 }. It points into itself, so it cannot be copied. */
struct policy {
	struct service_scope scope;
	struct client client;
	char *project, *id;
	struct strv agents; /* that it may choose; the first is the default */
	bool allow_apply;
};
#define cleanup_policy CLEANUP(policy_free)

/* Fails if no box could be made with these settings, which it borrows. */
int policy_make(struct policy *policy, const struct mcp_settings *settings, struct error *err);
void policy_free(struct policy *policy);
/* Whether the client is told of this tool. */
bool policy_offers(const struct policy *policy, const char *tool);
int policy_check(const struct policy *policy, const char *tool, const json_t *arguments, struct error *err);
