/* The user's config file, and the options that it gives a project. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "box/config.h"
#include "box/fs.h"

char *config_dir(struct error *err)
{
	return fs_xdg_dir("XDG_CONFIG_HOME", ".config", err);
}

int config_read(struct config *config, struct error *err)
{
	cleanup_free char *dir = config_dir(err);
	cleanup_buf struct buf text = { 0 };

	if (!dir)
		return -1;
	cleanup_free char *path = path_join(dir, "config");

	if (fs_read_file(AT_FDCWD, path, &text, err) < 0)
		return err->code == ENOENT ? 0 : -1;
	cleanup_free char *name = fs_abbreviate(path);

	if (strlen(buf_text(&text)) != text.length) {
		error_set(err, "%s holds NUL bytes: it may be UTF-16", name);
		return error_hint(err, "Save it as UTF-8.");
	}
	return config_parse(name, buf_text(&text), config, err);
}

int config_blame(const struct config *config, const struct config_entry *entry, struct error *err)
{
	err->status = 0; /* the command line was right */
	return error_wrap(err, "%s:%u", config->file, entry->line);
}

int config_unknown_key(const struct config *config, const struct config_entry *entry,
		       const struct strv *known, struct error *err)
{
	cleanup_free char *all = strv_join(known, ", ");

	error_set(err, "unknown key '%s'", entry->key);
	if (!error_suggest(err, entry->key, known))
		error_hint(err, "The keys of this section are %s.", all);
	return config_blame(config, entry, err);
}

static int apply_value(const struct option_key *key, const struct config_entry *entry, const char *project,
		       struct options *options, struct error *err)
{
	cleanup_free char *value = config_unquote(entry->value);
	cleanup_strv struct strv words = { 0 };

	if (key->kind == OPTION_WORDS)
		strv_split(&words, value, " \t,");
	if (!words.count)
		strv_add(&words, value);
	/* Another project's patterns and variables need to make sense only where that one is worked on. */
	if (!project && option_key_is_path(key, value) && strpbrk(value, "*$"))
		return 0;
	strv_each (word, &words)
		if (options_set(options, entry->key, *word, project ? project : "/", err) < 0)
			return -1;
	return 0;
}

static int apply_entry(const struct config *config, const struct config_entry *entry, const char *project,
		       struct options *options, struct error *err)
{
	const struct option_key *key = options_find(entry->key);

	if (!key) {
		cleanup_strv struct strv known = { 0 };

		options_keys(&known);
		return config_unknown_key(config, entry, &known, err);
	}
	return apply_value(key, entry, project, options, err) < 0 ? config_blame(config, entry, err) : 0;
}

/* Another project's entries are tried too, so that a slip shows at once and not on the day it matters. */
static int apply_project_entry(const struct config *config, const struct config_entry *entry,
			       const char *project, struct options *options, struct error *err)
{
	cleanup_options struct options unused = { 0 };

	if (*entry->subject != '/' && !path_below(entry->subject, "~")) {
		error_set(err, "the path in [project %s] must start with / or ~/", entry->subject);
		return config_blame(config, entry, err);
	}
	cleanup_free char *path = fs_absolute(entry->subject, err);

	if (!path)
		return -1;
	if (str_equal(path, project))
		return apply_entry(config, entry, project, options, err);
	return apply_entry(config, entry, NULL, &unused, err);
}

int config_load(const char *project, struct options *options, struct error *err)
{
	cleanup_config struct config config = { 0 };

	if (config_read(&config, err) < 0)
		return -1;
	array_each (entry, config.entries, config.count)
		if (entry->section == SECTION_BOX && apply_entry(&config, entry, project, options, err) < 0)
			return -1;
	options_inherit(options);
	array_each (entry, config.entries, config.count)
		if (entry->section == SECTION_PROJECT &&
		    apply_project_entry(&config, entry, project, options, err) < 0)
			return -1;
	options_inherit(options);
	return 0;
}

int config_check(int (*check)(const struct options *options, struct error *err), struct error *err)
{
	cleanup_config struct config config = { 0 };

	if (config_read(&config, err) < 0)
		return -1;
	array_each (entry, config.entries, config.count) {
		cleanup_options struct options alone = { 0 };

		if (entry->section == SECTION_AGENT)
			continue;
		if (apply_entry(&config, entry, NULL, &alone, err) < 0)
			return -1;
		if (check(&alone, err) < 0)
			return config_blame(&config, entry, err);
	}
	return 0;
}
