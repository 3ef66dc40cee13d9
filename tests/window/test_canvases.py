"""The source view, the timeline and the flame graph of the real window, held against reports."""

import json
import re
import shutil
from pathlib import Path

import pytest

import steps
import support
from figures import percent, seconds

driver = pytest.importorskip("driver")

LANE_LABELS_PX = 210

PROGRAM = """\
#include <pthread.h>
#include "step.h"

static volatile double sink;

__attribute__((noinline)) void heavy(long n)
{
  double x = 1;
  for (long i = 0; i < n; i++) x = x / 1.0000001 + 1e-9; /* hottest */
  for (long i = 0; i < n / 4; i++) x = x / 1.0000002 + 2e-9;
  for (long i = 0; i < n / 4; i++) x = step(x);
  sink = x;
}

__attribute__((noinline)) void *light(void *unused)
{
  for (long i = 0; i < 20000000; i++) sink = sink / 1.0000003;
  return unused;
}

int main(void)
{
  pthread_t thread;
  heavy(80000000);
  pthread_create(&thread, 0, light, 0);
  return pthread_join(thread, 0);
}
"""

STEP = """\
static inline double step(double x)
{
  return (x / 1.0000004 + 4e-9) / 1.0000005 + 5e-9; /* inlined */
}
"""


def build(program=PROGRAM, flags=()):
    Path("work.c").write_text(program)
    Path("step.h").write_text(STEP)
    return support.build("work.c", *flags)


def profile(result="r", program=PROGRAM, flags=(), options=()):
    support.collect(build(program, flags), result=result, options=options)


def line_time(number, *options, result="r"):
    table = support.rows("-group-by", "source-line", *options, result=result)
    return seconds(support.total(table, Source_File="work.c", Source_Line=number))


def function_time(name, *options, result="r"):
    return support.total(support.rows(*options, result=result), Function=name)


def open_source(open_window, *results, function="heavy"):
    return open_window(*results, "--view", "source", "--function", function)


def line_status(window, start):
    return window.label(re.compile(f"^{start}")).name


