/* What podman needs, and what to install if it is not there. The host and a box are asked in the same way. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "box/fs.h"
#include "inside.h"

/* Searched after PATH. */
#define USUAL_DIRS \
	"/usr/local/bin:/usr/bin:/usr/sbin:/sbin:/usr/local/libexec/podman:/usr/local/lib/podman:" \
	"/usr/libexec/podman:/usr/lib/podman:/usr/local/libexec/docker/cli-plugins:" \
	"/usr/local/lib/docker/cli-plugins:/usr/libexec/docker/cli-plugins:/usr/lib/docker/cli-plugins"

static const struct need {
	enum needs from;
	const char *package; /* Debian's, which is also the program's name */
	const char *alternative;
} programs[] = {
	{ NEEDS_PODMAN, "podman", NULL },    { NEEDS_NETWORK, "slirp4netns", "pasta" },
	{ NEEDS_BRIDGE, "netavark", NULL },  { NEEDS_BRIDGE, "aardvark-dns", NULL },
	{ NEEDS_BRIDGE, "iptables", "nft" },
};

static bool is_program(const char *path)
{
	cleanup_free char *real = *path == '/' && access(path, X_OK) == 0 ? realpath(path, NULL) : NULL;

	return real && !fs_is_dir(real) && !str_equal(real, CONTAINERS_PROGRAM);
}

static char *find_in(const char *search, const char *name)
{
	cleanup_strv struct strv dirs = { 0 };

	strv_split(&dirs, search, ":");
	strv_each (dir, &dirs) {
		cleanup_free char *path = path_join(*dir, name);

		if (is_program(path))
			return mem_take(&path);
	}
	return NULL;
}

/* A podman outside the system's directories has its helpers below the same prefix. */
char *needs_find(const char *name)
{
	cleanup_free char *search = xformat("%s:" USUAL_DIRS, getenv("PATH") ? getenv("PATH") : "");
	char *found = find_in(search, name);
	cleanup_free char *podman = found ? NULL : find_in(search, "podman");

	if (!podman)
		return found;
	cleanup_free char *bin = path_dir(podman);
	cleanup_free char *beside = xformat("%s/../libexec/podman:%s/../lib/podman", bin, bin);

	return find_in(beside, name);
}

static bool is_met(const struct need *need)
{
	cleanup_free char *program = needs_find(need->package);
	cleanup_free char *other = !program && need->alternative ? needs_find(need->alternative) : NULL;

	return program || other;
}

static int check_tunnel(struct error *err)
{
	cleanup_close int tunnel = open(CONTAINERS_TUNNEL, O_RDWR | O_CLOEXEC);

	if (tunnel >= 0)
		return 0;
	error_sys(err, "a container's network needs the host's " CONTAINERS_TUNNEL);
	return error_hint(
		err, "On the host: 'sudo %s', then 'box stop' a live box. '--network host' works without.",
		err->code == EACCES ? "chmod 666 " CONTAINERS_TUNNEL : "modprobe tun");
}

/* Names all that is missing, so that one install is enough, but fails only for what is needed now. */
int needs_check(enum needs needs, struct error *err)
{
	cleanup_strv struct strv missing = { 0 };
	bool matters = false;

	array_each (need, programs, COUNT(programs)) {
		if ((need->from > needs && !matters) || is_met(need))
			continue;
		strv_add(&missing, need->package);
		matters = true;
	}
	if (!matters)
		return needs == NEEDS_PODMAN ? 0 : check_tunnel(err);
	cleanup_free char *names = strv_join(&missing, ", "), *words = strv_join(&missing, " ");

	error_set(err, "containers need %s, which %s not installed", names,
		  missing.count == 1 ? "is" : "are");
	return error_hint(err, "In the box or on the host: sudo apt-get install %s", words);
}

int needs_refuse_root(struct error *err)
{
	error_set(
		err,
		"a box that root starts cannot have containers: they could not mount /proc, which is covered there");
	return error_hint(err, "Run box from an ordinary account.");
}

/* The device comes first, as only the host can mend that. */
int containers_probe(struct error *err)
{
	if (geteuid() == 0)
		return needs_refuse_root(err);
	return check_tunnel(err) < 0 ? -1 : needs_check(NEEDS_BRIDGE, err);
}
