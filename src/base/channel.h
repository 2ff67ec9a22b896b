// JSON messages over a stream socket, each with at most one file descriptor.
#pragma once

#include <jansson.h>
#include <stdbool.h>

// `descriptor` may be -1. False once the other end is gone.
bool channel_send(int socket, const json_t *message, int descriptor);

// Blocks until a whole message has come; NULL once the other end is gone. `*descriptor` becomes the caller's.
json_t *channel_receive(int socket, int *descriptor);

// Members by their type; a missing one is NULL, 0 or false.
static inline const char *json_get_text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static inline json_int_t json_get_integer(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

static inline double json_get_number(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static inline bool json_get_flag(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}
