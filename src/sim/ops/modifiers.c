#include "sim/ops/modifiers.h"

bool sim_note_modifiers(SimOp *op) {
    static const char *const names[] = {"relu", "NaN",   "xorsign", "satfinite", "hi",
                                        "cc",   "clamp", "trans",   "and"};
    g_auto(GStrv) words = g_strsplit(op->spelling, ".", -1);
    op->detail = 0;
    for (unsigned i = 0; i < G_N_ELEMENTS(names); i++)
        op->detail |= (uint32_t)g_strv_contains((const char *const *)words, names[i]) << i;
    return true;
}
