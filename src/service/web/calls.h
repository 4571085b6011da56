/* What the web page's operations share. */
#pragma once

#include "../operations.h"
#include "box/web.h"

service_function web_about, web_watch, web_status, web_new, web_undo, web_sync;
service_function web_log, web_allow, web_deny, web_rules, web_set;
service_function web_comments, web_edit_comment, web_delete_comments, web_send_comments;
service_function web_apply;

/* web_bytes of a string; null for NULL. */
json_t *web_text(const char *text);
json_t *web_texts(const struct strv *list);
/* The same on one line, for a name. */
json_t *web_name(const char *name);
/* Spells out each string in it, and returns it. */
json_t *web_spell(json_t *value);

/* Any bytes as ASCII that the page can send back, and the way back. Bad ones give NULL. Free the results. */
char *web_key(const char *bytes);
char *web_unkey(const char *key, struct error *err);
json_t *web_key_json(const char *bytes);
json_t *web_stamp(uint64_t stamp);

/* Reports the last message of a call. */
void web_finish(int status, json_t *result, const struct error *err);
/* Has the session's notices and questions go to the page. */
void web_attend(struct session *session);
