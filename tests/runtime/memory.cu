// Allocation, copies, fills, symbols, arrays, textures and pools, used rightly and wrongly.
#include "show.cuh"

__device__ int counters[4] = {1, 2, 3, 4};
__constant__ float weights[2];

__global__ void weigh(float *out) {
    *out = weights[0] * counters[0] + weights[1] * counters[3];
}

__global__ void sample(cudaTextureObject_t linear, cudaTextureObject_t image, cudaTextureObject_t volume,
                       float *out) {
    out[0] = tex1Dfetch<float>(linear, 5);
    out[1] = tex2D<float>(image, 2.5f, 1.5f);
    out[2] = tex3D<float>(volume, 1.5f, 0.5f, 1.5f);
}

__global__ void paint(cudaSurfaceObject_t surface) {
    surf2Dwrite(99.0f, surface, 3 * sizeof(float), 2);
}

static void describe(const char *name, const void *pointer) {
    cudaPointerAttributes found;
    OK(cudaPointerGetAttributes(&found, pointer));
    printf("%s: type %d, device %d, on device %d, on host %d\n", name, found.type, found.device,
           found.devicePointer != nullptr, found.hostPointer != nullptr);
}

static void allocation() {
    char *d = (char *)1, *pinned, local[8];
    SHOW(cudaMalloc(&d, 0));
    VALUE(d == nullptr);
    SHOW(cudaMalloc(&d, (size_t)1 << 50));
    SHOW(cudaMalloc(&d, (size_t)-1));
    SHOW(cudaMalloc((void **)nullptr, 4));
    OK(cudaMalloc(&d, 1000));
    OK(cudaMallocHost(&pinned, 1000));
    VALUE((size_t)d % 256);
    describe("device", d + 10);
    describe("pinned", pinned);
    describe("stack", local);
    describe("null", nullptr);
    SHOW(cudaFree(nullptr));
    SHOW(cudaFree(local));
    SHOW(cudaFree(d + 256));
    SHOW(cudaFreeHost(d));
    SHOW(cudaFreeHost(local));
    SHOW(cudaFreeHost(nullptr));
    SHOW(cudaFree(d));
    SHOW(cudaFree(d));
    SHOW(cudaFree(pinned));

    size_t before, after, total;
    OK(cudaMemGetInfo(&before, &total));
    OK(cudaMalloc(&d, 64 << 20));
    OK(cudaMemGetInfo(&after, &total));
    VALUE(before - after >= 64 << 20);
    OK(cudaFree(d));
}

static void registration() {
    int *host = (int *)aligned_alloc(4096, 8192), *alias;
    unsigned flags;
    *host = 4;
    SHOW(cudaHostGetDevicePointer(&alias, host, 0));
    SHOW(cudaHostUnregister(host));
    SHOW(cudaHostRegister(host, 0, 0));
    SHOW(cudaHostRegister(host, 8192, cudaHostRegisterMapped));
    SHOW(cudaHostRegister(host + 8, 16, 0));
    SHOW(cudaHostGetDevicePointer(&alias, host, 0));
    describe("registered", host);
    append<<<1, 1>>>(alias, 2);
    OK(cudaDeviceSynchronize());
    VALUE(*host);
    SHOW(cudaFreeHost(host));
    SHOW(cudaHostUnregister(host));
    free(host);
    SHOW(cudaHostAlloc(&host, 64, 0x100));
    OK(cudaHostAlloc(&host, 64, cudaHostAllocMapped | cudaHostAllocPortable));
    SHOW(cudaHostGetFlags(&flags, host));
    VALUE(flags);
    SHOW(cudaHostUnregister(host));
    SHOW(cudaFreeHost(host));
    OK(cudaHostAlloc(&host, 64, cudaHostAllocWriteCombined));
    OK(cudaHostGetFlags(&flags, host));
    VALUE(flags);
}

