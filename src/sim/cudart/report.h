// What the simulator tells the learner: see SimReporter in extension.h.
#pragma once

#include "sim/cudart/runtime.h"

#include <jansson.h>

typedef struct {
    const char *call;
    const void *callers[6]; // innermost first; the unused ones are NULL
} CallSite;

// The call in progress. Unless `whole_stack`, only its own caller is filled in.
CallSite call_site(bool whole_stack);

void report_set_reporter(SimReporter reporter);
// Takes the reference. These two need no lock.
void report(json_t *object);
// `fault` is the fault's type, or NULL for work that needs a GPU.
void report_about_kernel(const char *fault, const char *kernel, SimPosition position, const char *message);

// Reports that the call in progress can't be served, and fails it.
cudaError_t needs_gpu(const char *format, ...) G_GNUC_PRINTF(1, 2);

// Keeps a finding for findings_flush(). Those of one type from one place are counted together.
void finding_at(const CallSite *site, const char *type, const char *format, ...) G_GNUC_PRINTF(3, 4);
// Lends those that are kept, each under a key of its own.
json_t *findings_gathered(void);
void findings_flush(void);

// Keeps a finding about the call in progress, and fails it.
#define MISTAKE(type, ...)                                                                                   \
    (finding_at((CallSite[]){call_site(true)}, type, __VA_ARGS__), fail(cudaErrorInvalidValue))

// "`x` (4000 bytes)", or "a device allocation of 4000 bytes".
char *describe_allocation(const SimAllocation *allocation);
