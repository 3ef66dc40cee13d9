"""The Export menu writes what `calor -report` does, with the window's filter."""

import gzip
import re
from pathlib import Path

import pytest

import support

driver = pytest.importorskip("driver")
steps = pytest.importorskip("steps")

ITEMS = [
    ("HTML Report…", "Export HTML Report", ["summary", "-format", "html"]),
    ("Flame Graph (SVG)…", "Export Flame Graph", ["flame-graph"]),
    ("Trace Events for Perfetto…", "Export Trace Events", ["trace-events"]),
    ("Profile for pprof…", "Export pprof Profile", ["pprof"]),
    ("Call Graph for gprof2dot…", "Export Call Graph", ["gprof-cc"]),
    ("Folded Stacks…", "Export Folded Stacks", ["folded"]),
]


def choose_export(window, item):
    steps.from_main_menu(window, "Export")
    window.find("menu item", item).press()


def content(path):
    data = Path(path).read_bytes()
    return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data


def test_every_item_equals_its_report(open_window, work_dir):
    support.collect(steps.build("split.c"), 0.1)
    window = open_window("r", "--view", "bottom-up", "--function", "two_lines")
    steps.wait_for_result(window, "r")
    steps.wait_first_row(window, {"Name": "two_lines"})
    window.key("ctrl+i")
    window.button(re.compile("^Remove .*two_lines"))

    for item, dialog, report in ITEMS:
        choose_export(window, item)
        steps.choose_path(window, dialog, work_dir / report[0], "Save")
        driver.wait_until(Path(report[0]).exists, f"the file of {item}")
        support.calor("-report", *report, "-r", "r", "-filter", "function=two_lines",
                      "-report-output", "wanted")
        assert content(report[0]) == content("wanted")
    driver.wait_until(lambda: not list(work_dir.glob(".arriving*")), "the scratch files to go")


def test_a_comparison_is_refused_where_it_does_not_fit(open_window):
    for name in "a", "b":
        support.collect("true", result=name)
    window = open_window("a", "b")
    window.find("page tab", "Summary")
    choose_export(window, "Profile for pprof…")
    window.label("This format cannot hold so many results; open one alone")
