/* Judges files by their content. */
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "box/fs.h"
#include "box/gitdir.h"
#include "judge.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define LARGEST_KEY_FILE (1 << 20)
/* Any JSON file could be a service account's, and data in JSON should not cost a snapshot much. */
#define LARGEST_ACCOUNT_FILE (16 << 10)
/* As in git. */
#define DEEPEST_INCLUDE 10

bool secret_has_settings(enum secret_format format)
{
	return format == SECRET_GIT || format == SECRET_JSON || format == SECRET_LINES ||
	       format == SECRET_XML || format == SECRET_SHELL;
}

static bool holds_key(const char *text)
{
	if (text[strspn(text, " \t\r\n")] != '{')
		return strstr(text, "PRIVATE KEY") || strstr(text, "PuTTY-User-Key-File") ||
		       strstr(text, "AGE-SECRET-KEY-");
	return (strstr(text, "\"private_key\"") && strstr(text, "PRIVATE KEY")) ||
	       (strstr(text, "\"authorized_user\"") && strstr(text, "\"refresh_token\""));
}

enum secret_finding clean_file(enum secret_format format, const struct buf *text, struct buf *clean,
			       struct strv *includes)
{
	size_t mark = str_starts(buf_text(text), BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
	const char *body = buf_text(text) + mark;

	if (!secret_has_settings(format)) {
		if (format == SECRET_WHOLE || (format == SECRET_KEY && holds_key(body)))
			return FOUND_ALL;
		buf_add(clean, buf_text(text), text->length);
		return FOUND_NOTHING;
	}
	/* UTF-16, perhaps, in which nothing would be recognised. */
	if (mark + strlen(body) != text->length)
		return FOUND_ALL;
	buf_add(clean, buf_text(text), mark);
	bool understood = format == SECRET_GIT	   ? clean_git(body, clean, includes)
			  : format == SECRET_JSON  ? clean_json(body, clean)
			  : format == SECRET_XML   ? clean_xml(body, clean)
			  : format == SECRET_LINES ? clean_lines(body, clean)
						   : clean_shell(body, clean);

	return !understood ? FOUND_ALL : buf_equal(text, clean) ? FOUND_NOTHING : FOUND_SOME;
}

enum secret_finding secret_clean(enum secret_format format, const struct buf *text, struct buf *clean)
{
	return clean_file(format, text, clean, NULL);
}

const struct secret_file *secret_files_find(const struct secret_files *files, const char *path)
{
	array_each (file, files->items, files->count)
		if (str_equal(file->path, path))
			return file;
	return NULL;
}

static enum secret_finding read_and_clean(const char *path, enum secret_format format, struct buf *clean,
					  struct strv *includes)
{
	if (format == SECRET_WHOLE)
		return FOUND_ALL;
	cleanup_close int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	cleanup_buf struct buf text = { 0 };

	if (fd < 0 || fs_read_all(fd, SECRET_LARGEST_FILE, &text) < 0)
		return format == SECRET_KEY ? FOUND_NOTHING : FOUND_ALL;
	return clean_file(format, &text, clean, includes);
}

static void examine(struct secret_files *files, const char *path, enum secret_format format, int depth);

/* Whatever its condition: the box could meet it, or just read the file. */
static void examine_includes(struct secret_files *files, const char *config, const struct strv *includes,
			     int depth)
{
	cleanup_free char *beside = path_dir(config);

	strv_each (written, includes) {
		struct error ignored;
		cleanup_free char *path =
			**written == '~' ? fs_absolute(*written, &ignored) : path_from(beside, *written);

		if (path && depth < DEEPEST_INCLUDE)
			examine(files, path, SECRET_GIT, depth + 1);
	}
}

static void examine(struct secret_files *files, const char *path, enum secret_format format, int depth)
{
	cleanup_buf struct buf clean = { 0 };
	cleanup_strv struct strv includes = { 0 };
	struct stat st;

	if (stat(path, &st) < 0 || !S_ISREG(st.st_mode) ||
	    (format == SECRET_KEY &&
	     st.st_size > (str_ends(path, ".json") ? LARGEST_ACCOUNT_FILE : LARGEST_KEY_FILE)))
		return;
	enum secret_finding finding = read_and_clean(path, format, &clean, &includes);

	if (format == SECRET_KEY && finding == FOUND_NOTHING)
		return;
	cleanup_free char *real = realpath(path, NULL);

	if (!real || (depth && secret_files_find(files, real)))
		return;
	*array_push(files->items, files->count) = (struct secret_file){
		.path = mem_take(&real),
		.format = format,
		.finding = finding,
		.clean = finding == FOUND_ALL ? NULL : buf_take(&clean),
		.mode = st.st_mode & 0777,
	};
	examine_includes(files, path, &includes, depth);
}

struct secret_file *secret_examine(struct secret_files *files, const char *path, enum secret_format format)
{
	size_t first = files->count;

