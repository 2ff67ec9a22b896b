"""Definitions, statements, names and reruns: the first two sections of the cell language."""

import pytest

SCALE = """__global__ void scale(float *x, float by, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] *= by;
}"""


def test_the_first_example(kernel, simulated):
    kernel.ok(SCALE)
    result = kernel.ok(
        "const int n = 1 << 20;\n%buffer x float[n] = i * 0.5f\n"
        "scale<<<(n + 255) / 256, 256>>>(x, 2.0f, n);\n%check x == i\n%show x"
    )
    (shown,) = result.tables("buffer")
    assert (shown["name"], shown["type"], shown["shape"]) == ("x", "float", [1 << 20])
    assert shown["values"][:3] + shown["values"][-1:] == [0, 1, 2, (1 << 20) - 1]
    (row,) = result.tables("launches")[0]["rows"]
    assert (row["kernel"], row["grid"], row["block"]) == ("scale", [4096, 1, 1], [256, 1, 1])
    assert row["simulated"] == simulated
    assert row["ms"] > 0
    assert not result.stdout + result.stderr


def test_device_output_comes_where_cuda_flushes_it(kernel):
    kernel.ok('__global__ void say(int n) { printf("device %d\\n", n); }')
    code = 'say<<<1, 1>>>(1); puts("a"); cudaDeviceSynchronize(); std::cout << "b\\n"; say<<<1, 1>>>(2);'
    assert kernel.ok(code).stdout == "a\ndevice 1\nb\ndevice 2\n"


def test_changed_launch_numbers_are_used(kernel):
    kernel.ok("__global__ void count(int *n) { atomicAdd(n, 1); }\n%buffer n int[1]")
    for blocks, threads in [(1, 32), (3, 7), (10, 100)]:
        result = kernel.ok(f"cudaMemset(n, 0, 4); count<<<dim3({blocks}, 1), {threads}, 0>>>(n);\nn[0]")
        assert result.result == str(blocks * threads)


@pytest.mark.parametrize(
    ("declaration", "use", "value"),
    [
        ("int a = 2, *b = &a, c[3] = {1, 2, 3};", "++*b + a * 0 + c[2]", "6"),
        ('std::vector<std::string> words{"a", "bc"};', "words[1]", "bc"),
        ("int step = 2; auto next = [&](int x) { return x + step; };", "step = 5; next(1)", "6"),
        (
            "float k = 3; auto times = [=](auto x) { return x * k; }; auto again = [times] { return times(2); };",
            "again()",
            "6",
        ),
        ("auto [p, q] = std::make_pair(1, 2.5);", "p + q", "3.5"),
        ("int length = 4; double sized[length]; sized[3] = 1.5;", "sized[3] + sizeof sized", "33.5"),
        ("struct Point { int x, y; } corner{3, 4};", "corner.x * corner.y", "12"),
        ("struct { int x; } unnamed{9};", "unnamed.x", "9"),
        ("dim3 block(16, 8); static long total = 5;", "block.y + total", "13"),
        ("int y1 = 1, index = 2; double time = 3;", "y1 + index + time", "6"),
        ("using namespace std; const int y0 = 1, size = 2, j1 = 4;", "y0 + size + j1 + vector<int>(8).size()", "15"),
        ("#include <map>\nstd::map<int, float> table; table[2] = 0.5f;", "table.at(2)", "0.5"),
        ("#include <random>\nstd::mt19937 engine(5489);", "engine()", "3499211612"),
        ('const char *text = "kept"; int (*parse)(const char *) = atoi;', 'parse("3") + strlen(text)', "7"),
        ("int twice = 1; int twice = 2;", "twice", "2"),
        ("auto start = std::chrono::steady_clock::now();", "start <= std::chrono::steady_clock::now()", "true"),
        ("enum Mode { FAST = 3, SLOW }; Mode mode = SLOW; typedef float real; real r = FAST;", "mode + r", "7"),
    ],
)
def test_variables_last(kernel, declaration, use, value):
    kernel.ok(declaration)
    assert kernel.ok(use).result == value


