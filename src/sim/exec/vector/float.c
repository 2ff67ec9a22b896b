// The common forms of floating-point arithmetic. ops/float.c and ops/convert.c have every form, and the same
// results.
#include "sim/exec/vector/lanes.h"
#include "sim/ops/number.h"

INLINE uint32_t flushed_if(bool flushes, uint32_t word) {
    return flushes ? flush_word(word) : word;
}

INLINE float zero_if(bool flushes, float value) {
    return as_float(float_word(value) & ~(-(uint32_t)flushes >> 1));
}

#define SINGLE_FORM(name, flushes, value)                                                                    \
    LANEWISE(name, 1, G_GNUC_UNUSED float x = as_float(flushed_if(flushes, A)),                              \
             y = as_float(flushed_if(flushes, B)), z = as_float(flushed_if(flushes, C));                     \
             out[l] = flushed_if(flushes, result(value)))
#define SINGLE(name, value) SINGLE_FORM(name, false, value) SINGLE_FORM(name##_ftz, true, value)
// A result that is rounded up to the smallest normal number may still be flushed: see float_underflows.
#define SCALING(name, value)                                                                                 \
    SINGLE_FORM(name, false, value)                                                                          \
    INLINE float name##_value(float x, float y, float z) {                                                   \
        return value;                                                                                        \
    }                                                                                                        \
    SINGLE_FORM(name##_ftz, true, zero_if(fabsf(name##_value(2 * x, y, 2 * z)) < 0x1p-125F, value))
#define DOUBLE(name, sources, value)                                                                         \
    WARPWISE(                                                                                                \
        name, 2, _Alignas(32) double xs[SIM_LANES], ys[SIM_LANES], zs[SIM_LANES]; gather_pair(a, xs);        \
        gather_pair(sources > 1 ? b : a, ys); gather_pair(sources > 2 ? c : a, zs); EACH_LANE {              \
            G_GNUC_UNUSED double x = xs[l], y = ys[l], z = zs[l];                                            \
            xs[l] = (value);                                                                                 \
        } scatter_pair(xs, out))

// A NaN loses to a number, and -0 is less than +0.
INLINE float extreme(float x, float y, bool greatest) {
    uint32_t a = float_word(x), b = float_word(y);
    uint32_t takes_x = -((greatest ? x > y : x < y) | (y != y));
    return as_float(choose(-(x == y), greatest ? a & b : a | b, choose(takes_x, a, b)));
}

// The series for 2^f, with f at most a half, is exact to far more than a float's precision.
INLINE float exponential(float x) {
    static const double terms[] = {1.0178086009239700e-07, 1.3215486790144310e-06,
                                   1.5252733804059841e-05, 1.5403530393381610e-04,
                                   1.3333558146428443e-03, 9.6181291076284772e-03,
                                   5.5504108664821580e-02, 2.4022650695910072e-01,
                                   6.9314718055994531e-01, 1};
    double bounded =
        as_float(choose(-(x < -160), float_word(-160), choose(-(x > 160), float_word(160), float_word(x))));
    double shifted = bounded + 0x1.8p52, fraction = bounded - (shifted - 0x1.8p52), sum = 0;
#pragma GCC unroll 10
    for (unsigned i = 0; i < G_N_ELEMENTS(terms); i++)
        sum = sum * fraction + terms[i];
    return (float)(sum * as_double((double_word(shifted) + 1023) << 52));
}

INLINE float saturate(float x) {
    return as_float(choose(-(x >= 1), float_word(1), float_word(x) & -(x > 0)));
}

SINGLE(add, x + y)
SINGLE(subtract, x - y)
SCALING(multiply, x *y)
SCALING(multiply_add, fmaf(x, y, z))
SCALING(divide, x / y)
// It multiplies by the reciprocal, which is flushed when the divisor is above 2^126.
SINGLE(divide_quickly,
       as_float(choose(-(fabsf(y) > 0x1p126F), float_word(x *copysignf(0, y)), float_word(x / y))))
SINGLE(reciprocal, 1 / x)
SINGLE(root, sqrtf(x))
SINGLE(reciprocal_root, (float)(1 / sqrt((double)x)))
SINGLE(absolute, fabsf(x))
SINGLE(negate, -x)
SINGLE(minimum, extreme(x, y, false))
SINGLE(maximum, extreme(x, y, true))
SINGLE(power, exponential(x))
SINGLE(clamp, saturate(x))
SINGLE(round_nearest, nearbyintf(x))
SINGLE(round_inward, truncf(x))
SINGLE(round_down, floorf(x))
SINGLE(round_up, ceilf(x))

DOUBLE(add64, 2, x + y)
DOUBLE(subtract64, 2, x - y)
DOUBLE(multiply64, 2, x *y)
DOUBLE(multiply_add64, 3, fma(x, y, z))
DOUBLE(divide64, 2, x / y)
DOUBLE(reciprocal64, 1, 1 / x)
DOUBLE(root64, 1, sqrt(x))

INLINE void set_rounding(int mode) {
#ifdef __AVX2__
    _mm_setcsr(_MM_MASK_MASK | _MM_EXCEPT_MASK |
               mode << 3); // fesetround is slow, since it sets the x87's too
#else
    fesetround(mode);
#endif
}

// expf() rounds downward. Behind a volatile pointer, the arithmetic cannot be moved across either call.
static void multiply_add_directed(SimWarp *warp, const SimOp *op, SimMask mask) {
    SimRun volatile opaque = op->ftz ? multiply_add_ftz : multiply_add;
    set_rounding(host_rounding(op->rounding));
    opaque(warp, op, mask);
    set_rounding(FE_TONEAREST);
}

// It saturates, and a NaN gives 0.
INLINE uint32_t truncate_s32(float x) {
    uint32_t fits = -(fabsf(x) < 0x1p31F);
    return (int32_t)as_float(float_word(x) & fits) | (-(x >= 0x1p31F) & INT32_MAX) |
           (-(x <= -0x1p31F) & 0x80000000);
}

INLINE uint32_t truncate_u32(float x) {
    uint32_t upper_half = truncate_s32(x - 0x1p31F) + 0x80000000;
    return choose(-(x >= 0x1p31F), upper_half, truncate_s32(x) & -(x > 0));
}

NARROW(from_s32, float_word((float)(int32_t)A))
NARROW(from_u32, float_word((float)A))
NARROW(from_u16, float_word((float)(int32_t)(A & 0xFFFF)))
NARROW(to_s32, truncate_s32(as_float(A)))
NARROW(to_s32_nearest, truncate_s32(nearbyintf(as_float(A))))
NARROW(to_u32, truncate_u32(as_float(A)))
WIDE(double_from_s32, double_word((int32_t)A))
WIDE(double_from_u32, double_word((int32_t)(A ^ 0x80000000) + 0x1p31))
WIDE(widen, double_word(as_float(A)))
NARROW(narrow, float_word((float)as_double(A64)))

#define BOTH(form, shape, function, count)                                                                   \
    {form " f32", shape, .run = function, .flops = count}, {                                                 \
        form " ftz f32", shape, .run = function##_ftz, .flops = count                                        \
    }

VECTOR_ROWS(float) = {
    BOTH("add rn?", "n s s", add, 1),
    BOTH("sub rn?", "n s s", subtract, 1),
    BOTH("mul rn?", "n s s", multiply, 1),
    BOTH("fma rn", "n s s s", multiply_add, 2),
    BOTH("div rn|full", "n s s", divide, 1),
    BOTH("div approx", "n s s", divide_quickly, 1),
    BOTH("rcp rn|approx", "n s", reciprocal, 1),
    BOTH("sqrt rn|approx", "n s", root, 1),
    BOTH("rsqrt approx", "n s", reciprocal_root, 1),
    BOTH("ex2 approx", "n s", power, 1),
    BOTH("abs", "n s", absolute, 0),
    BOTH("neg", "n s", negate, 0),
    BOTH("min", "n s s", minimum, 0),
    BOTH("max", "n s s", maximum, 0),
    BOTH("cvt sat f32", "n s", clamp, 0),
    BOTH("cvt rni f32", "n s", round_nearest, 0),
    BOTH("cvt rzi f32", "n s", round_inward, 0),
    BOTH("cvt rmi f32", "n s", round_down, 0),
    BOTH("cvt rpi f32", "n s", round_up, 0),
    {"fma rz|rm|rp ftz? f32", "n s s s", .run = multiply_add_directed, .flops = 2},
    {"add rn? f64", "w l l", .run = add64, .flops = 1},
    {"sub rn? f64", "w l l", .run = subtract64, .flops = 1},
    {"mul rn? f64", "w l l", .run = multiply64, .flops = 1},
    {"fma rn f64", "w l l l", .run = multiply_add64, .flops = 2},
    {"div rn f64", "w l l", .run = divide64, .flops = 1},
    {"rcp rn f64", "w l", .run = reciprocal64, .flops = 1},
    {"sqrt rn f64", "w l", .run = root64, .flops = 1},
    {"cvt rn f32 s32", "n s", .run = from_s32},
    {"cvt rn f32 u32", "n s", .run = from_u32},
    {"cvt rn f32 u16", "n s", .run = from_u16},
    {"cvt rzi ftz? s32 f32", "n s", .run = to_s32},
    {"cvt rni ftz? s32 f32", "n s", .run = to_s32_nearest},
    {"cvt rzi ftz? u32 f32", "n s", .run = to_u32},
    {"cvt rn f64 s32", "w s", .run = double_from_s32},
    {"cvt rn f64 u32", "w s", .run = double_from_u32},
    {"cvt f64 f32", "w s", .run = widen},
    {"cvt rn f32 f64", "n l", .run = narrow},
    {0},
};
