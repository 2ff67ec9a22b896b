"""Host C++ means across cells what it means in one program. Unless a case redefines something, what it should
print is what g++ prints for the same definitions, and the same statements in main."""

import pytest

CUT = "\n// ---\n"


def run_cells(kernel, text):
    """What the cells print, and their notes."""
    results = [kernel.ok(cell) for cell in ("%timings off\n" + text).split(CUT)]
    return "".join(result.stdout for result in results), "\n".join(result.text for result in results).strip()


def cases(**texts):
    """Each is what must be printed, and then the cells."""
    return pytest.mark.parametrize(
        ("printed", "text"), [(case[0], CUT.join(case[1:])) for case in texts.values()], ids=list(texts)
    )


@cases(
    loop=("5", "int n = 5;", 'for (decltype(n) i = n; i > 0; i--) {}\nprintf("%d", n);'),
    deduced=(
        "5 6 7",
        "int n = 5;",
        """decltype(auto) a = n; a++; auto get = [&]() -> decltype(auto) { return n; };
        decltype(auto) b = get(); b += 2; printf("%d %d %d", n, a, b);""",
    ),
    references=(
        "1111 3",
        "int n = 1; int &r = n; int &&t = 4; std::vector<long> v;",
        """decltype(r) s = n; s++; decltype((n)) u = n; u++;
        printf("%d%d%d%d %d", std::is_same_v<decltype(r), int &>, std::is_same_v<decltype(t), int &&>,
               std::is_same_v<decltype(v)::value_type, long>, std::is_same_v<decltype(n), int>, n);""",
    ),
    bindings=("1 2", "auto [a, b] = std::pair(1, 2.0);", 'decltype(a) c = a; c++; printf("%d %d", a, c);'),
    in_a_function=(
        "5 4",
        "int n = 5;",
        "int less() { decltype(n) m = n; return --m; }",
        'int m = less(); printf("%d %d", n, m);',
    ),
    buffer=("1", "%buffer x int[2]", 'decltype(x) p = x; p++; printf("%d", int(p - x));'),
    constants=(
        "3 3 6 1.5",
        "int a[] = {1, 2, 3}; const int n = sizeof a / sizeof *a; constexpr double h = sizeof a / 8.0;\n"
        "auto twice = [=] { return 2 * n; };",
        "struct Row { char cells[n]; };\n"
        'std::array<int, n> b; static_assert(h > 1); printf("%zu %zu %d %g", b.size(), sizeof(Row), twice(), h);',
    ),
    sizes=(
        "2 3",
        "int a[2]; std::array<int, 3> b;",
        """static_assert(b.size() == 3); std::array<int, std::size(a)> c; std::array<char, b.size()> d;
        printf("%zu %zu", c.size(), d.size());""",
    ),
    copies=("1 2", "int n = 1;", "auto old = [=] { return n; }; n++;", 'printf("%d %d", old(), n);'),
    static_is_not_captured=(
        "12 2 2",
        "static int n = 1; int k = 10; auto sum = [=] { return n + k; }; auto bare = [] { return n; };",
        'auto late = [=] { return n; }; n++; printf("%d %d %d", sum(), bare(), late());',
    ),
    one_lambda_type=(
        "3 1",
        "#include <set>\nauto more = [](int a, int b) { return a > b; }; std::set<int, decltype(more)> s({1, 3}, more);",
        'printf("%d %d", *s.begin(), std::is_same_v<decltype(s)::key_compare, decltype(more)>);',
    ),
    lambda_calls_function=(
        "6",
        "int scale = 2; int f(int x) { return x * scale; }\nauto l = [] { return f(3); };",
        'printf("%d", l());',
    ),
    function_uses_deduced_variable=(
        "3",
        'auto v = std::vector{1, 2, 3};\nint last() { return v.back(); }\nprintf("%d", last());',
    ),
    type_named_lambda=("4", "struct lambda { int n; }; lambda unnamed{4};", 'printf("%d", unnamed.n);'),
    lambda_outlasts_a_type=(
        "4",
        "struct P { int n; };\nauto l = [] { return P{4}.n; };",
        "struct Q {};",
        'printf("%d", l());',
    ),
)
def test_earlier_variables_are_what_they_were_declared(kernel, printed, text):
    assert run_cells(kernel, text) == (printed, "")


