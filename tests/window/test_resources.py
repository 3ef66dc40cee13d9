"""From a file, an allocation, a slow frame or Python in the window to the line behind it."""

import os
import re
from pathlib import Path

import pytest

import steps
import support

driver = pytest.importorskip("driver")

SOURCE = "window_resources.c"
TASK = "rebuild <b>&"
SCRIPT = """\
import threading
import time


def count():
    start = time.thread_time()
    while time.thread_time() - start < 0.4:
        total = sum(range(300000))  # hot
    return total


helper = threading.Thread(target=count)
helper.start()
count()
helper.join()
"""


def build():
    return support.build(SOURCE, "-I", support.SOURCE_DIR / "include")


def wait_for_line(window, mark, metric, source=SOURCE):
    line = support.line_of(source, mark)
    title = f"{metric}: " if metric != "CPU Time" else ""
    return window.label(re.compile(rf"^Line {line}( → {line})? · {re.escape(title)}Self ")).name


def test_from_a_file_to_its_tiny_writes(open_window):
    name = os.fsdecode(b"<b>&log\n\xff")
    support.collect(build(), "io", name, analysis="io")
    shown = next(row["File"] for row in support.rows("-group-by", "file") if "&log" in row["File"])
    window = open_window("r")
    window.find("panel", "Top Files").button(shown)
    window.find("image", "Request Size Histogram")

    steps.describe_whole_lane(window, "ctrl+Home", "Down")
    window.label(re.compile(r"^Throughput · .* · Read .*B/s · Written [1-9].*B/s$"))
    window.key("Down")
    window.label(re.compile(r" · In I/O [\d.]+% · A call of \S+ on .*pipe.* · Read 1 B · "
                            r"Called from await_answer "))
    window.key("Return")
    wait_for_line(window, "/* blocks", "I/O Wait Time")

    window.key("alt+1")
    window.button("Show Tiny Writes").press()
    steps.wait_first_row(window, {"Name": shown, "Tiny Writes": "20000",
                                  "Bytes Written": "200.0 kB"}).click(count=2)
    assert "20000" in wait_for_line(window, "/* tiny", "Tiny Writes")


def test_from_the_peak_and_a_comparison_to_the_leak(open_window):
    program = build()
    support.collect(program, "memory", analysis="memory-consumption")
    support.collect(program, "memory", "fixed", analysis="memory-consumption", result="fixed")
    window = open_window("r")
    window.find("panel", "Top Holders at the Peak").button("use_scratch").press()
    assert "83.9 MB" in wait_for_line(window, "/* peaks", "Bytes at Peak")
    steps.describe_whole_lane(window, "ctrl+Home", "Down")
    window.label(re.compile(r"^Memory · .* · Heap up to 125\.8 MB · Resident up to 1\d\d\.\d MB$"))
    window.key("Return")
    steps.wait_first_row(window, {"Name": "use_scratch", "Allocation Size": "83.9 MB"})
    window.quit()

    window = open_window("r", "fixed")
    table = window.find("panel", re.compile("^Top Unfreed Allocations"))
    assert {"41.9 MB", "0 B"} <= set(table.texts())
    names = [name for _, name, _ in window.find("panel", "Metrics of Memory Consumption").outline()]
    assert "less" in names and "more" not in names
    table.button("fill_cache").press()
    wait_for_line(window, "/* leaks", "Allocation/Deallocation Delta")


def test_from_slow_frames_to_the_task_that_stalls_them(open_window):
    support.collect(build(), "frames")
    window = open_window("r")
    window.find("panel", "Top Tasks").button(TASK).press()
    row = window.find("tree table", "Bottom-up").find("table row", TASK)
    driver.wait_until(lambda: row.has_state("selected"), "the task's row to be selected")

    steps.describe_whole_lane(window, "ctrl+Home", "Down")
    window.label(re.compile(r"^Frames · render · .* · A slow frame of .* · Mostly in rebuild_"))
    window.key("Down", "Down", "Down")
    window.label(re.compile(rf"^Tasks · .* · {re.escape(TASK)} for .* · Begun in rebuild_index"))
    window.key("Return")
    wait_for_line(window, "/* begins", "CPU Time")

    window.key("alt+1")
    histogram = re.compile("^Frame Time Histogram")
    chart = window.find("image", histogram)
    driver.wait_until(lambda: chart.has_state("focused") or window.key("Tab"), "Tab to reach it")
    window.key("End", "Return")
    slowest = window.button(re.compile("^Remove In frames of")).name
    driver.wait_until(lambda: window.find("image", histogram).has_state("focused"), "the focus")
    window.key("shift+Left", "Return")
    window.wait_gone(None, slowest)
    window.button("Filter In Slow Frames").press()
    window.button("Remove In slow frames")
    window.button("Open Hottest Line").press()
    wait_for_line(window, "/* stalls", "CPU Time")


def test_a_javascript_line_does_not_claim_to_take_no_time(open_window):
    support.require("node")
    Path("sum.js").write_text("function add() { for (let i = 0, s = 0; i < 2e8; i++) s += i; }\n"
                              "add();\nconsole.log(process.pid);\n")
    done = support.calor("-collect", "hotspots", "-q", "-r", "r", "--", "node",
                         "--perf-basic-prof", "sum.js")
    os.remove(f"/tmp/perf-{done.stdout.split()[0]}.map")
    window = open_window("r", "--view", "source", "--function", "add")
    window.label("Line 1 · Time per line is not known")


def test_from_python_and_its_lock_to_the_line(open_window):
    Path("counting.py").write_text(SCRIPT)
    support.collect("/usr/bin/python3", "counting.py", analysis="threading")
    metrics = support.summary()["metrics"]
    assert metrics["Python Time"] == support.close(0.8, relative=0.2)
    assert metrics["Extension Time"] == 0
    assert metrics["GIL Wait Time"] == support.close(support.total(
        support.rows("-filter", "sync-object=Python GIL"), "Wait Time"), 0, 1e-3)
    window = open_window("r")
    window.find("panel", "Metrics of Python").label("GIL Wait Time")
    window.find("panel", "Top Waiting Objects").button("Python GIL").press()
    window.find("tree table", "Bottom-up").find("table row", "Python GIL").click()
    window.key("ctrl+i")
    window.button("Remove Sync Object is Python GIL")
    steps.describe_whole_lane(window, "ctrl+Home", "Down", "Down")
    window.label(re.compile(r" · Waiting [\d.]+% · .*Python GIL"))
    window.key("ctrl+shift+x")
    window.wait_gone(None, re.compile("^Remove "))
    window.key("alt+1")
    line = support.line_of("counting.py", "# hot")
    window.find("panel", "Top Python Lines").button(re.compile(f"counting.py:{line}")).press()
    assert "sum(range(" in wait_for_line(window, "# hot", "CPU Time", "counting.py")
    assert not window.find_all("text", re.compile("Assembly"))
