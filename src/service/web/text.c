/* Bytes on their way to the page and back. */
#include <event2/http.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "box/escape.h"
#include "calls.h"

json_t *web_bytes(const char *text, size_t length)
{
	cleanup_buf struct buf safe = { 0 };

	escape_text(&safe, text, length);
	return json_stringn(buf_text(&safe), safe.length);
}

json_t *web_text(const char *text)
{
	return text ? web_bytes(text, strlen(text)) : json_null();
}

json_t *web_texts(const struct strv *list)
{
	json_t *array = json_array();

	strv_each (item, list)
		json_array_append_new(array, web_text(*item));
	return array;
}

json_t *web_name(const char *name)
{
	cleanup_buf struct buf line = { 0 };

	for (const char *at = name; at && *at; at++)
		if (*at == '\n' || *at == '\t')
			buf_puts(&line, *at == '\n' ? "^J" : "^I");
		else
			buf_add(&line, at, 1);
	return web_text(name ? buf_text(&line) : NULL);
}

json_t *web_spell(json_t *value)
{
	cleanup_json json_t *pending = json_pack("[O]", value);

	for (size_t i = 0; i < json_array_size(pending); i++) {
		json_t *one = json_array_get(pending, i), *member;
		cleanup_buf struct buf safe = { 0 };
		const char *key;

		json_array_extend(pending, one);
		json_object_foreach (one, key, member)
			json_array_append(pending, member);
		if (!json_is_string(one))
			continue;
		escape_text(&safe, json_string_value(one), json_string_length(one));
		json_string_set(one, buf_text(&safe));
	}
	return value;
}

char *web_key(const char *bytes)
{
	char *key = evhttp_encode_uri(bytes);

	if (!key)
		abort();
	return key;
}

char *web_unkey(const char *key, struct error *err)
{
	size_t length = 0;
	cleanup_free char *bytes = evhttp_uridecode(key, false, &length);

	if (bytes && length && strlen(bytes) == length)
		return mem_take(&bytes);
	error_usage(err, "'%.100s' is not a key that the server has given", key);
	return NULL;
}

json_t *web_key_json(const char *bytes)
{
	cleanup_free char *key = web_key(bytes);

	return json_string(key);
}

json_t *web_stamp(uint64_t stamp)
{
	return json_sprintf("%016" PRIx64, stamp);
}
