#include "session/build.h"

#include "cell/lexer.h"
#include "cell/mentions.h"
#include "cell/old_forms.h"
#include "cell/view.h"
#include "compiler/words.h"
#include "session/complaints.h"
#include "session/devices.h"
#include "session/second_opinion.h"
#include "session/surroundings.h"

static GPtrArray *words_from(const GPtrArray *names) {
    GPtrArray *words = words_new();
    for (guint index = 0; index < names->len; index++)
        words_add(words, names->pdata[index]);
    return words;
}

// "sum" from "ns::sum<float>".
const char *plain_name(const char *name) {
    g_autofree char *qualified = g_strndup(name, strcspn(name, "<"));
    const char *colon = strrchr(qualified, ':');
    return g_intern_string(colon ? colon + 1 : qualified);
}

// A function among the arguments is demangled as `&(square(float))`.
char *name_expression(const char *demangled) {
    static GRegex *function;
    function = function ? function
                        : g_regex_new("&\\((?:[^()<>]* )?([\\w:]+(?:<[^()]*>)?)\\([^()]*\\)\\)", 0, 0, NULL);
    return g_regex_replace(function, demangled, -1, 0, "&\\1", 0, NULL);
}

static void want_kernel(const Build *build, Wanted *wanted, const char *name) {
    closure_add_name(wanted->closure, name);
    for (guint index = 0; build->object && build->object->succeeded && index < build->object->kernels->len;
         index++) {
        const Symbol *stub = build->object->kernels->pdata[index];
        g_autofree char *expression =
            strchr(stub->name, '<') && plain_name(stub->name) == name ? name_expression(stub->name) : NULL;
        if (expression)
            wanted_add_instance(wanted, expression);
    }
}

static bool is_device_code(const Scope *scope, Item *item) {
    return item->is_device || is_device_only_type(scope, item) || item->kind == ITEM_DEVICE_VARIABLE ||
           (item->kind == ITEM_TYPE &&
            tokens_contain(item_token(item, 0), tokens_end(item->tokens), "__device__"));
}

// A magic's kernel gets a module of its own, so that editing the user's does not compile it again. Kernels
// that share device variables must share a module.
static void plan_kernel(Build *build, const Item *kernel, GPtrArray *shared_names) {
    const Reading *reading = build->reading;
    g_auto(Wanted) wanted;
    wanted_init(&wanted, reading->draft);
    want_kernel(build, &wanted, kernel->name);
    Module *module = NULL;
    if (!reading->is_program && !wanted_has_variables(&wanted))
        module = item_is_internal(kernel) ? modules_start(build->session, &wanted, build->flags, false)
                                          : modules_find(build->session, &wanted, build->flags);
    if (module) {
        g_hash_table_insert(build->modules, (gpointer)kernel->name, module);
    } else {
        want_kernel(build, &build->shared, kernel->name);
        g_ptr_array_add(shared_names, (gpointer)kernel->name);
    }
}

static void start_modules(Build *build) {
    const Reading *reading = build->reading;
    wanted_init(&build->shared, reading->draft);
    guint ambient_count = build->shared.closure->items->len;
    bool has_ambient_code = false;
    for (guint index = 0; index < reading->definitions[SIDE_DEVICE]->len; index++) {
        Item *item = reading->definitions[SIDE_DEVICE]->pdata[index];
        if (is_device_code(reading->draft, item) && !item_is_internal(item) &&
            (item->kind == ITEM_OTHER || scope_holds(reading->draft, SIDE_DEVICE, item))) {
            closure_add_item(build->shared.closure, item);
            has_ambient_code = true;
        }
    }
    g_autoptr(GPtrArray) shared_names = g_ptr_array_new();
    for (guint index = 0; build->needs_host && index < build->host.closure->items->len; index++) {
        const Item *item = build->host.closure->items->pdata[index];
        if (item_is_symbol(item))
            closure_add_name(build->shared.closure, item->name);
        else if (item->kind == ITEM_KERNEL && !g_hash_table_contains(build->modules, item->name) &&
                 !g_ptr_array_find(shared_names, item->name, NULL))
            plan_kernel(build, item, shared_names);
    }
    if (build->shared.closure->items->len == ambient_count && !has_ambient_code)
        return;
    build->shared_module = modules_find(build->session, &build->shared, build->flags);
    if (!build->shared_module)
        build->shared_module =
            modules_start(build->session, &build->shared, build->flags, reading->is_program);
    for (guint index = 0; index < shared_names->len; index++)
        g_hash_table_insert(build->modules, shared_names->pdata[index], module_ref(build->shared_module));
}

