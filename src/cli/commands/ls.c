#include <string.h>
#include <time.h>

#include "box/fs.h"
#include "reviewing.h"

#define BOX_COLUMNS 6
#define ALL_COLUMNS 9
#define LONGEST_WORDS 32

static bool starts_character(char byte)
{
	return (byte & 0xc0) != 0x80;
}

static size_t characters_in(const char *text)
{
	size_t count = 0;

	for (; *text; text++)
		count += starts_character(*text);
	return count;
}

/* The start of what an agent was asked or has said, on one line. */
static char *shorten(const char *words)
{
	cleanup_strv struct strv parts = { 0 };
	cleanup_buf struct buf safe = { 0 };
	size_t count = 0;

	strv_split(&parts, words ? words : "", " \t\r\n");
	cleanup_free char *line = strv_join(&parts, " ");

	escape_text(&safe, line, strlen(line));
	if (characters_in(buf_text(&safe)) <= LONGEST_WORDS)
		return xstrdup(safe.length ? safe.data : "-");
	const char *end = safe.data;

	while (!starts_character(*end) || ++count <= LONGEST_WORDS - strlen("..."))
		end++;
	return xformat("%.*s...", (int)(end - safe.data), safe.data);
}

static void add_cells(const struct box_summary *summary, struct strv *cells)
{
	const struct box *box = summary->box;
	cleanup_free char *project = fs_abbreviate(box->project);

	strv_add(cells, box->name);
	strv_add_owned(cells, escape_name(project));
	strv_add_owned(cells, describe_activity(summary));
	strv_add_owned(cells, describe_changes(summary));
	strv_add_owned(cells, summary->ports.count ? strv_join(&summary->ports, ",") : xstrdup("-"));
	strv_add_owned(cells, str_duration(time(NULL) - box->created));
	strv_add_owned(cells, describe_agent(&summary->turns));
	strv_add_owned(cells, shorten(summary->turns.task));
	strv_add_owned(cells,
		       shorten(summary->turns.question ? summary->turns.question : summary->turns.answer));
}

static void print_table(const struct strv *cells, size_t shown)
{
	size_t widths[ALL_COLUMNS] = { 0 };

	for (size_t i = 0; i < cells->count; i++)
		if (characters_in(cells->items[i]) > widths[i % ALL_COLUMNS])
			widths[i % ALL_COLUMNS] = characters_in(cells->items[i]);
	for (size_t i = 0; i < cells->count; i++) {
		size_t column = i % ALL_COLUMNS;

		if (column == shown - 1)
			printf("%s\n", cells->items[i]);
		else if (column < shown)
			printf("%s%*s  ", cells->items[i],
			       (int)(widths[column] - characters_in(cells->items[i])), "");
	}
}

int cmd_ls(const struct args *args, struct error *err)
{
	const struct list_request request = { .names_only = args_has(args, "names") };
	cleanup_list_result struct list_result result = { 0 };
	cleanup_strv struct strv cells = { 0 };
	cleanup_json json_t *array = json_array();
	bool has_agents = false;

	if (op_list(args->session, &request, &result, err) < 0)
		return -1;
	if (request.names_only) {
		strv_each (name, &result.names)
			puts(*name);
		return 0;
	}
	strv_split(&cells, "NAME PROJECT STATE CHANGES PORTS AGE ACTIVITY TASK ANSWER", " ");
	array_each (summary, result.boxes, result.count) {
		if (args_has(args, "json"))
			json_array_append_new(array, box_json(summary));
		add_cells(summary, &cells);
		has_agents |= summary->turns.has_agent;
	}
	if (args_has(args, "json"))
		json_print(json_incref(array));
	else if (result.count)
		print_table(&cells, has_agents ? ALL_COLUMNS : BOX_COLUMNS);
	else if (!result.damaged)
		notice_info("No boxes. 'box new NAME' makes one.");
	return 0;
}
