// Finds a unit in the cache, or starts its tool.
#include "compiler/job.h"

#include "base/error.h"
#include "compiler/assembler.h"
#include "compiler/files.h"
#include "compiler/folder.h"
#include "compiler/words.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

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
    if (entry && (job->product = compiler_load_entry(compiler, entry, unit->kind))) {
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

// Until the unit's own header is precompiled, the plain one still saves most of the time.
static bool add_prelude(Job *job, char **includes, GPtrArray *command, GError **error) {
    bool is_plain = !includes || !*includes;
    g_autofree char *whole = compiler_find_header(job->compiler, command, includes);
    g_autofree char *part = whole || is_plain ? NULL : compiler_find_header(job->compiler, command, NULL);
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
    words_extend(command, unit->command);
    if (!find_or_begin(job, unit, command, error) || job->product)
        return job->product != NULL;
    add_source(job, command);
    // An entry needs an output, and nvcc's --dryrun makes none.
    return folder_write_text(job->folder, FILE_OUTPUT, "", error) && run_tool(job, command, error);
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
    words_add(recipe, FILE_PTX);
    words_add(recipe, g_getenv("NVCC_PREPEND_FLAGS") ?: "", g_getenv("NVCC_APPEND_FLAGS") ?: "");
    if (!find_or_begin(job, unit, recipe, error) || job->product)
        return job->product != NULL;
    for (char **source = unit->sources; source && *source; source++)
        words_take(job->inputs, g_canonicalize_filename(*source, NULL));
    note_archives(job, flags);
    add_source(job, command);
    assembler_ask_for_ptx(job->folder, command);
    return tools_link_runtime(tools, job->folder, command, error) && run_tool(job, command, error);
}

static bool start_assembler(Job *job, const Unit *unit, const Flags *flags, GError **error) {
    g_autoptr(GPtrArray) command = words_new();
    if (!assembler_add_command(unit, flags, command, error))
        return false;
    if (!find_or_begin(job, unit, command, error) || job->product)
        return job->product != NULL;
    words_take(command, g_build_filename(job->folder, FILE_PTX, NULL));
    return folder_write_text(job->folder, FILE_PTX, unit->text, error) && run_tool(job, command, error);
}

Job *job_start(Compiler *compiler, const Unit *unit, bool is_reusable) {
    Job *job = g_new(Job, 1);
    *job = (Job){compiler, unit->kind, .is_reusable = is_reusable, .inputs = words_new()};
    g_autoptr(Flags) flags = flags_parse(unit->flags, &job->error);
    if (flags && compiler_open(compiler, unit->kind, &job->error)) {
        (unit->kind == UNIT_DEVICE ? start_device
         : unit->kind == UNIT_PTX  ? start_assembler
         : unit->kind == UNIT_HOST ? start_host
         : unit->kind == UNIT_NVCC ? start_nvcc
                                   : start_macros)(job, unit, flags, &job->error);
    }
    return job;
}

Job *compiler_start(Compiler *compiler, const Unit *unit) {
    return job_start(compiler, unit, true);
}
