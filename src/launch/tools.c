#include "tools.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "box/fs.h"

/* clang-format off */
/* These describe the user's terminal, desktop or login, and nothing that is done in a box depends on them. */
static const char *const session_names[] = {
	"TMUX*", "STY", "ZELLIJ*", "WINDOW", "WINDOWID", "WINDOWPATH", "*_SOCK", "SWAYSOCK", "I3SOCK", "SSH_AGENT_PID", "SSH_CLIENT", "SSH_CONNECTION", "SSH_TTY",
	"GPG_AGENT_INFO",
	"GPG_TTY", "DBUS_*", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_*", "DESKTOP_*", "GNOME_*", "KDE_*",
	"GDM*", "GTK_*", "QT_*", "XMODIFIERS", "SESSION_MANAGER", "TERM_*", "VTE_VERSION", "KITTY_*", "ALACRITTY_*",
	"WEZTERM_*", "KONSOLE_*", "GHOSTTY_*", "ITERM_*", "VSCODE_*", "STARSHIP_*", "ATUIN_SESSION", "LS_COLORS",
	"LESS*", "MAIL", "MOTD_SHOWN", "HISTSIZE", "HISTCONTROL", "HOSTNAME", "INVOCATION_ID", "JOURNAL_STREAM", "SYSTEMD_EXEC_PID",
};
/* clang-format on */

/* A box has its own of each. NixOS's link is mirrored. */
static bool is_private(const char *path)
{
	static const char *const dirs[] = { "/run", "/var/run", "/tmp", "/var/tmp", "/dev/shm" };

	array_each (dir, dirs, COUNT(dirs))
		if (path_below(path, *dir))
			return !path_below(path, "/run/current-system");
	return false;
}

static bool is_path_variable(const char *name)
{
	return str_ends(name, "PATH") || str_ends(name, "_HOME") || str_ends(name, "ROOT");
}

/* Version managers such as fnm put a link for each shell there, which leads to the real installation. */
static void follow_private_links(const char *variable, struct strv *env)
{
	cleanup_free char *name = xstrndup(variable, strcspn(variable, "="));
	cleanup_buf struct buf changed = { 0 };

	if (!is_path_variable(name))
		return;
	buf_puts(&changed, name);
	for (const char *at = variable + strlen(name), *end; *at; at = end) {
		end = strchrnul(at + 1, ':');
		cleanup_free char *entry = xstrndup(at + 1, (size_t)(end - at) - 1);
		cleanup_free char *real = *entry == '/' && is_private(entry) ? realpath(entry, NULL) : NULL;

		buf_printf(&changed, "%c%s", *at, real && !is_private(real) ? real : entry);
	}
	if (!str_equal(changed.data, variable) && !secret_is_variable(variable))
		strv_add(env, changed.data);
}

/* One password among them must not cost the box its heap size and its trust store. */
static void add_java_options(const struct options *options, struct strv *env)
{
	for (const char *const *name = secret_java_variables; *name; name++) {
		if (!getenv(*name))
			continue;
		cleanup_free char *kept = secret_java_options(getenv(*name), options->strict);
		cleanup_free char *variable = xformat("%s=%s", *name, kept);

		strv_add(env, *kept && !secret_is_variable(variable) ? variable : *name);
	}
}

void launch_add_tools(const struct launch_site *site, struct net_config *net, struct strv *env)
{
	const struct options *options = site->spec.options;
	cleanup_free char *git_config = site->project ? path_join(site->project, ".git/config") : NULL;

	net_site_find(options, git_config, &net->site);
	for (char **variable = environ; *variable; variable++)
		if (!options->strict || str_starts(*variable, "PATH="))
			follow_private_links(*variable, env);
	add_java_options(options, env);
	for (const char *const *name = net_trust_variables; options->strict && *name; name++)
		if (getenv(*name))
			strv_addf(env, "%s=%s", *name, getenv(*name));
}

static bool is_listed(const char *const *names, const char *name)
{
	for (; *names; names++)
		if (str_equal(*names, name))
			return true;
	return false;
}

bool launch_is_missed(const struct options *options, const char *name)
{
	/* The gateway stands in for the host's proxy. */
	if (is_listed(net_proxy_variables, name) || strcasecmp(name, "no_proxy") == 0)
		return options->net == NET_HOST;
	if (is_listed(net_trust_variables, name))
		return false;
	array_each (pattern, session_names, COUNT(session_names))
		if (fnmatch(*pattern, name, 0) == 0)
			return false;
	return true;
}
