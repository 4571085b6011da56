/*
 * The project's pre-commit and commit-msg hooks, in a throwaway box. They may run the box's code, so what
 * they write is the box's word too: files go back into the box, and messages are shown first.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "apply_rehearsal.h"
#include "box/fs.h"
#include "box/hostcode.h"
#include "box/view.h"

#define LARGEST_PATCH LIMIT_FILE_SIZE
#define PATCH_SECONDS 60

/* What git gives a hook when it commits with no editor. */
#define AS_GIT \
	"GIT_INDEX_FILE=$(git rev-parse --git-path index) || exit\n" \
	"export GIT_INDEX_FILE GIT_EDITOR=: PATH=\"$(git --exec-path):$PATH\"\n"

static const char pre_commit[] = AS_GIT "\"$1\"\n";
static const char commit_msg[] =
	AS_GIT "file=$(git rev-parse --git-path COMMIT_EDITMSG) && cat >\"$file\" &&\n"
	       "\"$1\" \"$file\" >&2 </dev/null && cat \"$file\"\n";
/* Of the files; or of the index, for a hook that changes only that. */
static const char find_rewrites[] =
	"changes() { git diff-index -p --binary --ignore-submodules \"$@\" --; }\n"
	"git update-index -q --refresh >/dev/null\n"
	"if git diff-index --quiet --ignore-submodules \"$1\" --; then changes --cached \"$1\"; else changes \"$1\"; fi\n";

/* One part's. A hook is NULL if git would not run it. */
struct hooks {
	char *dir, *pre_commit, *commit_msg;
};

struct verification {
	struct apply_job *job;
	struct hooks *hooks;
	struct host_code *code;
	struct throwaway throwaway;
	struct wordings messages;
	struct buf reworded; /* for the user to read */
};

static void verification_free(struct verification *verification)
{
	for (size_t i = 0; i < verification->job->part_count; i++) {
		free(verification->hooks[i].dir);
		free(verification->hooks[i].pre_commit);
		free(verification->hooks[i].commit_msg);
		host_code_free(&verification->code[i]);
	}
	free(verification->hooks);
	free(verification->code);
	throwaway_close(&verification->throwaway);
	wordings_free(&verification->messages);
	buf_free(&verification->reworded);
}

static char *find_hook(const char *dir, const char *name)
{
	cleanup_free char *path = path_join(dir, name), *shown = fs_abbreviate(path);

	if (access(path, X_OK) == 0)
		return mem_take(&path);
	if (fs_exists(path))
		notice_warn("%s is not executable, so it does not run, as in git", shown);
	return NULL;
}

/* Returns how many of the parts have one. */
static int find_hooks(struct verification *verification, const struct rehearsal *rehearsal, struct error *err)
{
	const struct apply_job *job = verification->job;
	int count = 0;

	for (size_t i = 0; i < job->part_count; i++) {
		const struct outcome *outcome = &rehearsal->outcomes[i];
		struct hooks *hooks = &verification->hooks[i];

		if (!job->parts[i].result->commits)
			continue;
		if (!(hooks->dir = repo_hooks_dir(&(struct repo){ .root = outcome->dir }, err)))
			return -1;
		hooks->pre_commit = find_hook(hooks->dir, "pre-commit");
		hooks->commit_msg = find_hook(hooks->dir, "commit-msg");
		host_code_of_commit(outcome->dir, hooks->dir, &verification->code[i]);
		land_list_messages(outcome->plan, &verification->messages);
		count += hooks->pre_commit || hooks->commit_msg;
	}
	return count;
}

/* As a patch, so that it fits a box that lacks the user's newer commits, or has been written to since. */
static int patch_box(struct store *store, const struct box *box, const char *dir, const struct buf *patch,
		     struct error *err)
{
	cleanup_close int input = fs_memory_file(patch->data, patch->length);
	cleanup_strv struct strv argv = { 0 }, env = { 0 };
	cleanup_buf struct buf output = { 0 };

	if (input < 0)
		return error_sys(err, "cannot make a file in memory");
	strv_split(&argv, "git apply -C1 --whitespace=nowarn", " ");
	/* The box's other processes could read its variables. */
	for (char **variable = environ; *variable; variable++)
		if (!str_starts(*variable, "PATH=") && !str_starts(*variable, "HOME="))
			strv_add_owned(&env, xstrndup(*variable, strcspn(*variable, "=")));
	const struct sandbox_io io = { .streams = { input, -1, -1 } };
	const struct sandbox_command command = {
		.argv = argv, .dir = dir, .env = env, .io = &io, .timeout = PATCH_SECONDS
	};
	int status = view_run(store, box, &command, &output, err);