def moment_in(function):
    """A time of the first run, early in the function, at which it was on the CPU."""
    trace = json.loads(support.calor("-report", "trace-events", "-r", "r").stdout)
    slices = [event for event in trace["traceEvents"] if event["name"] == function]
    early = slices[len(slices) // 4]
    return (early["ts"] + early["dur"] / 4) / 1e6


def test_source_opens_at_the_hottest_line_and_walks_the_others(open_window):
    profile()
    in_heavy = range(support.line_of("work.c", "void heavy"), support.line_of("work.c", "*light"))
    hottest, second = [row["Source Line"] for row in support.rows("-group-by", "source-line")
                       if row["Source File"] == "work.c" and row["Source Line"] in in_heavy][:2]
    window = open_source(open_window, "r")
    status = line_status(window, f"Line {hottest} · Self {line_time(hottest)} · ")
    assert re.search(r" · [1-9]\d* instructions · for .* /\* hottest \*/$", status)

    window.key("F8")
    line_status(window, f"Line {second} · Self {line_time(second)} · ")
    window.button("Hottest Line").click()
    window.label("Hot line 1 of")

    window.key("ctrl+f")
    window.type("pthread_")
    window.label("1 of 3 lines")
    window.key("Return")
    line_status(window, f"Line {support.line_of('work.c', 'pthread_create')} · ")
    window.key("Escape")

    in_light = support.line_of("work.c", "sink / 1")
    window.find("text", "Source").click()
    window.key("ctrl+Home", *["Down"] * (in_light - 1))
    line_status(window, f"Line {in_light} · Outside this function")
    window.button("Whole File").click()
    line_status(window, f"Line {in_light} · Self {line_time(in_light)} · ")

    steps.open_timeline(window)
    window.key("Down", "Down", "Down", "o", "alt+8")
    line_status(window, f"Line {in_light} · Self 0.000s · ")
    window.button("Close Source").click()
    window.wait_gone("text", "Source")
    window.quit()


def test_assembly_follows_jumps_and_leads_to_inlined_code(open_window):
    profile()
    window = open_source(open_window, "r")
    window.label("Hot line 1 of")
    window.key("ctrl+shift+d")
    window.wait_gone("text", "Source")
    rows = window.find("text", "Assembly").text.splitlines()
    jump, block = next((i, row.split(None, 1)[1]) for i, row in enumerate(rows)
                       if re.fullmatch(r"j\w+ +Block \d+", row))

    def instruction_after(*keys):
        before = window.label("Instruction 0x").name
        window.key(*keys)
        return driver.wait_until(lambda: {window.label("Instruction 0x").name} - {before},
                                 "another instruction")

    def instruction_of(row):
        window.key("ctrl+Home")
        window.wait_gone("label", re.compile("^Instruction 0x"))
        window.key(*["Down"] * row, "ctrl+f")
        window.find(None, "Find in code")
        window.key("Escape")
        window.wait_gone(None, "Find in code")
        return {window.label("Instruction 0x").name}

    target, origin = instruction_of(rows.index(block) + 1), instruction_of(jump)
    assert instruction_after("Return") == target
    assert instruction_after("BackSpace") == origin

    instruction_of(next(i for i, row in enumerate(rows) if row.endswith("; step")))
    line_status(window, f"Line {support.line_of('work.c', 'step(x)')} · ")
    window.button("Go to step.h:3").click()
    assert line_status(window, "Line 3 · ").endswith("/* inlined */")


def test_a_call_leads_to_its_function(open_window):
    profile()
    window = open_source(open_window, "r", function="main")
    line_status(window, f"Line {support.line_of('work.c', 'heavy(8')} · Self 0.000s · ")
    window.key("ctrl+shift+d")
    window.label("Instruction 0x")
    window.key("Return")
    line_status(window, f"Line {support.line_of('work.c', 'hottest')} · ")


def test_a_missing_file_is_located_once(open_window):
    program = build()
    Path("moved").mkdir()
    for name in ("work.c", "step.h"):
        shutil.move(name, "moved")
    support.collect(program)
    window = open_source(open_window, "r")
    window.label("Instruction 0x")
    assert not window.find_all("text", "Source")

    window.button("Locate…").click()
    steps.choose_path(window, "Locate work.c", Path("moved/work.c").resolve())
    assert "/* hottest */" in window.find("text", "Source").text
    window.quit()
    window = open_source(open_window, "r", function="step")
    assert line_status(window, "Line 3 · ").endswith("/* inlined */")


def test_a_huge_function_is_whole(open_window):
    filler = [f"  sink = {i};\n" for i in range(50000)]
    filler[41000] = "  for (long i = 0; i < 100000000; i++) sink = i; /* hottest */\n"
    profile(flags=["-O0"], program="volatile int sink;\nint main(void)\n{\n%s}\n" % "".join(filler))
    window = open_source(open_window, "r", function="main")
    line_status(window, f"Line 41004 · Self {line_time(41004)} · ")
    window.find("text", "Source").drag((0.05, 0.9), (0.05, 1.1))
    window.wait_gone("label", re.compile("^Line 41004 "))
    window.key("ctrl+End")
    line_status(window, "Line 50004 · ")
    window.key("ctrl+Home", "Down")
    assert line_status(window, "Line 2 · ").endswith("int main(void)")
    window.key("ctrl+f")
    window.type("sink = 25000;")
    line_status(window, "Line 25004 · ")
    _, top, _, height = window.find("text", "Source").box()
    assert top + height < 720


def test_two_versions_face_each_other(open_window):
    profile("before")
    edited = "/* one more line */\n" + PROGRAM.replace("80000000", "10000000")
    profile("after", edited.replace("light", "renamed"))
    line = support.line_of("work.c", "hottest")
    window = open_source(open_window, "before", "after")
    times = f"{line_time(line - 1, result='before')} → {line_time(line, result='after')}"
    assert " · faster (" in line_status(window, f"Line {line - 1} → {line} · Self {times} · ")
    first, second = (window.find("text", f"Source of {name}").text.split("\n")
                     for name in ("before", "after"))
    assert (first[:2], len(first)) == (["", "#include <pthread.h>"], len(second))
    assert "divsd" in window.find("text", "Assembly of after").text
    window.key("ctrl+Home")
    line_status(window, "Line – → 1 · ")

    window.key("alt+5")
    window.label("Click a frame")
    window.key("ctrl+f")
    window.type("light")
    window.label(re.compile(r"^1 function, [\d.]+% → 0.0% of CPU Time$"))
    window.key("Return")
    window.label(re.compile(r"^light · Total [\d.]+s → 0.000s · .* gone "))
    window.key("Escape", "Return")
    window.label("Only before has this function")


def test_timeline_selects_filters_and_zooms(open_window):
    profile(options=["-repeat", "2"])
    window = open_window("r", "--view", "timeline")
    timeline = window.find("image", "Timeline")
    window.find(None, "Run")
    window.label("Drag to select")

    steps.go_to_last_thread(window)
    window.key("End", "shift+Home")
    whole = re.compile(r"^work \(TID: \d+\) · 0.000s – ([\d.]+)s · .* · Mostly in light$")
    elapsed_s = float(whole.search(window.label(whole).name)[1])
    labels = LANE_LABELS_PX / timeline.box()[2]
    x = labels + (1 - labels) * moment_in("heavy") / elapsed_s
    in_heavy = (max(x - 0.005, labels + 0.001), 0.15), (x + 0.05, 0.15)

    window.key("Escape")
    timeline.drag(*in_heavy)
    window.label("Mostly in heavy")
    window.button("Zoom").click()
    fit = window.button("Zoom to Fit")
    driver.wait_until(lambda: fit.has_state("sensitive"), "the zoom")
    window.key("0")
    driver.wait_until(lambda: not fit.has_state("sensitive"), "the whole run")
    timeline.click(x, 0.15)
    window.label(re.compile(" · Selected code .* · Mostly in heavy$"))

    window.key("Escape")
    steps.go_to_last_thread(window)
    window.key("i")
    share = function_time("light") / support.total(support.rows())
    driver.wait_until(lambda: any(float(text[:-1]) == support.close(100 * share, absolute=3)
                                  for text in window.texts() if re.fullmatch(r"[\d.]+%", text)),
                      "the thread's share in the filter bar")
    window.button("Clear").press()
    window.label("100.0%")
    timeline.drag(*in_heavy)
    window.button("Filter Out").click()
    window.wait_gone("label", "100.0%")
    window.quit()


def test_flame_graph_by_keyboard_and_pointer(open_window):
    profile()
    window = open_window("r", "--view", "flame-graph")
    heavy, step = function_time("heavy"), function_time("step")
    whole = support.total(support.rows())
    window.label("Click a frame")
    window.key("ctrl+f")
    window.type("HEAV")
    line_status(window, f"1 function, {percent(100 * (heavy + step) / whole)} of CPU Time$")
    window.key("Return", "Escape")
    window.label(re.compile(rf"^heavy · Total .* · Self {seconds(heavy)} · work$"))
    window.key("Up", "space")
    line_status(window, f"step · Total {seconds(step)} ")
    assert window.button("Zoom Out").has_state("sensitive")
    window.key("Escape", "Down", "Down")
    window.label(re.compile("^main · "))

    window.button("Inverted").click()
    window.label("Click a frame")
    window.key("Down", "Down")
    line_status(window, f"heavy · CPU Time {seconds(heavy)} ")
    window.find("image", "Flame graph").click(0.1, 0.09, count=2)
    line_status(window, f"Line {support.line_of('work.c', 'hottest')} · ")


def test_flame_graph_of_a_thousand_levels(open_window):
    profile(flags=["-O0"], program="""
        volatile long sink;
        void leaf(void) { for (long i = 0; i < 100000000; i++) sink = i; }
        void descend(int depth) { depth ? descend(depth - 1) : leaf(); }
        int main(void) { descend(1000); }""")
    window = open_window("r", "--view", "flame-graph")
    window.label("Click a frame")
    window.key("Home")
    line_status(window, f"leaf · Total {seconds(function_time('leaf'))} ")
    window.key("End")
    window.label("All functions · ")