GPtrArray *build_modules(const Build *build) {
    GPtrArray *modules = g_ptr_array_new();
    if (build->shared_module)
        g_ptr_array_add(modules, build->shared_module);
    g_autoptr(GList) others = build->modules ? g_hash_table_get_values(build->modules) : NULL;
    for (GList *each = others; each; each = each->next)
        if (!g_ptr_array_find(modules, each->data, NULL))
            g_ptr_array_add(modules, each->data);
    return modules;
}

// OpenMP's functions, like a library's, are linked by their #include alone.
static void add_implied_flags(const Build *build, GPtrArray *flags) {
    if (build->host.closure && needs_uses(&build->host.needs, "omp_*"))
        words_add(flags, "-Xcompiler", "-fopenmp");
}

static void set_unit(Build *build, UnitKind kind) {
    const HostUnit *host = &build->host;
    g_clear_pointer(&build->passed_flags, g_ptr_array_unref);
    g_clear_pointer(&build->includes, g_ptr_array_unref);
    g_clear_pointer(&build->links, g_ptr_array_unref);
    g_clear_pointer(&build->files, g_ptr_array_unref);
    build->passed_flags = flags_without_macros(build->flags);
    add_implied_flags(build, build->passed_flags);
    build->includes = words_from(host->needs.includes);
    build->links = words_from(host->needs.links);
    build->files = g_ptr_array_ref(host->writer.sources);
    build->unit = (Unit){.kind = kind,
                         .text = host->writer.text->str,
                         .identity = kind == UNIT_HOST ? host->writer.identity->str : NULL,
                         .flags = words_of(build->passed_flags),
                         .architecture = devices_architecture(build->session),
                         .precompiled = words_of(build->includes),
                         .optimize = host->has_loops && !build->reading->is_program, // nvcc does not

                         .libraries = words_of(build->links)};
}

static bool compile_object(Build *build, Job *started, GError **error) {
    g_autoptr(Job) job = started ? started : compiler_start(build->session->compiler, &build->unit);
    g_clear_pointer(&build->object, product_unref);
    return (build->object = job_finish(job, build->session->frontend, error)) != NULL;
}

// The first statement that leads to a definition in `source`.
static Position position_of_use(const Reading *reading, const Source *source) {
    for (guint index = 0; reading->statements && index < reading->statements->len; index++) {
        Item *statement = reading->statements->pdata[index];
        g_autoptr(Closure) closure = closure_new(reading->draft, SIDE_HOST, VIEW_WHOLE);
        closure_add_names(closure, item_view(statement, VIEW_WHOLE)->mentions);
        for (guint at = 0; at < closure->items->len; at++)
            if (((Item *)closure->items->pdata[at])->cell == source)
                return item_position(statement);
    }
    return (Position){0};
}

static bool reject(const Build *build, const Product *product, const GPtrArray *sources, bool is_device,
                   GError **error) {
    const Reading *reading = build->reading;
    Complaint complaint = {product, sources, reading->draft, reading->cell, is_device};
    complain(&complaint, error);
    const Source *source = complaint_position(&complaint).source;
    Position use = source && source != reading->cell ? position_of_use(reading, source) : (Position){0};
    if (use.source)
        error_append(error, position_message(use, reading->cell, "this cell uses that definition here."));
    return false;
}

static Position position_of_nested_launch(const Reading *reading) {
    const GPtrArray *definitions = reading->definitions[SIDE_DEVICE];
    for (guint index = 0; index < definitions->len; index++) {
        const Tokens *tokens = item_view(definitions->pdata[index], VIEW_DEVICE)->tokens;
        for (const Token *token = tokens_begin(tokens); token->kind; token++)
            if (launch_closing(token))
                return token->position;
    }
    return (Position){0};
}

