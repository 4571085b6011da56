/* What the host does before a --root box starts. */
#include "root.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/system.h"

/* In the run directory of a live box that has root. */
#define MARK "root"

int sandbox_root_probe(struct error *err)
{
	struct subids ids;

	if (subids_find(&ids, err) < 0)
		return -1;
	return subids_try(&ids, err);
}

int root_prepare(const struct sandbox_spec *spec, const struct run_state *state, struct founder *founder,
		 struct error *err)
{
	struct orders_settings *settings = &founder->orders.settings;

	settings->has_root = spec->system_dir != NULL;
	if (!settings->has_root)
		return unlinkat(state->dir, MARK, 0) < 0 && errno != ENOENT
			       ? error_sys(err, "cannot remove %s/" MARK, spec->run_dir)
			       : 0;
	if (!founder->has_subids && subids_find(&settings->ids, err) < 0)
		return error_wrap(err, "'%s' cannot have --root", spec->name);
	founder->has_subids = true;
	if (skeleton_refresh(spec->box_home, &settings->ids, err) < 0)
		return -1;
	if (mknodat(state->dir, MARK, S_IFREG | 0600, 0) < 0 && errno != EEXIST)
		return error_sys(err, "cannot make %s/" MARK, spec->run_dir);
	return 0;
}

bool root_is_in(const char *run_dir)
{
	return fs_exists_in(run_dir, MARK);
}

bool sandbox_has_root(const struct sandbox_spec *spec)
{
	return sandbox_is_live(spec->run_dir) ? root_is_in(spec->run_dir) : spec->system_dir != NULL;
}
