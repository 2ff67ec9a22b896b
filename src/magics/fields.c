#include "magics/fields.h"

#include "base/rounding.h"
#include "cell/view.h"
#include "display/array.h"
#include "display/table.h"

enum { MAX_FIELDS = 32, MAX_NESTING = 4, HEAD_ROWS = 8, TAIL_ROWS = 4 };

// The struct as laid out so far.
typedef struct {
    const Scope *scope;
    GArray *fields;
    size_t bytes, alignment;
    int nesting;
} Layout;

static NumberType named_number(const char *name) {
    static const char *const names[] = {
        [NUMBER_BOOL] = "bool",
        [NUMBER_I8] = "char int8_t",
        [NUMBER_U8] = "uchar uint8_t",
        [NUMBER_I16] = "short int16_t",
        [NUMBER_U16] = "ushort uint16_t",
        [NUMBER_I32] = "int int32_t",
        [NUMBER_U32] = "uint uint32_t",
        [NUMBER_I64] = "long longlong int64_t",
        [NUMBER_U64] = "ulong ulonglong uint64_t size_t",
        [NUMBER_F16] = "half __half",
        [NUMBER_BF16] = "nv_bfloat16 __nv_bfloat16",
        [NUMBER_F32] = "float",
        [NUMBER_F64] = "double",
    };
    for (NumberType type = NUMBER_BOOL; type <= NUMBER_F64; type++)
        if (word_in(name, names[type]))
            return type;
    return NUMBER_OPAQUE;
}

// "uchar" for `unsigned char`.
static char *type_word(const Specifiers *specifiers) {
    if (specifiers->type_name)
        return g_strdup(specifiers->type_name->text);
    const Token *begin = specifiers->begin, *end = specifiers->end,
                *word = token_find(begin, "bool char short long float double ;");
    return g_strconcat(tokens_contain(begin, end, "unsigned") ? "u" : "", word < end ? word->text : "int",
                       NULL);
}

static void place(Layout *layout, const Layout *member, const char *name) {
    layout->bytes = round_up(layout->bytes, member->alignment);
    for (guint index = 0; index < member->fields->len; index++) {
        Field field = g_array_index(member->fields, Field, index);
        g_autofree char *path = g_strconcat(name, *field.name ? "." : "", field.name, NULL);
        field.name = g_intern_string(path);
        field.offset += layout->bytes;
        g_array_append_val(layout->fields, field);
    }
    layout->bytes += member->bytes;
    layout->alignment = MAX(layout->alignment, member->alignment);
}

static bool lay_out_numbers(Layout *layout, const char *word) {
    size_t length = strlen(word),
           lanes = strchr("1234", word[length - 1]) ? (size_t)(word[length - 1] - '0') : 0;
    g_autofree char *scalar = g_strndup(word, length - (lanes > 0));
    NumberType type = named_number(scalar);
    if (type == NUMBER_OPAQUE)
        return false;
    for (size_t lane = 0; lane < MAX(lanes, 1); lane++) {
        Field field = {lanes ? (const char *[]){"x", "y", "z", "w"}[lane] : "", type,
                       lane * number_bytes(type)};
        g_array_append_val(layout->fields, field);
    }
    layout->bytes = MAX(lanes, 1) * number_bytes(type);
    layout->alignment = lanes % 2 ? number_bytes(type) : MIN(layout->bytes, 16);
    return true;
}

static bool lay_out(Layout *layout, const char *type_name);

static bool add_member(Layout *layout, const Token *member) {
    Specifiers specifiers;
    Declarator declarator;
    if (token_in(member, "public private protected using typedef static static_assert ;"))
        return true;
    if (!parse_declaration(member, NULL, &specifiers, &declarator) || specifiers.tag_body ||
        tokens_contain(member, specifiers.end, "virtual alignas __align__ __attribute__ <"))
        return false;
    g_autofree char *word = type_word(&specifiers);
    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(Field));
    Layout one = {layout->scope, fields, 0, 1, layout->nesting + 1};
    if (!lay_out(&one, word))
        return false;
    for (;; declarator = parse_declarator(declarator.end + 1, &specifiers, NULL)) {
        const Token *after = declarator.name_end;
        bool is_array = token_is(after, "[");
        guint64 count = 1;
        if (declarator.name != declarator.begin || !token_in(declarator.end, ", ;") ||
            (is_array && (!token_is(after + 2, "]") || token_is(after + 3, "[") ||
                          !g_ascii_string_to_unsigned(after[1].text, 10, 1, MAX_FIELDS, &count, NULL))))
            return false;
        for (guint64 index = 0; index < count; index++) {
            g_autofree char *element = g_strdup_printf("%s[%d]", declarator.name->text, (int)index);
            place(layout, &one, is_array ? element : declarator.name->text);
        }
        if (layout->fields->len > MAX_FIELDS || token_is(declarator.end, ";"))
            return layout->fields->len <= MAX_FIELDS;
    }
}

