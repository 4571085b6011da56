/* What the agent is told of where it is. Each sentence is true of this sandbox's options. */
#include <stdlib.h>

#include "plan.h"

/* The note is in every request to the model. */
#define MOST_NAMED 12

/* As JSON strings, so that a name cannot pass for a part of the note. */
static void list(struct buf *note, const char *lead, const struct strv *items)
{
	if (!items->count)
		return;
	buf_printf(note, " %s", lead);
	for (size_t i = 0; i < items->count && i < MOST_NAMED; i++) {
		cleanup_json json_t *item = json_text(items->items[i]);
		cleanup_free char *quoted = json_dumps(item, JSON_ENCODE_ANY);

		buf_printf(note, "%s %s", i ? "," : "", quoted);
	}
	if (items->count > MOST_NAMED)
		buf_printf(note, " and %zu more", items->count - MOST_NAMED);
	buf_puts(note, ".");
}

static void tell_of_review(const struct agent_request *request, struct buf *note)
{
	const struct options *options = request->options;

	buf_printf(
		note,
		"You are in a sandbox, the box \"%s\", on a private copy of the project. Your work reaches the user's "
		"own copy when they review it and run `box apply %s`.",
		request->box, request->box);
	list(note, "These repositories are copied and reviewed in the same way:", &options->with);
	buf_puts(
		note,
		"\n\n- Commit your work with git as you go, with clear messages: commits land as they are. Do not push.\n"
		"- Held back unless the user asks for them: ignored files, binary files, installed packages, "
		"virtual environments, caches, links that lead out of the project, and files with conflict markers.");
	if (options->untracked == UNTRACKED_HOLD)
		buf_puts(note, " So are new files that you have not added to git.");
	buf_puts(note, " Git hooks and git's config never land.\n");
}

static void tell_of_files(const struct agent_request *request, struct buf *note)
{
	const struct options *options = request->options;

	buf_puts(
		note,
		"- Hidden on purpose: the user's keys, logins and tokens (such as ~/.ssh and cloud credentials), secret "
		"variables, and secret files that git does not track (such as .env). Do not look for a way around that: say "
		"what you need.");
	list(note, "Also hidden:", &options->hide);
	if (request->box)
		list(note, "Left out of the copy:", &options->skip);
	list(note, "Shown all the same:", &options->show);
	buf_printf(note, "\n- %s, and what you write there stays in the sandbox. %s",
		   options->home == HOME_EMPTY ? "The home directory started empty"
					       : "The home directory is a copy of the user's",
		   options->strict
			   ? "Of the rest of the machine you see only the system's directories, read-only."
			   : "Apart from /tmp, the rest of the machine is read-only.");
	if (options->root && request->box)
		buf_puts(
			note,
			" But `sudo` works without a password, and can install packages and change /usr, /etc, /opt "
			"and /var. That stays in the sandbox too. No service manager runs: start a server yourself.");
	list(note, "Shared read-only:", &options->ro);
	list(note, "Shared writable, so that changes reach the user at once and unreviewed:", &options->rw);
	list(note, "The user forbids these programs; do not work around that:", &options->deny_exec);
	list(note, "The user allows only the programs at or below:", &options->allow_exec);
	buf_puts(note, "\n");
}

static void tell_of_network(const struct agent_request *request, struct buf *note)
{
	const struct options *options = request->options;
	const char *box = request->box;

	if (options->net == NET_HOST) {
		buf_puts(note, "- You share the network of the user's machine.\n");
		return;
	}
	buf_puts(
		note,
		options->net == NET_OFF ? "- There is no network."
		: options->net == NET_ALLOW
			? "- Of the network you reach only your model's API and the hosts that the user has allowed."
			: "- You reach the public internet, but not the user's machine or private addresses.");
	if (options->net != NET_OFF) {
		list(note, "Allowed:", &options->allow);
		list(note, "Denied:", &options->deny);
	}
	list(note, "Ports of the user's machine that you reach at localhost:", &options->host_port);
	if (!box)
		buf_puts(note, " If you need a host, ask the user to start you again with `--allow HOST`.\n");
	else if (options->net == NET_OFF)
		buf_printf(
			note,
			" If you need a host, ask the user to run `box set %s --net allow --allow HOST` on their machine "
			"and to start you again.\n",
			box);
	else
		buf_printf(
			note,
			" If a host that you need is refused, ask the user to run `box allow %s HOST%s` on their machine; "
			"it holds at once.\n",
			box, options->net == NET_ALLOW ? "" : ":PORT");
}

char *agent_note(const struct agent_request *request)
{
	cleanup_buf struct buf note = { 0 };

	buf_puts(&note, "# Where you are\n\n");
	if (request->box)
		tell_of_review(request, &note);
	else
		buf_puts(
			&note,
			"You are in a sandbox, `box jail`. What you change in the project's directory reaches the user at once.\n\n"
			"- Git hooks and git's config are read-only.\n");
	tell_of_files(request, &note);
	tell_of_network(request, &note);
	return buf_take(&note);
}
