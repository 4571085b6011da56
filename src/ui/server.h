/* The parts of the server. One thread runs all of it, and waits for nothing but events. */
#pragma once

#include <event2/http.h>
#include <sys/queue.h>

#include "box/json.h"
#include "box/ui.h"

/* docs/ui.md lists these limits. */
#define BODY_LIMIT (1 << 20)
#define HEADERS_LIMIT (16 << 10)
#define MOST_STRANGERS 128
#define SILENCE_SECONDS 30
#define MOST_JOBS 64
#define MOST_REVIEWS 8
#define MOST_WAITING 256
#define BACKLOG_LIMIT (64 << 20)
#define TOKEN_MINUTES 10

#define SECRET_BYTES 32
#define MOST_TOKENS 16

/* Random bytes, in hexadecimal. */
struct secret {
	char text[2 * SECRET_BYTES + 1];
};

struct token {
	struct secret secret;
	int64_t expires; /* 0 once it is used */
};

struct reply;

/* A connection. */
struct visitor {
	TAILQ_ENTRY(visitor) link;
	struct ui *ui;
	struct bufferevent *stream;
	struct evhttp_connection *connection;
	bool known; /* it has shown the key */
	struct reply *reply; /* that is under way, or NULL */
};

struct ui {
	struct event_base *base;
	struct evhttp *http;
	struct event *heartbeat;
	int reservation;
	char *page_dir, *origin;
	struct secret key;
	struct token tokens[MOST_TOKENS];
	size_t tokens_made;
	TAILQ_HEAD(, visitor) visitors; /* oldest first */
	TAILQ_HEAD(, job) jobs; /* the one that was used longest ago first */
	struct ahead {
		struct worker *worker;
		json_t *request;
		char *review;
	} ahead; /* a review that the page has not asked for yet */
};

/* keys.c */
void secret_make(struct secret *secret);
/* In a time that does not tell how much of `given`, which may be NULL, was right. */
bool secret_is(const struct secret *secret, const char *given);
const char *token_make(struct ui *ui);
/* True once for each token. */
bool token_use(struct ui *ui, const char *given);

/* visitors.c: for evhttp_set_bevcb. */
struct bufferevent *visitor_arrives(struct event_base *base, void *ui);
/* NULL if it is being turned away. */
struct visitor *visitor_of(struct ui *ui, struct evhttp_request *request);
void visitor_trust(struct visitor *visitor);

/* reply.c: an answer of lines, sent as they come. Once its visitor has gone, they are dropped. */
struct reply {
	struct visitor *visitor; /* NULL then */
	struct evhttp_request *request;
	void (*abandoned)(void *context); /* called at that moment, unless it is NULL */
	void *context;
};

/* Those that every response has. */
void reply_add_headers(struct evhttp_request *request, const char *type, const char *policy);
/* A whole response of one message. These drop the reference. */
void reply_at_once(struct evhttp_request *request, int status, json_t *message);
void reply_refuse(struct evhttp_request *request, int status, const char *kind, const struct error *err);
struct reply *reply_start(struct visitor *visitor, struct evhttp_request *request);
/* These three take NULL for a reply that nobody waits for. */
void reply_line(struct reply *reply, const char *line, size_t length);
void reply_message(struct reply *reply, json_t *message);
/* Frees it. */
void reply_end(struct reply *reply);
/* Its connection is being closed. */
void reply_abandon(struct reply *reply);

/* files.c: where the page is, for the caller to free; or NULL. */
char *files_find(struct error *err);
void files_serve(const struct ui *ui, struct evhttp_request *request, const char *name);

/* jobs.c: carries out a call whose request has been checked. */
void jobs_call(struct visitor *visitor, struct evhttp_request *http, const char *name, json_t *request);
/* False if no operation waits for an answer to that question. */
bool jobs_answer(struct ui *ui, const char *question, bool yes);
void jobs_free(struct ui *ui);

/* requests.c: for evhttp_set_gencb. */
void request_arrives(struct evhttp_request *request, void *context);