@cases(
    in_a_lambda=(
        "845 139",
        '#include <random>\nauto rnd = [] { static std::mt19937 g(1); return g() % 1000; };\nprintf("%d ", (int)rnd());',
        'printf("%d", (int)rnd());',
    ),
    in_two_lambdas=(
        "1 11 2 3 12",
        "auto a = [] { static int n; return ++n; }; auto b = [] { static int n = 10; return ++n; };",
        'printf("%d ", a()); printf("%d ", b()); auto c = a; printf("%d ", c());',
        'printf("%d ", c()); printf("%d", b());',
    ),
    in_a_generic_lambda=(
        "3 2",
        "auto count = [](auto) { static int n; return ++n; }; count(1); count(1); count('a');",
        """printf("%d ", count(1)); printf("%d", count('a'));""",
    ),
    const_with_effect=(
        "made 1",
        'int make() { printf("made "); return 1; }\nconst int *once() { static const int n = make(); return &n; }',
        "const int *p = once();",
        'printf("%d", p == once());',
    ),
    methods_and_templates=(
        "2 2 1 2 2",
        """struct S { int in() { static int n; return ++n; } int out(); static inline int count; };
        int S::out() { static int n; return ++n; }
        template <class T> static int tick() { static int n; return ++n; }
        template <class T> T total = 0;""",
        "S().in(); S().out(); tick<float2>(); S::count++; total<int>++;",
        'printf("%d %d %d %d %d", S().in(), S().out(), tick<S>(), tick<float2>(), S::count + total<int>);',
    ),
    additions_keep_statics=(
        "3",
        "struct V { int n; }; int next(V) { static V v; return ++v.n; }\nnext(V());",
        "V operator-(V v) { return v; }\nint next(V, V) { static V v; return ++v.n; }\nnext(V());",
        'printf("%d", next(V()));',
    ),
    overload_is_replaced=(
        "2",
        "int f(int) { static int n; return ++n; } int f(double) { static int n; return ++n; }\nf(1);",
        'int f(double) { static int n; return --n; }\nprintf("%d", f(1));',
    ),
    template_of_a_lambda=(
        "3 1 2 1",
        "template <class F> int tick(F) { static int n; return ++n; } template <class F> int total = 0;\n"
        "auto a = [] {}; auto b = [] {}; tick(a); tick([] {}); total<decltype(b)>++;",
        "auto c = a; tick(c);",
        'printf("%d %d %d %d", tick(c), tick(b), ++total<decltype(b)>, tick([] {}));',
    ),
    callee_is_replaced=(
        "20",
        "int g(int n) { return n; }\nint next() { static int n; return g(++n); }\nnext();",
        'int g(int n) { return 10 * n; }\nprintf("%d", next());',
    ),
    constructor_runs_once=(
        "made 1 2",
        'struct Loud { int n = 0; Loud() { printf("made "); } };\nnamespace app { Loud loud; }',
        'printf("%d ", ++app::loud.n);',
        'printf("%d", ++app::loud.n);',
    ),
    namespace_variable_from_variable=(
        "8",
        "int n = 4;\nnamespace app { int twice = 2 * n; }",
        'printf("%d", app::twice);',
    ),
    namespace_variable_is_run_again=(
        "0",
        "namespace app { int n = 0; }\napp::n = 5;",
        "namespace app { int n = 0; }",
        'printf("%d", app::n);',
    ),
    namespace_variable_follows_constant=(
        "1 2",
        'constexpr int N = 1; namespace app { int n = N; }\nprintf("%d ", app::n);',
        "constexpr int N = 2;",
        'printf("%d", app::n);',
    ),
    unnamed_type=("2", "namespace app { struct { int n; } state; }\napp::state.n++;", 'printf("%d", ++app::state.n);'),
    name_in_the_c_library=(
        "2 7",
        'namespace { int advance; }\nextern "C" int step() { return 7; }\nadvance++;',
        'int (*volatile p)() = step; printf("%d %d", ++advance, p());',
    ),
    thread_local_variable=(
        "1 2",
        "#include <thread>\nthread_local int t = 1;\nvoid work() { t = 5; }",
        'std::thread(work).join(); printf("%d ", t++);',
        'printf("%d", t);',
    ),
    thread_local_object=(
        "ab xx a",
        '#include <thread>\nthread_local std::string s = "a";\n'
        "const char *grow() { thread_local std::string x; return (x += 'x').c_str(); }\ns += 'b'; grow();",
        'printf("%s %s ", s.c_str(), grow()); std::thread([] { printf("%s", s.c_str()); }).join();',
    ),
    addresses=(
        "11111",
        """static int f() { return 1; } template <class T> T g() { return 2; } constexpr int table[] = {1, 2};
        struct S { int m() { return 3; } }; S operator+(S s) { return s; }
        auto a = f; auto b = g<int>; auto c = &S::m; S (*d)(S) = operator+; const int *e = table;""",
        'printf("%d%d%d%d%d", a == f, b == g<int>, c == &S::m, d == static_cast<S (*)(S)>(operator+), e == table);',
    ),
    types=(
        "1 1 1D caught",
        """#include <typeinfo>
        #include <functional>
        struct B { virtual ~B() {} }; struct D : B { static inline int n; };
        B *p = new D; std::function<void()> raise = [] { throw D(); };""",
        """printf("%d %d %s ", typeid(*p) == typeid(D), dynamic_cast<D *>(p) != nullptr, typeid(D).name());
        try { raise(); } catch (const B &) { printf("caught"); }""",
    ),
    through_nvcc=(
        "2 2 1",
        "int next() { static int n; return ++n; }\nauto l = [] { static int n; return ++n; }; auto p = next; next(); l();",
        '#include <thrust/pair.h>\nprintf("%d %d %d", next(), l(), thrust::make_pair(p, 0).first == next);',
    ),
)
def test_cells_share_statics_and_addresses(kernel, printed, text):
    assert run_cells(kernel, text) == (printed, "")


