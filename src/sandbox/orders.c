#include "orders.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "box/fs.h"
#include "pack.h"

void orders_init(struct orders *orders, enum orders_kind kind)
{
	/* The padding too, which is handed over with the rest. */
	memset(orders, 0, sizeof(*orders));
	orders->settings.version = ORDERS_VERSION;
	orders->settings.kind = kind;
	array_each (fd, orders->settings.fds, ORDERS_FDS)
		*fd = -1;
}

static void pack_programs(struct buf *out, const struct program_orders *programs)
{
	pack_list(out, &programs->denied);
	pack_list(out, &programs->denied_as);
	pack_list(out, &programs->work_dirs);
	pack_list(out, &programs->allowed);
}

static bool unpack_programs(const struct buf *in, size_t *offset, struct program_orders *programs)
{
	return unpack_list(in, offset, &programs->denied) && unpack_list(in, offset, &programs->denied_as) &&
	       unpack_list(in, offset, &programs->work_dirs) && unpack_list(in, offset, &programs->allowed);
}

int orders_pack(const struct orders *orders)
{
	cleanup_buf struct buf out = { 0 }, overlays = { 0 };

	array_each (fd, orders->overlays, orders->overlay_count)
		buf_add(&overlays, fd, sizeof(*fd));
	buf_add(&out, &orders->settings, sizeof(orders->settings));
	pack_bytes(&out, &overlays);
	pack_bytes(&out, &orders->system_devices);
	pack_list(&out, &orders->sockets);
	pack_list(&out, &orders->kept_dirs);
	pack_list(&out, &orders->argv);
	pack_list(&out, &orders->env);
	pack_bytes(&out, &orders->dir);
	pack_programs(&out, &orders->programs);
	return fs_memory_file(out.data, out.length);
}

int orders_unpack(int file, struct orders *orders)
{
	cleanup_buf struct buf in = { 0 }, overlays = { 0 };
	size_t offset = sizeof(orders->settings);

	if (fs_read_all(file, SIZE_MAX, &in) < 0)
		return -1;
	memcpy(&orders->settings, buf_text(&in), in.length < offset ? in.length : offset);
	if (orders->settings.version != ORDERS_VERSION) {
		errno = EPROTONOSUPPORT;
		return -1;
	}
	if (!unpack_bytes(&in, &offset, &overlays) || !unpack_bytes(&in, &offset, &orders->system_devices) ||
	    !unpack_list(&in, &offset, &orders->sockets) || !unpack_list(&in, &offset, &orders->kept_dirs) ||
	    !unpack_list(&in, &offset, &orders->argv) || !unpack_list(&in, &offset, &orders->env) ||
	    !unpack_bytes(&in, &offset, &orders->dir) || !unpack_programs(&in, &offset, &orders->programs)) {
		errno = EPROTO;
		return -1;
	}
	for (size_t at = 0; at + sizeof(int) <= overlays.length; at += sizeof(int))
		memcpy(array_push(orders->overlays, orders->overlay_count), overlays.data + at, sizeof(int));
	return 0;
}

static int keep_open(const int *fds, size_t count, bool keep)
{
	array_each (fd, fds, count)
		if (*fd >= 0 && fcntl(*fd, F_SETFD, keep ? 0 : FD_CLOEXEC) < 0)
			return -1;
	return 0;
}

int orders_keep_open(const struct orders *orders, bool keep)
{
	if (keep_open(orders->settings.fds, ORDERS_FDS, keep) < 0)
		return -1;
	return keep_open(orders->overlays, orders->overlay_count, keep);
}

void orders_free(struct orders *orders)
{
	free(orders->overlays);
	buf_free(&orders->system_devices);
	strv_free(&orders->sockets);
	strv_free(&orders->programs.denied);
	strv_free(&orders->programs.denied_as);
	strv_free(&orders->programs.work_dirs);
	strv_free(&orders->programs.allowed);
	strv_free(&orders->kept_dirs);
	strv_free(&orders->argv);
	strv_free(&orders->env);
	buf_free(&orders->dir);
}
