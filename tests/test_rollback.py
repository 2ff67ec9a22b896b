"""What each run of a repeated cell starts from, and what is left afterwards."""

import pytest

from widgets import Panel

ADD = "__global__ void add(int *x, int by) { x[threadIdx.x] += by; }\n"
READ = "int first(const int *on_device) { int v; cudaMemcpy(&v, on_device, 4, cudaMemcpyDefault); return v; }\n"
MALLOC = "int *p; cudaMalloc(&p, 256); cudaMemset(p, 0, 256);\n"

# The set-up, a change that depends on `by`, an expression, and its value after one run with by = 3.
ON_HOST = {
    "number": ("float gain = 1;", "gain *= by;", "gain", "3"),
    "struct and array": ("struct { int a[3]; } s = {}; int t[9] = {};", "s.a[2] += by; t[8]++;", "s.a[2] + t[8]", "4"),
    "vector that grows": (
        "std::vector<int> v{1};",
        "v[0] += by; v.resize(v.size() + 1000);",
        "v[0] + v.size()",
        "1005",
    ),
    "containers of containers": (
        '#include <map>\nstd::map<std::string, std::vector<int>> m{{"old", {1}}, {"a long key that is erased", {2}}};',
        'm["old"].push_back(by); m.erase(m.begin()); m[std::string(40 + m["old"].size(), \'z\')] = {7};',
        'm.size() * 100 + m["old"].size() * 10 + m.rbegin()->second[0]',
        "227",
    ),
    "moved into the cell's own variable": (
        "std::vector<int> v(100, 1);",
        "auto w = std::move(v); w.at(99) += by;",
        "w[99] + v.size()",
        "4",
    ),
    "smart pointers": (
        "#include <memory>\nauto u = std::make_unique<int>(1); auto s = std::make_shared<int>(0);",
        "u = std::make_unique<int>(*u + by); auto other = s; ++*other;",
        "*u * 100 + *s * 10 + s.use_count()",
        "412",
    ),
    "malloc and realloc": (
        "int *h = (int *)calloc(4, 4), n = 4; int *inside = (int *)calloc(64, 4) + 9;",
        "h[0] += by; h = (int *)realloc(h, (n *= 100) * 4); *inside += 1;",
        "h[0] + n + *inside",
        "404",
    ),
    "function's static": ("int next(int by) { static int n; return n += by; }", "next(by);", "next(0)", "3"),
    "static that the run constructs": (
        "std::vector<int> &seen() { static std::vector<int> all{9}; return all; }",
        "seen().push_back(by);",
        "seen().size()",
        "2",
    ),
    "lambdas": (
        "auto f = [](int by) { static int n; return n += by; };\nauto g = [n = 0]() mutable { return ++n; };",
        "f(by); g();",
        "f(0) * 10 + g()",
        "32",
    ),
    "statics among the statements": (
        "static int earlier = 0;",
        "earlier += by;\nstatic int own = 0;\nown += by;",
        "earlier * 10 + own",
        "33",
    ),
    "namespace and class variables": (
        "namespace s { std::vector<int> v(2, 1); }\nstruct C { static inline int n = 0; };",
        "s::v[0] += by; C::n++;",
        "s::v[0] * 10 + C::n",
        "41",
    ),
    "through a function": ("int total = 0;\nvoid bump(int by) { total += by; }", "bump(by);", "total", "3"),
    "through a std::function": (
        "#include <functional>\nint total = 0;\nstd::function<void(int)> f = [&](int by) { total += by; };",
        "f(by);",
        "total",
        "3",
    ),
    "through a reference to a temporary": ("std::vector<int> &&r = std::vector<int>(1);", "r[0] += by;", "r[0]", "3"),
    "declared again": ("int n = 5;", "int old = n;\ndouble n = old * 0.5 + by;", "n", "5.5"),
    "thread_local": ("thread_local int t = 0;\nint bump(int by) { return t += by; }", "bump(by);", "bump(0)", "3"),
    # The second numbers of glibc's rand() after srand(1), and of std::mt19937 with its default seed.
    "rand": ("srand(1);", "int r = rand() + by;", "rand()", "846930886"),
    "mt19937": ("#include <random>\nstd::mt19937 g;", "int r = g() + by;", "g()", "581869302"),
    "files that are read": (
        '#include <fstream>\nstd::ofstream("in.txt") << "1 2 3 4 5 6 7 8 9";\n'
        'std::ifstream in("in.txt"); FILE *f = fopen("in.txt", "r"); int a, b;',
        'in >> a; fscanf(f, "%d", &b); a += by;',
        "a * 10 + b",
        "41",
    ),
    "folder and environment": (
        '#include <filesystem>\nnamespace fs = std::filesystem;\nfs::create_directories("sub/sub");\n'
        'setenv("COUNT", "1", 1); auto start = fs::current_path();',
        'fs::current_path("sub"); setenv("COUNT", std::to_string(atoi(getenv("COUNT")) + by).c_str(), 1);',
        '(fs::current_path() == start / "sub") * 10 + atoi(getenv("COUNT"))',
        "14",
    ),
    "threads that the run joins": (
        "#include <thread>\nint total = 0;",
        "std::thread([&] { total += by; }).join();",
        "total",
        "3",
    ),
}