def test_a_replaced_variable_is_destroyed_unless_something_points_into_it(kernel):
    kernel.ok('struct Loud { int n; ~Loud() { printf("end %d\\n", n); } };\nLoud a{1};')
    assert kernel.ok("Loud a{2};").stdout == "end 1\n"
    kernel.ok("Loud &alias = a;")
    assert kernel.ok("int a = 0;").stdout == ""
    assert kernel.ok("alias.n").result == "2"


def test_last_expressions(kernel):
    for code, value in [
        ("1 + 1", "2"),
        ("M_PI * 0", "0"),
        ("make_float2(1, 2.5f)", "(1, 2.5)"),
        ("cudaDeviceSynchronize()", "cudaSuccess"),
    ]:
        assert kernel.ok(code).result == value
    assert kernel.ok("1 + 1;").result is None
    result = kernel.ok('__global__ void k() { printf("ran"); }\nk<<<1, 1>>>()')
    assert (result.stdout, result.result) == ("ran", None)


def test_callers_follow_a_redefinition(kernel):
    kernel.ok("""
        #define OFFSET 1
        const int TILE = 10;
        __device__ int f() { return 100; }
        __global__ void k() { __shared__ int s[TILE]; s[0] = f(); printf("%d", s[0] + (int)sizeof s / 4 + OFFSET); }""")
    for change, printed in [
        ("", "111"),
        ("__device__ int g() { return 200; }\n__device__ int f() { return g(); }", "211"),
        ("const int TILE = 20;", "221"),
        ("#define OFFSET 2", "222"),
        ("#define s 5", "222"),
    ]:
        kernel.ok(change)
        assert kernel.ok("k<<<1, 1>>>();").stdout == printed


def test_kernels_replace_and_functions_overload(kernel):
    kernel.ok('__global__ void k(int) { printf("int"); }\nint f(int) { return 1; }')
    kernel.ok('__global__ void k(float, float) { printf("floats"); }\nint f(double) { return 2; }')
    result = kernel.ok("k<<<1, 1>>>(1, 2); f(0) * 10 + f(0.0)")
    assert (result.stdout, result.result) == ("floats", "12")
    kernel.fails("k<<<1, 1>>>(1);", "CompileError")
    assert kernel.ok("long f(const int renamed) { return 3; }\nf(0)").result == "3"


def test_the_latest_meaning_of_a_name_wins(kernel):
    for code, value in [
        ("int a = 1;\na", "1"),
        ("int a(int x) { return x; }\na(2)", "2"),
        ("%buffer a int[2] = 3\na[1]", "3"),
        ("const int a = 4;\na", "4"),
        ("float a = 5;\na", "5"),
    ]:
        assert kernel.ok(code).result == value
    assert kernel.ok("%buffers").tables("buffers")[0]["rows"] == []


def test_a_broken_caller_is_reported_when_used(kernel):
    kernel.ok("__device__ int f(int x) { return x; }\n__global__ void k() { f(1); }")
    kernel.ok("struct f {};")
    error = kernel.fails("\n\nk<<<1, 1>>>();", "CompileError").error
    assert "line 2" in error.evalue
    assert "line 3" in error.text


def test_mutual_recursion_across_cells(kernel):
    first = "bool odd(int n);\nbool even(int n) { return n == 0 || odd(n - 1); }"
    kernel.ok(first)
    assert "odd" in kernel.fails("even(2)", "CompileError").error.evalue
    kernel.ok("bool odd(int n) { return n != 0 && even(n - 1); }")
    kernel.ok(first)
    assert kernel.ok("odd(7)").result == "true"


def test_an_unchanged_function_keeps_its_statics(kernel):
    kernel.ok("int next() { static int n = 0; return ++n; }\nnamespace state { int calls = 10; }")
    assert [kernel.ok("next() + state::calls++").result for _ in range(2)] == ["11", "13"]
    assert kernel.ok("int next() { static int n = 100; return ++n; }\nnext()").result == "101"