static void copies() {
    static char h[8192], other[64];
    char *d, *pinned;
    OK(cudaMalloc(&d, 1000));
    OK(cudaMallocHost(&pinned, 1000));
    SHOW(cudaMemcpy(d, h, 1000, H2D));
    SHOW(cudaMemcpy(d, h, 1001, H2D));
    SHOW(cudaMemcpy(h, d + 500, 501, D2H));
    SHOW(cudaMemcpy(d, h, 16, D2H));
    SHOW(cudaMemcpy(h, d, 16, H2D));
    SHOW(cudaMemcpy(h, other, 16, H2D));
    SHOW(cudaMemcpy(h, other, 16, D2H));
    SHOW(cudaMemcpy(d, h, 16, D2D));
    SHOW(cudaMemcpy(h, d, 16, D2D));
    SHOW(cudaMemcpy(d, d + 16, 16, H2D));
    SHOW(cudaMemcpy(d, d + 16, 16, D2H));
    SHOW(cudaMemcpy(d, h, 16, H2H));
    SHOW(cudaMemcpy(h, d, 16, H2H));
    SHOW(cudaMemcpy(d, pinned, 16, D2H));
    SHOW(cudaMemcpy(pinned, d, 16, H2D));
    SHOW(cudaMemcpy(d, pinned, 16, D2D));
    SHOW(cudaMemcpy(pinned + 990, d, 16, D2H));
    SHOW(cudaMemcpy(d, h, 16, (cudaMemcpyKind)7));
    SHOW(cudaMemcpy(nullptr, h, 16, H2D));
    SHOW(cudaMemcpy(d, nullptr, 16, H2D));
    SHOW(cudaMemcpy(nullptr, d, 16, D2H));
    SHOW(cudaMemcpy(nullptr, nullptr, 0, H2D));
    SHOW(cudaMemcpy(h, d, 16, cudaMemcpyDefault));
    SHOW(cudaMemset(d, 1, 1001));
    SHOW(cudaMemset(h, 1, 16));
    SHOW(cudaMemset(nullptr, 1, 0));
    SHOW(cudaMemset(pinned, 0x107, 16));
    VALUE(pinned[15]);

    // A pageable source may be reused as soon as the call returns.
    h[0] = 5;
    OK(cudaMemcpyAsync(d, h, 1, H2D));
    h[0] = 6;
    VALUE(fetch(d));
}

static void pitched() {
    float h[2][3][5], back[2][3][5] = {};
    for (int i = 0; i < 30; i++)
        (&h[0][0][0])[i] = i;
    char *d;
    size_t pitch;
    OK(cudaMallocPitch(&d, &pitch, 20, 3));
    VALUE(pitch);
    SHOW(cudaMemcpy2D(d, pitch, h, 20, 20, 3, H2D));
    SHOW(cudaMemcpy2D(d, pitch, h, 16, 20, 3, H2D));
    SHOW(cudaMemcpy2D(d, pitch, h, 20, 20, 4, H2D));
    SHOW(cudaMemcpy2D(d, pitch, h, 16, 20, 1, H2D));
    SHOW(cudaMemset2D(d + 4, pitch, 0, 8, 2));
    SHOW(cudaMemset2D(d, 4, 0, 8, 2));
    OK(cudaMemcpy2D(back, 20, d, pitch, 20, 3, D2H));
    printf("%g %g %g %g\n", back[0][1][0], back[0][1][2], back[0][1][3], back[0][2][2]);

    cudaMemcpy3DParms copy = {};
    copy.extent = make_cudaExtent(20, 3, 2);
    copy.srcPtr = make_cudaPitchedPtr(h, 20, 5, 3);
    copy.kind = H2D;
    OK(cudaMalloc3D(&copy.dstPtr, copy.extent));
    SHOW(cudaMemcpy3D(&copy));
    float *cell = (float *)((char *)copy.dstPtr.ptr + 4 * copy.dstPtr.pitch) + 2;
    VALUE(fetch(cell));
    SHOW(cudaMemset3D(copy.dstPtr, 0, make_cudaExtent(20, 2, 2)));
    VALUE(fetch(cell));
    copy.dstPos.z = 1;
    SHOW(cudaMemcpy3D(&copy));
}

static void symbols() {
    float h[4] = {10, 100}, *out;
    int seven = 7, *address;
    size_t bytes;
    OK(cudaMalloc(&out, 4));
    SHOW(cudaMemcpyToSymbol(weights, h, 8));
    SHOW(cudaMemcpyToSymbol(weights, h, 12));
    SHOW(cudaMemcpyToSymbol(weights, h, 8, 4));
    SHOW(cudaMemcpyToSymbol(weights, h, 8, 0, D2H));
    SHOW(cudaMemcpyFromSymbol(h, weights, 8, 0, H2D));
    SHOW(cudaMemcpyToSymbol("weights", h, 8));
    SHOW(cudaMemcpyToSymbol(counters, &seven, 4, 12));
    SHOW(cudaMemcpy(counters, &seven, 4, H2D));
    weigh<<<1, 1>>>(out);
    VALUE(fetch(out));
    OK(cudaGetSymbolAddress((void **)&address, counters));
    OK(cudaGetSymbolSize(&bytes, counters));
    VALUE(bytes);
    VALUE(fetch(address + 1));
    SHOW(cudaFree(address));
    SHOW(cudaDeviceReset());
    OK(cudaMemcpyFromSymbol(&seven, counters, 4, 12));
    VALUE(seven);
    SHOW(cudaMemset(out, 0, 4));
}

