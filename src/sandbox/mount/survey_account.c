/*
 * An account from LDAP, sssd or systemd-homed is known only to a daemon, whose socket a box does not have.
 * The box's own /etc/passwd and /etc/group get the user's lines.
 */
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "box/fs.h"
#include "survey.h"

/* Each is a question to the daemon, at each start. */
#define MOST_GROUPS 256

/* Both files have the number in the third field. */
static bool lists(const struct buf *table, unsigned id)
{
	cleanup_free char *field = xformat(":%u:", id);

	for (const char *line = buf_text(table); *line; line += *line == '\n') {
		const char *at = line + strcspn(line, ":\n");

		if (*at == ':' && str_starts(at + 1 + strcspn(at + 1, ":\n"), field))
			return true;
		line = strchrnul(line, '\n');
	}
	return false;
}

/* Takes `line`. A field with a colon or a newline in it would make other fields or accounts. */
static bool add_line(struct buf *table, char *line, size_t fields)
{
	cleanup_free char *owned = line;

	for (const char *at = owned; *at; at++)
		fields -= *at == ':';
	if (fields != 1 || strchr(owned, '\n'))
		return false;
	buf_printf(table, "%s%s\n", !table->length || str_ends(table->data, "\n") ? "" : "\n", owned);
	return true;
}

static bool add_group(struct buf *table, gid_t id, const char *member)
{
	const struct group *group = lists(table, id) ? NULL : getgrgid(id);

	return group && add_line(table, xformat("%s:x:%u:%s", group->gr_name, id, member), 4);
}

static bool add_other_groups(struct buf *table, const char *name)
{
	gid_t ids[MOST_GROUPS];
	int count = MOST_GROUPS;
	bool added = false;

	getgrouplist(name, getegid(), ids, &count);
	for (int i = 0; i < count && i < MOST_GROUPS; i++)
		added |= add_group(table, ids[i], name);
	return added;
}

/* Returns the name, if the user had to be added. */
static char *add_user(struct buf *table)
{
	const struct passwd *user = lists(table, geteuid()) ? NULL : getpwuid(geteuid());

	if (!user)
		return NULL;
	cleanup_free char *full_name = xstrdup(user->pw_gecos ? user->pw_gecos : "");

	for (char *at = full_name; (at = strpbrk(at, ":\n"));)
		*at = ' ';
	char *line = xformat("%s:x:%u:%u:%s:%s:%s", user->pw_name, user->pw_uid, user->pw_gid, full_name,
			     user->pw_dir, user->pw_shell);

	return add_line(table, line, 7) ? xstrdup(user->pw_name) : NULL;
}

void survey_account(struct survey *survey)
{
	cleanup_buf struct buf users = { 0 }, groups = { 0 };
	struct error ignored;

	if (fs_read_file(AT_FDCWD, "/etc/passwd", &users, &ignored) < 0 ||
	    fs_read_file(AT_FDCWD, "/etc/group", &groups, &ignored) < 0)
		return;
	cleanup_free char *name = add_user(&users);
	bool has_new_group = add_group(&groups, getegid(), "");

	if (name) {
		survey->passwd = buf_take(&users);
		has_new_group |= add_other_groups(&groups, name);
	}
	if (has_new_group)
		survey->group = buf_take(&groups);
}
