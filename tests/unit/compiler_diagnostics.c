// Real compilers make the logs, except for tools that may not be installed or are slow.
#include "compiler/demangle.h"
#include "compiler_fixture.h"

typedef struct {
    const char *code; // one line
    const char *advice;
} Mistake;

static const Mistake DEVICE_MISTAKES[] = {
    {"__global__ void k() { std::cout << 1; }", "Use printf"},
    {"__global__ void k(int *p) { *p = rand(); }", "curand_kernel.h"},
    {"__global__ void k() { std::vector<int> v; }", "containers"},
    {"__global__ int k() { return 1; }", "can't return a value"},
    {"__global__ void k() { return 1; }", "through a pointer"},
    {"__global__ k() {}", "needs its return type"},
    {"struct S { __global__ void k() {} };", "can't be a method"},
    {"_global_ void k() {}", "two underscores"},
    {"__global__ void k(int *p) { p[0] = threadIdx; }", "three parts"},
    {"__global__ void k(int *p) { p[threadidx.x] = 0; }", "are spelt"},
    {"__global__ void k(int n) { __shared__ float s[n]; }", "extern __shared__"},
    {"__global__ void k(int n) { float a[n]; }", "upper bound"},
    {"__global__ void k() { __shared__ int s = 0; }", "initialiser"},
    {"__global__ void k() { __constant__ int c; }", "outside every function"},
    {"__global__ void k(int i) { volatile __shared__ int s[99999]; s[i] = 1; }", "48 KiB"},
    {"__constant__ float c[99999];", "64 KiB"},
    {"__global__ void k(float *p) { atomicAdd(p[0], 1.f); }", "an address first"},
    {"__global__ void k(float *p) { atomicMax(p, 1.f); }", "atomicCAS"},
    {"texture<float, 2> t;", "cudaTextureObject_t"},
    {"__global__ void k(int *p) { *p = __shfl_down(*p, 1); }", "_sync"},
    {"__global__ void k(half *p) {}", "cuda_fp16.h"},
    {"#include \"book.h\"", "%%writefile"},
    {"__device__ int f(int); __global__ void k(int *p) { *p = f(1); }", "never defined"},
    {"__global__ void k() { int x = 1 }", NULL},
};

static const Mistake HOST_MISTAKES[] = {
    {"int f() { return threadIdx.x; }", "only on the device"},
    {"void f() { __syncthreads(); }", "Only device code"},
    {"void f(void *v) { float *p = v; }", "needs a cast"},
    {"#include <windows.h>", "Windows"},
};

static const Diagnostic *first_error(const GPtrArray *diagnostics) {
    for (guint i = 0; i < diagnostics->len; i++)
        if (((Diagnostic *)diagnostics->pdata[i])->is_error)
            return diagnostics->pdata[i];
    g_error("there is no error");
}

static void check_mistakes(Fixture *fixture, UnitKind kind, const Mistake *mistakes, size_t count) {
    for (const Mistake *mistake = mistakes; mistake < mistakes + count; mistake++) {
        g_autofree char *text =
            g_strconcat(kind == UNIT_DEVICE ? DEVICE_START : "", CELL, mistake->code, "\n", NULL);
        g_autoptr(Product) product = compile(fixture, (Unit){kind, text});
        g_test_message("%s\n%s", mistake->code, product->log);
        const char *advice = diagnostic_advice(first_error(product->diagnostics), mistake->code);
        if (mistake->advice)
            assert_holds(advice, mistake->advice);
        else
            g_assert_null(advice);
    }
}

static void test_advice(Fixture *fixture, const void *data) {
    check_mistakes(fixture, UNIT_DEVICE, DEVICE_MISTAKES, G_N_ELEMENTS(DEVICE_MISTAKES));
    check_mistakes(fixture, UNIT_HOST, HOST_MISTAKES, G_N_ELEMENTS(HOST_MISTAKES));
}

static void assert_at(const Diagnostic *diagnostic, const char *file, int line, int column) {
    g_assert_cmpstr(diagnostic->file, ==, file);
    g_assert_cmpint(diagnostic->line, ==, line);
    g_assert_cmpint(diagnostic->column, ==, column);
}

