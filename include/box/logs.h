/* A box's logs: files of one object a line, with a size limit. They can be read while they grow. */
#pragma once

#include "box/json.h"

/* When a log reaches this size it becomes NAME.1, in place of the one before. */
#define LOG_LIMIT (4 << 20)

/* These return -1 with errno. The second adds "time" to `entry`, and drops the reference. */
int log_write(const char *dir, const char *name, const void *data, size_t length);
int log_append(const char *dir, const char *name, json_t *entry);

struct log_reader {
	int fd, next_fd; /* the file being read and the one after it, or -1 */
	char *path;
	struct buf pending;
	size_t taken; /* of `pending` */
	json_t *entry;
};
#define cleanup_log CLEANUP(log_close)

/* The present end of a log. */
int64_t log_mark(const char *dir, const char *name);
/* Starts at a mark, or with 0 at the oldest byte that is kept. A log need not exist yet. */
struct log_reader log_open(const char *dir, const char *name, int64_t mark);
/* Appends some more bytes. False if there are none for now. */
bool log_read(struct log_reader *log, struct buf *out);
/* The next whole entry, valid until the next call; NULL if there is none for now. Skips damaged lines. */
json_t *log_next(struct log_reader *log);
void log_close(struct log_reader *log);

/* Appends an entry as a line for people. It is not yet fit for a terminal: see escape_text. */
typedef void log_describer(const json_t *entry, struct buf *line);
log_describer log_describe_event, log_describe_connection, log_describe_program;
/* A program, and in brackets the rule that forbids it, on one line. The caller frees it. */
char *log_describe_refusal(const char *path, const char *rule);
