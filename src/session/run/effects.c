#include "session/run/effects.h"

#include "cell/view.h"

// What is known to leave nothing that later code could see, except through its arguments.
static const char HARMLESS_IMPORTS[] =
    "^(warpbook_|__cuda|__cxa_|__gxx_|__gmon_|__stack_chk_|_Unwind_|_ITM_|_ZT[IVS]|_Z[nd][wla]|_ZSt\\d+__"
    "throw|"
    "_ZNK?St7__cxx1112basic_string|_ZNSt6chrono|_ZNSt8ios_base4Init|cudaEvent|"
    "(cuda(LaunchKernel|DeviceSynchronize|GetLastError|GetErrorString|GetErrorName|Malloc|Free|Memcpy|Memset)"
    "|"
    "printf|__printf_chk|puts|putchar|malloc|calloc|free|mem(cpy|move|set|cmp)|str(len|cmp)|__assert_fail|"
    "(sqrt|pow|exp|log|sin|cos|fmax|fmin|floor|ceil)f?)$)";

static const char FILE_IMPORTS[] = "basic_(filebuf|[io]?fstream)|__basic_file|filesystem|"
                                   "^(f(re)?open|open(at|dir)?|creat|stat|access|popen|system)(64)?$";

static const char ALLOCATING_IMPORTS[] = "^(cuda(Malloc(?!$|Managed$)|HostAlloc)|cuMem)";

bool definitions_have_state(const Closure *closure) {
    for (guint index = 0; index < closure->items->len; index++) {
        const Item *item = closure->items->pdata[index];
        if (item_is_symbol(item) || item->kind == ITEM_GLOBAL)
            return true;
        const Token *inside = token_find(item_token(item, 0), "{");
        if (tokens_contain(inside, tokens_end(item->tokens), "static thread_local"))
            return true;
    }
    return false;
}

bool definitions_have_destructor(const Closure *closure) {
    for (guint index = 0; index < closure->items->len; index++) {
        const Item *item = closure->items->pdata[index];
        for (const Token *token = item_token(item, 0); token->kind; token++) {
            if (!token_is(token, "~") || !token_is_identifier(token + 1) || !token_is(token + 2, "("))
                continue;
            const Token *body = token_find(token, "{ ;");
            if (token_is(body, "{") && !token_is(body + 1, "}"))
                return true;
        }
    }
    return false;
}

// `regex` keeps the compiled pattern from call to call.
static guint count_matches(const GPtrArray *imports, const char *pattern, GRegex **regex) {
    if (!*regex)
        *regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    guint count = 0;
    for (guint index = 0; index < imports->len; index++)
        count += g_regex_match(*regex, imports->pdata[index], 0, NULL);
    return count;
}

bool imports_may_change_libraries(const GPtrArray *imports) {
    static GRegex *regex;
    return count_matches(imports, HARMLESS_IMPORTS, &regex) < imports->len;
}

bool imports_use_files(const GPtrArray *imports) {
    static GRegex *regex;
    return count_matches(imports, FILE_IMPORTS, &regex) > 0;
}

bool imports_allocate_otherwise(const GPtrArray *imports) {
    static GRegex *regex;
    return count_matches(imports, ALLOCATING_IMPORTS, &regex) > 0;
}
