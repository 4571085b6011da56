/* Sets and takes back the options that keys.c lists. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "box/config.h"
#include "box/fs.h"
#include "paths.h"

/* An inherited setting that gives way when a later option implies another value. */
static const struct implication {
	const char *cause, *overruled;
} implications[] = {
	{ "strict=true", "home=overlay" }, { "strict=true", "net=public" }, { "strict=true", "net=host" },
	{ "allow=", "net=public" },	   { "allow=", "net=host" },	    { "allow=", "net=off" },
};

bool option_key_is_list(const struct option_key *key)
{
	return key->kind == OPTION_WORDS || key->kind == OPTION_PATHS || key->kind == OPTION_VARIABLES ||
	       key->kind == OPTION_PROGRAMS;
}

bool option_key_is_path(const struct option_key *key, const char *value)
{
	return key->kind == OPTION_PATHS || (key->kind == OPTION_PROGRAMS && strpbrk(value, "/~$"));
}

static void *field_of(struct options *options, const struct option_key *key)
{
	return (char *)options + key->offset;
}

void options_values(const struct options *options, const struct option_key *key, struct strv *values)
{
	const void *field = (const char *)options + key->offset;
	unsigned chosen = 0;

	if (option_key_is_list(key))
		strv_extend(values, field);
	else if (key->kind == OPTION_FLAG)
		chosen = *(const bool *)field;
	else if (key->kind == OPTION_CHOICE)
		memcpy(&chosen, field, sizeof(chosen));
	else if (key->kind == OPTION_LIMIT && *(const uint64_t *)field)
		strv_add_owned(values, limit_format(limit_find(key->name), *(const uint64_t *)field));
	else if (key->kind == OPTION_TEXT && *(char *const *)field)
		strv_add(values, *(char *const *)field);
	for (const struct option_choice *choice = key->choices; choice && choice->word; choice++)
		if (choice->value == chosen)
			strv_add(values, choice->word);
}

/* The setting that starts with `prefix`, or NULL. */
static const char *find_setting(const struct options *options, const char *prefix)
{
	strv_each (setting, &options->settings)
		if (str_starts(*setting, prefix))
			return *setting;
	return NULL;
}

static void imply(struct options *options)
{
	if (!find_setting(options, "net="))
		options->net = options->strict || options->allow.count ? NET_ALLOW : NET_PUBLIC;
	if (!find_setting(options, "home="))
		options->home = options->strict ? HOME_EMPTY : HOME_OVERLAY;
}

static int set_choice(struct options *options, const struct option_key *key, const char *value,
		      struct error *err)
{
	cleanup_strv struct strv words = { 0 };

	for (const struct option_choice *choice = key->choices; choice->word; choice++) {
		if (!str_equal(choice->word, value))
			continue;
		if (key->kind == OPTION_FLAG)
			*(bool *)field_of(options, key) = choice->value;
		else
			memcpy(field_of(options, key), &choice->value, sizeof(choice->value));
		return 0;
	}
	option_key_choices(key, &words);
	cleanup_free char *all = strv_join(&words, "|");

	return error_usage(err, "'%s' is not a value of %s: it takes %s", value, key->name, all);
}

static int store_value(struct options *options, const struct option_key *key, const char *value,
		       struct error *err)
{
	cleanup_free char *prefix = xformat("%s=", key->name);
	cleanup_free char *setting = xformat("%s%s", prefix, value);

	if (option_key_is_list(key)) {
		strv_add_unique(field_of(options, key), value);
	} else {
		const char *earlier = find_setting(options, prefix);

		if (key->kind == OPTION_TEXT) {
			mem_free_pointer(field_of(options, key));
			*(char **)field_of(options, key) = xstrdup(value);
		} else if (key->kind == OPTION_LIMIT) {
			if (limit_parse(limit_find(key->name), value, field_of(options, key), err) < 0)
				return -1;
		} else if (set_choice(options, key, value, err) < 0) {
			return -1;
		}
		if (earlier) {
			strv_remove(&options->inherited, earlier);
			strv_remove(&options->settings, earlier);
		}
	}
	strv_add_unique(&options->settings, setting);
	strv_remove(&options->inherited, setting);
	array_each (rule, implications, COUNT(implications))
		if (str_starts(setting, rule->cause) && strv_remove(&options->inherited, rule->overruled))
			strv_remove(&options->settings, rule->overruled);
	imply(options);
	return 0;
}

static const char *flag_value(const char *value)
{
	static const char *const spellings[][2] = {
		{ "false", "true" }, { "no", "yes" }, { "off", "on" }, { "0", "1" }
	};

	if (!value)
		return "true";
	for (size_t i = 0; i < COUNT(spellings); i++)
		for (int truth = 0; truth < 2; truth++)
			if (strcasecmp(value, spellings[i][truth]) == 0)
				return spellings[0][truth];
	return value;
}

