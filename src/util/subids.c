/* Finds the user's subordinate ids, and maps them. */
#include "box/subids.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/proc.h"

/* Where useradd starts to hand them out. */
#define LOWEST_SUGGESTED 100000

static bool needed;

void subids_need(void)
{
	needed = true;
}

bool subids_are_needed(void)
{
	return needed;
}

bool id_is_mapped(struct id_range range, unsigned id)
{
	return id == range.own || id - range.first < SUBIDS_COUNT;
}

unsigned id_on_host(struct id_range range, unsigned id)
{
	if (id != range.own && id >= SUBIDS_COUNT)
		id = 0;
	return id == range.own ? id : range.first + id;
}

unsigned id_in_box(struct id_range range, unsigned id)
{
	return id == range.own ? id : id_is_mapped(range, id) ? id - range.first : 0;
}

/* OWNER:FIRST:COUNT */
static bool split_line(const char *line, struct strv *fields, long long *first, long long *count)
{
	strv_split(fields, line, ":");
	return fields->count == 3 && str_to_number(fields->items[1], 1, UINT32_MAX - SUBIDS_COUNT, first) &&
	       str_to_number(fields->items[2], 1, UINT32_MAX, count);
}

bool subids_parse(const char *table, const char *name, uid_t uid, unsigned *first)
{
	cleanup_free char *number = xformat("%u", uid);
	cleanup_strv struct strv lines = { 0 };

	strv_split(&lines, table, "\n");
	strv_each (line, &lines) {
		cleanup_strv struct strv fields = { 0 };
		long long start, count;

		if (split_line(*line, &fields, &start, &count) && count >= SUBIDS_COUNT &&
		    (str_equal(fields.items[0], name) || str_equal(fields.items[0], number))) {
			*first = (unsigned)start;
			return true;
		}
	}
	return false;
}

/* The first id above all that the table hands out. */
static long long first_free(const char *table)
{
	cleanup_strv struct strv lines = { 0 };
	long long free_from = LOWEST_SUGGESTED;

	strv_split(&lines, table, "\r\n");
	strv_each (line, &lines) {
		cleanup_strv struct strv fields = { 0 };
		long long start, count;

		if (split_line(*line, &fields, &start, &count) && start + count > free_from)
			free_from = start + count;
	}
	return free_from;
}

static int find_ranges(struct subids *ids, struct error *err)
{
	const struct passwd *user = getpwuid(geteuid());
	cleanup_free char *name = user ? xstrdup(user->pw_name) : xformat("%u", geteuid());
	cleanup_buf struct buf users = { 0 }, groups = { 0 };
	struct error ignored;

	*ids = (struct subids){ .users.own = geteuid(), .groups.own = getegid() };
	fs_read_file(AT_FDCWD, "/etc/subuid", &users, &ignored);
	fs_read_file(AT_FDCWD, "/etc/subgid", &groups, &ignored);
	bool has_users = subids_parse(buf_text(&users), name, geteuid(), &ids->users.first);

	if (has_users && subids_parse(buf_text(&groups), name, geteuid(), &ids->groups.first))
		return 0;
	cleanup_free char *both = xformat("%s\n%s", buf_text(&users), buf_text(&groups));
	long long first = first_free(both), last = first + SUBIDS_COUNT - 1;

	error_set(err, "%s gives %s no range of %d subordinate ids",
		  has_users ? "/etc/subgid" : "/etc/subuid", name, SUBIDS_COUNT);
	return error_hint(err, "To get them: sudo usermod --add-subuids %lld-%lld --add-subgids %lld-%lld %s",
			  first, last, first, last, name);
}

int subids_find(struct subids *ids, struct error *err)
{
	static const char *const programs[] = { "newuidmap", "newgidmap" };

	if (find_ranges(ids, err) < 0)
		return -1;
	array_each (program, programs, COUNT(programs)) {
		cleanup_free char *found = proc_which(*program);

		if (found)
			continue;
		error_set(err, "%s, which hands out subordinate ids, is not installed", *program);
		return error_hint(err, "Install it: sudo apt-get install uidmap (on Fedora, shadow-utils).");
	}
	return 0;
}

int subids_explain(struct error *err)
{
	struct error lack = { 0 };

	if (!needed || *err->hint || (err->code != EACCES && err->code != EPERM))
		return -1;
	if (subids_find(&(struct subids){ 0 }, &lack) < 0)
		return error_hint(err, "If a --root box has written there, this takes its ids: %s.\n%s",
				  lack.message, lack.hint);
	return error_hint(err,
			  "If a --root box has written there with subordinate ids that you had earlier, put "
			  "those first in /etc/subuid and /etc/subgid.");
}

static int map_range(const char *program, struct id_range range, pid_t pid, struct error *err)
{
	cleanup_free char *line = xformat("%s %d %u %u 1 %u %u %d", program, (int)pid, range.own, range.own,
					  range.first, range.first, SUBIDS_COUNT);
	cleanup_strv struct strv argv = { 0 };
	cleanup_buf struct buf said = { 0 };

	strv_split(&argv, line, " ");
	int status =
		proc_run(&(struct proc){ .argv = (const char *const *)argv.items, .errors = &said }, err);

	if (status <= 0)
		return status;
	buf_chomp(&said);
	error_set(err, "cannot map the subordinate ids: %s", said.length ? said.data : program);
	return error_hint(
		err, "%s needs its privileges, which it does not get in a box or a locked-down container.",
		program);
}

int subids_map(const struct subids *ids, pid_t pid, struct error *err)
{
	return map_range("newuidmap", ids->users, pid, err) < 0
		       ? -1
		       : map_range("newgidmap", ids->groups, pid, err);
}
