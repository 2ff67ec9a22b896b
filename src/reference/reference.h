// Short explanations of the CUDA names that a learner meets, for inspection and completion.
#pragma once

#include <glib.h>
#include <jansson.h>

// A MIME bundle (text/plain and text/markdown) about `name`, or NULL if the name is unknown.
json_t *reference_bundle(const char *name);

// Appends a newly allocated copy of each name that starts with `prefix`.
void reference_complete(const char *prefix, GPtrArray *matches);
