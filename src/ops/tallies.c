#include "tallies.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "box/fingerprint.h"
#include "box/fs.h"
#include "box/walk.h"
#include "scans.h"

#define FORMAT "1"

/* What the boxes of one project share. */
struct known_project {
	char *path, *git_dir;
	char *key; /* NULL if it is unsure */
};

/* `base` is for a path that is not absolute. */
static char *configured_path(struct fingerprint *print, const char *base, const char *value)
{
	const char *home = getenv("HOME");

	if (home && str_starts(value, "~/"))
		return path_join(home, value + strlen("~/"));
	print->unsure |= *value == '~' || *value == '%';
	return path_from(base, value);
}

/* Ignore rules are judged in a scratch repository, for which other conditions hold than for the project. */
static void add_conditional(struct fingerprint *print, const char *origin, const char *value)
{
	cleanup_free char *beside = path_dir(origin), *path = configured_path(print, beside, value);
	cleanup_buf struct buf text = { 0 };

	fingerprint_add_file(print, path);
	fs_read_file(AT_FDCWD, path, &text, &(struct error){ 0 });
	print->unsure |= git_config_may_name_rules(buf_text(&text));
}

static void add_setting(struct fingerprint *print, const char *project, const char *origin, const char *entry)
{
	const char *value = strchr(entry, '\n');

	fingerprint_add_text(print, entry);
	if (!value)
		return;
	if (str_starts(entry, "includeif.")) {
		add_conditional(print, origin, value + 1);
	} else if (str_starts(entry, "core.excludesfile\n") || str_starts(entry, "core.attributesfile\n")) {
		cleanup_free char *path = configured_path(print, project, value + 1);

		fingerprint_add_file(print, path);
	}
}

/* Git's settings, and the files of rules that are the user's and not the project's. */
static void add_config(struct fingerprint *print, const char *project)
{
	const char *xdg = getenv("XDG_CONFIG_HOME"), *origin, *entry;
	cleanup_free char *own = configured_path(print, project, xdg && *xdg ? xdg : "~/.config");
	cleanup_free char *ignore = path_join(own, "git/ignore"),
			  *attributes = path_join(own, "git/attributes");
	cleanup_buf struct buf listing = { 0 };
	size_t at = 0;

	fingerprint_add_file(print, ignore);
	fingerprint_add_file(print, attributes);
	fingerprint_add_file(print, "/etc/gitattributes");
	print->unsure |= git_list_settings(project, NULL, &listing, &(struct error){ 0 }) < 0;
	/* The scope says nothing that the origin does not. */
	while (buf_next_field(&listing, &at) && (origin = buf_next_field(&listing, &at)) &&
	       (entry = buf_next_field(&listing, &at))) {
		cleanup_free char *file =
			path_from(project, str_starts(origin, "file:") ? origin + strlen("file:") : "");

		if (str_starts(origin, "file:"))
			fingerprint_add_file(print, file);
		add_setting(print, project, file, entry);
	}
}

static void add_repository(struct fingerprint *print, const struct root *root)
{
	static const char *const parts[] = { "refs", "packed-refs", "reftable", "shallow", "info/grafts" };
	cleanup_free char *objects = path_join(root->common_dir, "objects/");

	array_each (part, parts, COUNT(parts)) {
		cleanup_free char *path = path_join(root->common_dir, *part);
		struct stat st;

		print->unsure |= lstat(path, &st) == 0 && S_ISLNK(st.st_mode);
		fingerprint_add_tree(print, path, "", WALK_DEEPEST);
	}
	fingerprint_add_tree(print, root->git_dir, "HEAD", 0);
	fingerprint_add_tree(print, root->git_dir, "reftable", 0);
	/* An object that comes or goes moves the times of its directory. */
	fingerprint_add_tree(print, objects, ".", 0);
	/* A work tree's link to its repository. */
	if (!path_below(root->git_dir, root_path(root)))
		fingerprint_add_tree(print, root_path(root), ".git", 0);
	add_config(print, root_path(root));
}

