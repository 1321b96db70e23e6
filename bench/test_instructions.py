"""NEON's hot loops are vector code throughout."""

import pytest

from instructions import SHADERS, kernels, kind


@pytest.mark.parametrize("shader", SHADERS, ids=lambda shader: shader.stem)
def test_a_kernel_has_no_calls_and_no_work_for_single_lanes_but_gathers(shader):
    lines = kernels(shader)["Neon"].lines
    assert [line for line in lines if kind(line) in ("call", "scalar")] == []
    assert ("gather" in map(kind, lines)) == ("texture" in shader.read_text())
    assert any("v31." in line for line in lines) or len(lines) < 400


def test_scalar_arithmetic_and_calls_would_be_noticed():
    lines = ["fadd s0, s1, s2", "mul w9, w10, w11", "mov v0.s[1], w9", "blr x9", "fmla v0.4s, v1.4s, v2.4s"]
    assert [kind(line) for line in lines] == ["scalar", "scalar", "scalar", "call", "vector"]