def test_host_functions_see_top_level_variables(kernel):
    assert kernel.ok("int n = 3;\nint twice() { return 2 * n; }\ntwice()").result == "6"
    assert kernel.ok("n = 4; twice()").result == "8"
    assert kernel.ok("float n = 2.5f; twice()").result == "5"


def test_a_redefined_type_drops_its_variables(kernel):
    kernel.ok("struct S { int a; };\nS s{1}; std::vector<S> v(2); int other = 1;")
    assert kernel.ok("struct S { int a; int get() { return a; } };\ns.get()").result == "1"
    assert "`s` is dropped" in kernel.ok("struct S { double b, a; };").text
    assert "redefined" in kernel.fails("v.size()", "CompileError").error.evalue
    assert kernel.ok("std::vector<S> v(3); sizeof v[0] + other").result == "17"


def test_classes_operators_and_namespaces(kernel):
    kernel.ok("""
        namespace geo {
        struct V {
            float x;
            __host__ __device__ V(float x) : x{x} {}
            __device__ float lane() const { return x + threadIdx.x; }
            std::string text() const;
        };
        __host__ __device__ V operator+(V a, V b) { return V(a.x + b.x); }
        }
        std::string geo::V::text() const { return std::to_string((int)x); }
        using namespace geo;""")
    kernel.ok('__global__ void k(V v) { printf("%g", (v + v).lane()); }')
    result = kernel.ok("V v(2); k<<<1, 1>>>(v); (v + 1).text()")
    assert (result.stdout, result.result) == ("4", "3")
    assert kernel.ok("1 + 1").result == "2"


def test_templates_overloads_and_kernel_pointers(kernel):
    kernel.ok("""
        __device__ int square(int x) { return x * x; }
        struct Negate { __device__ int operator()(int x) const { return -x; } };
        template <class T, int N> __global__ void size() { printf("%d ", (int)sizeof(T) * N); }
        template <class F> __global__ void apply(F f, int x) { printf("%d ", f(x)); }
        template <int (*F)(int)> __global__ void call(int x) { printf("%d ", F(x)); }
        static __global__ void same(int64_t) { printf("long "); }
        static __global__ void same(float) { printf("float "); }
        auto saved = size<char, 7>;""")
    code = """size<double, 2><<<1, 1>>>(); apply<<<1, 1>>>(Negate(), 3); call<square> <<<1, 1>>> (5);
        if (true) same<<<1, 1>>>(int64_t(1)); same << <1, 1 >> > (1.f); (*saved)<<<1, 1>>>();"""
    assert kernel.ok(code).stdout == "16 -3 25 long float 7 "


def test_device_variables_keep_their_values(kernel):
    kernel.ok("__device__ int counter = 10;\n__constant__ int step[2];\n__global__ void bump() { counter += step[1]; }")
    kernel.ok("int steps[2] = {0, 5}; cudaMemcpyToSymbol(step, steps, sizeof steps);")
    kernel.ok("bump<<<1, 1>>>();")
    kernel.ok("__global__ void bump() { counter += 2 * step[1]; }\nbump<<<1, 1>>>();")
    read = "int seen; cudaMemcpyFromSymbol(&seen, counter, sizeof seen); seen"
    assert kernel.ok(read).result == "25"
    assert kernel.ok("%buffer b int[1] = counter\nb[0]").result == "25"
    kernel.ok("__device__ int counter = 10;")
    assert kernel.ok(read).result == "10"


