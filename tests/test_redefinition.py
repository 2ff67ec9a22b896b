"""A definition replaces the one that it redefines, however that was spelt, and disturbs nothing else."""

import pytest

from test_host_meaning import cases, run_cells

SHOW = 'printf("%d ", f(1.0f));'


@cases(
    alias_then_type=(
        "1 2 ",
        "using real = float;\nint f(real) { return 1; }",
        SHOW,
        "int f(float) { return 2; }",
        SHOW,
    ),
    type_then_alias=(
        "2",
        "typedef const float *In; typedef In Input;\nint f(const float *p) { return 1; }\nint g() { return f(0); }",
        "int f(const Input p) { return 2; }",
        'printf("%d", g());',
    ),
    alias_on_the_device=(
        "2",
        "using real = float;\n__device__ int f(real) { return 1; }",
        '__global__ void k() { printf("%d", f(1)); }',
        "__device__ int f(float) { return 2; }",
        "k<<<1, 1>>>();",
    ),
    alias_that_has_changed=(
        "1 2",
        "using real = float;\nint f(real) { return 1; }",
        "using real = double;",
        "int f(float) { return 2; }",
        'printf("%d %d", f(1.0), f(1.0f));',
    ),
    alias_in_an_operator=(
        "2",
        "using real = float; struct V {};\nint operator*(V, real) { return 1; }\nint operator+(V, real) { return 0; }",
        "int operator*(V, float) { return 2; }",
        'printf("%d", V() * 1 + (V() + 1));',
    ),
    parameter_of_a_parameter=(
        "2 3",
        "int f(int (*g)(int a, const char *b)) { return 1; }\nint f(int (*g)(int a)) { return 3; }",
        "int f(int (*h)(const int x, char const *)) { return 2; }",
        'printf("%d %d", f((int (*)(int, const char *))0), f((int (*)(int))0));',
    ),
    literal_operator=(
        "2 3",
        'int operator""_k(unsigned long long) { return 1; }',
        'int operator"" _k(unsigned long long) { return 2; }\nprintf("%d ", 1_k);',
        'int operator""_k(unsigned long long) { return 3; }\nprintf("%d", 1_k);',
    ),
    variable_outside_its_namespace=(
        "1 5 7 9 2",
        "int v = 1;\nnamespace n { extern int v; int get() { return v; } }\nnamespace m { extern const int v; }",
        "int n::v = 4;",
        "const int m::v = 7;\nn::v++;",
        'printf("%d %d %d ", v, n::get(), m::v);',
        "namespace n { extern int v; }\nint n::v = 9;",
        'int v = 2;\nprintf("%d %d", n::get(), v);',
    ),
    function_outside_its_namespace=(
        "3 2 4",
        "namespace n { extern int f(int = 0); }\nint f(int) { return 1; }",
        "int n::f(int) { return 2; }",
        'int f = 3;\nprintf("%d %d ", f, n::f());',
        "int n::f(int) { return 4; }",
        'printf("%d", n::f());',
    ),
    device_code_outside_its_namespace=(
        "1 2",
        "namespace n { __global__ void k(); __device__ int f(); }",
        '__device__ int n::f() { return 1; }\n__global__ void n::k() { printf("%d ", f()); }',
        "n::k<<<1, 1>>>();",
        '__global__ void n::k() { printf("%d", f() + 1); }',
        "n::k<<<1, 1>>>();",
    ),
    static_of_another_overload=(
        "1 1 2 10",
        """__host__ __device__ int f(const float *, size_t) { static int n; return ++n; }
        __host__ __device__ int f(int) { static int n; return ++n; }""",
        'printf("%d %d ", f(0, 0), f(0));',
        "__host__ __device__ int f(int) { static int n; return n += 10; }",
        'printf("%d %d", f(0, 0), f(0));',
    ),
)
def test_replacement(kernel, printed, text):
    assert run_cells(kernel, text)[0] == printed


@pytest.mark.parametrize("use", ["bump<&counter>();", "Holder<counter> holder;", "void g() { bump<&counter>(); }"])
def test_a_variable_as_a_template_argument_is_explained(kernel, use):
    kernel.ok("int counter = 0;\ntemplate <int *p> void bump() { ++*p; }\ntemplate <int &r> struct Holder {};")
    assert "counter is a top-level variable" in kernel.fails(use, "CompileError").error.text


def test_a_static_that_nvcc_cannot_share_gets_a_note(kernel):
    kernel.ok("template <class F> int count(F) { static int n; return ++n; }\nauto one = [] {};\ncount(one);")
    kernel.ok("template <class F> __global__ void apply(F f) { f(); }")
    by_nvcc = "apply<<<1, 1>>>([] __device__() {});\n"
    assert "`count` is given a lambda" in kernel.ok(by_nvcc + "count(one);").text
    assert "given a lambda" not in kernel.ok(by_nvcc + "count([] {});").text
