#include "runner/graphs.h"

#include "runner/execution.h"
#include "runner/kernels.h"

typedef struct {
    GHashTable *by_node; // node -> a kernel's handle
    GHashTable *kernels; // the set of those handles, so that a launch does not pay for every node
} Instance;

static GMutex lock;
static GHashTable *instances; // cudaGraphExec_t -> Instance

static void instance_free(gpointer data) {
    g_hash_table_unref(((Instance *)data)->by_node);
    g_hash_table_unref(((Instance *)data)->kernels);
    g_free(data);
}

__attribute__((constructor)) static void make_table(void) {
    instances = g_hash_table_new_full(NULL, NULL, NULL, instance_free);
}

// A library's kernel has no handle, and the runtime refuses to describe it.
static void add_nodes(Instance *instance, cudaGraph_t graph) {
    size_t count = 0;
    cudaGraphGetNodes(graph, NULL, &count);
    g_autofree cudaGraphNode_t *nodes = g_new(cudaGraphNode_t, count);
    if (!count || cudaGraphGetNodes(graph, nodes, &count))
        return;
    for (size_t index = 0; index < count; index++) {
        enum cudaGraphNodeType type;
        struct cudaKernelNodeParams kernel;
        cudaGraph_t child;
        if (cudaGraphNodeGetType(nodes[index], &type))
            continue;
        if (type == cudaGraphNodeTypeGraph && !cudaGraphChildGraphNodeGetGraph(nodes[index], &child))
            add_nodes(instance, child);
        else if (type == cudaGraphNodeTypeKernel &&
                 !REAL(cudaGraphKernelNodeGetParams)(nodes[index], &kernel))
            g_hash_table_insert(instance->by_node, nodes[index], kernel.func);
    }
}

static cudaError_t record(cudaGraphExec_t made, cudaGraph_t graph) {
    Instance instance = {g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    own_calls_begin();
    add_nodes(&instance, graph);
    own_calls_end();
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    g_hash_table_insert(instances, made, g_memdup2(&instance, sizeof instance));
    return cudaSuccess;
}

void graphs_set_kernel(cudaGraphExec_t graph, cudaGraphNode_t node, const void *kernel) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    Instance *instance = g_hash_table_lookup(instances, graph);
    if (!instance || !kernel || g_hash_table_lookup(instance->by_node, node) == kernel)
        return;
    g_hash_table_insert(instance->by_node, node, (gpointer)kernel);
    g_hash_table_remove_all(instance->kernels);
}

static void add_to_set(gpointer node, gpointer kernel, gpointer set) {
    g_hash_table_add(set, kernel);
}

cudaError_t graphs_prepare(cudaGraphExec_t graph, cudaStream_t stream) {
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    Instance *instance = g_hash_table_lookup(instances, graph);
    if (!instance)
        return cudaSuccess;
    if (!g_hash_table_size(instance->kernels))
        g_hash_table_foreach(instance->by_node, add_to_set, instance->kernels);
    GHashTableIter each;
    gpointer kernel;
    for (g_hash_table_iter_init(&each, instance->kernels); g_hash_table_iter_next(&each, &kernel, NULL);)
        TRY(kernel_prepare(kernel, stream, "graph"));
    return cudaSuccess;
}

EXPORTED cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec) {
    g_mutex_lock(&lock);
    g_hash_table_remove(instances, graphExec);
    g_mutex_unlock(&lock);
    return REAL(cudaGraphExecDestroy)(graphExec);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-redundant-declaration,
// bugprone-macro-parentheses)
// clang-format off
#define RECORD(name, parameters, arguments, made) \
    EXPORTED cudaError_t name parameters; \
    cudaError_t name parameters { \
        TRY(REAL(name) arguments); \
        return execution_is_program() ? cudaSuccess : record(made, graph); \
    }
RECORD(cudaGraphInstantiate, (cudaGraphExec_t *out, cudaGraph_t graph, unsigned long long flags), (out, graph, flags), *out)
RECORD(cudaGraphInstantiateWithFlags, (cudaGraphExec_t *out, cudaGraph_t graph, unsigned long long flags), (out, graph, flags), *out)
RECORD(cudaGraphInstantiateWithParams, (cudaGraphExec_t *out, cudaGraph_t graph, cudaGraphInstantiateParams *how), (out, graph, how), *out)
RECORD(cudaGraphInstantiateWithParams_ptsz, (cudaGraphExec_t *out, cudaGraph_t graph, cudaGraphInstantiateParams *how), (out, graph, how), *out)
RECORD(cudaGraphExecUpdate, (cudaGraphExec_t updated, cudaGraph_t graph, cudaGraphExecUpdateResultInfo *result), (updated, graph, result), updated)
// clang-format on
// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-redundant-declaration,
// bugprone-macro-parentheses)
