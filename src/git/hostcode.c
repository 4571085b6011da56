/* Reads the user's git configuration for the programs, hooks and further files that it names. */
#include "hostcode.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/git.h"

#define AS_HOOK "git runs it as a hook"
#define AS_CONFIG "git reads it as config"
#define AS_PROGRAM "git's config runs it"

enum meaning {
	COMMAND,
	COMMAND_AFTER_BANG, /* without the "!" it is something of git's own */
	HOOKS,
	INCLUDE,
};

/* Keys are as git lists them: in lower case but for the subsection. */
static const struct setting {
	enum meaning meaning;
	const char *reason, *keys;
} settings[] = {
	{ INCLUDE, AS_CONFIG, "include.path includeif.*.path" },
	{ HOOKS, AS_HOOK, "core.hookspath" },
	{ HOOKS, "git copies hooks from it", "init.templatedir" },
	{ COMMAND, AS_HOOK, "hook.*.command core.fsmonitor gc.recentobjectshook uploadpack.packobjectshook" },
	{ COMMAND, "git runs it as a filter", "filter.*.clean filter.*.smudge filter.*.process" },
	{ COMMAND, "git runs it to merge", "merge.*.driver mergetool.*.cmd mergetool.*.path" },
	{ COMMAND, "git runs it to compare",
	  "diff.external diff.*.command diff.*.textconv difftool.*.cmd difftool.*.path interactive.difffilter" },
	{ COMMAND, "git runs it to sign", "gpg.program gpg.*.program gpg.*.defaultkeycommand" },
	{ COMMAND, "git runs it to connect",
	  "credential.helper credential.*.helper core.askpass core.sshcommand core.gitproxy "
	  "remote.*.uploadpack remote.*.receivepack imap.tunnel" },
	{ COMMAND, AS_PROGRAM,
	  "core.editor sequence.editor core.pager pager.* core.alternaterefscommand trailer.*.cmd "
	  "trailer.*.command tar.*.command browser.*.cmd browser.*.path man.*.cmd man.*.path guitool.*.cmd "
	  "instaweb.httpd sendemail.*cmd sendemail.*smtpserver lfs.customtransfer.*.path "
	  "lfs.extension.*.clean lfs.extension.*.smudge" },
	{ COMMAND_AFTER_BANG, "a git alias runs it", "alias.*" },
	{ COMMAND_AFTER_BANG, AS_PROGRAM, "submodule.*.update" },
};

static const char *const command_variables[] = {
	"GIT_EDITOR",
	"GIT_SEQUENCE_EDITOR",
	"VISUAL",
	"EDITOR",
	"GIT_PAGER",
	"PAGER",
	"GIT_SSH_COMMAND",
	"GIT_SSH",
	"GIT_ASKPASS",
	"SSH_ASKPASS",
	"GIT_EXTERNAL_DIFF",
	"GIT_PROXY_COMMAND",
};

static const char hook_names[] =
	"applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg commit-msg "
	"post-commit pre-rebase post-checkout post-merge pre-push pre-receive update proc-receive post-receive "
	"post-update reference-transaction push-to-checkout pre-auto-gc post-rewrite sendemail-validate "
	"post-index-change";

/* A path as git's config spells it. Links stay as they are. */
static char *config_path(const char *base, const char *value)
{
	size_t length = strcspn(value, "/");

	if (*value != '~')
		return path_from(base, value);
	cleanup_free char *name = xstrndup(value + 1, length - 1);
	const struct passwd *user = *name ? getpwnam(name) : NULL;
	const char *home = user ? user->pw_dir : getenv("HOME");

	return xformat("%s%s", home ? home : "/", value + length);
}

static void list_hooks(struct code_search *search, const char *dir, struct strv *paths)
{
	cleanup_free char *real = code_note(search, dir);
	cleanup_strv struct strv names = { 0 };

	if (path_below(search->root, real) || path_below(search->work_tree, real))
		strv_split(&names, hook_names, " ");
	else
		fs_list(AT_FDCWD, real, &names);
	strv_each (name, &names)
		strv_add_owned(paths, path_join(dir, *name));
}

/* Hook runners keep theirs one level down, as in pre-commit.d. */
static void note_hooks(struct code_search *search, const char *dir)
{
	cleanup_strv struct strv entries = { 0 };

	list_hooks(search, dir, &entries);
	strv_each (entry, &entries) {
		cleanup_strv struct strv hooks = { 0 };

		if (fs_is_dir(*entry))
			list_hooks(search, *entry, &hooks);
		else
			strv_add(&hooks, *entry);
		strv_each (hook, &hooks)
			if (!fs_is_dir(*hook) && !str_ends(*hook, ".sample"))
				code_note_program(search, *hook);
	}
}

static const struct setting *setting_for(const char *key)
{
	array_each (setting, settings, COUNT(settings)) {
		cleanup_strv struct strv patterns = { 0 };

		strv_split(&patterns, setting->keys, " ");
		strv_each (pattern, &patterns)
			if (fnmatch(*pattern, key, 0) == 0)
				return setting;
	}
	return NULL;
}

static int read_config(struct code_search *search, const char *file, struct error *err);

