/* Which files the rules for programs are about. */
#include "programs.h"

#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "../confine/confine.h"
#include "box/fs.h"
#include "box/notice.h"
#include "box/proc.h"
#include "box/programs.h"
#include "box/walk.h"

/* A box chooses its own PATH, so a name is looked for here as well as in the user's. */
#define USUAL_DIRS "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/usr/games:/snap/bin"
#define USUAL_HOME_DIRS ".local/bin:bin:.cargo/bin:go/bin"
/* How many files are looked at for the other hard links of a program. */
#define MOST_SEARCHED 50000

/* A package may keep a second copy for itself, as in /usr/lib/git-core/git. */
static void add_private_dirs(const char *name, struct strv *dirs)
{
	cleanup_free char *pattern = xformat("/usr/{,local/}{lib,libexec}/%s{,-core}", name);
	glob_t found;

	if (!str_is_name(name) || glob(pattern, GLOB_BRACE | GLOB_ONLYDIR, NULL, &found) != 0)
		return;
	for (size_t i = 0; i < found.gl_pathc; i++)
		strv_add(dirs, found.gl_pathv[i]);
	globfree(&found);
}

static void list_dirs(const struct options *options, const char *program, struct strv *dirs)
{
	const char *searches[] = { getenv("PATH"), proc_env_value(&options->env, "PATH"), USUAL_DIRS };
	cleanup_strv struct strv named = { 0 }, in_home = { 0 };
	struct error ignored;

	array_each (search, searches, COUNT(searches))
		strv_split(&named, *search ? *search : "", ":");
	strv_split(&in_home, USUAL_HOME_DIRS, ":");
	strv_each (dir, &in_home)
		strv_addf(&named, "~/%s", *dir);
	add_private_dirs(path_base(program), &named);
	strv_each (dir, &named) {
		cleanup_free char *real = fs_absolute(*dir, &ignored);

		if (real)
			strv_add_unique(dirs, real);
	}
}

/* Where the program may be, whether or not the host has it there: the box may have installed it. */
static void list_places(const struct strv *dirs, const char *program, struct strv *places)
{
	if (*program == '/') {
		strv_add(places, program);
		return;
	}
	strv_each (dir, dirs)
		strv_add_owned(places, path_join(*dir, program));
}

struct link_search {
	struct stat file;
	dev_t device; /* of its directory, which on an overlay is not its own */
	struct strv names;
	size_t searched;
};

static bool goes_on(const struct link_search *search)
{
	return search->names.count < search->file.st_nlink && search->searched < MOST_SEARCHED;
}

/* `done` has been searched already. */
static void search_dir(struct link_search *search, const char *dir, unsigned deepest, const char *done)
{
	cleanup_walk struct walk walk = walk_start(AT_FDCWD, dir, dir, deepest, 0);

	for (; goes_on(search) && walk_next(&walk); search->searched++) {
		if (walk_stat(&walk) < 0)
			continue;
		if (walk.st.st_ino == search->file.st_ino && walk.st.st_dev == search->file.st_dev)
			strv_add_unique(&search->names, walk.path);
		else if (S_ISDIR(walk.st.st_mode) && walk.st.st_dev == search->device &&
			 (!walk.depth || deepest > 1) && !str_equal(walk.path, done))
			walk_enter(&walk);
	}
}

/* No call lists a file's names. They are looked for among the programs, and then ever further from the file.
 */
static bool add_names(const char *file, const struct strv *dirs, struct strv *files)
{
	struct link_search search = { 0 };
	cleanup_free char *dir = path_dir(file), *done = NULL;
	struct stat st;

	if (stat(file, &search.file) < 0 || !S_ISREG(search.file.st_mode) || stat(dir, &st) < 0)
		return true;
	search.device = st.st_dev;
	strv_add(&search.names, file);
	strv_each (each, dirs)
		search_dir(&search, *each, 1, NULL);
	while (goes_on(&search) && !str_equal(done, "/")) {
		search_dir(&search, dir, WALK_DEEPEST, done);
		free(done);
		done = dir;
		dir = path_dir(done);
	}
	bool has_all = search.names.count >= search.file.st_nlink;

	strv_each (name, &search.names)
		strv_add_unique(files, *name);
	strv_free(&search.names);
	return has_all;
}

