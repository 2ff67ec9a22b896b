#include "runner/allocations.h"

#include "base/allowance.h"
#include "runner/runner.h"

static GMutex counting;
static GHashTable *sizes; // memory -> bytes
static guint64 total_bytes;

__attribute__((constructor)) static void make_table(void) {
    sizes = g_hash_table_new(NULL, NULL);
}

// Code that does not check would only fault on the null pointer, so the cell stops here, with the reason.
static guint64 reserve(const char *function, double wanted) {
    guint64 bytes = (guint64)MIN(wanted, 0x1p62);
    g_mutex_lock(&counting);
    char *refusal = allowance_hold(total_bytes + bytes) ? NULL : allowance_refusal(bytes);
    total_bytes += refusal ? 0 : bytes;
    g_mutex_unlock(&counting);
    if (refusal)
        warpbook_refuse("%s %s", function, refusal);
    return bytes;
}

static void record(const void *memory, guint64 bytes) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&counting);
    if (memory)
        g_hash_table_insert(sizes, (gpointer)memory, GSIZE_TO_POINTER(bytes));
    else
        allowance_hold(total_bytes -= bytes);
}

void allocations_forget(const void *memory) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&counting);
    allowance_hold(total_bytes -= GPOINTER_TO_SIZE(g_hash_table_lookup(sizes, memory)));
    g_hash_table_remove(sizes, memory);
}

void allocations_after_reset(void) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&counting);
    g_hash_table_remove_all(sizes);
    allowance_hold(total_bytes = 0);
}

static double volume(size_t width, size_t height, size_t depth) {
    return (double)width * (double)MAX(height, 1) * (double)MAX(depth, 1);
}

static double texel_bytes(const struct cudaChannelFormatDesc *format) {
    return format ? (format->x + format->y + format->z + format->w) / 8.0 : 0;
}

// With no limit it is a tail call, so the simulator still sees the user's own call.
#define COUNT(name, parameters, arguments, wanted, memory)                                                   \
    cudaError_t name parameters;                                                                             \
    static __attribute__((noinline)) cudaError_t counted_##name parameters {                                 \
        guint64 bytes = reserve(#name, (double)(wanted));                                                    \
        cudaError_t error = REAL(name) arguments;                                                            \
        record(error ? NULL : (memory), bytes);                                                              \
        return error;                                                                                        \
    }                                                                                                        \
    EXPORTED cudaError_t name parameters {                                                                   \
        return (allowance_bytes() && !own_calls_are_open() ? counted_##name : REAL(name)) arguments;         \
    }

#define FORGET(name, parameters, arguments)                                                                  \
    EXPORTED cudaError_t name parameters;                                                                    \
    cudaError_t name parameters {                                                                            \
        allocations_forget(memory);                                                                          \
        return REAL(name) arguments;                                                                         \
    }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-redundant-declaration,
// bugprone-macro-parentheses)
// clang-format off
typedef struct cudaChannelFormatDesc Format;
typedef struct cudaExtent Extent;
COUNT(cudaMalloc, (void **out, size_t n), (out, n), n, *out)
COUNT(cudaMallocManaged, (void **out, size_t n, unsigned flags), (out, n, flags), n, *out)
COUNT(cudaMallocPitch, (void **out, size_t *pitch, size_t w, size_t h), (out, pitch, w, h), volume(w, h, 1), *out)
COUNT(cudaMalloc3D, (struct cudaPitchedPtr *out, Extent e), (out, e), volume(e.width, e.height, e.depth), out->ptr)
COUNT(cudaMallocArray, (cudaArray_t *out, const Format *f, size_t w, size_t h, unsigned flags), (out, f, w, h, flags), texel_bytes(f) * volume(w, h, 1), *out)
COUNT(cudaMalloc3DArray, (cudaArray_t *out, const Format *f, Extent e, unsigned flags), (out, f, e, flags), texel_bytes(f) * volume(e.width, e.height, e.depth), *out)
FORGET(cudaFreeArray, (cudaArray_t memory), (memory))

#define COUNT_IN_STREAM(async) \
    COUNT(cudaMallocAsync##async, (void **out, size_t n, cudaStream_t s), (out, n, s), n, *out) \
    COUNT(cudaMallocFromPoolAsync##async, (void **out, size_t n, cudaMemPool_t pool, cudaStream_t s), (out, n, pool, s), n, *out) \
    FORGET(cudaFreeAsync##async, (void *memory, cudaStream_t s), (memory, s))
COUNT_IN_STREAM()
COUNT_IN_STREAM(_ptsz)
// clang-format on

// Code that sizes its work by the free memory then stays within the limit.
EXPORTED cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
    cudaError_t error = REAL(cudaMemGetInfo)(available, total);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&counting);
    if (!error && available && allowance_bytes())
        *available = MIN(*available, allowance_left());
    return error;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-redundant-declaration,
// bugprone-macro-parentheses)
