KERNEL(instruction) {
    if (in[0])
        asm volatile("wgmma.fence.sync.aligned;"); // error: does not support the instruction `wgmma.fence.sync.aligned`
}
KERNEL(special_register) {
    asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(out[0])); // error: does not support `%cluster_ctarank` in `mov.u32`
}
