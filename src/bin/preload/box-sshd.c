/*
 * Preloaded into OpenSSH's sshd, and into nothing that it starts, so that it can serve a box. A box has one
 * user and no privilege, and whoever is on sshd's standard input has been let in already. So every name is
 * that user's, with no password, and sessions get the box's environment. None of this is a protection: sshd
 * runs in the sandbox, as any other command does.
 */
#include <dlfcn.h>
#include <grp.h>
#include <pwd.h>
#include <shadow.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "box/remote_names.h"

/* As root, sshd would change to a user and a directory that a box does not have. */
#define NOT_ROOT 65533

static char **box_environment;
static size_t box_count;
static struct passwd user;

static char *variable_or(const char *name, const char *usual)
{
	const char *value = getenv(name);

	return strdup(value && *value ? value : usual);
}

__attribute__((constructor)) static void remember(void)
{
	while (environ[box_count])
		box_count++;
	box_environment = calloc(box_count + 1, sizeof(*box_environment));
	for (size_t i = 0; box_environment && i < box_count; i++)
		box_environment[i] = strdup(environ[i]);
	user = (struct passwd){ .pw_name = variable_or("USER", "user"),
				.pw_passwd = strdup(""),
				.pw_uid = getuid(),
				.pw_gid = getgid(),
				.pw_gecos = strdup(""),
				.pw_dir = variable_or("HOME", "/"),
				.pw_shell = variable_or("SHELL", "/bin/sh") };
	if (!box_environment)
		abort();
}

uid_t getuid(void)
{
	uid_t id = (uid_t)syscall(SYS_getuid);

	return id ? id : NOT_ROOT;
}

uid_t geteuid(void)
{
	return getuid();
}

int setuid(uid_t uid)
{
	return uid == getuid() ? 0 : -1;
}

int seteuid(uid_t uid)
{
	return setuid(uid);
}

int setresuid(uid_t ruid, uid_t euid, uid_t suid)
{
	return setuid(ruid) | setuid(euid) | setuid(suid);
}

struct passwd *getpwnam(const char *name)
{
	(void)name;
	return &user;
}

struct spwd *getspnam(const char *name)
{
	(void)name;
	return NULL;
}

/* sshd gives each terminal to the group tty, which a box cannot name. It is the user's already. */
int chown(const char *file, uid_t owner, gid_t group)
{
	int (*real)(const char *, uid_t, gid_t) = dlsym(RTLD_NEXT, "chown");

	return strncmp(file, "/dev/pts/", strlen("/dev/pts/")) == 0 ? 0 : real(file, owner, group);
}

static bool starts(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

static char *find(char *const *variables, const char *like)
{
	size_t length = strcspn(like, "=") + 1;

	while (*variables && strncmp(*variables, like, length) != 0)
		variables++;
	return *variables;
}

static bool is_the_sessions(const char *variable)
{
	return starts(variable, "SSH_") || starts(variable, "TERM=") || starts(variable, "COLORTERM=");
}

static char **session_environment(char *const *given)
{
	size_t given_count = 0, count = 0;

	while (given[given_count])
		given_count++;
	char **all = calloc(box_count + given_count + 1, sizeof(*all));

	for (size_t i = 0; all && i < given_count; i++)
		if (is_the_sessions(given[i]) || !find(box_environment, given[i]))
			all[count++] = given[i];
	for (char **own = box_environment; all && *own; own++) {
		if (starts(*own, SSHD_OWN_PRELOAD "LD_PRELOAD="))
			all[count++] = *own + strlen(SSHD_OWN_PRELOAD);
		else if (!starts(*own, "LD_PRELOAD=") && !starts(*own, SHELL_VARIABLE "=") &&
			 !starts(*own, "SSH_TTY=") && !(is_the_sessions(*own) && find(given, *own)))
			all[count++] = *own;
	}
	return all;
}

/* A login shell would set PATH anew. A terminal gets the shell of `box shell` instead, in the project. */
int execve(const char *path, char *const argv[], char *const envp[])
{
	int (*real)(const char *, char *const *, char *const *) = dlsym(RTLD_NEXT, "execve");
	char *shell = find(box_environment, SHELL_VARIABLE "="), *project = find(box_environment, "PWD=");
	char **all = session_environment(envp), sh[] = "/bin/sh", option[] = "-c";
	int result = -1;

	if (all && *argv[0] != '-')
		result = real(path, argv, all);
	else if (all &&
		 (!find(envp, "SSH_TTY=") || !shell || !project || chdir(strchr(project, '=') + 1) < 0))
		result = real(path, (char *[]){ argv[0] + 1, NULL }, all);
	else if (all)
		result = real(sh, (char *[]){ sh, option, strchr(shell, '=') + 1, NULL }, all);
	free(all);
	return result;
}
