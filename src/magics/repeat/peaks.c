#include "magics/repeat/peaks.h"

#include "compiler/words.h"
#include "magics/repeat/figures.h"

// All its names start with wb_, which keeps the user's macros out and leaves nothing defined.
static const char BENCHMARKS[] =
    "__global__ void wb_stream(float4 *wb_to, const float4 *wb_from, bool wb_writes) {"
    "    size_t wb_at = blockIdx.x * 1024ull + threadIdx.x;"
    "    float4 wb_got[4];"
    "    for (int wb_k = 0; wb_k < 4; wb_k++) wb_got[wb_k] = wb_from[wb_at + 256 * wb_k];"
    "    for (int wb_k = 0; wb_k < 4; wb_k++)"
    "        if (wb_writes || wb_got[wb_k].x + wb_got[wb_k].y + wb_got[wb_k].z + wb_got[wb_k].w == 1)"
    "            wb_to[wb_at + 256 * wb_k] = wb_got[wb_k];"
    "}"
    "__global__ void wb_multiply(float *wb_to, float wb_by) {"
    "    float wb_sums[8], wb_all = 0;"
    "    for (int wb_k = 0; wb_k < 8; wb_k++) wb_sums[wb_k] = threadIdx.x + wb_k;"
    "    for (int wb_round = 0; wb_round < 64; wb_round++)"
    "        _Pragma(\"unroll\") for (int wb_k = 0; wb_k < 512; wb_k++)"
    "            wb_sums[wb_k % 8] = fmaf(wb_sums[wb_k % 8], wb_by, 1.0f);"
    "    for (int wb_k = 0; wb_k < 8; wb_k++) wb_all += wb_sums[wb_k];"
    "    if (wb_all == 1) *wb_to = wb_all;"
    "}"
    "{"
    "    size_t wb_free, wb_total, wb_bytes = size_t(1) << 30;"
    "    cudaMemGetInfo(&wb_free, &wb_total);"
    "    while (wb_bytes > wb_free / 2 && wb_bytes > 1 << 20) wb_bytes /= 2;"
    "    float4 *wb_memory;"
    "    if (cudaMalloc(&wb_memory, wb_bytes))"
    "        warpbook_refuse(\"there is no device memory left to measure the peaks in.\\nFree a buffer.\");"
    "    cudaMemset(wb_memory, 0x3d, wb_bytes);"
    "    cudaEvent_t wb_start, wb_stop;"
    "    cudaEventCreate(&wb_start), cudaEventCreate(&wb_stop);"
    "    auto wb_best_rate = [&](double wb_amount, auto wb_work) {"
    "        float wb_ms, wb_least = 1e30f;"
    "        for (int wb_run = 0; wb_run < 6; wb_run++) {"
    "            wb_work(), cudaEventRecord(wb_start), wb_work(), cudaEventRecord(wb_stop);"
    "            cudaEventSynchronize(wb_stop), cudaEventElapsedTime(&wb_ms, wb_start, wb_stop);"
    "            wb_least = fminf(wb_least, wb_ms);"
    "        }"
    "        return wb_amount / wb_least * 1000;"
    "    };"
    "    unsigned wb_blocks = wb_bytes / sizeof(float4) / 1024;"
    "    warpbook_figure(fmax("
    "        wb_best_rate(wb_bytes, [&] { wb_stream<<<wb_blocks, 256>>>(wb_memory, wb_memory, false); }),"
    "        wb_best_rate(wb_bytes, [&] {"
    "            wb_stream<<<wb_blocks / 2, 256>>>(wb_memory + wb_blocks * 512ull, wb_memory, true);"
    "        })));"
    "    int wb_device, wb_sms;"
    "    cudaGetDevice(&wb_device), cudaDeviceGetAttribute(&wb_sms, cudaDevAttrMultiProcessorCount, "
    "wb_device);"
    "    warpbook_figure(wb_best_rate(2.0 * 64 * 512 * wb_sms * 48 * 256, [&] {"
    "        wb_multiply<<<wb_sms * 48, 256>>>((float *)wb_memory, 0.5f);"
    "    }));"
    "    cudaEventDestroy(wb_start), cudaEventDestroy(wb_stop), cudaFree(wb_memory);"
    "}";

bool peaks_measure(const MagicCall *call, const Continuation *rest, GError **error) {
    Session *session = call->session;
    if (peaks_of(session).bytes_per_s)
        return true;
    Continuation plain = {.session = session, .cell = rest->cell, .offset = rest->offset};
    double rates[2];
    GPtrArray *users_flags = session->flags; // -G would slow the benchmarks
    session->flags = words_new();
    bool has_run = figures_from_code(call, &plain, BENCHMARKS, rates, G_N_ELEMENTS(rates), error);
    g_ptr_array_unref(session->flags);
    session->flags = users_flags;
    if (has_run)
        json_object_update_new(session->device, json_pack("{s:f, s:f}", "peak_bytes_per_s", rates[0],
                                                          "peak_flops_per_s", rates[1]));
    return has_run;
}

Peaks peaks_of(const Session *session) {
    return (Peaks){json_get_number(session->device, "peak_bytes_per_s"),
                   json_get_number(session->device, "peak_flops_per_s")};
}
