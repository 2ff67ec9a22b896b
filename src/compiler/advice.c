#include "compiler/diagnostics.h"

const char *diagnostic_advice(const Diagnostic *diagnostic, const char *source_line) {
    return NULL;
}
