/* Puts what an apply would leave into a throwaway box, and runs commands there. */
#include <errno.h>

#include "apply_rehearsal.h"
#include "box/escape.h"
#include "box/fs.h"
#include "box/hostcode.h"

/*
 * The files are in place, so only HEAD and the index are left. What still differs is hidden, or is kept as it
 * was for the hooks: git is not to take that for an edit, which hook managers would stash or refuse.
 */
static const char set_up_git[] =
	"set -e\n"
	"git() { command git -c core.hooksPath=/dev/null -c core.fsmonitor= -c core.fsync=none \"$@\"; }\n"
	"[ -z \"$1\" ] || git symbolic-ref HEAD \"$1\"\n"
	"[ -z \"$2\" ] || git update-ref --no-deref \"${1:-HEAD}\" \"$2\"\n"
	"git read-tree --reset \"$3\"\n"
	"git update-index -q --refresh >/dev/null || true\n"
	"git diff-files -z --name-only --ignore-submodules | git update-index -z --assume-unchanged --stdin\n";

static void leave_hooks(const struct outcome *outcome, const struct change_set *set,
			const struct host_code *hooks, struct ledger_rows *files)
{
	cleanup_strv struct strv changed = { 0 };
	size_t kept = 0;

	array_each (file, files->items, files->count) {
		if (!host_code_reason(hooks, file->path)) {
			files->items[kept++] = *file;
			continue;
		}
		const struct change *change = change_set_find(set, file->path);

		if (change && change_lands(change))
			strv_add_owned(&changed, change_set_name(set, file->path));
		mem_free_pointer(&file->path);
	}
	files->count = kept;
	cleanup_free char *names = escape_list(&changed);

	if (changed.count && outcome->common_dir)
		notice_info("The hooks run with these as they were before the change: %s", names);
}

static int write_file(const struct throwaway *throwaway, const struct outcome *outcome,
		      const struct ledger_row *file, struct error *err)
{
	cleanup_free char *path = path_join(outcome->dir, file->path);
	cleanup_buf struct buf content = { 0 };

	if (version_read(outcome->objects, &file->version, &content, err) < 0)
		return -1;
	return throwaway_write(throwaway, path, file->version.mode, &content, err);
}

static int put_files(const struct throwaway *throwaway, const struct outcome *outcome,
		     const struct ledger_rows *files, struct error *err)
{
	cleanup_strv struct strv removed = { 0 };
	cleanup_free char *pruned = NULL;

	array_each (file, files->items, files->count)
		if (!file->version.mode)
			strv_add_owned(&removed, path_join(outcome->dir, file->path));
	strv_each (path, &removed)
		if (throwaway_remove(throwaway, *path, err) < 0)
			return -1;
	array_each (file, files->items, files->count)
		if (version_has_blob(&file->version) && write_file(throwaway, outcome, file, err) < 0)
			return -1;
	strv_each (path, &removed) {
		cleanup_free char *earlier = mem_take(&pruned);

		pruned = path_dir(*path);
		if (!str_equal(pruned, earlier) && throwaway_prune(throwaway, *path, err) < 0)
			return -1;
	}
	return 0;
}

static int put_objects(const struct throwaway *throwaway, const struct outcome *outcome, struct error *err)
{
	if (!outcome->ids.count)
		return 0;
	cleanup_free char *path = path_join(outcome->common_dir, "objects");
	cleanup_close int dir = throwaway_open_dir(throwaway, path, err);

	array_each (id, outcome->ids.items, outcome->ids.count)
		if (dir < 0 || objects_write_loose(outcome->objects, id, dir, 0755, err) < 0)
			return -1;
	return 0;
}

static int put_outcome(const struct throwaway *throwaway, const struct rehearsal *rehearsal, size_t index,
		       const struct host_code *hooks, struct error *err)
{
	struct outcome *outcome = &rehearsal->outcomes[index];
	cleanup_rows struct ledger_rows files = { 0 };

	if (outcome_look(outcome, err) < 0 || outcome_files(outcome, &files, err) < 0)
		return -1;
	if (hooks && outcome->plan)
		leave_hooks(outcome, rehearsal->job->parts[index].source.set, &hooks[index], &files);
	return put_files(throwaway, outcome, &files, err) < 0 ? -1 : put_objects(throwaway, outcome, err);
}

static int move_head(const struct throwaway *throwaway, const struct apply_job *job,
		     const struct outcome *outcome, const char *head, struct error *err)
{
	const struct id_text tree = oid_text(&outcome->tree);
	const struct throwaway_command command = {
		.script = set_up_git,
		.args = GIT_ARGS(outcome->ref ? outcome->ref : "", head ? head : "", tree.text),
		.dir = outcome->dir,
		.tail = &job->result->check_output,
		.timeout = CHECK_SECONDS,
	};
	int status = outcome->common_dir ? throwaway_run(throwaway, &command, err) : 0;

	return status > 0 ? error_set(err, "git failed there with status %d", status) : status;
}

static int stage(struct throwaway *throwaway, const struct rehearsal *rehearsal,
		 const struct host_code *hooks, struct error *err)
{
	const struct apply_job *job = rehearsal->job;

	array_each (outcome, rehearsal->outcomes, rehearsal->outcome_count)
		if (outcome_look(outcome, err) < 0)
			return -1;
	if (throwaway_open(throwaway, job->session->store, job->box, err) < 0)
		return -1;
	for (size_t i = 0; i < rehearsal->outcome_count; i++)
		if (put_outcome(throwaway, rehearsal, i, hooks, err) < 0)
			return -1;
	/* The host writes no more from here on, as the upper directories are no longer its own work alone. */
	array_each (outcome, rehearsal->outcomes, rehearsal->outcome_count)
		if (move_head(throwaway, job, outcome, hooks ? outcome->base : outcome->head, err) < 0)
			return -1;
	return 0;
}

int apply_stage(struct throwaway *throwaway, const struct rehearsal *rehearsal, const struct host_code *hooks,
		struct error *err)
{
	if (stage(throwaway, rehearsal, hooks, err) == 0)
		return 0;
	error_wrap(err, "cannot make a throwaway box");
	return err->hint[0] ? -1 : error_hint(err, "Nothing was changed.");
}

int apply_run_there(const struct throwaway *throwaway, const struct apply_job *job, const char *what,
		    struct throwaway_command command, struct error *err)
{
	command.timeout = job->request->checks.timeout ? job->request->checks.timeout : CHECK_SECONDS;
	command.tail = &job->result->check_output;
	int status = throwaway_run(throwaway, &command, err);

	if (status >= 0)
		return status;
	if (err->code != ETIMEDOUT)
		return error_wrap(err, "cannot run %s", what);
	error_set(err, "%s timed out after %u second%s", what, command.timeout, str_plural(command.timeout));
	return error_hint(err, "Nothing was changed. --check-timeout SECONDS gives it longer.");
}
