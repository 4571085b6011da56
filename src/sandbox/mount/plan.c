/* Decides what a box sees. Nothing here touches the file system. */
#include "plan.h"

#include <stdlib.h>
#include <string.h>

#include "box/containers.h"
#include "box/monitor.h"
#include "box/sudo.h"

/* All that --strict and an inspection see of the host. */
static const char *const system_dirs[] = {
	"/usr",	  "/etc",   "/opt",    "/bin",	     "/sbin",	   "/lib",
	"/lib32", "/lib64", "/libx32", "/nix/store", "/gnu/store", "/home/linuxbrew/.linuxbrew",
};

static const struct fixed_step {
	enum mount_step_kind kind;
	bool inspection; /* an inspection has it too */
	const char *target, *source;
} private_places[] = {
	{ STEP_PROC, true, "/proc", NULL },
	{ STEP_TMPFS, false, "/run", "755" },
	{ STEP_TMPFS, true, "/dev", "755" },
	{ STEP_TMPFS, false, "/dev/shm", "1777" },
	{ STEP_DEVPTS, false, "/dev/pts", NULL },
	{ STEP_DEVICE, true, "/dev/null", "/dev/null" },
	{ STEP_DEVICE, false, "/dev/zero", "/dev/zero" },
	{ STEP_DEVICE, false, "/dev/full", "/dev/full" },
	{ STEP_DEVICE, false, "/dev/random", "/dev/random" },
	{ STEP_DEVICE, true, "/dev/urandom", "/dev/urandom" },
	{ STEP_DEVICE, false, "/dev/tty", "/dev/tty" },
	{ STEP_LINK, false, "/dev/ptmx", "pts/ptmx" },
	{ STEP_LINK, true, "/dev/fd", "/proc/self/fd" },
	{ STEP_LINK, true, "/dev/stdin", "/proc/self/fd/0" },
	{ STEP_LINK, true, "/dev/stdout", "/proc/self/fd/1" },
	{ STEP_LINK, true, "/dev/stderr", "/proc/self/fd/2" },
	/* NixOS and Guix find their programs through this link. */
	{ STEP_MIRROR, true, "/run/current-system", "/run/current-system" },
};

/* In the system of a --root box. The first directory comes first in PATH, so a package cannot displace these.
 */
static const struct system_link {
	const char *path, *target;
} system_links[] = {
	{ "/usr/local/bin/sudo", SUDO_PROGRAM },
	{ "/usr/bin/sudo", SUDO_PROGRAM },
};

/* The result is good until the next step is added. */
static struct mount_step *add(struct mount_plan *plan, enum mount_step_kind kind, const char *target,
			      const char *source)
{
	struct mount_step *step = array_push(plan->steps, plan->count);

	step->kind = kind;
	step->target = xstrdup(target);
	step->source = xstrdup_or_null(source);
	step->order = plan->count;
	return step;
}

static void add_shares(struct mount_plan *plan, const struct strv *paths, bool writable)
{
	strv_each (path, paths)
		add(plan, STEP_BIND, *path, *path)->writable = writable;
}

static int compare_steps(const void *left, const void *right)
{
	const struct mount_step *a = left, *b = right;
	int by_path = strcmp(a->target, b->target);

	return by_path ? by_path : (a->order > b->order) - (a->order < b->order);
}

struct mount_step *plan_step_at(const struct mount_plan *plan, const char *path)
{
	struct mount_step *top = plan->steps;

	array_each (step, plan->steps, plan->count)
		if (path_below(path, step->target) && compare_steps(step, top) > 0)
			top = step;
	return top;
}

bool plan_is_host(const struct mount_step *step)
{
	return (step->kind == STEP_BIND || step->kind == STEP_MIRROR) &&
	       str_equal(step->source, step->target);
}

static void add_system(struct mount_plan *plan)
{
	add(plan, STEP_TMPFS, "/", "755");
	add(plan, STEP_TMPFS, "/tmp", "1777")->writable = true;
	add(plan, STEP_TMPFS, "/var/tmp", "1777")->writable = true;
	array_each (dir, system_dirs, COUNT(system_dirs))
		add(plan, STEP_MIRROR, *dir, *dir);
}

