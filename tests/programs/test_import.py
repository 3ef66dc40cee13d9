"""calor -import, on what the real perf records and on folded stacks."""

import collections
import os
import random
import re
import shutil
import signal
import struct
import subprocess
import time
from pathlib import Path

import pytest

from support import CALOR, SOURCE_DIR, build, calor, close, parse_truth, require, rows, run, \
    stacks, summary, total, under

PLAIN = ("-call-stack-mode", "all", "-inline-mode", "off")
RECORD = ("perf", "record", "-N", "-o", "perf.data")
# The file is then in the order of time, so that a cut leaves the mappings of what comes before it.
ON_ONE_CPU = ("taskset", "-c", str(min(os.sched_getaffinity(0))))
CLOCK = ("-e", "cpu-clock", "-F", "2000")
# On a busy machine perf loses samples from its default buffers, which only root may enlarge.
DWARF = ("--call-graph", "dwarf", *["-m", "16M"] * (os.geteuid() == 0))

PROGRAM = """
#include "truth.h"
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
NOINLINE void leaf(double seconds) { BURN(seconds); }
NOINLINE void heavy(void) { MEASURED("heavy", leaf(0.15)); }
NOINLINE void light(void) { MEASURED("light", leaf(0.05)); }
NOINLINE void in_child(void) { MEASURED("in_child", BURN(0.05)); }
NOINLINE void touch(void) {
  volatile char *pages = mmap(0, 1000 << 12, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise((void *)pages, 1000 << 12, MADV_NOHUGEPAGE);
  for (int i = 0; i < 1000; i++) pages[i << 12] = 1;
}
int main(int argc, char **argv) {
  if (argc > 1) leaf(atof(argv[1]));
  if (fork() == 0) { in_child(); return 0; }
  heavy(); light(); touch(); wait(0);
}
"""


@pytest.fixture
def program(hw, work_dir, monkeypatch):
    """perf's cache is in the test's own folder."""
    require("perf")
    monkeypatch.setenv("HOME", str(work_dir))
    Path("app.c").write_text(PROGRAM)
    return build("app.c")


def record(*arguments):
    return parse_truth(run(*RECORD, *arguments).stdout)


def imported(path="perf.data", *options, result="r", **keywords):
    """What it said."""
    shutil.rmtree(result, ignore_errors=True)
    return calor("-import", path, "-r", result, "-no-summary", *options, **keywords).stderr


def perf_self_times():
    """Seconds by module and function, of the first event."""
    text = run("perf", "report", "-i", "perf.data", "--stdio", "--no-children", "-g", "none",
               "-t", "|", "-F", "period,dso,sym").stdout
    times = collections.Counter()
    for period, module, name in re.findall(r"^ *(\d+) *\|(\S+) *\|\[.\] (\S+)", text, re.M):
        times[module.replace("[kernel.kallsyms]", "vmlinux"), name] += int(period) / 1e9
    return times


def check_callers(truth):
    found = stacks()
    for name in ("heavy", "light"):
        assert under(found, "main", name, "leaf") == close(truth[name], 0.25)
    assert under(found, "main", "in_child") == close(truth["in_child"], 0.25)


@pytest.mark.parametrize("options", [DWARF, (*DWARF, "-z"), ("-g",), ()], ids=str)
def test_self_times_are_those_of_perf_report(program, options):
    build("app.c", *["-fno-omit-frame-pointer", "-O0"] * ("-g" in options))
    truth = record(*CLOCK, *options, program)
    imported()
    table, expected = rows(*PLAIN), perf_self_times()
    assert total(table) == pytest.approx(sum(expected.values()), abs=1e-4)
    assert ("app", "leaf") in expected
    # Other modules have aliases, among which the two may choose differently.
    for module in {module for module, _ in expected} & {"app", "vmlinux", "libc.so.6"}:
        assert total(table, Module=module) == pytest.approx(
            sum(seconds for key, seconds in expected.items() if key[0] == module), abs=1e-4)
    for name in ("leaf", "in_child", "touch", "main"):
        assert total(table, Function=name) == pytest.approx(expected["app", name], abs=1e-5)
    if options:
        check_callers(truth)
        assert summary()["metrics"]["Whole Stacks"] > 95
    else:
        assert {len(stack.frames) for stack in stacks("-inline-mode", "off")} == {1}


def test_a_pipe(program):
    done = run("sh", "-c", f"perf record -o - {' '.join(CLOCK + DWARF)} sh -c '{program} >truth' "
                           f"| {CALOR} -import -")
    assert "Elapsed Time" in done.stderr and "cut" not in done.stderr
    os.rename("r000hs", "r")
    check_callers(parse_truth(Path("truth").read_text()))