def test_a_kernels_attributes_and_graphs_last(kernel):
    kernel.ok("""
        __global__ void big(int *out) { extern __shared__ int s[]; s[15000] = 7; *out += s[15000]; }
        %buffer out int[1]
        cudaFuncSetAttribute(big, cudaFuncAttributeMaxDynamicSharedMemorySize, 64000);""")
    kernel.ok("""
        cudaStream_t stream; cudaGraph_t graph; cudaGraphExec_t ready; cudaStreamCreate(&stream);
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
        big<<<1, 1, 64000, stream>>>(out);
        cudaStreamEndCapture(stream, &graph); cudaGraphInstantiate(&ready, graph);
        %check out == i""")
    result = kernel.ok("cudaGraphLaunch(ready, stream); cudaGraphLaunch(ready, stream);\nout[0]")
    assert result.result == "14"
    assert result.tables("launches")[0]["rows"][0]["count"] == 2


def test_the_preprocessor_knows_the_side_and_the_device(kernel, simulated):
    result = kernel.ok("""
        __host__ __device__ int side() {
        #ifdef __CUDA_ARCH__
            return __CUDA_ARCH__ >= 750;
        #else
            return 2;
        #endif
        }
        #if CUDART_VERSION >= 12000 && defined(INT_MAX)
        __global__ void k() { printf("%d %d ", side(), WARPBOOK_SIMULATED); }
        #endif
        #define LAUNCH(name, ...) name<<<__VA_ARGS__>>>()
        LAUNCH(k, 1, 1);
        side()""")
    assert (result.stdout, result.result) == (f"1 {int(simulated)} ", "2")


def test_percent_and_bang_are_magics_only_between_statements(kernel):
    code = 'int n = 7\n% 4;\n/*\n%reset\n*/\nconst char *s = R"(\n%who\n)";\nbool b =\n!n;\n{ n = n\n%n + n; }\nn + b + strlen(s)'
    assert kernel.ok(code).result == "9"


@pytest.mark.parametrize(
    "change",
    [
        lambda code: code.replace("\n", "\r\n"),
        lambda code: "\ufeff" + code,
        lambda code: code.replace(" ", "\u00a0").replace("a\u00a0b", "a b"),
        lambda code: code.replace("scale", "sc\u200bale"),
        lambda code: code.replace("\n", " // 注释：“说明”\n"),
    ],
    ids=["crlf", "bom", "no-break", "zero-width", "chinese"],
)
def test_pasted_text(kernel, change):
    code = SCALE + '\n%buffer x float[4] = i\nscale<<<1, 4>>>(x, 2, 4);\n%check x == 2 * i\nprintf("a b");\n'
    assert kernel.ok(change(code)).stdout == "a b"


def test_input_comes_from_the_client(kernel):
    read = 'int n = 0; std::string word; scanf("%d", &n); std::cin >> word; printf("%d %s", n, word.c_str());'
    assert kernel.ok(read, stdin=["12", "abc"]).stdout == "12 abc"
    assert kernel.ok("while (getchar() != EOF) {}", stdin=[]).stdout == ""
    assert kernel.ok(read, stdin=["3 d"]).stdout == "3 d"
    assert "input" in kernel.fails(read, "UsageError").error.evalue


def test_magics_read_device_variables_and_host_code_is_warned(kernel):
    kernel.ok(
        "__device__ int total, each[4];\n__global__ void k() { atomicAdd(&total, each[threadIdx.x] = threadIdx.x); }"
    )
    result = kernel.ok(
        "k<<<1, 4>>>();\n%check total == 6\n%check each == i\n%buffer b int[4] = each\n%show each[2:4] b"
    )
    assert [table["values"] for table in result.tables("buffer")] == [[2, 3], [0, 1, 2, 3]]
    assert "Warning" not in result.text
    assert "cudaMemcpyFromSymbol" in kernel.ok('printf("%d", total);').text


def test_kernels_use_constants_of_every_kind(kernel):
    kernel.ok("""
        constexpr int table[] = {1, 2};
        constexpr int twice(int n) { return 2 * n; }
        const float HALF = 0.5f, WHOLE = 2 * HALF;
        static const size_t SIZE = std::max(twice(1), 3) * sizeof(char) + INT_MAX % 2;
        __global__ void k() { printf("%g", table[threadIdx.x + 1] + WHOLE + SIZE); }""")
    assert kernel.ok("k<<<1, 1>>>();").stdout == "7"


