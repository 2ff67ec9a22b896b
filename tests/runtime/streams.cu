// Streams, events, host functions and graphs.
#include "show.cuh"
#include <thread>

static int *d;
static volatile int *flag;
static cudaStream_t a, b;

static int take() {
    OK(cudaDeviceSynchronize());
    int value = fetch(d);
    OK(cudaMemset(d, 0, 4));
    OK(cudaDeviceSynchronize());
    return value;
}

static void count(void *calls) {
    ++*(int *)calls;
}

static void ordering() {
    cudaEvent_t event;
    OK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    append<<<1, 1, 0, a>>>(d, 1);
    append<<<1, 1>>>(d, 2);
    append<<<1, 1, 0, b>>>(d, 3);
    OK(cudaEventRecord(event, b));
    OK(cudaStreamWaitEvent(a, event));
    append<<<1, 1, 0, a>>>(d, 4);
    OK(cudaStreamSynchronize(a));
    VALUE(take());

    int calls = 0;
    OK(cudaLaunchHostFunc(a, count, &calls));
    OK(cudaStreamAddCallback(
        a, [](cudaStream_t s, cudaError_t e, void *calls) { *(int *)calls += s == a && !e ? 10 : 0; }, &calls,
        0));
    while (cudaStreamQuery(a) == cudaErrorNotReady) {
    }
    VALUE(calls);

    // The host waits on memory alone, with no call into the runtime.
    *flag = 0;
    append<<<1, 1, 0, a>>>((int *)flag, 1);
    while (!*flag) {
    }

    std::thread threads[4];
    int results[4];
    for (int t = 0; t < 4; t++)
        threads[t] = std::thread([t, &results] {
            int *mine;
            OK(cudaMalloc(&mine, 4));
            OK(cudaMemsetAsync(mine, 0, 4, cudaStreamPerThread));
            for (int i = 0; i < 5; i++)
                append<<<1, 1, 0, cudaStreamPerThread>>>(mine, t + 1);
            results[t] = fetch(mine);
            OK(cudaFree(mine));
        });
    for (int t = 0; t < 4; t++) {
        threads[t].join();
        VALUE(results[t]);
    }
}

static void events() {
    cudaEvent_t start, stop, untimed;
    cudaStream_t apart;
    float ms;
    int least, greatest, priority;
    OK(cudaEventCreate(&start));
    OK(cudaEventCreate(&stop));
    OK(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
    SHOW(cudaEventQuery(start));
    SHOW(cudaEventSynchronize(start));
    SHOW(cudaEventElapsedTime(&ms, start, stop));
    SHOW(cudaEventRecord(nullptr));
    SHOW(cudaStreamCreateWithFlags(&apart, 8));
    OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    OK(cudaStreamCreateWithPriority(&apart, cudaStreamNonBlocking, -99));
    OK(cudaStreamGetPriority(apart, &priority));
    VALUE(priority == greatest && greatest < least);

    *flag = 0;
    OK(cudaEventRecord(start, apart));
    hold<<<1, 1, 0, apart>>>(flag);
    OK(cudaEventRecord(stop, apart));
    OK(cudaEventRecord(untimed, apart));
    VALUE(cudaEventQuery(stop));
    VALUE(cudaStreamQuery(apart));
    SHOW(cudaGetLastError());
    VALUE(cudaEventElapsedTime(&ms, start, stop));
    SHOW(cudaGetLastError());
    VALUE(fetch(d));
    *flag = 1;
    while (cudaEventQuery(untimed) == cudaErrorNotReady) {
    }
    SHOW(cudaEventElapsedTime(&ms, start, stop));
    VALUE(ms > 0);
    SHOW(cudaEventElapsedTime(&ms, start, untimed));

    *flag = 0;
    hold<<<1, 1, 0, a>>>(flag);
    VALUE(cudaStreamQuery(0));
    VALUE(cudaStreamQuery(b));
    *flag = 1;
    OK(cudaLaunchHostFunc(
        a, [](void *) { SHOW(cudaMalloc(&d, 4)); }, nullptr));
    OK(cudaStreamSynchronize(0));

    append<<<1, 1, 0, apart>>>(d, 7);
    SHOW(cudaStreamDestroy(apart));
    VALUE(take());
    SHOW(cudaStreamDestroy(0));
    SHOW(cudaEventDestroy(start));
}

static size_t nodes_of(cudaGraph_t graph) {
    size_t n = 0;
    OK(cudaGraphGetNodes(graph, nullptr, &n));
    return n;
}

static cudaGraph_t capture_digits(int first, int second) {
    cudaEvent_t fork, join;
    cudaGraph_t graph;
    OK(cudaEventCreate(&fork));
    OK(cudaEventCreate(&join));
    OK(cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal));
    append<<<1, 1, 0, a>>>(d, first);
    OK(cudaEventRecord(fork, a));
    OK(cudaStreamWaitEvent(b, fork));
    append<<<1, 1, 0, b>>>(d, second);
    OK(cudaEventRecord(join, b));
    OK(cudaStreamWaitEvent(a, join));
    OK(cudaStreamEndCapture(a, &graph));
    return graph;
}

