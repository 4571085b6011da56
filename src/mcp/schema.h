/* As much of JSON Schema as tools.json uses. The schemas that a client is given are the ones that are
 * applied. */
#pragma once

#include "box/error.h"
#include "box/json.h"

/* A copy in which each "$ref" has given way to that one of `definitions`, as not all clients follow them. */
json_t *schema_expand(json_t *schema, const json_t *definitions);
/* Checks a tool's arguments, drops those that are null, and fills in the defaults. */
int schema_check(json_t *schema, json_t *arguments, struct error *err);
/*
 * What `schema` names of `value`, escaped and cut to its limits. The properties of "untrusted" are taken from
 * the object that has it.
 */
json_t *schema_select(json_t *schema, json_t *value);