def test_a_class_template_with_statics(kernel):
    kernel.ok("""
        template <class T> struct Box { static int made; };
        template <class T> int Box<T>::made = 0;
        template <> struct Box<bool> { static const int made = 10; };
        Box<float>::made++;""")
    assert kernel.ok("Box<float>::made + Box<bool>::made").result == "11"


def test_a_declaration_takes_the_name_of_an_earlier_macro(kernel):
    kernel.ok('#define N 4\n__global__ void k() { printf("%d", N); }')
    assert kernel.ok("const int N = 7;\nk<<<1, 1>>>();").stdout == "7"
    assert [row["kind"] for row in kernel.ok("%who").tables("who")[0]["rows"]] == ["constant", "kernel"]
    assert kernel.ok("#define N 5\nk<<<1, 1>>>();").stdout == "5"
    assert kernel.ok("size_t N = 8;\nN").result == "8"


def test_an_alias_of_a_type_that_only_the_device_has(kernel):
    kernel.ok("""
        #include <mma.h>
        using Sums = nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float>;
        struct Tile { Sums sums; };""")
    assert kernel.ok('__global__ void k() { printf("%d", (int)sizeof(Tile)); }\nk<<<1, 1>>>();').stdout == "32"


def test_conditions_follow_the_standard(kernel):
    truths = [
        "-1 > 0u && -1 < 0 && (1 ? -1 : 0u) > 0",
        "0xFFFFFFFFFFFFFFFF / 2 == 0x7FFFFFFFFFFFFFFF && ~0u >> 63 == 1 && -7 / 2 == -3 && -7 % 2 == -1",
        "1'000 == 1000 && 0b101 == 5 && 010 == 8 && 3ULL == 3",
        r"'\n' == 10 && '\x41' == 'A' && '\0' == 0 && L'a' == 97",
        "(6 bitand 3) not_eq (compl 0 xor 1)",
        "!(0 && 1 / 0) && (1 || 1 / 0) && (1 ? 1 : 1 / 0)",
        "HAS_ONE && !HAS_TWO",
    ]
    macros = "#define ONE 0\n#define HAS_ONE defined(ONE)\n#define HAS_TWO defined TWO\n"
    kernel.ok(macros + "".join(f"#if !({truth})\n#error\n#endif\n" for truth in truths))
    assert kernel.ok("#ifdef TWO\n2\n#elifdef ONE\n1\n#endif").result == "1"
    for wrong, line in [("#if 1.5", 1), ('#if "a"', 1), ("#if 1 / 0", 1), ("#ifdef 3", 1), ("#if 1\n#else\n#else", 3)]:
        assert f"line {line}" in kernel.fails(wrong + "\n#endif", "CompileError").error.evalue


def test_pragmas_and_conditions_among_macros(kernel):
    result = kernel.ok("""
        #define KERNEL(name, ...) __global__ void name() { __VA_ARGS__ }
        #define UNROLL _Pragma("unroll")
        KERNEL(k,
        #pragma unroll
            for (int i = 0; i < 2; i++)
        #ifdef KERNEL
                printf("a");
        #endif
        )
        UNROLL for (int i = 0; i < 2; i++) { k<<<1, 1>>>(); }
        int lasts = 3;""")
    assert result.stdout == "aaaa"
    assert kernel.ok("lasts").result == "3"


def test_a_class_leaves_the_members_of_its_namesake_alone(kernel):
    kernel.ok("namespace v1 { struct S { int get(); }; int S::get() { return 1; } }")
    kernel.ok("namespace v2 { struct S {}; }")
    assert kernel.ok("v1::S().get()").result == "1"


