/* podman and docker in a box with --root. */
#include <stdio.h>

#include "box/containers.h"
#include "box/notice.h"

static void print(void *context, const struct notice *notice)
{
	(void)context;
	fprintf(stderr, "box: %s\n", notice->text);
	if (notice->hint && *notice->hint)
		fprintf(stderr, "     %s\n", notice->hint);
}

int main(int argc, char **argv)
{
	struct error err = { 0 };

	notice_listen((struct listener){ .notice = print });
	int status = argc ? containers_main(argv, &err) : STATUS_USAGE;

	if (status >= 0)
		return status;
	notice_error(&err);
	return err.status ? err.status : STATUS_FAILED;
}