@cases(
    in_its_cell=(
        "new4 1",
        'void *operator new(size_t n) { printf("new%zu ", n); return malloc(n); }\n'
        'int *volatile p = new int(1); printf("%d", *p);',
    ),
    in_the_library=(
        "1 1",
        """int made = 0, freed = 0;
        void *operator new(size_t n) { made++; return malloc(n); }
        void operator delete(void *p) noexcept { freed++; free(p); }""",
        """{ std::string s(100, 'x'); }\nprintf("%d %d", made, freed);""",
    ),
    blocks_go_back_to_their_maker=(
        "16 32 done",
        "int *volatile first = new int;",
        *[
            f"""void *operator new(size_t n) {{ return (char *)malloc(n + {gap}) + {gap}; }}
            void operator delete(void *p) noexcept {{ printf("{gap} "); free((char *)p - {gap}); }}
            int *volatile p{gap} = new int;"""
            for gap in (16, 32)
        ],
        'delete first; delete p16; delete p32; printf("done");',
    ),
    in_a_program=(
        "101",
        """#include <cstdio>
        #include <string>
        size_t last;
        void *operator new(size_t n) { return malloc(last = n); }
        int main() { std::string s(100, 'x'); printf("%zu", last); }""",
    ),
)
def test_operator_new_can_be_replaced(kernel, printed, text):
    assert run_cells(kernel, text) == (printed, "")


SQUARES = [
    "__host__ __device__ float sq(float v) { return v * v; }",
    '__global__ void k() { printf("%g ", (double)(sq(3) / 2)); }\ndouble f() { return sq(3) / 2; }',
    "__host__ __device__ int sq(int v) { return v * v; }",
    'k<<<1, 1>>>(); cudaDeviceSynchronize(); printf("%g %g", f(), (double)(sq(3) / 2));',
]


