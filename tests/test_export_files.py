"""%export never replaces an edit."""

import numpy as np
import pytest

OLD_FIRST_LINE = (
    "// Exported from a Warpbook notebook. Remove this line to keep a later export from replacing the file.\n"
)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_an_edit_to_any_file_stops_the_export(kernel, tmp_path):
    np.save(kernel.cwd / "n.npy", np.arange(3))
    kernel.ok("%%writefile part.h\nconst int part = 1;")
    kernel.ok('#include "part.h"\nint main() { return part - 1; }')
    kernel.ok("%buffer n from n.npy\nint a = 1;")
    kernel.ok(f"%export {tmp_path}")
    exported = contents(tmp_path)
    assert {path.parent.name for path in exported} == {tmp_path.name, "data", "program"}
    kernel.ok("a = 2;")
    for path, content in exported.items():
        for edited in (content + b"// my edit\n", b"// my edit\n" + content, content[:-1] + b" "):
            path.write_bytes(edited)
            assert f"{path} has been edited" in kernel.fails(f"%export {tmp_path}", "UsageError").error.text
            assert contents(tmp_path) == {**exported, path: edited}
        path.write_bytes(content)
    kernel.ok(f"%reset\nint b = 3;\n%export {tmp_path}")
    assert "int b = 3;" in (tmp_path / "main.cu").read_text()


@pytest.mark.parametrize("edit", [lambda line: line[:-1] + " // mine\n", lambda line: ""])
def test_an_edit_to_the_first_line_is_one(kernel, tmp_path, edit):
    kernel.ok(f"int a = 1;\n%export {tmp_path}")
    first, *rest = (tmp_path / "main.cu").read_text().splitlines(keepends=True)
    (tmp_path / "main.cu").write_text(edit(first) + "".join(rest))
    before = contents(tmp_path)
    kernel.fails(f"a = 2;\n%export {tmp_path}", "UsageError")
    assert contents(tmp_path) == before


def test_a_project_without_checksums_is_left_as_it_is(kernel, tmp_path):
    (tmp_path / "main.cu").write_text(OLD_FIRST_LINE + '#include "notebook.cuh"\n\nint main() {} // my edit\n')
    (tmp_path / "notebook.cuh").write_text(OLD_FIRST_LINE + "#pragma once\n")
    before = contents(tmp_path)
    text = kernel.fails(f"int a = 1;\n%export {tmp_path}", "UsageError").error.text
    assert "main.cu is from an earlier version" in text
    assert "notebook.cuh is from an earlier version" in text
    assert contents(tmp_path) == before


def test_a_link_in_the_way_is_left_alone(kernel, tmp_path):
    (tmp_path / "main.cu").symlink_to("elsewhere.cu")
    kernel.fails(f"int a = 1;\n%export {tmp_path}", "UsageError")
    assert [path.name for path in tmp_path.iterdir()] == ["main.cu"]


def test_a_tilde_is_the_home_folder(fresh_kernel, tmp_path):
    fresh_kernel(HOME=tmp_path / "home").ok("int a = 1;\n%export ~/project")
    assert (tmp_path / "home/project/main.cu").is_file()
