// A Jupyter kernel around any Interpreter.
#pragma once

#include "base/frontend.h"

// Serves until a shutdown request, SIGTERM or the parent's end, and then destroys the interpreter. `about` is
// the language's part of kernel_info_reply. It fails only at the start, before making the interpreter.
bool jupyter_serve(const char *connection_file, json_t *about, Interpreter *(*interpreter_new)(void),
                   GError **error);
