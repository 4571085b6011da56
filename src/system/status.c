/* Compares and merges dpkg's status files, a paragraph at a time. Nothing here touches the file system. */
#include "status.h"

#include <stdlib.h>
#include <string.h>

/* The first line of a field, or "". */
static char *field_of(const char *paragraph, const char *name)
{
	cleanup_free char *start = xformat("%s: ", name);

	for (const char *line = paragraph; *line; line += *line == '\n') {
		if (str_starts(line, start))
			return xstrndup(line + strlen(start), strcspn(line + strlen(start), "\n"));
		line = strchrnul(line, '\n');
	}
	return xstrdup("");
}

static int compare_packages(const void *a, const void *b)
{
	return strcmp(((const struct package *)a)->key, ((const struct package *)b)->key);
}

void packages_parse(const char *text, struct packages *packages)
{
	while (*(text += strspn(text, "\n"))) {
		size_t length = strcspn(text, "\n");

		while (text[length] && text[length + 1] && text[length + 1] != '\n')
			length += 1 + strcspn(text + length + 1, "\n");
		char *paragraph = xstrndup(text, length);
		cleanup_free char *name = field_of(paragraph, "Package"),
				  *status = field_of(paragraph, "Status");
		cleanup_free char *architecture = field_of(paragraph, "Architecture");
		bool is_gone = str_ends(status, " config-files") || str_ends(status, " not-installed");

		*array_push(packages->items, packages->count) =
			(struct package){ xformat("%s:%s", name, architecture),
					  is_gone ? NULL : field_of(paragraph, "Version"),
					  is_gone || str_ends(status, " installed"), paragraph };
		text += length;
	}
	array_sort(packages->items, packages->count, sizeof(*packages->items), compare_packages);
}

void packages_free(struct packages *packages)
{
	array_each (package, packages->items, packages->count) {
		free(package->key);
		free(package->version);
		free(package->text);
	}
	free(packages->items);
}

static const struct package *find(const struct packages *packages, const char *key)
{
	return array_find(&(struct package){ .key = (char *)key }, packages->items, packages->count,
			  sizeof(*packages->items), compare_packages);
}

static const char *version_of(const struct package *package)
{
	return package ? package->version : NULL;
}

static bool is_same(const struct package *a, const struct package *b)
{
	return str_equal(version_of(a), version_of(b));
}

static char *name_of(const char *key)
{
	return xstrndup(key, strcspn(key, ":"));
}

static void add_keys(const struct packages *packages, struct strv *keys)
{
	array_each (package, packages->items, packages->count)
		strv_add(keys, package->key);
	strv_sort(keys);
}

void packages_differ(const struct packages *before, const struct packages *after,
		     struct package_changes *changes)
{
	cleanup_strv struct strv keys = { 0 };

	add_keys(before, &keys);
	add_keys(after, &keys);
	strv_each (key, &keys) {
		const struct package *old = find(before, *key), *now = find(after, *key);

		if (!is_same(old, now))
			*array_push(changes->items, changes->count) =
				(struct package_change){ name_of(*key), xstrdup_or_null(version_of(old)),
							 xstrdup_or_null(version_of(now)) };
	}
}

void package_changes_free(struct package_changes *changes)
{
	array_each (change, changes->items, changes->count) {
		free(change->name);
		free(change->before);
		free(change->after);
	}
	free(changes->items);
	*changes = (struct package_changes){ 0 };
}

/* Every word in the dependencies of the packages that the box has installed itself. */
static void find_needs(const struct packages *base, const struct packages *box, struct strv *needs)
{
	array_each (package, box->items, box->count) {
		if (!package->version || is_same(package, find(base, package->key)))
			continue;
		cleanup_free char *depends = field_of(package->text, "Depends");
		cleanup_free char *early = field_of(package->text, "Pre-Depends");

		strv_split(needs, depends, " ,|:()");
		strv_split(needs, early, " ,|:()");
	}
	strv_sort(needs);
}

static void put(struct buf *out, const struct package *package)
{
	if (package)
		buf_printf(out, "%s\n\n", package->text);
}

/* A clash keeps its place in the base, and so comes up again until the two sides agree. */
void packages_merge(struct package_merge *merge)
{
	cleanup_packages struct packages base = { 0 }, host = { 0 }, box = { 0 };
	cleanup_strv struct strv keys = { 0 }, needs = { 0 };

	packages_parse(merge->base, &base);
	packages_parse(merge->host, &host);
	packages_parse(merge->box, &box);
	add_keys(&base, &keys);
	add_keys(&host, &keys);
	add_keys(&box, &keys);
	find_needs(&base, &box, &needs);
	strv_each (key, &keys) {
		const struct package *old = find(&base, *key), *hosts = find(&host, *key),
				     *own = find(&box, *key);
		cleanup_free char *name = name_of(*key);

		if (hosts && !hosts->is_settled)
			hosts = old;
		bool differs = !is_same(hosts, old) && !is_same(hosts, own);
		bool clashes = differs &&
			       (!is_same(own, old) || (!version_of(hosts) && strv_has_sorted(&needs, name)));

		if (differs)
			strv_add(clashes ? &merge->clashes : &merge->followed, name);
		put(&merge->merged, differs && !clashes ? hosts : own);
		put(&merge->next_base, clashes ? old : hosts);
	}
}

void package_merge_free(struct package_merge *merge)
{
	buf_free(&merge->merged);
	buf_free(&merge->next_base);
	strv_free(&merge->followed);
	strv_free(&merge->clashes);
}