def test_statics_last_once_a_variable_has_its_type(kernel):
    code = "const int n = 3; std::vector<int> v(n, 1);\nint sum() { static int s; return s += v[0]; }\nsum()"
    assert [kernel.ok(each).result for each in (code, "sum()")] == ["1", "2"]


@pytest.mark.parametrize(
    ("old", "new", "argument"),
    [
        ("int f(float *p)", "int f(float p[])", "nullptr"),
        ("int f(float (*p)[4])", "int f(float p[2][4])", "nullptr"),
        ("int f(const float *p)", "int f(float const *const __restrict__ p)", "nullptr"),
        ("int f(unsigned n, long)", "int f(unsigned int n, signed long int)", "n, n"),
        ("int f(std::size_t n)", "int f(long unsigned n)", "n"),
        ("int f(std::vector<uint32_t>)", "using std::vector; int f(const vector<unsigned> &v)", "{}"),
        ("template <class T> int f(T)", "template <typename U> int f(U u)", "n"),
        ("int f(int a)", "int f(int &a)", "n"),
        ("int f(int a)", "int f(int a, bool b = true)", "n"),
        ("int f(int a = 0)", "int f()", ""),
    ],
)
def test_a_function_is_replaced_however_its_parameters_are_spelt(kernel, old, new, argument):
    kernel.ok(old + " { return 1; }")
    assert kernel.ok(f"{new} {{ return 2; }}\nint n = 0; f({argument})").result == "2"


def test_functions_that_a_call_can_tell_apart_all_stay(kernel):
    for index, parameter in enumerate(["int &", "const int &", "int &&", "int *", "const int *", "char", "int8_t"]):
        kernel.ok(f"char f({parameter}) {{ return '{index}'; }}")
    calls = "f(n), f(std::as_const(n)), f(1), f(&n), f(&std::as_const(n)), f('a'), f(int8_t())"
    assert kernel.ok(f"int n; std::string{{{calls}}}").result == "0123456"


def test_a_class_and_its_members_change_in_separate_cells(kernel):
    kernel.ok("""
        struct R;
        int twice(const R &r);
        struct R { R(); R(int); ~R(); int at(float t) const; int at(char); int n; };
        R::R() : n(2) {}
        R::R(int n) : n(n) {}
        R::~R() {}
        int R::at(float t) const { return n * t; }
        int R::at(char) { return 7; }""")
    assert kernel.ok("int R::at(float t) const { return n + t; }\nR().at(3.f)").result == "5"
    kernel.ok("struct R { R(); R(long); long at(int) const; int at(char c); int n; };")
    kernel.ok("R::R(long n) : n(-n) {}\nlong R::at(int t) const { return n - t; }")
    assert kernel.ok("R(1).at(3) * R().at('a')").result == "-28"


def test_a_later_cells_specialisation_outlasts_its_template(kernel):
    primary = "template <class T> struct Size { static const int value = %d; };"
    kernel.ok(primary % 1)
    kernel.ok("template <> struct Size<char> { static const int value = 20; };")
    assert kernel.ok(primary % 3 + "\nSize<int>::value + Size<char>::value").result == "23"
    assert kernel.ok("template <int N> struct Size { static const int value = N; };\n+Size<4>::value").result == "4"


@pytest.mark.parametrize("opening", ["", "using namespace std;"])
def test_functions_see_variables_that_have_a_librarys_name(kernel, opening):
    kernel.ok(opening + "int size = 10, index = 2; const int count = 100;")
    kernel.ok("""
        int sum() { return size + index + count; }
        struct S { int size = 1, count = 2; int get(); };
        int S::get() { return size + count; }
        struct D : S { int more() { return size * count; } };""")
    assert kernel.ok("size++; sum() * 100 + S().get() * 10 + D().more()").result == "11332"