	examine(files, path, format, 0);
	return files->count > first ? &files->items[first] : NULL;
}

void secret_examine_git_dir(struct secret_files *files, const char *dir)
{
	cleanup_free char *config = path_join(dir, "config"), *own = path_join(dir, "config.worktree");

	secret_examine(files, config, SECRET_GIT);
	secret_examine(files, own, SECRET_GIT);
}

static void examine_matches(struct secret_files *files, const char *pattern, enum secret_format format)
{
	cleanup_free char *dir = path_dir(pattern);
	cleanup_strv struct strv names = { 0 };

	fs_list(AT_FDCWD, dir, &names);
	strv_each (name, &names) {
		cleanup_free char *path = path_join(dir, *name);

		if (fnmatch(path_base(pattern), *name, 0) == 0)
			secret_examine(files, path, format);
	}
}

static void examine_place(struct secret_files *files, const char *path, const struct secret_place *place)
{
	if (strchr(place->path, '*')) {
		examine_matches(files, path, place->format);
		return;
	}
	struct secret_file *file = secret_examine(files, path, place->format);

	if (file)
		file->takes_logins = place->takes_logins;
}

void secret_examine_home(struct secret_files *files, const char *home)
{
	cleanup_strv struct strv top = { 0 };

	/* Most are absent, which these names show without a system call for each. */
	fs_list(AT_FDCWD, home, &top);
	for (const struct secret_place *place = secret_home_places; place->path; place++) {
		if (!secret_has_settings(place->format))
			continue;
		cleanup_free char *first = xstrndup(place->path, strcspn(place->path, "/"));
		cleanup_free char *path = path_join(home, place->path);

		if (!top.count || strv_has_sorted(&top, first))
			examine_place(files, path, place);
	}
}

void secret_examine_host(struct secret_files *files, const char *home)
{
	secret_examine_home(files, home);
	for (const struct secret_move *move = secret_moves; move->variable; move++) {
		if (!getenv(move->variable))
			continue;
		for (const struct secret_place *place = secret_home_places; place->path; place++) {
			cleanup_strv struct strv paths = { 0 };

			if (secret_has_settings(place->format))
				secret_moved_paths(move, place, &paths);
			strv_each (path, &paths)
				examine_place(files, *path, place);
		}
	}
	secret_examine(files, "/etc/gitconfig", SECRET_GIT);
	secret_examine(files, "/etc/pip.conf", SECRET_LINES);
	secret_examine(files, "/etc/npmrc", SECRET_LINES);
}

void secret_examine_in_project(struct secret_files *files, const char *project, const char *path)
{
	enum secret_format format = secret_format_in_project(path);
	cleanup_free char *file = path_join(project, path), *dir = path_dir(file);

	/* A branch can be called "config", too. */
	if (format == SECRET_GIT && gitdir_kind_at(AT_FDCWD, dir) == GITDIR_NONE)
		return;
	if (format != SECRET_UNKNOWN)
		secret_examine(files, file, format);
}

void secret_files_add(struct secret_files *files, const struct secret_file *file)
{
	struct secret_file *copy = array_push(files->items, files->count);

	*copy = *file;
	copy->path = xstrdup(file->path);
	copy->clean = xstrdup_or_null(file->clean);
}

void secret_files_free(struct secret_files *files)
{
	array_each (file, files->items, files->count) {
		free(file->path);
		free(file->clean);
	}
	free(files->items);
	*files = (struct secret_files){ 0 };
}
