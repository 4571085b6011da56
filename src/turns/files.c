/* The directory of a box's turns: its locks, and the files beside the record. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "box/channel.h"
#include "box/fs.h"
#include "box/json.h"
#include "box/notice.h"
#include "format.h"

enum lock_byte {
	BYTE_RECORD = 0,
	BYTE_CLAIM = 1,
	BYTE_WATCHER = 2,
};

static char *turns_dir(const struct box *box)
{
	return path_join(box->dir, "turns");
}

static int open_lock(const char *dir, int flags)
{
	cleanup_free char *path = path_join(dir, "lock");

	return open(path, flags | O_CLOEXEC, 0600);
}

/* Returns the type that the kernel has left in the request, or -1. */
static int lock(int fd, enum lock_byte byte, int command, short type)
{
	struct flock range = { .l_type = type, .l_start = byte, .l_len = 1 };

	return fd < 0 || TEMP_FAILURE_RETRY(fcntl(fd, command, &range)) < 0 ? -1 : range.l_type;
}

static bool is_claimed(int fd)
{
	return lock(fd, BYTE_CLAIM, F_OFD_GETLK, F_RDLCK) == F_WRLCK;
}

bool turns_exist(const struct box *box)
{
	return fs_exists_in(box->dir, "turns");
}

bool turns_are_busy(const struct box *box)
{
	cleanup_free char *dir = turns_dir(box);
	cleanup_close int fd = open_lock(dir, O_RDONLY);

	return is_claimed(fd);
}

/* Not the directories above it: a box that was destroyed must not come back. */
static int make_dir(const struct box *box, const char *dir)
{
	if (mkdir(dir, 0700) < 0)
		return errno == EEXIST ? 0 : -1;
	cleanup_close int above = open(box->dir, O_PATH | O_DIRECTORY | O_CLOEXEC);

	return fs_sync_path(above, "");
}

char *turns_unsure_path(const struct turns *turns, int64_t number)
{
	return xformat("%s/unsure-%lld", turns->dir, (long long)number);
}

int turns_keep_unsure(const struct turns *turns, const struct queued_message *message, struct error *err)
{
	cleanup_free char *path = turns_unsure_path(turns, message->number);

	return fs_exists(path) ? 0 : fs_save_file(path, message->text, strlen(message->text), 0600, err);
}

void turns_warn_unsure(const struct turns *turns)
{
	cleanup_free char *path = turns_unsure_path(turns, turns->record.unsure);

	if (turns->record.unsure)
		notice_warn("a message may not have reached the agent. It is not sent again, in case it did; "
			    "its text is in %s",
			    path);
}

/* Nobody can tell whether the agent got a message that was on its way, so it is neither sent again nor lost.
 */
static int mend(struct turns *turns, struct error *err)
{
	struct turn_record *record = &turns->record;

	if (record->sending) {
		if (turns_keep_unsure(turns, record->queue, err) < 0)
			return -1;
		record->unsure = record->queue[0].number;
		queue_remove(record, record->unsure);
	}
	record->count += record->in_turn;
	record_end_run(record, record->activity == ACTIVITY_WORKING || record->in_turn, 128 + SIGKILL);
	return 0;
}

int turns_open(const struct box *box, struct turns *turns, struct error *err)
{
	turns->dir = turns_dir(box);
	cleanup_free char *path = path_join(turns->dir, "record");

	if (make_dir(box, turns->dir) == 0)
		turns->lock = open_lock(turns->dir, O_RDWR | O_CREAT);
	if (lock(turns->lock, BYTE_RECORD, F_OFD_SETLKW, F_WRLCK) < 0)
		return error_sys(err, "cannot lock %s/lock", turns->dir);
	turns->busy = is_claimed(turns->lock);
	if (record_load(path, &turns->record, err) < 0)
		return -1;
	return turns->record.running && !turns->busy ? mend(turns, err) : 0;
}

int turns_save(const struct turns *turns, struct error *err)
{
	cleanup_free char *path = path_join(turns->dir, "record");

	return record_store(path, &turns->record, err);
}

void turns_close(struct turns *turns)
{
	fd_close(&turns->lock);
	record_free(&turns->record);
	mem_free_pointer(&turns->dir);
}

int turns_claim(struct turns *turns, struct error *err)
{
	/* What was mended has to be on disk first: under a claim, the old record would pass for a true one.
	 */
	if (turns_save(turns, err) < 0)
		return -1;
	cleanup_close int claim = open_lock(turns->dir, O_RDWR);

	if (lock(claim, BYTE_CLAIM, F_OFD_SETLK, F_WRLCK) < 0)
		return error_sys(err, "cannot lock %s/lock", turns->dir);
	turns->busy = true;
	return fd_take(&claim);
}

void turns_release(int *claim)
{
	lock(*claim, BYTE_CLAIM, F_OFD_SETLK, F_UNLCK);
	fd_close(claim);
}

int turns_attend(const struct box *box)
{
	cleanup_free char *dir = turns_dir(box);
	cleanup_close int fd = open_lock(dir, O_RDONLY);

	return lock(fd, BYTE_WATCHER, F_OFD_SETLK, F_RDLCK) < 0 ? -1 : fd_take(&fd);
}

bool turns_are_unwatched(const struct turns *turns)
{
	return turns->record.running && lock(turns->lock, BYTE_WATCHER, F_OFD_GETLK, F_WRLCK) == F_UNLCK;
}

static char *reply_path(const struct turns *turns, int64_t number)
{
	return xformat("%s/reply-%lld", turns->dir, (long long)number);
}

/* Not synced, as whoever waits for it does not outlive a power cut either. */
void reply_leave(struct turns *turns, const struct reply *reply)
{
	int64_t number = turns->record.awaited;
	struct error err = { 0 };

	if (!number)
		return;
	cleanup_free char *path = reply_path(turns, number);
	cleanup_json json_t *object = json_pack("{s:o, s:i, s:b}", "answer", json_text(reply->answer),
						"status", reply->status, "ignored", reply->ignored);
	cleanup_free char *text = json_dumps(object, 0);

	if (text && fs_write_file(AT_FDCWD, path, text, strlen(text), 0600, &err) < 0)
		notice_error(&err);
	turns->record.awaited = 0;
}

bool reply_take(const struct turns *turns, int64_t number, struct reply *reply)
{
	cleanup_free char *path = reply_path(turns, number);
	cleanup_json json_t *object = json_load_file(path, 0, NULL);

	if (!object)
		return false;
	unlink(path);
	*reply = (struct reply){
		.answer = xstrdup_or_null(json_string_value(json_object_get(object, "answer"))),
		.status = (int)json_integer_value(json_object_get(object, "status")),
		.ignored = json_is_true(json_object_get(object, "ignored")),
	};
	return true;
}

static int open_dir(const struct box *box)
{
	cleanup_free char *dir = turns_dir(box);

	return open(dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

int turns_listen(const struct box *box)
{
	cleanup_close int dir = open_dir(box);

	return channel_listen(dir, "bell");
}

bool turns_ring(const struct box *box)
{
	cleanup_close int dir = open_dir(box), bell = channel_connect(dir, "bell");

	return bell >= 0;
}

size_t turns_hold(const struct box *box)
{
	cleanup_turns struct turns turns = TURNS_INIT;
	struct error err = { 0 };

	if (!turns_are_busy(box))
		return 0;
	bool opened = turns_open(box, &turns, &err) == 0;

	turns.record.held = true;
	if (!opened || turns_save(&turns, &err) < 0)
		notice_error(&err);
	return turns.record.queued - turns.record.sending;
}