ON_DEVICE = {
    "cudaMalloc": (MALLOC, "add<<<1, 1>>>(p, by);", "first(p)", "3"),
    "pitched": (
        "char *p; size_t pitch; cudaMallocPitch(&p, &pitch, 12, 5); cudaMemset2D(p, pitch, 0, 12, 5);",
        "add<<<1, 1>>>((int *)(p + 4 * pitch), by);",
        "first((int *)(p + 4 * pitch))",
        "3",
    ),
    "async": ("int *p; cudaMallocAsync(&p, 4, 0); cudaMemset(p, 0, 4);", "add<<<1, 1>>>(p, by);", "first(p)", "3"),
    "pinned": ("int *p; cudaMallocHost(&p, 4); *p = 0;", "add<<<1, 1>>>(p, by);", "*p", "3"),
    "device variable": (
        "__device__ int d = 1;\n__global__ void k(int by) { d += by; }",
        "k<<<1, 1>>>(by);",
        "int h; cudaMemcpyFromSymbol(&h, d, 4);\nh",
        "4",
    ),
    "static in device code": (
        "__global__ void k(int *out, int by) { static int n; *out = n += by; }\n%buffer x int[1]",
        "k<<<1, 1>>>(x, by);",
        "k<<<1, 1>>>(x, 0);\nx[0]",
        "3",
    ),
    "constant": (
        "__constant__ int c = 1;\nint get() { int h; cudaMemcpyFromSymbol(&h, c, 4); return h; }",
        "{ int h = get() + by; cudaMemcpyToSymbol(c, &h, 4); }",
        "get()",
        "4",
    ),
    "buffer through a pointer": ("%buffer x int[4]\nint *q = x + 2;", "add<<<1, 1>>>(q, by);", "x[2]", "3"),
    "buffer through a function": (
        "%buffer x int[4]\nvoid step(int by) { add<<<1, 1>>>(x, by); }",
        "step(by);",
        "x[0]",
        "3",
    ),
    "through a table on the device": (
        MALLOC + "int **table; cudaMalloc(&table, 8); cudaMemcpy(table, &p, 8, cudaMemcpyDefault);\n"
        "__global__ void k(int **table, int by) { **table += by; }",
        "k<<<1, 1>>>(table, by);",
        "first(p)",
        "3",
    ),
    "through a graph": (
        MALLOC + "cudaStream_t s; cudaStreamCreate(&s); cudaGraph_t g; cudaGraphExec_t e;\n"
        "cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal); add<<<1, 1, 0, s>>>(p, 1);"
        "cudaStreamEndCapture(s, &g); cudaGraphInstantiate(&e, g, 0);",
        "for (int i = 0; i < by; i++) cudaGraphLaunch(e, s);",
        "first(p)",
        "3",
    ),
    "array through a surface": (
        "auto format = cudaCreateChannelDesc<int>(); cudaArray_t a; int zeros[4] = {}, got[4];\n"
        "cudaMallocArray(&a, &format, 2, 2, cudaArraySurfaceLoadStore);\n"
        "cudaMemcpy2DToArray(a, 0, 0, zeros, 8, 8, 2, cudaMemcpyHostToDevice);\n"
        "cudaResourceDesc what = {cudaResourceTypeArray}; what.res.array.array = a;\n"
        "cudaSurfaceObject_t s; cudaCreateSurfaceObject(&s, &what);\n"
        "__global__ void k(cudaSurfaceObject_t s, int by) { surf2Dwrite(surf2Dread<int>(s, 4, 1) + by, s, 4, 1); }",
        "k<<<1, 1>>>(s, by);",
        "cudaMemcpy2DFromArray(got, 8, a, 0, 0, 8, 2, cudaMemcpyDeviceToHost);\ngot[3]",
        "3",
    ),
}
MANAGED = {
    "managed variable": (
        "__managed__ int m = 1;\n__global__ void k(int by) { m += by; }",
        "k<<<1, 1>>>(by);",
        "m",
        "4",
    ),
    "managed": ("int *p; cudaMallocManaged(&p, 4); *p = 0;", "add<<<1, 1>>>(p, by);", "*p", "3"),
}


