/* Private objects as git's loose files. */
#include "write.h"

#include <errno.h>
#include <fcntl.h>
#include <zlib.h>

#include "box/fs.h"
#include "hash.h"

int get_private(struct objects *objects, const struct oid *id, struct buf *out, struct error *err)
{
	if (!objects_is_private(objects, id))
		return error_set(err, "the object %s is not at hand", oid_text(id).text);
	return objects_get(objects, id, out, err);
}

int add_deflated(struct buf *out, const struct buf *plain, struct error *err)
{
	uLongf length = compressBound(plain->length);

	if (compress2((Bytef *)buf_reserve(out, length), &length, (const Bytef *)buf_text(plain),
		      plain->length, Z_BEST_SPEED) != Z_OK)
		return error_set(err, "cannot compress an object");
	buf_grew(out, length);
	return 0;
}

char *loose_path(const struct oid *id)
{
	const struct id_text hex = oid_text(id);

	return xformat("%.2s/%s", hex.text, hex.text + 2);
}

static int encode(git_object_t type, const struct buf *text, struct buf *out, struct error *err)
{
	cleanup_buf struct buf plain = { 0 };

	object_header(&plain, type, text->length);
	buf_add(&plain, buf_text(text), text->length);
	return add_deflated(out, &plain, err);
}

int loose_write(const struct oid *id, git_object_t type, const struct buf *text, int dir, mode_t mode,
		struct error *err)
{
	cleanup_free char *path = loose_path(id), *fan = path_dir(path);
	cleanup_buf struct buf deflated = { 0 };

	if (mkdirat(dir, fan, mode) < 0 && errno != EEXIST)
		return error_sys(err, "cannot write an object");
	if (fs_stat_beneath(dir, path, &(struct stat){ 0 }) == 0)
		return 0;
	if (encode(type, text, &deflated, err) < 0)
		return -1;
	cleanup_close int file = openat(dir, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode & 0444);

	if (file < 0 || fs_write_all(file, deflated.data, deflated.length) < 0)
		return error_sys(err, "cannot write an object");
	return 0;
}

int objects_write_loose(struct objects *objects, const struct oid *id, int dir, mode_t mode,
			struct error *err)
{
	cleanup_buf struct buf text = { 0 };

	if (get_private(objects, id, &text, err) < 0)
		return -1;
	return loose_write(id, objects_type(objects, id), &text, dir, mode, err);
}

int objects_encode_loose(struct objects *objects, const struct oid *id, struct buf *out, struct error *err)
{
	cleanup_buf struct buf text = { 0 };

	return get_private(objects, id, &text, err) < 0 ? -1
							: encode(objects_type(objects, id), &text, out, err);
}
