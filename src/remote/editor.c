/* Which editor the user means, and how it is told to open a box. */
#include <stdlib.h>
#include <string.h>

#include "box/fs.h"
#include "box/git.h"
#include "box/remote.h"

enum way {
	WAY_CODE,
	WAY_ZED,
	WAY_BY_HAND, /* it connects over ssh, but only from its own window */
};

/* Of those that can be told to connect, the first that is installed is the default. */
static const struct known {
	const char *program;
	enum way way;
} known[] = {
	{ "code", WAY_CODE },	     { "cursor", WAY_CODE },	    { "zed", WAY_ZED },
	{ "zeditor", WAY_ZED },	     { "windsurf", WAY_CODE },	    { "codium", WAY_CODE },
	{ "code-oss", WAY_CODE },    { "code-insiders", WAY_CODE }, { "idea", WAY_BY_HAND },
	{ "pycharm", WAY_BY_HAND },  { "clion", WAY_BY_HAND },	    { "goland", WAY_BY_HAND },
	{ "rider", WAY_BY_HAND },    { "webstorm", WAY_BY_HAND },   { "rustrover", WAY_BY_HAND },
	{ "phpstorm", WAY_BY_HAND }, { "rubymine", WAY_BY_HAND },
};

static const char *variable(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

/* The project's own git config is left out: what is not yet in a box may have come from one. */
static char *usual_editor(void)
{
	const char *named = variable("VISUAL") ? variable("VISUAL") : variable("EDITOR");
	char *found = xstrdup_or_null(named);
	struct error ignored;

	if (!found)
		git_optional_line("/", GIT_ARGS("config", "--global", "--includes", "core.editor"), &found,
				  &ignored);
	array_each (editor, known, COUNT(known)) {
		cleanup_free char *path =
			found || editor->way == WAY_BY_HAND ? NULL : proc_which(editor->program);

		if (path)
			found = xstrdup(editor->program);
	}
	return found ? found : xstrdup("vi");
}

static char *url_of(const char *prefix, const struct box *box)
{
	struct buf url = { 0 };

	buf_printf(&url, "%s%s" REMOTE_SUFFIX, prefix, box->name);
	for (const char *at = box->project; *at; at++)
		buf_printf(&url, strchr(NAME_CHARACTERS "/", *at) ? "%c" : "%%%02X", (unsigned char)*at);
	return buf_take(&url);
}

static int connect_to(const struct known *kind, const struct box *box, struct editor *editor,
		      struct error *err)
{
	if (kind->way == WAY_BY_HAND) {
		error_set(err, "%s cannot be told from the command line to connect to a box", kind->program);
		return error_hint(
			err,
			"In its Remote Development, choose SSH, the host %s" REMOTE_SUFFIX
			" and the directory %s.\n'box ssh --config' prints what ~/.ssh/config needs for that.",
			box->name, box->project);
	}
	editor->connects = true;
	/* Those are for git, which has to wait for its message. */
	strv_remove(&editor->argv, "--wait");
	strv_remove(&editor->argv, "-w");
	if (kind->way == WAY_CODE)
		strv_add(&editor->argv, "--folder-uri");
	strv_add_owned(&editor->argv,
		       url_of(kind->way == WAY_CODE ? "vscode-remote://ssh-remote+" : "ssh://", box));
	return 0;
}

int editor_choose(const char *command, const struct box *box, struct editor *editor, struct error *err)
{
	cleanup_free char *chosen = command ? xstrdup(command) : usual_editor();

	if (config_words(chosen, &editor->argv, err) < 0)
		return error_wrap(err, "cannot understand the editor '%s'", chosen);
	if (!editor->argv.count)
		return error_usage(err, "--editor needs a program, such as code, zed or vim");
	array_each (kind, known, COUNT(known))
		if (str_equal(path_base(editor->argv.items[0]), kind->program))
			return connect_to(kind, box, editor, err);
	strv_add(&editor->argv, ".");
	return 0;
}

void editor_free(struct editor *editor)
{
	strv_free(&editor->argv);
}
