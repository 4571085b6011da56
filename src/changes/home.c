/* Compares the upper directory of a box's home or system with the live one, following no link on either side.
 */
#include "box/home.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "box/agent.h"
#include "box/fs.h"
#include "box/logs.h"
#include "box/upper.h"
#include "box/view.h"
#include "box/workspace.h"

#define LARGEST_PATCHED (256 << 10)
/* A directory with more changes than this becomes one line. */
#define MOST_UNFOLDED 20

static const struct home_note hidden_note = { "hidden", "a secret's path, so no content is shown" },
			      binary_note = { "binary", "binary file" },
			      large_note = { "large", "large file" },
			      special_note = { "special", "device, FIFO or socket" },
			      unreadable_note = { "unreadable", "cannot be read" },
			      dir_note = { "directory", "directory" };

/* Unrelated programs share these, and one's thousand files should not hide another's one. */
static const char *const never_folded[] = { ".cache",	  ".config",	  ".local",
					    ".local/bin", ".local/share", ".local/state" };

struct home_scan {
	struct home_diff *diff;
	struct upper upper;
	int host; /* the live home; -1 where the box's is empty */
	struct pathspecs wanted; /* relative to the home */
	struct strv hidden, placed; /* absolute */
	struct strv paths; /* that have changed, sorted */
};

static void scan_free(struct home_scan *scan)
{
	upper_close(&scan->upper);
	fd_close(&scan->host);
	pathspecs_free(&scan->wanted);
	strv_free(&scan->hidden);
	strv_free(&scan->placed);
	strv_free(&scan->paths);
}

static int find_wanted(struct home_scan *scan, const struct strv *given, struct error *err)
{
	const char *home = scan->diff->home;

	strv_each (path, given) {
		const char *rest = **path == '~' ? path_below(*path, "~") : NULL;
		cleanup_free char *text = rest ? xformat("./%s", rest) : xstrdup(**path ? *path : ".");
		int status = pathspecs_parse(&scan->wanted, text, home, home, err);

		if (status != 0)
			return status < 0 ? -1
					  : error_usage(err, "'%s' is not a path in the %s", *path,
							scan->diff->is_system ? "system" : "home directory");
	}
	return 0;
}

/* Only for the agents that have run here: otherwise such a file is the box's own doing. */
static int find_placed(struct home_scan *scan, const struct box *box, struct error *err)
{
	cleanup_free char *log_dir = box_log_dir(box);
	cleanup_log struct log_reader log = log_open(log_dir, "events", 0);
	cleanup_agents struct agents agents = { 0 };
	cleanup_strv struct strv names = { 0 };

	if (agents_load(&agents, err) < 0)
		return -1;
	for (const json_t *event; (event = log_next(&log));)
		if (json_is_string(json_object_get(event, "agent")))
			strv_add_unique(&names, json_string_value(json_object_get(event, "agent")));
	array_each (agent, agents.items, agents.count)
		if (str_equal(agent->name, box->options.agent) || strv_has(&names, agent->name))
			agent_placed_files(agent, &box->options, &scan->placed);
	return 0;
}

static bool is_in(const struct home_scan *scan, const char *path, const struct strv *places)
{
	cleanup_free char *full = path_join(scan->diff->home, path);

	return path_below_any(full, places);
}

/* The mode is 0 where the host has nothing, or nothing that may be told. */
static struct stat host_stat(const struct home_scan *scan, const char *path)
{
	struct stat st;
	bool found = scan->host >= 0 && fs_stat_beneath(scan->host, path, &st) == 0 &&
		     !is_in(scan, path, &scan->hidden);

	return found ? st : (struct stat){ 0 };
}

/* The empty file on which a file of the host's was mounted, where the box saw none. */
static bool is_mount_point(const struct home_scan *scan, const struct upper_entry *entry)
{
	if (entry->mode != (S_IFREG | 0600) || entry->size || host_stat(scan, entry->path).st_mode)
		return false;
	cleanup_free char *full = path_join(scan->diff->home, entry->path);

	return fs_exists(full);
}

/* What an empty home is given, as long as nothing has been added to it. */
static bool is_git_identity(const struct home_scan *scan, const char *path)
{
	cleanup_buf struct buf text = { 0 };
	cleanup_strv struct strv lines = { 0 };
	struct error ignored;

	if (scan->host >= 0 || !str_equal(path, ".config/git/config") ||
	    upper_read(&scan->upper, path, LARGEST_PATCHED, &text, &ignored) < 0 || content_is_binary(&text))
		return false;
	strv_split(&lines, buf_text(&text), "\n");
	strv_each (line, &lines)
		if (!str_equal(*line, "[user]") && !str_starts(*line, "\tname = ") &&
		    !str_starts(*line, "\temail = "))
			return false;
	return true;
}

