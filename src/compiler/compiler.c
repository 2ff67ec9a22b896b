// A job's life: find it in the cache, or start its tool in a folder of its own; wait; store the folder.
// Tools write to files, not pipes, so they run on while the kernel waits for another job.
#include "compiler/compiler.h"

#include "base/deadline.h"
#include "base/error.h"
#include "base/paths.h"
#include "compiler/files.h"
#include "compiler/folder.h"
#include "compiler/headers.h"
#include "compiler/nvrtc_client.h"
#include "compiler/product.h"
#include "compiler/tools.h"
#include "compiler/words.h"
#include "display/note.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REMEMBERED_PRODUCTS = 64, PROGRESS_AFTER_MS = 1500, CHECK_MS = 100 };

struct Compiler {
    char *private_dir;
    Tools tools;
    Cache cache;
    Headers headers;
    NvrtcClient nvrtc;
    Job *warm_up;
    GQueue recent;      // of Products, the latest first
    GHashTable *macros; // a prelude -> the macros that it defines
    char **system_dirs; // where the host compiler looks for <headers>
};

struct Job {
    Compiler *compiler;
    UnitKind kind;
    GError *error;
    Product *product;
    char *key;
    bool is_reusable;  // we know all the files that it depends on
    GPtrArray *inputs; // the user's files that it reads
    char *folder;      // until it is stored
    NvrtcRequest request;
    Child child;
};

Compiler *compiler_new_at(const char *private_dir) {
    Compiler *compiler = g_new0(Compiler, 1);
    compiler->private_dir = g_strdup(private_dir);
    compiler->tools.include_dir = g_build_filename(private_dir, "include", NULL);
    compiler->macros = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    headers_init(&compiler->headers);
    return compiler;
}

Compiler *compiler_new(void) {
    g_autofree char *private_dir = installed_path("lib/warpbook");
    return compiler_new_at(private_dir);
}

void compiler_release(Compiler *compiler) {
    nvrtc_client_stop(&compiler->nvrtc);
    g_clear_pointer(&compiler->warm_up, job_free);
    headers_clear(&compiler->headers);
    headers_init(&compiler->headers);
}

void compiler_free(Compiler *compiler) {
    if (!compiler)
        return;
    compiler_release(compiler);
    headers_clear(&compiler->headers);
    cache_close(&compiler->cache);
    tools_clear(&compiler->tools);
    g_queue_clear_full(&compiler->recent, (GDestroyNotify)product_unref);
    g_hash_table_unref(compiler->macros);
    g_strfreev(compiler->system_dirs);
    g_strfreev(compiler->nvrtc.argv);
    g_free(compiler->private_dir);
    g_free(compiler);
}

static bool open_tools(Compiler *compiler, UnitKind kind, GError **error) {
    return tools_find(&compiler->tools, error) && cache_open(&compiler->cache, error) &&
           (kind == UNIT_DEVICE || tools_find_host(&compiler->tools, error));
}

// An entry of the cache, from memory if it was used lately.
static Product *load_entry(Compiler *compiler, const char *folder, UnitKind kind) {
    g_autofree char *path = g_build_filename(folder, FILE_OUTPUT, NULL);
    Product *product = NULL;
    for (GList *link = compiler->recent.head; link && !product; link = link->next)
        if (strcmp(((Product *)link->data)->path, path) == 0)
            product = link->data;
    if (product)
        g_queue_remove(&compiler->recent, product);
    if (product && !folder_has(folder, FILE_OUTPUT))
        g_clear_pointer(&product, product_unref);
    if (!product && !(product = product_read(folder, kind))) {
        folder_remove(folder);
        return NULL;
    }
    g_queue_push_head(&compiler->recent, product);
    if (compiler->recent.length > REMEMBERED_PRODUCTS)
        product_unref(g_queue_pop_tail(&compiler->recent));
    return product_ref(product);
}

// `recipe` is all that decides the result, beside the text. Finds the job's product, or else makes its
// folder.
static bool find_or_begin(Job *job, const Unit *unit, const GPtrArray *recipe, GError **error) {
    Compiler *compiler = job->compiler;
    g_autoptr(GPtrArray) words = words_new();
    words_add(words, compiler->tools.version, unit->identity ? unit->identity : unit->text);
    words_add(words, unit->kind == UNIT_DEVICE ? "" : compiler->tools.host_file);
    words_extend(words, words_of(recipe));
    words_extend(words, unit->name_expressions);
    words_extend(words, unit->precompiled);
    if (!job->is_reusable)
        words_take(words, g_uuid_string_random());
    job->key = cache_key(words_of(words));

    g_autofree char *entry = cache_find(&compiler->cache, job->key);
    if (entry && (job->product = load_entry(compiler, entry, unit->kind))) {
        job->product->was_cached = true;
        return true;
    }
    return (job->folder = cache_job_folder(&compiler->cache, error)) &&
           folder_write_text(job->folder, FILE_SOURCE, unit->text, error);
}