static void capture() {
    cudaGraph_t graph = capture_digits(1, 2);
    cudaGraphExec_t exec;
    cudaGraphExecUpdateResultInfo info;
    cudaStreamCaptureStatus status;
    VALUE(take());
    VALUE(nodes_of(graph));
    OK(cudaGraphInstantiate(&exec, graph, 0));
    OK(cudaGraphDestroy(graph));
    OK(cudaGraphLaunch(exec, a));
    OK(cudaGraphLaunch(exec, b));
    VALUE(take());
    SHOW(cudaGraphExecUpdate(exec, capture_digits(3, 4), &info));
    OK(cudaGraphLaunch(exec, 0));
    VALUE(take());
    OK(cudaGraphCreate(&graph, 0));
    SHOW(cudaGraphExecUpdate(exec, graph, &info));
    VALUE(info.result);

    int *scratch;
    OK(cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal));
    OK(cudaMallocAsync(&scratch, 4, a));
    OK(cudaMemsetAsync(scratch, 0, 4, a));
    append<<<1, 1, 0, a>>>(scratch, 9);
    OK(cudaMemcpyAsync(d, scratch, 4, D2D, a));
    OK(cudaFreeAsync(scratch, a));
    OK(cudaStreamEndCapture(a, &graph));
    VALUE(nodes_of(graph));
    OK(cudaGraphInstantiate(&exec, graph, 0));
    OK(cudaGraphLaunch(exec, a));
    OK(cudaGraphLaunch(exec, a));
    VALUE(take());

    SHOW(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
    SHOW(cudaStreamEndCapture(a, &graph));
    OK(cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal));
    SHOW(cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal));
    SHOW(cudaStreamSynchronize(a));
    OK(cudaStreamIsCapturing(a, &status));
    VALUE(status);
    LAUNCH(append<<<1, 1, 0, a>>>(d, 1));
    SHOW(cudaStreamEndCapture(a, &graph));
    VALUE(graph == nullptr);

#define WHILE_CAPTURING(...)                                                                                 \
    OK(cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal));                                              \
    __VA_ARGS__;                                                                                             \
    SHOW(cudaStreamEndCapture(a, &graph))
    cudaEvent_t fork;
    OK(cudaEventCreate(&fork));
    WHILE_CAPTURING(SHOW(cudaMalloc(&scratch, 4)));
    WHILE_CAPTURING(SHOW(cudaDeviceSynchronize()));
    WHILE_CAPTURING(SHOW(cudaMemcpy(d, &status, 4, H2D)));
    WHILE_CAPTURING(LAUNCH(append<<<1, 1>>>(d, 1)));
    WHILE_CAPTURING(cudaEventRecord(fork, a); SHOW(cudaEventQuery(fork)));
    WHILE_CAPTURING(cudaEventRecord(fork, a); cudaStreamWaitEvent(b, fork); append<<<1, 1, 0, b>>>(d, 1));
    VALUE(take());
}

