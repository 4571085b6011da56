/* Gives this process the ids and the environment that a request asks for, and executes its command. */
#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <grp.h>
#include <linux/capability.h>
#include <linux/securebits.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "box/proc.h"
#include "box/sudo.h"

#define SYSTEM_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

/* The terminal and the locale, as ever; and what programs need to work in a box, such as the way out. */
static const char *const kept_variables[] = {
	"TERM",
	"COLORTERM",
	"NO_COLOR",
	"LS_COLORS",
	"TZ",
	"LANG",
	"LANGUAGE",
	"LC_*",
	"*_proxy",
	"*_PROXY",
	"BOX_NAME",
	"GIT_CONFIG_COUNT",
	"GIT_CONFIG_KEY_*",
	"GIT_CONFIG_VALUE_*",
	"SSL_CERT_*",
	"*_CA_BUNDLE",
	"NODE_EXTRA_CA_CERTS",
};

struct account {
	uid_t uid;
	gid_t gid;
	char *name, *home, *shell;
};

static void account_free(struct account *account)
{
	free(account->name);
	free(account->home);
	free(account->shell);
}

static bool is_number(const char *name, long long *id)
{
	return *name == '#' && str_to_number(name + 1, 0, UINT32_MAX - 1, id);
}

/* NAME or #ID. A number need not have an account. */
static int find_account(const char *name, struct account *account, struct error *err)
{
	long long id = 0;
	bool by_number = is_number(name, &id);
	const struct passwd *user = by_number ? getpwuid((uid_t)id) : getpwnam(name);

	if (!user && !by_number)
		return error_set(err, "unknown user %s", name);
	*account = (struct account){
		.uid = user ? user->pw_uid : (uid_t)id,
		.gid = user ? user->pw_gid : getgid(),
		.name = xstrdup(user ? user->pw_name : name),
		.home = xstrdup(user ? user->pw_dir : "/"),
		.shell = xstrdup(user && *user->pw_shell ? user->pw_shell : "/bin/sh"),
	};
	return 0;
}

static int find_group(const char *name, gid_t *gid, struct error *err)
{
	long long id = 0;
	bool by_number = is_number(name, &id);
	const struct group *group = by_number ? NULL : getgrnam(name);

	*gid = group ? group->gr_gid : (gid_t)id;
	return group || by_number ? 0 : error_set(err, "unknown group %s", name);
}

static bool is_kept(const struct sudo_request *request, const char *variable)
{
	cleanup_free char *name = xstrndup(variable, strcspn(variable, "="));

	array_each (pattern, kept_variables, COUNT(kept_variables))
		if (fnmatch(*pattern, name, 0) == 0)
			return true;
	return request->keep_environment || strv_has(&request->kept, name);
}

/* Takes `change`. */
static void set(struct strv *env, char *change)
{
	proc_env_change(env, change);
	free(change);
}

static void make_environment(const struct sudo_request *request, const struct account *caller,
			     const struct account *target, struct strv *env)
{
	cleanup_free char *command = strv_join(&request->command, " ");

	for (char **variable = environ; *variable; variable++)
		if (strchr(*variable, '=') && is_kept(request, *variable))
			strv_add(env, *variable);
	if (!strv_has(&request->kept, "PATH"))
		proc_env_change(env, "PATH=" SYSTEM_PATH);
	if (request->set_home || request->login || !proc_env_value(env, "HOME"))
		set(env, xformat("HOME=%s", target->home));
	if (request->login || !proc_env_value(env, "SHELL"))
		set(env, xformat("SHELL=%s", target->shell));
	set(env, xformat("USER=%s", target->name));
	set(env, xformat("LOGNAME=%s", target->name));
	set(env, xformat("SUDO_USER=%s", caller->name));
	set(env, xformat("SUDO_UID=%u", getuid()));
	set(env, xformat("SUDO_GID=%u", getgid()));
	set(env, xformat("SUDO_COMMAND=%.4096s", *command ? command : target->shell));
	strv_each (setting, &request->settings)
		proc_env_change(env, *setting);
}

/* The shell gets each word as it is, but that it expands the variables in it. */
static char *shell_line(const struct strv *command)
{
	struct buf line = { 0 };

	strv_each (word, command) {
		buf_puts(&line, line.length ? " " : "");
		buf_puts(&line, **word ? "" : "''");
		for (const char *at = *word; *at; at++) {
			bool plain = isalnum((unsigned char)*at) || strchr("_-$", *at) || (*at & 0x80);

			buf_printf(&line, plain ? "%c" : *at == '\n' ? "'%c'" : "\\%c", *at);
		}
	}
	return buf_take(&line);
}

