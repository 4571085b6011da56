#include "box/verdict.h"

#include <string.h>

/* The first row that matches, and is not released, wins. A path that matches none lands. */
/* clang-format off */
static const struct rule rules[] = {
	/*                                                      place  cache */
	{ FACT_GIT_HOOK,         VERDICT_NEVER, RELEASE_NONE,   true,  true,  "git-hook",         "git hook" },
	{ FACT_GIT_CONFIG,       VERDICT_NEVER, RELEASE_NONE,   true,  true,  "git-config",       "git configuration" },
	{ FACT_IN_GIT,           VERDICT_NEVER, RELEASE_NONE,   true,  true,  "git-dir",          "git directory" },
	{ FACT_OTHER_STORE,      VERDICT_NEVER, RELEASE_NONE,   true,  true,  "vcs-store",        "another version control system's store" },
	{ FACT_BARE_REPO,        VERDICT_NEVER, RELEASE_NONE,   true,  false, "bare-repo",        "bare git repository" },
	{ FACT_SPECIAL,          VERDICT_NEVER, RELEASE_NONE,   true,  true,  "special",          "device, FIFO or socket" },
	{ FACT_SETUID,           VERDICT_NEVER, RELEASE_NONE,   true,  false, "setuid",           "setuid or setgid bit" },
	{ FACT_MASKED,           VERDICT_NEVER, RELEASE_NONE,   true,  false, "masked",           "the project's is hidden from the box" },
	{ FACT_SKIPPED,          VERDICT_NEVER, RELEASE_NONE,   true,  true,  "skipped",          "left out of the snapshot" },
	{ FACT_TOO_DEEP,         VERDICT_HELD,  RELEASE_NONE,   true,  false, "too-deep",         "past the limit on depth" },
	{ FACT_VENV,             VERDICT_HELD,  RELEASE_WHOLE,  true,  true,  "venv",             "virtual environment" },
	{ FACT_BYTECODE,         VERDICT_HELD,  RELEASE_WHOLE,  true,  true,  "bytecode",         "Python bytecode" },
	{ FACT_NODE_MODULES,     VERDICT_HELD,  RELEASE_WHOLE,  true,  true,  "node-modules",     "installed packages" },
	{ FACT_HOOKS_DIR,        VERDICT_HELD,  RELEASE_WHOLE,  true,  false, "hooks-path",       "git runs hooks from here" },
	{ FACT_IGNORED,          VERDICT_HELD,  RELEASE_NAMED,  true,  true,  "ignored",          "ignored" },
	{ FACT_CACHE,            VERDICT_HELD,  RELEASE_NAMED,  true,  true,  "cache",            "a cache that the box ignores" },
	{ FACT_EXCLUDED,         VERDICT_HELD,  RELEASE_NONE,   true,  false, "excluded",         "left out by --exclude" },
	{ FACT_BOX_IGNORES,      VERDICT_HELD,  RELEASE_NAMED,  true,  false, "ignored-in-box",   "ignored only by the box's own rules" },
	{ FACT_TOO_LARGE,        VERDICT_HELD,  RELEASE_NONE,   false, false, "too-large",        "past the limit on size ('box cp' copies it)" },
	{ FACT_LINK_LEADS_OUT,   VERDICT_HELD,  RELEASE_NAMED,  false, false, "symlink",          "link out of the project or into .git" },
	{ FACT_SUBMODULE,        VERDICT_HELD,  RELEASE_NAMED,  false, false, "submodule",        "submodule pointer" },
	{ FACT_CONFLICT_MARKERS, VERDICT_HELD,  RELEASE_NAMED,  false, false, "conflict-markers", "new conflict markers" },
	{ FACT_NESTED_REPO,      VERDICT_HELD,  RELEASE_NAMED,  false, false, "nested-repo",      "in a submodule or nested repository" },
	{ FACT_UNDOES_USER,      VERDICT_HELD,  RELEASE_NAMED,  false, false, "undoes-your-edit", "undoes your uncommitted edit" },
	{ FACT_KEEPS_CONTENT,    VERDICT_LANDS, RELEASE_NONE,   false, false, "",                 "" },
	{ FACT_BINARY,           VERDICT_HELD,  RELEASE_IN_DIR, false, false, "binary",           "binary file (--include lands it)" },
	{ FACT_UNTRACKED,        VERDICT_HELD,  RELEASE_ANY,    false, false, "untracked",        "untracked (-u lands it)" },
};
/* clang-format on */