static bool write_list(const char *folder, const char *name, char **words, GError **error) {
    g_autoptr(GString) bytes = g_string_new(NULL);
    for (; words && *words; words++)
        g_string_append_len(bytes, *words, (gssize)strlen(*words) + 1);
    return bytes->len == 0 || folder_write(folder, name, bytes->str, bytes->len, error);
}

// NVRTC does not say which files it read.
static bool includes_users_header(const char *text, const Flags *flags) {
    if (flags->include_dirs->len == 0)
        return false;
    g_autoptr(GRegex) include = g_regex_new("#\\s*include\\s*[<\"]([^>\"\\n]+)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(include, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        for (char **folder = words_of(flags->include_dirs); *folder; folder++)
            if (folder_has(*folder, name))
                return true;
    }
    return false;
}

static bool start_device(Job *job, const Unit *unit, const Flags *flags, GError **error) {
    Compiler *compiler = job->compiler;
    const Toolkit *toolkit = compiler->tools.toolkit;
    g_autoptr(GPtrArray) options = words_new();
    tools_add_device_options(&compiler->tools, unit, flags, options);
    if (includes_users_header(unit->text, flags)) {
        job->is_reusable = false;
        // Nor may its precompiled header be reused, and that is known by the options.
        words_printf(options, "-DWB_COMPILE=%u", compiler->cache.job_count);
    }
    if (!find_or_begin(job, unit, options, error) || job->product)
        return job->product != NULL;
    if (!compiler->nvrtc.argv) {
        g_autofree char *program = g_build_filename(compiler->private_dir, "warpbook-compiler", NULL);
        g_autofree char *library =
            g_strdup_printf("%s/libnvrtc.so.%d", toolkit->library_dir, toolkit->version / 1000);
        compiler->nvrtc.argv = g_strdupv((char *[]){program, library, compiler->cache.scratch, NULL});
    }
    job->request.folder = job->folder;
    return write_list(job->folder, FILE_OPTIONS, words_of(options), error) &&
           write_list(job->folder, FILE_EXPRESSIONS, unit->name_expressions, error) &&
           nvrtc_client_send(&compiler->nvrtc, &job->request, error);
}

