#include "wire.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "box/fs.h"

union fd_space {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(WIRE_MOST_FDS * sizeof(int))];
};

/* Never waits: init must not hang on a client that has stopped reading. */
static int send_message(int socket, struct message *message, const int *fds, size_t fd_count)
{
	size_t length =
		message->kind == SAY_FAILED ? offsetof(struct message, fds) : offsetof(struct message, error);
	struct msghdr packet = { .msg_iov = &(struct iovec){ message, length }, .msg_iovlen = 1 };
	union fd_space space = { 0 };

	if (fd_count) {
		packet.msg_control = &space;
		packet.msg_controllen = CMSG_SPACE(fd_count * sizeof(int));
		space.header.cmsg_len = CMSG_LEN(fd_count * sizeof(int));
		space.header.cmsg_level = SOL_SOCKET;
		space.header.cmsg_type = SCM_RIGHTS;
		memcpy(space.bytes + CMSG_LEN(0), fds, fd_count * sizeof(int));
	}
	return sendmsg(socket, &packet, MSG_NOSIGNAL | MSG_DONTWAIT) < 0 ? -1 : 0;
}

int wire_send(int socket, enum message_kind kind, int value, const int *fds, size_t fd_count)
{
	return send_message(socket, &(struct message){ .kind = kind, .value = value }, fds, fd_count);
}

int wire_say(int socket, enum message_kind kind, int value)
{
	return wire_send(socket, kind, value, NULL, 0);
}

int wire_fail(int socket, const struct error *err)
{
	return send_message(socket, &(struct message){ .kind = SAY_FAILED, .error = *err }, NULL, 0);
}

bool wire_receive(int socket, struct message *message)
{
	union fd_space space = { 0 };
	struct msghdr packet = {
		.msg_iov = &(struct iovec){ message, offsetof(struct message, fds) },
		.msg_iovlen = 1,
		.msg_control = &space,
		.msg_controllen = sizeof(space),
	};
	ssize_t got;

	/* A peer that left with something unread causes one ECONNRESET, ahead of its last words. */
	do
		got = recvmsg(socket, &packet, MSG_CMSG_CLOEXEC);
	while (got < 0 && (errno == EINTR || errno == ECONNRESET));
	message->fd_count = 0;
	if (got > 0 && packet.msg_controllen && space.header.cmsg_type == SCM_RIGHTS) {
		message->fd_count = (space.header.cmsg_len - CMSG_LEN(0)) / sizeof(int);
		memcpy(message->fds, space.bytes + CMSG_LEN(0), message->fd_count * sizeof(int));
	}
	return got > 0;
}

int wire_expect(int socket, struct message *message, const char *what, struct error *err)
{
	if (!wire_receive(socket, message))
		return error_set(err, "the sandbox ended before it could %s", what);
	if (message->kind != SAY_FAILED)
		return 0;
	*err = message->error;
	return -1;
}

int wire_pair(int *ours, int *theirs, struct error *err)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return error_sys(err, "cannot make a pair of sockets");
	*ours = ends[0];
	*theirs = ends[1];
	return 0;
}

void message_close(struct message *message)
{
	for (; message->fd_count; message->fd_count--)
		fd_close(&message->fds[message->fd_count - 1]);
}

void request_add_file(struct request *request, const char *path, const void *data, size_t length,
		      bool only_if_absent)
{
	struct sandbox_file *file = array_push(request->files, request->file_count);

	file->path = xstrdup(path);
	buf_add(&file->content, data, length);
	file->only_if_absent = only_if_absent;
}

static void put_bytes(struct buf *out, const struct buf *bytes)
{
	buf_add(out, &bytes->length, sizeof(bytes->length));
	buf_add(out, buf_text(bytes), bytes->length);
}

static void put_list(struct buf *out, const struct strv *list)
{
	cleanup_buf struct buf fields = { 0 };

	strv_each (item, list)
		buf_put_field(&fields, *item);
	put_bytes(out, &fields);
}

int request_pack(const struct request *request)
{
	cleanup_buf struct buf out = { 0 };

	buf_add(&out, &request->settings, sizeof(request->settings));
	put_list(&out, &request->argv);
	put_list(&out, &request->env);
	put_list(&out, &request->secrets);
	put_bytes(&out, &request->dir);
	put_bytes(&out, &request->filter);
	array_each (file, request->files, request->file_count) {
		buf_printf(&out, "%c", file->only_if_absent ? 'y' : 'n');
		buf_put_field(&out, file->path);
		put_bytes(&out, &file->content);
	}
	return fs_memory_file(out.data, out.length);
}

static bool take_bytes(const struct buf *in, size_t *offset, struct buf *bytes)
{
	size_t length;

	if (*offset + sizeof(length) > in->length)
		return false;
	memcpy(&length, in->data + *offset, sizeof(length));
	*offset += sizeof(length);
	if (length > in->length - *offset)
		return false;
	buf_add(bytes, in->data + *offset, length);
	*offset += length;
	return true;
}

static bool take_list(const struct buf *in, size_t *offset, struct strv *list)
{
	cleanup_buf struct buf fields = { 0 };
	const char *field;

	if (!take_bytes(in, offset, &fields))
		return false;
	for (size_t at = 0; (field = buf_next_field(&fields, &at));)
		strv_add(list, field);
	return true;
}

int request_unpack(int file, struct request *request)
{
	cleanup_buf struct buf in = { 0 };
	size_t offset = sizeof(request->settings);
	const char *field;

	if (lseek(file, 0, SEEK_SET) < 0 || fs_read_all(file, SIZE_MAX, &in) < 0)
		return -1;
	bool whole = take_list(&in, &offset, &request->argv) && take_list(&in, &offset, &request->env) &&
		     take_list(&in, &offset, &request->secrets) && take_bytes(&in, &offset, &request->dir) &&
		     take_bytes(&in, &offset, &request->filter) && request->argv.count;

	while (whole && (field = buf_next_field(&in, &offset))) {
		request_add_file(request, field + (*field != '\0'), "", 0, *field == 'y');
		whole = take_bytes(&in, &offset, &request->files[request->file_count - 1].content);
	}
	if (!whole) {
		errno = EPROTO;
		return -1;
	}
	memcpy(&request->settings, in.data, sizeof(request->settings));
	return 0;
}

void request_free(struct request *request)
{
	array_each (file, request->files, request->file_count) {
		free(file->path);
		buf_free(&file->content);
	}
	free(request->files);
	strv_free(&request->argv);
	strv_free(&request->env);
	strv_free(&request->secrets);
	buf_free(&request->dir);
	buf_free(&request->filter);
	*request = (struct request){ 0 };
}
