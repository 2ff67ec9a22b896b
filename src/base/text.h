// JSON values that Jansson accepts whatever they are made from.
#pragma once

#include <jansson.h>

// A string from any bytes; null for NULL.
json_t *json_text(const char *text);

// A number, or one of the strings "nan", "inf" and "-inf".
json_t *json_figure(double value);
