/* Git's core.fsmonitor hook in a box. */
#include <stdio.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/monitor.h"

int main(int argc, char **argv)
{
	cleanup_buf struct buf answer = { 0 };

	if (argc != 3 || !str_equal(argv[1], "2")) {
		fputs("usage: " MONITOR_PROGRAM " 2 TOKEN\n", stderr);
		return STATUS_USAGE;
	}
	monitor_answer(argv[2], &answer);
	return fs_write_all(STDOUT_FILENO, answer.data, answer.length) < 0 ? STATUS_FAILED : 0;
}
