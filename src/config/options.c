/* The options that say what a box may touch. One table serves flags, config keys and the database. */
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "box/config.h"
#include "box/fs.h"

enum kind {
	FLAG,
	CHOICE,
	TEXT,
	LIST,
	PATHS
};

static const struct key {
	const char *name;
	enum kind kind;
	size_t offset;
	const char *choices; /* in the order of the enum */
} keys[] = {
	{ "agent", TEXT, offsetof(struct options, agent), NULL },
	{ "home", CHOICE, offsetof(struct options, home), "overlay|empty" },
	{ "net", CHOICE, offsetof(struct options, net), "public|allow|off|host" },
	{ "untracked", CHOICE, offsetof(struct options, untracked), "ask|land|hold" },
	{ "strict", FLAG, offsetof(struct options, strict), "false|true" },
	{ "audit", FLAG, offsetof(struct options, audit), "false|true" },
	{ "ro", PATHS, offsetof(struct options, ro), NULL },
	{ "rw", PATHS, offsetof(struct options, rw), NULL },
	{ "hide", PATHS, offsetof(struct options, hide), NULL },
	{ "show", PATHS, offsetof(struct options, show), NULL },
	{ "skip", PATHS, offsetof(struct options, skip), NULL },
	{ "env", LIST, offsetof(struct options, env), NULL },
	{ "allow", LIST, offsetof(struct options, allow), NULL },
	{ "deny", LIST, offsetof(struct options, deny), NULL },
	{ "publish", LIST, offsetof(struct options, publish), NULL },
	{ "host-port", LIST, offsetof(struct options, host_port), NULL },
};

static const struct key *find_key(const char *name)
{
	array_each (key, keys, COUNT(keys))
		if (str_equal(key->name, name))
			return key;
	return NULL;
}

bool options_is_key(const char *key)
{
	return find_key(key) != NULL;
}

static void *field_of(struct options *options, const struct key *key)
{
	return (char *)options + key->offset;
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

static int set_choice(struct options *options, const struct key *key, const char *value, struct error *err)
{
	cleanup_strv struct strv choices = { 0 };

	strv_split(&choices, key->choices, "|");
	for (unsigned i = 0; i < choices.count; i++) {
		if (!str_equal(choices.items[i], value))
			continue;
		if (key->kind == FLAG)
			*(bool *)field_of(options, key) = i;
		else
			memcpy(field_of(options, key), &i, sizeof(i));
		return 0;
	}
	return error_usage(err, "'%s' is not a value of %s: it takes %s", value, key->name, key->choices);
}

static int store_value(struct options *options, const struct key *key, const char *value, struct error *err)
{
	cleanup_free char *prefix = xformat("%s=", key->name);
	cleanup_free char *setting = xformat("%s%s", prefix, value);

	if (key->kind == LIST || key->kind == PATHS) {
		strv_add_unique(field_of(options, key), value);
	} else {
		const char *earlier = find_setting(options, prefix);

		if (key->kind == TEXT) {
			mem_free_pointer(field_of(options, key));
			*(char **)field_of(options, key) = xstrdup(value);
		} else if (set_choice(options, key, value, err) < 0) {
			return -1;
		}
		if (earlier)
			strv_remove(&options->settings, earlier);
	}
	strv_add_unique(&options->settings, setting);
	imply(options);
	return 0;
}

int options_set(struct options *options, const char *key, const char *value, const char *base,
		struct error *err)
{
	const struct key *known = find_key(key);

	if (!known)
		return error_usage(err, "unknown option '%s'", key);
	if (!value && known->kind == FLAG)
		value = "true";
	if (!value || !*value)
		return error_usage(err, "%s needs a value", key);
	if (known->kind != PATHS)
		return store_value(options, known, value, err);
	bool relative = *value != '/' && !path_below(value, "~");
	cleanup_free char *joined = path_join(base && relative ? base : "", value);
	cleanup_free char *path = fs_absolute(joined, err);

	return path ? store_value(options, known, path, err) : -1;
}

void options_unset(struct options *options, const char *key, const char *value)
{
	const struct key *known = find_key(key);
	cleanup_free char *setting = xformat("%s=%s", key, value);

	if (!known || (known->kind != LIST && known->kind != PATHS))
		return;
	strv_remove(field_of(options, known), value);
	strv_remove(&options->settings, setting);
}

int options_restore(struct options *options, const char *setting, struct error *err)
{
	size_t length = strcspn(setting, "=");
	cleanup_free char *name = xstrndup(setting, length);
	const struct key *key = find_key(name);

	if (!key || !setting[length])
		return error_set(err, "the box has an option that this version does not know: %s", name);
	return store_value(options, key, setting + length + 1, err);
}

const char *options_net_name(enum net_mode mode)
{
	static const char *const names[] = { "public", "allow", "off", "host" };

	return names[mode];
}

void options_free(struct options *options)
{
	array_each (key, keys, COUNT(keys))
		if (key->kind == LIST || key->kind == PATHS)
			strv_free(field_of(options, key));
	strv_free(&options->settings);
	free(options->agent);
	*options = (struct options){ 0 };
}
