#include "box/ops/jail.h"

#include "box/fs.h"
#include "box/loss.h"
#include "box/workspace.h"
#include "shared.h"

static int check_request(const struct jail_request *request, struct error *err)
{
	array_each (change, request->changes.items, request->changes.count) {
		const struct option_key *key = options_find(change->name);

		if (!key || key->place != PLACE_BOXES)
			continue;
		if (str_equal(key->name, "with")) {
			error_usage(err, "a jail has no review, and so takes no --with");
			return error_hint(err, "--rw DIR lets a jail write there. 'box new' has --with.");
		}
		if (str_equal(key->name, "disk")) {
			error_usage(err, "a jail writes to the real directory, which --disk cannot limit");
			return error_hint(err,
					  "'box new' has --disk. A jail takes --memory, --cpus and --pids.");
		}
		if (str_equal(key->name, "root")) {
			error_usage(err, "a jail keeps no system of its own, and so takes no --root");
			return error_hint(err, "'box new --root' makes a box with one.");
		}
		error_usage(err, "a jail has no snapshot to --skip a path in, and keeps no log to --audit");
		return error_hint(err, "--hide PATH keeps a path out of a jail. 'box new' has both options.");
	}
	return 0;
}

int op_jail(struct session *session, const struct jail_request *request, struct jail_result *result,
	    struct error *err)
{
	cleanup_options struct options options = { 0 };
	cleanup_free char *dir = fs_absolute(".", err);
	cleanup_scratch struct scratch scratch = { 0 };

	if (!dir || check_request(request, err) < 0)
		return -1;
	cleanup_free char *project = project_find(dir, true, err);

	if (!project)
		return error_hint(err, "Run it in a project's directory.");
	/* The config's `root` is for boxes. */
	if (config_load(project, &options, err) < 0 ||
	    (options.root && options_set(&options, "root", "false", NULL, err) < 0) ||
	    options_apply(&options, &request->changes, err) < 0 || launch_check(&options, err) < 0 ||
	    session_need_store(session, err) < 0)
		return -1;
	options.limits.of[LIMIT_DISK] = 0; /* the config's is for boxes */
	loss_rescue_abandoned(session->store);
	result->status = launch_jail(session->store, project, dir, &options, &request->launch, &scratch, err);
	/* The home goes with the scratch directory, so its work is saved first, even after a failure. */
	if (scratch.home_dir && loss_rescue_jail(session->store, &scratch.temp, err) < 0)
		return -1;
	return result->status < 0 ? -1 : 0;
}
