// The compiler's own life: its tools and its warm-up.
#include "compiler/job.h"

#include "base/error.h"
#include "base/paths.h"
#include "compiler/files.h"
#include "compiler/folder.h"
#include "compiler/words.h"

#include <string.h>

enum { REMEMBERED_PRODUCTS = 64 };

Compiler *compiler_new_at(const char *private_dir) {
    Compiler *compiler = g_new0(Compiler, 1);
    compiler->private_dir = g_strdup(private_dir);
    compiler->tools.include_dir = g_build_filename(private_dir, "include", NULL);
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
    g_strfreev(compiler->system_dirs);
    g_strfreev(compiler->nvrtc.argv);
    g_free(compiler->private_dir);
    g_free(compiler);
}

bool compiler_open(Compiler *compiler, UnitKind kind, GError **error) {
    return tools_find(&compiler->tools, error) && cache_open(&compiler->cache, error) &&
           (kind == UNIT_DEVICE || tools_find_host(&compiler->tools, error));
}

Product *compiler_load_entry(Compiler *compiler, const char *folder, UnitKind kind) {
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

char *compiler_find_header(Compiler *compiler, const GPtrArray *command, char **includes) {
    g_autofree char *version = g_strconcat(compiler->tools.version, compiler->tools.host_file, NULL);
    g_autofree char *prelude = headers_prelude(includes);
    return headers_find(&compiler->headers, &compiler->cache, version, words_of(command), prelude);
}

bool compiler_interrupted(GError **error) {
    return fail(error, ERROR_INTERRUPT, "Interrupted while compiling.");
}

// Whether the plain headers, at both levels of optimisation, are ready.
static bool start_headers(Compiler *compiler) {
    g_autoptr(Flags) flags = flags_parse(NULL, NULL);
    bool are_ready = true;
    for (int optimize = 0; optimize < 2; optimize++) {
        g_autoptr(GPtrArray) command = words_new();
        tools_add_host_command(&compiler->tools, &(Unit){UNIT_HOST, "", .optimize = optimize}, flags,
                               command);
        g_autofree char *path = compiler_find_header(compiler, command, NULL);
        are_ready &= path != NULL;
    }
    return are_ready;
}

void compiler_warm_up(Compiler *compiler, int architecture) {
    static const char TEXT[] = "#include <warpbook/device/basics.h>\n"
                               "typedef int __wb_start;\n"
                               "__global__ void __wb_warm(float *x) { x[threadIdx.x] = expf(x[0]); }\n";
    if (!compiler->nvrtc.child.pid) {
        job_free(compiler->warm_up);
        compiler->warm_up =
            job_start(compiler, &(Unit){UNIT_DEVICE, TEXT, .architecture = architecture}, false);
    }
    if (compiler_open(compiler, UNIT_HOST, NULL))
        start_headers(compiler);
}

bool compiler_prepare(Compiler *compiler, Frontend *frontend, GError **error) {
    if (!compiler_open(compiler, UNIT_HOST, error))
        return false;
    for (;;) {
        // While other headers are being built, ours may have to wait for their turn.
        bool was_busy = headers_are_building(&compiler->headers);
        if (start_headers(compiler) || !(was_busy || headers_are_building(&compiler->headers)))
            return true;
        if (frontend->wait(frontend, NULL, 0, CHECK_MS) == WAIT_INTERRUPTED)
            return compiler_interrupted(error);
    }
}
