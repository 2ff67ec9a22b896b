// Puts a sighting into words.
#include "sim/checks/watch.h"
#include "sim/exec/decoder.h"
#include "sim/exec/machine.h"

#include <inttypes.h>

#define UPDATE_REACH 24 // instructions, from the load of `x += ...` to its store

const char *problem_type(Problem problem) {
    static const char *const types[] = {
        [PROBLEM_RACE] = "race",
        [PROBLEM_UNWRITTEN] = "uninitialized",
        [PROBLEM_TOO_LARGE] = "unchecked",
        [PROBLEM_TWO_BARRIERS] = "divergent_barrier",
        [PROBLEM_SKIPPED_BARRIER] = "divergent_barrier",
        [PROBLEM_SKIPPED_COLLECTIVE] = "warp_mask",
        [PROBLEM_MASK_LACKS_SELF] = "warp_mask",
        [PROBLEM_MASKS_DIFFER] = "warp_mask",
        [PROBLEM_STRAY_SHUFFLE] = "warp_mask",
    };
    return types[problem];
}

static DimText thread_of(const Party *party, const SimLaunch *launch) {
    return dim_text(dim_from_number(party->thread, launch->block), launch->block);
}

static DimText block_of(const Party *party, const SimLaunch *launch) {
    return dim_text(dim_from_number(party->block, launch->grid), launch->grid);
}

static int line_of(const Party *party) {
    return party->op->position.file ? party->op->position.line : party->op->ptx_line;
}

// From 1; 0 if no argument points to the region's start.
static unsigned argument_into(const SimRegion *region, const SimLaunch *launch) {
    const SimKernelInfo *info = sim_kernel_info(launch->kernel);
    for (unsigned i = 0; i < info->parameter_count; i++) {
        uint64_t pointer = 0;
        if (info->parameters[i].bytes == sizeof pointer)
            memcpy(&pointer, (const uint8_t *)launch->parameters + info->parameters[i].offset,
                   sizeof pointer);
        if (pointer == region->base)
            return i + 1;
    }
    return 0;
}

static char *array_text(const SimRegion *region, const SimLaunch *launch) {
    if (region->name)
        return g_strdup_printf("%s`%s`", region->space == SIM_SHARED ? "shared " : "", region->name);
    if (region->space == SIM_SHARED)
        return g_strdup("shared memory");
    unsigned argument = argument_into(region, launch);
    return argument ? g_strdup_printf(SIM_ARGUMENT_WORDS "%u", argument)
                    : g_strdup_printf("an allocation of %" PRIu64 " bytes", region->bytes);
}

static char *element_text(const Sighting *sighting, const SimLaunch *launch) {
    const SimRegion *region = &sighting->region;
    char *array = array_text(region, launch);
    size_t bytes =
        region->element_bytes ? region->element_bytes : sim_type_bits(sighting->own.op->types[0]) / 8;
    if (region->name && bytes == region->bytes)
        return array;
    g_autofree char *whole = array;
    return g_strdup_printf("%s %" PRIu64 " of %s", bytes ? "element" : "byte",
                           sighting->offset / MAX(bytes, 1), whole);
}

static const char *verb_of(const Party *party) {
    static const char *const verbs[] = {"reads", "writes", "atomically updates"};
    return verbs[party->kind];
}

static bool is_load_for(const SimOp *load, const SimOp *store) {
    if (load->detail != DETAIL_LOAD || store->detail != DETAIL_STORE || load > store ||
        store - load > UPDATE_REACH)
        return false;
    SimOperand from = load->operands[load->first[1]], to = store->operands[0];
    return from.bank == to.bank && from.offset == to.offset && load->displacement == store->displacement;
}

static bool has_barrier_between(const SimOp *first, const SimOp *last) {
    while (first < last && first->flow != SIM_FLOW_BARRIER)
        first++;
    return first < last;
}

static char *barrier_cure(const Party *earlier, const Party *later) {
    if (line_of(earlier) == line_of(later))
        return g_strdup(earlier->kind == SIM_READ
                            ? "Read into a local variable, call __syncthreads(), and only then write."
                            : "Each step must wait for the one before: put __syncthreads() after this line, "
                              "where every thread reaches it.");
    const Party *first = earlier->op < later->op ? earlier : later,
                *second = first == earlier ? later : earlier;
    // With a barrier on the way there, the one that is missing is on the way back.
    bool wraps = has_barrier_between(first->op, second->op);
    int after = line_of(wraps ? second : first), before = line_of(wraps ? first : second);
    return g_strdup_printf(
        "Put __syncthreads() after line %d and before line %d%s, where every thread reaches it.", after,
        before, before < after ? " comes round again" : "");
}

