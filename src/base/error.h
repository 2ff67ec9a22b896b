// The ways in which a cell fails. Each is a GError code, and its name is the error's `ename`.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    ERROR_COMPILE,
    ERROR_LAUNCH,
    ERROR_DEVICE_FAULT,
    ERROR_HOST_FAULT,
    ERROR_EXIT_STATUS,
    ERROR_CHECK_FAILED,
    ERROR_NOT_ATTEMPTED,
    ERROR_NEEDS_GPU,
    ERROR_USAGE,
    ERROR_INTERRUPT,
    ERROR_KIND_COUNT
} ErrorKind;

#define CELL_ERROR (cell_error_quark())
GQuark cell_error_quark(void);

// Sets `error` and returns false, so that a failure is one `return fail(...)`.
bool fail(GError **error, ErrorKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);

const char *error_kind_name(ErrorKind kind);

// An error of another domain, such as a file that can't be read, is a UsageError.
ErrorKind error_kind(const GError *error);
