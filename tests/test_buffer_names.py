"""A buffer's name is a pointer variable: what code does to it lasts, and magics agree with it."""

import pytest

THREE = """
    __global__ void add(int *to, const int *from, int by) { to[threadIdx.x] = from[threadIdx.x] + by; }
    %buffer a int[2] = 10 + i
    %buffer b int[2] = 20 + i
    %buffer c int[3] = 30 + i"""


def values(kernel, *names):
    return [table["values"] for table in kernel.ok("%show " + " ".join(names)).tables("buffer")]


def shapes(kernel):
    return {row["name"]: row["shape"] for row in kernel.ok("%buffers").tables("buffers")[0]["rows"]}


def test_a_swap_lasts(kernel):
    kernel.ok("%buffer a int[1] = 1\n%buffer b int[1] = 2\nstd::swap(a, b);")
    assert kernel.ok('printf("%d\\n", host(a)[0]);').stdout == "2\n"
    kernel.ok("%check a == 2\n%check b == 1")


def test_magics_follow_a_rotation(kernel):
    kernel.ok(THREE)
    kernel.ok("int *first = a; a = b; b = c;")
    kernel.ok("c = first;")
    assert values(kernel, "a", "b", "c") == [[20, 21], [30, 31, 32], [10, 11]]
    assert shapes(kernel) == {"a": [2], "b": [3], "c": [2]}
    kernel.ok("%save b b.npy\n%buffer saved from b.npy\n%check saved == 30 + i\n%free b")
    assert values(kernel, "a", "c") == [[20, 21], [10, 11]]
    assert kernel.ok("%buffer c int[2] = 7\nc == first").result == "true"
    assert values(kernel, "a", "c") == [[20, 21], [7, 7]]


def test_a_line_after_a_swap_fills_what_the_name_means(kernel):
    kernel.ok(THREE + "\nstd::swap(a, c);\n%buffer a int[3] = a + 100\n%buffer b int[4] = 1")
    assert values(kernel, "a", "b", "c") == [[130, 131, 132], [1] * 4, [10, 11]]


def test_a_host_function_may_swap(kernel):
    kernel.ok(THREE + "\nvoid flip() { std::swap(a, b); }")
    kernel.ok("flip();")
    assert values(kernel, "a", "b") == [[20, 21], [10, 11]]


def test_a_name_that_has_moved(kernel):
    kernel.ok(THREE)
    kernel.ok("c += 1; a = b;")
    assert kernel.ok("c[0] + a[1]").result == "52"
    assert values(kernel, "a", "b", "c") == [[20, 21], [20, 21], [31, 32]]
    for listing in ("%buffers", "%who"):
        text = kernel.ok(listing).text
        assert "points to c[1]" in text and "points to b[0]" in text
    kernel.ok("c -= 1;\n%buffer a int[2] = 5")
    assert values(kernel, "a", "b", "c") == [[5, 5], [20, 21], [30, 31, 32]]
    assert "points" not in kernel.ok("%buffers").text


@pytest.mark.parametrize("line", ["%free b", "%buffer b int[9]", "int b = 0;"])
def test_a_name_is_not_left_dangling_in_silence(kernel, line):
    kernel.ok(THREE + "\na = b;")
    assert "`a` pointed into the memory of `b`" in kernel.ok(line).text
    assert kernel.ok("a[0]").result == "10"


@pytest.mark.parametrize(("fault", "ename"), [("abort();", "HostFault"), ("add<<<1, 1>>>(0, 0, 0);", "DeviceFault")])
def test_names_outlive_a_fault(kernel, fault, ename):
    kernel.ok(THREE + "\n%buffer d int[1] = 4")
    kernel.fails("std::swap(a, b); c += 2; cudaMalloc(&d, 4);\n" + fault, ename)
    assert "`d` pointed to has been lost" in kernel.ok("int unused = 0;").text
    assert values(kernel, "a", "b", "c", "d") == [[20, 21], [10, 11], [32], [4]]


@pytest.mark.parametrize("magic", ["%%time", "%%sweep t=1,2,3,4"])
def test_repeats_leave_one_runs_names(kernel, magic):
    kernel.ok(THREE)
    threads = "2 + 0 * t" if "sweep" in magic else "2"
    kernel.ok(f"{magic}\nadd<<<1, {threads}>>>(b, a, 1); std::swap(a, b); c++;")
    assert values(kernel, "a", "b", "c") == [[11, 12], [10, 11], [31, 32]]


def test_each_row_starts_from_the_same_names(kernel):
    kernel.ok(THREE)
    kernel.ok("%%each by=1,2,3,4\nadd<<<1, 2>>>(b, a, by); std::swap(a, b);\n%check a == 10 + i + by")


def test_a_repeat_restores_what_a_name_points_into(kernel):
    kernel.ok(THREE + "\na = b;")
    kernel.ok("%%time\nadd<<<1, 2>>>(a, a, 1);")
    assert values(kernel, "b") == [[21, 22]]


def test_a_lambda_follows_the_name(kernel):
    kernel.ok("__global__ void k(int *x) { *x += 1; }\n%buffer x int[1]\nauto launch = [&] { k<<<1, 1>>>(x); };")
    kernel.ok("launch();\n%check x == 1")
    kernel.ok("%buffer y int[1] = 10\nstd::swap(x, y);")
    kernel.ok("launch();\n%check x == 11\n%check y == 1")
    kernel.ok("%buffer x int[1000] = 5")
    assert kernel.ok("launch();\nx[0]").result == "6"


def test_a_lambda_that_copied_the_pointer_keeps_it(kernel):
    kernel.ok(THREE + "\nauto step = [=] { add<<<1, 2>>>(a, a, 1); };\nstd::swap(a, b);")
    kernel.ok("step();")
    assert values(kernel, "a", "b") == [[20, 21], [11, 12]]


def test_an_overrun_is_named_as_the_code_names_it(kernel):
    kernel.ok(THREE + "\nstd::swap(a, c);")
    assert "c[2]" in kernel.fails("add<<<1, 3>>>(c, a, 0);", "DeviceFault").error.text


def test_decltype_of_a_name_is_a_pointer(kernel):
    copy = "{ decltype(x) y = x; y++; std::vector<decltype(x)> all{y}; }"
    kernel.ok(f"%buffer x int[2] = i\n{copy}")
    kernel.ok(copy)
    assert values(kernel, "x") == [[0, 1]]


def test_a_project_agrees_with_the_notebook(fresh_kernel):
    kernel = fresh_kernel()
    show = 'for (int *p : {a, b, c}) { for (int v : host(p)) printf("%d ", v); printf("(%d) ", extent(p, 0)); }'
    cells = [
        THREE,
        "std::swap(a, c);",
        show,
        "a += 1; c = b;",
        show,
        "%buffer c int[2] = 7\n%buffer a int[3] = 8",
        show,
    ]
    printed = "".join(kernel.ok(cell + f" // {index}").stdout for index, cell in enumerate(cells))
    assert printed == "30 31 32 (3) 20 21 (2) 10 11 (2) 31 32 (2) 20 21 (2) 20 21 (2) 8 8 8 (3) 20 21 (2) 7 7 (2) "
    kernel.ok("%export p")
    assert kernel.ok("!cd p && nvcc -arch=sm_80 --no-compress main.cu -o p && ./p").stdout == printed
