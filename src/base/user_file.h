// Writing the user's own files. A file keeps its mode, owner and links, one that the user may not write is
// refused, and a full disk leaves it as it was. An error gives the cause alone: the caller names the file.
#pragma once

#include "base/error.h"

#include <sys/uio.h>

// Whether the path names nothing, or an ordinary file. Opening a pipe would wait for ever.
bool user_file_check_kind(const char *path, GError **error);

// Makes the parts, one after another, the file's content.
bool user_file_write(const char *path, const struct iovec *parts, size_t count, GError **error);
// The same for one part. It also makes the folders that lead to the file.
bool user_file_save(const char *path, const void *bytes, size_t length, GError **error);

// Adds to the end of a file that exists.
bool user_file_append(const char *path, const void *bytes, size_t length, GError **error);
