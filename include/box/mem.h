/* Allocation that cannot fail, growing arrays, and cleanup at the end of a scope. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "box/error.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define CLEANUP(function) __attribute__((cleanup(function)))
#define cleanup_free CLEANUP(mem_free_pointer)
#define cleanup_close CLEANUP(fd_close)

/* These end the process when memory runs out; the state on disk is made to survive that. */
__attribute__((returns_nonnull)) void *xcalloc(size_t count, size_t size);
__attribute__((returns_nonnull)) void *xrealloc(void *memory, size_t size);
__attribute__((returns_nonnull)) char *xstrdup(const char *text);
__attribute__((returns_nonnull)) char *xstrndup(const char *text, size_t length);
__attribute__((returns_nonnull)) PRINTF(1) char *xformat(const char *format, ...);
__attribute__((returns_nonnull, format(printf, 1, 0))) char *xvformat(const char *format, va_list args);
/* NULL for NULL. */
char *xstrdup_or_null(const char *text);

void mem_free_pointer(void *pointer_to_pointer);
/* Closes *fd unless it is negative, sets it to -1, and keeps errno. */
void fd_close(int *fd);
/* Takes a value out of a variable that has a cleanup attribute. */
int fd_take(int *fd);
void *mem_take(void *pointer_to_pointer);

__attribute__((returns_nonnull)) void *array_grow(void *items, size_t count, size_t size);
/* Appends a zeroed element to an array that only array_push has allocated, and gives its address. */
#define array_push(items, count) ((items) = array_grow(items, count, sizeof(*(items))), &(items)[(count)++])
#define array_each(item, items, count) \
	for (__typeof__((items)[0]) *item = (items); (item) && (size_t)((item) - (items)) < (count); (item)++)
/* qsort and bsearch that take an empty array's NULL. */
void array_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
void *array_find(const void *key, const void *items, size_t count, size_t size,
		 int (*compare)(const void *, const void *));
