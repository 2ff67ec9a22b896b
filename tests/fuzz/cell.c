// The cell reader: lexer, preprocessor, splitter, scope and the writers of units.
#include "cell/lexer.h"
#include "fuzz.h"
#include "notebook.h"

static char *expand(Reading *reading, const Item *item, GError **error) {
    g_autofree char *text = tokens_text(item_token(item, 0), tokens_end(item->tokens));
    return g_strdup_printf("wb::magic(0, wb::value(%s));", item->kind == ITEM_MAGIC ? "0" : text);
}

static void read_cell(Source *cell, void *scope) {
    g_autoptr(Tokens) tokens = lex_source(cell, 0, true);
    notebook_read(scope, cell, tokens, expand, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(Scope) scope = scope_new();
    macros_define_text(scope->sides[SIDE_DEVICE].macros, "__CUDA_ARCH__ 800");
    notebook_visit(data, size, read_cell, &scope);
    return 0;
}