static bool run_tool(Job *job, GPtrArray *command, GError **error) {
    words_add(command, "-o");
    words_take(command, g_build_filename(job->folder, FILE_OUTPUT, NULL));
    g_autoptr(GPtrArray) environment = words_new();
    words_printf(environment, "TMPDIR=%s", job->folder);
    // Each of nvcc's runs of the preprocessor adds to this file.
    if (job->kind == UNIT_NVCC)
        words_printf(environment, "DEPENDENCIES_OUTPUT=%s/" FILE_DEPENDENCIES, job->folder);

    g_autofree char *log_path = g_build_filename(job->folder, FILE_LOG, NULL);
    int log = open(log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (log < 0)
        return fail(error, ERROR_USAGE, "The compiler can't write %s. Is the disk full?", log_path);
    ChildOptions options = {words_of(command), words_of(environment), .output = log};
    bool started = child_start(&job->child, &options, error);
    close(log);
    return started;
}

static char *find_header(Compiler *compiler, const GPtrArray *command, char **includes) {
    g_autofree char *version = g_strconcat(compiler->tools.version, compiler->tools.host_file, NULL);
    g_autofree char *prelude = headers_prelude(includes);
    return headers_find(&compiler->headers, &compiler->cache, version, words_of(command), prelude);
}

// Until the unit's own header is precompiled, the plain one still saves most of the time.
static bool add_prelude(Job *job, char **includes, GPtrArray *command, GError **error) {
    bool is_plain = !includes || !*includes;
    g_autofree char *whole = find_header(job->compiler, command, includes);
    g_autofree char *part = whole || is_plain ? NULL : find_header(job->compiler, command, NULL);
    if (whole || part)
        words_add(command, "-include", whole ? whole : part);
    if (whole)
        return true;
    g_autofree char *prelude = headers_prelude(includes);
    words_add(command, "-include");
    words_take(command, g_build_filename(job->folder, FILE_PRELUDE, NULL));
    return folder_write_text(job->folder, FILE_PRELUDE, prelude, error);
}

static void add_source(const Job *job, GPtrArray *command) {
    words_take(command, g_build_filename(job->folder, FILE_SOURCE, NULL));
}

// A static library is copied into the result.
static void note_archives(Job *job, const Flags *flags) {
    for (char **folder = words_of(flags->library_dirs); *folder; folder++)
        for (char **name = words_of(flags->libraries); *name; name++)
            words_printf(job->inputs, "%s/lib%s.a", *folder, *name);
}

static bool start_host(Job *job, const Unit *unit, const Flags *flags, GError **error) {
    const Tools *tools = &job->compiler->tools;
    g_autoptr(GPtrArray) command = words_new(), rest = words_new(), recipe = words_new();
    tools_add_host_command(tools, unit, flags, command);
    tools_add_host_options(tools, flags, rest);
    if (!tools_add_host_linking(tools, unit, flags, rest, error))
        return false;
    words_extend(recipe, words_of(command));
    words_extend(recipe, words_of(rest));
    if (!find_or_begin(job, unit, recipe, error) || job->product)
        return job->product != NULL;
    if (!add_prelude(job, unit->precompiled, command, error))
        return false;
    words_add(command, "-MMD", "-MF");
    words_take(command, g_build_filename(job->folder, FILE_DEPENDENCIES, NULL));
    words_add(command, "-x", "c++");
    add_source(job, command);
    words_extend(command, words_of(rest));
    note_archives(job, flags);
    return run_tool(job, command, error);
}

static bool start_macros(Job *job, const Unit *unit, const Flags *flags, GError **error) {
    g_autoptr(GPtrArray) command = words_new();
    tools_add_host_command(&job->compiler->tools, unit, flags, command);
    words_add(command, "-dM", "-E", "-v", "-x", "c++");
    if (!find_or_begin(job, unit, command, error) || job->product)
        return job->product != NULL;
    add_source(job, command);
    return run_tool(job, command, error);
}

static bool start_nvcc(Job *job, const Unit *unit, const Flags *flags, GError **error) {
    const Tools *tools = &job->compiler->tools;
    g_autoptr(GPtrArray) command = words_new(), recipe = words_new();
    if (!tools_add_nvcc_command(tools, unit, flags, command, error))
        return false;
    // DEPENDENCIES_OUTPUT is g++'s alone, and ends at a space.
    job->is_reusable = !tools->host_is_clang && !strchr(job->compiler->cache.scratch, ' ');
    words_extend(recipe, words_of(command));
    words_take(recipe, g_get_current_dir());
    words_add(recipe, g_getenv("NVCC_PREPEND_FLAGS") ?: "", g_getenv("NVCC_APPEND_FLAGS") ?: "");
    if (!find_or_begin(job, unit, recipe, error) || job->product)
        return job->product != NULL;
    for (char **source = unit->sources; source && *source; source++)
        words_take(job->inputs, g_canonicalize_filename(*source, NULL));
    note_archives(job, flags);
    add_source(job, command);
    return tools_link_runtime(tools, job->folder, command, error) && run_tool(job, command, error);
}

static Job *start_job(Compiler *compiler, const Unit *unit, bool is_reusable) {
    Job *job = g_new(Job, 1);
    *job = (Job){compiler, unit->kind, .is_reusable = is_reusable, .inputs = words_new()};
    g_autoptr(Flags) flags = flags_parse(unit->flags, &job->error);
    if (flags && open_tools(compiler, unit->kind, &job->error)) {
        (unit->kind == UNIT_DEVICE ? start_device
         : unit->kind == UNIT_HOST ? start_host
         : unit->kind == UNIT_NVCC ? start_nvcc
                                   : start_macros)(job, unit, flags, &job->error);
    }
    return job;
}

Job *compiler_start(Compiler *compiler, const Unit *unit) {
    return start_job(compiler, unit, true);
}

static void stop_job(Job *job) {
    child_stop(&job->child);
    nvrtc_client_withdraw(&job->compiler->nvrtc, &job->request);
    if (job->folder)
        folder_remove(job->folder);
    g_clear_pointer(&job->folder, g_free);
}

void job_free(Job *job) {
    if (!job)
        return;
    stop_job(job);
    g_clear_error(&job->error);
    product_unref(job->product);
    g_ptr_array_unref(job->inputs);
    g_free(job->key);
    g_free(job);
}

static bool has_ended(Job *job) {
    if (job->kind != UNIT_DEVICE)
        return child_has_ended(&job->child);
    nvrtc_client_collect(&job->compiler->nvrtc);
    return job->request.is_done;
}

static char *show_progress(const Job *job, Frontend *frontend) {
    char *id = g_uuid_string_random();
    json_auto_t *note = display_progress(job->kind == UNIT_NVCC     ? "Compiling with nvcc"
                                         : job->kind == UNIT_DEVICE ? "Compiling device code"
                                                                    : "Compiling host code",
                                         -1);
    frontend->display(frontend, note, id);
    return id;
}

static bool refuse_interrupted(GError **error) {
    return fail(error, ERROR_INTERRUPT, "Interrupted while compiling.");
}

static bool wait_for(Job *job, Frontend *frontend, char **progress_id, GError **error) {
    Deadline limit = deadline_in(COMPILE_LIMIT_SECONDS * 1000), progress = deadline_in(PROGRESS_AFTER_MS);
    bool is_closing = false; // a process closes its descriptors a moment before it can be waited for
    while (!has_ended(job)) {
        if (deadline_passed(limit))
            return fail(error, ERROR_USAGE, "Compiling was stopped at its limit of %d seconds.",
                        COMPILE_LIMIT_SECONDS);
        if (!*progress_id && deadline_passed(progress))
            *progress_id = show_progress(job, frontend);
        struct pollfd item = job->kind == UNIT_DEVICE ? (struct pollfd){job->compiler->nvrtc.socket, POLLIN}
                                                      : (struct pollfd){job->child.lifeline};
        WaitResult result = frontend->wait(frontend, &item, is_closing ? 0 : 1, is_closing ? 1 : CHECK_MS);
        if (result == WAIT_INTERRUPTED)
            return refuse_interrupted(error);
        if (result == WAIT_INPUT) // an answer to a question that nobody is asking any more
            g_free(frontend->take_input(frontend));
        is_closing |= job->kind != UNIT_DEVICE && item.revents;
    }
    return true;
}

static Product *store(Job *job, GError **error) {
    Compiler *compiler = job->compiler;
    g_autofree char *rules = folder_read(job->folder, FILE_DEPENDENCIES, NULL);
    if (rules)
        tools_add_dependencies(&compiler->tools, rules, compiler->cache.scratch, job->inputs);
    g_autofree char *entry = cache_store(&compiler->cache, job->key, words_of(job->inputs), job->folder);
    g_clear_pointer(&job->folder, g_free);
    Product *product = load_entry(compiler, entry, job->kind);
    if (product)
        product->was_cached = false;
    else
        fail(error, ERROR_USAGE, "The compiler made no code that can be loaded. Do its flags ask for none?");
    return product;
}

// Whether the fault is the machine's or a limit's, and not the code's.
static bool find_trouble(const Job *job, const char *log, GError **error) {
    static const char OUT_OF_MEMORY[] =
        "^(?!\\s).*(: out of memory|virtual memory exhausted|std::bad_alloc'$|"
        "LLVM ERROR: out of memory|Memory allocation failure)";
    bool is_device = job->kind == UNIT_DEVICE;
    if (is_device && job->request.reply == REPLY_NO_LIBRARY)
        fail(error, ERROR_USAGE, "NVRTC can't be loaded: %s\nInstall the CUDA toolkit again.", log);
    else if (job->request.reply == REPLY_CANT_WRITE || strstr(log, ": No space left on device"))
        fail(error, ERROR_USAGE, "The compiler can't write in %s. Free some space, or set TMPDIR.",
             job->compiler->cache.scratch);
    else if (g_regex_match_simple(OUT_OF_MEMORY, log, G_REGEX_MULTILINE, 0))
        fail(error, ERROR_USAGE, "The compiler ran out of memory; its limit is %d GiB.", COMPILE_LIMIT_GIB);
    else if (is_device ? !job->request.reply : WIFSIGNALED(job->child.status))
        fail(error, ERROR_COMPILE,
             "The compiler crashed or was killed. Very large arrays with initialisers, or very deep "
             "templates, can take it past its limit of %d GiB.",
             COMPILE_LIMIT_GIB);
    else
        return false;
    return true;
}

static Product *conclude(Job *job, GError **error) {
    if (job->kind == UNIT_DEVICE ? job->request.reply == REPLY_COMPILED : job->child.status == 0)
        return store(job, error);
    g_autoptr(Product) failure = product_read_failure(job->folder);
    return find_trouble(job, failure->log, error) ? NULL : g_steal_pointer(&failure);
}

Product *job_finish(Job *job, Frontend *frontend, GError **error) {
    g_autofree char *progress_id = NULL;
    if (!job->product && !job->error && wait_for(job, frontend, &progress_id, &job->error))
        job->product = conclude(job, &job->error);
    stop_job(job);
    if (progress_id) {
        json_auto_t *nothing = display_nothing();
        frontend->update(frontend, nothing, progress_id);
    }
    if (job->product)
        return product_ref(job->product);
    g_propagate_error(error, g_error_copy(job->error));
    return NULL;
}

// Whether the plain headers, at both levels of optimisation, are ready.
static bool start_headers(Compiler *compiler) {
    g_autoptr(Flags) flags = flags_parse(NULL, NULL);
    bool are_ready = true;
    for (int optimize = 0; optimize < 2; optimize++) {
        g_autoptr(GPtrArray) command = words_new();
        tools_add_host_command(&compiler->tools, &(Unit){UNIT_HOST, "", .optimize = optimize}, flags,
                               command);
        g_autofree char *path = find_header(compiler, command, NULL);
        are_ready &= path != NULL;
    }
    return are_ready;
}

void compiler_warm_up(Compiler *compiler, int architecture) {
    static const char TEXT[] = "#include <warpbook/device.h>\n"
                               "typedef int wb_start;\n"
                               "__global__ void wb_warm(float *x) { x[threadIdx.x] = expf(x[0]); }\n";
    if (!compiler->nvrtc.child.pid) {
        job_free(compiler->warm_up);
        compiler->warm_up =
            start_job(compiler, &(Unit){UNIT_DEVICE, TEXT, .architecture = architecture}, false);
    }
    if (open_tools(compiler, UNIT_HOST, NULL))
        start_headers(compiler);
}

bool compiler_prepare(Compiler *compiler, Frontend *frontend, GError **error) {
    if (!open_tools(compiler, UNIT_HOST, error))
        return false;
    while (!start_headers(compiler) && headers_are_building(&compiler->headers))
        if (frontend->wait(frontend, NULL, 0, CHECK_MS) == WAIT_INTERRUPTED)
            return refuse_interrupted(error);
    return true;
}

static Product *list_macros(Compiler *compiler, char **includes, Frontend *frontend) {
    g_autofree char *text = headers_prelude(includes);
    g_autoptr(Job) job = compiler_start(compiler, &(Unit){UNIT_MACROS, text});
    g_autoptr(GError) error = NULL;
    g_autoptr(Product) product = job_finish(job, frontend, &error);
    // The callers have no way to fail, so the interrupt is left for the next wait.
    if (g_error_matches(error, CELL_ERROR, ERROR_INTERRUPT))
        raise(SIGINT);
    return product && product->succeeded ? g_steal_pointer(&product) : NULL;
}

const char *compiler_system_macros(Compiler *compiler, char **includes, Frontend *frontend) {
    g_autofree char *key = headers_prelude(includes);
    char *macros = g_hash_table_lookup(compiler->macros, key);
    g_autoptr(Product) product = macros ? NULL : list_macros(compiler, includes, frontend);
    if (product && g_file_get_contents(product->path, &macros, NULL, NULL))
        g_hash_table_insert(compiler->macros, g_steal_pointer(&key), macros);
    return macros ? macros : "";
}

static char **search_list(const char *log) {
    static const char HEADING[] = "#include <...> search starts here:\n";
    const char *start = strstr(log, HEADING), *end = strstr(log, "\nEnd of search list");
    if (!start || !end)
        return NULL;
    g_autofree char *list = g_strndup(start + strlen(HEADING), end - start - strlen(HEADING));
    char **folders = g_strsplit(list, "\n", -1);
    for (char **folder = folders; *folder; folder++)
        g_strchug(*folder);
    return folders;
}

bool compiler_has_header(Compiler *compiler, const char *name, Frontend *frontend) {
    g_autoptr(Product) product = compiler->system_dirs ? NULL : list_macros(compiler, NULL, frontend);
    if (product)
        compiler->system_dirs = search_list(product->log);
    // With no list, the compile that follows says what is wrong with the tools.
    if (!compiler->system_dirs)
        return true;
    for (char **folder = compiler->system_dirs; *folder; folder++)
        if (folder_has(*folder, name))
            return true;
    return false;
}
