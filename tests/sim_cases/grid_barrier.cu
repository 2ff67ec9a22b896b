// run: --grid 20 --block 64 --cooperative
// out: 1280 1280
#include <cooperative_groups.h>
KERNEL(phases) {
    atomicAdd(&out[0], 1);
    cooperative_groups::this_grid().sync();
    atomicAdd(&out[1], out[0] == 1280);
}
