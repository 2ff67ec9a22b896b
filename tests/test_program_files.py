"""What a whole program takes from outside: headers, further sources, arguments, files and input."""

import pytest

from harness import run_command

INPUT = """#include <iostream>
int main() {
    int n;
    std::string word;
    printf("n? ");
    scanf("%d", &n);
    std::cin >> word;
    getchar();
    printf("%d %s %c", n, word.c_str(), getchar());
    printf(" %d", scanf("%d", &n));
}"""


def test_headers_are_found_beside_the_file_that_names_them(kernel):
    kernel.ok("%%writefile common/base.h\n#pragma once\n#define BASE 40")
    kernel.ok('%%writefile lib/add.cuh\n#include "../common/base.h"\n__global__ void k() { printf("%d", BASE + 2); }')
    program = (
        '#include "lib/add.cuh"\n#include "lib/../common/base.h"\nint main() { k<<<1, 1>>>(); cudaDeviceReset(); }'
    )
    assert kernel.ok(program).stdout == "42"
    kernel.ok("%%writefile common/base.h\n#pragma once\n#define BASE 50")
    assert kernel.ok(program).stdout == "52"


@pytest.mark.parametrize("needs_nvcc", ["", "auto f = [] __device__ () {};"], ids=["split", "nvcc"])
def test_warpbook_run_finds_headers_beside_its_file(simulated, tmp_path, needs_nvcc):
    (tmp_path / "book/chapter").mkdir(parents=True)
    (tmp_path / "book/book.h").write_text("#define ANSWER 42\n")
    (tmp_path / "book/chapter/a.cu").write_text(
        f'#include "../book.h"\nint main() {{ {needs_nvcc} printf("%d", ANSWER); }}'
    )
    assert run_command("warpbook", "run", "book/chapter/a.cu", cwd=tmp_path).stdout == b"42"


def test_further_files_arguments_and_data(kernel):
    kernel.ok(
        '%%writefile k.cu\n#include <stdio.h>\n__global__ void k(int n) { printf("%d", n); }\nvoid go(int n) { k<<<1, 1>>>(n); }'
    )
    kernel.ok("%%writefile gold.cpp\nint twice(int n) { return 2 * n; }")
    kernel.ok("%%writefile 'two words.txt'\n21")
    program = """
        void go(int);
        int twice(int);
        int main(int argc, char **argv) {
            int n;
            fscanf(fopen(argv[1], "r"), "%d", &n);
            go(twice(n));
            cudaDeviceSynchronize();
            fprintf(fopen("result.txt", "w"), "%d", argc);
        }"""
    assert kernel.ok(f"%%program k.cu gold.cpp -- 'two words.txt'{program}").stdout == "42"
    assert (kernel.cwd / "result.txt").read_text() == "2"
    assert "%%program FILE" in kernel.fails(program, "CompileError").error.text


def test_input_comes_through_the_box(kernel):
    assert kernel.ok(INPUT, stdin=["7", "seven", "x"]).stdout == "n? 7 seven x -1"


def test_a_client_without_input_gets_an_error(kernel):
    assert "waiting for input" in kernel.fails(INPUT, "UsageError").error.text
    assert "waiting for input" in kernel.fails("!read line", "UsageError").error.text


def test_a_missing_header_is_named(kernel):
    error = kernel.fails('\n#include "../common/nowhere.h"\nint main() {}', "CompileError").error
    assert "line 2" in error.text
    assert "../common/nowhere.h" in error.text


PASTED = '__global__ void k() { printf("a\u00a0“b”\u200b"); } // 注释，“x”\nint main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }'


@pytest.mark.parametrize("needs_nvcc", ["", "auto f = [] __device__ () {};"], ids=["split", "nvcc"])
def test_pasted_spaces_work_and_strings_are_kept(kernel, needs_nvcc):
    code = PASTED.replace("void k", "void\u00a0\u200bk").replace("k<<<1, 1>>>", needs_nvcc + "k << <1,\u30001 >> >")
    assert kernel.ok("\ufeff" + code.replace("\n", "\r\n")).stdout == "a\u00a0“b”\u200b"


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("int main() {\n    printf(“hi”);\n}", ["line 2", "U+201C"]),
        ("int main() {\n    return 0；\n}", ["line 2", "U+FF1B"]),
        ("int main（） {\n}", ["line 1", "U+FF08"]),
        ("01 int main() {\n02     return 0;\n03 }", ["line 1", "line number"]),
        ("1. #include <stdio.h>\n2. int main() {\n3. }", ["line 1", "line number"]),
    ],
)
def test_typeset_characters_are_pointed_at(kernel, code, words):
    text = kernel.fails(code, "CompileError").error.text
    assert all(word in text for word in words), text