@cases(
    cells=("4.5 4.5 4", *SQUARES),
    one_cell=("4.5 4.5 4", "\n".join(SQUARES)),
    one_cell_again=("4.5 4.5 4" * 2, "\n".join(SQUARES), "\n".join(SQUARES)),
    program=("4.5 4.5 4", "\n".join(SQUARES[:3]) + f"\nint main() {{ {SQUARES[3]} }}"),
    replaced=("9 9 4", *SQUARES[:3], "__host__ __device__ float sq(float v) { return 2 * v * v; }", SQUARES[3]),
    lambda_=("4.5", SQUARES[0], "auto l = [] { return sq(3) / 2; };", SQUARES[2], 'printf("%g", (double)l());'),
    statement=("4.5 4", f'{SQUARES[0]}\nprintf("%g ", (double)(sq(3) / 2));\n{SQUARES[2]}\nprintf("%d", sq(3) / 2);'),
    directive=(
        "1 2",
        "namespace a { int f(int) { return 2; } }\nint f(double) { return 1; }\nint g() { return f(0); }",
        "using namespace a;",
        'printf("%d %d", g(), f(0));',
    ),
    declaration=(
        "1 2 3",
        "namespace a { int f(int) { return 2; } } namespace b { int f(char) { return 3; } }\nint f(double) { return 1; }",
        "using a::f;",
        "using b::f;",
        """printf("%d %d %d", f(0.0), f(0), f('a'));""",
    ),
    instantiation=(
        "1 2",
        "struct B {}; struct D : B {}; int f(B) { return 1; }\ntemplate <class T> int g(T t) { return f(t); }\n"
        "int h() { return f(D()); }",
        "int f(D) { return 2; }",
        'printf("%d %d", h(), g(D()));',
    ),
    library=(
        "2",
        "double f() { return sqrt(4); }",
        "double sqrt(int) { return 9; }",
        'printf("%g", f());',
    ),
)
def test_code_sees_the_overloads_above_it(kernel, printed, text):
    assert run_cells(kernel, text)[0] == printed


@cases(
    swap=(
        "myswap 2",
        'struct K { int v; };\nvoid swap(K &a, K &b) { printf("myswap "); int t = a.v; a.v = b.v; b.v = t; }',
        'K k[2] = {{1}, {2}}; std::reverse(k, k + 2); printf("%d", k[0].v);',
    ),
    range=(
        "3 3",
        "struct R { int v[2]; };\n__host__ __device__ int *begin(R &r) { return r.v; }\n"
        "__host__ __device__ int *end(R &r) { return r.v + 2; }",
        '__global__ void k(R r) { int s = 0; for (int x : r) s += x; printf("%d", s); }',
        'R r{{1, 2}}; int s = 0; for (int x : r) s += x; printf("%d ", s); k<<<1, 1>>>(r);',
    ),
    tuple=(
        "7 8",
        "struct P { int n; };\ntemplate <size_t I> int get(const P &p) { return p.n + I; }",
        "template <> struct std::tuple_size<P> : std::integral_constant<size_t, 2> {};\n"
        "namespace std { template <size_t I> struct tuple_element<I, P> { using type = int; }; }",
        'auto [a, b] = P{7}; printf("%d %d", a, b);',
    ),
    hash=(
        "1",
        "#include <unordered_set>\nstruct K { int v; }; bool operator==(K a, K b) { return a.v == b.v; }",
        "template <> struct std::hash<K> { size_t operator()(K k) const { return k.v; } };",
        "std::unordered_set<K> s{{1}, {1}};",
        's.insert({1}); printf("%zu", s.size());',
    ),
    alias=(
        "<2>",
        "using Row = std::vector<int>;\nstd::ostream &operator<<(std::ostream &o, const Row &r) { return o << '<' << r.size() << '>'; }",
        "std::cout << std::vector<int>(2);",
    ),
    error_code=(
        "3",
        """#include <system_error>
        enum class Oops { bad = 3 };
        template <> struct std::is_error_code_enum<Oops> : std::true_type {};
        std::error_code make_error_code(Oops e) { return {int(e), std::generic_category()}; }""",
        'std::error_code e = Oops::bad; printf("%d", e.value());',
    ),
    instantiation=(
        "made ",
        'template <class T> struct Once { static inline int n = printf("made "); };',
        "struct S {};\ntemplate struct Once<S>;\nS a;",
        "S b;",
    ),
    lost_member=(
        "1",
        "struct V { int z; }; int size(V v) { return v.z; }",
        "struct V { int x; };",
        'printf("%d", V{1}.x);',
    ),
)
def test_what_is_called_implicitly_is_found(kernel, printed, text):
    assert run_cells(kernel, text) == (printed, "")