static const char *project_key(struct tallies *tallies, const struct root *root)
{
	array_each (known, tallies->projects, tallies->project_count)
		if (str_equal(known->path, root_path(root)) && str_equal(known->git_dir, root->git_dir ?: ""))
			return known->key;
	cleanup_fingerprint struct fingerprint print = { 0 };
	cleanup_options struct options configured = { 0 };
	struct known_project *known = array_push(tallies->projects, tallies->project_count);

	fingerprint_add_programs(&print);
	print.unsure |= config_load(root_path(root), &configured, &(struct error){ 0 }) < 0;
	fingerprint_add_number(&print, configured.untracked);
	if (root->git_dir)
		add_repository(&print, root);
	*known = (struct known_project){ xstrdup(root_path(root)), xstrdup(root->git_dir ?: ""),
					 fingerprint_key(&print) };
	return known->key;
}

static char *box_key(struct tallies *tallies, const struct box *box)
{
	cleanup_fingerprint struct fingerprint print = { .unsure = !box->revision ||
								   box->state.submodule_count };

	fingerprint_add_number(&print, (uint64_t)box->revision);
	state_each_root (root, &box->state) {
		const char *project = project_key(tallies, root);

		print.unsure |= !project;
		fingerprint_add_text(&print, project);
	}
	fingerprint_add_box(&print, box);
	return fingerprint_key(&print);
}

static void open_file(struct tallies *tallies)
{
	cleanup_free char *file = path_join(store_home(tallies->store), TALLIES_FILE);
	cleanup_buf struct buf text = { 0 };

	tallies->opened = true;
	if (memo_read(file, FORMAT, &text))
		strv_split(&tallies->earlier, buf_text(&text), "\n");
	strv_sort(&tallies->earlier);
}

static int compare_key(const void *key, const void *entry)
{
	return strncmp(key, *(char *const *)entry, strlen(key));
}

static bool recall(struct tallies *tallies, const char *key, struct tally *tally)
{
	size_t *const numbers[] = { &tally->landing, &tally->held,     &tally->untracked,
				    &tally->never,   &tally->precious, &tally->commits };
	char **entry =
		array_find(key, tallies->earlier.items, tallies->earlier.count, sizeof(*entry), compare_key);

	if (!entry)
		return false;
	char *at = *entry + strlen(key);

	array_each (number, numbers, COUNT(numbers))
		**number = strtoull(at, &at, 10);
	tally->uncommitted = str_equal(at, " 1");
	strv_add(&tallies->now, *entry);
	return true;
}

static void learn(struct tallies *tallies, const char *key, const struct tally *tally)
{
	strv_addf(&tallies->now, "%s %zu %zu %zu %zu %zu %zu %d", key, tally->landing, tally->held,
		  tally->untracked, tally->never, tally->precious, tally->commits, tally->uncommitted);
	tallies->learned = true;
}

bool tallies_get(struct tallies *tallies, const struct box *box, struct tally *tally)
{
	cleanup_free char *key = box_key(tallies, box);
	cleanup_scans struct scans scans = { 0 };
	unsigned long before = git_fleeting_answers();

	if (!tallies->opened)
		open_file(tallies);
	if (key && recall(tallies, key, tally))
		return true;
	if (scans_as_configured(&scans, tallies->store, box, &(struct error){ 0 }) < 0)
		return false;
	bool lasts = key && git_fleeting_answers() == before;

	scans_each (one, &scans)
		lasts &= !one->scan.is_fleeting && !one->scan.set.history.trouble;
	CLEANUP(change_sets_free) struct change_sets sets = scans_take(&scans);

	*tally = change_sets_tally(&sets);
	if (lasts)
		learn(tallies, key, tally);
	return true;
}

void tallies_save(const struct tallies *tallies)
{
	cleanup_free char *file = path_join(store_home(tallies->store), TALLIES_FILE);
	cleanup_buf struct buf text = { 0 };

	if (!tallies->learned)
		return;
	strv_each (entry, &tallies->now)
		buf_printf(&text, "%s\n", *entry);
	memo_write(file, FORMAT, &text);
}

void tallies_free(struct tallies *tallies)
{
	array_each (known, tallies->projects, tallies->project_count) {
		free(known->path);
		free(known->git_dir);
		free(known->key);
	}
	free(tallies->projects);
	strv_free(&tallies->earlier);
	strv_free(&tallies->now);
}
