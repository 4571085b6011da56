/* Reads the agents' settings on the host, in their three formats, as JSON. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "box/fs.h"
#include "box/proc.h"
#include "choice.h"

#define SETTINGS_LIMIT (4 << 20)

json_t *settings_walk(json_t *settings, const char *const *keys)
{
	for (; *keys; keys++)
		settings = json_object_get(settings, *keys);
	return settings;
}

const char *settings_nonempty(const json_t *value)
{
	return json_string_length(value) ? json_string_value(value) : NULL;
}

json_t *settings_section(json_t *settings, const char *key)
{
	if (!json_is_object(json_object_get(settings, key)))
		json_object_set_new(settings, key, json_object());
	return json_object_get(settings, key);
}

/* Turns comments and trailing commas into spaces, which leaves the lines' numbers as they are. */
static void blank_extensions(char *at)
{
	for (char *comma = NULL; *at;) {
		const char *end = str_starts(at, "/*") ? strstr(at + 2, "*/") : NULL;

		if (end || str_starts(at, "//")) {
			for (end = end ? end + 2 : strchrnul(at, '\n'); at < end; at++)
				*at = *at == '\n' ? '\n' : ' ';
			continue;
		}
		if (comma && strchr("]}", *at))
			*comma = ' ';
		if (!strchr(" \t\r\n", *at))
			comma = *at == ',' ? at : NULL;
		if (*at++ != '"')
			continue;
		while (*at && *at != '"')
			at += *at == '\\' && at[1] ? 2 : 1;
		at += *at == '"';
	}
}

int settings_parse_json(const char *text, json_t *into, struct error *err)
{
	cleanup_free char *plain = xstrdup(text);
	json_error_t problem;

	blank_extensions(plain);
	if (str_is_blank(plain))
		return 0;
	cleanup_json json_t *value = json_loads(plain, JSON_ALLOW_NUL, &problem);

	/* The library's own words quote the text, which may hold a key. */
	if (!json_is_object(value))
		return error_set(err, "line %d is not part of a JSON object", value ? 1 : problem.line);
	json_object_update_recursive(into, value);
	return 0;
}

int settings_parse_toml(const char *text, json_t *into, struct error *err)
{
	cleanup_free char *program = proc_libexec("box-toml", err);
	cleanup_buf struct buf input = { 0 }, output = { 0 }, errors = { 0 };

	if (!program)
		return -1;
	buf_printf(&input, "%s\n", text);
	int status = proc_run(&(struct proc){ .argv = (const char *const[]){ program, NULL },
					      .input = &input,
					      .output = &output,
					      .errors = &errors },
			      err);

	if (status > 0)
		return error_set(err, "it is not TOML 1.0: %s", buf_text(&errors));
	return status < 0 ? -1 : settings_parse_json(buf_text(&output), into, err);
}

static int parse_dotenv(const char *text, json_t *into, struct error *err)
{
	cleanup_strv struct strv lines = { 0 };

	(void)err;
	strv_split(&lines, text, "\r\n");
	strv_each (line, &lines) {
		const char *at = *line + strspn(*line, " \t");

		if (str_starts(at, "export "))
			at += strlen("export") + strspn(at + strlen("export"), " \t");
		cleanup_free char *name = xstrndup(at, strspn(at, NAME_CHARACTERS));

		at += strlen(name) + strspn(at + strlen(name), " \t");
		if (!*name || (*at != '=' && *at != ':'))
			continue;
		at += 1 + strspn(at + 1, " \t");
		const char *closing = *at && strchr("'\"`", *at) ? strchr(at + 1, *at) : NULL;
		size_t length = closing ? (size_t)(closing - ++at) : strcspn(at, "#");

		while (!closing && length && strchr(" \t", at[length - 1]))
			length--;
		json_object_set_new(into, name, json_stringn(at, length));
	}
	return 0;
}

static int read_file(const char *path, int (*parse)(const char *, json_t *, struct error *), json_t *into,
		     struct error *err)
{
	cleanup_close int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	cleanup_buf struct buf text = { 0 };
	struct stat st;

	/* A virtual environment is often called .env. */
	if (fd < 0 ? fs_is_absent(errno) : fstat(fd, &st) == 0 && !S_ISREG(st.st_mode))
		return 0;
	if (fd < 0 || fs_read_all(fd, SETTINGS_LIMIT, &text) < 0)
		error_sys(err, "cannot read %s", path);
	else if (parse(buf_text(&text) + (str_starts(buf_text(&text), "\xef\xbb\xbf") ? 3 : 0), into, err) <
		 0)
		error_wrap(err, "cannot read %s", path);
	else
		return 0;
	return error_hint(err, "Put that file right, and try again.");
}

int settings_read_json(const char *path, json_t *into, struct error *err)
{
	return read_file(path, settings_parse_json, into, err);
}

int settings_read_toml(const char *path, json_t *into, struct error *err)
{
	return read_file(path, settings_parse_toml, into, err);
}

int settings_read_dotenv(const char *path, json_t *into, struct error *err)
{
	return read_file(path, parse_dotenv, into, err);
}

static char *dotenv_in(const char *dir, const char *own, bool plain_too)
{
	if (fs_exists_in(dir, own))
		return path_join(dir, own);
	return plain_too && fs_exists_in(dir, ".env") ? path_join(dir, ".env") : NULL;
}

char *settings_find_dotenv(const char *start, const char *home, const char *own, bool plain_too)
{
	cleanup_free char *dir = xstrdup(start);

	for (;;) {
		char *found = dotenv_in(dir, own, plain_too || str_equal(dir, home));
		cleanup_free char *below = mem_take(&dir);

		if (found || str_equal(below, "/"))
			return found ? found : dotenv_in(home, own, true);
		dir = path_dir(below);
	}
}
