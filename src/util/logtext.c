/* A box's logs in words. Any member of an entry may be missing or of the wrong type. */
#include <string.h>
#include <time.h>

#include "box/logs.h"

static const char *text_of(const json_t *entry, const char *key)
{
	const char *text = json_string_value(json_object_get(entry, key));

	return text ? text : "";
}

static long long number_of(const json_t *entry, const char *key)
{
	return json_integer_value(json_object_get(entry, key));
}

static void add_local_time(const json_t *entry, struct buf *line)
{
	struct tm parts = { 0 };
	char text[32] = "-";

	if (strptime(text_of(entry, "time"), "%Y-%m-%dT%H:%M:%SZ", &parts) &&
	    localtime_r(&(time_t){ timegm(&parts) }, &parts))
		strftime(text, sizeof(text), "%Y-%m-%d %H:%M:%S", &parts);
	buf_printf(line, "%s  ", text);
}

/* So that nothing in an entry can pass for another entry. */
static void add_on_one_line(struct buf *line, const char *text)
{
	for (; *text; text++)
		if (*text == '\n')
			buf_puts(line, "\\n");
		else
			buf_add(line, text, 1);
}

static void add_words(struct buf *line, const json_t *words, size_t first)
{
	for (size_t i = first; i < json_array_size(words); i++) {
		const char *word = json_string_value(json_array_get(words, i));
		cleanup_free char *quoted = str_shell_quote(word ? word : "");

		buf_puts(line, " ");
		add_on_one_line(line, quoted);
	}
}

void log_describe_event(const json_t *entry, struct buf *line)
{
	const char *event = text_of(entry, "event");

	add_local_time(entry, line);
	buf_printf(line, "%-10s", event);
	if (str_equal(event, "run")) {
		if (*text_of(entry, "agent"))
			buf_printf(line, " [%s]", text_of(entry, "agent"));
		else if (!json_array_size(json_object_get(entry, "command")))
			buf_puts(line, " [shell]");
		add_words(line, json_object_get(entry, "command"), 0);
		if (json_is_true(json_object_get(entry, "detached")))
			buf_puts(line, " (detached)");
	} else if (str_equal(event, "exit")) {
		buf_printf(line, " status %lld", number_of(entry, "status"));
	} else {
		buf_puts(line, " ");
		add_on_one_line(line, text_of(entry, "summary"));
	}
}

void log_describe_connection(const json_t *entry, struct buf *line)
{
	const char *host = *text_of(entry, "host") ? text_of(entry, "host") : "-";
	long long port = number_of(entry, "port");
	cleanup_free char *target =
		port ? xformat(strchr(host, ':') ? "[%s]:%lld" : "%s:%lld", host, port) : xstrdup(host);
	cleanup_free char *sent = str_size(number_of(entry, "sent")),
			  *received = str_size(number_of(entry, "received"));

	add_local_time(entry, line);
	buf_printf(line, "%-8s  %-9s  ", text_of(entry, "verdict"), text_of(entry, "via"));
	if (*text_of(entry, "reason"))
		buf_printf(line, "%-32s  %s", target, text_of(entry, "reason"));
	else if (json_object_get(entry, "sent"))
		buf_printf(line, "%-32s  %s sent, %s received", target, sent, received);
	else
		buf_puts(line, target);
}

char *log_describe_refusal(const char *path, const char *rule)
{
	const char *denied = strchr(rule, '=');
	cleanup_free char *text = denied ? xformat("%s (forbidden by --deny-exec %s)", path, denied + 1)
					 : xformat("%s (not at a path of --allow-exec)", path);
	cleanup_buf struct buf line = { 0 };

	add_on_one_line(&line, text);
	return buf_take(&line);
}

void log_describe_program(const json_t *entry, struct buf *line)
{
	cleanup_free char *program = str_shell_quote(text_of(entry, "program"));

	add_local_time(entry, line);
	buf_printf(line, "%-7lld ", number_of(entry, "pid"));
	if (*text_of(entry, "rule")) {
		cleanup_free char *summary =
			log_describe_refusal(text_of(entry, "path"), text_of(entry, "rule"));

		buf_printf(line, "refused %s: ", summary);
	}
	add_on_one_line(line, program);
	add_words(line, json_object_get(entry, "argv"), 1);
}
