/* The fields of a request and of its result. */
#include <stdarg.h>

#include "operations.h"

const char *call_text(const struct call *call, const char *field)
{
	return json_string_value(json_object_get(call->request, field));
}

bool call_flag(const struct call *call, const char *field)
{
	return json_is_true(json_object_get(call->request, field));
}

int64_t call_number(const struct call *call, const char *field, int64_t fallback)
{
	const json_t *value = json_object_get(call->request, field);

	return json_is_integer(value) ? json_integer_value(value) : fallback;
}

void call_texts(const struct call *call, const char *field, struct strv *list)
{
	const json_t *array = json_object_get(call->request, field);

	for (size_t i = 0; i < json_array_size(array); i++)
		if (json_is_string(json_array_get(array, i)))
			strv_add(list, json_string_value(json_array_get(array, i)));
}

int call_answer(const struct call *call, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	json_object_update_new(call->result, json_vpack_ex(NULL, 0, format, args));
	va_end(args);
	return 0;
}
