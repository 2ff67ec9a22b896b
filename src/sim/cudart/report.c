#include "sim/cudart/report.h"

#include "base/text.h"

#include <execinfo.h>
#include <stdio.h>

#define FRAMES_SEARCHED 24

static _Atomic SimReporter reporter;
static json_t *findings; // an object, which keeps its order

CallSite call_site(bool whole_stack) {
    CallSite site = {this_thread.call, {this_thread.caller}};
    void *frames[FRAMES_SEARCHED];
    int count = whole_stack ? backtrace(frames, FRAMES_SEARCHED) : 0, first = 0;
    while (first < count && frames[first] != this_thread.caller)
        first++;
    for (int i = 0; first + i < count && i < (int)G_N_ELEMENTS(site.callers); i++)
        site.callers[i] = frames[first + i];
    return site;
}

void report_set_reporter(SimReporter wanted) {
    reporter = wanted;
}

static const char *text_of(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static void write_to_stderr(const json_t *object) {
    const char *message = text_of(object, "message"), *file = text_of(object, "file");
    json_int_t lost = json_integer_value(json_object_get(object, "lines"));
    if (lost)
        fprintf(stderr,
                "warpbook: device printf lost its oldest %lld lines; raise cudaLimitPrintfFifoSize.\n",
                (long long)lost);
    else if (message && file)
        fprintf(stderr, "warpbook: %s:%d: %s\n", file,
                (int)json_integer_value(json_object_get(object, "line")), message);
    else if (message)
        fprintf(stderr, "warpbook: %s\n", message);
}

void report(json_t *object) {
    json_auto_t *owned = object;
    SimReporter current = reporter;
    if (!current) {
        write_to_stderr(owned);
        return;
    }
    g_autofree char *text = json_dumps(owned, JSON_COMPACT);
    current(text);
}

void report_about_kernel(const char *fault, const char *kernel, SimPosition position, const char *message) {
    json_t *object = json_pack("{ss ss* so}", "report", fault ? "fault" : "needs_gpu", "type", fault,
                               "message", json_text(message));
    if (kernel)
        json_object_set_new(object, "kernel", json_text(kernel));
    if (position.file) {
        json_object_set_new(object, "file", json_text(position.file));
        json_object_set_new(object, "line", json_integer(position.line));
    }
    report(object);
}

static json_t *about_call(const char *what, const CallSite *site, const char *format, va_list arguments) {
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    json_t *callers = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(site->callers) && site->callers[i]; i++)
        json_array_append_new(callers, json_sprintf("%p", site->callers[i]));
    return json_pack("{ss so ss sO* so}", "report", what, "message", json_text(message), "call", site->call,
                     "caller", json_array_get(callers, 0), "callers", callers);
}

cudaError_t needs_gpu(const char *format, ...) {
    CallSite site = call_site(true);
    va_list arguments;
    va_start(arguments, format);
    report(about_call("needs_gpu", &site, format, arguments));
    va_end(arguments);
    return fail(cudaErrorNotSupported);
}

json_t *findings_gathered(void) {
    return findings ? findings : (findings = json_object());
}

void finding_at(const CallSite *site, const char *type, const char *format, ...) {
    if (runtime.checks == SIM_CHECKS_BOUNDS)
        return;
    // The innermost caller may be one of the toolkit's inline wrappers, which many lines share.
    g_autofree char *key = g_strdup_printf("%s %p %p", type, site->callers[0], site->callers[1]);
    json_t *known = json_object_get(findings_gathered(), key);
    if (known) {
        json_t *count = json_object_get(known, "count");
        json_integer_set(count, json_integer_value(count) + 1);
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    json_t *finding = about_call("finding", site, format, arguments);
    va_end(arguments);
    json_object_set_new(finding, "type", json_string(type));
    json_object_set_new(finding, "count", json_integer(1));
    json_object_set_new(findings, key, finding);
}

void findings_flush(void) {
    json_auto_t *gathered = g_steal_pointer(&findings);
    for (void *at = json_object_iter(gathered); at; at = json_object_iter_next(gathered, at))
        report(json_incref(json_object_iter_value(at)));
}

// A program that runs by itself has nobody to ask for its findings.
__attribute__((destructor)) static void flush_at_exit(void) {
    if (reporter || !json_object_size(findings))
        return;
    LOCKED();
    findings_flush();
}

char *describe_allocation(const SimAllocation *allocation) {
    static const char *const kinds[] = {
        [SIM_MEMORY_DEVICE] = "a device allocation",       [SIM_MEMORY_VARIABLE] = "a __device__ variable",
        [SIM_MEMORY_CONSTANT] = "a __constant__ variable", [SIM_MEMORY_HEAP] = "the device's heap",
        [SIM_MEMORY_MANAGED] = "a managed allocation",     [SIM_MEMORY_PINNED] = "a pinned allocation",
        [SIM_MEMORY_REGISTERED] = "a registered range",
    };
    if (allocation->name && !g_str_has_prefix(allocation->name, "_Z"))
        return g_strdup_printf("`%s` (%zu bytes)", allocation->name, allocation->bytes);
    return g_strdup_printf("%s of %zu bytes", kinds[allocation->kind], allocation->bytes);
}
