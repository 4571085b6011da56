#include "schema.h"

#include <string.h>

#include "box/escape.h"

#define CUT_MARK " [cut]"

static const char *text_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static json_int_t limit_of(const json_t *schema, const char *key, json_int_t fallback)
{
	const json_t *limit = json_object_get(schema, key);

	return limit ? json_integer_value(limit) : fallback;
}

json_t *schema_expand(json_t *schema, const json_t *definitions)
{
	const char *key;
	json_t *member;

	if (!json_is_object(schema))
		return json_incref(schema);
	json_t *copy = json_object();

	json_object_foreach (schema, key, member) {
		if (!str_equal(key, "$ref")) {
			json_object_set_new(copy, key, schema_expand(member, definitions));
			continue;
		}
		json_object_update_new(
			copy,
			schema_expand(json_object_get(definitions, json_string_value(member)), definitions));
	}
	return copy;
}

static int check_text(const json_t *schema, const char *name, const json_t *value, struct error *err)
{
	const json_t *choices = json_object_get(schema, "enum");
	cleanup_strv struct strv words = { 0 };

	if (!json_is_string(value) || !json_string_length(value))
		return error_set(err, "%s takes text that is not empty", name);
	if (strlen(json_string_value(value)) != json_string_length(value))
		return error_set(err, "%s cannot hold a NUL character", name);
	if ((json_int_t)json_string_length(value) > limit_of(schema, "maxLength", INT32_MAX))
		return error_set(err, "%s is longer than %lld bytes", name, limit_of(schema, "maxLength", 0));
	for (size_t i = 0; i < json_array_size(choices); i++)
		strv_add(&words, json_string_value(json_array_get(choices, i)));
	cleanup_free char *all = strv_join(&words, ", ");

	if (choices && !strv_has(&words, json_string_value(value)))
		return error_set(err, "%s takes one of: %s", name, all);
	return 0;
}

static int check_list(const json_t *schema, const char *name, const json_t *value, struct error *err)
{
	json_int_t least = limit_of(schema, "minItems", 0), most = limit_of(schema, "maxItems", 0);
	json_int_t count = (json_int_t)json_array_size(value);

	if (!json_is_array(value) || count < least || count > most)
		return error_set(err, "%s takes a list of %lld to %lld texts", name, least, most);
	for (size_t i = 0; i < json_array_size(value); i++)
		if (check_text(json_object_get(schema, "items"), name, json_array_get(value, i), err) < 0)
			return -1;
	return 0;
}

/* 5.0 is an integer too, and is made one. */
static int check_integer(const json_t *schema, const char *name, json_t *arguments, struct error *err)
{
	json_int_t least = limit_of(schema, "minimum", 0), most = limit_of(schema, "maximum", 0);
	const json_t *value = json_object_get(arguments, name);
	double number = json_number_value(value);

	if (!json_is_number(value) || number < (double)least || number > (double)most ||
	    number != (double)(json_int_t)number)
		return error_set(err, "%s takes a whole number from %lld to %lld", name, least, most);
	return json_object_set_new(arguments, name, json_integer((json_int_t)number));
}

static int check_argument(const json_t *schema, const char *name, json_t *arguments, struct error *err)
{
	const char *type = text_of(schema, "type");
	const json_t *value = json_object_get(arguments, name);

	if (str_equal(type, "boolean"))
		return json_is_boolean(value) ? 0 : error_set(err, "%s takes true or false", name);
	if (str_equal(type, "integer"))
		return check_integer(schema, name, arguments, err);
	return (str_equal(type, "array") ? check_list : check_text)(schema, name, value, err);
}

static int check_known(json_t *properties, json_t *arguments, struct error *err)
{
	cleanup_strv struct strv known = { 0 };
	const char *name;
	json_t *member;

	json_object_foreach (properties, name, member)
		strv_add(&known, name);
	cleanup_free char *all = strv_join(&known, ", ");

	json_object_foreach (arguments, name, member)
		if (!strv_has(&known, name))
			return error_set(err, "this tool has no argument '%.64s'; it takes %s", name,
					 known.count ? all : "none");
	return 0;
}

int schema_check(json_t *schema, json_t *arguments, struct error *err)
{
	json_t *properties = json_object_get(schema, "properties"), *member;
	const json_t *required = json_object_get(schema, "required");
	const char *name;

	if (check_known(properties, arguments, err) < 0)
		return -1;
	json_object_foreach (properties, name, member) {
		if (json_is_null(json_object_get(arguments, name)))
			json_object_del(arguments, name);
		if (!json_object_get(arguments, name))
			json_object_set(arguments, name, json_object_get(member, "default"));
		else if (check_argument(member, name, arguments, err) < 0)
			return -1;
	}
	for (size_t i = 0; i < json_array_size(required); i++) {
		name = json_string_value(json_array_get(required, i));
		if (!json_object_get(arguments, name))
			return error_set(err, "the argument %s is missing", name);
	}
	return 0;
}

static json_t *select_text(const json_t *schema, const json_t *value)
{
	size_t most = (size_t)limit_of(schema, "maxLength", INT32_MAX);
	cleanup_buf struct buf text = { 0 };

	escape_text(&text, json_string_value(value), json_string_length(value));
	if (text.length <= most)
		return json_string(buf_text(&text));
	size_t end = most - strlen(CUT_MARK);
	uint32_t point;

	while (!utf8_decode(text.data + end, text.length - end, &point))
		end--;
	return json_sprintf("%.*s" CUT_MARK, (int)end, text.data);
}

static json_t *select_items(json_t *schema, json_t *value)
{
	size_t most = (size_t)limit_of(schema, "maxItems", INT32_MAX);
	json_t *items = json_array();

	for (size_t i = 0; i < json_array_size(value) && i < most; i++)
		json_array_append_new(
			items, schema_select(json_object_get(schema, "items"), json_array_get(value, i)));
	return items;
}

static json_t *select_properties(json_t *schema, json_t *value)
{
	json_t *object = json_object(), *member;
	const char *name;

	json_object_foreach (json_object_get(schema, "properties"), name, member) {
		json_t *part = str_equal(name, "untrusted") ? value : json_object_get(value, name);

		if (part)
			json_object_set_new(object, name, schema_select(member, part));
	}
	return object;
}

json_t *schema_select(json_t *schema, json_t *value)
{
	if (json_is_string(value))
		return select_text(schema, value);
	if (json_is_array(value))
		return select_items(schema, value);
	return json_is_object(value) ? select_properties(schema, value) : json_incref(value);
}
