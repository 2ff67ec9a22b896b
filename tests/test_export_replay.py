"""An exported project prints what the notebook shows, or the export says why it may not.

A line of `// ---` starts a cell. With a name after it, that is the cell's id: a later cell of the same id takes its
place on the page, as when a cell is edited and run again. `// --- fails` is a cell that must fail.
"""

import re

import pytest

from widgets import Panel

# Each has the text that the page shows in the end.
EXACT = {
    "statements are in main": (
        r"""
int which[] = {0};
printf("%s ", __func__ + which[0]);
[] { printf("%s ", __func__); }();
if (!which[0]) { struct L { static void f() { printf("%s ", __func__); } }; L::f(); printf("%s", __func__); }
""",
        "main operator() f main",
    ),
    "members defined outside their namespace": (
        r"""
namespace n { extern int v; int f(); __global__ void k(int *p); }
// ---
int n::v = 4;
int n::f() { return v++; }
__global__ void n::k(int *p) { printf("!"); }
// ---
n::f();
printf("%d", n::v);
n::k<<<1, 1>>>(nullptr);
""",
        "5!",
    ),
    "a file is read when its cell ran": (
        r"""
%buffer x int[1] = 1
%save x x.npy
%buffer y from x.npy
__global__ void k(int *x) { *x += 10; }
k<<<1, 1>>>(y);
%save y x.npy
printf("%d ", host(y)[0]);
%buffer y from x.npy
k<<<1, 1>>>(y);
printf("%d", host(y)[0]);
// ---
!rm x.npy
""",
        "11 21",
    ),
    "every row of each": (
        r"""
int total = 0, t = 50;
const int n = 7;
%buffer x int[1] = 100
__global__ void add(int *x, int by) { *x += by; }
// ---
%%each t=1,2,3 n=4
total += t;
add<<<1, 1>>>(x, t * n);
printf("%d ", host(x)[0]);
// ---
printf("%d %d %d %d", total, t, n, host(x)[0]);
""",
        "104 108 112 6 50 7 112",
    ),
    "each swaps pointers back": (
        r"""
__global__ void step(int *next, const int *now) { *next = *now + 1; }
int *a, *b, value = 10;
cudaMalloc(&a, 4), cudaMalloc(&b, 4);
cudaMemcpy(a, &value, 4, cudaMemcpyHostToDevice), cudaMemset(b, 0, 4);
%buffer c int[1] = 20
%buffer d int[1]
// ---
%%each steps=1,3,2
for (int s = 0; s < steps; s++) {
    step<<<1, 1>>>(b, a), step<<<1, 1>>>(d, c);
    std::swap(a, b), std::swap(c, d);
}
cudaMemcpy(&value, a, 4, cudaMemcpyDeviceToHost);
printf("%d %d ", value, host(c)[0]);
""",
        "11 21 13 23 12 22 ",
    ),
    "each puts back all device memory": (
        r"""
__device__ int hits;
__global__ void add(int *p, int by) { *p += by; hits += by; printf("%d %d|", *p, hits); }
int *p;
cudaMalloc(&p, 4);
cudaMemset(p, 0, 4);
// ---
%%each t=1,2
add<<<1, 1>>>(p, t);
// ---
add<<<1, 1>>>(p, 10);
cudaDeviceSynchronize();
cudaFree(p);
""",
        "1 1|2 2|12 12|",
    ),
    "timed cells leave one run's result": (
        r"""
float gain = 1;
%buffer x int[1]
__global__ void add(int *x) { atomicAdd(x, 1); }
// ---
%%sweep b=1,2
gain *= 2;
add<<<1, b>>>(x);
printf("%g %d|", gain, host(x)[0]);
// ---
%%sweep b=32,64,4096
gain += b;
add<<<1, b>>>(x);
// ---
%%each round=1,2
%%time
gain += round;
// ---
printf("%g %d", gain, host(x)[0]);
""",
        "2 1|2 2|69 66",
    ),
    "a return ends only its cell": (
        r"""
#define STOP_IF(condition) if (condition) { printf("stop "); return 0; }
int n = 1;
if (n > 5) return 0;
for (int i = 0; i < 5; i++) {
    n += [&] { return i; }();
    STOP_IF(i == 2)
}
int later = 3;
printf("never ");
// --- fails
if (n) { printf("failed "); return 1; }
printf("never ");
// ---
printf("a ");
exit(0);
printf("never ");
// ---
return printf("b ") - 2;
// ---
printf("%d", n);
""",
        "stop failed a b 4",
    ),
    "cells that were run again": (
        r"""
int count = 0, other = 0;
int *alias = &other;
int next() { static int n = 0; return ++n; }
// --- a
printf("%d ", count++);
// --- a
printf("%d ", count++);
// --- b
next();
// --- b
printf("%d ", next());
// --- c
srand(5);
// --- c
int drawn = rand();
srand(5);
printf("%d ", drawn == rand());
// --- d
std::cout << std::hex << 255 << " ";
// --- d
std::cout << 254 << " ";
// --- e
*alias += 2;
// --- e
int *alias = nullptr;
printf("%d", other);
""",
        "1 2 1 fe 2",
    ),
    "run all twice": (
        r"""
// --- a
__device__ int hits = 10;
__global__ void hit() { printf("%d ", ++hits); }
// --- b
hit<<<1, 1>>>();
// --- a
__device__ int hits = 10;
__global__ void hit() { printf("%d ", ++hits); }
// --- b
hit<<<1, 1>>>();
""",
        "11 ",
    ),
    "a global whose definition was run again": (
        r"""
// --- a
namespace counts { int total = 5; }
// --- b
printf("%d", ++counts::total);
// --- a
namespace counts { int total = 5; }
// --- b
printf("%d", ++counts::total);
""",
        "6",
    ),
    "variables that functions use": (
        r"""
int n = 2;
n += 1;
std::vector<int> v(n, 7);
const int twice = 2 * n;
char word[] = "abc";
int braced{4};
std::string text = std::to_string(n);
int &same = n;
void report() { printf("%zu %d %s %d %s %d|", v.size(), twice, word, braced, text.c_str(), same + 1); }
report();
// ---
std::vector<int> v = {1};
int braced{5};
report();
""",
        "3 6 abc 4 3 4|1 6 abc 5 3 4|",
    ),
    "buffers made from themselves": (
        r"""
%buffer x int[1000] = i
int *alias = x;
%buffer x int[1000] = x[999 - i]
printf("%d %d %d ", host(x)[0], host(x)[999], alias == x);
// ---
%buffer x int[2] = x[i + 10]
// ---
%buffer x float[2] = x / 2.0f
%buffer y char[(int)x[1]]
printf("%g %d", host(x)[0], extent(y));
""",
        "999 0 1 494.5 494",
    ),
    "swapped and freed buffers": (
        r"""
%buffer a int[2] = 1
%buffer b int[3] = 2
std::swap(a, b);
// ---
printf("%d %d ", host(a)[0], extent(a));
%free b
%buffer b int[1]
%buffer a int[3] = a + 5
printf("%d %d", host(a)[2], host(b)[0]);
""",
        "2 3 7 0",
    ),
    "last expressions": (
        r"""
int n = 1;
%buffer x float[2] = 4
__device__ int limit = 3;
n += 2
// ---
n++
// ---
n += sqrt(x[1]) + limit
// ---
std::cout << n
""",
        "9",
    ),
    "names that change their kind": (
        r"""
int f = 1, N = 2;
const int size = 3;
__global__ void k(int M) { printf("%d ", M); }
k<<<1, 1>>>(f + N + size);
// ---
int f() { return 4; }
#define N 5
#define M 6
int size = 7;
printf("%d %d %d %d ", f(), N, M, size);
// ---
const int size = 8;
printf("%d %d", size, __LINE__);
""",
        "6 4 5 6 7 8 2",
    ),
    "errors that the notebook outlived": (
        r"""
__global__ void k() { printf("ran "); }
int n = 1;
printf("%s ", cudaGetErrorName(cudaSetDevice(99)));
// --- fails
k<<<1, 4096>>>();
n += 1;
// --- fails
n += 1;
%check n == 0
n += 100;
// --- fails
n += undeclared;
// --- fails
%buffer x int[2] = 5
%buffer x int[-n]
// ---
k<<<1, 1>>>();
cudaDeviceSynchronize();
printf("%d %d", n, host(x)[1]);
""",
        "cudaErrorInvalidDevice ran 3 5",
    ),
    "variables with the names of library functions": (
        r"""
int larger() { return max(1, 2); }
int count = 3, index = 4;
int sum() { return count + index; }
printf("%d %d", larger(), sum());
""",
        "2 7",
    ),
    "a program that includes nothing": ("int main() { std::vector<int> v(2); std::cout << v.size(); }", "2"),
    "variables that statements treat as globals": (
        'int a = 1, b = 2;\n// ---\nauto get = [] { return a; };\na += 4;\nprintf("%d %d", get(), ::b);',
        "5 2",
    ),
    "destructors": (
        r"""
struct Loud { ~Loud() { printf("gone "); } };
Loud kept;
{ Loud brief; }
""",
        "gone ",
    ),
}