static bool finish_nvcc(Build *build, const char *reason, GError **error) {
    if (!g_strcmp0(reason, DYNAMIC_PARALLELISM) && build->session->is_simulated)
        return fail_at(
            error, ERROR_NEEDS_GPU, position_of_nested_launch(build->reading), build->reading->cell,
            "a kernel launches a kernel here, which is dynamic parallelism.\nThe simulator can't run "
            "that; a GPU can.");
    build->unit.relocatable = !g_strcmp0(reason, DYNAMIC_PARALLELISM);
    g_clear_pointer(&build->shared_module, module_unref);
    g_hash_table_remove_all(build->modules);
    build->needs_host = true;
    return compile_object(build, NULL, error) &&
           (build->object->succeeded || reject(build, build->object, build->files, false, error));
}

// Further files are not read as the cell is, so old forms are looked for in the text as it was typed.
static GPtrArray *program_flags(const Build *build) {
    const GPtrArray *headers = build->reading->cell->headers;
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    bool has_old_forms = old_forms_find(build->reading->input, found);
    for (guint index = 0; index < headers->len; index++)
        has_old_forms |= old_forms_find_in_file(((Source *)headers->pdata[index])->path, found);
    for (char **path = build->sources; path && *path; path++)
        has_old_forms |= old_forms_find_in_file(*path, found);
    GPtrArray *flags = words_new();
    words_extend(flags, build->flags);
    add_implied_flags(build, flags);
    if (has_old_forms)
        words_add(flags, "-include", OLD_CUDA_HEADER);
    return flags;
}

// The program's own #define of a macro from --define gives way, and its lines keep their numbers.
static char *text_with_defines(const Build *build, GString *head) {
    char *text = clean_program_text(build->reading->input);
    for (char **define = build->defines; define && *define; define++) {
        g_string_append_printf(head, "#define %s\n", *define);
        g_autofree char *pattern =
            g_strdup_printf("^( *# *define +)(%.*s)\\b", (int)strcspn(*define, " "), *define);
        g_autoptr(GRegex) own = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
        g_autofree char *earlier = text;
        text = g_regex_replace(own, earlier, -1, 0, "\\1wb_unused_\\2", 0, NULL);
    }
    return text;
}

static bool build_program_with_nvcc(Build *build, const char *reason, GError **error) {
    const Reading *reading = build->reading;
    g_autoptr(GString) head = g_string_new(NULL);
    g_string_printf(
        head,
        "#define WARPBOOK_SIMULATED %d\n#include <assert.h>\n#include <math.h>\n#include <stdint.h>\n"
        "#include <stdio.h>\n#include <stdlib.h>\n",
        build->session->is_simulated);
    g_autofree char *text = text_with_defines(build, head);
    g_clear_pointer(&build->files, g_ptr_array_unref);
    g_clear_pointer(&build->links, g_ptr_array_unref);
    build->files = g_ptr_array_new();
    g_ptr_array_add(build->files, reading->cell);
    g_ptr_array_extend(build->files, reading->cell->headers, NULL, NULL);
    g_autofree char *name = sources_file_name(build->files, 0);
    g_free(build->program_text);
    build->program_text = g_strconcat(head->str, "#line 1 \"", name, "\"\n", text, NULL);
    const char *folder = reading->surroundings->folder;
    g_free(build->folder);
    build->folder = g_canonicalize_filename(folder ? folder : ".", NULL);
    g_clear_pointer(&build->passed_flags, g_ptr_array_unref);
    build->passed_flags = program_flags(build);
    build->links = build->host.closure ? words_from(build->host.needs.links) : words_new();
    build->unit = (Unit){.kind = UNIT_NVCC,
                         .text = build->program_text,
                         .flags = words_of(build->passed_flags),
                         .architecture = devices_architecture(build->session),

                         .libraries = words_of(build->links),
                         .sources = build->sources,
                         .folder = build->folder};
    return finish_nvcc(build, reason, error);
}

bool build_with_nvcc_alone(Build *build, GError **error) {
    build->modules = build->modules ? build->modules
                                    : g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)module_unref);
    return build_program_with_nvcc(build, NULL, error);
}

static bool build_with_nvcc(Build *build, const char *reason, GError **error) {
    if (build->reading->is_program)
        return build_program_with_nvcc(build, reason, error);
    host_unit_clear(&build->host);
    if (!host_unit_init(&build->host, build->reading, VIEW_WHOLE, error))
        return false;
    set_unit(build, UNIT_NVCC);
    return finish_nvcc(build, reason, error);
}