def cases(table, *marks):
    return [pytest.param(*case, id=name, marks=marks) for name, case in table.items()]


DEVICE_CASES = cases(ON_DEVICE) + cases(MANAGED, pytest.mark.simulator)


@pytest.mark.parametrize(("setup", "change", "reading", "expected"), cases(ON_HOST) + DEVICE_CASES)
def test_a_sweep_leaves_its_last_runs_result(kernel, setup, change, reading, expected):
    kernel.ok(ADD + READ + setup)
    assert "since" not in kernel.ok(f"%%sweep by=2,3\n{change}").text
    assert kernel.ok(reading).result == expected


@pytest.mark.parametrize(("setup", "change", "reading", "expected"), DEVICE_CASES)
def test_each_starts_every_row_from_the_same_device_memory(kernel, setup, change, reading, expected):
    kernel.ok(ADD + READ + setup)
    assert "since" not in kernel.ok(f"%%each by=1,2,3\n{change}").text
    assert kernel.ok(reading).result == expected


@pytest.mark.parametrize(("setup", "change", "reading", "expected"), cases(ON_HOST) + DEVICE_CASES)
def test_a_slider_undoes_its_last_run_across_other_cells(kernel, setup, change, reading, expected):
    kernel.ok(ADD + READ + setup)
    panel = Panel(kernel, f"%%interact by=1:5\n{change}")
    panel.move("by", value=2)
    if "double n" not in change:  # a declaration stays once another cell has run
        kernel.ok("int unrelated = 1;")
    panel.move("by", value=3)
    assert "since" not in panel.text and "Another cell" not in panel.text
    assert kernel.ok(reading).result == expected


def test_a_sweep_doubles_a_number_once(kernel):
    kernel.ok("float gain = 1;\n__global__ void z() {}")
    kernel.ok("%%sweep b=32,64\ngain *= 2; z<<<1, b>>>();")
    assert kernel.ok('printf("%g\\n", gain);').stdout == "2\n"


def test_a_row_does_not_pass_on_an_earlier_rows_result(kernel):
    kernel.ok("__global__ void k(float *y) { y[threadIdx.x] = 1; }\nfloat *y; cudaMalloc(&y, 256);")
    error = kernel.fails("%%each t=64,32\nk<<<1, t>>>(y);\n%check y[0:64] == 1", "CheckFailed").error
    assert "t = 32" in error.evalue


def test_host_variables_carry_on_under_each(kernel):
    kernel.ok(ADD + "int total = 0;\n%buffer x int[1]")
    kernel.ok("%%each t=1,2,3\ntotal += t;")
    assert kernel.ok("total").result == "6"
    kernel.ok("%%each t=10,20\n%%time\ntotal += t;")
    assert kernel.ok("total").result == "36"
    kernel.ok("%%time\n%%each t=100,200\ntotal += t;")
    assert kernel.ok("total").result == "336"
    kernel.ok("%%each t=1,2048\ntotal++;\nadd<<<1, t>>>(x, 1);")  # the first row is run again, for its result
    assert kernel.ok("total * 10 + x[0]").result == "3381"


STEP = (
    "__global__ void step(int *next, const int *now) { *next = *now + 1; }\n"
    "int *make(int v) { int *p; cudaMalloc(&p, 4); cudaMemcpy(p, &v, 4, cudaMemcpyDefault); return p; }\n"
)


@pytest.mark.parametrize(
    ("setup", "now", "later"),
    [
        ("int *a = make(10), *b = make(0);", "a", "b"),
        ("int *grid[2] = {make(10), make(0)};", "grid[0]", "grid[1]"),
    ],
)
def test_each_swaps_device_pointers_back(kernel, setup, now, later):
    kernel.ok(STEP + setup)
    loop = f"for (int s = 0; s < steps; s++) step<<<1, 1>>>({later}, {now}), std::swap({now}, {later});"
    result = kernel.ok(f"%%each steps=1,3,5\n{loop}\n%check {now}[0:1] == 10 + steps")
    assert "since" not in result.text
    kernel.ok(f"%check {now}[0:1] == 15")


