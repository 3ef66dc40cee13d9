"""The views of a result show what `calor -report` prints, and say what is wrong with a bad one."""

import contextlib
import csv
import json
import re
import shutil
from pathlib import Path

import pytest

import steps
import support
from figures import percent, seconds

driver = pytest.importorskip("driver")

AWKWARD_SOURCE = """
#include "truth.h"
NOINLINE void awkward(void) __asm__("\\"<b>&x\\"");
NOINLINE void awkward(void) { BURN(0.2); }
static volatile int sink;
NOINLINE void recurse(int depth) { if (depth) recurse(depth - 1); else awkward(); sink++; }
int main(void) { recurse(1000); return 3; }
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """`before` and `after`, in which `tunable` takes three times as long, and `awkward`."""
    folder = tmp_path_factory.mktemp("results")
    with contextlib.chdir(folder):
        program = support.build("split.c")
        support.collect(program, result="before")
        support.collect(program, 3, result="after")
        Path("awkward.c").write_text(AWKWARD_SOURCE)
        support.collect(support.build("awkward.c", "-g0", output="odd"), result="awkward", status=4)
    return folder


def read_grid(window, name):
    """The rows in sight, each as a dictionary by column title, with its label under "Name"."""
    rows = []
    for _, text, depth in window.find("tree table", name).outline():
        if depth == 1:
            rows.append([])
        elif depth == 2:
            rows[-1].append(text)
    return [dict(zip(["Name", *rows[0][1:]], cells)) for cells in rows[1:]]


def wait_rows(window, name, columns, expected):
    """Waits until the grid starts with these rows."""
    def shown():
        return [tuple(row.get(column) for column in columns) for row in read_grid(window, name)]

    driver.wait_until(lambda: shown()[:len(expected)] == expected,
                      lambda: f"{expected} in {name}, which has {shown()}")


def wait_hotspots(window, result, *options, key="Function"):
    rows = support.rows(*options, result=result)[:5]
    wait_rows(window, "Bottom-up", ("Name", "CPU Time"),
              [(row[key], seconds(row["CPU Time"])) for row in rows])


def wait_selected(window, grid, name):
    def selected():
        return [row.name for row in window.find("tree table", grid).children()
                if row.has_state("selected")]

    driver.wait_until(lambda: selected() == [name], lambda: f"{name}, and not {selected()}")


def test_summary_leads_to_the_hottest_function(open_window, results):
    before = results / "before"
    metrics = support.summary(result=before)["metrics"]
    window = open_window(before)

    texts = window.find("panel", "Metrics").texts()
    for label in ("Elapsed Time", "CPU Time"):
        assert (label, seconds(metrics[label])) in zip(texts, texts[1:])
    window.button("shared_leaf").click()
    wait_selected(window, "Bottom-up", "shared_leaf")

    window.label("1 of 2")
    stack = window.find("tree table", "Call Stack")
    stack.find("table row", "heavy_caller")
    window.key("alt+Down")
    stack.find("table row", "light_caller").click(count=2)
    window.find("page tab", "split.c")

    window.key("alt+Left")
    wait_selected(window, "Bottom-up", "shared_leaf")
    window.key("alt+Right", "ctrl+shift+w")
    window.wait_gone("page tab", "split.c")
    window.quit()


def test_bottom_up_equals_the_report(open_window, results):
    before = results / "before"
    window = open_window(before, "--view", "bottom-up")
    wait_hotspots(window, before)
    wait_selected(window, "Bottom-up", "two_lines")

    window.key("ctrl+u")
    wait_hotspots(window, before, "-filter", "function!=two_lines")
    wait_selected(window, "Bottom-up", "shared_leaf")
    window.key("Right")
    opened = [("shared_leaf",), ("heavy_caller",), ("light_caller",)]
    wait_rows(window, "Bottom-up", ("Name",), opened)
    window.button("Remove Function is not two_lines").click()
    wait_rows(window, "Bottom-up", ("Name",), [("two_lines",), *opened])
    wait_selected(window, "Bottom-up", "shared_leaf")

    window.find("check box", "Inlines").click()
    window.find("table row", "shared_leaf").click()
    window.key("Left")
    wait_hotspots(window, before, "-inline-mode", "off")
    window.button("CPU Time").click()
    ascending = sorted(row["CPU Time"] for row in support.rows("-inline-mode=off", result=before))
    wait_rows(window, "Bottom-up", ("CPU Time",), [(seconds(time),) for time in ascending[:5]])

    window.key("ctrl+2", "ctrl+g")
    window.find("table row", "split")
    wait_selected(window, "Bottom-up", "shared_leaf")
    window.key("ctrl+shift+h")
    wait_hotspots(window, before, "-group-by", "module", key="Module")
    window.key("ctrl+f")
    window.type("TUNA")
    wait_rows(window, "Bottom-up", ("Name",), [("split",), ("tunable",)])
    window.type("x")
    window.label("No Matches")


def test_export_equals_the_report(open_window, results):
    before = results / "before"
    window = open_window(before, "--view", "bottom-up")
    wait_hotspots(window, before)

    window.key("ctrl+e")
    steps.accept_path(window, "Export as CSV", "Save")
    path = Path("hotspots.csv")
    text = driver.wait_until(lambda: path.exists() and path.read_text(), "the exported file")
    exported = [(row["Function"], float(row["CPU Time"]))
                for row in csv.DictReader(text.splitlines())]
    assert exported == [(row["Function"], row["CPU Time"]) for row in support.rows(result=before)]


def test_one_selection_holds_across_the_trees(open_window, results):
    before = results / "before"
    tree = {row["Function Stack"].strip(): row
            for row in support.report("top-down", result=before)["rows"]}
    window = open_window(before, "--view", "top-down", "--function", "light_caller")
    wait_selected(window, "Top-down", "light_caller")
    for row in read_grid(window, "Top-down"):
        assert row["Total %"] == percent(tree[row["Name"]]["CPU Time:Total"])
        assert row["Self"] == seconds(tree[row["Name"]]["CPU Time:Self"])

    window.key("ctrl+h")
    wait_selected(window, "Top-down", "shared_leaf")
    window.key("ctrl+Return")
    wait_selected(window, "Functions", "shared_leaf")
    wait_rows(window, "Callers", ("Name",),
              [("shared_leaf",), ("heavy_caller",), ("light_caller",)])
    window.find("tree table", "Functions").find("table row", "main").click()
    wait_rows(window, "Callees", ("Name",), [("main",), ("two_lines",)])

    window.key("ctrl+i")
    window.button("Remove Under main")
    window.find("tree table", "Functions").find("table row", "_start").click()
    window.key("ctrl+u")
    window.label("Nothing Passes the Filter")
    window.button("Clear the Filter").click()
    wait_selected(window, "Functions", "_start")


def test_comparison_equals_the_report(open_window, results):
    before, after = results / "before", results / "after"
    rows = {row["Function"]: row for row in support.rows("-r", after, result=before)}
    window = open_window(before, after)
    window.label("What Changed Most")
    window.button("tunable").click()

    wait_rows(window, "Bottom-up", ("Name", "Verdict"), [("tunable", "slower")])
    # What has not changed differs by a sample or so, and may tie.
    changes = sorted((abs(row["Difference:CPU Time"]) for row in rows.values()), reverse=True)
    for shown, change in zip(read_grid(window, "Bottom-up"), changes[:3]):
        row = rows[shown["Name"]]
        assert abs(row["Difference:CPU Time"]) == change
        assert [shown[title] for title in ("before", "after", "Difference", "Verdict")] == [
            *(seconds(row[f"{side}:CPU Time"]) for side in ("Result 1", "Result 2", "Difference")),
            row["Verdict"]]
    window.button("Swap").click()
    window.wait_active(re.compile("^after vs before"))
    assert window.find("panel", "What Changed Most").texts("table cell")[0] == "faster"


@pytest.fixture
def early_release(desktop):
    """After a layout GDK asks where the pointer is, and may hear that the button is up already."""
    library = Path(support.build("early-release.c", "-fPIC", "-shared")).resolve()
    sanitizer = desktop.env.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    return {"LD_PRELOAD": str(library), "ASAN_OPTIONS": sanitizer}


def test_a_click_survives_a_layout(open_window, early_release, results):
    window = open_window(results / "before", results / "after", env=early_release)
    window.label("What Changed Most")
    with window.button("Swap").held():
        window.key("alt+2")
        wait_selected(window, "Bottom-up", "tunable")
    window.wait_active(re.compile("^after vs before"))


def test_a_click_in_a_popover_survives_a_layout(open_window, early_release):
    window = open_window(steps.make_project(application="true"), env=early_release)
    chooser, parameters = window.find("combo box", "What"), window.find("text", "Parameters")
    chooser.click()
    chooser.find("label", "Attach to Process")  # The middle one of three.
    with window.held(window.popover_point()):
        parameters.fill("laid-out")
        window.label("true laid-out")
        window.rest()
    window.button("Choose Process")


def test_a_click_on_a_title_survives_new_rows(open_window, results):
    window = open_window(results / "before", "--view", "bottom-up", "--function", "shared_leaf")
    wait_selected(window, "Bottom-up", "shared_leaf")
    with window.find("tree table", "Bottom-up").button("Function / Call Stack").held():
        window.key("Right")
        window.find("tree table", "Bottom-up").find("table row", "light_caller")
    names = ["inlined", "shared_leaf", "tunable", "two_lines"]
    driver.wait_until(lambda: names == [row["Name"] for row in read_grid(window, "Bottom-up")
                                        if row["Name"] in names],
                      "the rows in the order of their names")


def test_markup_deep_stacks_and_a_failed_target(open_window, results):
    window = open_window(results / "awkward", "--view", "top-down")
    wait_selected(window, "Top-down", "<b>&x")
    window.key("alt+1")
    window.label("exit code 3")
    window.button("<b>&x").click()
    window.find("tree table", "Call Stack").find("table row", "<b>&x").click()
    window.key("End")
    window.find("tree table", "Call Stack").find("table row", "main")

    window.key("alt+7")
    log = window.find("text", "Collection Log").text
    assert "calor -collect hotspots" in log and "exited with status 3" in log


def test_a_result_with_no_samples(open_window):
    support.collect("true", options=["-start-paused"])
    window = open_window("r")
    window.label("No samples were taken")
    assert not window.find_all(re.compile("button"), "Show 1 More")  # Only the pause is left.
    for view in range(2, 9):
        window.key(f"alt+{view}")
    window.label("No Samples")
    window.quit()


def test_damaged_and_newer_results(open_window, results):
    shutil.copytree(results / "before", "r")
    manifest = Path("r/manifest.json")
    intact = manifest.read_text()
    manifest.write_text(json.dumps(json.loads(intact) | {"format": 99}))
    window = open_window("r")
    window.label("newer Calor")

    manifest.write_text(intact)
    stream = next(Path("r").rglob("*.events"))
    stream.write_bytes(stream.read_bytes()[:-20])
    window.button("Try Again").click()
    window.label(re.compile(re.escape(support.summary()["warnings"][0][1:40])))
    window.button("two_lines")
