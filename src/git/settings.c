/* The user's git settings, all from one run of git. */
#include <string.h>

#include "box/git.h"

int git_list_settings(const char *dir, const char *file, struct buf *listing, struct error *err)
{
	cleanup_strv struct strv which = { 0 }, env = { 0 };

	if (file)
		strv_addf(&which, "--file=%s", file);
	/* With this set, `git config` alone would read another file than the rest of git. */
	strv_add(&env, "GIT_CONFIG");
	return git_run(&(struct git_call){ .dir = dir,
					   .args = GIT_ARGS("config", "--list", "--includes", "--show-scope",
							    "--show-origin", "-z"),
					   .more_args = &which,
					   .env = &env,
					   .output = listing },
		       err);
}

const char *git_setting(const struct buf *listing, const char *key)
{
	const char *value = NULL;
	size_t at = 0, length = strlen(key);

	for (const char *entry; (entry = buf_next_field(listing, &at));)
		if (strncmp(entry, key, length) == 0 && (!entry[length] || entry[length] == '\n'))
			value = entry[length] ? entry + length + 1 : "true";
	return value;
}
