"""A cell's declarations are read as C++ reads them. The expected values are what g++ and nvcc give."""

import pytest

from cutting import printed_by


def cases(**named):
    """Each case is the cells, with `// ---` between them, and then what they print."""
    values = [pytest.param(code.split("// ---"), printed, id=name) for name, (code, printed) in named.items()]
    return pytest.mark.parametrize(("cells", "printed"), values)


@cases(
    inline_variable=('inline int total = 0; // ---\ntotal += 2; // ---\nprintf("%d", total);', "2"),
    inline_variable_with_brackets=('inline int total(5); // ---\nprintf("%d", total);', "5"),
    extern_definition=('extern const int a = 4; extern "C" int b = 5; // ---\nprintf("%d", a + b++);', "9"),
    pointer_to_const_member_function=(
        """struct S { int sum() const { return 6; } };
        int (S::*pf)() const = &S::sum; // ---
        printf("%d", (S().*pf)());""",
        "6",
    ),
    reference_to_function=(
        'int add(int a, int b) { return a + b; }\nauto &r = add; // ---\nprintf("%d", r(1, 2));',
        "3",
    ),
    two_variables_of_unnamed_struct=(
        """struct { int a; } first = {1}, second = {2};
        first = second; // ---
        second.a = 3; first = second; printf("%d", first.a);""",
        "3",
    ),
    unnamed_struct_in_a_kernel=(
        """struct { int a; } settings = {4};
        template <class T> __global__ void k(T t) { printf("%d", t.a); } // ---
        k<<<1, 1>>>(settings);""",
        "4",
    ),
    attribute_after_a_body=(
        'struct T { char c; int i; } __attribute__((packed)) t; // ---\nprintf("%zu %zu", sizeof(T), sizeof t);',
        "5 5",
    ),
    pointer_with_a_trailing_type=(
        'int one(int) noexcept { return 1; }\nauto (*f)(int) noexcept -> int = one; // ---\nprintf("%d", f(0));',
        "1",
    ),
    anonymous_union=(
        """union { unsigned all; struct { unsigned short low, high; }; };
        all = 0x20001; // ---
        printf("%d %d", low, high);""",
        "1 2",
    ),
    label_before_the_last_block=('int n = 0; again: { if (++n < 3) goto again; printf("%d", n); }', "3"),
    attribute_before_the_last_loop=('[[likely]] for (int i = 0; i < 2; i++) { printf("%d", i); }', "01"),
    call_that_looks_like_a_declaration=(
        """std::array<std::vector<int>, 1> rows{{{1, 2}}}; auto *p = &rows; // ---
        std::get<0>(*p)[1] = 5; // ---
        printf("%d", (*p)[0][1]);""",
        "5",
    ),
    prototype_of_a_template=(
        """template <class T> T twice(T); // ---
        int four() { return twice(2); } // ---
        template <class T> T twice(T v) { return 2 * v; } // ---
        printf("%d", four());""",
        "4",
    ),
)
def test_declarators(kernel, cells, printed):
    assert printed_by(kernel, cells) == printed


@cases(
    product=(
        """namespace tile { constexpr int side = 4; }
        constexpr int count = 3; // ---
        std::vector<int> v(tile::side * count);
        printf("%zu", v.size());""",
        "12",
    ),
    value_that_ends_like_a_type=(
        """struct Step { static constexpr int delta_t = 3; }; // ---
        std::vector<int> v(Step::delta_t); // ---
        printf("%zu", v.size());""",
        "3",
    ),
    library_value_times_a_variable=('int r = 2; // ---\ndouble d(M_PI * r); // ---\nprintf("%.2f", d);', "6.28"),
    overloaded_library_function=(
        'double (*root)(double)(sqrt); using F = float (*)(float); F f(sqrt); // ---\nprintf("%g", f(9) + root(4));',
        "5",
    ),
    library_type=(
        """double first(double2); // ---
        double get() { return first({1, 2}); }
        double first(double2 p) { return p.x; } // ---
        printf("%g", get());""",
        "1",
    ),
    type_of_device_code=(
        """#include <cooperative_groups.h>
        __device__ int rank_in(cooperative_groups::thread_block);
        __global__ void k() { printf("%d", rank_in(cooperative_groups::this_thread_block())); }
        __device__ int rank_in(cooperative_groups::thread_block b) { return b.thread_rank() + 7; }
        k<<<1, 1>>>();""",
        "7",
    ),
    device_variable=(
        '__device__ int most(INT_MAX); // ---\n__global__ void k() { printf("%d", most); }\nk<<<1, 1>>>();',
        "2147483647",
    ),
    namespace_named_like_a_library=(
        'namespace cg { int solve() { return 2; } } // ---\nprintf("%d", cg::solve());',
        "2",
    ),
)
def test_the_compiler_tells_types_from_values(kernel, cells, printed):
    assert printed_by(kernel, cells) == printed