// Its stubs name the instantiations, so with a template among the kernels the host half goes first.
static bool has_template_kernels(const Build *build) {
    for (guint index = 0; index < build->host.closure->items->len; index++) {
        const Item *item = build->host.closure->items->pdata[index];
        if (item->kind == ITEM_KERNEL && item->is_template)
            return true;
    }
    return false;
}

static const char *reason_for_nvcc(const Build *build) {
    g_autoptr(GPtrArray) modules = build_modules(build);
    for (guint index = 0; index < modules->len; index++)
        if (((Module *)modules->pdata[index])->nvcc_reason)
            return ((Module *)modules->pdata[index])->nvcc_reason;
    for (guint index = 0; build->object && build->object->succeeded && index < build->object->kernels->len;
         index++)
        if (strstr(((Symbol *)build->object->kernels->pdata[index])->name, "{lambda"))
            return "a lambda as a template's argument";
    return build->host.needs.nvcc_reason;
}

// A mistake that both compilers see is told once, in NVRTC's words.
static bool judge(Build *build, GError **error) {
    g_autoptr(GPtrArray) modules = build_modules(build);
    for (guint index = 0; index < modules->len; index++) {
        Module *module = modules->pdata[index];
        if (!modules_finish(build->session, module, error))
            return false;
        if (!module->product->succeeded)
            return reject(build, module->product, module->sources, true, error);
    }
    if (build->object && build->object->was_cached &&
        build->object->diagnostics->len) { // its lines may have moved
        build->unit.identity = NULL;
        if (!compile_object(build, NULL, error))
            return false;
    }
    return !build->object || build->object->succeeded ||
           reject(build, build->object, build->files, false, error);
}

// A cell gets nvcc's second opinion only where it may differ, since that takes seconds.
static bool may_be_the_splits_fault(const Build *build) {
    if (build->object && !build->object->succeeded)
        return split_fails_host(build->object, build->host.closure);
    g_autoptr(GPtrArray) modules = build_modules(build);
    for (guint index = 0; index < modules->len; index++) {
        const Module *module = modules->pdata[index];
        if (module->product && !module->product->succeeded)
            return split_fails_device(module);
    }
    return false;
}

bool build_run(Build *build, GError **error) {
    build->modules = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)module_unref);
    if (!host_unit_init(&build->host, build->reading, VIEW_HOST, error))
        return false;
    if (build->host.needs.nvcc_reason || (build->sources && *build->sources) ||
        compiler_flags_need_nvcc(build->flags))
        return build_with_nvcc(build, build->host.needs.nvcc_reason, error);
    set_unit(build, UNIT_HOST);
    g_autoptr(Job) job = build->needs_host ? compiler_start(build->session->compiler, &build->unit) : NULL;
    if (job && has_template_kernels(build) && !compile_object(build, g_steal_pointer(&job), error))
        return false;
    start_modules(build);
    const char *reason = reason_for_nvcc(build);
    if (reason) {
        g_clear_pointer(&job, job_free);
        return build_with_nvcc(build, reason, error);
    }
    if (job && !compile_object(build, g_steal_pointer(&job), error))
        return false;
    g_autoptr(GError) ours = NULL;
    if (judge(build, &ours))
        return true;
    if (error_kind(ours) == ERROR_COMPILE && !build->reading->is_program && may_be_the_splits_fault(build)) {
        if (build_with_nvcc(build, NULL, error))
            return true;
        if (error_kind(*error) != ERROR_COMPILE)
            return false;
        g_clear_error(error);
    }
    g_propagate_error(error, g_steal_pointer(&ours));
    return false;
}

void build_clear(Build *build) {
    host_unit_clear(&build->host);
    wanted_clear(&build->shared);
    g_clear_pointer(&build->passed_flags, g_ptr_array_unref);
    g_clear_pointer(&build->includes, g_ptr_array_unref);
    g_clear_pointer(&build->links, g_ptr_array_unref);
    g_clear_pointer(&build->files, g_ptr_array_unref);
    g_clear_pointer(&build->program_text, g_free);
    g_clear_pointer(&build->folder, g_free);
    g_clear_pointer(&build->object, product_unref);
    g_clear_pointer(&build->shared_module, module_unref);
    g_clear_pointer(&build->modules, g_hash_table_unref);
}