def test_each_names_a_swap_that_it_cannot_undo(kernel):
    kernel.ok(STEP + "struct Grid { int *cells; long count; };\nGrid a{make(1), 1}, b{make(2), 1};")
    assert "the swap carries on" in kernel.ok("%%each t=1,2\nif (t) std::swap(a, b);").text


def test_memory_that_a_run_frees_and_allocates_is_put_back(kernel):
    kernel.ok(ADD + READ + MALLOC)
    cell = "int *next; cudaMalloc(&next, 4); cudaMemcpy(next, p, 4, cudaMemcpyDefault); cudaFree(p);\n"
    kernel.ok(f"%%sweep by=2,3\n{cell}p = next; add<<<1, 1>>>(p, by);")
    assert kernel.ok("first(p) + 10 * cudaGetLastError() + 100 * cudaFree(p)").result == "3"


def test_what_each_run_allocates_is_freed(fresh_kernel, tmp_path):
    kernel = fresh_kernel(WARPBOOK_DEVICE_MEMORY="64M", XDG_RUNTIME_DIR=tmp_path)
    kernel.ok("%%sweep row=1:4\nvoid *memory;\ncudaMalloc(&memory, (40 << 20) + row);")
    kernel.ok("#include <malloc.h>\nstd::vector<char> v;")
    kernel.ok("%%sweep row=1:4\nv.resize((40 << 20) + row);")
    assert int(kernel.ok("(mallinfo2().hblkhd + mallinfo2().uordblks) >> 20").result) < 150


def test_destructors_run_once_for_what_the_cell_replaces(kernel):
    kernel.ok('struct Loud { int n; ~Loud() { printf("end %d\\n", n); } };\nLoud a{1};')
    assert kernel.ok("%%sweep n=2,3\nLoud a{n};").stdout == "end 1\n"
    assert kernel.ok("int a = 0;").stdout == "end 3\n"


def test_the_format_of_cout_is_the_same_for_each_run(kernel):
    cell = "%%sweep n=1,2\nstd::cout << 10 * n << ';' << std::hex;"
    assert kernel.ok(cell).stdout == "10;20;"


@pytest.mark.simulator
def test_unwritten_memory_is_still_unwritten_in_a_later_row(kernel):
    kernel.ok(ADD + "int *p; cudaMalloc(&p, 256); cudaMemset(p, 0, 128);")
    error = kernel.fails("%%each t=32,64\n%%sanitize\nadd<<<1, t>>>(p, 1);", "CheckFailed").error
    assert "t = 64" in error.evalue


OBSTACLES = {
    "a file that is written": ('FILE *f = fopen("log.txt", "w");', 'fputs("x", f);', "log.txt"),
    "a stream that is written": ('#include <fstream>\nstd::ofstream f("log.txt");', "f << 'x';", "log.txt"),
    "a file that is appended to": (
        'remove("log.txt");',
        '{ FILE *f = fopen("log.txt", "a"); fputs("x", f); fclose(f); }',
        "log.txt",
    ),
    "a file that is closed": (
        'FILE *f = fopen("old.txt", "w");',
        'fclose(f); f = fopen("log.txt", "w"); fputs("x", f);',
        "`f`",
    ),
}


@pytest.mark.parametrize(("setup", "change", "named"), cases(OBSTACLES))
def test_what_cannot_be_undone_is_done_once_or_named(kernel, setup, change, named):
    kernel.ok(setup + "\nint total = 0;")
    result = kernel.ok(f"%%time\ntotal++; {change}")
    assert named in result.text and result.tables("time")[0]["rows"][0]["runs"] == 1
    assert (kernel.cwd / "log.txt").read_text() == "x" and kernel.ok("total").result == "1"
    text = kernel.ok(f"%%sweep n=1,2\ntotal += n; {change}").text
    assert named in text and "Each run goes on from" in text


def test_a_cell_that_overwrites_its_input_is_timed_once(kernel):
    kernel.ok('#include <fstream>\nint n;\nstd::ofstream("n.txt") << 0;')
    load, save = 'std::ifstream("n.txt") >> n;', 'std::ofstream("./n.txt") << n;'
    assert "overwrites the file" in kernel.ok(f"%%time\n{load} n++; {save}").text
    assert kernel.ok("n").result == "1" and (kernel.cwd / "n.txt").read_text() == "1"
    assert "overwrites the file" not in kernel.ok(f"%%time\n{save} {load} {save}").text