static void add_private_places(struct mount_plan *plan, bool inspection)
{
	array_each (place, private_places, COUNT(private_places))
		if (place->inspection || !inspection)
			add(plan, place->kind, place->target, place->source)->writable =
				place->kind == STEP_TMPFS;
}

static void add_trees(struct mount_plan *plan, const struct sandbox_trees *trees, bool writable)
{
	array_each (tree, trees->items, trees->count) {
		struct mount_step *step = add(plan, STEP_TREE, tree->path, NULL);

		step->tree = tree;
		step->writable = writable && tree->work;
	}
	strv_each (path, &trees->readable)
		if (plan_step_at(plan, *path)->kind != STEP_TREE)
			add(plan, STEP_BIND, *path, *path)->optional = true;
}

static struct mount_step *add_home_part(struct mount_plan *plan, const char *home, const char *dir,
					const char *source)
{
	struct mount_step *step = add(plan, STEP_HOME, dir, source);

	step->part = xstrdup(path_below(dir, home));
	step->writable = true;
	step->optional = *step->part;
	return step;
}

static bool is_masked(const struct sandbox_spec *spec, const struct survey *survey, const char *path)
{
	return path_below_any(path, &survey->own) || path_below_any(path, &survey->hidden) ||
	       (path_below_any(path, &survey->secrets) && !path_below_any(path, &spec->options->show));
}

/* Whether the step is an overlay over the host's live files. */
static bool is_over_host(const struct mount_step *step)
{
	return (step->kind == STEP_HOME || step->kind == STEP_SYSTEM) && step->source;
}

static void add_writable_system(struct mount_plan *plan, const struct sandbox_spec *spec,
				const struct survey *survey)
{
	if (!survey->sudo)
		return;
	array_each (part, survey->system_parts, survey->system_part_count) {
		if (part->path[1] && is_masked(spec, survey, part->path))
			continue;
		struct mount_step *step =
			add(plan, STEP_SYSTEM, part->path, part->shape == SYSTEM_EMPTY ? NULL : part->path);

		step->writable = true;
		step->split = part->shape == SYSTEM_SPLIT;
	}
	strv_each (path, &survey->system_rest)
		if (!is_masked(spec, survey, *path))
			add(plan, STEP_BIND, *path, *path)->optional = true;
	add(plan, STEP_BIND, SUDO_PROGRAM, survey->sudo);
	add(plan, STEP_TMPFS, "/run/lock", "1777")->writable = true;
}

/* False if the path is not in a writable system. */
static bool place_in_system(struct mount_plan *plan, const char *path, const char *text, bool is_link)
{
	struct mount_step *step = plan_step_at(plan, path);
	const char *rest = path_below(path, step->target);

	if (step->kind != STEP_SYSTEM || !*rest)
		return false;
	strv_add_unique(&step->masks, rest);
	*array_push(step->placed, step->placed_count) =
		(struct placed_file){ xstrdup(rest), xstrdup(text), is_link };
	return true;
}

/* Nothing for a `text` that is NULL. */
static void add_text(struct mount_plan *plan, const char *path, const char *text)
{
	if (text && !place_in_system(plan, path, text, false))
		add(plan, STEP_TEXT, path, text);
}

static void add_containers(struct mount_plan *plan, const struct survey_containers *found)
{
	if (!found->program)
		return;
	add(plan, STEP_BIND, CONTAINERS_PROGRAM, found->program);
	add(plan, STEP_BIND, CONTAINERS_STORAGE, found->storage)->writable = true;
	add(plan, STEP_DEVICE, CONTAINERS_TUNNEL, CONTAINERS_TUNNEL)->optional = true;
	for (const struct containers_file *file = containers_files; file->path; file++)
		add(plan, STEP_TEXT, file->path, file->text);
	for (const char *const *name = containers_commands; *name; name++) {
		cleanup_free char *link = path_join(CONTAINERS_BIN, *name);

		add(plan, STEP_LINK, link, CONTAINERS_PROGRAM);
	}
	strv_each (link, &found->system_links)
		place_in_system(plan, *link, CONTAINERS_PROGRAM, true);
}

