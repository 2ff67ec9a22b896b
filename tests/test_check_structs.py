"""%check compares the members of pairs and class templates, whatever their types."""

import pytest

TYPES = "template <class A, typename B> struct Two { A first; B second; };\nstruct Id { short id; };"


@pytest.mark.parametrize(
    "type_name",
    ["std::pair<float, int>", "std::pair<float, Id>", "Two<float, int>", "Two<float, std::pair<unsigned long, char>>"],
)
def test_members_are_compared(kernel, type_name):
    kernel.ok(f"{TYPES}\n{type_name} a[2] = {{}}, b[2] = {{}};\na[1].first = 1; b[1].first = 1.0000001f;")
    assert "bytes" not in kernel.ok("%check a == b").text
    assert "first" in kernel.fails("a[1].first = b[1].first = NAN;\n%check a == b", "CheckFailed").error.text


def test_a_comparison_of_bytes_is_said_to_be_one(kernel):
    kernel.ok("union Either { float f; int i; };\nEither a[1] = {{NAN}}, b[1] = {{NAN}};")
    assert "its bytes were compared" in kernel.ok("%check a == b").text
