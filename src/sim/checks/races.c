// Decides whether two accesses to the same bytes, one of them a change, are a race.
#include "sim/checks/watch.h"
#include "sim/exec/decoder.h"

#define PEEK_REACH 128 // instructions; enough for a loop that has been unrolled

typedef enum { STRENGTH_PLAIN, STRENGTH_VOLATILE, STRENGTH_ATOMIC } Strength;

// A load that decides a branch before anything is stored is how a thread waits for a flag.
static bool is_poll(const SimOp *load) {
    const SimOp *op = load + 1;
    while (!op->flow && op->detail != DETAIL_STORE)
        op++;
    return op->flow && op->flow != SIM_FLOW_PAUSE && op->flow != SIM_FLOW_BARRIER &&
           op->flow != SIM_FLOW_EXIT;
}

// A look at the value before an atomic that decides afresh: `if (x > *best) atomicMax(best, x)`, or the start
// of a loop round atomicCAS. A stale value costs only another try.
static bool peeks_at(const Party *reader, const Party *updater) {
    static const char *const deciders[] = {".cas", ".min", ".max", ".exch", ".or", ".and"};
    if (reader->kind != SIM_READ || updater->kind != SIM_ATOMIC ||
        (updater->op < reader->op ? reader->op - updater->op : updater->op - reader->op) > PEEK_REACH)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(deciders); i++)
        if (strstr(updater->op->spelling, deciders[i]))
            return true;
    return false;
}

static Strength strength_of(const Party *party, bool same_block) {
    const SimOp *op = party->op;
    if (!op->strong || (op->scope == SIM_SCOPE_BLOCK && !same_block))
        return STRENGTH_PLAIN;
    if (party->kind == SIM_ATOMIC || !strstr(op->spelling, ".volatile"))
        return STRENGTH_ATOMIC;
    return party->kind == SIM_READ && is_poll(op) ? STRENGTH_ATOMIC : STRENGTH_VOLATILE;
}

// `volatile` is enough for a flag. It is not for `x[t] += x[t + 1]`, whose result depends on who goes first.
static bool may_overlap(const Party *a, const Party *b) {
    Strength first = strength_of(a, a->block == b->block);
    Strength second = first == STRENGTH_PLAIN ? first : strength_of(b, a->block == b->block);
    return second != STRENGTH_PLAIN &&
           (first == STRENGTH_ATOMIC || second == STRENGTH_ATOMIC || a->kind == b->kind);
}

static bool could_be_lock(const SimOp *atomic) {
    return atomic && (strstr(atomic->spelling, ".cas") || strstr(atomic->spelling, ".exch"));
}

bool race_check(Watcher *watcher, const SimAccess *access, unsigned lane, Stamp earlier, SimAccessKind kind) {
    Party own = party_of(watcher, access->op, access->warp, 1U << lane);
    own.kind = access->kind;
    if (order_precedes(&watcher->order, earlier, own.thread))
        return false;
    Party other = {watcher->ops + stamp_op(earlier), order_block_of(&watcher->order, earlier),
                   stamp_thread(earlier), kind};
    // Many threads may set one flag to the same value.
    if (may_overlap(&own, &other) || peeks_at(&own, &other) || peeks_at(&other, &own) ||
        (own.kind == SIM_WRITE && kind == SIM_WRITE && sim_store_repeats(access, lane)))
        return false;
    sighting_add(watcher, &(Sighting){PROBLEM_RACE, own, other, *access->region,
                                      access->origin + access->offsets[lane] - access->region->base,
                                      could_be_lock(watcher->last_atomic)});
    return true;
}
