/* A box and its changes in a few words. */
#include "reviewing.h"

int print_overview(const struct change_sets *sets, FILE *stream, struct error *err)
{
	const struct output out = term_output(stream);
	cleanup_free struct line_counts *totals = xcalloc(sets->count, sizeof(*totals));

	if (show_all_changes(sets, FORMAT_STAT, &out, totals, err) < 0)
		return -1;
	show_all_summaries(sets, totals, &out);
	return 0;
}

char *describe_activity(const struct box_summary *box)
{
	if (box->live)
		return xstrdup("live");
	return box->exit_status < 0 ? xstrdup("new") : xformat("exited %d", box->exit_status);
}

char *describe_agent(const struct turns_view *turns)
{
	const char *activity = !turns->has_agent ? "-" : activity_name(turns->activity);
	cleanup_free char *queued = turns->queued ? xformat(" (%zu queued)", turns->queued) : xstrdup("");

	return xformat("%s%s%s", activity, turns->question ? ", asks" : "", queued);
}

char *describe_changes(const struct box_summary *box)
{
	const struct tally *tally = &box->tally;
	cleanup_strv struct strv parts = { 0 };

	if (tally->commits)
		strv_addf(&parts, "%zu commit%s", tally->commits, str_plural(tally->commits));
	if (tally->landing)
		strv_addf(&parts, "%zu file%s", tally->landing, str_plural(tally->landing));
	if (tally->held + tally->never)
		strv_addf(&parts, "%zu held", tally->held + tally->never);
	return parts.count ? strv_join(&parts, ", ") : xstrdup(box->reviewed ? "none" : "unknown");
}
