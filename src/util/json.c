#include "box/json.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "box/fs.h"

json_t *json_text(const char *text)
{
	if (!text)
		return json_null();
	cleanup_free char *valid = str_valid_utf8(text);

	return json_string(valid);
}

json_t *json_texts(const struct strv *list)
{
	json_t *array = json_array();

	strv_each (item, list)
		json_array_append_new(array, json_text(*item));
	return array;
}

json_t *json_time(int64_t seconds)
{
	time_t when = seconds;
	struct tm parts;
	char text[32] = "";

	if (gmtime_r(&when, &parts))
		strftime(text, sizeof(text), "%Y-%m-%dT%H:%M:%SZ", &parts);
	return json_string(text);
}

void json_print(json_t *value)
{
	json_dumpf(value, stdout, JSON_ENSURE_ASCII);
	putchar('\n');
	json_decref(value);
}

/* Of several writers that find the log full, only the first still finds it under its name. */
static void rotate(int fd, const char *path)
{
	struct stat ours, named;

	if (fstat(fd, &ours) < 0 || ours.st_size < LOG_LIMIT || flock(fd, LOCK_EX) < 0)
		return;
	cleanup_free char *older = xformat("%s.1", path);

	if (stat(path, &named) == 0 && named.st_ino == ours.st_ino)
		rename(path, older);
}

int log_append(const char *dir, const char *name, json_t *entry)
{
	cleanup_json json_t *stamped = json_pack("{s:o}", "time", json_time(time(NULL)));

	json_object_update_new(stamped, entry);
	cleanup_free char *text = json_dumps(stamped, JSON_ENSURE_ASCII | JSON_COMPACT);
	cleanup_free char *line = xformat("%s\n", text ? text : "{}");
	cleanup_free char *path = path_join(dir, name);
	cleanup_close int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);

	if (fd < 0 || fs_write_all(fd, line, strlen(line)) < 0)
		return -1;
	rotate(fd, path);
	return 0;
}