@pytest.mark.parametrize(
    "body",
    [
        "if (false) for (int n = 0; n < 1; n++) {} else return n; return 0;",
        "return [](int n) { return n; }(0) + n;",
        "int outer = n, n = 0; return outer + n;",
        "return std::min({[](int n) noexcept -> int { return n; }(9), n});",
        "for (int n = 0; n < 1; n++) for (int m : {1}) (void)(m + n); return n;",
    ],
)
def test_a_name_is_hidden_only_within_its_scope(kernel, body):
    kernel.ok("int n = 5;")
    assert kernel.ok(f"int f() {{ {body} }}\nf()").result == "5"


@pytest.mark.parametrize(
    "code",
    [
        "auto f() -> Point { return {}; }",
        "auto f = []() mutable -> Point { return {}; };",
        "struct S { auto get() const & noexcept -> Point { return {}; } };\nauto f() { return S().get(); }",
        "auto f() { Point Point; return Point; }",
    ],
)
def test_a_type_is_found_wherever_it_is_named(kernel, code):
    kernel.ok("struct Point { int x = 3; };")
    kernel.ok(code)
    assert kernel.ok("f().x").result == "3"


def test_a_return_type_brings_its_header(kernel):
    code = (
        '__device__ auto f() -> half { return 2; }\n__global__ void k() { printf("%g", (float)f()); }\nk<<<1, 1>>>();'
    )
    assert kernel.ok(code).stdout == "2"


@cases(
    lambda_without_a_capture=(
        """int gain = 2; auto amplify = [](int v) { return v * gain; }; // ---
        gain = 3; printf("%d", amplify(2));""",
        "6",
    ),
    name_of_a_library_function=(
        """int index = 2; // ---
        std::vector<int> v{1, 2, 3};
        printf("%d", (int)std::count_if(v.begin(), v.end(), [](int e) { return e >= index; }));""",
        "2",
    ),
    capture_beside_a_global=(
        'int a = 1, b = 10; auto f = [a] { return a + b; }; // ---\na = 2, b = 20; printf("%d", f());',
        "21",
    ),
    function_beside_a_variable_with_attributes=(
        '[[maybe_unused]] alignas(64) int n = 2;\nint f() { return n; }\nprintf("%d", f());',
        "2",
    ),
    function_that_calls_a_lambda=(
        'auto next = [](int v) { return v + 1; }; // ---\nint f() { return next(1); } // ---\nprintf("%d", f());',
        "2",
    ),
)
def test_a_top_level_variable_serves_as_a_global(kernel, cells, printed):
    assert printed_by(kernel, cells) == printed


def test_a_cast_may_choose_the_kernel(kernel):
    code = """
        template <class T> __global__ void k(T) { printf("%d", (int)sizeof(T)); }
        static_cast<void (*)(double)>(k)<<<1, 1>>>(1);"""
    assert kernel.ok(code).stdout == "8"


def test_a_last_product_is_an_expression(kernel):
    kernel.ok("namespace tile { int side = 4; }\nint count = 3;")
    assert kernel.ok("tile::side * count").result == "12"


def test_a_librarys_function_is_not_the_users_namesake(kernel):
    kernel.run("__global__ void reduce(int *p) { TODO(); }")
    code = """
        #include <cooperative_groups/reduce.h>
        namespace groups = cooperative_groups;
        __global__ void k() {
            auto warp = groups::tiled_partition<32>(groups::this_thread_block());
            int sum = groups::reduce(warp, 1, groups::plus<int>());
            if (threadIdx.x == 0) printf("%d", sum);
        }
        k<<<1, 32>>>();"""
    assert kernel.ok(code).stdout == "32"


@pytest.mark.parametrize(
    ("declarations", "value"),
    [
        ("const int c = cudaMemcpyDeviceToHost;", 2),
        ("const cudaMemcpyKind c = cudaMemcpyHostToDevice;", 1),
        ("const int c = std::numeric_limits<short>::digits;", 15),
        ("const int c = std::min(3, 4);", 3),
        ("const int c = 'a';", 97),
        ('const int c = sizeof("four");', 5),
        ("constexpr int sizes[] = {5, 6}; const int c = sizes[1];", 6),
        ("using real = float; const real c = M_PI;", 3),
        ("namespace n { const int k = 4; } const auto c = n::k * 2;", 8),
        ("struct S { static const int k = 9; }; const int c{S::k};", 9),
        ("int f(); const int c = sizeof(f());", 4),
    ],
)
def test_kernels_may_use_any_constant(kernel, declarations, value):
    kernel.ok(declarations)
    assert kernel.ok('__global__ void k() { printf("%d", (int)c); }\nk<<<1, 1>>>();').stdout == str(value)


