// SPDX-License-Identifier: GPL-2.0-only
/* Short forms of the json-c calls that every report makes. */
#include <json-c/json.h>

#include "cli/cli.h"

static void add(struct json_object *object, const char *key, struct json_object *value)
{
	if (json_object_object_add(must(object), key, must(value)))
		die("out of memory");
}

void json_add_number(struct json_object *object, const char *key, uint64_t value)
{
	add(object, key, json_object_new_uint64(value));
}

void json_add_real(struct json_object *object, const char *key, double value)
{
	char text[32];

	snprintf(text, sizeof(text), "%.3f", value);
	add(object, key, json_object_new_double_s(value, text));
}

void json_add_bool(struct json_object *object, const char *key, bool value)
{
	add(object, key, json_object_new_boolean(value));
}

void json_add_string(struct json_object *object, const char *key, const char *value)
{
	add(object, key, json_object_new_string(value));
}

void json_print(struct json_object *object)
{
	int flags = JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;

	puts(must((void *)json_object_to_json_string_ext(must(object), flags)));
	json_object_put(object);
}
