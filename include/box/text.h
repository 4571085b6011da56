/* Byte buffers, lists of strings, and paths as text. Nothing here touches the file system. */
#pragma once

#include "box/mem.h"

/* Starts as { 0 }. Once anything has been added, a NUL follows the data. */
struct buf {
	char *data;
	size_t length, capacity;
};
#define cleanup_buf CLEANUP(buf_free)

/* Makes room for `extra` more bytes and gives their address; buf_grew then counts them in. */
__attribute__((returns_nonnull)) char *buf_reserve(struct buf *buf, size_t extra);
void buf_grew(struct buf *buf, size_t count);
void buf_add(struct buf *buf, const void *data, size_t length);
void buf_puts(struct buf *buf, const char *text);
/* Adds the text with its NUL, for lists that git reads with -z. */
void buf_put_field(struct buf *buf, const char *text);
PRINTF(2) void buf_printf(struct buf *buf, const char *format, ...);
__attribute__((returns_nonnull)) const char *buf_text(const struct buf *buf);
/* The NUL-ended field at *offset, which moves past it; NULL at the end. */
const char *buf_next_field(const struct buf *buf, size_t *offset);
bool buf_equal(const struct buf *a, const struct buf *b);
/* Removes the first `count` bytes. */
void buf_drop(struct buf *buf, size_t count);
void buf_chomp(struct buf *buf);
void buf_clear(struct buf *buf);
/* The caller frees the result; the buffer is empty again. */
__attribute__((returns_nonnull)) char *buf_take(struct buf *buf);
void buf_free(struct buf *buf);

/* Starts as { 0 } and owns its strings. Unless it is empty, a NULL follows them, as execve wants. */
struct strv {
	char **items;
	size_t count;
};
#define cleanup_strv CLEANUP(strv_free)
#define strv_each(item, list) for (char *const *item = (list)->items; (item) && *(item); (item)++)

void strv_add(struct strv *list, const char *text);
void strv_add_owned(struct strv *list, char *text);
PRINTF(2) void strv_addf(struct strv *list, const char *format, ...);
void strv_add_unique(struct strv *list, const char *text);
void strv_extend(struct strv *list, const struct strv *more);
/* Adds the parts of `text` between any of `separators`, leaving out empty ones. */
void strv_split(struct strv *list, const char *text, const char *separators);
bool strv_has(const struct strv *list, const char *text);
bool strv_remove(struct strv *list, const char *text);
/* Sorts by bytes and drops repeats, as strv_has_sorted needs. */
void strv_sort(struct strv *list);
bool strv_has_sorted(const struct strv *list, const char *text);
char *strv_join(const struct strv *list, const char *separator);
void strv_free(struct strv *list);

/* Two NULLs are equal. */
bool str_equal(const char *a, const char *b);
bool str_starts(const char *text, const char *prefix);
bool str_ends(const char *text, const char *suffix);
/* Empty, or only spaces, tabs and line ends. */
bool str_is_blank(const char *text);
/* A decimal number from `min` to `max`, and nothing else. */
bool str_to_number(const char *text, long long min, long long max, long long *number);
/* Fit for a file's name, a URL and a command line: these characters, and neither "." nor "-" first. */
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
bool str_is_name(const char *text);
uint64_t str_hash(const char *text);
/* The candidate that `text` is most likely a slip for, or NULL. */
const char *str_closest(const char *text, const struct strv *candidates);
/* Makes that candidate the hint of `err`, if there is one. */
bool error_suggest(struct error *err, const char *text, const struct strv *candidates);
const char *str_plural(size_t count);
/* The results from here on are the caller's to free, unless they are const. */
char *str_size(uint64_t bytes);
char *str_duration(int64_t seconds);
char *str_shell_quote(const char *text);
/* Invalid UTF-8 becomes U+FFFD. */
char *str_valid_utf8(const char *text);
/* The length of the UTF-8 sequence at `text` and its code point; 0 if it is invalid. */
size_t utf8_decode(const char *text, size_t length, uint32_t *point);
/* Zero-width and bidirectional characters, which make text read differently from how it runs. */
bool unicode_is_invisible(uint32_t point);

/* An empty `dir` gives `name`, and the other way round. */
char *path_join(const char *dir, const char *name);
/* The same, but an absolute `path` stands for itself. */
char *path_from(const char *dir, const char *path);
const char *path_base(const char *path);
/* "" for a bare name, "/" for "/name". */
char *path_dir(const char *path);
/* The rest of `path` below `dir`: "" for `dir` itself, NULL if it is elsewhere. */
const char *path_below(const char *path, const char *dir);
/* The way from `dir` to `path`, with ".." where it takes that. Both are absolute and normal. */
char *path_between(const char *dir, const char *path);
/* Resolves ".", ".." and doubled slashes by text alone. A relative result may start with "..". */
char *path_normalize(const char *path);
/* Whether any of `dirs` is `path` or above it. */
bool path_below_any(const char *path, const struct strv *dirs);

/* Visits the directories above `path`, outermost first: "a" and "a/b" for "a/b/c". */
#define path_each_dir(dir, path) for (cleanup_free char *dir = NULL; path_next_dir(path, &(dir));)
bool path_next_dir(const char *path, char **dir);
/* As many as the kernel follows in one path. */
#define PATH_MOST_LINKS 40
