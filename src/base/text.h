#pragma once

#include <jansson.h>

// A string from any bytes; null for NULL.
json_t *json_text(const char *text);
