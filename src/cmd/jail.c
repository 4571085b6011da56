#include "box/cmd.h"
#include "box/fs.h"
#include "box/workspace.h"

int cmd_jail(const struct args *args, struct error *err)
{
	cleanup_store struct store *store = NULL;
	cleanup_options struct options options = { 0 };
	cleanup_free char *dir = fs_absolute(".", err);
	struct launch launch = { 0 };

	if (!dir || args_launch(args, &launch, err) < 0)
		return -1;
	if (args_has(args, "skip") || args_has(args, "audit")) {
		error_usage(err, "a jail has no snapshot to --skip a path in, and keeps no log to --audit");
		return error_hint(err, "--hide PATH keeps a path out of a jail. 'box new' has both options.");
	}
	cleanup_free char *project = project_find(dir, true, err);

	if (!project)
		return error_hint(err, "Run it in a project's directory.");
	if (config_load(project, &options, err) < 0 || args_apply_options(args, &options, err) < 0 ||
	    launch_check(&options, err) < 0 || cmd_open_store(&store, err) < 0)
		return -1;
	return launch_jail(store, project, dir, &options, &launch, err);
}
