/* How podman is set up for a box. The user's own settings are for the host: its systemd, storage and daemons.
 */
#include <errno.h>
#include <grp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/net.h"
#include "box/proc.h"
#include "inside.h"

#define USUAL_PATH "/usr/local/bin:/usr/bin:/bin"
#define HOOKS CONTAINERS_DIR "/hooks"
#define HOOK(stage, verb) \
	"{\"version\": \"1.0.0\", \"stages\": [\"" stage "\"], \"when\": {\"always\": true},\n" \
	" \"hook\": {\"path\": \"" CONTAINERS_PROGRAM "\", \"args\": [\"box-containers\", \"" verb "\"]}}\n"

#define SETTINGS_WITH(cgroups) \
	"[containers]\n" \
	"# A box has no cgroup to hand out, no keyring and no journal.\n" cgroups "\n" \
	"keyring = false\n" \
	"log_driver = \"k8s-file\"\n" \
	"# The gateway's proxy is on the box's loopback. A container reaches the gateway without it.\n" \
	"http_proxy = false\n" \
	"[engine]\n" \
	"cgroup_manager = \"cgroupfs\"\n" \
	"events_logger = \"file\"\n" \
	"hooks_dir = [\"" HOOKS "\"]\n" \
	"[network]\n" \
	"network_backend = \"netavark\"\n" \
	"network_config_dir = \"" CONTAINERS_STORAGE "/networks\"\n"

const struct containers_file containers_files[] = {
	{ SETTINGS, SETTINGS_WITH("cgroups = \"disabled\"") },
	/* runc cannot be told that, but does without a cgroup as long as no limit is asked for. */
	{ RUNC_SETTINGS, SETTINGS_WITH("pids_limit = 0") },
	{ SLIRP_SETTINGS, "[network]\n"
			  "default_rootless_network_cmd = \"slirp4netns\"\n" },
	{ STORAGE_SETTINGS, "[storage]\n"
			    "driver = \"overlay\"\n"
			    "runroot = \"/run/user/$UID/containers\"\n"
			    "graphroot = \"" CONTAINERS_STORAGE "/storage\"\n"
			    "rootless_storage_path = \"" CONTAINERS_STORAGE "/storage\"\n" },
	{ HOOKS "/spec.json", HOOK("precreate", "fit") },
	{ HOOKS "/health.json", HOOK("poststart", "started") },
	{ NULL, NULL },
};

/* Each would send a client to a daemon of the host's, or to one that the host can reach. */
static const char *const leading_away[] = {
	"CONTAINER_HOST", "CONTAINER_CONNECTION", "DOCKER_CONTEXT",	     "DOCKER_TLS_VERIFY",
	"DOCKER_TLS",	  "DOCKER_CERT_PATH",	  "CONTAINERS_CONF_OVERRIDE"
};

static const char *const defaults[] = {
	("CONTAINERS_CONF=" SETTINGS), ("CONTAINERS_STORAGE_CONF=" STORAGE_SETTINGS),
	("DOCKER_HOST=unix://" DOCKER_SOCKET),
	"DOCKER_BUILDKIT=0", /* podman's service has the older way to build only */
};

/* A build hands these to its steps, whose loopback is not the box's. */
static const char *const proxy_variables[] = { "http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY" };

void containers_environment(struct strv *changes)
{
	const char *path = proc_env_value(changes, "PATH");

	if (!path)
		path = getenv("PATH");
	strv_addf(changes, "PATH=" CONTAINERS_BIN ":%s", path && *path ? path : USUAL_PATH);
	array_each (name, leading_away, COUNT(leading_away))
		strv_add(changes, *name);
	array_each (variable, defaults, COUNT(defaults))
		strv_add(changes, *variable);
}

char *settings_runtime_dir(void)
{
	return xformat("/run/user/%u", getuid());
}

char *settings_socket(void)
{
	return xformat("/run/user/%u/podman/podman.sock", getuid());
}

/* People type 'sudo docker' from habit, and mean the same containers. */
static int become_user(struct error *err)
{
	struct stat owner;

	if (stat(SETTINGS, &owner) < 0)
		return error_sys(err, "cannot find " SETTINGS);
	if (owner.st_uid == 0)
		return needs_refuse_root(err);
	if (owner.st_uid == geteuid())
		return 0;
	if (setgroups(0, NULL) < 0 || setgid(owner.st_gid) < 0 || setuid(owner.st_uid) < 0) {
		error_sys(err, "cannot run podman as the box's user");
		return error_hint(err, "Run it as that user, or with sudo.");
	}
	unsetenv("HOME"); /* podman then looks the user's up */
	unsetenv("USER");
	return 0;
}

static int enter_session(struct error *err)
{
	if (become_user(err) < 0)
		return -1;
	cleanup_free char *runtime = settings_runtime_dir();

	setenv("XDG_RUNTIME_DIR", runtime, true);
	return namespace_ensure(runtime, err);
}

int settings_adopt(struct error *err)
{
	/* Under 'podman unshare', that has been done. */
	if (!getenv("_CONTAINERS_USERNS_CONFIGURED") && enter_session(err) < 0)
		return -1;
	cleanup_free char *slirp = needs_find("slirp4netns"), *crun = needs_find("crun");

	setenv("PATH", USUAL_PATH, false);
	array_each (variable, defaults, COUNT(defaults)) {
		cleanup_free char *name = xstrndup(*variable, strcspn(*variable, "="));

		setenv(name, *variable + strlen(name) + 1, false);
	}
	if (!crun && str_equal(getenv("CONTAINERS_CONF"), SETTINGS))
		setenv("CONTAINERS_CONF", RUNC_SETTINGS, true);
	/* Podman 5 would take pasta, older versions of which want a route to copy. A box has none. */
	if (slirp)
		setenv("CONTAINERS_CONF_OVERRIDE", SLIRP_SETTINGS, false);
	array_each (name, proxy_variables, COUNT(proxy_variables))
		if (net_is_gateway_proxy(getenv(*name)))
			unsetenv(*name);
	return 0;
}