	return status > 0 ? error_set(err, "its own differ there") : status;
}

/* Gives the checkpoint that has the files as they were, for the caller to free. */
static char *give_to_box(const struct apply_job *job, const struct change_set *set, const struct buf *patch,
			 struct error *err)
{
	struct store *store = job->session->store;
	cleanup_box struct box *box = NULL;

	if (store_lock_box(store, job->box->name, LOCK_EXCLUSIVE, &box, err) < 0)
		return NULL;
	if (set->ref || !str_equal(box->state.id, job->box->state.id)) {
		error_set(err, "it is not on the work that they are about");
		return NULL;
	}
	cleanup_free char *label = checkpoint_save_next(store, box, "verify", err);

	return label && patch_box(store, box, set->project, patch, err) == 0 ? mem_take(&label) : NULL;
}

static int refuse_rewrites(const struct apply_job *job, const struct change_set *set, const struct buf *patch,
			   const char *hook, int status, struct error *err)
{
	const char *name = job->box->name;
	cleanup_free char *verdict = status ? xformat("failed with status %d, and ", status) : xstrdup("");
	struct error why = { 0 };
	char id[ID_SIZE];

	if (job->request->land.dry_run) {
		error_set(err, "%s %shas rewritten files", hook, verdict);
		return error_hint(err,
				  "Nothing was changed. Without --dry-run they become new work in the box.");
	}
	cleanup_free char *label = give_to_box(job, set, patch, &why);

	if (label) {
		workspace_log(job->box, "verify", "%s has rewritten files", hook);
		error_set(err, "%s %shas rewritten files, which are now new work in the box", hook, verdict);
		return error_hint(
			err,
			"Nothing has landed. See it with 'box diff %s --against @%s', and the whole with 'box diff %s'.\n"
			"Then apply again.",
			name, label, name);
	}
	store_new_id(id);
	cleanup_free char *path = xformat("%s/hook-%.8s.patch", job->box->dir, id);
	cleanup_free char *file = str_shell_quote(path), *dir = str_shell_quote(set->project);

	if (fs_save_file(path, patch->data, patch->length, 0600, err) < 0)
		return error_wrap(err, "%s has rewritten files, which cannot be kept", hook);
	error_set(err, "%s %shas rewritten files, which the box cannot take: %s", hook, verdict, why.message);
	return error_hint(err,
			  "Nothing has landed. They are kept as a patch. After %s, this adds it:\n"
			  "box run %s -- git -C %s apply --reject <%s",
			  set->ref ? "a 'git switch' in the box" : "a 'box sync'", name, dir, file);
}

/* Whatever the hook has said, what it has written comes first. */
static int judge(const struct verification *verification, const struct outcome *outcome, size_t index,
		 const char *hook, int status, struct error *err)
{
	const struct apply_job *job = verification->job;
	const struct id_text tree = oid_text(&outcome->tree);
	cleanup_buf struct buf patch = { 0 };
	int found =
		apply_run_there(&verification->throwaway, job, "the search for what the hooks have written",
				(struct throwaway_command){ .script = find_rewrites,
							    .args = GIT_ARGS(tree.text),
							    .dir = outcome->dir,
							    .answer = &patch,
							    .answer_limit = LARGEST_PATCH },
				err);

	if (found < 0)
		return -1;
	if (!found && patch.length)
		return refuse_rewrites(job, job->parts[index].source.set, &patch, hook, status, err);
	if (!found && !status)
		return 0;
	if (status)
		error_set(err, "%s failed with status %d", hook, status);
	else
		error_set(err, "git cannot tell what %s has written", hook);
	return error_hint(err, "Nothing was changed. Mend it in the box%s, or land without --verify.",
			  str_starts(hook, "the commit-msg") ? " or with -e" : "");
}

/* Returns the hook's status. */
static int run_commit_msg(struct verification *verification, const char *hook, const char *what,
			  struct wording *wording, struct error *err)
{
	const char *project = verification->job->box->project;
	cleanup_buf struct buf before = { 0 }, after = { 0 };

	buf_printf(&before, "%s%s", wording->text, str_ends(wording->text, "\n") ? "" : "\n");
	cleanup_free char *own = xstrdup(wording->text), *title = wording_title(wording, project);
	int status =
		apply_run_there(&verification->throwaway, verification->job, what,
				(struct throwaway_command){ .script = commit_msg,
							    .args = GIT_ARGS(hook),
							    .dir = wording->root,
							    .input = &before,
							    .answer = &after,
							    .answer_limit = before.length + WORDING_LIMIT },
				err);

