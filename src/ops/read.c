#include "box/ops/read.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "box/escape.h"
#include "box/fs.h"
#include "box/view.h"
#include "shared.h"

static int list(int dir, const struct read_request *request, struct read_result *result)
{
	cleanup_strv struct strv names = { 0 };
	cleanup_buf struct buf lines = { 0 };

	if (fs_list(dir, ".", &names) < 0)
		return -1;
	strv_each (name, &names) {
		cleanup_free char *shown = escape_name(*name);
		struct stat st;
		bool is_dir = fs_stat_beneath(dir, *name, &st) == 0 && S_ISDIR(st.st_mode);

		buf_printf(&lines, "%s%s\n", shown, is_dir ? "/" : "");
	}
	size_t start = request->offset < lines.length ? request->offset : lines.length;

	result->size = lines.length;
	buf_add(&result->bytes, buf_text(&lines) + start,
		lines.length - start < request->limit ? lines.length - start : request->limit);
	return 0;
}

static int read_part(int fd, const struct read_request *request, struct read_result *result)
{
	ssize_t got = pread(fd, buf_reserve(&result->bytes, request->limit), request->limit,
			    (off_t)request->offset);

	if (got >= 0)
		buf_grew(&result->bytes, (size_t)got);
	return got < 0 ? -1 : 0;
}

static int read_beneath(int root, const char *path, const struct read_request *request,
			struct read_result *result, struct error *err)
{
	cleanup_close int fd = fs_open_beneath(root, path + 1, O_RDONLY | O_NONBLOCK, 0);
	struct stat st;

	if (fd < 0 && errno == ELOOP)
		return error_set(err, "%s is a link or lies behind one, and no link is followed",
				 request->path);
	if (fd < 0 || fstat(fd, &st) < 0)
		return error_sys(err, "cannot read %s", request->path);
	if (!S_ISREG(st.st_mode) && !S_ISDIR(st.st_mode))
		return error_set(err, "%s is neither a file nor a directory", request->path);
	result->size = (uint64_t)st.st_size;
	result->is_directory = S_ISDIR(st.st_mode);
	if ((result->is_directory ? list : read_part)(fd, request, result) < 0)
		return error_sys(err, "cannot read %s", request->path);
	return 0;
}

struct reading {
	int root;
	const char *path;
	const struct read_request *request;
};

/* Hands back the result, and then its bytes. */
static int read_through(void *context, struct buf *out, struct error *err)
{
	const struct reading *reading = context;
	CLEANUP(read_result_free) struct read_result result = { 0 };

	if (read_beneath(reading->root, reading->path, reading->request, &result, err) < 0)
		return -1;
	buf_add(out, &result, sizeof(result));
	buf_add(out, buf_text(&result.bytes), result.bytes.length);
	return 0;
}

int op_read(struct session *session, const struct read_request *request, struct read_result *result,
	    struct error *err)
{
	/* In this order, so that the view is closed under the lock. */
	cleanup_box struct box *box = NULL;
	cleanup_view struct view view = { 0 };

	if (session_lock_box(session, request->box, LOCK_EXCLUSIVE, &box, err) < 0)
		return -1;
	cleanup_free char *joined = path_from(box->project, request->path), *path = path_normalize(joined);

	if (!state_root_around(&box->state, path))
		return error_set(err, "%s is not in the project, %s", request->path, box->project);
	cleanup_buf struct buf answer = { 0 };

	if (view_open(&view, session->store, box, err) < 0 ||
	    view_call(read_through, &(struct reading){ view.root, path, request }, &answer, err) < 0)
		return -1;
	memcpy(result, answer.data, sizeof(*result));
	result->bytes = (struct buf){ 0 };
	buf_add(&result->bytes, answer.data + sizeof(*result), answer.length - sizeof(*result));
	return 0;
}

void read_result_free(struct read_result *result)
{
	buf_free(&result->bytes);
}
