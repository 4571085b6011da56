/* The user's git settings, all from one run of git. */
#include <string.h>

#include "box/git.h"

#define LIST_ALL GIT_ARGS("config", "--list", "--includes", "--show-scope", "--show-origin", "-z")
/* With this set, `git config` alone would read another file than the rest of git. */
#define UNSET "GIT_CONFIG"

void git_list_settings_early(const char *dir)
{
	cleanup_strv struct strv env = { 0 };

	strv_add(&env, UNSET);
	git_ask_early(&(struct git_call){ .dir = dir, .args = LIST_ALL, .env = &env });
}

int git_list_settings(const char *dir, const char *file, struct buf *listing, struct error *err)
{
	cleanup_strv struct strv which = { 0 }, env = { 0 };

	if (file)
		strv_addf(&which, "--file=%s", file);
	strv_add(&env, UNSET);
	return git_run(
		&(struct git_call){
			.dir = dir, .args = LIST_ALL, .more_args = &which, .env = &env, .output = listing },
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
