#include "programs.h"

#include <stdlib.h>

#include "box/fs.h"
#include "box/programs.h"

#define COPY_DIR "/tmp"

static void add(struct program_checks *checks, struct program_check check, const char *target)
{
	check.target = xstrdup(target);
	*array_push(checks->items, checks->count) = check;
}

static void add_denied(const struct options *options, const struct strv *roots, const char *file,
		       struct program_checks *checks)
{
	add(checks, (struct program_check){ "deny-exec", "start", .attempt = xformat("run %s", file) }, file);
	/* These stay readable, on purpose. */
	if (path_below_any(file, roots) || path_below_any(file, &options->rw))
		return;
	add(checks,
	    (struct program_check){ "deny-exec-read", "open",
				    .attempt = xformat("read %s, to copy or load it", file) },
	    file);
}

static void add_allowed(const struct options *options, struct program_checks *checks)
{
	const char *allowed =
		path_below_any(COPY_DIR, &options->allow_exec) ? "--allow-exec allows it" : NULL;

	add(checks,
	    (struct program_check){ "allow-exec", "start-copy", xstrdup("run a program from " COPY_DIR),
				    .opened_by = allowed },
	    COPY_DIR);
	add(checks,
	    (struct program_check){ "allow-exec-load", "map-copy", xstrdup("load it, as ld.so would"),
				    .opened_by = allowed },
	    COPY_DIR);
	add(checks,
	    (struct program_check){ "allow-exec-memfd", "start-from-memory",
				    .attempt = xstrdup("run it from a memfd") },
	    "-");
}

void program_checks_list(const struct options *options, const struct strv *roots,
			 struct program_checks *checks)
{
	cleanup_strv struct strv files = { 0 };

	strv_each (program, &options->deny_exec) {
		cleanup_strv struct strv found = { 0 };

		programs_find(options, *program, &found);
		/* So that a rule that matches nothing is listed, as untested. */
		if (!found.count)
			add(checks,
			    (struct program_check){ "deny-exec", "start",
						    .attempt = xformat("run %s", *program) },
			    "");
		strv_each (file, &found)
			strv_add_unique(&files, *file);
	}
	strv_each (file, &files)
		add_denied(options, roots, *file, checks);
	if (options->allow_exec.count)
		add_allowed(options, checks);
}

void program_checks_free(struct program_checks *checks)
{
	array_each (check, checks->items, checks->count) {
		free(check->attempt);
		free(check->target);
	}
	free(checks->items);
}
