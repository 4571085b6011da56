#include "box/ops/export.h"

#include "box/cmd.h"
#include "box/leaving.h"

int cmd_export(const struct args *args, struct error *err)
{
	const char *name = args_word(args, 1) ? args_word(args, 0) : NULL;
	const struct export_request request = { name, args_word(args, name ? 1 : 0),
						args_has(args, "force") };
	cleanup_export_result struct export_result result = { 0 };

	if (str_equal(request.file, "-")) {
		error_usage(err, "an archive is written to a file, not to standard output");
		return error_hint(err, "Name the file; for one called '-', write ./-");
	}
	if (op_export(args->session, &request, &result, err) < 0)
		return -1;
	strv_each (line, &result.left_out)
		notice_warn("%s", *line);
	warn_left_behind(&result.left, "exported: only the files and commits that could land are");
	cleanup_free char *quoted = str_shell_quote(request.file);

	notice_info("Exported '%s'. In another clone: box import %s", result.box, quoted);
	return 0;
}
