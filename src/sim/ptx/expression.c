// Literals and constant expressions (PTX ISA, "Constants").
#include "sim/ptx/parser.h"

#include <string.h>

bool ptx_nest(PtxParser *parser) {
    if (parser->nesting >= PTX_MAX_NESTING) {
        ptx_fail(&parser->lexer, "nested more than %d deep", PTX_MAX_NESTING);
        return false;
    }
    parser->nesting++;
    return true;
}

static PtxValue integer(uint64_t bits) {
    return (PtxValue){.kind = PTX_INTEGER, .bits = bits};
}

uint64_t ptx_literal_bits(const PtxValue *literal, SimType type) {
    union {
        uint64_t bits;
        double wide;
        float narrow;
    } from = {literal->bits}, to = {0};
    if (literal->kind == PTX_FLOAT64 && sim_type_bits(type) == 32)
        to.narrow = (float)from.wide;
    else if (literal->kind == PTX_FLOAT32 && type == SIM_F64)
        to.wide = from.narrow;
    else
        to = from;
    return to.bits;
}

static PtxValue parse_number(PtxParser *parser) {
    PtxToken token = ptx_expect_kind(&parser->lexer, PTX_TOKEN_NUMBER, "a number");
    char text[80] = "", *end = text;
    memcpy(text, token.text, MIN(token.length, sizeof text - 1));
    char prefix = text[0] == '0' ? g_ascii_tolower(text[1]) : '\0';
    PtxValue value = integer(0);
    if ((prefix == 'f' && token.length == 10) || (prefix == 'd' && token.length == 18)) {
        value.kind = prefix == 'f' ? PTX_FLOAT32 : PTX_FLOAT64;
        value.bits = g_ascii_strtoull(text + 2, &end, 16);
    } else if (prefix != 'x' && strpbrk(text, ".eE")) {
        double real = g_ascii_strtod(text, &end);
        value.kind = PTX_FLOAT64;
        memcpy(&value.bits, &real, sizeof real);
    } else {
        value.bits = prefix == 'b' ? g_ascii_strtoull(text + 2, &end, 2) : g_ascii_strtoull(text, &end, 0);
        end += *end == 'U';
    }
    if ((size_t)(end - text) != token.length)
        ptx_fail_at(&parser->lexer, token.line, "`%s` is not a number", text);
    return value;
}

static uint64_t integer_of(PtxParser *parser, PtxValue value) {
    if (value.kind != PTX_INTEGER)
        ptx_fail(&parser->lexer, "expected an integer");
    return value.bits;
}

static PtxValue negate(PtxValue value) {
    if (value.kind == PTX_INTEGER)
        value.bits = -value.bits;
    else
        value.bits ^= 1ULL << (value.kind == PTX_FLOAT32 ? 31 : 63);
    return value;
}

static PtxValue parse_unary(PtxParser *parser) {
    PtxLexer *lexer = &parser->lexer;
    if (!ptx_nest(parser))
        return integer(0);
    PtxValue value;
    if (ptx_accept(lexer, "-")) {
        value = negate(parse_unary(parser));
    } else if (ptx_accept(lexer, "+")) {
        value = parse_unary(parser);
    } else if (ptx_accept(lexer, "~")) {
        value = integer(~integer_of(parser, parse_unary(parser)));
    } else if (ptx_accept(lexer, "!")) {
        value = integer(!integer_of(parser, parse_unary(parser)));
    } else if (ptx_accept(lexer, "(")) {
        value = ptx_parse_constant(parser);
        ptx_expect(lexer, ")");
    } else if (ptx_accept(lexer, "WARP_SZ")) {
        value = integer(SIM_LANES);
    } else {
        value = parse_number(parser);
    }
    parser->nesting--;
    return value;
}

static uint64_t divide(PtxParser *parser, int64_t a, int64_t b, bool remainder) {
    if (b == 0) {
        ptx_fail(&parser->lexer, "division by zero");
        return 0;
    }
    if (remainder)
        return (uint64_t)a % (uint64_t)b;
    return b == -1 ? -(uint64_t)a : (uint64_t)(a / b);
}

// clang-format off
#define OPERATORS(X) /* name, spelling, precedence, value */ \
    X(EITHER, "||", 1, a || b) X(BOTH, "&&", 2, a && b) X(OR, "|", 3, a | b) X(XOR, "^", 4, a ^ b) \
    X(AND, "&", 5, a & b) X(EQ, "==", 6, a == b) X(NE, "!=", 6, a != b) X(LT, "<", 7, a < b) \
    X(GT, ">", 7, a > b) X(LE, "<=", 7, a <= b) X(GE, ">=", 7, a >= b) \
    X(LEFT, "<<", 8, (uint64_t)a << (b & 63)) X(RIGHT, ">>", 8, a >> (b & 63)) \
    X(PLUS, "+", 9, (uint64_t)a + b) X(MINUS, "-", 9, (uint64_t)a - b) X(TIMES, "*", 10, (uint64_t)a * b) \
    X(OVER, "/", 10, divide(parser, a, b, false)) X(MODULO, "%", 10, divide(parser, a, b, true))
// clang-format on

typedef enum {
#define X(name, spelling, precedence, value) name,
    OPERATORS(X)
#undef X
        NO_OPERATOR
} Operator;

static const struct {
    const char *spelling;
    int precedence;
} operators[] = {
#define X(name, spelling, precedence, value) {spelling, precedence},
    OPERATORS(X)
#undef X
};

static uint64_t apply(PtxParser *parser, Operator which, int64_t a, int64_t b) {
    switch (which) {
#define X(name, spelling, precedence, value)                                                                 \
    case name:                                                                                               \
        return value;
        OPERATORS(X)
#undef X
    default:
        return 0;
    }
}

static PtxValue parse_binary(PtxParser *parser, int least_precedence) {
    PtxValue left = parse_unary(parser);
    for (;;) {
        Operator which = 0;
        while (which < NO_OPERATOR && !ptx_is(&parser->lexer, operators[which].spelling))
            which++;
        if (which == NO_OPERATOR || operators[which].precedence < least_precedence)
            return left;
        ptx_next(&parser->lexer);
        PtxValue right = parse_binary(parser, operators[which].precedence + 1);
        left = integer(
            apply(parser, which, (int64_t)integer_of(parser, left), (int64_t)integer_of(parser, right)));
    }
}

PtxValue ptx_parse_constant(PtxParser *parser) {
    PtxValue value = parse_binary(parser, 1);
    if (!ptx_accept(&parser->lexer, "?") || !ptx_nest(parser))
        return value;
    PtxValue if_true = ptx_parse_constant(parser);
    ptx_expect(&parser->lexer, ":");
    PtxValue if_false = ptx_parse_constant(parser);
    parser->nesting--;
    return integer_of(parser, value) ? if_true : if_false;
}

int64_t ptx_parse_integer(PtxParser *parser) {
    return (int64_t)integer_of(parser, ptx_parse_constant(parser));
}

uint32_t ptx_parse_count(PtxParser *parser) {
    uint64_t count = integer_of(parser, parse_number(parser));
    if (count <= INT32_MAX)
        return count;
    ptx_fail(&parser->lexer, "%" G_GUINT64_FORMAT " is too large", count);
    return 0;
}