SHOW = '__global__ void k() { printf("%s ", TEXT); }'


@cases(
    variable_by_constant=("3 9", "int m = 3;", 'printf("%d ", m);\nconst int m = 9;\nprintf("%d", m);'),
    constant_by_variable=("3 9", "const int m = 3;", 'printf("%d ", m); int m = 9; printf("%d", m);'),
    in_one_cell=("3 9", 'const int m = 3; printf("%d ", m); const int m = 9; printf("%d", m);'),
    callee=(
        "1 2",
        "int f() { return 1; } int g() { return f(); }",
        'printf("%d ", g());\nint f() { return 2; }\nprintf("%d", g());',
    ),
    variable_of_a_function=(
        "1 2",
        "int n = 1; int f() { return n; }",
        'printf("%d ", f()); int n = 2; printf("%d", f());',
    ),
    kernel_=(
        "a b ",
        SHOW.replace("TEXT", '"a"'),
        "k<<<1, 1>>>();\n" + SHOW.replace("TEXT", '"b"') + "\nk<<<1, 1>>>();",
    ),
    type=(
        "1 8",
        "struct S { char c; };",
        'printf("%zu ", sizeof(S));\nstruct S { double d; };\nprintf("%zu", sizeof(S));',
    ),
    macro=(
        "a b c ",
        '#define TEXT "a"\n' + SHOW,
        'k<<<1, 1>>>();\n#undef TEXT\n#define TEXT "b"\nk<<<1, 1>>>();\n#undef TEXT\n#define TEXT "c"\nk<<<1, 1>>>();',
    ),
    under_a_condition=(
        "3 9",
        "const int m = 3;",
        '#if 0\n#else\nprintf("%d ", m);\nconst int m = 9;\n#endif\nprintf("%d", m);',
    ),
    magic=("3 9", "const int m = 3;", '%buffer x int[m] = m\nconst int m = 9;\nprintf("%d %d", host(x)[2], m);'),
    used_before_it_is_defined=("12", *[f'say();\nvoid say() {{ printf("{n}"); }}' for n in (1, 2)]),
    promised=("12", *[f'void say();\nsay();\nvoid say() {{ printf("{n}"); }}' for n in (1, 2)]),
)
def test_a_statement_uses_the_definitions_above_it(kernel, printed, text):
    assert run_cells(kernel, text) == (printed, "")


def test_names_may_start_with_wb(kernel):
    (kernel.cwd / "wb_tools.h").write_text("inline int broken() {\n    return nowhere;\n}\n")
    kernel.ok('__global__ void wb_scale() { printf("ran"); }\nnamespace wb_cell { struct S { int n; }; }')
    kernel.ok("wb_cell::S wb_out{2}; namespace wb { int value(int n) { return n; } }")
    result = kernel.ok("wb_scale<<<1, 1>>>();\n%buffer wb_space int[2] = 3\n%check wb_space == 3\nwb::value(wb_out.n)")
    assert (result.stdout, result.result) == ("ran", "2")
    assert [row["kernel"] for row in result.tables("launches")[0]["rows"]] == ["wb_scale"]
    assert {"wb_scale", "wb_out"} <= {row["name"] for row in kernel.ok("%who").tables("who")[0]["rows"]}
    assert "wb_tools.h" in kernel.fails('#include "wb_tools.h"', "CompileError").error.text
    assert kernel.ok("%reset\nint wb = 4;\nwb").result == "4"


def test_a_kernel_does_not_keep_a_constant_that_a_variable_replaced(kernel):
    kernel.ok('const int n = 4;\n__global__ void k() { printf("%d", n); }')
    assert "variable" in kernel.fails("int n = 8;\nk<<<1, 1>>>();", "CompileError").error.text


F = "#include <functional>\n#include <memory>\nint f() { return %d; }\n"
SHAPE = "struct B { virtual int f() = 0; };\nstruct D : B { int f() override { return %d; } };\n"


