// The lock, and the settings that the first call reads from the environment.
#include "sim/cudart/report.h"

#include <stdio.h>
#include <string.h>

#define MOST_HOST_THREADS 1024
#define LARGEST_CAPACITY 0x1p40

_Thread_local HostThread this_thread;
Runtime runtime = {.checks = SIM_CHECKS_DEFAULT};

static GMutex lock;
static bool started, misconfigured;

static void refuse_setting(const char *name, const char *wanted) {
    fprintf(stderr, "warpbook: %s is \"%s\", but must be %s.\n", name, g_getenv(name), wanted);
    misconfigured = true;
}

// NULL when it is unset or blank.
static char *setting(const char *name) {
    g_autofree char *text = g_strdup(g_getenv(name));
    return text && *g_strstrip(text) ? g_steal_pointer(&text) : NULL;
}

static int read_count(const char *name, int usual, int most) {
    g_autofree char *text = setting(name);
    g_autofree char *wanted = g_strdup_printf("a number from 1 to %d", most);
    guint64 count = usual;
    if (text && !g_ascii_string_to_unsigned(text, 10, 1, most, &count, NULL))
        refuse_setting(name, wanted);
    return (int)count;
}

static void read_capacity(void) {
    static const char units[] = "KMGT";
    g_autofree char *text = setting("WARPBOOK_SIM_MEMORY");
    if (!text)
        return;
    char *rest;
    double bytes = g_ascii_strtod(text, &rest);
    rest += strspn(rest, " ");
    const char *unit = *rest ? strchr(units, g_ascii_toupper(*rest)) : NULL;
    if (unit) {
        bytes *= (double)(1ULL << 10 * (unit - units + 1));
        rest += 1 + (rest[1] == 'i');
    }
    if ((!*rest || !g_ascii_strcasecmp(rest, "B")) && bytes >= 0x1p20 && bytes <= LARGEST_CAPACITY)
        sim_memory_set_capacity((size_t)bytes);
    else
        refuse_setting("WARPBOOK_SIM_MEMORY", "a size from 1M to 1T, such as 512M or 16G");
}

static void read_checks(void) {
    static const char *const names[] = {"bounds", "default", "all"};
    g_autofree char *text = setting("WARPBOOK_SIM_CHECKS");
    for (SimChecks checks = 0; text && checks < G_N_ELEMENTS(names); checks++)
        if (g_ascii_strcasecmp(text, names[checks]) == 0) {
            runtime.checks = checks;
            return;
        }
    if (text)
        refuse_setting("WARPBOOK_SIM_CHECKS", "bounds, default or all");
}

static void start(void) {
    started = true;
    read_checks();
    read_capacity();
    runtime.launches_block = g_strcmp0(g_getenv("CUDA_LAUNCH_BLOCKING"), "1") == 0;
    runtime.device_count = read_count("WARPBOOK_SIM_DEVICES", 1, SIM_MAX_DEVICES);
    runtime.host_threads = read_count("WARPBOOK_SIM_THREADS", 0, MOST_HOST_THREADS);
    for (int i = 0; i < runtime.device_count; i++)
        device_init(&runtime.devices[i], i);
}

void runtime_lock(void) {
    g_mutex_lock(&lock);
    this_thread.holds_lock = true;
}

void runtime_unlock(void) {
    this_thread.holds_lock = false;
    g_mutex_unlock(&lock);
}

void runtime_wait(GCond *condition) {
    g_cond_wait(condition, &lock);
}

CallScope call_enter(const char *name, const void *caller) {
    if (this_thread.holds_lock)
        return (CallScope){.outermost = false};
    runtime_lock();
    this_thread.call = name;
    this_thread.caller = caller;
    this_thread.per_thread_stream = false;
    if (!started)
        start();
    return (CallScope){.outermost = true};
}

void call_leave(CallScope *scope) {
    if (scope->outermost)
        runtime_unlock();
}

cudaError_t call_check(void) {
    REQUIRE(!misconfigured, cudaErrorInitializationError);
    REQUIRE(!this_thread.in_host_function, cudaErrorNotPermitted);
    return cudaSuccess;
}

void call_use_per_thread_stream(void) {
    this_thread.per_thread_stream = true;
}

int call_unsupported(void) {
    return needs_gpu("The simulator does not have %s.", this_thread.call);
}
