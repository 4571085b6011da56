/* The web server of `box ui`. docs/ui.md has its rules, and src/ui/page/api/types.ts what it says. */
#pragma once

#include <event2/event.h>

#include "box/text.h"

struct ui;
#define cleanup_ui CLEANUP(ui_close)

/* Listens on 127.0.0.1, with a `port` of 0 on any free one. The process must have no store open. */
int ui_open(struct ui **opened, uint16_t port, struct error *err);
/* The loop that serves it, for the caller to add to and run. */
struct event_base *ui_events(const struct ui *ui);
/* "http://127.0.0.1:PORT" */
const char *ui_origin(const struct ui *ui);
/* Starts the review that a page at this box asks for first, so that it is made while the browser opens. */
void ui_review_ahead(struct ui *ui, const char *box);
/* An address that lets one page in, at that box unless it is NULL. The caller frees it. */
char *ui_invite(struct ui *ui, const char *box);
/* Operations that change something go on to their ends. */
void ui_close(struct ui **closed);
