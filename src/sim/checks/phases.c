// A phase is the code from one barrier to the next. One that stores nothing to shared memory can have no race
// there, only a read of something unwritten. Once it has been heard a few times with the same amount written,
// the default checks stop listening to it, so the inner loop of a tiled kernel runs at full speed.
#include "sim/checks/watch.h"
#include "sim/exec/decoder.h"

#define HEARINGS 4

typedef struct {
    const SimOp *barrier;
    bool only_reads;
    unsigned hearings;
    uint64_t written_bytes;
} Phase;

static bool may_change_shared(const SimOp *op) {
    if (op->flow == SIM_FLOW_CALL || op->flow == SIM_FLOW_RETURN || op->flow == SIM_FLOW_BRANCH_TABLE ||
        op->strong || g_str_has_prefix(op->spelling, "cp."))
        return true;
    bool is_load = op->detail == DETAIL_LOAD || g_str_has_prefix(op->spelling, "ldmatrix") ||
                   g_str_has_prefix(op->spelling, "wmma.load");
    return !is_load && strchr(op->row->shape, 'a') && (op->space == SIM_SHARED || op->space == SIM_GENERIC);
}

static bool ends_path(const SimOp *op) {
    return !op->guarded && (op->flow == SIM_FLOW_BRANCH || op->flow == SIM_FLOW_EXIT ||
                            (op->flow == SIM_FLOW_BARRIER && op->count == 1));
}

static bool only_reads_after(const Watcher *watcher, const SimOp *barrier) {
    g_autofree bool *seen = g_new0(bool, watcher->op_count);
    g_autofree uint32_t *starts = g_new(uint32_t, watcher->op_count + 1);
    starts[0] = barrier + 1 - watcher->ops;
    for (size_t pending = 1; pending;) {
        for (uint32_t i = starts[--pending]; !seen[i]; i++) {
            const SimOp *op = &watcher->ops[i];
            seen[i] = true;
            if (may_change_shared(op))
                return false;
            if (op->flow == SIM_FLOW_BRANCH)
                starts[pending++] = op->target;
            if (ends_path(op))
                break;
        }
    }
    return true;
}

static Phase *phase_after(Watcher *watcher, const SimOp *barrier) {
    if (!watcher->phases)
        watcher->phases = g_array_new(false, false, sizeof(Phase));
    for (guint i = 0; i < watcher->phases->len; i++)
        if (g_array_index(watcher->phases, Phase, i).barrier == barrier)
            return &g_array_index(watcher->phases, Phase, i);
    g_array_append_val(watcher->phases, ((Phase){barrier, only_reads_after(watcher, barrier)}));
    return &g_array_index(watcher->phases, Phase, watcher->phases->len - 1);
}

bool phase_can_go_unheard(Watcher *watcher, const SimOp *barrier) {
    Phase *phase = phase_after(watcher, barrier);
    if (!phase->only_reads)
        return false;
    uint64_t written_bytes = 0;
    for (guint i = 0; i < watcher->shared->len; i++) {
        const Shadow *shadow = watcher->shared->pdata[i];
        written_bytes += shadow->region.bytes - shadow->unwritten_bytes;
    }
    phase->hearings = written_bytes == phase->written_bytes ? MIN(phase->hearings, HEARINGS) + 1 : 1;
    phase->written_bytes = written_bytes;
    return phase->hearings > HEARINGS;
}
