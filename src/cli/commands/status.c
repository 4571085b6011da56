#include "box/ops/status.h"

#include <stdarg.h>
#include <string.h>
#include <time.h>

#include "box/fs.h"
#include "box/git.h"
#include "reviewing.h"

#define MOST_TURNS_NAMED 5

#define MOST_PORTS 10

PRINTF(2) static void print_line(const char *label, const char *format, ...)
{
	cleanup_buf struct buf safe = { 0 };
	char text[4096];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	escape_text(&safe, text, strlen(text));
	printf("%-12s %s\n", label, buf_text(&safe));
}

static void print_list(const char *label, const struct strv *items, const char *remark)
{
	cleanup_free char *joined = strv_join(items, ", ");

	if (items->count)
		print_line(label, "%s%s", joined, remark);
}

static void print_protections(const struct status_result *status)
{
	const struct options *options = &status->summary.box->options;
	cleanup_strv struct strv hidden = { 0 };

	strv_each (path, &status->hidden)
		if (!strv_has(&status->unmatched, *path))
			strv_add(&hidden, *path);
	print_line("Sandbox", "%s home, network %s%s%s%s",
		   options->home == HOME_EMPTY ? "empty" : "copy-on-write", options_net_name(options->net),
		   options->strict ? ", strict" : "", options->audit ? ", audited" : "",
		   options->root ? ", root and a writable system" : "");
	if (options->agent)
		print_line("Agent", "%s", options->agent);
	print_list("Allowed", &options->allow, "");
	print_list("Denied", &options->deny, "");
	print_list("Published", &options->publish, "");
	print_list("Host ports", &options->host_port, " (what is written there bypasses review)");
	print_list("Writable", &options->rw, " (bypasses review)");
	print_list("Read-only", &options->ro, "");
	print_list("Never runs", &options->deny_exec, "");
	print_list("Runs only", &options->allow_exec, "");
	print_list("Hidden", &hidden, "");
	print_list("Unmatched", &status->unmatched, " (to be hidden, but nothing is there)");
	print_list("Shown", &options->show, "");
	print_list("Skipped", &status->skipped, "");
}

static void print_words(const char *label, const char *words)
{
	cleanup_buf struct buf safe = { 0 };

	if (!words)
		return;
	escape_text(&safe, words, strlen(words));
	/* Each line is indented, so that none passes for one of ours. */
	for (char *rest = safe.data; rest; label = "")
		printf("%-12s %s\n", label, strsep(&rest, "\n"));
}

static void print_turns(const struct turns_view *turns)
{
	cleanup_free char *activity = describe_agent(turns);

	if (turns->has_agent)
		print_line("Activity", "%s, after %lld turn%s", activity, (long long)turns->count,
			   str_plural((size_t)turns->count));
	print_words("Model", turns->model);
	print_words("Task", turns->task);
	print_words("Answer", turns->answer);
	print_words("Question", turns->question);
}

static void print_unpublished(const struct status_result *status)
{
	unsigned port = 0;

	for (int shown = 0; (port = port_set_next(&status->unpublished, port)) && shown < MOST_PORTS;
	     shown++) {
		cleanup_free char *command = port_publish_command(status->summary.box->name, port);

		print_line("Listening", "port %u, only inside the box ('%s' opens it to the host)", port,
			   command);
	}
	if (port)
		print_line("Listening", "more ports ('box status %s --json' has all)",
			   status->summary.box->name);
}

static void print_limits(const struct status_result *status)
{
	const struct limits *limits = &status->summary.box->options.limits;
	const char *label = "Limits";

	limits_each(which)
	{
		if (!limits->of[which])
			continue;
		uint64_t used = status->use.used[which];
		cleanup_free char *most = limit_format(which, limits->of[which]),
				  *now = limit_format(which, used);

		if (used != USE_UNKNOWN)
			print_line(label, "%s: %s of %s", limit_name(which), now, most);
		else
			print_line(label, "%s: %s%s", limit_name(which), most,
				   status->summary.live ? ", from the next start" : "");
		label = "";
	}
	limits_each(which)
	{
		const struct limit_hit *hit = &status->use.hits[which];
		cleanup_free char *text = limit_describe_hit(which, hit),
				  *age = str_duration(time(NULL) - hit->time_ms / 1000);

		if (hit->time_ms)
			print_line("Reached", "%s, %s ago", text, age);
	}
}

static void print_root(const struct box *box, const struct root *root, long long behind)
{
	cleanup_free char *path = fs_abbreviate(root_path(root)),
			  *age = str_duration(time(NULL) - box->state.created);

	print_line(root == box->state.roots ? "Project" : "With", "%s", path);
	if (root->head)
		print_line("Snapshot", "%.12s on %s, %s ago", root->head, ref_display_name(root->branch),
			   age);
	else
		print_line("Snapshot", "%s ago", age);
	if (behind > 0)
		print_line("Behind", "%lld commit%s ('box sync %s' catches up)", behind,
			   str_plural((size_t)behind), box->name);
}

/* The turns' get one line of their own, however many they are. */
static void print_checkpoints(const struct status_result *status)
{
	const struct strv *turns = &status->saved_turns;
	cleanup_strv struct strv others = { 0 }, sorted = { 0 };

	strv_extend(&sorted, turns);
	strv_sort(&sorted);
	strv_each (name, &status->checkpoints)
		if (!strv_has_sorted(&sorted, *name))
			strv_add(&others, *name);
	print_list("Checkpoints", &others, "");
	cleanup_free char *all = turns->count <= MOST_TURNS_NAMED
					 ? strv_join(turns, ", ")
					 : xformat("%zu, from %s to %s", turns->count, turns->items[0],
						   turns->items[turns->count - 1]);

	if (turns->count)
		print_line("Saved turns", "%s ('box diff %s --turn N' shows one)", all,
			   status->summary.box->name);
}

static void print_commits(const struct change_set *set)
{
	cleanup_free char *where = set->place ? xformat("(%s) ", set->place) : xstrdup("");

	array_each (commit, set->history.commits, set->history.count)
		print_line("Commit", "%.12s %s%.*s", commit->id, where, (int)strcspn(commit->message, "\n"),
			   commit->message);
}

static int print_text(const struct status_result *status, struct error *err)
{
	const struct box *box = status->summary.box;
	cleanup_free char *activity = describe_activity(&status->summary);
	cleanup_free char *own = str_size(status->own_bytes), *shared = str_size(status->shared_bytes);

	print_line("Box", "%s (%s)", box->name, activity);
	state_each_root (root, &box->state)
		print_root(box, root, status->behind[root - box->state.roots]);
	print_turns(&status->summary.turns);
	print_protections(status);
	print_limits(status);
	print_unpublished(status);
	print_checkpoints(status);
	print_line("Disk", "%s, over a shared snapshot of %s", own, shared);
	array_each (set, status->sets.items, status->sets.count)
		print_commits(set);
	putchar('\n');
	return print_overview(&status->sets, stdout, err);
}

int cmd_status(const struct args *args, struct error *err)
{
	cleanup_status_result struct status_result status = { 0 };

	if (args_has(args, "short"))
		return print_short_status(args, err);
	if (op_status(args->session, &(struct status_request){ args_word(args, 0) }, &status, err) < 0)
		return -1;
	if (!args_has(args, "json"))
		return print_text(&status, err);
	json_print(status_json(&status));
	return 0;
}