static bool is_only_touched(const struct home_scan *scan, const struct upper_entry *entry,
			    const struct stat *old)
{
	cleanup_buf struct buf before = { 0 }, after = { 0 };

	if (old->st_mode != entry->mode || (uint64_t)old->st_size != entry->size)
		return false;
	if (!S_ISLNK(entry->mode))
		return S_ISREG(entry->mode) && fs_same_content(scan->host, scan->upper.root, entry->path);
	return fs_read_beneath(scan->host, entry->path, LARGEST_PATCHED, &before) == 0 &&
	       fs_read_beneath(scan->upper.root, entry->path, LARGEST_PATCHED, &after) == 0 &&
	       buf_equal(&before, &after);
}

static bool has_changed(const struct home_scan *scan, const struct upper_entry *entry)
{
	struct stat old = host_stat(scan, entry->path);

	if (entry->whiteout)
		return old.st_mode != 0;
	if (S_ISDIR(entry->mode))
		return entry->too_deep || (old.st_mode && !S_ISDIR(old.st_mode));
	return !is_in(scan, entry->path, &scan->placed) && !is_mount_point(scan, entry) &&
	       !is_git_identity(scan, entry->path) && !is_only_touched(scan, entry, &old);
}

static bool is_wanted_within(const struct home_scan *scan, const char *dir)
{
	array_each (spec, scan->wanted.items, scan->wanted.count)
		if (!pathspec_is_exclusion(spec) && pathspec_is_within(spec, dir))
			return true;
	return false;
}

static void add_path(struct home_scan *scan, const char *path)
{
	if ((pathspecs_cover(&scan->wanted, path) || is_wanted_within(scan, path)) &&
	    !pathspecs_exclude(&scan->wanted, path))
		strv_add(&scan->paths, path);
}

/* A directory that was removed and made again leaves no trace of the files that it has lost. */
static void add_lost(struct home_scan *scan, const char *dir)
{
	cleanup_close int fd = fs_open_beneath(scan->host, dir, O_PATH | O_DIRECTORY, 0);
	cleanup_strv struct strv names = { 0 };

	if (fd >= 0)
		fs_list(fd, "", &names);
	strv_each (name, &names) {
		cleanup_free char *path = path_join(dir, *name);

		if (!upper_find(&scan->upper, path) && host_stat(scan, path).st_mode)
			add_path(scan, path);
	}
}

static void find_paths(struct home_scan *scan)
{
	array_each (entry, scan->upper.entries, scan->upper.count) {
		if (has_changed(scan, entry))
			add_path(scan, entry->path);
		if (S_ISDIR(entry->mode) && (entry->opaque || upper_covers(&scan->upper, entry->path)))
			add_lost(scan, entry->path);
	}
	strv_sort(&scan->paths);
}

static bool may_fold(const struct home_scan *scan, const char *dir)
{
	/* Nor, for the same reason, /usr/bin and /var/lib. */
	if (scan->diff->is_system && strchr(dir, '/') == strrchr(dir, '/') && !str_starts(dir, "etc/") &&
	    !str_starts(dir, "opt/") && !str_starts(dir, "root/"))
		return false;
	array_each (name, never_folded, COUNT(never_folded))
		if (str_equal(dir, *name))
			return false;
	return !is_wanted_within(scan, dir);
}

/* Folds the outermost large directory above the path at `first`. Returns how many paths it took. */
static size_t fold(const struct home_scan *scan, size_t first)
{
	const struct strv *paths = &scan->paths;
	const char *path = paths->items[first];

	path_each_dir (dir, path) {
		cleanup_free char *prefix = xformat("%s/", dir);
		size_t count = 0;

		if (!may_fold(scan, dir))
			continue;
		while (first + count < paths->count && str_starts(paths->items[first + count], prefix))
			count++;
		if (count <= MOST_UNFOLDED)
			return 0;
		*array_push(scan->diff->changes, scan->diff->count) =
			(struct home_change){ mem_take(&prefix),
					      host_stat(scan, dir).st_mode ? "modified" : "added", &dir_note,
					      count };
		return count;
	}
	return 0;
}

/* Reads both versions, unless it returns why the change gets no patch. */
static const struct home_note *read_versions(const struct home_scan *scan, const struct change *change,
					     struct buf *before, struct buf *after)
{
	const struct version *old = &change->before, *now = &change->after;
	struct error ignored;

