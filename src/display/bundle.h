// MIME bundles, and JSON values that Jansson accepts whatever they are made from.
#pragma once

#include "base/text.h"

#include <jansson.h>

// `html` may be NULL. Bytes that are not UTF-8 become U+FFFD.
json_t *bundle_new(const char *text, const char *html);

// Takes `data`: the figures behind a display, as application/vnd.warpbook+json.
void bundle_set_data(json_t *bundle, json_t *data);

// A number, or one of the strings "nan", "inf" and "-inf".
json_t *json_figure(double value);
