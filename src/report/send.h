/* The message to the host, and what the reports of one run remember. */
#pragma once

#include <sys/types.h>

#include "box/json.h"
#include "box/report.h"

/* Far more than a hook is given for any prompt or answer. */
#define INPUT_LIMIT (64 << 20)

struct memory {
	pid_t agent; /* the process whose hooks report, or 0 */
	enum report_event last;
	bool answered; /* `last` is an end that had a text */
};

void memory_read(struct memory *memory);
void memory_write(const struct memory *memory);

/* `conversation` and `text` may be NULL. Of a long text it keeps the start, or of an answer the end. */
int report_send(enum report_event event, const char *conversation, const char *text, struct error *err);