static void add_home(struct mount_plan *plan, const struct sandbox_spec *spec, const struct survey *survey)
{
	const char *home = survey->home;

	if (spec->options->home == HOME_EMPTY || is_masked(spec, survey, home)) {
		add_home_part(plan, home, home, NULL);
		return;
	}
	if (!survey->split_dirs.count)
		add_home_part(plan, home, home, home);
	strv_each (dir, &survey->split_dirs)
		if (!is_masked(spec, survey, *dir))
			add_home_part(plan, home, *dir, *dir)->split = true;
	strv_each (dir, &survey->home_parts)
		if (!is_masked(spec, survey, *dir))
			add_home_part(plan, home, *dir, *dir);
	strv_each (file, &survey->large_files)
		if (!is_masked(spec, survey, *file))
			add(plan, STEP_BIND, *file, *file)->optional = true;
}

/*
 * Each is copy-on-write like the home, and with it is reviewed and reset. The masks are the overlay's,
 * so an empty directory lies beneath it, for the case that overlayfs refuses.
 */
static void add_outliers(struct mount_plan *plan, const struct sandbox_spec *spec,
			 const struct survey *survey)
{
	size_t before = plan->count;

	strv_each (dir, &survey->outliers) {
		const struct mount_step *above = plan_step_at(plan, *dir);
		bool is_in_system =
			above->kind == STEP_SYSTEM || strv_has(&survey->system_rest, above->target);

		if ((above != plan->steps && !is_in_system) || is_masked(spec, survey, *dir))
			continue;
		add(plan, STEP_TMPFS, *dir, "700")->writable = true;
		struct mount_step *step = add(plan, STEP_HOME, *dir, *dir);

		step->part = xformat(OUTLIERS_DIR "%s", *dir);
		step->writable = step->optional = true;
	}
	if (plan->count == before)
		return;
	cleanup_free char *uppers = path_join(survey->home, OUTLIERS_DIR);

	add(plan, STEP_COVER, uppers, NULL);
}

static int check_share(const struct survey *survey, const char *path, bool writable, struct error *err)
{
	if (path_below_any(path, &survey->own)) {
		error_set(err, "cannot share %s: it belongs to box itself", path);
		return error_hint(err, "No box may see box's state or config. Share another path.");
	}
	strv_each (trusted, &survey->trusted) {
		if (!writable || !path_below(*trusted, path))
			continue;
		error_set(err, "cannot let the box write to %s: box itself relies on %s", path, *trusted);
		return error_hint(err, "Share a directory further down, or share this one with --ro.");
	}
	return 0;
}

static int check_shares(const struct sandbox_spec *spec, const struct survey *survey, struct error *err)
{
	strv_each (path, &spec->options->ro)
		if (check_share(survey, *path, false, err) < 0)
			return -1;
	strv_each (path, &spec->trees->readable)
		if (check_share(survey, *path, false, err) < 0)
			return -1;
	strv_each (path, &spec->options->rw)
		if (check_share(survey, *path, true, err) < 0)
			return -1;
	array_each (bind, spec->binds, spec->bind_count)
		if (!path_below(bind->source, spec->box_home) &&
		    check_share(survey, bind->source, bind->writable, err) < 0)
			return -1;
	return 0;
}

/* A path that is itself mounted was asked for by name, and stays unless `always`. */
static void hide(struct mount_plan *plan, const char *path, bool always)
{
	struct mount_step *step = plan_step_at(plan, path);
	const char *rest = path_below(path, step->target);

	if (!*rest && !always)
		return;
	if (*rest && (step->kind == STEP_TREE || is_over_host(step)))
		strv_add_unique(&step->masks, rest);
	else if (plan_is_host(step))
		add(plan, STEP_COVER, path, NULL);
}

static void add_masks(struct mount_plan *plan, const struct sandbox_spec *spec, const struct survey *survey)
{
	const struct strv *show = &spec->options->show;

	strv_each (path, &survey->own)
		hide(plan, *path, true);
	strv_each (path, &survey->secrets)
		if (!path_below_any(*path, show))
			hide(plan, *path, false);
	/* A tree comes with a layer that masks these already. */
	strv_each (path, &survey->hidden)
		if (plan_step_at(plan, *path)->kind != STEP_TREE)
			hide(plan, *path, true);
	/* Seen through an overlay, a socket is dead. */
	strv_each (path, &survey->sockets)
		if (plan_is_host(plan_step_at(plan, *path)) && !strv_has(show, *path))
			hide(plan, *path, false);
}