	if (status != 0 || buf_equal(&before, &after))
		return status;
	if (wording_replace(wording, project, &after, err) < 0)
		return error_wrap(err, "after the commit-msg hook");
	if (str_equal(own, wording->text))
		return 0;
	buf_printf(&verification->reworded, "\n     %s:", title);
	for (const char *at = wording->text; *at; at += strcspn(at, "\n") + 1)
		buf_printf(&verification->reworded, "\n       | %.*s", (int)strcspn(at, "\n"), at);
	return 0;
}

static int run_hooks(struct verification *verification, const struct outcome *outcome, size_t index,
		     struct error *err)
{
	const struct hooks *hooks = &verification->hooks[index];
	const struct apply_job *job = verification->job;
	cleanup_free char *what = xstrdup("the pre-commit hook");
	int status = 0;

	if (hooks->pre_commit) {
		notice_info("Running the pre-commit hook in a throwaway box.");
		status = apply_run_there(&verification->throwaway, job, what,
					 (struct throwaway_command){ .script = pre_commit,
								     .args = GIT_ARGS(hooks->pre_commit),
								     .dir = outcome->dir },
					 err);
		if (status < 0 || judge(verification, outcome, index, what, status, err) < 0)
			return -1;
	}
	if (!hooks->commit_msg)
		return 0;
	notice_info("Running the commit-msg hook in a throwaway box.");
	array_each (wording, verification->messages.items, verification->messages.count) {
		if (status != 0 || !str_equal(wording->root, outcome->dir))
			continue;
		cleanup_free char *title = wording_title(wording, job->box->project);

		free(what);
		what = xformat("the commit-msg hook, for %s,", title);
		status = run_commit_msg(verification, hooks->commit_msg, what, wording, err);
	}
	return status < 0 ? -1
			  : judge(verification, outcome, index, status ? what : "the commit-msg hook", status,
				  err);
}

static int take_messages(struct verification *verification, struct error *err)
{
	struct apply_job *job = verification->job;
	const struct question question = { QUESTION_TAKE_MESSAGES, job->box->name, "Land it so?", NULL,
					   NULL };

	notice_warn("the commit-msg hook has rewritten the message of%s", verification->reworded.data);
	if (job->request->land.dry_run)
		return 0;
	int answer = job->request->yes ? ANSWER_YES : session_ask(job->session, &question, err);

	if (answer == ANSWER_YES) {
		/* The rehearsal's plans borrow the old ones, and read them no more. */
		wordings_free(&job->messages);
		job->messages = verification->messages;
		verification->messages = (struct wordings){ 0 };
		return 0;
	}
	array_each (wording, verification->messages.items, verification->messages.count)
		wording->given = true;
	if (answer < 0 || apply_keep_messages(job, &verification->messages, err) < 0)
		return -1;
	error_set(err, "the messages are no longer those that you have seen");
	return error_hint(err,
			  "Nothing was changed. Add -y to land them as they are above, or -e to edit them.");
}

int apply_verify(const struct rehearsal *rehearsal, struct error *err)
{
	struct apply_job *job = rehearsal->job;
	CLEANUP(verification_free)
	struct verification verification = { .job = job,
					     .hooks = xcalloc(job->part_count, sizeof(struct hooks)),
					     .code = xcalloc(job->part_count, sizeof(struct host_code)) };
	int count = find_hooks(&verification, rehearsal, err);

	if (count == 0)
		notice_warn("--verify has nothing to run: %s",
			    verification.messages.count ? "git has no pre-commit or commit-msg hook here"
							: "no commit is made");
	if (count <= 0)
		return count;
	if (apply_stage(&verification.throwaway, rehearsal, verification.code, err) < 0)
		return -1;
	for (size_t i = 0; i < job->part_count; i++) {
		const char *dir = verification.hooks[i].dir;

		/* It may be in the home, which a box need not have. */
		if (dir && fs_is_dir(dir) && !path_below(getenv("HOME") ? getenv("HOME") : "/", dir))
			strv_add(&verification.throwaway.trees.readable, dir);
		if (run_hooks(&verification, &rehearsal->outcomes[i], i, err) < 0)
			return scans_blame(&job->scans, job->parts[i].root, err);
	}
	job->result->verified = true;
	buf_clear(&job->result->check_output);
	return verification.reworded.length ? take_messages(&verification, err) : 0;
}