static void test_positions(Fixture *fixture, const void *data) {
    static const char *const TEXTS[] = {
        [UNIT_DEVICE] = DEVICE_START CELL
        "struct Q {};\nint f() { return nothing; }\nQ g(Q q) { return std::max(q, q); }\n",
        [UNIT_HOST] = "#include <algorithm>\n" CELL
                      "struct Q {};\nint f() { return nothing; }\nQ g(Q q) { return std::max(q, q); }\n",
    };
    for (UnitKind kind = UNIT_DEVICE; kind <= UNIT_HOST; kind++) {
        if (!TEXTS[kind])
            continue;
        g_autoptr(Product) product = compile(fixture, (Unit){kind, TEXTS[kind]});
        g_assert_cmpuint(product->diagnostics->len, ==, 2);
        const Diagnostic *undeclared = product->diagnostics->pdata[0],
                         *inside = product->diagnostics->pdata[1];
        assert_at(undeclared, "cell.cu", 2, 18);
        g_assert_cmpstr(undeclared->subject, ==, "nothing");
        g_assert_cmpstr(inside->file, ==, "cell.cu");
        g_assert_cmpint(inside->line, ==, 3);
    }
}

static void test_nvcc_log(void) {
    g_autoptr(GPtrArray) found =
        diagnostics_parse("my work/a.cu(2): error: calling a __host__ function(\"twice(int)\") from a "
                          "__global__ function(\"k\") "
                          "is not allowed\n\n"
                          "my work/a.cu(2): error: identifier \"twice\" is undefined in device code\n\n"
                          "2 errors detected in the compilation of \"a.cu\".\n"
                          "nvlink error   : Undefined reference to '_ZN6__wb_11fEi' in 'a.o'\n"
                          "nvcc fatal   : Unknown option '-x'\n"
                          "a.cu(5): error: a __global__ function call must be configured\n");
    g_assert_cmpuint(found->len, ==, 4);
    assert_holds(diagnostic_advice(found->pdata[3], NULL), "<<<blocks, threads>>>");
    assert_at(found->pdata[0], "my work/a.cu", 2, 0);
    assert_holds(diagnostic_advice(found->pdata[0], NULL), "`__host__ __device__`");
    g_assert_cmpstr(((Diagnostic *)found->pdata[1])->subject, ==, "f(int)");
    g_assert_cmpstr(((Diagnostic *)found->pdata[2])->message, ==, "Unknown option '-x'");
}

static void test_clang_and_linker_logs(void) {
    g_autoptr(GPtrArray) found = diagnostics_parse(
        "/usr/include/c++/12/bits/stl_algo.h:45:23: warning: of no concern [-Wall]\n"
        "/usr/include/c++/12/bits/stl_algo.h:45:23: error: no viable '__wb_9::Q'\n"
        "      { return *a < *b; }\n"
        "/usr/include/c++/12/bits/stl_algo.h:9:1: note: in instantiation of 'f' requested here\n"
        "cell.cu:7:5: note: in instantiation of 'g' requested here\n"
        "cell.cu:9:1: note: in instantiation of 'h' requested here\n"
        "/usr/bin/ld: a.o: in function `main':\n"
        "a.cpp:(.text+0x5): undefined reference to `more(int)'\n"
        "/usr/bin/ld: a.cpp:(.text+0x9): undefined reference to `more(int)'\n"
        "/usr/bin/ld: cannot find -lnone: No such file or directory\n"
        "collect2: error: ld returned 1 exit status\n");
    g_assert_cmpuint(found->len, ==, 3);
    assert_at(found->pdata[0], "cell.cu", 7, 5);
    g_assert_cmpstr(((Diagnostic *)found->pdata[0])->message, ==, "no viable 'Q'");
    g_assert_cmpstr(((Diagnostic *)found->pdata[1])->subject, ==, "more(int)");
    assert_holds(((Diagnostic *)found->pdata[2])->message, "cannot find -lnone");
}

static void test_names(void) {
    static const char *const CASES[][2] = {
        {"plain", "plain"},
        {"_ZN12_GLOBAL__N_11kEPFviE", "(anonymous namespace)::k"},
        {"_ZN12_GLOBAL__N_11kIjEEvT_", "(anonymous namespace)::k<unsigned int>"},
        {"_Z1kISt4pairIifELb1EEvT_", "k<std::pair<int, float>, true>"},
        {"_ZN7__wb_a11kINS_1SEEEvT_", "k<S>"},
        {"_Z1kB5cxx11v", "k"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *name = demangle_name(CASES[i][0]);
        g_assert_cmpstr(name, ==, CASES[i][1]);
    }
}

int main(int argc, char **argv) {
    fixture_init_tests(&argc, &argv);
    fixture_add("/advice", test_advice);
    fixture_add("/positions", test_positions);
    g_test_add_func("/logs/nvcc", test_nvcc_log);
    g_test_add_func("/logs/clang-and-linker", test_clang_and_linker_logs);
    g_test_add_func("/names", test_names);
    return g_test_run();
}
