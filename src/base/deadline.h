// Deadlines on the monotonic clock, for loops around poll.
#pragma once

#include <glib.h>

typedef gint64 Deadline; // microseconds

#define DEADLINE_NEVER G_MAXINT64

// A negative time never comes.
static inline Deadline deadline_in(int ms) {
    return ms < 0 ? DEADLINE_NEVER : g_get_monotonic_time() + ms * G_TIME_SPAN_MILLISECOND;
}

// A timeout for poll: rounded up, 0 once the deadline has passed, and -1 for never.
static inline int deadline_left_ms(Deadline deadline) {
    if (deadline == DEADLINE_NEVER)
        return -1;
    gint64 left = deadline - g_get_monotonic_time();
    return left <= 0 ? 0 : (int)((left + G_TIME_SPAN_MILLISECOND - 1) / G_TIME_SPAN_MILLISECOND);
}

static inline gboolean deadline_passed(Deadline deadline) {
    return g_get_monotonic_time() >= deadline;
}
