// The simulator's PTX parser and decoder. No kernel runs.
#include "fuzz.h"
#include "sim/engine.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GError) error = NULL;
    g_autoptr(SimModule) module = sim_module_new((const char *)data, size, &error);
    g_assert_true(!module == !!error);
    for (size_t index = 0; module && index < sim_module_kernel_count(module); index++)
        sim_kernel_info(sim_module_kernel_at(module, index));
    return 0;
}
