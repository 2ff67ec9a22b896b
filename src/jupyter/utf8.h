// Makes valid UTF-8 of a stream of bytes that is cut anywhere.
#pragma once

#include <glib.h>

typedef struct {
    char unfinished[4]; // the start of a character, from the end of the last piece
    size_t length;
} Utf8Decoder;

// Appends the text to `text`, with U+FFFD for each byte that belongs to no character. NUL is kept.
void utf8_decode(Utf8Decoder *decoder, const char *bytes, size_t length, GString *text);
// At the end of the stream.
void utf8_finish(Utf8Decoder *decoder, GString *text);
