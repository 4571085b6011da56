/* The tools: their descriptions, from tools.json, and a call of one from its arguments to its result. */
#pragma once

#include "policy.h"

/* An object with "instructions", and the array "tools". */
json_t *tools_load(const struct policy *policy);
/* NULL if there is no such tool. */
json_t *tool_find(const json_t *catalogue, const char *name);
/* Those that the client may call. */
json_t *tools_offered(const json_t *catalogue, const struct policy *policy);

/* It may change `arguments`. */
int tool_start(struct worker **worker, const struct policy *policy, json_t *tool, json_t *arguments,
	       struct error *err);
/* A CallToolResult, once the worker has ended. */
json_t *tool_result(json_t *tool, const struct worker *worker);
/* The same for a call that did not start. */
json_t *tool_refusal(const struct error *err);
