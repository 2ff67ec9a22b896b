"""Device code means what it means under nvcc, though NVRTC compiles it. Each output is that of nvcc's program."""

import pytest

SAME = "static_assert(std::is_same_v<uint64_t, unsigned long> && std::is_same_v<intptr_t, long>);"


def in_kernel(body, head=""):
    return f"{head}\n__global__ void k(float f, int n) {{\n{body}\n}}\nk<<<1, 1>>>(1.1f, 3);"


# A name -> the cell, and what it prints. NVRTC must compile these itself.
BY_NVRTC = {
    "pow_float_int": (
        in_kernel('printf("%d %.15g", (int)sizeof(pow(f, 2)), (double)std::pow(f, n));'),
        "8 1.33100008654595",
    ),
    "pow_float_float": (in_kernel('printf("%d %g", (int)sizeof(pow(f, f)), pow(2, n));'), "4 8"),
    "pow_overloaded": (
        in_kernel(
            'printf("%d", pow(V{2}, n));', "struct V { int v; };\n__device__ int pow(V a, int n) { return a.v * n; }"
        ),
        "6",
    ),
    "tests_are_bool": (
        in_kernel('printf("%d %d %d", (int)sizeof(isnan(f)), signbit(-f) + isinf(-f / 0), std::isfinite(n));'),
        "1 2 1",
    ),
    "ldexp_of_an_integer": (in_kernel('printf("%g", ldexp(1, n));'), "8"),
    "traits": (
        in_kernel(
            "std::pair<int, int> a, b{1, n}; a = b;\n"
            'printf("%d%d%d", a.second, std::is_trivially_copyable_v<decltype(a)>, std::is_signed_v<__int128>);'
        ),
        "301",
    ),
    "null_is_wide": (in_kernel('printf("%d", (int)sizeof(NULL));'), "8"),
    "uint64_specialisation": (
        (
            'template <class T> __global__ void k(T) { printf("generic"); }\n'
            'template <> __global__ void k<uint64_t>(uint64_t) { printf("special"); }\n'
            "k<<<1, 1>>>(uint64_t(1)); k<<<1, 1>>>(1ull);"
        ),
        "specialgeneric",
    ),
    "int64_overloads": (
        in_kernel(
            'printf("%d%d%d%d", g(int64_t(n)), g(1ll), g(INT64_MAX), g(int_fast32_t(n)));',
            "__device__ int g(int64_t) { return 1; }\n__device__ int g(long long) { return 2; }",
        ),
        "1211",
    ),
    "uint64_beside_libcudacxx": (
        in_kernel(
            SAME + "static_assert(std::is_same_v<cuda::std::uint64_t, uint64_t>);\n"
            "__shared__ uint64_t v; v = 1; cuda::atomic_ref<uint64_t>(v) += n;\n"
            'printf("%lu %d %g", v, cuda::std::isnan(f), cuda::std::pow(2.0, n));',
            "#include <cuda/atomic>\n#include <cuda/std/cmath>",
        ),
        "4 0 8",
    ),
    "uint64_beside_cub": (
        in_kernel(
            SAME + "using Reduce = cub::BlockReduce<uint64_t, 1>; __shared__ Reduce::TempStorage room;\n"
            'printf("%lu", Reduce(room).Sum(uint64_t(n) << 32));',
            "#include <cub/cub.cuh>",
        ),
        "12884901888",
    ),
    "uint64_beside_groups": (
        in_kernel(
            SAME + '__pipeline_commit(); printf("%d", (int)cooperative_groups::this_thread_block().size());',
            "#include <cooperative_groups.h>\n#include <cooperative_groups/memcpy_async.h>\n#include <cuda_pipeline.h>",
        ),
        "1",
    ),
}

# NVRTC or the host compiler refuses these.
BY_NVCC = {
    "array_of_zero": ('__global__ void k(std::array<int, 0> z) { printf("%d", z.empty()); }\nk<<<1, 1>>>({});', "1"),
    "gnu_extensions": (in_kernel('printf("%d", ({ int m = n ?: 1; m + 1; }));'), "4"),
    "typeof": (in_kernel('typeof(n) m = n; __asm__ __volatile__(""); printf("%d", m);'), "3"),
    "alloca": (in_kernel('int *p = (int *)alloca(4 * n); p[2] = n; printf("%d", p[2]);'), "3"),
    "std_by_directive": (
        in_kernel('printf("%d", get<1>(make_tuple(1, n)));', "#include <tuple>\nusing namespace std;"),
        "3",
    ),
    "member_that_the_prelude_lacks": (in_kernel('printf("%d", std::numeric_limits<float>::digits10);'), "6"),
    "array_bindings": (in_kernel('auto [a, b] = std::array<int, 2>{1, n}; printf("%d", a + b);'), "4"),
    "no_unique_address": (
        in_kernel('printf("%d", (int)sizeof(S));', "struct E {};\nstruct S { [[no_unique_address]] E e; int i; };"),
        "4",
    ),
    "kernel_named_pow": ('__global__ void pow(int *) { printf("%g", sqrt(4)); }\npow<<<1, 1>>>(nullptr);', "2"),
    "host_function_of_nvccs": ('printf("%g %lld", sinpi(0.5), llmin(2, 3));', "1 2"),
    "special_function": ('using namespace std;\nprintf("%g", beta (1.0, 2.0));', "0.5"),
    "toolkit_name_on_the_host": ('#include <cuda_fp16.h>\nprintf("%g", (float)__ushort_as_half(0x3c00));', "1"),
}


@pytest.mark.parametrize("name", BY_NVRTC)
def test_by_nvrtc(kernel, name):
    cell, expected = BY_NVRTC[name]
    assert kernel.ok(cell).stdout == expected
    assert ".entry" in kernel.ok("%ptx k<int>" if "template <>" in cell else "%ptx k").text


@pytest.mark.parametrize("name", BY_NVCC)
def test_by_nvcc(kernel, name):
    cell, expected = BY_NVCC[name]
    assert kernel.ok(cell).stdout == expected


def test_the_true_mistake_is_shown_beside_an_extension(kernel):
    error = kernel.fails("__global__ void k(int *p) {\n*p = *p ?: 1;\n*p = nothing;\n}", "CompileError").error
    assert "line 3" in error.evalue
    assert "nothing" in error.evalue


def test_old_field_beside_thrust(kernel):
    program = """#include <cstdio>
#include <thrust/device_vector.h>
int main() {
    thrust::device_vector<int> v(3, 1);
    cudaDeviceProp about;
    cudaGetDeviceProperties(&about, 0);
    printf("%d", about.clockRate > 0);
}"""
    assert kernel.ok(program).stdout == "1"


def test_host_code_is_optimised_without_a_loop(kernel):
    assert kernel.ok("int folds() { int n = 3; return __builtin_constant_p(n + 1); }\nfolds()").result == "1"
