/*
 * Git keeps the token of its last answer in the index, and passes it to the next call. Ours says for which
 * layers, mounts and settings the index was right, and when. One that does not fit makes git look at
 * everything.
 */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "box/monitor.h"
#include "caller.h"
#include "changes.h"

#define TOKEN_START "box-1"
#define UNSURE "box-unsure"
/* By how many milliseconds the clock may be set without our noticing. */
#define LARGEST_STEP 5
/* Reading this many directories at each `git status` costs more than writing the index once. */
#define MANY_DIRS 64

struct token {
	long long state, mounts; /* the second is 0 for none */
	long long booted; /* in milliseconds: it moves only when the clock is set or the machine restarts */
	long long since; /* in milliseconds: what has changed later has at least this ctime */
	long long is_owed; /* much of the untracked cache has to be found again, and then written */
};

static long long milliseconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

static struct token token_now(const struct caller *caller)
{
	cleanup_free char *mounts = strv_join(&caller->mounts, "//");

	return (struct token){
		.state = (long long)((caller->state ^ caller->leniency) >> 1),
		.mounts = *mounts ? (long long)(str_hash(mounts) >> 1 | 1) : 0,
		.booted = milliseconds(CLOCK_REALTIME) - milliseconds(CLOCK_BOOTTIME),
		.since = milliseconds(CLOCK_REALTIME_COARSE) - 2LL * LARGEST_STEP,
	};
}

/* The last part tells apart the indexes that two runs of git have written. */
static void put_token(struct buf *answer, const struct token *token)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	buf_printf(answer, TOKEN_START ":%lld:%lld:%lld:%lld:%lld:%ld%c", token->state, token->mounts,
		   token->booted, token->since, token->is_owed, now.tv_nsec, '\0');
}

/* Whether the index with this token can be brought up to date from the upper directory. */
static bool read_token(const char *text, const struct caller *caller, const struct token *now,
		       struct token *token)
{
	cleanup_free char *first = xformat(MONITOR_FIRST_TOKEN MONITOR_HASH, caller->snapshot);
	long long *fields[] = { &token->state, &token->mounts, &token->booted, &token->since,
				&token->is_owed };
	cleanup_strv struct strv parts = { 0 };

	*token = (struct token){ .is_owed = true };
	if (caller->upper < 0 || str_equal(text, first))
		return caller->upper >= 0;
	strv_split(&parts, text, ":");
	if (parts.count != COUNT(fields) + 2 || !str_equal(parts.items[0], TOKEN_START))
		return false;
	for (size_t i = 0; i < COUNT(fields); i++)
		if (!str_to_number(parts.items[i + 1], 0, INT64_MAX, fields[i]))
			return false;
	if (llabs(token->booted - now->booted) > LARGEST_STEP || token->since > now->since)
		token->since = 0;
	/* What is mounted now is named in any case, but nobody knows where a mount has been. */
	return token->state == now->state && (!token->mounts || token->mounts == now->mounts);
}

/* For an index without a token, git makes one up. Otherwise another git may have just replaced the file. */
static bool read_callers_index(const struct caller *caller, const char *token, struct dircache *index)
{
	return dircache_read(caller->index, index) == 0 &&
	       (index->token ? str_equal(index->token, token) : !token[strspn(token, "0123456789")]);
}

void monitor_answer(const char *token, struct buf *answer)
{
	cleanup_caller struct caller caller;
	cleanup_dircache struct dircache index = { 0 };
	CLEANUP(changes_free) struct changes changes = { .index = &index };
	struct token last;

	monitor_find_caller(&caller);
	struct token next = token_now(&caller);
	bool fits = read_token(token, &caller, &next, &last);

	/* "/" has git look at every file, but leaves its untracked cache as it is, so the time stays too. */
	if ((fits && caller.must_look) || !read_callers_index(&caller, token, &index)) {
		next.since = last.since;
		next.is_owed = last.is_owed;
		if (fits)
			put_token(answer, &next);
		else
			buf_put_field(answer, UNSURE);
		buf_put_field(answer, "/");
		return;
	}
	if (fits && !index.is_sparse) {
		changes_add_written(&changes, caller.upper, last.since);
		strv_each (mount, &caller.mounts)
			changes_add_all(&changes, *mount);
	} else {
		changes_add_all(&changes, "");
	}
	next.is_owed = !fits || last.is_owed || changes.has_rules || changes.dirs > MANY_DIRS;
	if (next.is_owed && caller.lists_untracked) {
		changes_add_any(&changes);
		next.is_owed = false;
	}
	if (caller.upper >= 0)
		put_token(answer, &next);
	else
		buf_put_field(answer, UNSURE);
	buf_add(answer, buf_text(&changes.paths), changes.paths.length);
}
