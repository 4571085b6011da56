/* What a --root box gets for its containers, and what it must not get of the host's. */
#include <stdlib.h>

#include "box/containers.h"
#include "box/fs.h"
#include "box/proc.h"
#include "box/system.h"
#include "survey.h"

/* These hold files of the user's subordinate ids, which other boxes cannot read and this one's root could. */
static const char *const hosts_stores[] = { "containers", "docker", "containerd", "lxc" };

static void hide_stores(const char *data_home, struct survey *survey)
{
	array_each (name, hosts_stores, data_home && *data_home == '/' ? COUNT(hosts_stores) : 0) {
		cleanup_free char *path = path_join(data_home, *name);

		if (fs_exists(path))
			survey_add_resolved(&survey->secrets, path);
	}
}

int survey_containers(const struct sandbox_spec *spec, struct survey *survey, struct error *err)
{
	struct survey_containers *found = &survey->containers;

	if (!spec->system_dir)
		return 0;
	cleanup_free char *data_home = path_join(survey->home, ".local/share");

	hide_stores(data_home, survey);
	hide_stores(getenv("XDG_DATA_HOME"), survey);
	/* A podman that is installed there is the one to run, so it stays. */
	strv_add(&found->system_links, CONTAINERS_SYSTEM_BIN "/docker");
	if (!fs_exists(CONTAINERS_SYSTEM_BIN "/podman"))
		strv_add(&found->system_links, CONTAINERS_SYSTEM_BIN "/podman");
	/* No overlay, as podman mounts its own on it. */
	found->storage = path_join(spec->system_dir, SYSTEM_CONTAINERS);
	found->program = proc_libexec("box-containers", err);
	return found->program ? fs_mkdirs(found->storage, 0700, err) : -1;
}
