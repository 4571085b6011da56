/* Where text goes and how it may look. The front end decides: the stream may as well be in memory. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#define TERM_BOLD "\033[1m"
#define TERM_DIM "\033[2m"
#define TERM_RED "\033[31m"
#define TERM_GREEN "\033[32m"
#define TERM_YELLOW "\033[33m"
#define TERM_CYAN "\033[36m"
#define TERM_RESET "\033[m"

/* The parts of a patch, as git's color.diff names them. */
enum paint {
	PAINT_CONTEXT,
	PAINT_META,
	PAINT_FRAG,
	PAINT_FUNC,
	PAINT_OLD,
	PAINT_NEW,
	PAINT_COMMIT,
	PAINT_COUNT
};

struct diff_style;

struct output {
	FILE *stream;
	bool screen; /* a person reads it, so control characters are spelled out */
	bool color;
	const char *dir; /* goes before each path of a change set; or NULL */
	const char *const *palette; /* a code for each paint; it, or any of them, is NULL for the usual */
	struct diff_style *style; /* or NULL */
};

/* `code` if the output takes colour, else "". */
static inline const char *output_color(const struct output *out, const char *code)
{
	return out->color ? code : "";
}

static inline const char *output_paint(const struct output *out, enum paint paint)
{
	static const char *const usual[PAINT_COUNT] = {
		[PAINT_CONTEXT] = "",	      [PAINT_META] = TERM_BOLD,
		[PAINT_FRAG] = TERM_CYAN,     [PAINT_FUNC] = "",
		[PAINT_OLD] = TERM_RED,	      [PAINT_NEW] = TERM_GREEN,
		[PAINT_COMMIT] = TERM_YELLOW,
	};

	return output_color(out, out->palette && out->palette[paint] ? out->palette[paint] : usual[paint]);
}