static bool is_visible(const struct mount_plan *plan, const char *path)
{
	const struct mount_step *step = plan_step_at(plan, path);

	if (is_over_host(step))
		return !path_below_any(path_below(path, step->target), &step->masks);
	return step->kind == STEP_TREE || plan_is_host(step);
}

/* What --show names inside something that stays hidden, or where the box has a directory of its own. */
static void add_shown(struct mount_plan *plan, const struct sandbox_spec *spec, const struct survey *survey)
{
	size_t before = plan->count;

	strv_each (path, &survey->shown)
		if (!is_visible(plan, *path) && !path_below_any(*path, &survey->own))
			add(plan, STEP_BIND, *path, *path)->may_go = true;
	if (plan->count > before)
		add_masks(plan, spec, survey);
}

/* Certificates are no secret, wherever they lie. Only the user's own --hide keeps them out. */
static void add_authority(struct mount_plan *plan, const struct survey *survey, const struct authority *file,
			  const char *target)
{
	if ((is_visible(plan, target) && !file->is_shadowed) ||
	    str_equal(plan_step_at(plan, target)->target, target) ||
	    path_below_any(file->path, &survey->hidden) || path_below_any(file->path, &survey->own) ||
	    (file->text && !*file->text))
		return;
	add(plan, file->text ? STEP_TEXT : STEP_BIND, target, file->text ? file->text : file->path)
		->optional = true;
}

/*
 * In a writable share, the box could rename a parent of a hidden or read-only path, and so find the path
 * unguarded at the next start. A mount point cannot be renamed.
 */
static void pin_parents(struct mount_plan *plan, const char *path)
{
	cleanup_free char *parent = path_dir(path);
	const struct mount_step *above = plan_step_at(plan, parent);

	if (!plan_is_host(above) || !above->writable || str_equal(above->target, parent))
		return;
	struct mount_step *pin = add(plan, STEP_BIND, parent, parent);

	pin->writable = pin->optional = true;
	pin_parents(plan, parent);
}

/* Not for a jail's own guards: it looks for those afresh each time, and a pin gets in the way of `git mv`. */
static void add_pins(struct mount_plan *plan, const struct options *options, const struct survey *survey)
{
	strv_each (path, &options->ro)
		pin_parents(plan, *path);
	strv_each (path, &survey->hidden)
		pin_parents(plan, *path);
	strv_each (path, &survey->secrets)
		if (path_below_any(*path, &options->rw) && !path_below_any(*path, &options->show))
			pin_parents(plan, *path);
}

static void add_adjustments(struct mount_plan *plan, const struct survey *survey)
{
	/* Root owns these, and needs no capability to write to them or change their modes. */
	strv_each (entry, &survey->proc_entries)
		add(plan, STEP_SEAL, *entry, NULL);
	/* Root's files belong to "nobody" here, and ssh refuses a config with that owner. */
	strv_each (config, &survey->ssh_configs)
		if (is_visible(plan, *config))
			add(plan, STEP_COPY, *config, *config)->optional = true;
	add_text(plan, "/etc/resolv.conf", survey->resolv_conf);
	add_text(plan, "/etc/hosts", survey->hosts);
	add_text(plan, "/etc/passwd", survey->passwd);
	add_text(plan, "/etc/group", survey->group);
	array_each (link, system_links, survey->sudo ? COUNT(system_links) : 0)
		place_in_system(plan, link->path, link->target, true);
	array_each (file, survey->authorities, survey->authority_count) {
		add_authority(plan, survey, file, file->path);
		if (!survey->home_name || !path_below(file->name, survey->home_name))
			add_authority(plan, survey, file, file->name);
	}
	if (survey->home_name && plan_step_at(plan, survey->home_name)->kind == STEP_TMPFS)
		add(plan, STEP_LINK, survey->home_name, survey->home)->optional = true;
}

/* The last part of masking: copies without secrets take the place of some masks. */
static void add_stand_ins(struct mount_plan *plan, const struct options *options, const struct survey *survey)
{
	array_each (file, survey->stand_ins.items, survey->stand_ins.count) {
		struct mount_step *step = plan_step_at(plan, file->path);
		const char *rest = path_below(file->path, step->target);

		if (path_below_any(file->path, &options->show))
			continue;
		if (step->kind == STEP_COVER && !*rest && !step->source) {
			step->source = xstrdup(file->clean);
		} else if (is_over_host(step) && *rest) {
			strv_add_unique(&step->masks, rest);
			secret_files_add(&step->stand_ins, file);
		}
	}
}

