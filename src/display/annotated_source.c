#include "display/annotated_source.h"

#include "display/table.h"
#include "display/units.h"

#include <string.h>

enum { SOURCE_WIDTH = 64 };

// `per` names the count that this one is divided by, where that ratio is the thing to read.
static const struct {
    const char *heading;
    size_t field, per;
} columns[] = {
    {">global requests", offsetof(AnnotatedLine, global_requests)},
    {">sectors (each)", offsetof(AnnotatedLine, global_sectors), offsetof(AnnotatedLine, global_requests)},
    {">shared requests", offsetof(AnnotatedLine, shared_requests)},
    {">wavefronts (each)", offsetof(AnnotatedLine, shared_wavefronts),
     offsetof(AnnotatedLine, shared_requests)},
    {">divergent branches", offsetof(AnnotatedLine, divergent_branches)},
    {">FLOPs", offsetof(AnnotatedLine, flops)},
};

enum { COLUMN_COUNT = G_N_ELEMENTS(columns) };

static uint64_t *count_in(const AnnotatedLine *line, size_t field) {
    return (uint64_t *)((const char *)line + field);
}

static void add_counts(Table *table, const AnnotatedLine *line, const AnnotatedLine *total) {
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        if (*count_in(total, columns[i].field) == 0)
            continue;
        uint64_t count = *count_in(line, columns[i].field),
                 per = columns[i].per ? *count_in(line, columns[i].per) : 0;
        g_autofree char *figure = count > 0 ? format_count(count) : g_strdup("");
        table_add_cell(table, per > 0 ? "%s (%.3g)" : "%s", figure,
                       per > 0 ? (double)count / (double)per : 0);
    }
}

static char *shortened(const char *source) {
    g_autofree char *valid = g_strchomp(g_strdelimit(g_utf8_make_valid(source ? source : "", -1), "\t", ' '));
    if (g_utf8_strlen(valid, -1) <= SOURCE_WIDTH)
        return g_steal_pointer(&valid);
    *g_utf8_offset_to_pointer(valid, SOURCE_WIDTH - 1) = '\0';
    return g_strconcat(valid, "…", NULL);
}

void page_annotated_source(Page *page, const char *caption, const AnnotatedLine *lines, size_t count) {
    AnnotatedLine total = {0};
    const char *headings[COLUMN_COUNT + 3] = {">line", "`source"}, **heading = headings + 2;
    for (size_t column = 0; column < COLUMN_COUNT; column++) {
        for (size_t i = 0; i < count; i++)
            *count_in(&total, columns[column].field) += *count_in(&lines[i], columns[column].field);
        if (*count_in(&total, columns[column].field) > 0)
            *heading++ = columns[column].heading;
    }
    g_autoptr(Table) table = table_new(caption, headings);
    for (const AnnotatedLine *line = lines; line < lines + count; line++) {
        table_begin_row(table);
        table_add_cell(table, "%d", line->line);
        table_take_cell(table, shortened(line->source));
        add_counts(table, line, &total);
        if (line->wasteful)
            table_flag_row(table);
    }
    table_begin_row(table);
    table_add_cell(table, "total");
    table_take_cell(table, g_strdup(""));
    add_counts(table, &total, &total);
    page_table(page, table);
}
