/*
 * Runs the script beside this file in the box. A change that only the files lost would still land, in the
 * commit that made it, and no patch would show it.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "box/escape.h"
#include "box/fs.h"
#include "box/git.h"
#include "box/notice.h"
#include "box/revert.h"

#define REWRITE_SECONDS 600

__asm__(".pushsection .rodata\n"
	".global rewrite_script\n"
	".hidden rewrite_script\n"
	"rewrite_script:\n"
	".incbin \"src/land/revert/rewrite.sh\"\n"
	".byte 0\n"
	".popsection");
extern const char rewrite_script[] __attribute__((visibility("hidden")));

struct rename {
	const char *from, *to;
	size_t age; /* from 1, for the newest */
	const struct change *followed_for;
};

/* The script's directory, in the box's /tmp. */
struct inputs {
	const struct revert *revert;
	int dir;
	struct strv paths;
	size_t parts, commits;
	struct rename *renames; /* of the commits, sorted by `to` */
	size_t rename_count;
};

static void inputs_free(struct inputs *inputs)
{
	fd_close(&inputs->dir);
	strv_free(&inputs->paths);
	free(inputs->renames);
}

static int put(int root, const char *dir, const char *name, const char *data, size_t length,
	       struct error *err)
{
	cleanup_close int parent = fs_mkdirs_beneath(root, dir, 0700);
	cleanup_close int fd =
		parent < 0 ? -1 : fs_open_beneath(parent, name, O_WRONLY | O_CREAT | O_EXCL, 0600);

	return fd < 0 || fs_write_all(fd, data, length) < 0 ? error_sys(err, "cannot write in the box's /tmp")
							    : 0;
}

static int compare_renames(const void *a, const void *b)
{
	return strcmp(((const struct rename *)a)->to, ((const struct rename *)b)->to);
}

static void list_renames(struct inputs *inputs, const struct history *history)
{
	size_t age = 0;

	for (size_t i = history->count; i-- > 0;)
		array_each (entry, history->commits[i].entries, history->commits[i].entry_count)
			if (entry->moved_to)
				*array_push(inputs->renames, inputs->rename_count) =
					(struct rename){ entry->path, entry->moved_to, .age = ++age };
	array_sort(inputs->renames, inputs->rename_count, sizeof(*inputs->renames), compare_renames);
}

/* Adds a name that the file had at that age, and those that it has had in older commits. */
static void add_names(const struct inputs *inputs, const struct change *change, const char *name, size_t age,
		      struct strv *names)
{
	struct rename *one = array_find(&(struct rename){ .to = name }, inputs->renames, inputs->rename_count,
					sizeof(*one), compare_renames);

	strv_add_unique(names, name);
	if (!one || !change->in_history || change->before.mode)
		return;
	while (one > inputs->renames && str_equal(one[-1].to, name))
		one--;
	for (; one < inputs->renames + inputs->rename_count && str_equal(one->to, name); one++) {
		if (one->age <= age || one->followed_for == change)
			continue;
		one->followed_for = change;
		add_names(inputs, change, one->from, one->age, names);
	}
}

static int put_part(struct inputs *inputs, const struct reversal *item, const char *name, struct error *err)
{
	struct objects *objects = inputs->revert->set->objects;
	cleanup_buf struct buf from = { 0 }, to = { 0 };
	cleanup_free char *dir = xformat("parts/%zu", inputs->parts++);
	cleanup_free char *mode = item->version.mode == item->change->after.mode
					  ? xstrdup("")
					  : xformat("%o", item->version.mode);

	if (version_read(objects, &item->change->after, &from, err) < 0 ||
	    version_read(objects, &item->version, &to, err) < 0 ||
	    put(inputs->dir, dir, "name", name, strlen(name), err) < 0 ||
	    put(inputs->dir, dir, "mode", mode, strlen(mode), err) < 0 ||
	    put(inputs->dir, dir, "from", from.data, from.length, err) < 0)
		return -1;
	return put(inputs->dir, dir, "to", to.data, to.length, err);
}

static int add_item(struct inputs *inputs, const struct reversal *item, struct error *err)
{
	const struct change_set *set = inputs->revert->set;
	cleanup_strv struct strv names = { 0 };

	add_names(inputs, item->change, item->change->path, 0, &names);
	if (item->change->pair)
		add_names(inputs, item->change, item->change->pair->path, 0, &names);
	strv_each (name, &names) {
		const struct change *other = change_set_find(set, *name);

		/* An earlier name that still shows as a change is one of its own. */
		if (!item->in_part && other && other != item->change && !other->gone)
			continue;
		strv_add(&inputs->paths, *name);
		if (item->in_part && put_part(inputs, item, *name, err) < 0)
			return -1;
	}
	return 0;
}