@cases(
    in_brackets=('errno = 3; const int c = (errno); // ---\nerrno = 4; printf("%d", c);', "3"),
    in_capitals=(
        'srand(1); const int c = MB_CUR_MAX * (rand)(); // ---\nprintf("%d", c == c + 0 && c != rand());',
        "1",
    ),
    static_member=(
        'struct S { static inline int n = 1; }; S::n = 2; const int c = S::n; // ---\nS::n = 3; printf("%d", c);',
        "2",
    ),
    method_called_max=(
        """struct S { static int max() { static int calls; return ++calls; } };
        const int c = S::max(); // ---
        printf("%d", c); // ---
        printf("%d", c);""",
        "11",
    ),
    object=(
        'struct S { int v; S(int v) : v(v) { printf("made "); } }; const S c = 3; // ---\nprintf("%d", c.v);',
        "made 3",
    ),
)
def test_other_const_variables_are_set_once(kernel, cells, printed):
    assert printed_by(kernel, cells) == printed


@cases(
    sfinae=(
        """template <class T> std::enable_if_t<std::is_integral_v<T>, int> f(T) { return 1; } // ---
        template <class T> std::enable_if_t<!std::is_integral_v<T>, int> f(T) { return 2; }
        printf("%d %d", f(1), f(1.0));""",
        "1 2",
    ),
    users_alias=(
        """template <class T> using if_small = std::enable_if_t<sizeof(T) == 1, int>;
        template <class T> using if_large = std::enable_if_t<sizeof(T) != 1, int>;
        template <class T> if_small<T> f(T) { return 1; } // ---
        template <class T> if_large<T> f(T) { return 2; }
        printf("%d %d", f('a'), f(1));""",
        "1 2",
    ),
    kinds_of_parameter=(
        """template <int N> int f() { return 1; } // ---
        template <class T> int f() { return 2; } // ---
        printf("%d %d", f<0>(), f<int>());""",
        "1 2",
    ),
    template_beside_a_function=(
        'int f() { return 1; } // ---\ntemplate <int N> int f() { return N; } // ---\nprintf("%d %d", f(), f<2>());',
        "1 2",
    ),
    long_and_long_double=(
        'int f(long) { return 1; } // ---\nint f(long double) { return 2; } // ---\nprintf("%d %d", f(1L), f(1.L));',
        "1 2",
    ),
)
def test_overloads_in_different_cells_all_stay(kernel, cells, printed):
    assert printed_by(kernel, cells) == printed


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("int f(unsigned long)", "int f([[maybe_unused]] uint64_t n)"),
        ("template <class T> T f(T)", "template <typename U> long f(U v)"),
        ("template <class T> std::pair<T, T> *f(T)", "template <class T> std::array<T, 1> *f(T)"),
        ("template <class T> int f(T)", "template <class T, int N = 4> int f(T)"),
        ("template <class T, int N = 4> int f(T)", "template <class T, size_t N = 4> int f(T)"),
        ("template <class T> int f(T)", "template <class T> std::enable_if_t<std::is_integral_v<T>, int> f(T)"),
        ("template <class T, std::enable_if_t<sizeof(T) == 4, int> = 0> int f(T)", "template <class T> int f(T)"),
        ("template <class T> auto f(T v) -> decltype(v + 1)", "template <class T> auto f(T w) -> decltype(w + 1)"),
        ("template <class T> auto f(T v) -> decltype(v + 1)", "template <class T> auto f(T v) -> decltype(v * 2)"),
    ],
)
def test_an_edited_function_replaces_the_old_one(kernel, before, after):
    kernel.ok(before + ' { printf("old"); return 0; }')
    assert kernel.ok(after + ' { printf("new"); return 0; }\nf(1);').stdout == "new"


def test_earlier_callers_follow_an_edited_return_type(kernel):
    kernel.ok("template <class T> std::vector<T> f(T) { return {1}; }\nint first() { return f(0)[0]; }")
    kernel.ok("template <class T> std::array<T, 1> f(T) { return {2}; }")
    assert kernel.ok("first()").result == "2"


def test_an_ambiguous_call_shows_that_a_condition_was_edited(kernel):
    kernel.ok("""
        template <class T> __device__ auto f(T a) -> decltype(a + 1) { return 1; }
        __global__ void early() { printf("%d", f(1)); }""")
    kernel.ok("template <class T> __device__ auto f(T a) -> decltype(a * 2) { return 2; }")
    result = kernel.ok('__global__ void late() { printf("%d", f(1)); }\nlate<<<1, 1>>>();')
    assert (result.stdout, "the latest has replaced the others" in result.text) == ("2", True)
    assert kernel.ok("early<<<1, 1>>>();").stdout == "2"
