"""Whole programs, pasted unchanged, print what they printed on a real GPU."""

import pytest

from harness import ROOT

PROGRAMS = sorted((ROOT / "tests/programs").glob("*.cu"))


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_program_prints_its_recorded_output(kernel, simulated, program):
    if simulated and "cublas" in program.name:
        assert "cuBLAS" in kernel.fails(program.read_text(), "NeedsGPU").error.evalue
        return
    result = kernel.ok(program.read_text(), timeout=300)
    assert result.stdout == program.with_suffix(".out").read_text()
    assert not result.stderr
    assert not result.tables("findings")


def test_a_program_needs_no_include(kernel):
    result = kernel.ok("""
        __global__ void hello() { printf("device %d\\n", (int)sqrtf(16)); }
        int main() { hello<<<1, 1>>>(); int32_t *p = (int32_t *)malloc(4); assert(p); }""")
    assert result.stdout == "device 4\n"
    assert result.tables("launches")[0]["rows"][0]["kernel"] == "hello"


def test_a_program_sees_nothing_and_leaves_nothing(kernel):
    kernel.ok("int twice(int x) { return 2 * x; }\nint kept = 1;")
    assert (
        kernel.ok('int twice(int x) { return x; }\nint kept = 7;\nint main() { printf("%d", twice(kept)); }').stdout
        == "7"
    )
    assert kernel.ok("twice(kept)").result == "2"
    assert "line 1" in kernel.fails("int main() { return twice(0); }", "CompileError").error.evalue


def test_constructors_and_exit_handlers_run(kernel):
    code = """
        __global__ void say(char c) { printf("%c", c); }
        struct Around { Around() { say<<<1, 1>>>('a'); cudaDeviceSynchronize(); } ~Around() { puts("d"); } } around;
        int main() { atexit([] { printf("c"); }); printf("b"); }"""
    assert kernel.ok(code).stdout == "abcd\n"


@pytest.mark.parametrize("ending", ["return 3;", "exit(3);"])
def test_a_status_is_an_error(kernel, ending):
    result = kernel.fails(f'int main() {{ puts("before"); {ending} }}', "ExitStatus")
    assert (result.stdout, "status 3" in result.error.evalue) == ("before\n", True)


def test_a_crash_names_its_line(kernel):
    kernel.ok("std::vector<int> kept(3);")
    error = kernel.fails("int main() {\n  int *volatile p = nullptr;\n  return *p;\n}", "HostFault").error
    assert error.evalue.startswith("line 3")
    assert kernel.ok("kept.size()").result == "3"


def test_a_fault_that_the_program_reads_is_its_own(kernel):
    code = "__global__ void bad(int *p) { *p = 1; }\nint main() { bad<<<1, 1>>>(nullptr); %s }"
    kernel.fails(code % "", "DeviceFault")
    kernel.fails(code % "cudaDeviceReset();", "DeviceFault")
    assert "Illegal" in kernel.ok(code % "puts(cudaGetErrorName(cudaDeviceSynchronize()));").stdout


def test_reset_flushes_printf(kernel):
    code = '__global__ void hi() { printf("hi\\n"); }\nint main() { hi<<<1, 2>>>(); cudaDeviceReset(); puts("end"); }'
    assert kernel.ok(code).stdout == "hi\nhi\nend\n"


def test_an_unchanged_program_compiles_nothing(fresh_kernel, tmp_path):
    logging_compiler = tmp_path / "g++"
    logging_compiler.write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/calls\nexec g++ "$@"\n')
    logging_compiler.chmod(0o755)
    kernel = fresh_kernel(CXX=logging_compiler, XDG_CACHE_HOME=tmp_path / "cache")

    def compiled():
        links = [call for call in (tmp_path / "calls").read_text().splitlines() if "-shared" in call]
        return len(links), {path: path.stat().st_ino for path in (tmp_path / "cache").rglob("*.ptx")}

    code = '__global__ void k() { printf("%d", 1); }\nint main() { k<<<1, 1>>>(); }'
    assert kernel.ok(code).stdout == "1"
    links, modules = compiled()
    assert (links, bool(modules)) == (1, True)
    assert kernel.ok(code).stdout == "1"
    assert compiled() == (links, modules)
    assert kernel.ok(code.replace(", 1);", ", 2);\n")).stdout == "2"
    assert compiled()[0] == links, "a change to a kernel's body compiles the device half alone"
