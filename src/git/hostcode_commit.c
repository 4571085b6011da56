/* The files of a work tree that say what its hooks do at a commit. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "box/config.h"
#include "box/fs.h"
#include "hostcode.h"

#define AS_HOOK "a hook runs or reads it"

/* Where hook managers are told what to run, in YAML under `key`. */
static const struct manager {
	const char *files, *key;
} managers[] = {
	{ ".pre-commit-config.yaml .pre-commit-config.yml", "entry:" },
	{ "lefthook.yml lefthook.yaml .lefthook.yml .lefthook.yaml lefthook-local.yml .config/lefthook.yml",
	  "run:" },
	{ "lefthook.toml lefthook.json .lefthook prek.toml .overcommit.yml .git-hooks .husky .huskyrc .huskyrc.json "
	  ".huskyrc.js husky.config.js .simple-git-hooks.json",
	  NULL },
};

/* Programs that hooks call, whose settings may be in a file with any of these endings. */
static const char tools[] = ".lintstagedrc lint-staged.config .commitlintrc commitlint.config";
static const char endings[] = ".json .yaml .yml .js .cjs .mjs .ts";

static void note_entries(struct code_search *search, const char *file, const char *key)
{
	cleanup_buf struct buf text = { 0 };
	cleanup_strv struct strv lines = { 0 };

	if (fs_read_file(AT_FDCWD, file, &text, &(struct error){ 0 }) == 0)
		strv_split(&lines, buf_text(&text), "\r\n");
	strv_each (line, &lines) {
		const char *at = *line + strspn(*line, " -");

		if (!str_starts(at, key))
			continue;
		at += strlen(key);
		cleanup_free char *command = config_unquote(at + strspn(at, " "));
		cleanup_free char *word = xstrndup(command, strcspn(command, " "));
		cleanup_free char *script = path_join(search->root, word);

		code_note_command(search, command);
		if (fs_exists(script) && !fs_is_dir(script))
			code_note_program(search, script);
	}
}

static void note_settings(struct code_search *search)
{
	cleanup_strv struct strv stems = { 0 }, ends = { 0 };

	array_each (manager, managers, COUNT(managers)) {
		cleanup_strv struct strv names = { 0 };

		strv_split(&names, manager->files, " ");
		strv_each (name, &names) {
			cleanup_free char *path = path_join(search->root, *name),
					  *real = code_note(search, path);

			if (manager->key)
				note_entries(search, real, manager->key);
		}
	}
	strv_split(&stems, tools, " ");
	strv_split(&ends, endings, " ");
	strv_add(&ends, "");
	strv_each (stem, &stems)
		strv_each (end, &ends) {
			cleanup_free char *path = xformat("%s/%s%s", search->root, *stem, *end);

			free(code_note(search, path));
		}
}

void host_code_of_commit(const char *root, const char *hooks_dir, struct host_code *code)
{
	struct code_search search = { .root = root, .code = code, .work_tree = root, .reason = AS_HOOK };
	static const char *const hooks[] = { "pre-commit", "commit-msg" };

	array_each (hook, hooks, COUNT(hooks)) {
		cleanup_free char *path = path_join(hooks_dir, *hook);
		/* Husky's own script finds these in a way that only a shell could follow. */
		cleanup_free char *husky = xformat("sh .husky/%s", *hook);

		code_note_program(&search, path);
		code_note_command(&search, husky);
	}
	free(code_note(&search, hooks_dir));
	note_settings(&search);
	strv_free(&search.read);
}
