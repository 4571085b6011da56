/* JSON-RPC and MCP, in both of its forms: with a handshake, and with the revision named in each request. */
#pragma once

#include "tools.h"

#define MOST_CALLS 32

enum rpc_error {
	RPC_PARSE_ERROR = -32700,
	RPC_INVALID_REQUEST = -32600,
	RPC_METHOD_NOT_FOUND = -32601,
	RPC_INVALID_PARAMS = -32602,
	RPC_UNSUPPORTED_VERSION = -32022,
};

/* Where an answer goes, and in which form. */
struct request {
	json_t *id; /* NULL if it could not be read */
	const struct revision *revision; /* or NULL */
	struct batch *batch; /* or NULL */
};

/* A call of a tool that is under way. */
struct tool_call {
	struct worker *worker; /* NULL: this one is free */
	struct request request;
	json_t *tool, *progress_token;
	int64_t progress, progress_due_ms;
	bool cancelled;
};

/* Starts as { 0 }, but for the first two. */
struct connection {
	const struct policy *policy;
	json_t *catalogue;
	const struct revision *agreed; /* by a handshake; or NULL */
	struct tool_call calls[MOST_CALLS];
	struct buf outgoing; /* lines that are to be sent */
};

void protocol_receive(struct connection *connection, const char *line, size_t length);
/* Answers a line that cannot be read. */
void protocol_reject(struct connection *connection, enum rpc_error code, const char *message);
/* Tells of a call's progress, if there is news or it is due. Returns in how many milliseconds it next is, or
 * -1. */
int protocol_progress(struct connection *connection, struct tool_call *call);
/* Answers a call whose worker has ended, and frees it. */
void protocol_finish(struct connection *connection, struct tool_call *call);
void protocol_cancel(struct tool_call *call);