	if (is_in(scan, change->path, &scan->hidden))
		return &hidden_note;
	if (S_ISDIR(old->mode) || S_ISDIR(now->mode))
		return &dir_note;
	if ((old->mode && !version_has_blob(old)) || (now->mode && !version_has_blob(now)))
		return &special_note;
	if (change->before_size > LARGEST_PATCHED || change->after_size > LARGEST_PATCHED)
		return &large_note;
	if ((old->mode && fs_read_beneath(scan->host, change->path, LARGEST_PATCHED, before) < 0) ||
	    (now->mode && upper_read(&scan->upper, change->path, LARGEST_PATCHED, after, &ignored) < 0))
		return &unreadable_note;
	return content_is_binary(before) || content_is_binary(after) ? &binary_note : NULL;
}

static int add_change(const struct home_scan *scan, char *path, struct error *err)
{
	static const struct home_note mode_note = { "mode", "only its mode" };
	const struct upper_entry *entry = upper_find(&scan->upper, path);
	struct change_set *patches = &scan->diff->patches;
	cleanup_buf struct buf before = { 0 }, after = { 0 };
	struct stat old = host_stat(scan, path);
	struct change change = {
		.path = path,
		.before.mode = version_mode_of(old.st_mode),
		.before_size = (uint64_t)old.st_size,
		.after.mode = entry && !entry->whiteout ? version_mode_of(entry->mode) : 0,
		.after_size = entry ? entry->size : 0,
		.selected = true,
	};
	const struct home_note *note = read_versions(scan, &change, &before, &after);

	/* A patch knows only the executable bit. */
	if (!note && change.before.mode == change.after.mode && buf_equal(&before, &after))
		note = &mode_note;
	*array_push(scan->diff->changes, scan->diff->count) =
		(struct home_change){ xformat("%s%s", path, note == &dir_note ? "/" : ""),
				      change_status(&change), note, 0 };
	if (note)
		return 0;
	if (objects_put(patches->objects, GIT_OBJECT_BLOB, before.data, before.length, &change.before.id,
			err) < 0 ||
	    objects_put(patches->objects, GIT_OBJECT_BLOB, after.data, after.length, &change.after.id, err) <
		    0)
		return -1;
	change.path = xstrdup(path);
	*array_push(patches->changes, patches->count) = change;
	return 0;
}

static int compare(struct home_diff *diff, struct store *store, const struct box *box, const char *upper,
		   const struct strv *paths, struct error *err)
{
	CLEANUP(scan_free) struct home_scan scan = { .diff = diff, .host = -1 };

	diff->patches.box = xstrdup(box->name);
	diff->patches.project = xstrdup(box->project);
	if (find_wanted(&scan, paths, err) < 0)
		return -1;
	if (!fs_exists(upper))
		return 0;
	if ((diff->is_system || box->options.home == HOME_OVERLAY) &&
	    (scan.host = open(diff->home, O_PATH | O_DIRECTORY | O_CLOEXEC)) < 0)
		return error_sys(err, "cannot open %s", diff->home);
	if (view_hidden_paths(store, box, &scan.hidden, err) < 0 || find_placed(&scan, box, err) < 0 ||
	    upper_open(&scan.upper, upper, NULL, err) < 0 ||
	    objects_open(store, &diff->patches.objects, err) < 0)
		return -1;
	find_paths(&scan);
	for (size_t i = 0; i < scan.paths.count;) {
		size_t folded = fold(&scan, i);

		if (!folded && add_change(&scan, scan.paths.items[i], err) < 0)
			return -1;
		i += folded ? folded : 1;
	}
	return 0;
}

int home_diff_open(struct home_diff *diff, struct store *store, const struct box *box,
		   const struct strv *paths, struct error *err)
{
	cleanup_free char *home_dir = box_home_dir(box), *upper = sandbox_home_upper(home_dir);

	diff->home = fs_home(err);
	return diff->home ? compare(diff, store, box, upper, paths, err) : -1;
}

int home_diff_open_system(struct home_diff *diff, struct store *store, const struct box *box,
			  const struct strv *paths, struct error *err)
{
	cleanup_free char *dir = workspace_system_dir(box, &box->state),
			  *upper = path_join(dir, SYSTEM_UPPER);

	diff->home = xstrdup("/");
	diff->is_system = true;
	if (!paths->count && packages_compare(dir, &diff->packages, err) < 0)
		return -1;
	return compare(diff, store, box, upper, paths, err);
}

void home_diff_close(struct home_diff *diff)
{
	package_changes_free(&diff->packages);
	array_each (change, diff->changes, diff->count)
		free(change->path);
	free(diff->changes);
	free(diff->home);
	change_set_free(&diff->patches);
}