static void textures() {
    float h[24], *d, *out;
    for (int i = 0; i < 24; i++)
        h[i] = i;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>(), three = {32, 32, 32, 0, format.f};
    cudaArray_t image, volume;
    SHOW(cudaMallocArray(&image, &three, 4, 3));
    SHOW(cudaMallocArray(&image, &format, 0, 3));
    OK(cudaMallocArray(&image, &format, 4, 3, cudaArraySurfaceLoadStore));
    OK(cudaMalloc3DArray(&volume, &format, make_cudaExtent(4, 3, 2)));
    SHOW(cudaMemcpy2DToArray(image, 0, 0, h, 16, 16, 3, H2D));
    SHOW(cudaMemcpy2DToArray(image, 4, 0, h, 16, 16, 3, H2D));
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(h, 16, 4, 3);
    copy.dstArray = volume;
    copy.extent = make_cudaExtent(4, 3, 2);
    copy.kind = H2D;
    SHOW(cudaMemcpy3D(&copy));
    OK(cudaMalloc(&d, sizeof h));
    OK(cudaMalloc(&out, 12));
    OK(cudaMemcpy(d, h, sizeof h, H2D));

    cudaTextureDesc how = {};
    cudaResourceDesc what = {};
    cudaTextureObject_t objects[3];
    what.resType = cudaResourceTypeLinear;
    what.res.linear = {d, format, sizeof h};
    SHOW(cudaCreateTextureObject(&objects[0], &what, &how, nullptr));
    what = {};
    what.res.array.array = volume;
    SHOW(cudaCreateTextureObject(&objects[2], &what, &how, nullptr));
    what.res.array.array = image;
    SHOW(cudaCreateTextureObject(&objects[1], &what, &how, nullptr));
    sample<<<1, 1>>>(objects[0], objects[1], objects[2], out);
    printf("%g %g %g\n", fetch(out), fetch(out + 1), fetch(out + 2));
    cudaSurfaceObject_t surface;
    SHOW(cudaCreateSurfaceObject(&surface, &what));
    paint<<<1, 1>>>(surface);
    OK(cudaMemcpy2DFromArray(h, 8, image, 8, 2, 8, 1, D2H));
    printf("%g %g\n", h[0], h[1]);
    SHOW(cudaMemcpyFromArray(h, image, 12, 0, 8, D2H));
    printf("%g %g\n", h[0], h[1]);

    cudaTextureObject_t other;
    how.readMode = cudaReadModeNormalizedFloat;
    SHOW(cudaCreateTextureObject(&other, &what, &how, nullptr));
    how = {};
    what.resType = cudaResourceTypePitch2D;
    what.res.pitch2D = {d, cudaCreateChannelDesc<int>(), 4, 3, 16};
    SHOW(cudaCreateTextureObject(&other, &what, &how, nullptr));
    what.res.pitch2D.pitchInBytes = 32;
    SHOW(cudaCreateTextureObject(&other, &what, &how, nullptr));
    how.filterMode = cudaFilterModeLinear;
    SHOW(cudaCreateTextureObject(&other, &what, &how, nullptr));
    SHOW(cudaDestroyTextureObject(0));
    SHOW(cudaDestroySurfaceObject(surface));
    SHOW(cudaDestroyTextureObject(objects[0]));
    SHOW(cudaFreeArray(image));
}

static void pools() {
    cudaStream_t stream;
    cudaMemPool_t pool;
    unsigned long long used;
    int *d, h = 0;
    OK(cudaStreamCreate(&stream));
    OK(cudaDeviceGetDefaultMemPool(&pool, 0));
    SHOW(cudaMallocAsync(&d, 4096, stream));
    OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
    VALUE(used);
    OK(cudaMemsetAsync(d, 0, 4, stream));
    append<<<1, 1, 0, stream>>>(d, 8);
    OK(cudaMemcpyAsync(&h, d, 4, D2H, stream));
    SHOW(cudaFreeAsync(d, stream));
    OK(cudaStreamSynchronize(stream));
    OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
    VALUE(h);
    VALUE(used);
    SHOW(cudaFreeAsync(&h, stream));
    SHOW(cudaMemPoolDestroy(pool));
}

int main() {
    allocation();
    registration();
    copies();
    pitched();
    symbols();
    textures();
    pools();
}
