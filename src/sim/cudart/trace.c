#include "sim/cudart/trace.h"

#include <jansson.h>

#define MAX_ROWS 10000

static unsigned recording; // counts them, so that marks left from an earlier one mean nothing
static json_t *rows;       // NULL between recordings; a row's id is its index
static size_t dropped;
static bool is_paused;
static double origin_ms;
static GHashTable *stream_numbers;
static TraceMark host;

static bool is_current(const TraceMark *mark) {
    return rows && mark->recording == recording && mark->rows;
}

static guint index_of(const TraceMark *mark, guint id) {
    guint i = 0;
    while (i < mark->rows->len && g_array_index(mark->rows, guint, i) != id)
        i++;
    return i;
}

static void add(TraceMark *mark, guint id) {
    if (!is_current(mark)) {
        trace_mark_clear(mark);
        *mark = (TraceMark){recording, g_array_new(false, false, sizeof id)};
    }
    if (index_of(mark, id) == mark->rows->len)
        g_array_append_val(mark->rows, id);
}

void trace_mark_clear(TraceMark *mark) {
    g_clear_pointer(&mark->rows, g_array_unref);
}

void trace_start(void) {
    g_free(trace_stop());
    recording++;
    rows = json_array();
    dropped = 0;
    is_paused = false;
    origin_ms = (double)g_get_monotonic_time() / 1e3;
    stream_numbers = g_hash_table_new(NULL, NULL);
}

void trace_set_paused(bool paused) {
    is_paused = paused;
}

char *trace_stop(void) {
    json_auto_t *trace =
        json_pack("{so sI}", "rows", rows ? rows : json_array(), "dropped", (json_int_t)(rows ? dropped : 0));
    rows = NULL;
    g_clear_pointer(&stream_numbers, g_hash_table_unref);
    return json_dumps(trace, JSON_COMPACT);
}

void trace_follow(TraceMark *mark, const TraceMark *earlier) {
    for (guint i = 0; is_current(earlier) && i < earlier->rows->len; i++)
        add(mark, g_array_index(earlier->rows, guint, i));
}

static int stream_number(uint64_t stream_id) {
    void *key = GSIZE_TO_POINTER(stream_id);
    if (stream_id && !g_hash_table_contains(stream_numbers, key))
        g_hash_table_insert(stream_numbers, key, GUINT_TO_POINTER(g_hash_table_size(stream_numbers) + 1));
    return GPOINTER_TO_INT(g_hash_table_lookup(stream_numbers, key));
}

void trace_submitted(TraceMark *mark, const Work *work, uint64_t stream_id) {
    if (!rows || !work || !work->type->operation)
        return;
    guint id = json_array_size(rows);
    if (id == MAX_ROWS || is_paused) {
        dropped += !is_paused;
        trace_mark_clear(mark);
        return;
    }
    trace_follow(mark, &host);
    json_t *after = json_array();
    for (guint i = 0; is_current(mark) && i < mark->rows->len; i++)
        json_array_append_new(after, json_integer(g_array_index(mark->rows, guint, i)));
    json_array_append_new(rows,
                          json_pack("{si si si ss ss sI sf sf so}", "id", (int)id, "device",
                                    work->device->number, "stream", stream_number(stream_id), "operation",
                                    work->type->operation, "name", work->name, "bytes",
                                    (json_int_t)work->bytes, "start_ms", 0.0, "end_ms", 0.0, "after", after));
    trace_mark_clear(mark);
    add(mark, id);
}

void trace_ran(const TraceMark *mark, double start_ms, double end_ms) {
    if (!is_current(mark))
        return;
    json_t *row = json_array_get(rows, g_array_index(mark->rows, guint, 0));
    json_object_set_new(row, "start_ms", json_real(start_ms - origin_ms));
    json_object_set_new(row, "end_ms", json_real(end_ms - origin_ms));
}

// A row stands for all that it follows, which keeps the host's list short.
static void forget_what_it_follows(guint id) {
    const json_t *after = json_object_get(json_array_get(rows, id), "after");
    for (size_t i = 0; is_current(&host) && i < json_array_size(after); i++) {
        guint at = index_of(&host, json_integer_value(json_array_get(after, i)));
        if (at < host.rows->len)
            g_array_remove_index(host.rows, at);
    }
}

void trace_host_waited(const TraceMark *mark) {
    trace_follow(&host, mark);
    for (guint i = 0; is_current(mark) && i < mark->rows->len; i++)
        forget_what_it_follows(g_array_index(mark->rows, guint, i));
}
