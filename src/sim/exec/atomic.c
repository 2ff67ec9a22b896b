// atom and red.
#include "sim/exec/machine.h"
#include "sim/exec/rows.h"
#include "sim/ops/half.h"
#include "sim/ops/number.h"

enum { ADD = 1, MINIMUM, MAXIMUM, INCREMENT, DECREMENT, AND, OR, XOR, EXCHANGE, COMPARE_AND_SWAP };

// PTX ISA, atom: in global memory, an f32 sum flushes subnormals.
static inline uint32_t add_f32(uint32_t a, uint32_t b, bool flushes) {
    union {
        uint32_t bits;
        float value;
    } x = {flushes ? float_flush(a, FORMAT_F32) : a}, y = {flushes ? float_flush(b, FORMAT_F32) : b};
    x.value += y.value;
    return isnan(x.value) ? INT32_MAX : flushes ? float_flush(x.bits, FORMAT_F32) : x.bits;
}

static inline uint64_t add(SimType type, uint64_t old, uint64_t value, bool global) {
    if (!type_is_float(type))
        return old + value;
    if (type == SIM_F32)
        return add_f32(old, value, global);
    return type == SIM_F64 ? double_bits(double_from_bits(old) + double_from_bits(value))
                           : sim_half_add(type, old, value);
}

typedef struct {
    unsigned operation, bytes;
    SimType type;
    bool global;
    uint64_t values[SIM_LANES], swaps[SIM_LANES], results[SIM_LANES];
} Update;

static inline uint64_t combine(const Update *update, uint64_t old, unsigned lane) {
    uint64_t value = update->values[lane];
    switch (update->operation) {
    case ADD:
        return add(update->type, old, value, update->global);
    case MINIMUM:
    case MAXIMUM:
        return (integer_value(old, update->type) < integer_value(value, update->type)) ==
                       (update->operation == MINIMUM)
                   ? old
                   : value;
    case INCREMENT:
        return old >= value ? 0 : old + 1;
    case DECREMENT:
        return old == 0 || old > value ? value : old - 1;
    case AND:
        return old & value;
    case OR:
        return old | value;
    case XOR:
        return old ^ value;
    case EXCHANGE:
        return value;
    default:
        return old == value ? update->swaps[lane] : old;
    }
}

#define REPLACE(Type) __sync_bool_compare_and_swap((Type *)host, (Type)old, (Type)fresh)

// Shared memory belongs to one host thread, and needs no lock.
static inline bool replace(const Update *update, uint8_t *host, uint64_t old, uint64_t fresh) {
    if (update->global)
        return update->bytes == 4   ? REPLACE(uint32_t)
               : update->bytes == 8 ? REPLACE(uint64_t)
                                    : REPLACE(uint16_t);
    if (update->bytes == 4)
        integer_store(host, 4, fresh);
    else
        integer_store(host, update->bytes, fresh);
    return true;
}

// Lanes with one address take their turns within one update of it. Returns whether it changed.
static inline bool apply(Update *update, uint8_t *host, SimMask lanes) {
    for (;;) {
        uint64_t old = integer_load(host, update->bytes), fresh = old;
        SIM_EACH_LANE(lane, lanes) {
            update->results[lane] = fresh;
            fresh = combine(update, fresh, lane) & low_bits(8 * update->bytes);
        }
        if (fresh == old || replace(update, host, old, fresh))
            return fresh != old;
    }
}

static void run_atomic(SimWarp *visible, const SimOp *op, SimMask mask) {
    Warp *warp = warp_of(visible);
    unsigned address = op->operands[0].written;
    uint8_t *hosts[SIM_LANES];
    Update update;
    update.operation = op->detail;
    update.type = op->types[0];
    update.bytes = sim_type_bits(update.type) / 8;
    SimSpace space = access_operand(warp, op, address, mask, SIM_ATOMIC, update.bytes, hosts);
    update.global = op->space != SIM_SHARED;
    SIM_EACH_LANE(lane, mask) {
        update.values[lane] = sim_get(visible, op->operands[address + 1], lane) & low_bits(8 * update.bytes);
        if (update.operation == COMPARE_AND_SWAP)
            update.swaps[lane] = sim_get(visible, op->operands[address + 2], lane);
    }
    bool changed = false;
    for (SimMask rest = mask; rest;) {
        uint8_t *host = hosts[__builtin_ctz(rest)];
        SimMask before = rest;
        while (rest && hosts[__builtin_ctz(rest)] == host)
            rest &= rest - 1;
        changed |= apply(&update, host, before & ~rest);
    }
    atomic_thread_fence(memory_order_acquire);
    if (!address)
        return;
    SIM_EACH_LANE(lane, mask)
    sim_set(visible, op->operands[0], lane, update.results[lane]);
    // One that changes nothing is how a thread waits for a lock or a flag.
    if (!changed)
        warp_poll(warp, update.operation >= EXCHANGE ? TURN_LENGTH : POLL_COST, space != SIM_SHARED);
}

static bool prepare_atomic(SimOp *op) {
    op->detail = op->choice[0];
    op->strong = true;
    unsigned sources = op->count - op->operands[0].written - 1;
    return (!type_is_float(op->types[0]) || op->detail == ADD) &&
           (op->detail != COMPARE_AND_SWAP || sources >= 2);
}

#define ATOMIC                                                                                               \
    " add|min|max|inc|dec|and|or|xor|exch|cas relaxed|acquire|release|acq_rel?" SIM_SCOPES                   \
    " global|shared|shared::cta? noftz? L2::cache_hint? "                                                    \
    "b16|b32|b64|u32|u64|s32|s64|f16|f16x2|bf16|bf16x2|f32|f64"

const SimRow sim_atomic_rows[] = {
    {"atom" ATOMIC, "d a s s? s?", .run = run_atomic, .prepare = prepare_atomic},
    {"red" ATOMIC, "a s s?", .run = run_atomic, .prepare = prepare_atomic},
    {0},
};
