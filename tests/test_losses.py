"""When the runner ends, or a variable is replaced, nothing is lost without a word."""

import psutil
import pytest

from harness import run_command, wait_until
from widgets import Panel

# Each writes "result\n" to a file of its own, and leaves it open.
OPEN_FILES = """
#include <fstream>
#include <memory>
namespace logs { std::ofstream all("namespace.txt"); }
std::ofstream &log() { static std::ofstream file("static.txt"); return file; }
std::ofstream out("variable.txt"); std::wofstream wide("wide.txt"); std::fstream both("both.txt", std::ios::out);
auto owned = std::make_unique<std::ofstream>("heap.txt");
std::vector<std::ofstream> many; many.emplace_back("moved.txt"); many[0] << "result\\n"; many.resize(9);
out << "result\\n"; wide << L"result\\n"; both << "result\\n"; *owned << "result\\n";
logs::all << "result\\n"; log() << "result\\n"; *new std::ofstream("leaked.txt") << "result\\n";
FILE *f = fopen("c.txt", "w"); fprintf(f, "result\\n");
"""
NAMES = ["namespace", "static", "variable", "wide", "both", "heap", "moved", "leaked", "c"]


def assert_written(folder):
    assert {name: (folder / f"{name}.txt").read_text() for name in NAMES} == dict.fromkeys(NAMES, "result\n")


def interrupt(kernel):
    kernel.wait_for("go", kernel.start('puts("go"); for (volatile int i = 0;;) i = 1;'))
    kernel.interrupt()
    assert kernel.finish().error.ename == "KeyboardInterrupt"