static const char *variable_or(const char *name, const char *otherwise)
{
	const char *value = getenv(name);

	return value && *value ? value : otherwise;
}

/* Returns the program. */
static char *make_argv(const struct sudo_request *request, const struct account *target, struct strv *argv)
{
	const char *shell = request->login ? target->shell : variable_or("SHELL", target->shell);

	if (request->action == SUDO_EDIT)
		strv_split(argv,
			   variable_or("SUDO_EDITOR", variable_or("VISUAL", variable_or("EDITOR", "vi"))),
			   " ");
	if (!request->login && !request->shell) {
		strv_extend(argv, &request->command);
		return xstrdup(argv->items[0]);
	}
	strv_addf(argv, "%s%s", request->login ? "-" : "", path_base(shell));
	if (request->command.count) {
		strv_add(argv, "-c");
		strv_add_owned(argv, shell_line(&request->command));
	}
	return xstrdup(shell);
}

/* The user's further groups may have ids that a box lacks. */
static int take_groups(const struct account *target)
{
	return initgroups(target->name, target->gid) < 0 && errno == EINVAL ? setgroups(1, &target->gid) : 0;
}

static int become(const struct sudo_request *request, const struct account *target, gid_t gid,
		  struct error *err)
{
	if (sudo_enter(err) < 0)
		return -1;
	if ((request->keep_groups || take_groups(target) == 0) && setresgid(gid, gid, gid) == 0 &&
	    setresuid(target->uid, target->uid, target->uid) == 0)
		return 0;
	error_sys(err, "cannot become %s", target->name);
	return error_hint(err, "A box has the ids from 0 to 65535, and yours.");
}

/* The securebits make access(2) count these capabilities, and keep uid 0 from getting the others. */
static int keep_past_modes(struct error *err)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	const uint32_t kept = 1U << CAP_DAC_OVERRIDE | 1U << CAP_FOWNER;
	struct __user_cap_data_struct sets[2] = { { kept, kept, kept } };

	if (sudo_enter(err) < 0)
		return -1;
	if (prctl(PR_SET_SECUREBITS, SECBIT_NOROOT | SECBIT_NO_SETUID_FIXUP, 0, 0, 0) < 0 ||
	    syscall(SYS_capset, &header, sets) < 0 ||
	    prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAP_DAC_OVERRIDE, 0, 0) < 0 ||
	    prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAP_FOWNER, 0, 0) < 0)
		return error_sys(err, "cannot keep the capabilities");
	return 0;
}

static int execute(const char *program, const struct strv *argv, struct error *err)
{
	execvp(program, argv->items);
	if (errno == ENOENT)
		return error_set(err, "%s: command not found", program);
	return error_sys(err, "cannot run %s", program);
}

static int run_past_modes(const struct sudo_request *request, struct error *err)
{
	if (keep_past_modes(err) < 0)
		return -1;
	if (request->dir && chdir(request->dir) < 0)
		return error_sys(err, "cannot enter %s", request->dir);
	return execute(request->command.items[0], &request->command, err);
}

int sudo_run(const struct sudo_request *request, struct error *err)
{
	CLEANUP(account_free) struct account caller = { 0 }, target = { 0 };
	cleanup_free char *own = xformat("#%u", getuid()), *program = NULL;
	cleanup_strv struct strv argv = { 0 }, env = { 0 };
	char **earlier = environ;

	if (request->past_modes && request->command.count)
		return run_past_modes(request, err);
	if (find_account(own, &caller, err) < 0 || find_account(request->user	 ? request->user
								: request->group ? own
										 : "#0",
								&target, err) < 0)
		return -1;
	gid_t gid = target.gid;

	if (request->group && find_group(request->group, &gid, err) < 0)
		return -1;
	program = make_argv(request, &target, &argv);
	make_environment(request, &caller, &target, &env);
	if (become(request, &target, gid, err) < 0)
		return -1;
	/* Many a service's account has no home. */
	if (request->dir ? chdir(request->dir) < 0
			 : request->login && chdir(target.home) < 0 && errno != ENOENT && errno != EACCES)
		return error_sys(err, "cannot enter %s", request->dir ? request->dir : target.home);
	umask(umask(0) | 022);
	close_range(3, ~0U, 0);
	pid_t pid = request->background ? fork() : 0;

	if (pid)
		return pid < 0 ? error_sys(err, "cannot start a process") : 0;
	environ = env.items;
	execute(program, &argv, err);
	environ = earlier;
	return -1;
}