static char *race_cure(const Sighting *sighting) {
    const Party *own = &sighting->own, *other = &sighting->other;
    if (sighting->may_be_locked)
        return g_strdup(
            "If a lock or a flag is meant to order them, both threads must use the same one, with "
            "__threadfence() after taking it and before releasing it.");
    if (is_load_for(other->op, own->op) || is_load_for(own->op, other->op))
        return g_strdup("Both start from the same old value, so an update is lost. Use atomicAdd or another "
                        "atomic function.");
    if (own->kind == SIM_ATOMIC && other->kind == SIM_ATOMIC)
        return g_strdup(
            "An atomic whose name ends in _block is atomic only within its block. Use the plain one.");
    if (own->kind == other->kind && line_of(own) == line_of(other))
        return g_strdup(
            "Only one of the values survives. Give each thread an element of its own, let one thread "
            "write, or use an atomic function.");
    if (own->block != other->block)
        return g_strdup(
            "Blocks run in any order, and __syncthreads() holds only one block. Write to a second "
            "array, or split the work into two launches.");
    return barrier_cure(other, own);
}

static char *explain_race(const Sighting *sighting, const SimLaunch *launch) {
    const Party *own = &sighting->own, *other = &sighting->other;
    g_autofree char *element = element_text(sighting, launch), *cure = race_cure(sighting);
    g_autofree char *elsewhere = own->block == other->block
                                     ? g_strdup("")
                                     : g_strconcat(" of block ", block_of(own, launch).text, NULL);
    return g_strdup_printf(
        "%s %s (line %d) and thread %s%s %s it (line %d), with nothing to say which comes first.\n%s",
        verb_of(other), element, line_of(other), thread_of(own, launch).text, elsewhere, verb_of(own),
        line_of(own), cure);
}

static char *explain_unwritten(const Sighting *sighting, const SimLaunch *launch) {
    g_autofree char *element = element_text(sighting, launch);
    return g_strdup_printf(
        "%s %s, which nothing has written.\n%s", verb_of(&sighting->own), element,
        sighting->region.space == SIM_SHARED
            ? "Shared memory starts with whatever was left in it. Write every element that "
              "is read (a zero, past the end of the data), then call __syncthreads()."
            : "cudaMalloc does not clear memory. Fill all of it first, with cudaMemcpy, "
              "cudaMemset or a kernel; sizes count bytes.");
}

static const char *collective_name(const SimOp *op) {
    return g_str_has_prefix(op->spelling, "shfl")  ? "a shuffle"
           : g_str_has_prefix(op->spelling, "bar") ? "__syncwarp"
                                                   : "a warp-wide function";
}

#define MASK_CURE                                                                                            \
    "\nThe mask must name exactly the lanes that make the call. Let the whole warp make it, or get the "     \
    "mask "                                                                                                  \
    "from __ballot_sync before the branch."

// It continues "Thread 3 of block 1 ".
static char *predicate_of(const Sighting *sighting, const SimLaunch *launch) {
    const Party *own = &sighting->own, *other = &sighting->other;
    DimText other_thread = thread_of(other, launch);
    switch (sighting->problem) {
    case PROBLEM_RACE:
        return explain_race(sighting, launch);
    case PROBLEM_UNWRITTEN:
        return explain_unwritten(sighting, launch);
    case PROBLEM_TOO_LARGE:
        return g_strdup_printf("writes to an array of %" PRIu64 " bytes, too large to be checked for races.\n"
                               "Check the kernel on less data.",
                               sighting->region.bytes);
    case PROBLEM_TWO_BARRIERS:
        return g_strdup_printf(
            "waits at the barrier on line %d, while thread %s waits at the one on line %d.\n"
            "A block's threads must all reach the same __syncthreads(). Move it out of the branch.",
            line_of(own), other_thread.text, line_of(other));
    case PROBLEM_SKIPPED_BARRIER:
        return g_strdup_printf(
            "waits at this barrier, but thread %s goes past without it.\nA block's threads must "
            "all reach the same __syncthreads(). Move it out of the branch, or give the loop "
            "the same length in every thread.",
            other_thread.text);
    case PROBLEM_SKIPPED_COLLECTIVE:
        return g_strdup_printf(
            "calls %s with the mask 0x%08x, but thread %s, which that names, goes past without "
            "calling it." MASK_CURE,
            collective_name(own->op), own->members, other_thread.text);
    case PROBLEM_MASK_LACKS_SELF:
        return g_strdup_printf("calls %s with the mask 0x%08x, which leaves out its own lane, %u." MASK_CURE,
                               collective_name(own->op), own->members, own->thread % SIM_LANES);
    case PROBLEM_MASKS_DIFFER:
        return g_strdup_printf("calls %s with the mask 0x%08x, but thread %s joins it with 0x%08x." MASK_CURE,
                               collective_name(own->op), own->members, other_thread.text, other->members);
    default:
        return g_strdup(
            "shuffles a value from a lane that takes no part, so the value is undefined.\nKeep the "
            "whole warp in the shuffle, and give the spare lanes a harmless value such as 0.");
    }
}

char *sighting_explain(const Sighting *sighting, const SimLaunch *launch) {
    const Party *subject = sighting->problem == PROBLEM_RACE ? &sighting->other : &sighting->own;
    g_autofree char *predicate = predicate_of(sighting, launch);
    return g_strdup_printf("Thread %s of block %s %s", thread_of(subject, launch).text,
                           block_of(subject, launch).text, predicate);
}
