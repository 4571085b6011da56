/* Committed versions as a checkout gives them. What a filter stored in the box, only the box's git checks
 * out. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "box/convert.h"
#include "box/git_env.h"
#include "parts.h"

/* A filter starts anew for each, and one question to the box has only so much time. */
#define AT_ONCE 50

/*
 * Its arguments: the largest size, then a filter, an id and a path for each file. It prints the size and the
 * bytes, or "-". The filter holds even if the box's attributes have stopped naming it.
 */
static const char script[] =
	"most=$1; shift\n"
	"while [ $# != 0 ]; do\n"
	"	printf '* filter=%s\\n' \"$1\" >/tmp/attributes\n"
	"	if git -c core.attributesFile=/tmp/attributes cat-file --filters --path=\"$3\" \"$2\" >/tmp/file &&\n"
	"		size=$(wc -c </tmp/file) && [ \"$size\" -le \"$most\" ]; then\n"
	"		echo \"$size\"; cat /tmp/file\n"
	"	else echo -; fi\n"
	"	shift 3\n"
	"done\n";

/* A filter that fails must not pass its input off as the content, which git allows unless it is required. */
static void add_settings(const struct converter *converter, struct strv *argv)
{
	cleanup_strv struct strv env = { 0 };

	git_env_add(&env, "core.fsmonitor", "");
	strv_each (setting, converter_filter_settings(converter)) {
		cleanup_free char *key = xstrndup(*setting, strcspn(*setting, "\n"));
		cleanup_free char *required = xformat("%.*s.required", (int)(strrchr(key, '.') - key), key);
		const char *command = *setting + strlen(key) + 1;

		if (str_equal(key, required))
			continue;
		git_env_add(&env, key, command);
		if (*command && !str_ends(key, ".clean"))
			git_env_add(&env, required, "true");
	}
	strv_extend(argv, &env);
}

static int take_contents(struct scan *scan, FILE *answers, struct commit_entry *const *files, size_t count,
			 struct error *err)
{
	char line[32];

	array_each (file, files, count) {
		cleanup_buf struct buf content = { 0 };
		long long size;

		if (!fgets(line, sizeof(line), answers))
			break;
		line[strcspn(line, "\n")] = '\0';
		if (!str_to_number(line, 0, LIMIT_FILE_SIZE, &size))
			continue;
		if (fread(buf_reserve(&content, (size_t)size), 1, (size_t)size, answers) != (size_t)size)
			break;
		scan->bytes_read += (uint64_t)size;
		if (objects_put(scan->set.objects, GIT_OBJECT_BLOB, content.data, (size_t)size,
				&(*file)->content, err) < 0)
			return -1;
	}
	return 0;
}

/* Returns 1 if the box gave no answer. */
static int fetch_some(struct scan *scan, const struct converter *converter, struct commit_entry *const *files,
		      size_t count, struct error *err)
{
	cleanup_strv struct strv argv = { 0 };
	cleanup_close int output = -1;

	strv_add(&argv, "env");
	add_settings(converter, &argv);
	strv_split(&argv, "sh -c", " ");
	strv_add(&argv, script);
	strv_add(&argv, "sh");
	strv_addf(&argv, "%d", LIMIT_FILE_SIZE);
	array_each (file, files, count) {
		strv_add(&argv, convert_filter_name(converter, (*file)->path));
		strv_add(&argv, oid_text(&(*file)->after.id).text);
		strv_add(&argv, (*file)->path);
	}
	if (history_ask(scan, (const char *const *)argv.items, NULL, LIMIT_GIT_OUTPUT, &output, err) < 0)
		return -1;
	if (output < 0)
		return 1;
	FILE *answers = fdopen(output, "r");

	if (!answers)
		return error_sys(err, "cannot read a temporary file");
	fd_take(&output);
	int result = take_contents(scan, answers, files, count, err);

	fclose(answers);
	return result;
}

static int fetch_era(void *context, struct converter *converter, struct commit_entry *const *entries,
		     size_t count, struct error *err)
{
	struct scan *scan = context;
	cleanup_free struct commit_entry **files = NULL;
	size_t wanted = 0;
	int status = 0;

	array_each (entry, entries, count) {
		(*entry)->filtered = convert_is_filtered(converter, (*entry)->path);
		if ((*entry)->filtered && oid_is_none(&(*entry)->content))
			*array_push(files, wanted) = *entry;
	}
	for (size_t at = 0; status == 0 && at < wanted && scan->bytes_read <= LIMIT_TOTAL_SIZE; at += AT_ONCE)
		status = fetch_some(scan, converter, files + at, MIN(AT_ONCE, wanted - at), err);
	return status < 0 ? -1 : 0;
}

