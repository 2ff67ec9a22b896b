#include "sim/checks/written.h"

#define WORD_BITS 64

struct Written {
    uint64_t serial, bytes;
    _Atomic uint64_t missing_bytes;
    _Atomic(_Atomic uint64_t *) bits; // one for each byte; NULL until part of it is written
};

static GMutex lock;
static GHashTable *tracked; // by serial

static void clear(void *written) {
    g_free(((Written *)written)->bits);
}

void written_unref(Written *written) {
    if (written)
        g_atomic_rc_box_release_full(written, clear);
}

void written_track(const SimAllocation *allocation) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!tracked)
        tracked = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)written_unref);
    Written *written = g_atomic_rc_box_new(Written);
    *written = (Written){allocation->serial, allocation->bytes, allocation->bytes};
    g_hash_table_insert(tracked, &written->serial, written);
}

Written *written_copy(const Written *written) {
    Written *copy = g_atomic_rc_box_new(Written);
    size_t bytes = (written->bytes / WORD_BITS + 1) * sizeof(uint64_t);
    *copy =
        (Written){written->serial, written->bytes, written->missing_bytes, g_memdup2(written->bits, bytes)};
    return copy;
}

void written_restore(const Written *copy) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    Written *written = written_copy(copy);
    g_hash_table_replace(tracked, &written->serial, written);
}

void written_forget(uint64_t serial) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (tracked)
        g_hash_table_remove(tracked, &serial);
}

Written *written_find(uint64_t serial) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    Written *written = tracked ? g_hash_table_lookup(tracked, &serial) : NULL;
    return written ? g_atomic_rc_box_acquire(written) : NULL;
}

static void subtract(Written *written, uint64_t bytes) {
    if (bytes && atomic_fetch_sub(&written->missing_bytes, bytes) == bytes)
        written_forget(written->serial);
}

static bool has_bits(Written *written) {
    if (G_LIKELY(written->bits))
        return true;
    _Atomic uint64_t *none = NULL, *bits = g_try_new0(_Atomic uint64_t, written->bytes / WORD_BITS + 1);
    if (!bits)
        subtract(written, written->missing_bytes);
    else if (!atomic_compare_exchange_strong(&written->bits, &none, bits))
        g_free(bits);
    return bits;
}

// `bytes` must not be 0, nor reach into the next word.
static uint64_t bits_of(uint64_t offset, uint64_t bytes) {
    return UINT64_MAX >> (WORD_BITS - bytes) << offset % WORD_BITS;
}

// Returns how many were not set before.
static unsigned set(Written *written, uint64_t word, uint64_t bits) {
    if (!(bits & ~written->bits[word]))
        return 0;
    uint64_t fresh = bits & ~atomic_fetch_or(&written->bits[word], bits);
    return fresh == UINT64_MAX ? WORD_BITS : __builtin_popcountll(fresh);
}

void written_mark_range(Written *written, uint64_t offset, uint64_t bytes) {
    if (bytes == written->bytes)
        subtract(written, written->missing_bytes);
    if (!written->missing_bytes || !has_bits(written))
        return;
    uint64_t fresh = 0;
    for (uint64_t end = offset + bytes, step; offset < end; offset += step) {
        step = MIN(end - offset, WORD_BITS - offset % WORD_BITS);
        fresh += set(written, offset / WORD_BITS, bits_of(offset, step));
    }
    subtract(written, fresh);
}

void written_mark_access(Written *written, const SimAccess *access) {
    if (!written->missing_bytes || !has_bits(written))
        return;
    uint64_t start = access->origin - access->region->base, word = 0, bits = 0, fresh = 0;
    SIM_EACH_LANE(lane, access->mask) {
        uint64_t offset = start + access->offsets[lane];
        if (offset / WORD_BITS != word) {
            fresh += set(written, word, bits);
            word = offset / WORD_BITS;
            bits = 0;
        }
        bits |= bits_of(offset, access->bytes);
    }
    subtract(written, fresh + set(written, word, bits));
}

SimMask written_missing(const Written *written, const SimAccess *access) {
    const _Atomic uint64_t *bits = written->bits;
    if (!written->missing_bytes)
        return 0;
    if (!bits)
        return access->mask;
    uint64_t start = access->origin - access->region->base;
    SimMask missing = 0;
    SIM_EACH_LANE(lane, access->mask) {
        uint64_t offset = start + access->offsets[lane];
        missing |= (SimMask) !(bits[offset / WORD_BITS] & bits_of(offset, access->bytes)) << lane;
    }
    return missing;
}
