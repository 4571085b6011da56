/*
 * A box's own conversation, among those that all boxes of a project share. A fork's copy is made at once, as
 * the agents' own options for it would act at the fork's first turn, and take the origin's later turns along.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <uuid.h>

#include "box/fs.h"
#include "box/walk.h"
#include "plan.h"

#define ID_LIMIT 128
/* Gemini CLI puts only so much of an id in a file's name. */
#define SHORT_ID 8
#define DEEPEST 12
#define MOST_ENTRIES 1000000
#define COPY_LIMIT (512 << 20)
/* Between an id and the time of the fork, where the agent has yet to make the copy. */
#define FORKED_AT ".forked-at-"

bool agent_is_conversation(const char *id)
{
	return id && strlen(id) <= ID_LIMIT && str_is_name(id);
}

char *agent_new_id(void)
{
	char text[UUID_STR_LEN];
	uuid_t uuid;

	uuid_generate_random(uuid);
	uuid_unparse_lower(uuid, text);
	return xstrdup(text);
}

const char *agent_forked_at(const char *conversation)
{
	const char *mark = conversation ? strstr(conversation, FORKED_AT) : NULL;

	return mark ? mark + strlen(FORKED_AT) : NULL;
}

char *agent_conversation_id(const char *conversation)
{
	const char *time = agent_forked_at(conversation);

	return time ? xstrndup(conversation, (size_t)(time - conversation) - strlen(FORKED_AT))
		    : xstrdup_or_null(conversation);
}

struct copy {
	const char *from, *to;
	size_t bytes, files;
};

/* Both ids are as long as each other. Returns whether there was one. */
static bool replace_id(const struct copy *copy, char *data, size_t length)
{
	const size_t size = UUID_STR_LEN - 1;
	bool found = false;

	for (char *at = data; (at = memmem(at, length - (size_t)(at - data), copy->from, size)); at += size) {
		memcpy(at, copy->to, size);
		found = true;
	}
	return found;
}

/* Where the name is like "NAME-SHORT.EXTENSION", changes it. */
static bool replace_short_id(const struct copy *copy, char *path)
{
	char *dot = strrchr(path, '.');

	if (!dot || dot - path <= SHORT_ID || dot[-SHORT_ID - 1] != '-' ||
	    memcmp(dot - SHORT_ID, copy->from, SHORT_ID) != 0)
		return false;
	memcpy(dot - SHORT_ID, copy->to, SHORT_ID);
	return true;
}

static int write_new(int root, const char *path, const struct buf *content)
{
	cleanup_free char *parent = path_dir(path);
	cleanup_close int dir = fs_mkdirs_beneath(root, parent, 0700);
	cleanup_close int file =
		dir < 0 ? -1 : fs_open_beneath(dir, path_base(path), O_WRONLY | O_CREAT | O_EXCL, 0600);

	return file < 0 ? -1 : fs_write_all(file, buf_text(content), content->length);
}

static int copy_if_its_own(int root, struct walk *walk, struct copy *copy)
{
	cleanup_free char *path = xstrdup(walk->path);
	cleanup_buf struct buf content = { 0 };
	bool is_named = replace_id(copy, path, strlen(path));

	/* A lock is the origin's, which may be running. */
	if ((!is_named && !replace_short_id(copy, path)) || str_ends(path, ".lock") || walk_stat(walk) < 0 ||
	    !S_ISREG(walk->st.st_mode))
		return 0;
	if (fs_read_beneath(root, walk->path, COPY_LIMIT - copy->bytes, &content) < 0)
		return errno == ENOENT ? 0 : -1;
	copy->bytes += content.length;
	if (!(content.length && replace_id(copy, content.data, content.length)) && !is_named)
		return 0;
	/* The origin may be in the middle of a line. */
	if (str_ends(path, ".jsonl"))
		while (content.length && content.data[content.length - 1] != '\n')
			content.length--;
	copy->files++;
	return write_new(root, path, &content);
}

/* Any box of the project can write there at any time, so no link is followed. */
static int copy_in(const char *dir, struct copy *copy, struct error *err)
{
	cleanup_close int root = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (root < 0)
		return errno == ENOENT ? 0 : error_sys(err, "cannot read %s", dir);
	cleanup_walk struct walk walk = walk_start(root, "", "", DEEPEST, 0);

	for (size_t seen = 0; walk_next(&walk); seen++) {
		if (seen == MOST_ENTRIES)
			return error_set(err, "%s holds more than %d files", dir, MOST_ENTRIES);
		if (walk_is_dir(&walk))
			walk_enter(&walk);
		else if (copy_if_its_own(root, &walk, copy) < 0)
			return errno == EFBIG ? error_set(err, "it is larger than %d MiB", COPY_LIMIT >> 20)
					      : error_sys(err, "cannot copy %s in %s", walk.path, dir);
	}
	return 0;
}

char *agent_copy_conversation(const struct agent *agent, const char *box_home, const char *project,
			      const char *id, struct error *err)
{
	cleanup_free char *new_id = agent_new_id();
	struct copy copy = { .from = id, .to = new_id };
	struct timespec now;
	uuid_t uuid;

	if (uuid_parse(id, uuid) == 0) {
		strv_each (written, &agent->history) {
			cleanup_free char *dir = agent_history_dir(agent, box_home, project, *written);

			if (copy_in(dir, &copy, err) < 0) {
				error_wrap(err, "cannot copy the conversation");
				return NULL;
			}
		}
	}
	if (copy.files)
		return mem_take(&new_id);
	/* With no history that is shared, it is in the box's home, of which the fork has a copy. */
	if (!agent->fork.count || agent_forked_at(id))
		return xstrdup(id);
	clock_gettime(CLOCK_REALTIME, &now);
	return xformat("%s" FORKED_AT "%lld", id, (long long)now.tv_sec * 1000 + now.tv_nsec / 1000000);
}