int options_check_variable(const char *variable, struct error *err)
{
	size_t length = strcspn(variable, "=");
	bool valid = length > 0 && !isdigit((unsigned char)*variable);

	for (size_t i = 0; i < length; i++)
		valid = valid && (isalnum((unsigned char)variable[i]) || variable[i] == '_');
	if (valid)
		return 0;
	/* Not the value: it may be a secret. */
	error_usage(err, "'%.*s' is not the name of a variable", (int)length, variable);
	return error_hint(err, "env takes NAME or NAME=VALUE, with letters, digits and _ in NAME.");
}

static int set_variable(struct options *options, const struct option_key *key, const char *variable,
			struct error *err)
{
	const struct strv *list = field_of(options, key);
	size_t length = strcspn(variable, "=");

	if (options_check_variable(variable, err) < 0)
		return -1;
	for (size_t i = list->count; i-- > 0;) {
		cleanup_free char *earlier = xstrdup(list->items[i]);

		if (strcspn(earlier, "=") == length && strncmp(earlier, variable, length) == 0)
			options_unset(options, key->name, earlier);
	}
	return store_value(options, key, variable, err);
}

/* A repository must not widen its own sandbox by making "data" or ".env" a link to somewhere else. */
static int check_relative_path(const char *value, const char *project, struct error *err)
{
	if (!project || !*value || *value == '/' || *value == '~')
		return 0;
	cleanup_free char *joined = path_join(project, value);
	cleanup_free char *written = path_normalize(joined);
	cleanup_free char *real = fs_absolute(joined, err);

	if (!real)
		return -1;
	if (!path_below(written, project) || path_below(real, project))
		return 0;
	error_set(err, "%s is a link that leads out of the project, to %s", value, real);
	return error_hint(err, "If you mean that path, write it in full.");
}

static int set_paths(struct options *options, const struct option_key *key, const char *value,
		     const char *base, struct error *err)
{
	cleanup_strv struct strv meant = { 0 };

	if (paths_spell_out(value, base, &meant, err) < 0)
		return -1;
	strv_each (written, &meant) {
		cleanup_free char *path = paths_resolve(*written, base, err);

		if (!path || (!key->narrows && check_relative_path(*written, base, err) < 0))
			return -1;
		if (key->opposite)
			options_unset(options, key->opposite, path);
		if (store_value(options, key, path, err) < 0)
			return -1;
	}
	return 0;
}

/* A line may have several programs. One that exists is a single path, whatever is in its name. */
static int set_programs(struct options *options, const struct option_key *key, const char *value,
			const char *base, struct error *err)
{
	cleanup_free char *whole = option_key_is_path(key, value) ? paths_resolve(value, base, err) : NULL;
	cleanup_strv struct strv words = { 0 };

	if (whole && fs_exists(whole))
		return set_paths(options, key, value, base, err);
	strv_split(&words, value, " \t\r\n,[]\"'");
	if (!words.count)
		return error_usage(err, "%s needs a value", key->name);
	strv_each (word, &words)
		if (option_key_is_path(key, *word) ? set_paths(options, key, *word, base, err) < 0
						   : store_value(options, key, *word, err) < 0)
			return -1;
	return 0;
}

int options_set(struct options *options, const char *key, const char *value, const char *base,
		struct error *err)
{
	const struct option_key *known = options_find(key);

	if (!known)
		return error_usage(err, "unknown option '%s'", key);
	if (known->kind == OPTION_FLAG)
		value = flag_value(value);
	if (!value || !*value)
		return error_usage(err, "%s needs a value", key);
	if (known->kind == OPTION_VARIABLES)
		return set_variable(options, known, value, err);
	if (known->kind == OPTION_PATHS)
		return set_paths(options, known, value, base, err);
	if (known->kind == OPTION_PROGRAMS)
		return set_programs(options, known, value, base, err);
	if (known->opposite)
		options_unset(options, known->opposite, value);
	return store_value(options, known, value, err);
}

void options_inherit(struct options *options)
{
	strv_free(&options->inherited);
	strv_extend(&options->inherited, &options->settings);
}

void options_unset(struct options *options, const char *key, const char *value)
{
	const struct option_key *known = options_find(key);
	cleanup_free char *setting = xformat("%s=%s", key, value);

	if (!known || !option_key_is_list(known))
		return;
	strv_remove(field_of(options, known), value);
	strv_remove(&options->settings, setting);
}

