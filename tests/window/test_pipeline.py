"""The top-down split as it is drawn, and the way from a snapshot to the next analysis."""

import re

import pytest

import support

driver = pytest.importorskip("driver")


def test_the_split_is_drawn(open_window):
    result = support.run(support.BUILD_DIR / "tests/hardware/simulate-counters").stdout.strip()
    window = open_window(result)
    window.find(name="Pipeline slots of chase")
    window.label("Not measured, or too few samples")
    window.label(re.compile("The pipeline loses the most to Memory Bound"))


def test_an_import_of_counts_is_no_failure(open_window):
    support.calor("-import", "-", "-r", "r", input="main;solve 70\nmain;read 30\n")
    window = open_window("r")
    window.label(re.compile("solve has 70%"))
    assert not window.find_all("label", re.compile("No samples were taken|Top Hotspots"))


def test_a_snapshot_sets_up_the_next_analysis(open_window):
    support.collect("sleep", "0.3", analysis="performance-snapshot")
    window = open_window("r")
    window.button("Set Up Input and Output").press()
    window.find(name=re.compile("-collect io .*sleep 0.3"))
