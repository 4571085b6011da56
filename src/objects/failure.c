#include "box/source.h"

int error_git(struct error *err, const char *what)
{
	const git_error *cause = git_error_last();

	return error_set(err, "%s: %s", what, cause && cause->message ? cause->message : "libgit2 failed");
}