# Each has the cell that the note names, and words from it.
NOTED = {
    "__func__ beside a return": ("puts(__func__);\nreturn 0;", (1, "used __func__")),
    "assert before NDEBUG": (
        "int n = 0;\nassert(++n);\n// ---\n#define NDEBUG\n#include <cassert>\nassert(++n);",
        (1, "used assert before NDEBUG"),
    ),
    "a kernel that was replaced": (
        r"""
__global__ void k() { printf("1"); }
k<<<1, 1>>>();
// ---
__global__ void k() { printf("2"); }
k<<<1, 1>>>();
""",
        (1, "used `k`, which has since changed"),
    ),
    "a helper that was replaced": (
        "int one() { return 1; }\nint get() { return one(); }\nint n = get();\n// ---\nint one() { return 2; }",
        (1, "used `one`, which has since changed"),
    ),
    "a refused last row": (
        "__global__ void k() {}\n// ---\n%%each b=1,4096\nk<<<1, b>>>();",
        (2, "ended with a refused launch"),
    ),
    "a sweep that changes a static": (
        'int next() { static int n; return ++n; }\n// ---\n%%sweep b=1,2\nprintf("%d", next() + b);',
        (2, "ran several times, each from the same state"),
    ),
    "a name that points elsewhere": ("%buffer a int[4]\na += 1;", (1, "left `a` pointing away")),
    "a global that runs code": (
        'puts("a");\n// ---\nnamespace n { int length = puts("b"); }',
        (2, "defined the global `length`"),
    ),
    "a static member that starts again": (
        "struct C { static int n; };\nint C::n = 1;\n// ---\nC::n++;\n// ---\nint C::n = 1;",
        (3, "defined the static member `n` again"),
    ),
    "the same text twice": ('puts("a");\n// ---\nputs("a");', (1, "ran again later")),
    "an exception": (
        'int n = 0;\n// --- fails\nfor (;;) if (++n > 2) throw 1;\n// ---\nprintf("%d", n);',
        (2, "stopped in the middle"),
    ),
    "a device fault": (
        "__global__ void k(int *p) { *p = 1; }\n// --- fails\nk<<<1, 1>>>(nullptr);",
        (2, "ended in a device fault"),
    ),
    "a crash that restarts rand": (
        'rand();\n// --- fails\nabort();\n// ---\nprintf("%d", rand());',
        (3, "ran in a new process"),
    ),
    "other flags": (
        '%flags -use_fast_math\nputs("a");\n// ---\n%flags',
        (1, "had the flags `-use_fast_math`, but the whole project is built with none"),
    ),
    "files": ('fclose(fopen("log.txt", "w"));', (1, "opened files")),
    "input": ('int n;\nscanf("%d", &n);', (1, "read what you typed")),
    "shell commands": ("int n = 1;\n// ---\n%%bash\necho a", (2, "ran shell commands")),
    "code in a check": ("int n = 0;\n%check ++n == 1", (1, "ran host code in the line of a magic")),
    "a replaced object": (
        'struct Loud { ~Loud() { puts("gone"); } };\nLoud a;\n// ---\nLoud a;',
        (2, "replaced `a`"),
    ),
    "a variable of another type": (
        "float t = 1.5;\n// ---\nint t = 2;\nint get() { return t; }",
        (1, "declared `t` otherwise"),
    ),
    "an earlier program": ("int main() {}\n// ---\nint main() { return 0; }", (1, "defined main")),
    "arguments": (
        "%%program -- 'a b' c\nint main() {}",
        (1, "had arguments, so give the program the same: `a b`, `c`"),
    ),
    "a program with several macros": (
        '%%each --define N=1,2\n#define N 3\nint main() { printf("%d", N); }',
        (1, "ran with the macros of --define"),
    ),
    "a reset": ('puts("a");\n// ---\n%reset\nputs("b");', (2, "ran %reset")),
}