@pytest.mark.parametrize(
    ("before", "change", "use", "holder", "old"),
    [
        ("int n = 1; auto l = [&] { return n; };", "int n = 2;", "l()", "l", "n"),
        ("int n = 1; auto l = [&] { return n; };", "const int n = 2;", "l()", "l", "n"),
        ("int n = 1; int &r = n;", "int n = 2;", "r", "r", "n"),
        ("int n = 1; std::vector<int *> v{&n};", "int n = 2;", "*v[0]", "v", "n"),
        ("std::vector<int> v{1}; int *p = v.data();", "std::vector<int> v{2};", "*p", "p", "v"),
        (F % 1 + "auto p = f;", F % 2, "p()", "p", "f"),
        (F % 1 + "int g() { return f(); }\nstd::function<int()> p = g;", F % 2, "p()", "p", "f"),
        (F % 1 + "std::function<int()> p = [] { return f(); };", F % 2, "p()", "p", "f"),
        (F % 1 + "namespace app { int (*p)() = nullptr; }\napp::p = f;", F % 2, "app::p()", "app::p", "f"),
        (F % 1 + "int n = 1; int g() { return n; }\nauto p = g;", "int n = 2;", "p()", "p", "n"),
        (
            F % 1 + SHAPE % 1 + "std::vector<std::shared_ptr<B>> v{std::make_shared<D>()};",
            SHAPE % 2,
            "v[0]->f()",
            "v",
            "D",
        ),
    ],
)
def test_a_cell_says_what_still_uses_a_replaced_definition(kernel, before, change, use, holder, old):
    kernel.ok(before)
    assert not kernel.ok(use).text
    kernel.ok(change)
    result = kernel.ok(use)
    assert result.result == "1"
    assert f"`{holder}` still uses the old `{old}`" in result.text


@cases(
    lambda_follows_a_function=("2", F % 1 + "auto l = [] { return f(); };", F % 2, 'printf("%d", l());'),
    lambda_follows_a_constant=(
        "2",
        "const int n = 1; auto l = [] { return n; };",
        "const int n = 2;",
        'printf("%d", l());',
    ),
    and_a_variable_of_its_name=("2", "const int n = 1; auto l = [] { return n; };", "int n = 2;", 'printf("%d", l());'),
    copies=(
        "1 1 1",
        F % 1
        + "int n = 1; std::vector<int> v(n, f()); auto l = [=] { return n; }; auto s = std::make_shared<int>(1), t = s;",
        F % 2 + "int n = 2; auto s = std::make_shared<int>(2);",
        'printf("%d %d %d", v[0], l(), *t);',
    ),
    set_again=("2", F % 1 + "auto p = f;", F % 2, 'p = f; printf("%d", p());'),
    same_text=("1", F % 1 + "auto p = f;", F % 1, 'printf("%d", p == f);'),
    other_function=("3", F % 1 + "int g() { return 3; }\nauto p = g; f();", F % 2, 'printf("%d", p());'),
)
def test_nothing_is_said_of_what_is_up_to_date(kernel, printed, text):
    assert run_cells(kernel, text) == (printed, "")


def test_a_lambda_that_a_replaced_function_made_is_dropped(kernel):
    kernel.ok("auto make(int n) { return [n] { return n; }; }\nauto l = make(1);")
    assert "`l` is dropped" in kernel.ok("auto make(int n) { return [x = 2.f * n] { return x; }; }").text


def test_an_edited_signature_is_said_to_be_an_overload(kernel):
    kernel.ok('__device__ float act(float x) { return x; }\n__global__ void k() { printf("%g", act(-1.f)); }')
    result = kernel.ok("template <class T> __device__ T act(T x) { return x > 0 ? x : 0; }")
    assert "does not replace the earlier `act(float x)`" in result.text
    result = kernel.ok("k<<<1, 1>>>();")
    assert result.stdout == "-1"
    assert "`act(float x)` still wins" in result.text
    kernel.ok("__global__ void fill(int n) {}")
    assert "replaces the earlier `fill(int n)`" in kernel.ok("__global__ void fill(float n) {}").text
