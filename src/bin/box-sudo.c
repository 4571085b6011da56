/* The sudo of a --root box. It has no privilege of its own, and is of no use anywhere else. */
#include <stdio.h>

#include "box/release.h"
#include "box/sudo.h"

static const char help[] = "usage: sudo [OPTION...] [NAME=VALUE...] [COMMAND...]\n"
			   "Runs a command as the root of this box. No password is ever asked for.\n"
			   "\n"
			   "  -u, --user USER           as this user or #ID\n"
			   "  -g, --group GROUP         with this group or #ID\n"
			   "  -P, --preserve-groups     keep your further groups\n"
			   "  -E, --preserve-env[=LIST] keep your variables, or those listed\n"
			   "  -H, --set-home            set HOME even so\n"
			   "  -i, --login               in the user's login shell\n"
			   "  -s, --shell               in your shell\n"
			   "  -D, --chdir DIR           in this directory\n"
			   "  -b, --background          in the background\n"
			   "  -e, --edit                open files in your editor\n"
			   "  -l, --list                say what you may run\n"
			   "\n"
			   "-A, -B, -k, -K, -n, -N, -p, -S and -v are about passwords, and do nothing.\n";

static int obey(const struct sudo_request *request, struct error *err)
{
	cleanup_free char *command = strv_join(&request->command, " ");

	if (request->action == SUDO_HELP)
		fputs(help, stdout);
	else if (request->action == SUDO_VERSION)
		puts("Sudo of box " BOX_VERSION);
	else if (request->action == SUDO_RUN || request->action == SUDO_EDIT)
		return sudo_run(request, err);
	else if (sudo_enter(err) < 0)
		return -1;
	else if (request->action == SUDO_LIST)
		puts(*command
			     ? command
			     : "You may run the following commands in this box:\n    (ALL : ALL) NOPASSWD: ALL");
	return 0;
}

int main(int argc, char **argv)
{
	cleanup_sudo_request struct sudo_request request = { 0 };
	struct error err = { 0 };

	if (sudo_parse(argc, argv, &request, &err) == 0 && obey(&request, &err) == 0)
		return 0;
	fprintf(stderr, "sudo: %s\n", err.message);
	if (*err.hint)
		fprintf(stderr, "      %s\n", err.hint);
	return STATUS_FAILED;
}
