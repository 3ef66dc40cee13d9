"""From an empty window to the hottest line, and from an edit to its verdict."""

import re
from pathlib import Path

import pytest

import steps
import support
from figures import seconds

driver = pytest.importorskip("driver")

MATRIX_SOURCE = """
#include <stdio.h>
#define N 1024
static double a[N][N], b[N][N], c[N][N];

__attribute__((noinline)) void multiply(void)
{
  for (int i = 0; i < N / 4; i++)
%s
        c[i][j] += a[i][k] * b[k][j];
}

int main(void)
{
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      a[i][j] = b[j][i] = i + j;
  multiply();
  printf("%%g\\n", c[1][1]);
}
"""
NAIVE_LOOPS = "    for (int j = 0; j < N; j++)\n      for (int k = 0; k < N; k++)"
SWAPPED_LOOPS = "    for (int k = 0; k < N; k++)\n      for (int j = 0; j < N; j++)"


def test_from_an_empty_window_to_the_hottest_line(open_window, home):
    program = Path(support.build("split.c")).resolve()
    window = open_window()
    window.button("New Project").click()
    steps.answer(window, "New Project", "my solver")
    window.button("Choose Application").click()
    steps.choose_path(window, "Choose Application", program)
    window.label("Has debug information")
    window.button("Start").click()
    steps.wait_for_result(window, "r000hs")

    result = home / "calor-projects" / "my solver" / "r000hs"
    top = support.rows(result=result)[0]
    name = top["Function"]
    window.label(name)
    assert seconds(support.summary(result=result)["metrics"]["Elapsed Time"]) \
        in window.find("panel", "Metrics").texts()

    window.find("page tab", "Bottom-up").click()
    assert steps.cells(window, "Bottom-up", name)[:2] == [name, seconds(top["CPU Time"])]
    window.find("tree table", "Bottom-up").find("table row", name).click()
    window.find("tree table", "Call Stack").find("table row", re.compile(name)).click(count=2)

    lines = support.rows("-source-object", f"function={name}", result=result)
    hottest = max(lines, key=lambda line: line["CPU Time"] or 0)
    window.label(re.compile(
        rf"^Line {hottest['Source Line']} · Self {seconds(hottest['CPU Time'])} .* instruction"))
    instructions = support.rows("-source-object", f"function={name}", "-group-by", "address",
                                result=result)
    mnemonic = max(instructions, key=lambda row: row["CPU Time"] or 0)["Assembly"].split()[0]
    assert mnemonic in window.find("text", "Assembly").text

    window.find("page tab", "Bottom-up").click()
    window.find("image", "Timeline pane").drag((0.3, 0.5), (0.35, 0.5))
    window.button("Filter In").press()
    window.button(re.compile("^Remove From "))
    grid = window.find("tree table", "Bottom-up")
    driver.wait_until(lambda: seconds(top["CPU Time"]) not in grid.texts("table cell"),
                      "the grid to follow the timeline")
    window.quit()

    window = open_window()
    assert window.find("text", "Application").text == str(program)
    window.find("list item", "r000hs").click()
    steps.wait_for_result(window, "r000hs")


def build_matrix(loops):
    Path("matrix.c").write_text(MATRIX_SOURCE % loops)
    return Path(support.build("matrix.c")).resolve()


def test_from_an_edit_to_its_verdict(open_window):
    project = steps.make_project(application=build_matrix(NAIVE_LOOPS))
    window = open_window(project)
    window.button("Start").click()
    steps.wait_for_result(window, "r000hs")

    build_matrix(SWAPPED_LOOPS)
    window.key("F5")
    steps.wait_for_result(window, "r001hs")
    window.button("Compare with r000hs").click()
    steps.wait_for_result(window, "r000hs vs r001hs")
    # Whether the elapsed time fell too depends on what else the machine did.
    finding = support.summary("-r", project / "r001hs", result=project / "r000hs")["finding"]
    assert re.search(r"^Elapsed time .*; multiply .* less CPU time", finding)
    window.label(finding)

    reported = support.rows("-r", project / "r001hs", result=project / "r000hs")[0]
    window.find("page tab", "Bottom-up").click()
    shown = steps.cells(window, "Bottom-up", "multiply")
    assert (reported["Function"], reported["Verdict"]) == ("multiply", "faster")
    assert "faster" in shown
    assert seconds(reported["Result 1:CPU Time"]) in shown
    assert seconds(reported["Result 2:CPU Time"]) in shown

    window.find("tree table", "Bottom-up").find("table row", "multiply").click(count=2)
    line = support.line_of("matrix.c", "c[i][j] +=")
    before_s, after_s = (support.total(support.rows("-group-by", "source-line", result=result),
                                       Source_File="matrix.c", Source_Line=line)
                         for result in (project / "r000hs", project / "r001hs"))
    window.label(re.compile(rf"^Line {line}\b.* Self {seconds(before_s)} → {seconds(after_s)}"))
    for result, loops in (("r000hs", NAIVE_LOOPS), ("r001hs", SWAPPED_LOOPS)):
        text = window.find("text", f"Source of {result}").text
        assert loops in re.sub("\n+", "\n", text)


def test_the_offer_to_compare_follows_a_rename(open_window):
    project = steps.make_project(application=build_matrix(SWAPPED_LOOPS))
    window = open_window(project)
    for name in ("r000hs", "r001hs"):
        window.key("F5")
        steps.wait_for_result(window, name)
    steps.choose(window, "r000hs", "Rename…")
    steps.answer(window, "Rename Result", "before")
    window.button("Compare with before").click()
    steps.wait_for_result(window, "before vs r001hs")


def test_the_demo_needs_one_click(open_window):
    window = open_window()
    window.button("Profile the Demo").click()
    steps.wait_for_result(window, "r000hs")
    window.button("Open Hottest Line").click()
    assert "relax_band" in driver.wait_until(lambda: window.find("text", "Source").text, "source")
