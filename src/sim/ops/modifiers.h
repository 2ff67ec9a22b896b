// Modifiers that several families share, and that SimOp has no field for.
#pragma once

#include "sim/instruction.h"

enum {
    MODIFIER_RELU = 1 << 0,
    MODIFIER_NAN = 1 << 1,
    MODIFIER_XORSIGN = 1 << 2,
    MODIFIER_SATFINITE = 1 << 3,
    MODIFIER_HI = 1 << 4,
    MODIFIER_CC = 1 << 5,
    MODIFIER_CLAMP = 1 << 6,
    MODIFIER_TRANS = 1 << 7,
    MODIFIER_AND = 1 << 8,
};

// A row's `prepare`: puts the instruction's MODIFIER_ bits in op->detail.
bool sim_note_modifiers(SimOp *op);

#define SIM_NOTED .prepare = sim_note_modifiers
