#include "jupyter/utf8.h"

#include <stdbool.h>
#include <string.h>

static const char REPLACEMENT[] = "\xEF\xBF\xBD";

static bool is_unfinished_character(const char *bytes, size_t length) {
    if (length >= (size_t)g_utf8_skip[(guchar)bytes[0]] || length >= 4)
        return false;
    for (size_t i = 1; i < length; i++)
        if (((guchar)bytes[i] & 0xC0) != 0x80)
            return false;
    return true;
}

void utf8_decode(Utf8Decoder *decoder, const char *bytes, size_t length, GString *text) {
    g_autoptr(GString) joined = NULL;
    if (decoder->length > 0) {
        joined = g_string_append_len(g_string_new_len(decoder->unfinished, decoder->length), bytes, length);
        bytes = joined->str;
        length = joined->len;
        decoder->length = 0;
    }
    for (const char *at = bytes, *end = bytes + length; at < end;) {
        const char *stop;
        g_utf8_validate_len(at, end - at, &stop);
        g_string_append_len(text, at, stop - at);
        if (stop == end)
            return;
        if (is_unfinished_character(stop, end - stop)) {
            decoder->length = end - stop;
            memcpy(decoder->unfinished, stop, decoder->length);
            return;
        }
        if (*stop == '\0')
            g_string_append_c(text, '\0');
        else
            g_string_append(text, REPLACEMENT);
        at = stop + 1;
    }
}

void utf8_finish(Utf8Decoder *decoder, GString *text) {
    for (; decoder->length > 0; decoder->length--)
        g_string_append(text, REPLACEMENT);
}
