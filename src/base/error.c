#include "base/error.h"

GQuark cell_error_quark(void) {
    return g_quark_from_static_string("warpbook-cell-error");
}

bool fail(GError **error, ErrorKind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(CELL_ERROR, (int)kind, format, arguments));
    va_end(arguments);
    return false;
}

const char *error_kind_name(ErrorKind kind) {
    static const char *const names[ERROR_KIND_COUNT] = {
        [ERROR_COMPILE] = "CompileError",       [ERROR_LAUNCH] = "LaunchError",
        [ERROR_DEVICE_FAULT] = "DeviceFault",   [ERROR_HOST_FAULT] = "HostFault",
        [ERROR_EXIT_STATUS] = "ExitStatus",     [ERROR_CHECK_FAILED] = "CheckFailed",
        [ERROR_NOT_ATTEMPTED] = "NotAttempted", [ERROR_NEEDS_GPU] = "NeedsGPU",
        [ERROR_USAGE] = "UsageError",           [ERROR_INTERRUPT] = "KeyboardInterrupt",
    };
    return names[kind];
}

ErrorKind error_kind(const GError *error) {
    return error->domain == CELL_ERROR ? (ErrorKind)error->code : ERROR_USAGE;
}
