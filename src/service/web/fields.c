/* The shape of a request. A field of the wrong type must not pass for one that was left out. */
#include <string.h>

#include "calls.h"

static bool is_of_type(const json_t *value, char type)
{
	for (size_t i = 0; type == 'S' && i < json_array_size(value); i++)
		if (!json_is_string(json_array_get(value, i)))
			return false;
	switch (type) {
	case 's':
		return json_is_string(value);
	case 'i':
		return json_is_integer(value);
	case 'b':
		return json_is_boolean(value);
	case 'o':
		return json_is_object(value);
	default:
		return json_is_array(value);
	}
}

int web_check_fields(const json_t *object, const char *fields, struct error *err)
{
	cleanup_strv struct strv specs = { 0 }, names = { 0 };
	const char *given;
	json_t *value;

	if (!json_is_object(object))
		return error_usage(err, "the request, or a part of it, is not a JSON object");
	strv_split(&specs, fields, " ");
	strv_each (spec, &specs) {
		cleanup_free char *name = xstrndup(*spec, strcspn(*spec, "?:"));

		value = json_object_get(object, name);
		if (!value && !strchr(*spec, '?'))
			return error_usage(err, "the request lacks the field '%s'", name);
		if (value && !is_of_type(value, strchr(*spec, ':')[1]))
			return error_usage(err, "the request's field '%s' has the wrong type", name);
		strv_add(&names, name);
	}
	json_object_foreach ((json_t *)object, given, value)
		if (!strv_has(&names, given))
			return error_usage(err, "the request has an unknown field, '%.64s'", given);
	return 0;
}
