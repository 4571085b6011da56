/* What the user is told of a box's limits. */
#include <fcntl.h>

#include "box/sandbox.h"
#include "place.h"
#include "usage.h"

static char *advise(enum limit which, const char *box)
{
	const char *name = limit_name(which), *value = which == LIMIT_PIDS ? "N" : "SIZE";

	if (!box)
		return xformat("--%s %s sets it.", name, value);
	if (which == LIMIT_DISK)
		return xformat(
			"Its files are kept. Delete some in 'box shell %s', or raise it: box set %s --disk SIZE",
			box, box);
	return xformat("The box's files are kept. To raise it: box set %s --%s %s", box, name, value);
}

static void tell(enum limit which, const struct limit_hit *hit, const char *box,
		 const struct sandbox_terminal *terminal)
{
	cleanup_free char *text = limit_describe_hit(which, hit), *hint = advise(which, box);
	const struct notice notice = { NOTICE_WARNING, text, hint };

	if (terminal)
		terminal->interject(terminal->context, &notice);
	else
		notice_post(&notice);
}

void tidings_tell(struct tidings *tidings, const struct sandbox_terminal *terminal)
{
	cleanup_free char *path = tidings->run_dir ? path_join(tidings->run_dir, USAGE_FILE) : NULL;
	struct usage usage;

	if (!path || !usage_read(AT_FDCWD, path, &usage))
		return;
	limits_each(which)
	{
		const struct limit_hit *hit = &usage.use.hits[which];

		if (hit->time_ms < tidings->since_ms ||
		    !usage_is_news(which, hit->time_ms, tidings->told_ms[which]))
			continue;
		tidings->told_ms[which] = hit->time_ms;
		tell(which, hit, tidings->box, terminal);
	}
}

void limits_report(const char *run_dir, const char *box)
{
	const struct limits_use use = limits_read_use(run_dir);

	limits_each(which) if (use.hits[which].time_ms) tell(which, &use.hits[which], box, NULL);
}

void tidings_forewarn(const char *run_dir, const struct limits *limits, bool detached)
{
	cleanup_place struct place place = { 0 };

	if (!cgroup_is_needed(limits))
		return;
	if (sandbox_is_live(run_dir)) {
		if (!usage_has_cgroup(run_dir))
			notice_post(&(struct notice){
				NOTICE_WARNING,
				"the box was started without its limits on memory, cpus and pids",
				"They hold from its next start, after 'box stop'." });
	} else if (detached && systemd_runs() && systemd_ends_at_logout() &&
		   place_find(limits, &place, &(struct error){ 0 }) == 0 && place.by_systemd) {
		notice_post(&(struct notice){ NOTICE_WARNING,
					      "systemd will end this run when you last log out",
					      "To keep it running: loginctl enable-linger" });
	}
}