int options_restore(struct options *options, const char *setting, struct error *err)
{
	size_t length = strcspn(setting, "=");
	cleanup_free char *name = xstrndup(setting, length);
	const struct option_key *key = options_find(name);

	if (!key || !setting[length])
		return error_set(err, "the box has an option that this version does not know: %s", name);
	return store_value(options, key, setting + length + 1, err);
}

static bool is_meant(const char *setting, const struct option_key *key, const char *value)
{
	size_t length = strlen(key->name);

	if (strncmp(setting, key->name, length) != 0 || setting[length] != '=')
		return false;
	const char *own = setting + length + 1;

	return !value || str_equal(own, value) ||
	       (key->kind == OPTION_VARIABLES && str_starts(own, value) && own[strlen(value)] == '=');
}

/* An older box may have stored the very spelling, which then stands for itself. */
static int find_unwanted(struct options *options, const struct option_key *key, const char *value,
			 struct strv *values, struct error *err)
{
	cleanup_strv struct strv meant = { 0 };
	cleanup_free char *literal =
		option_key_is_path(key, value) ? paths_resolve(value, NULL, err) : xstrdup(value);

	if (!literal)
		return -1;
	strv_add(values, literal);
	if (!option_key_is_path(key, value) || strv_has(field_of(options, key), literal))
		return 0;
	if (paths_spell_out(value, NULL, &meant, err) < 0)
		return -1;
	strv_each (written, &meant) {
		char *path = paths_resolve(*written, NULL, err);

		if (!path)
			return -1;
		strv_add_owned(values, path);
	}
	return 0;
}

int options_take_back(struct options *options, const char *setting, struct error *err)
{
	cleanup_free char *name = xstrndup(setting, strcspn(setting, "="));
	cleanup_strv struct strv unwanted = { 0 };
	const char *value = strchr(setting, '=') ? strchr(setting, '=') + 1 : NULL;
	const struct option_key *key = options_find(name);
	cleanup_options struct options rest = { 0 };

	if (!key) {
		cleanup_strv struct strv names = { 0 };

		options_keys(&names);
		error_usage(err, "cannot unset '%s': there is no such option", name);
		error_suggest(err, name, &names);
		return -1;
	}
	if (value && find_unwanted(options, key, value, &unwanted, err) < 0)
		return -1;
	strv_each (old, &options->settings) {
		bool goes = is_meant(*old, key, value);

		strv_each (each, &unwanted)
			goes |= is_meant(*old, key, *each);
		if (!goes && options_restore(&rest, *old, err) < 0)
			return -1;
	}
	if (value && rest.settings.count == options->settings.count) {
		error_set(err, "cannot unset that value of %s: it is not set", name);
		return error_hint(err, "Spell it as 'box status' does. '--unset %s' takes back all values.",
				  name);
	}
	/* To take a host off the list is not to allow all others. */
	if (str_equal(key->name, "allow") && rest.net != options->net &&
	    options_restore(&rest, "net=allow", err) < 0)
		return -1;
	strv_extend(&rest.inherited, &options->inherited);
	options_free(options);
	*options = rest;
	rest = (struct options){ 0 };
	return 0;
}

const struct option_key *option_change_key(const struct option_change *change)
{
	return str_equal(change->name, "unset") && change->value ? options_find_setting(change->value)
								 : options_find(change->name);
}

bool option_changes_have(const struct option_changes *changes, const char *name)
{
	array_each (change, changes->items, changes->count)
		if (str_equal(change->name, name))
			return true;
	return false;
}

static int apply_change(struct options *options, const struct option_change *change, struct error *err)
{
	const struct option_key *key = options_find(change->name);

	if (str_equal(change->name, "unset"))
		return change->value ? options_take_back(options, change->value, err)
				     : error_usage(err, "unset needs a value");
	if (key && key->place == PLACE_CONFIG)
		return error_usage(err, "%s is a key of the config file, and no option", key->name);
	return options_set(options, change->name, change->value, NULL, err);
}

int options_apply(struct options *options, const struct option_changes *changes, struct error *err)
{
	array_each (change, changes->items, changes->count)
		if (apply_change(options, change, err) < 0)
			return -1;
	return 0;
}

int options_copy_sharable(struct options *copy, const struct options *options, struct error *err)
{
	strv_each (setting, &options->settings)
		if (!options_find_setting(*setting)->exclusive && options_restore(copy, *setting, err) < 0)
			return -1;
	return 0;
}

void options_free(struct options *options)
{
	option_keys_each (key)
		if (option_key_is_list(key))
			strv_free(field_of(options, key));
		else if (key->kind == OPTION_TEXT)
			mem_free_pointer(field_of(options, key));
	strv_free(&options->settings);
	strv_free(&options->inherited);
	*options = (struct options){ 0 };
}
