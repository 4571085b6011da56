/* What `box apply` does before and after the dialogue of -p. */
#include "choose.h"

int choose_to_land(const struct args *args, struct apply_request *request, struct change_sets *shown,
		   struct answers *answers, struct error *err)
{
	request->picks = &answers->picks;
	if (op_apply_offer(args->session, request, shown, err) < 0)
		return -1;
	request->box = shown->items->box;
	return choose_hunks(args, shown, PICK_FORWARD, answers, err);
}

void report_unchosen(const struct change_sets *shown, const struct answers *answers)
{
	const char *box = shown->count ? shown->items->box : NULL;

	if (answers->left)
		notice_info("What you did not choose of %zu file%s stays in the box. To see it: box diff %s",
			    answers->left, str_plural(answers->left), box);
	if (answers->edited)
		notice_info(
			"The box keeps its own version of what you edited, and that can still land. To drop it: box revert %s -p",
			box);
	if (answers->held)
		notice_info("%zu held file%s not offered. 'box diff %s --stat' says why.", answers->held,
			    answers->held == 1 ? " was" : "s were", box);
}
