#include "box/ops/ssh.h"

#include <unistd.h>

#include "box/cmd.h"
#include "box/remote.h"

static int print_config(struct error *err)
{
	cleanup_free char *text = remote_config(err);

	if (!text)
		return -1;
	fputs(text, stdout);
	if (isatty(STDOUT_FILENO))
		notice_info(
			"To use it: box ssh --config >~/.ssh/box.conf, and make 'Include box.conf' the first line of "
			"~/.ssh/config.");
	return 0;
}

static int serve(const struct args *args, struct error *err)
{
	/* ssh's config puts "--" before the name. */
	const char *host = args->rest.count ? args->rest.items[0] : args_word(args, 0);

	if (args->words.count + args->rest.count > 1)
		return error_usage(err, "--stdio takes one name, and no command");
	if (isatty(STDIN_FILENO) || isatty(STDOUT_FILENO)) {
		error_usage(err, "--stdio is for ssh to run, as its ProxyCommand");
		return error_hint(
			err,
			"'box ssh --config' prints the settings, and 'box ssh NAME' connects without them.");
	}
	return op_ssh_serve(args->session, &(struct ssh_serve_request){ host, STDIN_FILENO, STDOUT_FILENO },
			    err);
}

int cmd_ssh(const struct args *args, struct error *err)
{
	cleanup_strv struct strv argv = { 0 };

	if (args_has(args, "config") && (args_has(args, "stdio") || args->rest.count))
		return error_usage(err, "--config goes with neither --stdio nor a command");
	if (args_has(args, "config"))
		return print_config(err);
	if (args_has(args, "stdio"))
		return serve(args, err);
	if (op_ssh_client(args->session, args_word(args, 0), &argv, err) < 0)
		return -1;
	strv_extend(&argv, &args->rest);
	execvp(argv.items[0], argv.items);
	error_sys(err, "cannot run ssh");
	return error_hint(err, "Install openssh-client.");
}
