"""What an editor asks between runs, and Jupyter's own suite for kernels."""

from typing import ClassVar

import jupyter_kernel_test
import pytest


@pytest.mark.usefixtures("simulated")
class TestJupytersSuite(jupyter_kernel_test.KernelTests):
    kernel_name = "warpbook"
    language_name = "cuda"
    file_extension = ".cu"
    code_hello_world = '__global__ void hello() { printf("hello, world\\n"); }\nhello<<<1, 1>>>();'
    code_stderr = 'fprintf(stderr, "oops\\n");'
    completion_samples: ClassVar = [{"text": "threadI", "matches": {"threadIdx"}}]
    complete_code_samples: ClassVar = ["int a = 1;", "1 + 1", "%who", "__global__ void k() {}"]
    incomplete_code_samples: ClassVar = ["void f() {", "/* open", "int a = 1 +", "%%expect HostFault"]
    invalid_code_samples: ClassVar = ["int a = 1; }"]
    code_generate_error = "int a = ;"
    code_execute_result: ClassVar = [{"code": "6 * 7", "result": "42"}]
    code_display_data: ClassVar = [{"code": "%device", "mime": "text/html"}]
    code_history_pattern = "6 *"
    supported_history_operations = ("tail", "range", "search")
    code_inspect_sample = "cudaMalloc"

    def test_pager(self):
        pytest.skip("help is a display, not a page")

    def test_clear_output(self):
        pytest.skip("no cell clears its output")


def test_completion(kernel):
    kernel.ok("__global__ void scale_rows() {}\n#define SCALE 2\nint scale_by = 1;")
    assert kernel.complete("int scale_here; scale_")["matches"] == ["scale_by", "scale_here", "scale_rows"]
    assert kernel.complete("%buff")["matches"] == ["%buffer", "%buffers"]
    assert kernel.complete("a %SCA")["matches"] == ["SCALE"]
    assert kernel.complete("blockIdx.")["matches"] == ["x", "y", "z"]
    reply = kernel.complete("// 注释\ncudaMemcpyA")
    assert (reply["cursor_start"], "cudaMemcpyAsync" in reply["matches"]) == (6, True)


def test_inspection(kernel):
    kernel.ok("__global__ void scale(float *x, int n) {}\n%buffer x float[8]")
    for code, words in [
        ("scale", "float *x, int n"),
        ("x", "float[8]"),
        ("%check", "within"),
        ("threadIdx.x", "thread"),
        ("cudaMalloc(&p, ", "cudaMalloc"),
    ]:
        assert words in kernel.inspect(code)["data"]["text/plain"]
    assert not kernel.inspect("unheard_of")["found"]