def test_the_whole_system_and_the_kernel(program):
    if run("perf", "record", "-N", "-o", "perf.data", "-a", "true", status=None).returncode != 0:
        pytest.skip("perf may not record the whole system")
    truth = record("-a", "-e", "cpu-clock", "-F", "500", *DWARF, program)
    imported()
    found = stacks("-filter", "process=app")
    assert under(found, "main", "heavy", "leaf") == close(truth["heavy"], 0.25)
    record("-e", "cpu-clock", "-F", "5000", *DWARF, "dd", "if=/dev/zero", "of=/dev/null", "bs=1M",
           "count=1000")
    imported()
    (module, name), seconds = perf_self_times().most_common(1)[0]
    assert module == "vmlinux"
    assert total(rows(*PLAIN), Function=name) == pytest.approx(seconds, abs=1e-5)
    at_leaf = [stack for stack in stacks() if stack.frames[-1] == name]
    assert under(at_leaf, "read", name) == close(seconds, 0.1, 0.002)


@pytest.mark.parametrize("events", ["cpu-clock/freq=2000/,page-faults/period=1/",
                                    "{cpu-clock/freq=2000/,page-faults/period=1/}"])
def test_several_events(program, events):
    truth = record("-e", events, *DWARF, program)
    imported()
    check_callers(truth)


def test_events_are_columns(program):
    record("-e", "page-faults", "-c", "1", *DWARF, program)
    imported()
    assert 1000 <= total(rows(), "Hardware Event Count:page-faults", Function="touch") < 1010
    assert "Histogram" not in calor("-report", "summary", "-r", "r").stdout


def test_bare_counts_are_shown():
    Path("counts.folded").write_text("main;a 30\nmain;b 10\n")
    calor("-import", "counts.folded", "-r", "r")
    assert total(rows(), "Hardware Event Count:count", Function="a") == 30
    assert "main;a 30" in calor("-report", "folded", "-r", "r").stdout
    assert "Top Hotspots" not in calor("-report", "summary", "-r", "r").stdout
    assert "choose event:count" in calor("-report", "hotspots", "-metric", "event:cuont", "-r", "r",
                                         status=1).stderr


def test_children_that_perf_left_out_are_told(program):
    record("--no-inherit", *CLOCK, program)
    assert "were not sampled" in imported()


def test_the_remedy_for_a_folder_works(program):
    record("--threads", *CLOCK, program)
    remedy = imported(status=2).partition("join the parts with ")[2].strip()
    run("sh", "-c", remedy.replace("FOLDER", "perf.data").replace("calor", str(CALOR)) + " -r r")
    assert total(rows(), Function="leaf") > 0.1


def test_a_running_process(program):
    with subprocess.Popen([program, "60"]) as target:
        record("-p", target.pid, *CLOCK, "--", "sleep", "0.3")
        target.kill()
    imported()
    assert total(rows(), Function="leaf") > 0
    assert "sleep" not in summary()["info"].get("Application Command Line", "")


def test_another_build_is_refused_and_the_right_one_is_found(program):
    record(*CLOCK, program)
    Path("kept").mkdir()
    shutil.copy("app", "kept")
    run("perf", "buildid-cache", "-a", "app")
    os.rename(".debug", "cache")
    os.remove("app")
    build("app.c", "-O0")

    assert re.search(r"app is another build.*-search-dir", imported())
    assert total(rows(*PLAIN), Function="leaf") == 0
    assert any("another build" in warning for warning in summary()["warnings"])
    assert "another build" not in imported("perf.data", "-search-dir", "bin:rp=kept")
    assert total(rows(*PLAIN), Function="leaf") > 0.1
    os.rename("cache", ".debug")
    assert "another build" not in imported()
    assert total(rows(*PLAIN), Function="leaf") > 0.1


def test_a_rebuilt_file_is_refused_with_no_build_id(program):
    record("-B", *CLOCK, program)
    build("app.c", "-O0")
    assert "is not the one that was recorded" in imported()
    assert total(rows(*PLAIN), Function="leaf") == 0


