"""Files that the window imports, and results that it has finalized, before it shows them."""

import re
from pathlib import Path

import pytest

import steps
import support

driver = pytest.importorskip("driver")


def test_a_recording_opens_by_its_name_and_by_its_folder(open_window, work_dir, hw):
    support.require("perf")
    Path("run").mkdir()
    support.run("perf", "record", "-N", "-o", "run/perf.data", "-e", "cpu-clock", "-F", "200",
                "--call-graph", "dwarf", steps.build("split.c"), "0")
    window = open_window("run/perf.data", "--view", "bottom-up")
    steps.wait_for_result(window, "perf.data")
    window.find("table row", re.compile("^two_lines"))

    window.key("ctrl+w", "ctrl+o")
    steps.choose_path(window, "Open Result", work_dir / "run")
    steps.wait_for_result(window, "perf.data")
    assert [path.name for path in Path("run").iterdir()] == ["perf.data"]


def test_a_failed_import_says_why(open_window, work_dir):
    Path("stacks").write_text("main;a 1\nmain;b\nmain;c 1\n")
    window = open_window()
    window.button(re.compile("Import perf.data")).click()
    steps.choose_path(window, "Import perf.data or Folded Stacks", work_dir / "stacks")
    window.label(re.compile("line 2 does not end in a count"))
    Path("stacks").write_text("main;a 1\nmain;b 2\n")
    window.button("Try Again").click()
    steps.wait_for_result(window, "stacks")


def test_a_deferred_result_is_finalized(open_window):
    support.collect(steps.build("burn.c"), 0.3, options=["-no-auto-finalize"])
    window = open_window("r", "--view", "bottom-up")
    window.find("table row", re.compile("^burn"))