void filtered_fetch(struct scan *scan)
{
	cleanup_converter struct converter *converter = NULL;
	struct error ignored;

	/* A box whose project has gone can still be reviewed, with the blobs as they are. */
	if (converter_open(scan->store, scan->set.objects, root_path(scan->root), true, &converter,
			   &ignored) == 0)
		convert_each_era(converter, &scan->set.history, scan->root->head, false, fetch_era, scan,
				 &ignored);
}

/* The host's filters run only on what the project has. */
static bool host_may_convert(const struct scan *scan, const struct converter *converter,
			     struct source *project, const char *path, const struct version *version)
{
	if (!S_ISREG(version->mode))
		return false;
	return convert_is_filtered(converter, path)
		       ? source_type(project, &version->id) == GIT_OBJECT_BLOB
		       : objects_has(scan->set.objects, &version->id, GIT_OBJECT_BLOB);
}

static int check_out_in_box(struct scan *scan, struct converter *converter,
			    struct tree_change *const *changes, size_t count, struct error *err)
{
	cleanup_free struct commit_entry *entries = xcalloc(count, sizeof(*entries));
	cleanup_free struct commit_entry **pointers = xcalloc(count, sizeof(*pointers));

	for (size_t i = 0; i < count; i++) {
		entries[i] = (struct commit_entry){ .path = changes[i]->path, .after = changes[i]->after };
		pointers[i] = &entries[i];
	}
	if (fetch_era(scan, converter, pointers, count, err) < 0)
		return -1;
	for (size_t i = 0; i < count; i++) {
		if (oid_is_none(&entries[i].content)) {
			error_set(err, "the filter of %s cannot check it out from the box's repository",
				  entries[i].path);
			return error_hint(err, "Switch to that branch in the box, and leave out --ref.");
		}
		changes[i]->after.id = entries[i].content;
	}
	return 0;
}

static int check_out_side(struct scan *scan, struct converter *converter, struct tree_changes *changes,
			  bool after, bool from_box, struct error *err)
{
	cleanup_source struct source *project = objects_new_source(scan->set.objects);
	cleanup_free char *dir = path_join(scan->root->common_dir, "objects");
	cleanup_free struct conversion *on_host = NULL;
	cleanup_free struct tree_change **in_box = NULL;
	cleanup_strv struct strv paths = { 0 };
	size_t host_count = 0, box_count = 0;

	array_each (change, changes->items, changes->count)
		strv_add(&paths, change->path);
	if (convert_prepare(converter, &paths, err) < 0 || source_add_dir(project, dir, err) < 0)
		return -1;
	array_each (change, changes->items, changes->count) {
		struct version *version = after ? &change->after : &change->before;

		if (from_box && S_ISREG(version->mode) && convert_is_filtered(converter, change->path))
			*array_push(in_box, box_count) = change;
		else if (host_may_convert(scan, converter, project, change->path, version))
			*array_push(on_host, host_count) =
				(struct conversion){ .path = change->path, .version = version };
	}
	if (convert_all_to_disk(converter, on_host, host_count, err) < 0)
		return -1;
	return check_out_in_box(scan, converter, in_box, box_count, err);
}

int changes_check_out(struct scan *scan, struct tree_changes *changes, bool from_box, struct error *err)
{
	cleanup_converter struct converter *converter = NULL;
	cleanup_updates struct updates files = { 0 };

	if (!changes->count)
		return 0;
	if (converter_open(scan->store, scan->set.objects, root_path(scan->root), true, &converter, err) <
		    0 ||
	    check_out_side(scan, converter, changes, false, false, err) < 0)
		return -1;
	array_each (change, changes->items, changes->count)
		if (is_attributes_file(change->path) &&
		    (!change->after.mode ||
		     objects_has(scan->set.objects, &change->after.id, GIT_OBJECT_BLOB)))
			updates_add(&files, change->path, &change->after);
	converter_use_attributes(converter, NULL, files.items, files.count);
	return check_out_side(scan, converter, changes, true, from_box, err);
}
