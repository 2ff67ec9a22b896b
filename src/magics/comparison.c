#include "magics/comparison.h"

#include "display/units.h"

#include <math.h>
#include <string.h>

enum { SHOWN_DIFFERENCES = 5 };

typedef struct {
    const Array *got, *want;
    const Comparison *comparison;
    size_t want_step; // 0 if one element serves for all
    double tolerance, mean;
} Judge;

static double default_tolerance(NumberType type) {
    switch (type) {
    case NUMBER_F16:
        return 1e-3;
    case NUMBER_BF16:
        return 1e-2;
    case NUMBER_F32:
        return 1e-5;
    case NUMBER_F64:
        return 1e-12;
    default:
        return 0;
    }
}

// A long double holds any 64-bit integer.
static long double exact(const Array *array, size_t index) {
    if (array->type == NUMBER_I64)
        return (long double)((const int64_t *)array->data)[index];
    if (array->type == NUMBER_U64)
        return (long double)((const uint64_t *)array->data)[index];
    return number_at(array->type, array->data, index);
}

static double mean_magnitude(const Array *array) {
    double mean = 0;
    size_t finite = 0, count = array_length(array) * (size_t)array->lanes;
    for (size_t index = 0; index < count; index++) {
        double magnitude = fabs(number_at(array->type, array->data, index));
        if (isfinite(magnitude)) {
            mean += magnitude / (double)count; // a sum could overflow
            finite++;
        }
    }
    return finite ? mean * ((double)count / (double)finite) : 0;
}

static bool is_equal(const Judge *judge, long double got, long double want) {
    long double allowed =
        judge->comparison->is_absolute ? judge->tolerance : judge->tolerance * (fabsl(want) + judge->mean);
    return got == want || (isfinite(got) && isfinite(want) && fabsl(got - want) <= allowed);
}

static bool numbers_pass(const Judge *judge, long double got, long double want) {
    const char *relation = judge->comparison->relation;
    if (isnan(got) || isnan(want))
        return false;
    if (relation[0] == '=' || relation[0] == '!')
        return is_equal(judge, got, want) == (relation[0] == '=');
    bool is_beyond = relation[0] == '<' ? got < want : got > want;
    return is_beyond || (relation[1] &&
                         (got == want || (judge->comparison->tolerance >= 0 && is_equal(judge, got, want))));
}

static bool element_passes(const Judge *judge, size_t index) {
    const Array *got = judge->got, *want = judge->want;
    size_t wanted = index * judge->want_step;
    bool needs_one_lane = judge->comparison->relation[0] == '!';
    if (got->type == NUMBER_OPAQUE)
        return !memcmp((const char *)got->data + index * got->element_bytes,
                       (const char *)want->data + wanted * got->element_bytes,
                       got->element_bytes) != needs_one_lane;
    for (size_t lane = 0; lane < (size_t)got->lanes; lane++)
        if (numbers_pass(judge, exact(got, index * (size_t)got->lanes + lane),
                         exact(want, wanted * (size_t)want->lanes + lane % (size_t)want->lanes)) ==
            needs_one_lane)
            return needs_one_lane;
    return !needs_one_lane;
}

static void append_element(GString *text, const Array *array, size_t index) {
    g_string_append(text, array->type == NUMBER_OPAQUE ? "these bytes" : array->lanes > 1 ? "(" : "");
    for (int lane = 0; array->type != NUMBER_OPAQUE && lane < array->lanes; lane++) {
        g_autofree char *number =
            number_text(array->type, array->data, index * (size_t)array->lanes + (size_t)lane);
        g_string_append_printf(text, "%s%s", lane ? ", " : "", number);
    }
    g_string_append(text, array->lanes > 1 ? ")" : "");
}

static void append_difference(GString *text, const Judge *judge, size_t index) {
    const Array *got = judge->got;
    const char *relation = judge->comparison->relation, *range = strrchr(got->name, '[');
    g_string_append_len(text, got->name, got->rank && range && strchr(range, ':') ? range - got->name : -1);
    size_t stride = array_length(got);
    for (int axis = 0; axis < got->rank; axis++) {
        stride /= got->shape[axis];
        g_string_append_printf(text, "[%zu]",
                               index / stride % got->shape[axis] + (axis ? 0 : got->first_index));
    }
    if (got->type == NUMBER_OPAQUE) {
        g_string_append(text, relation[0] == '=' ? " has other bytes than it should" : " has the same bytes");
        return;
    }
    if (judge->comparison->member)
        g_string_append_printf(text, ".%s", judge->comparison->member);
    append_element(g_string_append(text, " is "), got, index);
    g_string_append_printf(text, ", but should be %s%s", relation[0] == '=' ? "" : relation,
                           relation[0] == '=' ? "" : " ");
    append_element(text, judge->want, index * judge->want_step);
}

char *compare_arrays(const Array *got, const Array *want, const Comparison *comparison, char **summary) {
    size_t length = array_length(got), failures = 0;
    Judge judge = {got, want, comparison, want->rank > 0, comparison->tolerance};
    if (judge.tolerance < 0)
        judge.tolerance = number_is_floating(got->type)
                              ? MAX(default_tolerance(got->type), default_tolerance(want->type))
                              : 0;
    judge.mean = judge.tolerance > 0 && got->type != NUMBER_OPAQUE ? mean_magnitude(want) : 0;
    g_autoptr(GString) examples = g_string_new(NULL);
    for (size_t index = 0; index < length; index++)
        if (!element_passes(&judge, index) && failures++ < SHOWN_DIFFERENCES)
            append_difference(g_string_append(examples, got->rank ? "\n  " : ""), &judge, index);
    g_autofree char *all = format_count(length), *failed = format_count(failures);
    g_autoptr(GString) value = g_string_new(NULL);
    if (!got->rank)
        append_element(value, got, 0);
    *summary = got->rank ? g_strdup_printf("%s element%s", all, plural(length))
                         : g_strdup_printf("it is %s", value->str);
    if (!failures)
        return NULL;
    if (!got->rank)
        return g_strdup_printf("%s.", examples->str);
    return g_strdup_printf("%s of %s element%s differ%s.%s%s", failed, all, plural(length),
                           failures == 1 ? "s" : "", examples->str,
                           failures > SHOWN_DIFFERENCES ? "\n  ..." : "");
}
