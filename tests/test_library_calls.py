"""A library's template finds a function of an earlier cell by argument-dependent lookup.

libstdc++'s `power(x, 0, operation)` returns `identity_element(operation)`, which is 1 unless the user overloads it.
"""

import pytest

POWER = "__gnu_cxx::power(Box(3), 0).v"


@pytest.fixture
def with_library(kernel):
    kernel.ok("struct Box { int v; Box(int v) : v(v) {} Box operator*(Box) const { return 0; } };")
    kernel.ok("int unit() { return 5; }\nBox identity_element(std::multiplies<Box>) { return unit(); }")
    kernel.ok("struct Join { Box operator()(Box a, Box) { return a; } };\nBox identity_element(Join) { return 7; }")
    kernel.ok("#include <ext/numeric>")
    return kernel


def test_the_library_finds_them(with_library):
    assert with_library.ok(POWER).result == "5"
    assert with_library.ok("__gnu_cxx::power(Box(3), 0, Join()).v").result == "7"


def test_a_broken_one_stops_no_other_cell(with_library):
    with_library.ok("void unit() {}")
    result = with_library.ok('printf("%d", Box(4).v);')
    assert result.stdout == "4"
    assert "no longer compiles" in result.text
    with_library.ok("int unit() { return 6; }")
    assert with_library.ok(POWER).result == "6"
