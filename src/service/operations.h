/* Each operation from a JSON request to a JSON result. A field in brackets may be left out. */
#pragma once

#include "box/ops/tell.h"
#include "box/service.h"

struct call {
	struct session *session;
	const struct service_scope *scope;
	json_t *request, *result;
	const char *box; /* the request's field of that name, or NULL */
};

typedef int service_function(const struct call *call, struct error *err);

/* box, [prompt, model], and [agent] or from -> box, started */
service_function serve_new;
/* box, message -> box, delivery */
service_function serve_tell;
const char *delivery_name(enum tell_delivery delivery);
/* box, command, [timeout, detach] -> box, exit_status. What it prints is the worker's output. */
service_function serve_run;
/* box, [label] -> box, label */
service_function serve_checkpoint;
/* box, label -> box, saved_as */
service_function serve_restore;
/* box -> box */
service_function serve_stop;
/* box, [force] -> box */
service_function serve_destroy;

/* -> boxes, each as in `box ls --json`, with `own` */
service_function serve_list;
/* box -> as `box status --json`, with `own` */
service_function serve_status;
/* boxes, [any, timeout] -> boxes, timed_out, first */
service_function serve_wait;
/* box, [offset]; for a file, path -> a page: text, offset, next_offset, size */
service_function serve_answer, serve_output, serve_read;

/* box, [format, paths, against, turn, untracked, cursor] -> text, size, next_cursor, shown */
service_function serve_diff;
/* box, shown, [paths, message, squash] -> box, landed, summary, held */
service_function serve_apply;

/* A field of the request: NULL, false, `fallback` or nothing if it is absent or of another type. */
const char *call_text(const struct call *call, const char *field);
bool call_flag(const struct call *call, const char *field);
int64_t call_number(const struct call *call, const char *field, int64_t fallback);
void call_texts(const struct call *call, const char *field, struct strv *list);
/* Adds fields to the result, as json_pack makes them. Returns 0. */
int call_answer(const struct call *call, const char *format, ...);
