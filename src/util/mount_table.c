#include "box/mount_table.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "box/fs.h"

/* The kernel writes a blank, a newline or a backslash as a backslash and three octal digits. */
static char *next_field(char **rest)
{
	char *field = strsep(rest, " "), *to = field;

	if (!field)
		return NULL;
	for (const char *at = field; *at; at++) {
		if (*at != '\\' || strspn(at + 1, "01234567") < 3) {
			*to++ = *at;
			continue;
		}
		*to++ = (char)((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0'));
		at += 3;
	}
	*to = '\0';
	return field;
}

static bool read_device(char *field, dev_t *device)
{
	const char *first = strsep(&field, ":");
	long long high, low;

	if (!field || !str_to_number(first, 0, UINT32_MAX, &high) ||
	    !str_to_number(field, 0, UINT32_MAX, &low))
		return false;
	*device = makedev((unsigned)high, (unsigned)low);
	return true;
}

/* ID PARENT MAJOR:MINOR ROOT TARGET OPTIONS [TAG...] - TYPE SOURCE OPTIONS, where the source may be empty. */
static bool read_entry(char *line, struct mount_entry *entry)
{
	next_field(&line);
	next_field(&line);
	if (!read_device(next_field(&line), &entry->device))
		return false;
	entry->root = next_field(&line);
	entry->target = next_field(&line);
	while (line && !str_equal(strsep(&line, " "), "-"))
		continue;
	entry->type = next_field(&line);
	entry->source = next_field(&line);
	return entry->source != NULL;
}

int mount_table_read(const char *file, struct mount_table *table, struct error *err)
{
	if (fs_read_file(AT_FDCWD, file, &table->text, err) < 0)
		return -1;
	for (char *rest = table->text.data; rest && *rest;)
		if (!read_entry(strsep(&rest, "\n"), array_push(table->items, table->count)))
			return error_set(err, "line %zu of %s is not a mount", table->count, file);
	return 0;
}

const struct mount_entry *mount_table_find(const struct mount_table *table, const char *path)
{
	const struct mount_entry *found = NULL;

	array_each (entry, table->items, table->count)
		if (path_below(path, entry->target) &&
		    (!found || strlen(entry->target) >= strlen(found->target)))
			found = entry;
	return found;
}

void mount_table_free(struct mount_table *table)
{
	free(table->items);
	buf_free(&table->text);
}
