/* The user's own git, run on the user's own repository with hooks off. Never on a box's. */
#pragma once

#include "box/proc.h"

#define GIT_ARGS(...) ((const char *const[]){ __VA_ARGS__, NULL })

struct git_call {
	const char *dir;
	const char *const *args;
	const struct strv *more_args;
	const struct strv *env;
	const struct buf *input;
	const struct proc_sequel *sequel; /* or NULL */
	struct buf *output; /* or NULL */
	int lock; /* see proc.keep_fd */
	bool may_say_no; /* status 1 is an answer, not a failure */
	bool has_own_files; /* its work tree is a scratch one, made from a snapshot */
};

/* Returns 0, 1 under `may_say_no`, or -1 with git's own words. The code is ECANCELED if git was killed,
 * with no chance to remove its locks. */
int git_run(const struct git_call *call, struct error *err);
/* Fails if the git on PATH is older than box needs. git_run checks that by itself. */
int git_check_version(struct error *err);
/* For -c. By that check: an old git ignores core.fsync, and a later one warns of the setting that it
 * replaced. */
const char *git_setting_to_sync_objects(void);
/*
 * How many runs so far have been cut off, or may have read the project's files or index. While this stands
 * still, git's answers have come from refs, objects and settings alone.
 */
unsigned long git_fleeting_answers(void);
/* Whether the text of a config could name a file of ignore rules or attributes, or a config that does. */
bool git_config_may_name_rules(const char *text);
/*
 * For a command that only shows, or a scan: until the variable that takes the result goes out of scope, the
 * same question about refs or settings is put to git only once.
 */
bool git_hold_answers(void);
void git_let_answers_go(const bool *holding);
#define cleanup_held_answers CLEANUP(git_let_answers_go) __attribute__((unused))
/* While answers are held, these have git work on a question that will be put later. Otherwise they do
 * nothing. */
void git_ask_early(const struct git_call *call);
void git_list_settings_early(const char *dir);
/* Appends the scope, the origin and "KEY\nVALUE" of each setting, as fields. With no `file`, of every scope.
 */
int git_list_settings(const char *dir, const char *file, struct buf *listing, struct error *err);
/* The last value of a key among such fields, or NULL. */
const char *git_setting(const struct buf *listing, const char *key);
/* Starts a git that answers line by line. The call's input and output are not used. */
int git_start(const struct git_call *call, struct proc_partner *git, struct error *err);
/* Adds a path in the quotes in which git reads any bytes, in a list or a line. */
void git_quote_path(struct buf *out, const char *path);
/* The output less its last newline, for the caller to free; NULL on failure. */
char *git_line(const char *dir, const char *const *args, struct error *err);
/* The same, but *line stays NULL if git answers with status 1. */
int git_optional_line(const char *dir, const char *const *args, char **line, struct error *err);
/* The id that `name` stands for; *id stays NULL if there is none. The caller frees it. */
int git_resolve(const char *dir, const char *name, char **id, struct error *err);
/* 1 if `commit` is `ancestor` or descends from it, 0 if not. */
int git_is_ancestor(const char *dir, const char *ancestor, const char *commit, struct error *err);
/* The last commit that `id` has in common with any of `others`; *base stays NULL if there is none. */
int git_common_ancestor(const char *dir, const char *id, const struct strv *others, char **base,
			struct error *err);
/* Whether git failed only because its directory is in no repository. */
bool git_found_no_repository(const struct error *err);
/* Adds what removes the variables that would point git at another repository. */
void git_unset_environment(struct strv *env);

struct repo {
	char *root, *git_dir, *common_dir; /* absolute, with links resolved */
	char *branch; /* "refs/heads/...", or NULL if HEAD is detached */
	char *head; /* NULL before the first commit */
	bool sha256;
	char *copy; /* see repo_use_copy */
};
#define cleanup_repo CLEANUP(repo_free)

/* Returns 1 if `dir` is in a work tree, and 0 if it is not. */
int repo_open(const char *dir, struct repo *repo, struct error *err);
/* From here on, its head, branch and tracked files are those in this copy of its common directory. */
int repo_use_copy(struct repo *repo, const char *common_dir, struct error *err);
/* Adds what makes git read that copy, if there is one. It needs no objects of its own. */
void repo_environment(const struct repo *repo, struct strv *env);
void repo_free(struct repo *repo);
/* Where git looks for hooks, absolute. The caller frees it. */
char *repo_hooks_dir(const struct repo *repo, struct error *err);
/* The object directories that the repository borrows from, directly or not. */
void repo_alternates(const struct repo *repo, struct strv *dirs);
/* "merge", "rebase" and so on if one is under way, else NULL. */
const char *repo_operation(const struct repo *repo);
/* "main" for "refs/heads/main", and "a detached HEAD" for NULL or "HEAD". */
const char *ref_display_name(const char *ref);

/*
 * An index is changed in a copy, which GIT_INDEX_FILE names, while the caller holds index.lock. So the new
 * one is on the disk before it has its name, whatever git syncs. The copy is in the git directory.
 */
int git_index_copy(const char *git_dir, const char *copy, struct error *err);
int git_index_replace(const char *git_dir, const char *copy, struct error *err);
/* All of that for one call, whose environment gets the copy. */
int git_index_change(const char *git_dir, const struct git_call *call, struct error *err);
/* The error for an index.lock that is someone else's. */
int git_index_refuse_locked(const char *lock, struct error *err);

/* The paths in an index, as `git ls-files -z -t` printed them. */
struct tracked {
	const char *data;
	size_t length;
};
enum tracking {
	NOT_TRACKED,
	TRACKED,
	TRACKED_SPARSE
};

int tracked_read(const struct repo *repo, struct buf *list, struct error *err);
enum tracking tracked_find(const struct tracked *tracked, const char *path);
bool tracked_has_below(const struct tracked *tracked, const char *dir);

struct git_attribute {
	const char *path, *name, *value;
};

/* The next that is set or has a value in the output of `git check-attr -z`; "-text" is "unset". */
bool git_next_attribute(const struct buf *output, size_t *offset, struct git_attribute *attribute);