def test_a_cell_that_saves_over_its_input_is_timed_once(kernel):
    kernel.ok(ADD + "%buffer x int[1] = 1\n%save x x.npy")
    cell = "%%time\n%buffer y from x.npy\nadd<<<1, 1>>>(y, 1);\n"
    assert kernel.ok(cell).text.count("Read `y") == 1
    assert "overwrites the file x.npy" in kernel.ok(cell + "%save y x.npy").text
    assert kernel.ok("y[0]").result == "2"


def test_a_cell_that_renames_a_file_or_runs_a_command_is_timed_once(kernel):
    kernel.ok('int status;\nfclose(fopen("a.txt", "w"));')
    assert "renames the file a.txt" in kernel.ok('%%time\nstatus = rename("a.txt", "b.txt");').text
    assert kernel.ok("status").result == "0"
    assert "runs a command" in kernel.ok('%%time\nstatus = system("echo x >> lines.txt");').text
    assert (kernel.cwd / "lines.txt").read_text() == "x\n"
    assert "since" not in kernel.ok('%%time\nfclose(fopen("scratch", "w")); remove("scratch");').text


def test_a_slider_keeps_what_another_cell_wrote_to_a_buffer(kernel):
    kernel.ok(ADD + "%buffer x int[1] = 1")
    panel = Panel(kernel, "%%interact by=1:5\nadd<<<1, 1>>>(x, by);\nif (by == 4) abort();")
    kernel.ok("add<<<1, 1>>>(x, 100);")
    panel.move("by", value=2)
    assert "Another cell has changed `x`" in panel.text and kernel.ok("x[0]").result == "104"
    panel.move("by", value=4)
    panel.move("by", value=3)
    assert "Another cell" not in panel.text and kernel.ok("x[0]").result == "105"


HANDLES = {
    "stream": ("cudaStream_t h;", "cudaStreamCreate(&h);", "cudaStreamDestroy(h)"),
    "event": ("cudaEvent_t h;", "cudaEventCreate(&h);", "cudaEventDestroy(h)"),
    "texture": (
        "%buffer texels float[64]\ncudaTextureObject_t h; cudaTextureDesc how = {};\n"
        "cudaResourceDesc what = {cudaResourceTypeLinear};\n"
        "what.res.linear = {texels, cudaCreateChannelDesc<float>(), 256};",
        "cudaCreateTextureObject(&h, &what, &how, nullptr);",
        "cudaDestroyTextureObject(h)",
    ),
    "graph": ("cudaGraph_t h;", "cudaGraphCreate(&h, 0);", "cudaGraphDestroy(h)"),
}


@pytest.mark.parametrize(("declaration", "creation", "destruction"), cases(HANDLES))
def test_a_handle_that_is_made_again_is_not_brought_back(kernel, declaration, creation, destruction):
    kernel.ok(f"{ADD}%buffer x int[1]\n{declaration} {creation}")
    text = kernel.ok(f"%%sweep by=2,3\n{destruction}; {creation} add<<<1, 1>>>(x, by);").text
    assert "closes or destroys" in text
    assert kernel.ok(f"x[0] + 10 * {destruction} + 100 * cudaGetLastError()").result == "3"
    assert "since" not in kernel.ok(f"%%time\n{creation} {destruction};").text


@pytest.mark.parametrize(
    "creation",
    [
        'static cudaStream_t s; if (!s) cudaStreamCreate(&s), printf("made;");',
        'static auto s = [] { cudaStream_t s; cudaStreamCreate(&s); printf("made;"); return s; }();',
    ],
)
def test_a_handle_that_is_created_at_first_use_is_created_once(kernel, creation):
    kernel.ok(f"{ADD}cudaStream_t stream() {{ {creation} return s; }}\n%buffer x int[1]\nint total = 0;")
    result = kernel.ok("%%sweep by=2,3\nadd<<<1, 1, 0, stream()>>>(x, by); total += by;")
    assert result.stdout == "made;" and "since" not in result.text
    assert kernel.ok("total * 10 + x[0] + cudaStreamDestroy(stream())").result == "33"


def test_a_static_that_is_kept_with_a_handle_is_named(kernel):
    kernel.ok("int count() { static cudaEvent_t e; static int calls; if (!e) cudaEventCreate(&e); return ++calls; }")
    assert "`count()::calls`" in kernel.ok("%%time\ncount();").text