def test_a_cut_or_damaged_recording(program):
    run(*ON_ONE_CPU, *RECORD, *CLOCK, *DWARF, program)
    imported()
    whole, all_time = Path("perf.data").read_bytes(), total(rows())
    Path("cut.data").write_bytes(whole[:len(whole) // 2])
    assert "is cut" in imported("cut.data")
    assert 0.2 * all_time < total(rows()) < 0.8 * all_time
    assert any("is cut" in warning for warning in summary()["warnings"])
    assert under(stacks(), "main") > 0

    Path("cut.data").write_bytes(whole[:200])
    assert "header is cut" in imported("cut.data", status=2)
    assert not Path("r").exists()

    record(*CLOCK, "-g", program)
    whole, chance = Path("perf.data").read_bytes(), random.Random(1)
    for _ in range(15):
        damaged = bytearray(whole)
        for _ in range(20):
            damaged[int(len(whole) * chance.random() ** 4)] = chance.choice([0, 1, 0x80, 0xff])
        Path("damaged.data").write_bytes(damaged)
        shutil.rmtree("r", ignore_errors=True)
        assert calor("-import", "damaged.data", "-r", "r", status=None).returncode in (0, 2)


def test_samples_whose_mappings_are_missing(program):
    record(*CLOCK, *DWARF, program)
    data, mmap2, unknown = bytearray(Path("perf.data").read_bytes()), 10, 63
    offset, length = struct.unpack_from("QQ", data, 40)
    end = offset + length
    while offset < end:
        kind, _, size = struct.unpack_from("IHH", data, offset)
        data[offset] = unknown if kind == mmap2 else kind
        offset += size
    Path("perf.data").write_bytes(data)
    assert "the records of their mappings are missing" in imported()
    assert total(rows(), Function="[Unknown]") > 0 == total(rows(), Function="[Generated code]")
    assert summary()["metrics"]["Whole Stacks"] < 90


def test_a_killed_perf(program):
    command = [*ON_ONE_CPU, *RECORD, *CLOCK, *DWARF, program, "60"]
    with subprocess.Popen(command, start_new_session=True) as perf:
        while perf.poll() is None and not (Path("perf.data").exists()
                                           and Path("perf.data").stat().st_size > 2 << 20):
            time.sleep(0.05)
        os.killpg(perf.pid, signal.SIGKILL)
    assert "perf was killed" in imported()
    assert under(stacks(), "main", "leaf") > 0.05


FOLDED = ["main;solve;operator new(unsigned long) 300", "main;solve 120", "main;étape 2 80"]


@pytest.mark.parametrize("text", [
    "\n".join(FOLDED),
    "\ufeff" + "\r\n".join(FOLDED) + "\r\n",
    "\r".join(FOLDED) + "\r",
    "# a comment\n\n" + " \n\n".join(FOLDED) + "\n\n",
], ids=["plain", "windows", "mac", "blank"])
def test_folded_stacks(text):
    Path("stacks").write_bytes(text.encode())
    imported("stacks", "-count-unit", "us")
    assert sorted(calor("-report", "folded", "-r", "r").stdout.splitlines()) == sorted(FOLDED)


def test_folded_counts_are_no_time_unless_they_have_a_unit():
    assert "-count-unit" in imported("-", input="main;solve 99\n")
    assert summary()["metrics"].get("CPU Time") is None
    imported("-", "-count-unit", "99Hz", input="main;solve 99\n")
    assert summary()["metrics"]["CPU Time"] == pytest.approx(1)
    assert summary()["metrics"].get("Elapsed Time") is None
    assert "such as 99Hz" in imported("-", "-count-unit", "5", status=1)


def fold(result, counts, *options):
    lines = "".join(f"main;{name} {count}\n" for name, count in counts.items())
    imported("-", *options, input=lines, result=result)


@pytest.mark.parametrize("unit", [[], ["-count-unit", "99Hz"]])
def test_folded_stacks_compare_by_their_counts_and_not_by_their_lines(unit):
    chance = random.Random(3)
    means = {"solve": 600, "load": 300, "save": 200} | {f"rare{i}": 2 for i in range(20)}
    for result, factor in ("r", 1), ("again", 1), ("slow", 2):
        counts = {name: max(round(chance.gauss(mean, mean ** 0.5)), 1)
                  for name, mean in means.items()}
        fold(result, counts | {"solve": factor * counts["solve"]}, *unit)

    for other, changed in ("again", {}), ("slow", {"solve": "slower"}):
        assert {row["Function"]: row["Verdict"] for row in rows("-r", other)
                if row["Verdict"] != "same"} == changed
        if unit:
            calor("-report", "summary", "-r", "r", "-r", other, "-fail-on-regression",
                  "CPU Time=10", status=8 if changed else 0)


def test_what_folded_stacks_lack_is_no_figure_in_a_comparison():
    fold("r", {"solve": 30})
    fold("timed", {"solve": 30}, "-count-unit", "ms")
    told = summary("-r", "timed")
    assert told["finding"] == ("Elapsed time cannot be compared; "
                               "CPU time is not known in both results.")
    assert told["tables"]["Hardware Events"][0]["Samples"] is None
    job = SOURCE_DIR / "tests" / "results" / "format-1-job"
    several = summary("-r", "timed", "-r", job)
    assert several["finding"].startswith("r has no elapsed time.")
    assert "Scaling" not in several["tables"]
    assert "no timeline" in calor("-R", "hotspots", "-r", "timed", "-time-filter", "0:0.01",
                                  status=1).stderr
    assert "r has no CPU Time" in calor("-R", "folded", "-r", "r", "-r", "timed", status=1).stderr


@pytest.mark.parametrize("content, message", [
    (b"", "it is empty"),
    (b"main;a 1\nmain;b\nmain;c 1\n", "line 2 does not end in a count"),
    (b"main;a 1e30\n", "too large"),
    (b"main;a 0\n", "no stack with a count"),
    (b"\x1f\x8b\x08\0", "unpack it first"),
    ("main 1\n".encode("utf-16"), "UTF-16"),
    (b"PERFILE2" + b"\xff" * 200, "header is cut or damaged"),
])
def test_what_cannot_be_imported_leaves_nothing(content, message):
    Path("input").write_bytes(content)
    assert message in imported("input", result="new/r", status=2)
    assert os.listdir() == ["input"]