bool programs_find(const struct options *options, const char *program, struct strv *files)
{
	cleanup_strv struct strv dirs = { 0 }, places = { 0 };
	bool has_all = true;

	list_dirs(options, program, &dirs);
	list_places(&dirs, program, &places);
	strv_each (place, &places) {
		cleanup_free char *real = realpath(*place, NULL);

		if (real && !strv_has(files, real))
			has_all &= add_names(real, &dirs, files);
	}
	return has_all;
}

int programs_probe(struct error *err)
{
	if (landlock_can_limit_programs())
		return 0;
	error_set(err,
		  "--allow-exec needs Landlock as of Linux 5.19, which this kernel lacks or has turned off");
	return error_hint(
		err, "Boot such a kernel, with 'landlock' in its lsm= list. --deny-exec works without it.\n"
		     "'--unset allow-exec' takes the rule back from a box or the config.");
}

static int check_denied(const struct options *options, const char *program, struct error *err)
{
	cleanup_strv struct strv files = { 0 };

	if (*program == '/' && fs_is_dir(program)) {
		error_usage(err, "--deny-exec takes a program, and %s is a directory", program);
		return error_hint(err, "Name each program. '--hide PATH' hides a whole directory.");
	}
	if (!programs_find(options, program, &files))
		notice_warn("%s has hard links that box cannot find, and by those it can still be run",
			    program);
	if (!files.count)
		notice_warn(
			"--deny-exec %s matches no program of the host; one that the box gets is forbidden from "
			"its next start",
			program);
	strv_each (file, &files)
		if (!str_starts(path_base(*file), path_base(program))) {
			notice_info("%s is the same file as %s, which is forbidden under all its names.",
				    program, *file);
			break;
		}
	return 0;
}

static int check_allowed(const char *path, struct error *err)
{
	if (fs_exists(path))
		return 0;
	cleanup_free char *dir = path_dir(path), *here = realpath(".", NULL);
	cleanup_free char *meant = str_equal(dir, here) ? proc_which(path_base(path)) : NULL;

	if (meant) {
		error_usage(err, "--allow-exec takes a path, and there is no %s", path);
		return error_hint(err, "For the program of that name: --allow-exec %s", meant);
	}
	notice_warn("--allow-exec %s allows nothing until the box starts with something at that path", path);
	return 0;
}

int programs_check(const struct options *options, struct error *err)
{
	if (options->allow_exec.count && programs_probe(err) < 0)
		return -1;
	strv_each (program, &options->deny_exec)
		if (check_denied(options, *program, err) < 0)
			return -1;
	strv_each (path, &options->allow_exec)
		if (check_allowed(*path, err) < 0)
			return -1;
	return 0;
}

/* With the host's own files, as the box may have removed the link that led to one. */
static void order_denied(const struct options *options, const char *program, struct program_orders *orders)
{
	cleanup_strv struct strv dirs = { 0 }, places = { 0 };

	programs_find(options, program, &places);
	list_dirs(options, program, &dirs);
	list_places(&dirs, program, &places);
	strv_each (place, &places) {
		strv_add(&orders->denied, *place);
		strv_add(&orders->denied_as, program);
	}
}

int programs_order(const struct sandbox_spec *spec, struct program_orders *orders, struct error *err)
{
	const struct options *options = spec->options;

	if (options->allow_exec.count && programs_probe(err) < 0)
		return -1;
	strv_extend(&orders->allowed, &options->allow_exec);
	if (!options->deny_exec.count)
		return 0;
	strv_each (program, &options->deny_exec)
		order_denied(options, *program, orders);
	array_each (tree, spec->trees->items, spec->trees->count)
		strv_add(&orders->work_dirs, tree->path);
	array_each (bind, spec->binds, spec->bind_count)
		if (bind->writable)
			strv_add(&orders->work_dirs, bind->target);
	strv_extend(&orders->work_dirs, &options->rw);
	return 0;
}
