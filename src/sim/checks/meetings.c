// Checks that the right threads come to barriers and to a warp's collectives.
//
// A thread that has returned is not waited for, and that is allowed. One that goes round the meeting looks
// the same at first. It gives itself away by a store that those who did meet make later.
#include "sim/checks/watch.h"

#define USE_REACH 12 // how many instructions a shuffle's result is followed for

void meetings_see_store(Watcher *watcher, const SimAccess *access) {
    Meetings *meetings = &watcher->meetings;
    if (access->op == meetings->absence.store) {
        sighting_add(watcher, &meetings->absence.sighting);
        meetings->absence.store = NULL;
    }
    meetings->last_stores[access->warp].op = access->op;
    meetings->last_stores[access->warp].lanes = access->mask;
}

void meetings_see_exit(void *block, unsigned warp, const SimOp *op, SimMask mask) {
    Watcher *watcher = block;
    Meetings *meetings = &watcher->meetings;
    SimMask storers = mask & meetings->last_stores[warp].lanes;
    if (storers)
        meetings->leavers[warp] = party_of(watcher, meetings->last_stores[warp].op, warp, storers);
}

static void suspect(Watcher *watcher, Problem problem, Party present, Party leaver) {
    if (leaver.op && leaver.op > present.op)
        watcher->meetings.absence = (Absence){leaver.op, {problem, present, {.thread = leaver.thread}}};
}

// PTX ISA, bar: only `barrier` without .aligned may be reached at different instructions.
static bool is_aligned(const SimOp *op) {
    return g_str_has_prefix(op->spelling, "bar.") || strstr(op->spelling, ".aligned");
}

void meetings_see_arrival(Watcher *watcher, unsigned warp, const SimOp *op, SimMask mask, unsigned barrier) {
    Party *first = &watcher->meetings.first_arrivals[barrier];
    watcher->meetings.last_stores[warp].lanes &= ~mask;
    if (!first->op)
        *first = party_of(watcher, op, warp, mask);
    else if (first->op != op && is_aligned(op))
        sighting_add(watcher, &(Sighting){PROBLEM_TWO_BARRIERS, party_of(watcher, op, warp, mask), *first});
}

void meetings_see_opening(Watcher *watcher, unsigned barrier) {
    Meetings *meetings = &watcher->meetings;
    for (unsigned warp = watcher->order.threads / SIM_LANES; warp-- > 0;) {
        suspect(watcher, PROBLEM_SKIPPED_BARRIER, meetings->first_arrivals[barrier], meetings->leavers[warp]);
        meetings->leavers[warp].op = NULL;
    }
    meetings->first_arrivals[barrier].op = NULL;
}

static Party member(const Watcher *watcher, unsigned warp, const SimOp *op, unsigned lane,
                    const uint32_t *members) {
    Party party = party_of(watcher, op, warp, 1U << lane);
    party.members = members[lane];
    return party;
}

void meetings_see_collective(Watcher *watcher, unsigned warp, const SimOp *op, SimMask mask,
                             const uint32_t *members) {
    Party leaver = watcher->meetings.leavers[warp];
    watcher->meetings.last_collective = mask;
    SIM_EACH_LANE(lane, mask) {
        Party own = member(watcher, warp, op, lane, members);
        if (!(own.members >> lane & 1)) {
            sighting_add(watcher, &(Sighting){PROBLEM_MASK_LACKS_SELF, own});
            return;
        }
    }
    for (SimMask rest = mask; rest; rest &= ~members[__builtin_ctz(rest)]) {
        Party own = member(watcher, warp, op, __builtin_ctz(rest), members);
        SIM_EACH_LANE(lane, mask) {
            if (members[lane] & own.members & mask && members[lane] != own.members) {
                sighting_add(watcher, &(Sighting){PROBLEM_MASKS_DIFFER, own,
                                                  member(watcher, warp, op, lane, members)});
                return;
            }
        }
        if (own.members >> leaver.thread % SIM_LANES & 1)
            suspect(watcher, PROBLEM_SKIPPED_COLLECTIVE, own, leaver);
    }
}

static bool reads(const SimOp *op, SimOperand value) {
    for (unsigned i = 0; i < op->count; i++)
        if (!op->operands[i].written && op->operands[i].bank == value.bank &&
            op->operands[i].offset == value.offset)
            return true;
    return false;
}

// False for `if (lane + step < n) sum += other`, in any of the forms that it compiles to.
static bool is_surely_used(const SimOp *shuffle) {
    SimOperand value = shuffle->operands[0];
    bool used = false;
    for (const SimOp *op = shuffle + 1; op <= shuffle + USE_REACH && !op->flow; op++) {
        if (!reads(op, value))
            continue;
        if (op->guarded || g_str_has_prefix(op->spelling, "selp"))
            return false;
        used = !g_str_has_prefix(op->spelling, "mov");
        if (op->operands[0].written && op->operands[0].bits > 1)
            value = op->operands[0];
    }
    return used;
}

// Whether a tree of shfl.down over these lanes brings only their own values to the first.
static bool is_whole_tree(SimMask lanes, SimMask strays) {
    SimMask run = lanes >> __builtin_ctz(lanes);
    unsigned count = __builtin_popcount(run);
    return !(run & (run + 1)) && !(count & (count - 1)) && !(strays & lanes & -lanes);
}

void meetings_see_strays(void *block, unsigned warp, const SimOp *op, SimMask mask) {
    Watcher *watcher = block;
    SimMask present = watcher->meetings.last_collective;
    if (is_surely_used(op) && !(strstr(op->spelling, ".down") && is_whole_tree(present, mask)))
        sighting_add(watcher, &(Sighting){PROBLEM_STRAY_SHUFFLE, party_of(watcher, op, warp, mask)});
}
