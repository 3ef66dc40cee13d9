"""Loops and kinds of arithmetic, from the machine code of real kernels."""

import re
from pathlib import Path

import pytest

from support import build, close, collect, line_of, rows, run, summary, total

AVX512 = "-mavx512f -mavx512vl -mprefer-vector-width=512"


def loop(function, source="kernels.c", mark=None):
    """The label of the loop whose line ends with a comment that holds the mark."""
    comment = f"/* {mark or function} */" if source.endswith(".c") else f"! {function}"
    return f"[Loop at line {line_of(source, comment)} in {function}]"


def by_loop(*options, **keywords):
    return {row["Loop"]: row for row in rows("-group-by", "loop", *options, **keywords)}


def build_kernels(*flags, compiler="gcc"):
    return build("kernels.c", "-fopenmp", "-lm", *flags, compiler=compiler)


@pytest.mark.parametrize("toolchain, feature, width", [
    ("gcc -fno-tree-vectorize", "sse2", None), ("gcc -O3", "sse2", 128),
    ("clang -O3 -mavx2 -mfma", "avx2", 256), (f"gcc -O3 {AVX512}", "avx512vl", 512),
], ids=["scalar", "sse2", "avx2", "avx512"])
def test_kernels(toolchain, feature, width):
    if feature not in Path("/proc/cpuinfo").read_text().split():
        pytest.skip(f"this processor has no {feature}")
    compiler, *flags = toolchain.split()
    truth = collect(build_kernels(*flags, compiler=compiler), analysis="hpc-performance")
    loops, functions = by_loop(), rows()

    def near(key):
        return close(truth[key], 0.3)

    for name in ("axpy", "triad"):
        row = loops[loop(name)]
        assert row["Packed FP Time" if width else "Scalar FP Time"] == near(name)
        assert row["Vector Width"] == width
        assert row["Vectorization"] == close(100 if width else 0, absolute=15)
    assert loops[loop("recur")]["Scalar FP Time"] == near("twice")
    assert loops[loop("recur")]["Source Line"] == line_of("kernels.c", "/* recur */")
    assert total(functions, "Scalar FP Time", Function="divide") == near("divide")
    for name in ("integers", "interpret"):
        assert loops[loop(name)]["CPU Time"] == near(name)
        assert loops[loop(name)]["Vectorization"] is None

    listing = rows("-source-object", "function=integers")
    assert {row["Vectorization"] for row in listing} == {None}

    nest = {label: row["CPU Time"] for label, row in loops.items()
            if re.fullmatch(r"\[Loop .* in nest\]", label)}
    assert set(nest) <= {loop("nest", mark="nest: inner"), loop("nest", mark="nest: outer")}
    assert sum(nest.values()) == near("nest")
    assert nest[loop("nest", mark="nest: inner")] > truth["nest"] / 2

    in_library = [row for row in functions if row["Module"].startswith("libm")]
    # It has about 90 samples, and most of its instructions are not arithmetic.
    assert total(in_library, "Scalar FP Time") > truth["library"] / 20
    whole = summary()
    assert whole["metrics"]["Packed FP Time"] == close(total(functions, "Packed FP Time"))
    if width is None:
        assert whole["metrics"]["Vectorization"] < 10
        assert "Vectorization" in [flag["metric"] for flag in whole["flags"]]


def test_fortran_loops_have_the_line_of_their_do():
    collect(build("kernels.f90", "-O3", "-fopenmp", compiler="gfortran"),
            analysis="hpc-performance")
    loops = by_loop()
    assert loops[loop("axpy", "kernels.f90")]["Vectorization"] > 85
    assert loops[loop("recur", "kernels.f90")]["Vectorization"] == 0
    in_master = loops[loop("kernels", "kernels.f90")]["CPU Time"]
    assert summary()["metrics"]["Master CPU Time"] == close(in_master, 0.2)


def test_loops_match_across_an_edit_and_a_rebuild():
    collect(build_kernels("-O1"), result="before")
    source = Path("kernels.c")
    source.write_text("\n\n\n" + source.read_text())
    collect(build_kernels("-O3"), result="after")
    row = by_loop("-r", "after", result="before")[loop("axpy")]
    assert min(row["Result 1:CPU Time"], row["Result 2:CPU Time"]) > 0.05


def test_loops_without_lines_go_by_address():
    program = build_kernels("-g0", "-fno-tree-vectorize")
    truth = collect(program)
    label, = (label for label in by_loop() if re.fullmatch(r"\[Loop at 0x\w+ in axpy\]", label))
    assert by_loop()[label]["CPU Time"] == close(truth["axpy"], 0.3)
    listing = run("objdump", "-d", "--disassemble=axpy", program).stdout
    assert re.search(rf"\tj\w+ +{label.split()[2][2:]} <", listing)
