// run: --block 32 --watch
KERNEL(watched) {
    __shared__ int tile[33];
    tile[threadIdx.x + 1] = in[0];
    __syncthreads();
    if (threadIdx.x >= 24)
        atomicAdd(&out[2], tile[threadIdx.x]);
}
// prints: ld.global.u32 of in: warp 0, lanes ffffffff, from byte 0
// prints: st.shared.u32 of tile: warp 0, lanes ffffffff, from byte 4
// prints: barrier 0 opens
// prints: branch: warp 0, lanes 00ffffff of ffffffff
// prints: ld.shared.u32 of tile: warp 0, lanes ff000000, from byte 96
// prints: atom.global.add.u32 of out: warp 0, lanes ff000000, from byte 8
