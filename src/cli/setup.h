// The commands that copy installed files to where a user wants them. Each reports on stdout what it did.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Jupyter's data folder for this user, and for the python3 on PATH.
char *setup_user_data_dir(void);
char *setup_python_data_dir(GError **error);

// Registers this program as the kernel `warpbook` in one of Jupyter's data folders.
bool setup_install_kernelspec(const char *data_dir, GError **error);

// Never overwrites a file.
bool setup_copy_lessons(const char *target, GError **error);
