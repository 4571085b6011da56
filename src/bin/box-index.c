/* Writes the index that a box's git starts from. It is a program of its own for the sake of its hashes. */
#include <stdio.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/monitor.h"

int main(int argc, char **argv)
{
	cleanup_buf struct buf masked = { 0 };
	struct error err = { 0 };
	size_t at = 0;

	if (argc != 8 || fs_read_all(STDIN_FILENO, SIZE_MAX, &masked) < 0) {
		fputs("usage: box-index TO TOKEN ROOT INDEX EXCLUDE BASE DELTA <MASKED\n", stderr);
		return STATUS_USAGE;
	}
	struct first_index request = { argv[1], argv[2], argv[3], argv[4], argv[5], argv[6], argv[7], { 0 } };

	for (const char *path; (path = buf_next_field(&masked, &at));)
		strv_add(&request.masked, path);
	int result = monitor_write_index(&request, &err);

	strv_free(&request.masked);
	if (result == 0)
		return 0;
	fprintf(stderr, "box: %s\n", err.message);
	return err.status ? err.status : STATUS_FAILED;
}
