// The lock, and the settings that the first call reads from the environment.
#include "base/setting.h"
#include "sim/cudart/report.h"

#include <stdio.h>
#include <string.h>

#define MOST_HOST_THREADS 1024

_Thread_local HostThread this_thread;
Runtime runtime = {.checks = SIM_CHECKS_DEFAULT};

static GMutex lock;
static bool started, misconfigured;

static bool read_settings(GError **error) {
    guint checks = runtime.checks;
    guint64 capacity = 0, devices = 1, threads = 0;
    bool are_valid = setting_choice("WARPBOOK_SIM_CHECKS", (const char *[]){"bounds", "default", "all", NULL},
                                    &checks, error) &&
                     setting_size("WARPBOOK_SIM_MEMORY", &capacity, error) &&
                     setting_count("WARPBOOK_SIM_DEVICES", 1, SIM_MAX_DEVICES, &devices, error) &&
                     setting_count("WARPBOOK_SIM_THREADS", 1, MOST_HOST_THREADS, &threads, error);
    if (capacity)
        sim_memory_set_capacity(capacity);
    runtime.checks = (SimChecks)checks;
    runtime.device_count = (int)devices;
    runtime.host_threads = (int)threads;
    runtime.launches_block = g_strcmp0(g_getenv("CUDA_LAUNCH_BLOCKING"), "1") == 0;
    return are_valid;
}

static void start(void) {
    g_autoptr(GError) error = NULL;
    started = true;
    misconfigured = !read_settings(&error);
    if (misconfigured)
        fprintf(stderr, "warpbook: %s\n", error->message);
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
