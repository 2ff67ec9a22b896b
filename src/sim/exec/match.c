// Finds the rows that an instruction fits. instruction.h explains forms and shapes.
#include "sim/exec/decoder.h"
#include "sim/exec/rows.h"
#include "sim/ops/families.h"

#include <string.h>

#define MAX_MODIFIERS 24

#define X(name) extern const SimRow sim_##name##_rows[];
SIM_EXEC_FAMILIES(X)
SIM_OP_FAMILIES(X)
#undef X
#define X(name) extern const SimRow sim_portable_##name##_rows[], sim_avx2_##name##_rows[];
SIM_VECTOR_FAMILIES(X)
#undef X

typedef struct {
    const char *text;
    size_t length;
} Word;

static void index_rows(GHashTable *index, const SimRow *rows) {
    for (const SimRow *row = rows; row->form; row++) {
        g_autofree char *opcode = g_strndup(row->form, strcspn(row->form, " "));
        if (!g_hash_table_contains(index, opcode))
            g_hash_table_insert(index, g_strdup(opcode), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(index, opcode), (void *)row);
    }
}

static void index_vector_rows(GHashTable *index) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        !g_getenv("WARPBOOK_SIM_PORTABLE")) {
#define X(name) index_rows(index, sim_avx2_##name##_rows);
        SIM_VECTOR_FAMILIES(X)
#undef X
        return;
    }
#endif
#define X(name) index_rows(index, sim_portable_##name##_rows);
    SIM_VECTOR_FAMILIES(X)
#undef X
}

static const GPtrArray *rows_for(Word opcode) {
    static GHashTable *by_opcode;
    if (g_once_init_enter(&by_opcode)) {
        GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
        index_vector_rows(index);
#define X(name) index_rows(index, sim_##name##_rows);
        SIM_EXEC_FAMILIES(X)
        SIM_OP_FAMILIES(X)
#undef X
        g_once_init_leave(&by_opcode, index);
    }
    g_autofree char *name = g_strndup(opcode.text, opcode.length);
    return g_hash_table_lookup(by_opcode, name);
}

// Which of `a|b|c` the word is, from 1; 0 if none. The list ends at a space, a `?` or its end.
static unsigned alternative(const char *list, Word word) {
    for (unsigned number = 1;; number++) {
        size_t length = strcspn(list, "| ?");
        if (length == word.length && memcmp(list, word.text, length) == 0)
            return number;
        if (list[length] != '|')
            return 0;
        list += length + 1;
    }
}

static void note_modifier(SimOp *op, Word word) {
    static const uint8_t spaces[] = {0,         SIM_GLOBAL, SIM_SHARED, SIM_SHARED, SIM_LOCAL,
                                     SIM_CONST, SIM_PARAM,  SIM_PARAM,  SIM_PARAM};
    unsigned space =
        alternative("global|shared|shared::cta|local|const|param|param::entry|param::func", word);
    unsigned rounding = alternative("rn|rz|rm|rp|rna|rni|rzi|rmi|rpi", word);
    op->space = space ? spaces[space] : op->space;
    op->rounding = rounding ? rounding : op->rounding;
    op->ftz |= alternative("ftz", word);
    op->sat |= alternative("sat", word);
    op->strong |= alternative("volatile|relaxed|acquire|release|acq_rel", word) != 0;
    op->acquires |= alternative("acquire|acq_rel", word) != 0;
    op->releases |= alternative("release|acq_rel", word) != 0;
    if (alternative("cta|sys", word))
        op->scope = alternative("cta|sys", word);
}

// `types` has a bit for each modifier that is a type: only the first unclaimed one of those may be taken.
static bool claim_groups(SimOp *op, const Word *modifiers, unsigned count, uint32_t types) {
    uint32_t unclaimed = (1U << count) - 1;
    const char *group = strchr(op->row->form, ' ');
    for (unsigned number = 0; group; number++) {
        group++;
        uint32_t waiting_types = unclaimed & types;
        SIM_EACH_LANE(i, unclaimed & ~(waiting_types & (waiting_types - 1))) {
            op->choice[number] = alternative(group, modifiers[i]);
            if (op->choice[number]) {
                unclaimed &= ~(1U << i);
                break;
            }
        }
        if (!op->choice[number] && group[strcspn(group, " ") - 1] != '?')
            return false;
        group = strchr(group, ' ');
    }
    return !unclaimed;
}

GArray *match_forms(const char *spelling) {
    GArray *matches = g_array_new(false, false, sizeof(SimOp));
    Word opcode = {spelling, strcspn(spelling, ".")}, modifiers[MAX_MODIFIERS];
    SimOp common = {.spelling = spelling};
    unsigned count = 0, type_count = 0;
    uint32_t types = 0;
    for (const char *at = spelling + opcode.length; *at; at += modifiers[count++].length + 1) {
        if (count == MAX_MODIFIERS)
            return matches;
        modifiers[count] = (Word){at + 1, strcspn(at + 1, ".")};
        SimType type = ptx_type_named(at + 1, modifiers[count].length);
        if (type && type_count < G_N_ELEMENTS(common.types))
            common.types[type_count++] = type;
        types |= (type != SIM_NO_TYPE) << count;
        note_modifier(&common, modifiers[count]);
    }
    const GPtrArray *rows = rows_for(opcode);
    for (guint i = 0; rows && i < rows->len; i++) {
        SimOp op = common;
        op.row = rows->pdata[i];
        op.lane = op.row->lane;
        op.run = op.lane ? sim_run_lanes : op.row->run;
        op.flow = op.row->flow;
        if (claim_groups(&op, modifiers, count, types))
            g_array_append_val(matches, op);
    }
    return matches;
}

static bool value_fits(const PtxFunction *function, const PtxValue *value, char letter) {
    unsigned bits = value->kind == PTX_REGISTER ? function->register_bits->data[value->index] : 0;
    bool vector = g_ascii_isupper(letter), sink = value->kind == PTX_SINK;
    PtxEnclosure expected = letter == 'a' ? PTX_BRACKETS : PTX_BARE;
    if ((value->enclosure != expected && !(vector && value->enclosure == PTX_BRACES)) || bits > 64 ||
        (value->negated && letter != 'q'))
        return false;
    switch (g_ascii_tolower(letter)) {
    case 'd':
        return bits > 1 || sink;
    case 'n':
        return bits > 1 && bits <= 32;
    case 'w':
        return bits == 64;
    case 'p':
        return bits == 1 || sink;
    case 'q':
        return bits == 1 || value->kind == PTX_INTEGER;
    case 'l':
        return bits == 64 || (!bits && !sink);
    default:
        return bits != 1 && !sink;
    }
}

bool match_shape(SimOp *op, const PtxFunction *function, const PtxValue *values, unsigned count,
                 char *letters) {
    unsigned at = 0, number = 0;
    for (const char *shape = op->row->shape; *shape; shape += strspn(shape, " "), number++) {
        char letter = *shape++, *rest;
        unsigned wanted = g_ascii_strtoull(shape, &rest, 10), length = 0;
        shape = wanted ? rest : shape;
        bool optional = *shape == '?', fits = at < count;
        shape += optional;
        for (; at + length < count && values[at + length].operand == values[at].operand; length++) {
            fits = fits && value_fits(function, &values[at + length], letter);
            letters[at + length] = letter;
        }
        if (!fits || (wanted && length != wanted)) {
            if (!optional)
                return false;
            length = 0;
        }
        op->first[number] = at;
        op->length[number] = length;
        at += length;
    }
    return at == count;
}
