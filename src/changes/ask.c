/*
 * Runs git on the box's repository, in confinement. It answers in text, and with commits and blobs that are
 * hashed here: no tree, pack or config of the box's is ever parsed outside a sandbox.
 */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "box/git_env.h"
#include "parts.h"

#define GIT_MEMORY (4ULL << 30)

int history_ask(const struct scan *scan, const char *const *argv, const struct buf *input, size_t limit,
		int *output, struct error *err)
{
	cleanup_strv struct strv env = { 0 };
	cleanup_close int file = open(store_home(scan->store), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);

	if (file < 0)
		return error_sys(err, "cannot write a temporary file in %s", store_home(scan->store));
	strv_addf(&env, "GIT_DIR=%s", scan->root->git_dir);
	strv_addf(&env, "GIT_WORK_TREE=%s", root_path(scan->root));
	strv_split(
		&env,
		"GIT_CONFIG_NOSYSTEM=1 GIT_NO_REPLACE_OBJECTS=1 GIT_NO_LAZY_FETCH=1 GIT_OPTIONAL_LOCKS=0 LC_ALL=C",
		" ");
	git_env_add(&env, "core.fsmonitor", "");
	const struct sandbox_inspection inspection = {
		.argv = argv,
		.input = input,
		.env = env,
		.seconds = LIMIT_GIT_SECONDS,
		.memory = GIT_MEMORY,
		.output_limit = limit,
	};
	int status = sandbox_inspect(&scan->trees, &inspection, file, err);

	if (status < 0 && err->code != ETIMEDOUT && err->code != EFBIG)
		return error_wrap(err, "cannot read the box's git repository");
	if (status > 0)
		error_set(err, "git ended with status %d", status);
	if (status == 0 && lseek(file, 0, SEEK_SET) == 0)
		*output = fd_take(&file);
	return 0;
}