const struct rule *verdict_rule(enum fact fact)
{
	array_each (rule, rules, COUNT(rules))
		if (rule->fact == fact)
			return rule;
	return NULL;
}

/* A last part of only wildcards names all that is in a directory, and no kind of file. */
static bool names_everything(const char *spec)
{
	const char *last = path_base(spec);

	return !last[strspn(last, "*?.")];
}

static bool is_blanket(const char *spec)
{
	return !spec[strspn(spec, "*?./")];
}

/* `dir` is the length of the directory that the rule is about, or 0 if it is about the file. */
static bool names_it(const struct pathspec *spec, const char *path, size_t dir)
{
	cleanup_free char *subject = xstrndup(path, dir ? dir : strlen(path));

	if (pathspec_is_within(spec, subject))
		return true;
	return !names_everything(spec->pattern) && pathspec_fits(spec, subject);
}

static bool is_released(const struct rule *rule, const char *path, const struct facts *facts,
			const struct selection *selection)
{
	if (rule->release == RELEASE_NONE || (rule->release == RELEASE_ANY && selection->untracked))
		return rule->release != RELEASE_NONE;
	if (pathspecs_exclude(&selection->includes, path))
		return false;
	array_each (spec, selection->includes.items, selection->includes.count) {
		if (!pathspec_matches(spec, path))
			continue;
		if (rule->release == RELEASE_ANY ||
		    (rule->release == RELEASE_IN_DIR && !is_blanket(spec->pattern)) ||
		    names_it(spec, path, facts->dir[rule->fact]))
			return true;
		/* Compiled files are a kind of their own, wherever Python keeps them. */
		if (rule->fact == FACT_BYTECODE && str_ends(spec->pattern, ".pyc"))
			return true;
	}
	return false;
}

bool selection_excludes(const struct selection *selection, const char *path)
{
	const struct pathspecs *excludes = &selection->excludes;
	cleanup_free char *whole = selection->inside ? path_join(selection->inside, path) : NULL;

	return pathspecs_choose(excludes) && pathspecs_cover(excludes, whole ? whole : path) &&
	       !pathspecs_exclude(excludes, whole ? whole : path);
}

const struct rule *verdict_judge(const char *path, const struct facts *facts,
				 const struct selection *selection)
{
	bool whole = false;

	array_each (rule, rules, COUNT(rules)) {
		if (rule->fact == FACT_EXCLUDED && selection_excludes(selection, path))
			return rule;
		if (!facts_have(facts, rule->fact) || (whole && rule->release != RELEASE_NONE))
			continue;
		if (rule->verdict == VERDICT_LANDS)
			break;
		if (!is_released(rule, path, facts, selection))
			return rule;
		whole = rule->release == RELEASE_WHOLE;
	}
	return NULL;
}

const struct rule *change_usual_rule(const struct change *change)
{
	return verdict_judge(change->path, &change->facts, &(struct selection){ 0 });
}

/* A rename moves as one: either name selects it, and either name excludes it. */
bool selection_has(const struct selection *selection, const struct change *change)
{
	const struct pathspecs *paths = &selection->paths;
	const char *other = change->pair ? change->pair->path : change->path;

	return (pathspecs_cover(paths, change->path) || pathspecs_cover(paths, other)) &&
	       !pathspecs_exclude(paths, change->path) && !pathspecs_exclude(paths, other);
}

/* Both halves of a rename get the verdict of the one that the table holds first. */
static void share_verdict(struct change *from, struct change *to, const struct selection *selection)
{
	struct facts untracked = { 0 };

	facts_add(&untracked, FACT_UNTRACKED, 0);
	/* Whoever names where an untracked file went has named the file. */
	if (!to->rule && from->rule == verdict_rule(FACT_UNTRACKED) &&
	    !verdict_judge(to->path, &untracked, selection))
		from->rule = NULL;
	if (!to->rule || (from->rule && from->rule < to->rule))
		to->rule = from->rule;
	from->rule = to->rule;
}

void verdicts_assign(struct change_set *set)
{
	array_each (change, set->changes, set->count) {
		change->selected = !change->declined && selection_has(&set->selection, change);
		change->rule = verdict_judge(change->path, &change->facts, &set->selection);
	}
	array_each (change, set->changes, set->count)
		if (change_is_rename_source(change))
			share_verdict(change, change->pair, &set->selection);
}
