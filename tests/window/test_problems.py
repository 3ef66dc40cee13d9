"""From a parallel program to its race, and from there to its mark and its fix."""

import re
from pathlib import Path

import pytest

import steps
import support

driver = pytest.importorskip("driver")

RACING_LINE = "dot += "


def build_solver(clause):
    """The parallel demo on a small plate, with this in place of one reduction clause."""
    source = (support.SOURCE_DIR / "src" / "demo" / "sparse.c").read_text()
    for old, new in (("SIDE = 420", "SIDE = 12"), ("MAX_ITERATIONS = 1000", "MAX_ITERATIONS = 3"),
                     (" reduction(+ : dot)", clause)):
        assert old in source
        source = source.replace(old, new)
    Path("sparse.c").write_text(source)
    return steps.build("sparse.c", "-fopenmp", "-lm")


def row(window, text):
    def find():
        rows = window.find("tree table", "Problems").find_all("table row")
        return next((row for row in rows if text in row.texts("table cell")), None)

    return driver.wait_until(find, f"a problem with {text}")


def line_at_cursor(window, name):
    view = window.find("text", name)
    return view.text[:view.read("Text", "CaretOffset")].count("\n") + 1


def test_from_a_profile_to_the_racing_lines_and_their_fix(open_window):
    support.require("valgrind")
    solver = build_solver("")
    line = support.line_of("sparse.c", RACING_LINE)
    project = steps.make_project(application=solver, analysis="hpc-performance",
                                 environment="OMP_NUM_THREADS=2")
    window = open_window(project)
    window.button("Start").click()
    steps.wait_for_result(window, "r000hpc")
    window.button("Check for Threading Errors").click()
    window.label("smaller input")
    window.button("Start").click()
    steps.wait_for_result(window, "r001ti")

    race = row(window, f"sparse.c:{line}")
    assert {"Data race", "multiply"} <= set(race.texts("table cell"))
    race.click()
    for side in ("First Source", "Second Source"):
        driver.wait_until(lambda: line_at_cursor(window, side) == line, f"the race in {side}")
    assert "multiply" in window.find("tree table", "Second Call Stack").texts("table cell")
    assert not {"Bottom-up", "Timeline"} & set(window.texts("page tab"))
    assert not window.find_all("label", re.compile("status 8|failed"))

    window.button("Not a Problem").click()
    row(window, "suppressed")
    assert RACING_LINE in (project / "calor.sup").read_text()
    window.button("Report It Again").click()
    window.button("Not a Problem")
    assert RACING_LINE not in (project / "calor.sup").read_text()

    build_solver(" reduction(+ : dot)")
    window.key("F5")
    steps.wait_for_result(window, "r002ti")
    window.label("No problems were found in this run")
    window.button("Compare with r001ti").click()
    assert "fixed" in row(window, f"sparse.c:{line}").texts("table cell")


def test_filters_locks_and_a_check_that_was_cut(open_window):
    support.require("valgrind")
    support.collect(steps.build("faults.c", "-O0"), "counter", "heap", "deadlock", analysis="ti2",
                    status=8)
    window = open_window("r")
    window.label("faults was ended in a deadlock")
    row(window, "Deadlock").click()
    window.label(re.compile("^Cycle: .* → till → "))

    window.key("ctrl+f")
    window.type("fill_bare")
    window.label("; 1 shown")
    window.label("Locks held: till")
    window.label("Allocated in main")
    window.button("Show Allocation Site").click()
    allocation = support.line_of("faults.c", "allocates")
    driver.wait_until(lambda: line_at_cursor(window, "Second Source") == allocation, "the block")
    window.key("alt+1")
    window.label("Check State")
    assert "Top Hotspots" not in window.texts()
    window.quit()

    support.collect("./faults", analysis="ti2", result="clean")
    Path("clean/run0.events").write_bytes(Path("clean/run0.events").read_bytes()[:-5])
    assert "No problems" not in open_window("clean").label("did not finish").name
