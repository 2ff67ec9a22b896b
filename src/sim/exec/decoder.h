// The stages that turn a function's text into instructions: match.c, operands.c, fold.c, order.c,
// registers.c. Until the last, a register's `offset` is its number; until order.c, targets count within the
// function.
#pragma once

#include "sim/exec/program.h"

typedef struct {
    SimKernel *kernel;
    const PtxModule *ptx;
    Routine *routine;           // being decoded
    GHashTable *matches;        // spelling -> what match_forms gave
    GHashTable *routines;       // PtxFunction -> Routine
    GHashTable *shared_indexes; // PtxVariable -> index in the kernel's `shared`
    GHashTable *literal_pairs;  // value -> index + 1 in `literals`
    GArray *literals;           // uint64_t
    uint32_t reserved_shared;   // the index of what cooperative groups use, or 0
} Decoder;

// A SimOp, with its modifiers filled in, for each row whose form fits.
GArray *match_forms(const char *spelling);
// Whether the operands fit the row's shape. Fills in op->first and length, and gives each value's letter.
bool match_shape(SimOp *op, const PtxFunction *function, const PtxValue *values, unsigned count,
                 char *letters);

// False if it is nothing that an instruction can read or write. May add to op->displacement.
bool decode_operand(Decoder *decoder, SimOp *op, const PtxValue *value, char letter, SimOperand *operand);
SimOperand launch_operand(Decoder *decoder, LaunchValue value);
// Gives the dynamic shared memory its place, after all the rest.
void place_dynamic_shared(Decoder *decoder);

// Where a register only ever holds a constant, a parameter or an index, uses that directly and drops the
// move.
void fold_constant_moves(const PtxFunction *function, SimOp *ops, size_t count);
// Appends the instructions to the kernel's, in an order where lanes that part meet again further on.
void append_in_order(SimKernel *kernel, const SimOp *ops, size_t count);
// For the kernel's last routine. Returns how many 32-bit registers it needs.
uint32_t allocate_registers(SimKernel *kernel, Routine *routine);

// Some rows are told apart by these marks, which their `prepare` leaves in op->detail.
#define DETAIL_MOVE 0x40000000U  // copies its one source
#define DETAIL_LOAD 0x40000001U  // ld
#define DETAIL_STORE 0x40000002U // st

// Rows that the decoder uses itself.
extern const SimRow sim_jump_row, sim_exit_row, sim_return_row, sim_pause_row;

static inline bool is_register(SimOperand operand) {
    return operand.bank <= SIM_BANK_PREDICATE && operand.offset != LOCAL_BASE_REGISTER;
}

static inline bool is_dropped(const SimOp *op) {
    return !op->row;
}

// The decoder owns the operands that instructions see as constant.
static inline SimOperand *operands_of(const SimOp *op) {
    return (SimOperand *)op->operands;
}

// Where the instruction may branch to.
static inline uint32_t *targets_of(const SimKernel *kernel, const SimOp *op, uint32_t *count) {
    *count = op->flow == SIM_FLOW_BRANCH_TABLE ? op->detail : op->flow == SIM_FLOW_BRANCH;
    return op->flow == SIM_FLOW_BRANCH_TABLE ? &g_array_index(kernel->branch_tables, uint32_t, op->target)
                                             : (uint32_t *)&op->target;
}
