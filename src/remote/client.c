/* What ssh has to be told to reach a box, and to lend nothing to the server there, which is the agent's. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/git.h"
#include "box/remote.h"

#define PROXY_ARGUMENTS " ssh --stdio -- '%n'"

/* fritz.box is a common router. A name with a quote would reach the shell that runs the ProxyCommand. */
#define HOSTS "*" REMOTE_SUFFIX " !fritz.box !*.fritz.box \"!*'*\""

static const struct setting {
	const char *name, *value;
	const char *safe; /* if not NULL, what `ssh -G` has to print for it, should it print it */
} settings[] = {
	{ "ForwardAgent", "no", "no" },
	{ "ForwardX11", "no", "no" },
	{ "Tunnel", "no", "false" },
	{ "GSSAPIDelegateCredentials", "no", "no" },
	{ "PreferredAuthentications", "none", "none" },
	/* The connection never leaves this machine, and the server is not trusted anyway. */
	{ "StrictHostKeyChecking", "no", NULL },
	{ "UserKnownHostsFile", "/dev/null", NULL },
	{ "UpdateHostKeys", "no", NULL },
	{ "CanonicalizeHostname", "no", NULL },
	{ "Compression", "no", NULL },
	{ "LogLevel", "ERROR", NULL },
};

/* As a word for the shell, in which ssh expands nothing. */
static int add_word(struct buf *line, const char *word, struct error *err)
{
	cleanup_free char *quoted = str_shell_quote(word);

	if (strpbrk(word, "\r\n"))
		return error_set(err, "ssh's config cannot hold a path with a line break: %s", word);
	for (const char *at = quoted; *at; at++)
		buf_printf(line, *at == '%' ? "%%%c" : "%c", *at);
	return 0;
}

/* An editor that the desktop has started has neither the shell's PATH nor its other variables. */
static char *proxy_command(struct error *err)
{
	static const char *const places[] = { "BOX_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME" };
	cleanup_free char *helper = proc_libexec("box-init", err);
	cleanup_free char *way = helper ? xformat("%s/../../../bin/box", helper) : NULL;
	cleanup_free char *program = way ? path_normalize(way) : NULL;
	cleanup_buf struct buf line = { 0 };

	array_each (name, places, program ? COUNT(places) : 0) {
		const char *value = getenv(*name);

		if (!value || *value != '/')
			continue;
		buf_printf(&line, "%s%s=", line.length ? "" : "env ", *name);
		if (add_word(&line, value, err) < 0)
			return NULL;
		buf_puts(&line, " ");
	}
	if (!program || add_word(&line, program, err) < 0)
		return NULL;
	buf_puts(&line, PROXY_ARGUMENTS);
	return buf_take(&line);
}

char *remote_config(struct error *err)
{
	cleanup_free char *proxy = proxy_command(err);
	struct buf text = { 0 };

	if (!proxy)
		return NULL;
	buf_printf(&text,
		   "# Each box is the host NAME" REMOTE_SUFFIX
		   ". This has to come first: in ssh's config the first value wins.\n"
		   "Host " HOSTS "\n    ProxyCommand %s\n",
		   proxy);
	array_each (setting, settings, COUNT(settings))
		buf_printf(&text, "    %s %s\n", setting->name, setting->value);
	buf_puts(&text, "# What follows is for every host again.\nHost *\n");
	return buf_take(&text);
}

int remote_client(const char *box, struct strv *argv, struct error *err)
{
	cleanup_free char *proxy = proxy_command(err);

	if (!proxy)
		return -1;
	strv_split(argv, "ssh -F /dev/null", " ");
	strv_addf(argv, "-oProxyCommand=%s", proxy);
	array_each (setting, settings, COUNT(settings))
		strv_addf(argv, "-o%s=%s", setting->name, setting->value);
	strv_addf(argv, "%s" REMOTE_SUFFIX, box);
	return 0;
}

static const char *secret_sent(const char *pattern, const struct strv *secrets)
{
	strv_each (name, secrets)
		if (fnmatch(pattern, *name, 0) == 0)
			return *name;
	return NULL;
}

/* `line` is one of `ssh -G`. The last three kinds add up from every block that fits, ours or not. */
static void judge_line(const char *line, const struct strv *secrets, struct strv *lent)
{
	size_t length = strcspn(line, " ");
	cleanup_free char *name = xstrndup(line, length);
	const char *value = line + length + (line[length] == ' ');

	array_each (setting, settings, COUNT(settings))
		if (setting->safe && strcasecmp(name, setting->name) == 0 && !str_equal(value, setting->safe))
			strv_addf(lent, "%s %s", setting->name, value);
	if (str_equal(name, "remoteforward"))
		strv_addf(lent, "RemoteForward %s", value);
	if (str_equal(name, "sendenv") && secret_sent(value, secrets))
		strv_addf(lent, "SendEnv %s", secret_sent(value, secrets));
	if (str_equal(name, "setenv") && secret_is_variable(value))
		strv_addf(lent, "SetEnv %.*s", (int)strcspn(value, "="), value);
}

int remote_check_config(const char *box, struct error *err)
{
	cleanup_free char *host = xformat("%s" REMOTE_SUFFIX, box), *proxy = proxy_command(err);
	cleanup_free char *ours = proxy ? xformat("proxycommand %s", proxy) : NULL;
	cleanup_buf struct buf output = { 0 }, errors = { 0 };
	cleanup_strv struct strv lines = { 0 }, secrets = { 0 }, lent = { 0 };

	if (!proxy)
		return -1;
	int status = proc_run(
		&(struct proc){ .argv = GIT_ARGS("ssh", "-G", host), .output = &output, .errors = &errors },
		err);

	buf_chomp(&errors);
	if (status < 0)
		return error_hint(err, "Install openssh-client.");
	if (status > 0)
		return error_set(err, "ssh cannot read its config: %s", buf_text(&errors));
	strv_split(&lines, buf_text(&output), "\n");
	if (!strv_has(&lines, ours)) {
		error_set(err, "ssh's config does not lead %s to this box", host);
		return error_hint(
			err, "Run 'box ssh --config >~/.ssh/box.conf', and make 'Include box.conf' the first "
			     "line of ~/.ssh/config.");
	}
	for (char **variable = environ; *variable; variable++)
		if (strchr(*variable, '=') && secret_is_variable(*variable))
			strv_add_owned(&secrets, xstrndup(*variable, strcspn(*variable, "=")));
	strv_each (line, &lines)
		judge_line(*line, &secrets, &lent);
	cleanup_free char *list = strv_join(&lent, ", ");

	if (!lent.count)
		return 0;
	error_set(err, "ssh's config would lend the box too much: %s", list);
	return error_hint(
		err, "Put the block of 'box ssh --config' first in ~/.ssh/config, and keep RemoteForward,\n"
		     "SendEnv and SetEnv from boxes, as with 'Host * !*" REMOTE_SUFFIX "'.");
}