/* A condition that is false today is true on another branch, so its file is read all the same. */
static void note_include(struct code_search *search, const char *path, bool conditional)
{
	cleanup_free char *real = code_note(search, path);
	struct error ignored;

	if (!conditional || !fs_exists(real) || strv_has(&search->read, real))
		return;
	strv_add(&search->read, real);
	/* Git runs nothing from a file that it cannot parse. */
	read_config(search, path, &ignored);
}

static void note_entry(struct code_search *search, const char *file, const char *entry)
{
	cleanup_free char *key = xstrndup(entry, strcspn(entry, "\n"));
	const struct setting *setting = setting_for(key);
	const char *value = entry + strlen(key);

	if (!setting || !*value++ || !*value)
		return;
	cleanup_free char *beside = file && setting->meaning == INCLUDE ? path_dir(file) : NULL;
	cleanup_free char *path = config_path(beside ? beside : search->work_tree, value);

	search->reason = setting->reason;
	if (setting->meaning == INCLUDE) {
		note_include(search, path, str_starts(key, "includeif."));
	} else if (setting->meaning == HOOKS) {
		note_hooks(search, path);
	} else if (setting->meaning == COMMAND || *value == '!') {
		/* Some keys take a bare path, spaces and all. */
		if (strchr(value, '/') && fs_exists(path) && !fs_is_dir(path))
			code_note_program(search, path);
		code_note_command(search, value + (*value == '!'));
	} else {
		/* An alias such as "rebase --exec ./check" has git run a command too. */
		cleanup_free char *command = xformat("git %s", value);

		code_note_command(search, command);
	}
}

/* With no `file`, every scope: the system's, the user's, the repository's, the work tree's, the
 * environment's. */
static int read_config(struct code_search *search, const char *file, struct error *err)
{
	cleanup_buf struct buf listing = { 0 };
	cleanup_free char *previous = NULL;
	const char *scope, *origin, *entry;
	bool has_hooks = false;
	size_t at = 0;

	if (git_list_settings(search->work_tree, file, &listing, err) < 0)
		return -1;
	while ((scope = buf_next_field(&listing, &at)) && (origin = buf_next_field(&listing, &at)) &&
	       (entry = buf_next_field(&listing, &at))) {
		cleanup_free char *source = str_starts(origin, "file:")
						    ? path_from(search->work_tree, origin + strlen("file:"))
						    : NULL;

		search->reason = AS_CONFIG;
		if (source && !str_equal(source, previous))
			free(code_note(search, source));
		/* The repository's own config comes first in its scope, and the hooks are beside it. */
		if (source && !has_hooks && str_equal(scope, "local")) {
			cleanup_free char *common_dir = path_dir(source),
					  *hooks = path_join(common_dir, "hooks");

			has_hooks = true;
			search->reason = AS_HOOK;
			note_hooks(search, hooks);
		}
		note_entry(search, source, entry);
		free(previous);
		previous = mem_take(&source);
	}
	return 0;
}

/* A user's config that is empty or missing has no entry to name it, and may be a link into the project. */
static void read_environment(struct code_search *search)
{
	const char *xdg = getenv("XDG_CONFIG_HOME");
	cleanup_free char *in_xdg = path_join(xdg && *xdg ? xdg : "~/.config", "git/config");
	const char *files[] = { "~/.gitconfig", in_xdg, getenv("GIT_CONFIG_GLOBAL"),
				getenv("GIT_CONFIG_SYSTEM") };

	search->reason = AS_CONFIG;
	array_each (file, files, COUNT(files)) {
		cleanup_free char *path = *file ? config_path(search->work_tree, *file) : NULL;

		if (path)
			free(code_note(search, path));
	}
	search->reason = "git runs it";
	array_each (variable, command_variables, COUNT(command_variables)) {
		const char *command = getenv(*variable);

		if (command)
			code_note_command(search, command);
	}
	/* PATH may lead into the project. */
	code_note_command(search, "git; sh; ssh; gpg; less");
}

static void add_submodules(const char *work_tree, struct strv *repos)
{
	cleanup_buf struct buf listing = { 0 };
	struct error ignored;
	size_t at = 0;

	if (!fs_exists_in(work_tree, ".gitmodules"))
		return;
	git_run(&(struct git_call){ .dir = work_tree,
				    .args = GIT_ARGS("config", "--file=.gitmodules", "-z", "--get-regexp",
						     "^submodule\\..*\\.path$"),
				    .output = &listing },
		&ignored);
	for (const char *entry; (entry = buf_next_field(&listing, &at));) {
		const char *value = strchr(entry, '\n');
		cleanup_free char *named = path_join(work_tree, value ? value + 1 : "");
		cleanup_free char *dir = realpath(named, NULL);

		if (dir && path_below(dir, work_tree) && fs_exists_in(dir, ".git"))
			strv_add_unique(repos, dir);
	}
}

int host_code_find(const char *root, const struct strv *repos, struct host_code *code, struct error *err)
{
	cleanup_strv struct strv all = { 0 };

	strv_each (repo, repos)
		strv_add_unique(&all, *repo);
	for (size_t i = 0; i < all.count; i++) {
		struct code_search search = { .root = root, .code = code, .work_tree = all.items[i] };
		struct error ignored;

		read_environment(&search);
		int result = read_config(&search, NULL, i ? &ignored : err);

		strv_free(&search.read);
		if (result < 0 && i == 0)
			return -1;
		add_submodules(search.work_tree, &all);
	}
	return 0;
}