def run_notebook(kernel, notebook):
    """Returns what the page shows, and the cells' counts."""
    parts = re.split(r"^// ---(.*)\n", notebook.strip("\n"), flags=re.MULTILINE)
    page, counts = {}, []
    for index, (label, code) in enumerate(zip(["", *parts[1::2]], parts[::2], strict=True)):
        label = label.strip()
        if not code:
            continue
        cell_id = label if label not in ("", "fails") else None
        message = kernel.client.session.msg(
            "execute_request", {"code": code.strip(), "allow_stdin": True}, metadata={"cellId": cell_id}
        )
        kernel.client.shell_channel.send(message)
        result = kernel.finish(kernel.expect(message["msg_id"]), stdin="5")
        assert result.reply["status"] == ("error" if label == "fails" else "ok"), result
        page.pop(cell_id, None)
        page[cell_id or index] = result.stdout
        counts.append(result.reply["execution_count"])
    return "".join(page.values()), counts


def build_and_run(kernel, folder, export):
    command = re.search(r"too: `?(nvcc [^`\n]*)", export.text)[1]
    return kernel.ok(f"!cd {folder} && {command} -w -o project && ./project").stdout


@pytest.mark.parametrize("name", EXACT)
def test_the_project_prints_what_the_page_shows(kernel, tmp_path, name):
    notebook, expected = EXACT[name]
    assert run_notebook(kernel, notebook)[0] == expected
    export = kernel.ok(f"%export {tmp_path}")
    assert build_and_run(kernel, tmp_path, export) == expected
    notes = [bundle["text/plain"] for bundle in export.displays[1:]]
    assert [note for note in notes if not re.search("ran (%reset|shell commands)", note)] == []