@pytest.mark.parametrize(
    ("code", "shown"),
    [
        ('std::vector<std::string>{"a", "bc"}', '["a", "bc"]'),
        ("std::vector<std::vector<float>>{{1, 2.5}, {}}", "[[1, 2.5], []]"),
        ("std::vector<bool>(25)", "[" + "false, " * 24 + "... 25 in all]"),
        ("#include <map>\nstd::map<char, int2>{{'a', {1, 2}}}", "{'a': (1, 2)}"),
        ('#include <optional>\nstd::make_pair(std::optional<int>(), std::string_view("b"))', '(nullopt, "b")'),
        ("std::chrono::microseconds(1500)", "1.5 ms"),
        ("char full[2][2] = {{'a', 'b'}, {'c', 'd'}};\nfull[0]", "ab"),
        ("char *text; cudaMalloc(&text, 4);\ntext", "(char *) 0x"),
        ("struct S { std::string s; };\nstd::vector<S>(1)", "[{?}]\n{?} has no operator<<"),
        (
            "struct S {}; std::ostream &operator<<(std::ostream &out, const S &) { return out << 's'; }\nstd::array<S, 2>()",
            "[s, s]",
        ),
    ],
)
def test_library_values_are_put_into_words(kernel, code, shown):
    assert kernel.ok(code).result.startswith(shown)


def test_nvcc_can_use_variables_whose_types_have_no_name(kernel):
    kernel.ok("int n = 2; auto more = [&](int v) { return v + n; }; struct { int x; } one{3};")
    assert kernel.ok("// flags: -include stddef.h\nmore(one.x)").result == "5"


def test_rarer_definitions_last(kernel):
    kernel.ok("""
        int guarded() try { throw 1; } catch (int) { return 1; } catch (...) { return 0; }
        template <class T> struct Box { T value; };
        template <class T> Box(T) -> Box<T>;
        constexpr int operator""_tens(unsigned long long n) { return 10 * n; }""")
    kernel.ok('__global__ void k() { printf("%d", Box{2_tens}.value); }')
    result = kernel.ok("k<<<1, 1>>>(); Box{guarded()}.value")
    assert (result.stdout, result.result) == ("20", "1")


def test_device_debugging_defines_its_macro(kernel):
    program = """
        #ifdef __CUDACC_DEBUG__
        #define DEBUGS 1
        #else
        #define DEBUGS 0
        #endif
        __global__ void k() { printf("%d", DEBUGS); }
        int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); printf("%d", DEBUGS); }"""
    assert kernel.ok("%%program -G" + program).stdout == "11"
    assert kernel.ok("%%program" + program).stdout == "00"


def test_concepts_and_their_clauses(kernel):
    kernel.ok("""// flags: -std=c++20
        template <class T> concept Adds = requires(T a) { a + a; };
        template <Adds T> __device__ T twice(T x) requires std::is_same_v<T, int> { return x + x; }
        consteval int two() { return 2; }
        template <class T> requires Adds<T> && (sizeof(T) > 1) __global__ void k(T x) { printf("%d", twice(x) + two()); }""")
    assert kernel.ok("// flags: -std=c++20\nk<<<1, 1>>>(two());").stdout == "6"


def test_a_broken_operator_does_not_stop_its_types_other_uses(kernel):
    kernel.ok("struct P { int x, y; };\nint operator-(P p) { return -p.x; }\nint operator+(P p) { return p.y; }")
    assert kernel.ok("struct P { int u, y; };\n+P{1, 2}").result == "2"
    assert "operator-" in kernel.fails("-P{}", "CompileError").error.evalue


def test_a_function_takes_the_name_of_an_earlier_macro(kernel):
    kernel.ok('#define SQUARE(x) x * x\n__global__ void k() { printf("%d", SQUARE(1 + 2)); }')
    assert kernel.ok("__device__ int SQUARE(int x) { return x * x; }\nk<<<1, 1>>>();").stdout == "9"


def test_a_clash_through_an_alias_says_how_to_replace(kernel):
    kernel.ok("template <class T> using same = T; int f(same<float>) { return 1; }")
    assert "%who" in kernel.fails("int f(float) { return 2; }", "CompileError").error.text