/* One that only guards a path of a writable share has nothing to guard once the path has gone. */
static void add_bind(struct mount_plan *plan, const struct sandbox_bind *bind)
{
	const struct mount_step *above = plan_step_at(plan, bind->target);
	bool guards = plan_is_host(above) && above->writable && str_equal(bind->source, bind->target);
	struct mount_step *step = add(plan, STEP_BIND, bind->target, bind->source);

	step->writable = bind->writable;
	step->may_go = guards;
}

/* The hook knows nothing of masks that last for one start, and no index of the host may get its token. */
static void add_git_monitor(struct mount_plan *plan, const struct sandbox_trees *trees, bool has_accounts)
{
	cleanup_buf struct buf config = { 0 };

	array_each (tree, trees->items, trees->monitor ? trees->count : 0) {
		const struct mount_step *step = plan_step_at(plan, tree->path);

		if (!tree->monitored_at || step->tree != tree || step->masks.count ||
		    plan_step_at(plan, tree->git_dir)->kind != STEP_TREE)
			continue;
		add(plan, STEP_BIND, tree->monitored_at, tree->upper);
		git_config_add_root(&config, tree->git_dir);
	}
	if (!config.length)
		return;
	/* The modes above the project may keep the box's other accounts out of it. */
	if (has_accounts)
		add(plan, STEP_TMPFS, MONITOR_UPPERS, "700");
	add(plan, STEP_BIND, MONITOR_PROGRAM, trees->monitor);
	add(plan, STEP_TEXT, MONITOR_SETTINGS, git_config_of_roots);
	add(plan, STEP_TEXT, MONITOR_CONFIG, config.data);
}

int plan_box(const struct sandbox_spec *spec, const struct survey *survey, struct mount_plan *plan,
	     struct error *err)
{
	if (check_shares(spec, survey, err) < 0)
		return -1;
	if (spec->options->strict) {
		add_system(plan);
		add(plan, STEP_MIRROR, "/sys", "/sys");
	} else if (!survey->sudo) {
		add(plan, STEP_BIND, "/", "/");
	}
	add_writable_system(plan, spec, survey);
	if (!spec->options->strict)
		strv_each (dir, &survey->temp_dirs)
			add(plan, STEP_TMPFS, *dir, "1777")->writable = true;
	add_private_places(plan, false);
	add_home(plan, spec, survey);
	add_trees(plan, spec->trees, true);
	add_shares(plan, &spec->options->rw, true);
	add_shares(plan, &spec->options->ro, false);
	array_each (bind, spec->binds, spec->bind_count)
		add_bind(plan, bind);
	add_outliers(plan, spec, survey);
	add_masks(plan, spec, survey);
	add_shown(plan, spec, survey);
	add_stand_ins(plan, spec->options, survey);
	add_pins(plan, spec->options, survey);
	add_adjustments(plan, survey);
	add_containers(plan, &survey->containers);
	add_git_monitor(plan, spec->trees, survey->sudo);
	array_sort(plan->steps, plan->count, sizeof(*plan->steps), compare_steps);
	if (plan->count > 1 && str_equal(plan->steps[1].target, "/")) {
		error_set(err, "cannot share or hide all of /");
		return error_hint(err, "Name the directories that you mean.");
	}
	return 0;
}

void plan_inspection(const struct sandbox_trees *trees, bool writable, const struct strv *tools,
		     struct mount_plan *plan)
{
	add_system(plan);
	add_private_places(plan, true);
	strv_each (dir, tools)
		if (!plan_is_host(plan_step_at(plan, *dir)))
			add(plan, STEP_MIRROR, *dir, *dir);
	add_trees(plan, trees, writable);
	array_sort(plan->steps, plan->count, sizeof(*plan->steps), compare_steps);
}

void mount_plan_free(struct mount_plan *plan)
{
	array_each (step, plan->steps, plan->count) {
		free(step->target);
		free(step->source);
		free(step->part);
		strv_free(&step->masks);
		secret_files_free(&step->stand_ins);
		array_each (file, step->placed, step->placed_count) {
			free(file->path);
			free(file->text);
		}
		free(step->placed);
	}
	free(plan->steps);
	*plan = (struct mount_plan){ 0 };
}
