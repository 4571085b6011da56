/* Tells the user which programs a box was refused, and how to lift the rules. */
#include <string.h>

#include "box/logs.h"
#include "box/notice.h"
#include "box/programs.h"

#define MOST_SHOWN 10
#define DENY_PREFIX "deny-exec="

int64_t programs_log_mark(const char *log_dir)
{
	return log_mark(log_dir, "exec");
}

static void tell(const char *path, const char *rule, struct strv *changes)
{
	bool is_denied = str_starts(rule, DENY_PREFIX);
	cleanup_free char *quoted = str_shell_quote(is_denied ? rule : path);
	cleanup_free char *change = xformat("--%s %s", is_denied ? "unset" : "allow-exec", quoted);
	cleanup_free char *summary = log_describe_refusal(path, rule);

	notice_info("refused to run %s", summary);
	strv_add_unique(changes, change);
}

void programs_report_refused(const char *log_dir, int64_t mark, const char *box)
{
	cleanup_log struct log_reader log = log_open(log_dir, "exec", mark);
	cleanup_strv struct strv shown = { 0 }, changes = { 0 };

	for (const json_t *entry; (entry = log_next(&log));) {
		const char *path = json_string_value(json_object_get(entry, "path"));
		const char *rule = json_string_value(json_object_get(entry, "rule"));

		if (!path || !rule || strv_has(&shown, path))
			continue;
		if (shown.count == MOST_SHOWN) {
			notice_info(box ? "refused more: see 'box log %s --exec'" : "refused more", box);
			break;
		}
		strv_add(&shown, path);
		tell(path, rule, &changes);
	}
	cleanup_free char *all = strv_join(&changes, " ");

	if (changes.count && box)
		notice_info("To allow, from the box's next start: box set %s %s", box, all);
	else if (changes.count)
		notice_info("To allow, add: %s", all);
}
