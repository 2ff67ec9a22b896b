// PTX has a register for every value. Sharing slots among them keeps a block's registers in the host's cache.
#include "sim/exec/decoder.h"

enum { PREDICATES, NARROW, WIDE, KIND_COUNT };

typedef struct {
    uint32_t first, last;                // the instructions between which it may hold a value
    uint32_t next_starting, next_ending; // lists, of numbers + 1
    uint32_t offset;
    bool used;
    bool fleeting; // written and used up in one straight run of instructions
} Life;

typedef struct {
    uint32_t run;                   // numbers the straight runs
    uint32_t loop_first, loop_last; // all the loops that overlap here; else the instruction itself
    uint32_t starting, ending;      // lists of lives
} Point;

static void find_runs_and_loops(const SimKernel *kernel, uint32_t entry, Point *points, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        points[i].loop_last = i;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t target_count,
            *targets = targets_of(kernel, &g_array_index(kernel->ops, SimOp, entry + i), &target_count);
        for (uint32_t t = 0; t < target_count; t++) {
            Point *target = &points[targets[t] - entry];
            target->run = 1;
            target->loop_last = MAX(target->loop_last, i);
        }
    }
    for (uint32_t i = 1; i < count; i++)
        points[i].run += points[i - 1].run;
    for (uint32_t first = 0, last; first < count; first = last + 1) {
        last = first;
        for (uint32_t i = first; i <= last; i++)
            last = MAX(last, points[i].loop_last);
        for (uint32_t i = first; i <= last; i++) {
            points[i].loop_first = first;
            points[i].loop_last = last;
        }
    }
}

static void mention(Life *lives, const Point *points, SimOperand operand, uint32_t at, bool overwrites) {
    if (!is_register(operand))
        return;
    Life *life = &lives[operand.offset];
    if (!life->used)
        *life = (Life){.first = at, .used = true, .fleeting = overwrites};
    life->last = at;
    life->fleeting &= points[at].run == points[life->first].run;
}

static void find_lives(const SimOp *ops, const Point *points, uint32_t count, Life *lives) {
    for (uint32_t at = 0; at < count; at++) {
        const SimOp *op = &ops[at];
        if (op->guarded)
            mention(lives, points, op->guard, at, false);
        for (int written = 0; written < 2; written++)
            for (unsigned i = 0; i < op->count; i++)
                if (op->operands[i].written == written)
                    mention(lives, points, op->operands[i], at, written && !op->guarded);
    }
}

static void list_lives(Life *lives, uint32_t life_count, Point *points) {
    for (uint32_t number = 0; number < life_count; number++) {
        Life *life = &lives[number];
        if (!life->used)
            continue;
        Point *first = &points[life->fleeting ? life->first : points[life->first].loop_first];
        Point *last = &points[life->fleeting ? life->last : points[life->last].loop_last];
        life->next_starting = first->starting;
        life->next_ending = last->ending;
        first->starting = last->ending = number + 1;
    }
}

static unsigned kind_of(const Routine *routine, uint32_t number) {
    uint8_t bits = routine->source->register_bits->data[number];
    return bits == 1 ? PREDICATES : bits == 64 ? WIDE : NARROW;
}

static uint32_t take_place(Routine *routine, GArray *spare, unsigned kind) {
    static const uint32_t sizes[] = {sizeof(SimMask), SIM_SLOT_BYTES, 2 * SIM_SLOT_BYTES};
    if (spare->len) {
        uint32_t offset = g_array_index(spare, uint32_t, spare->len - 1);
        g_array_set_size(spare, spare->len - 1);
        return offset;
    }
    uint32_t *used = kind == PREDICATES ? &routine->predicate_bytes : &routine->register_bytes;
    *used += sizes[kind];
    return *used - sizes[kind];
}

static void assign_places(Routine *routine, const Point *points, uint32_t count, Life *lives) {
    GArray *spare[KIND_COUNT];
    for (unsigned kind = 0; kind < KIND_COUNT; kind++)
        spare[kind] = g_array_new(false, false, sizeof(uint32_t));
    for (const Point *point = points; point < points + count; point++) {
        for (uint32_t n = point->starting; n; n = lives[n - 1].next_starting)
            lives[n - 1].offset =
                take_place(routine, spare[kind_of(routine, n - 1)], kind_of(routine, n - 1));
        for (uint32_t n = point->ending; n; n = lives[n - 1].next_ending)
            g_array_append_val(spare[kind_of(routine, n - 1)], lives[n - 1].offset);
    }
    for (unsigned kind = 0; kind < KIND_COUNT; kind++)
        g_array_unref(spare[kind]);
}

static void move_in(SimOperand *operand, const Life *lives) {
    if (is_register(*operand))
        operand->offset = lives[operand->offset].offset;
    else if (operand->bank == SIM_BANK_FRAME)
        operand->offset = FRAME_LOCAL_BASE * SIM_SLOT_BYTES;
}

uint32_t allocate_registers(SimKernel *kernel, Routine *routine) {
    SimOp *ops = &g_array_index(kernel->ops, SimOp, routine->entry);
    uint32_t count = kernel->ops->len - routine->entry, life_count = routine->source->register_bits->len;
    g_autofree Point *points = g_new0(Point, count);
    g_autofree Life *lives = g_new0(Life, life_count + 1);
    find_runs_and_loops(kernel, routine->entry, points, count);
    find_lives(ops, points, count, lives);
    list_lives(lives, life_count, points);
    routine->register_bytes = routine->source->is_entry ? 0 : FRAME_RESERVED_SLOTS * SIM_SLOT_BYTES;
    assign_places(routine, points, count, lives);
    for (SimOp *op = ops; op < ops + count; op++) {
        if (op->guarded)
            move_in(&op->guard, lives);
        for (unsigned i = 0; i < op->count; i++) {
            move_in(&operands_of(op)[i], lives);
            if (i < G_N_ELEMENTS(op->leading))
                op->leading[i] = op->operands[i];
        }
    }
    // A spare slot keeps malformed code from writing over a callee's first.
    routine->register_bytes += SIM_SLOT_BYTES;
    return routine->register_bytes / SIM_SLOT_BYTES;
}
