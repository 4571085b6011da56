/*
 * A live box is copied while it runs, again and again. If a whole pass finds nothing changed, the copy is of
 * the instant at which that pass began. Otherwise the box is paused for one more.
 */
#include "instant.h"

#include <errno.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "box/pause.h"
#include "box/proc.h"
#include "box/sandbox.h"

#define PASSES_BEFORE_PAUSE 3
#define MOST_PAUSES 4
#define GIT_PATIENCE_MS 1000

struct making {
	struct mirrors *mirrors;
	const char *run_dir;
};

static int update_all(const struct making *making, struct mirror_pass *pass, struct error *err)
{
	array_each (mirror, making->mirrors->items, making->mirrors->count)
		if (mirror_update(mirror, pass, err) < 0)
			return -1;
	return 0;
}

/* After this, what has been written so far has a stamp that can be trusted. */
static void await_tick(void)
{
	struct timespec tick;

	clock_getres(CLOCK_REALTIME_COARSE, &tick);
	tick.tv_nsec *= 2;
	nanosleep(&tick, NULL);
}

/* Returns 1 if the copy needs no pause. Git is given until `deadline`, which the first pass sets. */
static int copy_ahead(const struct making *making, int64_t *deadline, struct error *err)
{
	for (int passes = 1;; passes++) {
		struct mirror_pass pass = { .live = true, .racing = true };

		if (update_all(making, &pass, err) < 0)
			return -1;
		if (!*deadline)
			*deadline = proc_now_ms() + GIT_PATIENCE_MS;
		bool waits = pass.git_at_work && proc_now_ms() < *deadline;

		if (!waits && (!pass.changed || passes >= PASSES_BEFORE_PAUSE))
			return !pass.changed && !pass.in_use;
		await_tick();
	}
}

/* Fails with the code EAGAIN if the box did not hold still. */
static int copy_paused(const struct making *making, struct mirror_pass *pass, struct error *err)
{
	cleanup_close int pause = -1;

	if (sandbox_pause(making->run_dir, &pause, err) < 0 || update_all(making, pass, err) < 0)
		return -1;
	return sandbox_resume(&pause, err);
}

static int copy_live(const struct making *making, struct error *err)
{
	int64_t deadline = 0;

	/* Or Ctrl-Z would leave the box paused. */
	signal(SIGTSTP, SIG_IGN);
	for (int pauses = 1;; pauses++) {
		struct mirror_pass pass = { .live = true };
		int done = copy_ahead(making, &deadline, err);

		if (done)
			return done < 0 ? -1 : 0;
		if (copy_paused(making, &pass, err) == 0) {
			if (!pass.git_at_work || pauses >= MOST_PAUSES - 1 || proc_now_ms() >= deadline)
				return 0;
		} else if (err->code != EAGAIN && err->code != ETIMEDOUT) {
			return -1;
		} else if (err->code == ETIMEDOUT || pauses >= MOST_PAUSES) {
			return error_hint(err,
					  "Nothing was changed. Try again, or stop the box first with -f.");
		}
	}
}

static int make(void *context, struct buf *out, struct error *err)
{
	const struct making *making = context;

	(void)out;
	umask(0);
	signal(SIGIO, SIG_IGN);
	if ((making->run_dir && sandbox_is_live(making->run_dir)
		     ? copy_live(making, err)
		     : update_all(making, &(struct mirror_pass){ 0 }, err)) < 0)
		return -1;
	array_each (mirror, making->mirrors->items, making->mirrors->count)
		if (mirror_save_stamps(mirror, err) < 0)
			return -1;
	return 0;
}

int mirrors_make(struct mirrors *mirrors, const char *run_dir, struct error *err)
{
	/* The processes of an init that was killed outlast it for a moment. */
	if (run_dir && !sandbox_is_live(run_dir) && sandbox_stop(run_dir, err) < 0)
		return -1;
	return proc_call_as_owner(make, &(struct making){ mirrors, run_dir }, NULL, err);
}
