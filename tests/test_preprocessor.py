"""The preprocessor agrees with the real one. Each case's output is what nvcc's program prints."""

import pytest

SPELL = "#define S(...) #__VA_ARGS__\n#define XS(...) S(__VA_ARGS__)\n"
PASTE = "#define CAT(a, b) a##b\n#define XCAT(a, b) CAT(a, b)\n"


def yes_if(condition):
    return f'#if {condition}\nputs("yes");\n#else\nputs("no");\n#endif\n'


def yes_on_device_if(condition):
    return "__global__ void k() {\n" + yes_if(condition).replace("puts", "printf") + "}\nk<<<1, 1>>>();"


# A name -> the cells, and all that they print.
CASES = {
    "library_version": (["#include <cub/version.cuh>", yes_on_device_if("CUB_VERSION >= 200000")], "yes"),
    "cub_version": (["#include <cub/cub.cuh>\n" + yes_on_device_if("CUB_VERSION >= 200000")], "yes"),
    "library_version_as_a_value": (["#include <cub/version.cuh>", 'printf("%d", CUB_VERSION > 0);'], "1"),
    "header_of_an_earlier_cell": (["#include <fcntl.h>", yes_if("O_WRONLY == 1")], "yes"),
    "header_not_included": ([yes_if("defined(O_WRONLY)")], "no"),
    "feature_test": (["#include <optional>", yes_if("__cpp_lib_optional >= 201606 && __cplusplus == 201703")], "yes"),
    "has_builtin": ([yes_if("__has_builtin(__builtin_expect) && !__has_builtin(__builtin_nothing)")], "yes"),
    "has_attribute": ([yes_if("__has_attribute(noinline) && __has_cpp_attribute(nodiscard) >= 201603")], "yes"),
    "has_builtin_is_defined": ([yes_if("defined(__has_builtin) && defined __LINE__ && !defined(__has_it)")], "yes"),
    "has_include": (["#define H <vector>\n" + yes_if("__has_include(H) && !__has_include(<linux/no.h>)")], "yes"),
    "nvcc_on_the_host": ([yes_if("__CUDACC_VER_BUILD__ && __CUDA_ARCH_LIST__ && !defined(__CUDA_ARCH__)")], "yes"),
    "nvcc_on_the_device": (
        [yes_on_device_if("__CUDA_ARCH_LIST__ == __CUDA_ARCH__ && __GNUC__ && !defined(__CUDACC_RTC__)")],
        "yes",
    ),
    "constants_on_the_device": (
        ['__global__ void k() { printf("%d %d %d", EDOM, FLT_MAX_10_EXP, __GNUC__ > 3); }\nk<<<1, 1>>>();'],
        "33 38 1",
    ),
    "characters": ([yes_if(r"'\x41' == 65 && '\377' < 256 && 'ab' == 0x6162")], "yes"),
    "stringify_system_macro": ([SPELL + "puts(XS(EXIT_FAILURE)); puts(S(EXIT_FAILURE));"], "1\nEXIT_FAILURE"),
    "stringify_opaque_macro": ([SPELL + "puts(XS(NULL + UINT64_C(1)));"], "__null + 1UL"),
    "stringify_spacing": (
        [SPELL + '#define E\nputs(XS(a E+b  "\\n""x" \'"\' >>= c E));'],
        'a +b "\\n""x" \'"\' >>= c',
    ),
    "paste_system_macro": ([PASTE + 'int v1 = 7; printf("%d", XCAT(v, EXIT_FAILURE));'], "7"),
    "paste_makes_an_operator": ([PASTE + 'int v = 8; v CAT(>>, =) 1; printf("%d", v CAT(<, <) 2);'], "16"),
    "system_macro_spells_its_argument": (["#define N 4\nputs(__STRING(N));"], "N"),
    "va_opt": (
        [SPELL + "#define E\n#define F(a, ...) a __VA_OPT__(+ a##__VA_ARGS__) #__VA_OPT__(x a)\nputs(XS(F(1, E)));"],
        '1 ""',
    ),
    "va_opt_pasted": ([SPELL + "#define F(a, ...) a##__VA_OPT__(x)##y\nputs(XS(F(p) F(p, 1)));"], "py pxy"),
    "va_opt_keeps_placemarkers": (
        [
            SPELL + "#define F(X, ...) __VA_OPT__(a X##X) ## b\n#define G(X, ...) b ## __VA_OPT__(X##X a)",
            "puts(XS(F(, 1); F(x, 1); F(); G(, 1); G(x, 1)));",
        ],
        "a b; a xxb; b; b a; bxx a",
    ),
    "comma_before_an_empty_argument": (
        [SPELL + "#define F(a, ...) f(a, ##__VA_ARGS__)\nputs(XS(F(1) F(1,) F(1,2)));"],
        "f(1) f(1,) f(1,2)",
    ),
    "stringify_date_and_time": (
        [SPELL + 'printf("%zu %zu %c %s", sizeof XS(__DATE__), sizeof XS(__TIME__), XS(__TIME__)[3], S(__DATE__));'],
        "14 11 : __DATE__",
    ),
    "digraphs": (
        [
            "%:define GLUE(a, b) a %:%: b\n%:define TEXT(a) %:a\nint f(int i) <%\nint a<::> = <%4, 5%>;\n"
            "return a<:i:>>4;\n%>",
            'std::vector<::size_t> GLUE(v, 1)(2);\nprintf("%d %zu %s", f(1), v1.size(), TEXT(<:<%%>:>));',
        ],
        "1 2 <:<%%>:>",
    ),
    "pop_macro": (
        [
            '#define A 1\n#pragma push_macro("A")\n#undef A\n#define A 2\nprintf("%d", A);',
            '#pragma pop_macro("A")\nprintf("%d", A);',
        ],
        "21",
    ),
    "pop_system_macro": (
        ['#pragma push_macro("EOF")\n#undef EOF\n#define EOF 5\n#pragma pop_macro("EOF")\nprintf("%d", EOF);'],
        "-1",
    ),
    "pragma_operator_pops": (
        ['#define A 4\n_Pragma("push_macro(\\"A\\")")\n#undef A\n_Pragma("pop_macro(\\"A\\")") putchar(48 + A);'],
        "4",
    ),
    "include_level": ([SPELL + "puts(XS(__INCLUDE_LEVEL__));"], "0"),
    "counter": (['printf("%d", __COUNTER__);', 'printf("%d%d", __COUNTER__, __COUNTER__);'], "012"),
    "line": (['#line 100 "a.cu"\n\nprintf("%s:%d", __FILE__, __LINE__);'], "a.cu:101"),
    "block": (
        ["#include <sys/cdefs.h>\n__BEGIN_DECLS\nint cf(int x) { return x; }\n__END_DECLS", "putchar(cf(65));"],
        "A",
    ),
    "loop_and_struct": (
        [
            "#include <sys/queue.h>\nstruct N { int v; SLIST_ENTRY(N) link; };\nSLIST_HEAD(List, N);",
            "List list = SLIST_HEAD_INITIALIZER(list); N a{4}, *p;\nSLIST_INSERT_HEAD(&list, &a, link);",
            'SLIST_FOREACH(p, &list, link) { printf("%d", p->v); }\nputs("!");',
        ],
        "4!",
    ),
    "undef_system_macro": (
        ["#undef M_PI\n" + yes_if("defined M_PI"), "const double M_PI = 3;", 'printf("%g", M_PI);'],
        "no\n3",
    ),
    "undef_keeps_earlier_code": (["#define N 4", "int f() { return N; }", "#undef N", 'printf("%d", f());'], "4"),
    "name_used_again_after_undef": (
        ["#define N 4\nint f() { return N; }\n#undef N", "#define N 8", 'printf("%d%d", f(), N);'],
        "48",
    ),
    "x_macro": (
        [
            "#define LIST X(red) X(green)\n#define X(a) a,\nenum Colour { LIST };",
            "#undef X\n#define X(a) #a,\nconst char *names[] = {LIST};",
            "puts(names[green]);",
        ],
        "green",
    ),
    "pack_reaches_local_classes": (
        [
            "namespace a {\n#pragma pack(1)\n}\nint f() { struct L { char c; int i; } l; return sizeof l; }",
            '{ struct M { char c; short s; }; printf("%d %zu", f(), sizeof(M)); }',
        ],
        "5 3",
    ),
    "pack_lasts": (
        [
            "#pragma pack(push, 2)\n#pragma pack(push, 1)",
            "struct A { char c; int i; };\n#pragma pack(pop)",
            'struct B { char c; int i; };\n_Pragma("pack(pop)")',
            'struct C { char c; int i; };\nprintf("%zu %zu %zu", sizeof(A), sizeof(B), sizeof(C));',
        ],
        "5 6 8",
    ),
    "macro_configures_a_header": (
        [
            "#define _GNU_SOURCE 1\n#define N 3\n#define __STDC_WANT_IEC_60559_BFP_EXT__\n#include <map>",
            "putchar(48 + N);",
        ],
        "3",
    ),
    "macro_configures_the_toolkit": (
        [
            "#define __CUDA_NO_HALF_CONVERSIONS__\n#include <cuda_fp16.h>",
            'printf("%d", (int)std::is_convertible_v<__half, float>);',
        ],
        "0",
    ),
    "ndebug_needs_an_include": (["#define NDEBUG\nint n = 0; assert(++n);", 'printf("%d", n);'], "1"),
    "ndebug_toggled": (
        [
            "int n = 0; assert(++n);\n#define NDEBUG\n#include <cassert>",
            'assert(++n);\n#undef NDEBUG\n#include <assert.h>\nassert(n += 10); printf("%d", n);',
        ],
        "11",
    ),
    "spliced_name": (['pu\\\nts("x");'], "x"),
    "unlisted_names": (
        [
            "#include <random>\n#include <complex>",
            'printf("%g %g", std::geometric_distribution<>(0.25).p(), std::real(2.0));',
        ],
        "0.25 2",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_output(kernel, name):
    cells, expected = CASES[name]
    assert "".join(kernel.ok(cell).stdout for cell in cells).strip() == expected


def test_a_program_sees_only_its_own_headers(kernel):
    body = "int main() {\n" + yes_if("defined(FLT_MAX)") + "}"
    assert kernel.ok("#include <cstdio>\n" + body).stdout == "no\n"
    assert kernel.ok("#include <cstdio>\n#include <cfloat>\n" + body).stdout == "yes\n"


def test_flags_reach_the_conditions(kernel):
    kernel.ok("%flags -std=c++20 -Xcompiler -fopenmp")
    assert kernel.ok(yes_if("__cplusplus == 202002 && defined(_OPENMP)")).stdout == "yes\n"


def test_a_flag_configures_the_common_headers(kernel):
    kernel.ok("%flags -DNDEBUG -DT=3")
    assert kernel.ok('int n = T; assert(++n); printf("%d", n);').stdout == "3"


def test_assert_spells_the_users_macro(kernel):
    kernel.ok("#define N 4\n__global__ void k() { assert(N > 5); }")
    assert "N > 5" in repr(kernel.fails("k<<<1, 1>>>();", "DeviceFault"))
    assert "N > 6" in repr(kernel.fails("assert(N > 6);", "HostFault"))


def test_warning_is_shown(kernel):
    assert "line 2: #warning mind this" in kernel.ok("int a;\n#warning mind this").text


def test_a_pragmas_warning_is_on_its_line(kernel):
    kernel_text = "__global__ void say() {\n#if __CUDA_ARCH__ >= 600\n#pragma diag_suppress 177\n#endif\n}\n"
    assert "line 3:" in kernel.ok(kernel_text + "int main() { say<<<1, 1>>>(); }").text


def test_a_header_that_refuses_does_not_stay(kernel):
    assert "Never use" in kernel.fails("#include <bits/mman-linux.h>", "CompileError").error.text
    assert kernel.ok('puts("fine");').stdout == "fine\n"


def test_include_next(kernel):
    for folder, text in (("a", "#include_next <n.h>\n#define A B + 1\n"), ("b", "#define B 5\n")):
        (kernel.cwd / folder).mkdir()
        (kernel.cwd / folder / "n.h").write_text(text)
    kernel.ok("%flags -I a -I b")
    assert kernel.ok('#include <n.h>\nprintf("%d", A);').stdout == "6"


def test_an_edited_header_is_read_again(kernel):
    def write(text):
        kernel.ok(f"%%writefile a.h\n#ifndef A_H\n#define A_H\n{text}\n#endif")

    write("#define SIDE 1\ninline int hv() { return 1; }")
    kernel.ok('#include "a.h"')
    kernel.ok('__global__ void k() { printf("%d", SIDE); }')
    write(
        "#include <map>\n#define SIDE 3\ninline int hv() { return 2; }\nint more() { return std::map<int, int>()[0]; }"
    )
    assert kernel.ok('printf("%d%d%d", hv(), SIDE, more()); k<<<1, 1>>>();').stdout == "2303"
    write("inline int hv() { return (; }")
    assert "old `hv`" in kernel.ok("hv();").text
    write("inline int hv() { return 4; }")
    result = kernel.ok('printf("%d", hv());')
    assert (result.stdout, result.text) == ("4", "")


def test_undef_then_define_is_an_edit(kernel):
    kernel.ok("#undef SQ\n#define SQ(x) x * x\n#undef N\n#define N 3")
    kernel.ok("int f() { return SQ(N); }")
    kernel.ok("#undef SQ\n#define SQ(x) x * x + 1\n#undef N\n#define N 4")
    assert kernel.ok("f()").result == "17"


def test_a_second_include_keeps_a_device_variable(kernel):
    kernel.ok('%%writefile d.h\n#pragma once\n__device__ int n = 0;\n__global__ void up() { printf("%d", ++n); }')
    assert kernel.ok('#include "d.h"\nup<<<1, 1>>>();').stdout == "1"
    assert kernel.ok('#include "d.h"\nup<<<1, 1>>>(); up<<<1, 1>>>();').stdout == "23"


def test_pragmas_for_warnings_last(kernel):
    mistakes = '__global__ void k() { int unused; }\nprintf("%d", 1L);'
    kernel.ok('#pragma nv_diagnostic push\n#pragma nv_diag_suppress 177\n#pragma GCC diagnostic ignored "-Wformat"')
    assert "Warning" not in kernel.ok(mistakes).text
    kernel.ok("#pragma nv_diagnostic pop")
    text = kernel.ok(mistakes).text
    assert "never referenced" in text
    assert "expects argument" not in text


def test_pragma_for_optimisation_lasts(kernel):
    kernel.ok('#pragma GCC optimize("O0")')
    assert kernel.ok("int folds() { int n = 3; return __builtin_constant_p(n + 1); }\nfolds()").result == "0"


def test_openmp_follows_its_include(kernel):
    region = "#pragma omp parallel num_threads(2)\nputchar(120);\n"
    assert kernel.ok("#include <omp.h>\n#include <cstdio>\nint main() {\n" + region + "}").stdout == "x"
    assert kernel.ok("#include <omp.h>\n" + region).stdout == "xx"
