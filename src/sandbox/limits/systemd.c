/* Asks systemd for a cgroup. It goes through busctl, as the library would slow down every start of box. */
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/proc.h"
#include "place.h"

#define MANAGER "org.freedesktop.systemd1 /org/freedesktop/systemd1 org.freedesktop.systemd1.Manager"
#define LOGINS "org.freedesktop.login1 /org/freedesktop/login1 org.freedesktop.login1.Manager"
#define PATIENCE_MS 30000

bool systemd_runs(void)
{
	return fs_is_dir("/run/systemd/system");
}

/* Returns the answer, as busctl's JSON. */
static json_t *ask(bool system, const char *words, struct error *err)
{
	cleanup_strv struct strv argv = { 0 }, env = { 0 };
	cleanup_buf struct buf output = { 0 }, errors = { 0 };

	strv_split(&argv, system ? "busctl --json=short --system" : "busctl --json=short --user", " ");
	strv_split(&argv, words, " ");
	/* Not by the caller's variables: cron and su set none, and a desktop may have a bus without systemd.
	 */
	strv_addf(&env, "DBUS_SESSION_BUS_ADDRESS=unix:path=/run/user/%u/bus", geteuid());
	strv_addf(&env, "XDG_RUNTIME_DIR=/run/user/%u", geteuid());
	int status = proc_run(&(struct proc){ .argv = (const char *const *)argv.items,
					      .env = &env,
					      .output = &output,
					      .errors = &errors },
			      err);
	json_t *answer = status ? NULL : json_loads(buf_text(&output), 0, NULL);

	buf_chomp(&errors);
	if (!answer && status >= 0)
		error_set(err, "%s", errors.length ? errors.data : "busctl gave no answer");
	return answer;
}

char *systemd_manager_cgroup(struct error *err)
{
	cleanup_json json_t *answer = ask(geteuid() == 0, "get-property " MANAGER " ControlGroup", err);
	const char *path = json_string_value(json_object_get(answer, "data"));

	if (path)
		return xformat(CGROUP_ROOT "%s", path);
	if (answer)
		error_set(err, "it names no cgroup");
	error_wrap(err, "your systemd manager does not answer");
	error_hint(
		err,
		"Log in as this user, rather than through su or sudo, or run: sudo loginctl enable-linger %u\n"
		"Debian and Ubuntu also need the package dbus-user-session.",
		geteuid());
	return NULL;
}

/* A scope that is delegated outlives a program that the kernel kills in it for want of memory. */
char *systemd_enter_scope(const char *unit, struct error *err)
{
	cleanup_free char *scope = xformat("%s.scope", unit);
	cleanup_free char *call = xformat(
		"call " MANAGER " StartTransientUnit ssa(sv)a(sa(sv)) %s fail 4 PIDs au 1 %d Delegate b true "
		"TasksMax t %llu CollectMode s inactive-or-failed 0",
		scope, (int)getpid(), (unsigned long long)UINT64_MAX);
	cleanup_json json_t *job = ask(geteuid() == 0, call, err);

	if (!job) {
		error_wrap(err, "systemd refuses to make %s", scope);
		return NULL;
	}
	for (int64_t deadline = proc_now_ms() + PATIENCE_MS; proc_now_ms() < deadline; usleep(1000)) {
		cleanup_free char *own = place_own_cgroup(err);

		if (!own || str_equal(path_base(own), scope))
			return mem_take(&own);
	}
	error_set(err, "systemd has not started %s", scope);
	error_hint(err, "'journalctl --user -u %s' may say why.", scope);
	return NULL;
}

/* The manager stays while the user lingers, or while a login of theirs has a process left. */
bool systemd_ends_at_logout(void)
{
	const struct passwd *account = getpwuid(geteuid());
	struct error ignored;

	if (geteuid() == 0 || (account && fs_exists_in("/var/lib/systemd/linger", account->pw_name)))
		return false;
	cleanup_free char *own = place_own_cgroup(&ignored);

	if (!own || !str_starts(path_base(own), "session-"))
		return true;
	cleanup_json json_t *kills = ask(true, "get-property " LOGINS " KillUserProcesses", &ignored);

	return !json_is_false(json_object_get(kills, "data"));
}