@pytest.mark.parametrize("name", NOTED)
def test_the_export_says_why_it_may_not(kernel, tmp_path, name):
    notebook, (cell, words) = NOTED[name]
    counts = run_notebook(kernel, notebook)[1]
    text = kernel.ok(f"%export {tmp_path}").text
    assert f"Cell [{counts[cell - 1]}] {words}" in text
    assert "needs an edit" not in text


def test_an_added_overload_leaves_earlier_statements_in(kernel, tmp_path):
    counts = run_notebook(kernel, 'void say(int) { puts("int"); }\nsay(1);\n// ---\nvoid say(char *) {}')[1]
    export = kernel.ok(f"%export {tmp_path}")
    assert f"Cell [{counts[0]}] used `say` before later cells added overloads" in export.text
    assert build_and_run(kernel, tmp_path, export) == "int\n"


def test_a_slider_leaves_its_last_move(kernel, tmp_path):
    kernel.ok("int total = 1;\n%buffer x int[1] = 10\n__global__ void add(int *x, int by) { *x += by; }")
    panel = Panel(kernel, "%%interact by=1:9\ntotal += by;\nadd<<<1, 1>>>(x, by);")
    panel.move("by", value=3)
    kernel.ok("%show x")
    panel.move("by", value=5)
    printed = kernel.ok('printf("%d %d", total, host(x)[0]);').stdout
    export = kernel.ok(f"%export {tmp_path}")
    assert "control moved" not in export.text
    assert build_and_run(kernel, tmp_path, export) == printed == "6 15"
    panel.move("by", value=7)
    assert "had a control moved after other cells had run" in kernel.ok(f"%export {tmp_path}").text


def test_a_project_that_does_not_compile_is_said_to_need_an_edit(kernel, tmp_path):
    kernel.ok("struct P { int a; };\nint n = P{1}.a;")
    kernel.ok("struct P { int b; };")
    assert "needs an edit before it builds" in kernel.ok(f"%export {tmp_path}").text


def test_a_program_leaves_with_the_files_that_it_was_built_from(kernel, tmp_path):
    kernel.ok("%%writefile one.h\nconst int one = 1;")
    kernel.ok("%%writefile two.cu\nint two() { return 2; }")
    printed = kernel.ok(
        '%%program two.cu\n#include "one.h"\nint two();\nint main() { printf("%d", one + two()); }'
    ).stdout
    kernel.ok("%%writefile two.cu\nint two() { return 20; }")
    (kernel.cwd / "one.h").unlink()
    assert build_and_run(kernel, tmp_path, kernel.ok(f"%export {tmp_path}")) == printed == "3"


def test_a_library_says_which_variables_it_lacks(kernel, tmp_path):
    kernel.ok("int gain = 1;\nint scaled(int x) { return gain * x; }\ngain = 2;")
    assert "uses the variable `gain`" in kernel.ok(f"%export --library {tmp_path}").text