static bool touches(const struct commit *commit, const struct strv *paths)
{
	array_each (entry, commit->entries, commit->entry_count)
		if (strv_has_sorted(paths, entry->path))
			return true;
	return false;
}

static int write_inputs(struct inputs *inputs, struct error *err)
{
	const struct revert *revert = inputs->revert;
	const struct history *history = &revert->set->history;
	cleanup_close int commits = fs_mkdirs_beneath(inputs->dir, "commits", 0700);
	cleanup_buf struct buf list = { 0 };

	if (commits < 0)
		return error_sys(err, "cannot write in the box's /tmp");
	list_renames(inputs, history);
	array_each (item, revert->items, revert->count)
		if ((item->change->in_history || change_is_tracked(item->change)) &&
		    add_item(inputs, item, err) < 0)
			return -1;
	strv_sort(&inputs->paths);
	strv_each (path, &inputs->paths) {
		cleanup_free char *quoted = escape_as_git(*path);

		buf_printf(&list, "%s\n", quoted);
	}
	array_each (commit, history->commits, history->trouble ? 0 : history->count) {
		if (!touches(commit, &inputs->paths))
			continue;
		if (put(commits, "", commit->id, "", 0, err) < 0)
			return -1;
		inputs->commits++;
	}
	return put(inputs->dir, "", "paths", list.data, list.length, err);
}

static int explain(const struct inputs *inputs, const struct strv *said, int status, struct error *err)
{
	const char *last = said->count ? said->items[said->count - 1] : "", *box = inputs->revert->set->box;

	if (str_starts(last, "busy ")) {
		error_set(err, "a 'git %.20s' is under way in the box", last + strlen("busy "));
		return error_hint(err, "Finish it or give it up there ('box run %s'), and revert again.",
				  box);
	}
	if (str_equal(last, "moved")) {
		error_set(err, "the box has just made a commit");
		return error_hint(err, "Run the command again.");
	}
	error_set(err, "git in the box ended with status %d: %.500s", status,
		  said->count ? said->items[0] : "");
	if (!inputs->commits && inputs->revert->set->history.trouble) {
		notice_warn("the box's index is left as it is: %s", err->message);
		return 0;
	}
	return error_hint(err, "Mend that there ('box run %s'), and revert again.", box);
}

static int run_script(struct revert *revert, struct inputs *inputs, const char *dir, struct store *store,
		      const struct box *box, struct error *err)
{
	const char *head = revert->set->history.head, *snapshot = revert->root->head;
	struct sandbox_command command = { .dir = root_path(revert->root), .timeout = REWRITE_SECONDS };
	cleanup_strv struct strv argv = { 0 }, env = { 0 }, said = { 0 };
	cleanup_buf struct buf output = { 0 };

	for (const char *const *word = GIT_ARGS("/bin/sh", "-c", rewrite_script, "sh", dir, head ? head : "",
						snapshot ? snapshot : "");
	     *word; word++)
		strv_add(&argv, *word);
	git_unset_environment(&env);
	command.argv = argv;
	command.env = env;
	int status = view_run(store, box, &command, &output, err);

	strv_split(&said, buf_text(&output), "\n");
	if (status != 0)
		return status < 0 ? -1 : explain(inputs, &said, status, err);
	strv_each (line, &said) {
		revert->rewritten += str_equal(*line, "rewritten");
		revert->dropped += str_equal(*line, "dropped");
	}
	return 0;
}

int revert_history(struct revert *revert, const struct view *view, struct store *store, const struct box *box,
		   struct error *err)
{
	char id[ID_SIZE];

	if (!revert->root->git_dir || !revert->git_touched || revert->set->history.unreadable)
		return 0;
	store_new_id(id);
	cleanup_free char *dir = xformat("/tmp/box-revert-%s", id);
	CLEANUP(inputs_free)
	struct inputs inputs = { revert, .dir = fs_mkdirs_beneath(view->root, dir + 1, 0700) };

	if (inputs.dir < 0)
		return error_sys(err, "cannot write in the box's /tmp");
	int result = write_inputs(&inputs, err);

	if (result == 0 && inputs.paths.count)
		result = run_script(revert, &inputs, dir, store, box, err);
	cleanup_close int above = fs_open_parent(view->root, dir + 1);

	fs_remove_tree(above, path_base(dir), &(struct error){ 0 });
	return result;
}