static void captured_memory_and_events() {
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaEvent_t start, stop, inner;
    int *kept;
    float ms;
    OK(cudaEventCreate(&start));
    OK(cudaEventCreate(&stop));
    OK(cudaEventCreate(&inner));
    OK(cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal));
    OK(cudaEventRecordWithFlags(start, a, cudaEventRecordExternal));
    OK(cudaMallocAsync(&kept, 4, a));
    OK(cudaMemcpyAsync(kept, (int *)flag, 4, H2D, a));
    append<<<1, 1, 0, a>>>(kept, 2);
    OK(cudaEventRecord(inner, a));
    OK(cudaEventRecordWithFlags(stop, a, cudaEventRecordExternal));
    OK(cudaStreamEndCapture(a, &graph));
    VALUE(nodes_of(graph));
    SHOW(cudaEventQuery(inner));
    SHOW(cudaStreamWaitEvent(b, inner));
    OK(cudaGraphInstantiate(&exec, graph, 0));
    for (int digit = 1; digit <= 2; digit++) {
        *flag = digit;
        OK(cudaGraphLaunch(exec, a));
        OK(cudaEventSynchronize(stop));
        SHOW(cudaEventElapsedTime(&ms, start, stop));
        VALUE(fetch(kept));
        SHOW(cudaFree(kept));
    }
    SHOW(cudaEventRecordWithFlags(start, a, cudaEventRecordExternal));
}

static void explicit_nodes() {
    cudaGraph_t graph, clone, parent;
    cudaGraphNode_t fill, kernel, copy, host, twin, child;
    cudaGraphExec_t exec;
    int digit = 5, calls = 0;
    void *arguments[] = {&d, &digit};
    cudaMemsetParams filling = {d, 0, 3, 4, 1, 1};
    cudaKernelNodeParams launch = {(void *)append, 1, 1, 0, arguments};
    cudaHostNodeParams call = {count, &calls};
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddKernelNode(&kernel, graph, nullptr, 0, &launch));
    OK(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &filling));
    SHOW(cudaGraphAddDependencies(graph, &fill, &kernel, nullptr, 1));
    SHOW(cudaGraphAddDependencies(graph, &fill, &kernel, nullptr, 1));
    OK(cudaGraphAddMemcpyNode1D(&copy, graph, &kernel, 1, (int *)flag, d, 4, D2H));
    OK(cudaGraphAddHostNode(&host, graph, &copy, 1, &call));
    size_t edges = 0, roots = 0;
    OK(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges));
    OK(cudaGraphGetRootNodes(graph, nullptr, &roots));
    printf("%zu edges, %zu root\n", edges, roots);

    digit = 6;
    OK(cudaGraphInstantiate(&exec, graph, 0));
    OK(cudaGraphLaunch(exec, a));
    VALUE(take());
    VALUE(*flag);
    OK(cudaGraphExecKernelNodeSetParams(exec, kernel, &launch));
    OK(cudaGraphLaunch(exec, a));
    VALUE(take());
    OK(cudaGraphNodeSetEnabled(exec, kernel, 0));
    OK(cudaGraphLaunch(exec, a));
    VALUE(take());
    SHOW(cudaGraphExecDestroy(exec));

    OK(cudaGraphClone(&clone, graph));
    OK(cudaGraphNodeFindInClone(&twin, kernel, clone));
    OK(cudaGraphKernelNodeGetParams(twin, &launch));
    VALUE(*(int *)launch.kernelParams[1]);
    SHOW(cudaGraphKernelNodeGetParams(fill, &launch));
    launch = {(void *)append, 1, 1, 0, arguments};
    OK(cudaGraphCreate(&parent, 0));
    OK(cudaGraphAddChildGraphNode(&child, parent, nullptr, 0, clone));
    OK(cudaGraphAddKernelNode(&twin, parent, &child, 1, &launch));
    OK(cudaGraphDestroy(clone));
    OK(cudaGraphInstantiate(&exec, parent, 0));
    OK(cudaGraphLaunch(exec, b));
    VALUE(take());
    VALUE(calls);

    launch.blockDim = 2048;
    SHOW(cudaGraphAddKernelNode(&twin, parent, nullptr, 0, &launch));
    SHOW(cudaGraphAddDependencies(graph, &host, &fill, nullptr, 1));
    SHOW(cudaGraphInstantiate(&exec, graph, 0));
    SHOW(cudaGraphDestroyNode(host));
    VALUE(nodes_of(graph));
}

int main() {
    // Lazy loading may wait for the device, which `hold` keeps busy.
    cudaFuncAttributes loaded;
    OK(cudaFuncGetAttributes(&loaded, hold));
    OK(cudaMalloc(&d, 4));
    OK(cudaMemset(d, 0, 4));
    OK(cudaHostAlloc((void **)&flag, 4, cudaHostAllocMapped));
    OK(cudaStreamCreate(&a));
    OK(cudaStreamCreate(&b));
    ordering();
    events();
    capture();
    captured_memory_and_events();
    explicit_nodes();
}