static bool lay_out(Layout *layout, const char *type_name) {
    const Item *item = scope_item(layout->scope, SIDE_HOST, g_intern_string(type_name));
    if (!item)
        return lay_out_numbers(layout, type_name);
    if (item->kind != ITEM_TYPE || !item->body_index || item->is_template || layout->nesting > MAX_NESTING)
        return false;
    g_autoptr(Tokens) tokens = item_layout(item);
    const Token *first = tokens_begin(tokens), *body = token_find(first, "{");
    if (first->kind == TOKEN_PRAGMA || tokens_contain(first, body, ": union enum") ||
        (layout->nesting && tokens_contain(first, body, "(")))
        return false;
    for (const Token *member = body + 1; !token_closes(member); member = MAX(member_end(member), member + 1))
        if (!add_member(layout, member))
            return false;
    layout->bytes = round_up(layout->bytes, layout->alignment);
    return layout->fields->len > 0;
}

GArray *fields_of(const Scope *scope, const Array *array) {
    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(Field));
    Layout layout = {scope, fields, 0, 1, 0};
    const char *colon = strrchr(array->type_name, ':');
    if (array->type != NUMBER_OPAQUE || !lay_out(&layout, colon ? colon + 1 : array->type_name))
        return NULL;
    // The compiler's size bears the layout out. An aligned struct is padded to a power of two.
    bool agrees = layout.bytes <= array->element_bytes && array->element_bytes <= round_up(layout.bytes, 16);
    return agrees ? g_steal_pointer(&fields) : NULL;
}

static void add_row(Table *table, json_t *values, const Array *array, const GArray *fields, size_t index) {
    table_begin_row(table);
    table_add_cell(table, array->rank ? "[%zu]" : "", index + array->first_index);
    for (guint at = 0; at < fields->len; at++) {
        const Field *field = &g_array_index(fields, Field, at);
        const char *place = (const char *)array->data + index * array->element_bytes + field->offset;
        double number = number_at(field->type, place, 0);
        table_take_cell(table, number_text(field->type, place, 0));
        bool is_whole = !number_is_floating(field->type) && number < 0x1p53;
        json_array_append_new(values, is_whole ? json_integer((json_int_t)number) : json_figure(number));
    }
}

json_t *display_fields(const Array *array, const GArray *fields) {
    g_autoptr(GPtrArray) headings = g_ptr_array_new_with_free_func(g_free);
    json_t *values = json_array(), *shape = json_array(), *names = json_array();
    g_ptr_array_add(headings, g_strdup(">`"));
    for (guint at = 0; at < fields->len; at++) {
        g_ptr_array_add(headings, g_strconcat(">`", g_array_index(fields, Field, at).name, NULL));
        json_array_append_new(names, json_string(g_array_index(fields, Field, at).name));
    }
    g_ptr_array_add(headings, NULL);
    g_autofree char *title = array_title(array);
    g_autoptr(Table) table = table_new(title, (const char *const *)headings->pdata);
    size_t length = array_length(array);
    for (size_t index = 0; index < length; index++) {
        if (index == HEAD_ROWS && length > HEAD_ROWS + TAIL_ROWS + 1) {
            table_begin_row(table);
            table_add_cell(table, "…");
            index = length - TAIL_ROWS;
        }
        add_row(table, values, array, fields, index);
    }
    for (int axis = 0; axis < array->rank; axis++)
        json_array_append_new(shape, json_integer((json_int_t)array->shape[axis]));
    json_t *bundle = table_bundle(table);
    bundle_set_data(bundle, json_pack("{s:s, s:o, s:s, s:o, s:o, s:o}", "kind", "buffer", "name",
                                      json_text(array->name), "type", array->type_name, "shape", shape,
                                      "values", values, "fields", names));
    return bundle;
}

Array field_array(const Array *array, const Field *field) {
    Array column = *array;
    column.type = field->type;
    column.element_bytes = number_bytes(field->type);
    char *data = g_malloc(array_length(array) * column.element_bytes);
    for (size_t index = 0; index < array_length(array); index++)
        memcpy(data + index * column.element_bytes,
               (const char *)array->data + index * array->element_bytes + field->offset,
               column.element_bytes);
    column.data = data;
    return column;
}