@pytest.mark.parametrize(
    "lending", ["std::cerr.imbue(text.getloc());", "std::locale::global(text.getloc());", "std::clog.rdbuf(&own);"]
)
def test_memory_that_a_standard_stream_has_borrowed_is_not_put_back(kernel, lending):
    kernel.ok("std::stringstream text; int total = 0;")
    change = "total++; std::stringbuf own; text.imbue(std::locale(text.getloc(), new std::numpunct<char>));"
    assert "buffer or locale" in kernel.ok(f"%%time\n{change}\n{lending}").text
    assert kernel.ok("std::cerr << 1.5; std::clog << total;\ntotal").result == "1"


def test_variables_are_not_put_back_under_a_running_thread(kernel):
    kernel.ok("#include <thread>\n#include <unistd.h>\nstd::thread([] { pause(); }).detach();\nint total = 0;")
    assert "since" not in kernel.ok("%%time\nint own = total;").text
    assert "`total` can't be put back while a thread" in kernel.ok("%%time\ntotal++;").text
    assert kernel.ok("total").result == "1"


def test_each_names_device_memory_that_a_row_allocates_for_the_next(kernel):
    kernel.ok(ADD + "int *p = nullptr;")
    assert "since" not in kernel.ok("%%each n=1,2\ncudaFree(p); cudaMalloc(&p, 4 * n);").text
    kernel.ok("p = nullptr;")
    cell = "%%each n=1,2\nif (!p) cudaMalloc(&p, 4), cudaMemset(p, 0, 4);\nadd<<<1, 1>>>(p, n);"
    assert "`p` leads to device memory that an earlier run allocated" in kernel.ok(cell).text


def test_memory_that_a_kernel_allocated_is_named(kernel):
    kernel.ok("__device__ int *q;\n__global__ void make() { q = new int(0); }\n__global__ void count() { ++*q; }")
    kernel.ok("make<<<1, 1>>>();")
    assert "malloc or new" in kernel.ok("%%each n=1,2\ncount<<<1, n>>>();").text
    assert "malloc or new" not in kernel.ok("%%each n=1,2\nint own = n;").text


def test_a_slider_keeps_what_later_cells_did(kernel):
    kernel.ok(ADD + READ + MALLOC + "int total = 0, count = 0, scale = 1;\nint scaled(int v) { return v * scale; }")
    panel = Panel(kernel, "%%interact by=1:9\ntotal += scaled(by); count++; add<<<1, 1>>>(p, by);")
    kernel.ok("scale = 10;")
    panel.move("by", value=2)
    assert "Another cell" not in panel.text
    assert kernel.ok("total + first(p)").result == "22"
    kernel.ok("total = 100; add<<<1, 1>>>(p, 1000);")
    panel.move("by", value=3)
    assert "`total`" in panel.text and "`p`" in panel.text and "count" not in panel.text
    panel.move("by", value=4)
    assert kernel.ok('printf("%d %d %d", total, count, first(p));').stdout == "140 1 1006"


def test_a_slider_leaves_a_vector_that_a_later_cell_changed(kernel):
    kernel.ok("std::vector<int> v{1};")
    panel = Panel(kernel, "%%interact by=2:9\nv.push_back(by);")
    kernel.ok("v[0] = 7;")
    panel.move("by", value=3)
    assert "`v`" in panel.text
    assert kernel.ok('for (int e : v) printf("%d", e);').stdout == "723"


def test_two_sliders_take_turns(kernel):
    kernel.ok("int a = 0, b = 0;")
    first, second = Panel(kernel, "%%interact n=1:9\na += n;"), Panel(kernel, "%%interact n=1:9\nb += n;")
    for value in (2, 3):
        first.move("n", value=value)
        second.move("n", value=value + 1)
    assert kernel.ok("a * 10 + b").result == "34"


def test_a_sliders_numbers_start_from_the_same_values_after_a_crash(kernel):
    kernel.ok("int total = 100;")
    panel = Panel(kernel, "%%interact n=1:9\ntotal += n;\nif (n == 2) abort();")
    panel.move("n", value=2)
    panel.move("n", value=3)
    assert kernel.ok("total").result == "103"
    kernel.fails("abort();", "HostFault")
    assert kernel.ok("total").result == "103"
    panel.move("n", value=4)
    assert kernel.ok("total").result == "104"
