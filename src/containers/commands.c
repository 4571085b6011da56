/* podman and docker, as a box has them. Each ends in the real podman, or in a client of it. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "box/notice.h"
#include "inside.h"

const char *const containers_commands[] = { "podman", "docker", NULL };

/* The words by which a command line shows that it will start a container. */
static const struct {
	const char *word;
	enum needs needs;
} telling_words[] = {
	{ "run", NEEDS_NETWORK }, { "start", NEEDS_NETWORK }, { "build", NEEDS_NETWORK },
	{ "up", NEEDS_BRIDGE },	  { "play", NEEDS_BRIDGE },   { "network", NEEDS_BRIDGE },
};

static bool wants_no_network(char *const *args)
{
	for (; *args; args++) {
		const char *value = strchr(*args, '=') ? strchr(*args, '=') + 1 : args[1];

		if (str_starts(*args, "--net") && (str_equal(value, "host") || str_equal(value, "none")))
			return true;
	}
	return false;
}

/* Only a warning, as podman alone knows what a command needs. Its own error names no next step. */
static void warn_of_needs(char *const *args)
{
	struct error err = { 0 };

	for (char *const *arg = args; *arg; arg++) {
		array_each (telling, telling_words, COUNT(telling_words)) {
			if (!str_equal(*arg, telling->word))
				continue;
			if (!wants_no_network(args) && needs_check(telling->needs, &err) < 0)
				notice_error(&err);
			return;
		}
	}
}

/* As far as the command line tells: one that names a registry's host is taken to have no short name. */
static bool may_pull_by_short_name(char *const *args)
{
	const char *verb = str_equal(*args, "image") || str_equal(*args, "container") ? args[1] : *args;

	for (; *args; args++)
		if (fnmatch("+([a-z0-9-])+(.+([a-z0-9-]))?(:+([0-9]))/*", *args, FNM_EXTMATCH) == 0)
			return false;
	return str_equal(verb, "pull") || str_equal(verb, "run") || str_equal(verb, "create") ||
	       str_equal(verb, "build");
}

static int become(const char *program, char *const *args, struct error *err)
{
	cleanup_strv struct strv argv = { 0 };

	warn_of_needs(args);
	strv_add(&argv, program);
	for (; *args; args++)
		strv_add(&argv, *args);
	execv(program, argv.items);
	error_sys(err, "cannot run %s", program);
	err->status = STATUS_CANNOT_RUN;
	return -1;
}

static int run_compose(char *const *args, struct error *err)
{
	cleanup_free char *program = needs_find("docker-compose");

	if (!program)
		program = needs_find("podman-compose");
	if (program)
		return become(program, args, err);
	error_set(err, "a compose file needs docker-compose or podman-compose, and neither is installed");
	err->status = STATUS_NOT_FOUND;
	return error_hint(
		err,
		"In the box or on the host: sudo apt-get install --no-install-recommends docker-compose");
}

static int run_client(const char *name, char *const *args, struct error *err)
{
	if (needs_check(NEEDS_PODMAN, err) < 0) {
		err->status = STATUS_NOT_FOUND;
		return -1;
	}
	if (settings_adopt(err) < 0)
		return -1;
	/* Podman has that command only from 4.7 on. */
	if (str_equal(*args, "compose"))
		return run_compose(args + 1, err);
	/* Its own format has no place for HEALTHCHECK and SHELL. */
	if (str_equal(name, "docker"))
		setenv("BUILDAH_FORMAT", "docker", false);
	if (may_pull_by_short_name(args) && !short_names_are_set_up() && short_names_advise(err) < 0)
		return -1;
	cleanup_free char *podman = needs_find("podman");

	return become(podman ? podman : "podman", args, err);
}

int containers_main(char **argv, struct error *err)
{
	const char *name = path_base(argv[0]);

	if (!str_equal(name, "box-containers"))
		return run_client(name, argv + 1, err);
	if (str_equal(argv[1], "serve"))
		return service_run(err);
	if (str_equal(argv[1], "pause"))
		namespace_hold();
	if (str_equal(argv[1], "fit"))
		return spec_fit(STDIN_FILENO, STDOUT_FILENO, err);
	if (str_equal(argv[1], "started"))
		return health_watch(err);
	error_usage(err, "box-containers is not run by that name");
	return error_hint(err, "In a box with --root, run 'podman' or 'docker'.");
}
