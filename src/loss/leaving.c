/* Tells the user what a command leaves behind. */
#include "box/leaving.h"

#include "box/escape.h"
#include "box/notice.h"

void warn_left_behind(const struct loss *loss, const char *fate)
{
	array_each (item, loss->items, loss->count) {
		cleanup_free char *name = item->kind == LOSS_WORKTREE ? escape_name(item->name) : NULL;
		cleanup_free char *text = name ? xformat("worktrees/%s", name) : loss_item_text(item);

		notice_warn("%s is not %s", text, fate);
	}
}

void warn_of_pruning(const struct loss *spared, const struct loss *dropped)
{
	cleanup_free char *kept = loss_text(spared), *gone = loss_text(dropped);

	if (spared->count)
		notice_info("An old checkpoint stays while it holds work: %s.", kept);
	if (dropped->count)
		notice_warn("dropped %s, as only the last %d attempts are kept", gone, ATTEMPTS_KEPT);
}