ENDINGS = {
    "reset": lambda kernel: kernel.ok("%reset"),
    "shutdown": lambda kernel: kernel.manager.shutdown_kernel(),
    "restart": lambda kernel: kernel.restart(),
    "crash": lambda kernel: kernel.fails("abort();", "HostFault"),
    "interrupt": interrupt,
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_open_files_are_flushed(fresh_kernel, ending):
    kernel = fresh_kernel()
    kernel.ok(OPEN_FILES)
    ENDINGS[ending](kernel)
    assert_written(kernel.cwd)


@pytest.mark.parametrize("last", ["", "exit(0);", "throw 1;", "%reset"])
def test_open_files_are_flushed_by_warpbook_run(simulated, tmp_path, last):
    (tmp_path / "cell.cu").write_text(OPEN_FILES + last)
    run_command("warpbook", "run", "cell.cu", cwd=tmp_path)
    assert_written(tmp_path)


def test_open_files_are_flushed_while_a_thread_runs(fresh_kernel):
    kernel = fresh_kernel()
    kernel.ok("#include <thread>\n#include <unistd.h>\nstd::thread([] { pause(); }).detach();")
    kernel.ok(OPEN_FILES)
    kernel.ok("%reset")
    assert_written(kernel.cwd)
    kernel.ok("#include <thread>\n#include <unistd.h>\nstd::thread([] { pause(); }).detach();")
    assert "output to open files" in kernel.fails("abort();", "HostFault").error.text


def test_a_stream_goes_on_after_it_was_flushed(kernel):
    kernel.ok('#include <fstream>\nstd::ofstream out("two.txt"); out << "one ";')
    kernel.ok('out << "two"; out.close();')
    assert (kernel.cwd / "two.txt").read_text() == "one two"


@pytest.mark.parametrize(
    "redirection",
    [
        'freopen("out.txt", "w", stdout); printf("to the file");',
        'freopen("out.txt", "w", stdout); std::cout << "to the file"; fclose(stdout);',
        '#include <unistd.h>\ndup2(fileno(fopen("out.txt", "w")), 1); printf("to the file");',
    ],
)
def test_a_redirection_of_stdout_ends_with_its_cell(kernel, redirection):
    result = kernel.ok(redirection)
    assert result.stdout == "" and "stdout" in result.text
    result = kernel.ok('printf("one "); std::cout << "two";')
    assert (result.stdout, result.text) == ("one two", "")
    assert (kernel.cwd / "out.txt").read_text() == "to the file"


def test_a_crash_names_every_variable_that_starts_again(kernel):
    kernel.ok("""
        namespace s { int total = 0; __device__ int hits; }
        struct C { static inline int n = 0; };
        struct D { static int m; }; int D::m = 0;
        template <class T> struct E { static inline T count; };
        int next() { static int calls; return ++calls; }
        __constant__ float weights[2];
        s::total = 5; C::n = 6; D::m = 7; E<int>::count = 8; next();""")
    lost = kernel.fails("abort();", "HostFault").error.text.split("Lost:")[1]
    for name in ("s::total", "s::hits", "C::n", "D::m", "E<int>::count", "next()::calls", "weights", "cudaMalloc"):
        assert name in lost


def has_runner(kernel, name="warpbook-runner"):
    try:
        return any(name[:15] in child.name() for child in psutil.Process(kernel.process.pid).children())
    except psutil.NoSuchProcess:
        return True


def wait_for_release(kernel):
    """The compiler always goes, and the runner goes first if it does."""
    wait_until(lambda: not has_runner(kernel, "warpbook-compiler"), timeout=60)


KERNEL = "__global__ void z() {}\nz<<<1, 1>>>();\n"


@pytest.mark.parametrize(
    ("setting", "reading", "expected"),
    [
        ("#include <iomanip>\nstd::cout << std::fixed << std::setprecision(2);", "std::cout << 1.0;", "1.00"),
        ("std::cout.setf(std::ios::boolalpha);", "std::cout << true;", "true"),
        ("#include <cfenv>\nfesetround(FE_UPWARD);", 'printf("%d", fegetround() == FE_UPWARD);', "1"),
        ("#include <sys/stat.h>\numask(0123);", 'printf("%o", umask(022));', "123"),
        ("uintptr_t at = (uintptr_t) new int(7);", 'printf("%d", *(int *)at);', "7"),
        ("%buffer x int[1] = 7\nuintptr_t at = (uintptr_t)x;", 'printf("%d", at == (uintptr_t)x);', "1"),
        ("struct C { static inline int n; };\nC::n = 7;", 'printf("%d", C::n);', "7"),
        ("cudaMalloc((void **)0, 1);", 'printf("%d", cudaGetLastError());', "1"),
    ],
)
def test_an_idle_release_changes_no_result(fresh_kernel, setting, reading, expected):
    kernel = fresh_kernel(WARPBOOK_IDLE_SECONDS=1)
    kernel.ok(KERNEL + setting)
    wait_for_release(kernel)
    assert kernel.ok(reading).stdout == expected


def test_an_idle_release_frees_a_runner_that_has_tidied_up(fresh_kernel):
    kernel = fresh_kernel(WARPBOOK_IDLE_SECONDS=1)
    kernel.ok("""
        __global__ void twice(float *x) { x[threadIdx.x] *= 2; }
        %buffer x float[32] = i
        { std::vector<float> h(32, sqrtf(rintf(x != nullptr))); float *d; cudaMalloc(&d, 128);
          cudaMemcpy(d, h.data(), 128, cudaMemcpyHostToDevice); twice<<<1, 32>>>(d); cudaFree(d);
          std::cout << std::to_string(h[0]) << 1 << std::endl; }
        twice<<<1, 32>>>(x);
        %check x == 2 * i
        %show x
        int total = 100;
        total""")
    panel = Panel(kernel, "%%interact n=1:9\ntotal += n;")
    wait_until(lambda: not has_runner(kernel), timeout=60)
    panel.move("n", value=5)
    assert kernel.ok("total").result == "105"


LOUD = 'struct Loud { int n; std::vector<int> v{7}; ~Loud() { printf("end %d\\n", n); n = v[0] = 0; } };\n'


@pytest.mark.parametrize(
    ("holder", "store", "read", "forget"),
    [
        ("int *&kept() { static int *p; return p; }", "kept() = &a.n;", "*kept()", "kept() = nullptr;"),
        ("namespace s { int *p; }", "s::p = &a.n;", "*s::p", "s::p = nullptr;"),
        ("std::vector<int *> all;", "all.push_back(&a.n);", "*all[0]", "all[0] = nullptr;"),
        ("int *p;", "p = &a.n;", "*p", "p = nullptr;"),
        ("int *p;", "p = a.v.data();", "*p", "p = nullptr;"),
        ("int unused;", "uintptr_t at = (uintptr_t)&a.n;", "*(int *)at", "at = 0;"),
        ("#include <functional>\nstd::function<int()> f;", "f = [&] { return a.n; };", "f()", "f = [] { return 0; };"),
    ],
)
def test_a_replaced_variable_lasts_while_something_points_into_it(kernel, holder, store, read, forget):
    kernel.ok(LOUD + holder)
    kernel.ok("Loud a{7};")
    kernel.ok(store)
    assert kernel.ok("Loud a{8};").stdout == ""
    assert kernel.ok(read).result == "7"
    if "function" not in holder:  # its new target leaves the old one's bytes
        kernel.ok(forget)
        assert kernel.ok("int a = 0;").stdout == "end 8\nend 7\n"


def test_a_replaced_number_lasts_while_something_points_to_it(kernel):
    kernel.ok("int *p;")
    kernel.ok("int n = 7; p = &n;")
    kernel.ok("%%each i=1:80\nint n = i;")
    assert kernel.ok("*p").result == "7"


def test_memory_that_was_moved_into_a_replaced_variable_stays_readable(kernel):
    kernel.ok("std::vector<int> v(1 << 20, 7); int *p = v.data();")
    kernel.ok("auto w = std::move(v);")
    kernel.ok("int w = 0;")
    assert kernel.ok("p[1000]").result == "7"


def test_a_replaced_variable_lasts_while_a_thread_uses_it(kernel):
    kernel.ok(LOUD + "#include <atomic>\n#include <thread>\nstd::atomic<int> go{0}, got{0};")
    kernel.ok("Loud a{7};")
    kernel.ok("std::thread([&] { while (!go) std::this_thread::yield(); got = a.n; }).detach();")
    assert kernel.ok("int a = 0;").stdout == ""
    assert kernel.ok("go = 1; while (!got) {}\ngot.load()").result == "7"


def test_a_variable_that_a_function_used_is_destroyed_when_replaced(kernel):
    kernel.ok(LOUD + "Loud a{1};\nint get() { return a.n; }")
    assert kernel.ok("get()").result == "1"
    assert kernel.ok("Loud a{2};").stdout == "end 1\n"
