/* A file of certificates may hold a private key too. */
#include <fcntl.h>
#include <string.h>

#include "box/fs.h"
#include "box/secret.h"

static const char *const labels[] = { "CERTIFICATE", "TRUSTED CERTIFICATE", "X509 CERTIFICATE" };

static const char *add_block(const char *start, struct buf *out)
{
	array_each (label, labels, COUNT(labels)) {
		cleanup_free char *head = xformat("-----BEGIN %s-----", *label),
				  *tail = xformat("-----END %s-----", *label);
		const char *end = str_starts(start, head) ? strstr(start + strlen(head), "-----") : NULL;

		if (end && str_starts(end, tail)) {
			buf_printf(out, "%.*s%s\n", (int)(end - start), start, tail);
			return end;
		}
	}
	return start + 1;
}

void secret_read_certificates(const char *path, struct buf *out)
{
	cleanup_close int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	cleanup_buf struct buf text = { 0 };

	if (fd < 0 || fs_read_all(fd, SECRET_LARGEST_FILE, &text) < 0)
		return;
	for (const char *at = buf_text(&text); (at = strstr(at, "-----BEGIN "));)
		at = add_block(at, out);
}
