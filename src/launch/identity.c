/* An empty home has no git config, and without a name and an address git refuses to commit. */
#include <string.h>

#include "box/fs.h"
#include "box/git.h"
#include "identity.h"

/* Git reads this too, and unlike ~/.gitconfig it seldom covers the user's own after `box set --home`. */
#define CONFIG_FILE ".config/git/config"

static void add_setting(const char *project, const char *name, struct buf *config)
{
	cleanup_free char *key = xformat("user.%s", name), *value = NULL;
	struct error ignored; /* git's own refusal to commit explains it best */

	if (git_optional_line(project, GIT_ARGS("config", key), &value, &ignored) < 0 || !value)
		return;
	buf_printf(config, "\t%s = \"", name);
	for (const char *at = value; *at && *at != '\n'; at++)
		buf_printf(config, "%s%c", strchr("\"\\", *at) ? "\\" : "", *at);
	buf_puts(config, "\"\n");
}

void launch_add_identity(const struct launch_site *site, struct agent_plan *plan)
{
	const struct options *options = site->spec.options;
	struct error ignored;

	if (options->home != HOME_EMPTY || !site->project)
		return;
	cleanup_free char *upper = sandbox_home_upper(site->spec.home_dir), *home = fs_home(&ignored);
	cleanup_free char *written = path_join(upper, CONFIG_FILE),
			  *path = home ? path_join(home, CONFIG_FILE) : NULL;

	/* Only the first run pays for asking git. */
	if (!path || fs_exists(written) || path_below_any(path, &options->rw) ||
	    path_below_any(path, &options->ro) || path_below_any(path, &options->show) ||
	    path_below(path, site->project))
		return;
	struct sandbox_file *file = array_push(plan->files, plan->file_count);

	file->path = mem_take(&path);
	file->only_if_absent = true;
	buf_puts(&file->content, "[user]\n");
	add_setting(site->project, "name", &file->content);
	add_setting(site->project, "email", &file->content);
}
