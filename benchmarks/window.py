#!/usr/bin/env python3
"""Times calor-gui under Xvfb on real results, and its first frame beside Hotspot's.

Prints a Markdown table. It needs gcc, g++, Xvfb, xdotool, perf_event_open and an idle machine; the
rival's row also needs `apt-get install hotspot linux-perf` and 1 GB in the temporary directory.

It collects three results with the kernel sampler at 0.1 ms: g++ -O2 compiles with at least 100,000
samples, a generated program of 20,000 functions in 50,000 lines, and a recursion 1,000 calls deep.
It opens them at 1280 x 720, drives the window with xdotool, and takes the figures from the window's
own trace, which src/gui/common/trace.h describes.

Hotspot opens the same compiles, recorded by perf with DWARF stacks at the same rate. It is timed
until its parser ends, which is before it shows any data, so the ratio is a lower bound.
"""

import argparse
import json
import math
import os
import queue
import re
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from harness import WORKLOADS, Command, add_calor_option, print_cells, print_titles, run

COMPILE = f"g++ -O2 -c '{WORKLOADS}/regex.cpp' -o /dev/null"
RATE_HZ = 10_000
DEPTH = 1000
QUIET_S = 0.4
TIMEOUT_S = 900


@dataclass(frozen=True)
class Setup:
    calor_path: Path
    n_samples: int
    n_functions: int
    rounds: int

    @property
    def gui_path(self) -> Path:
        """Beside an installed calor, or in the same build folder."""
        beside = self.calor_path.with_name("calor-gui")
        return beside if beside.exists() else self.calor_path.parent.parent / "gui" / "calor-gui"

    def calor(self, *arguments: str) -> str:
        return run([self.calor_path, *arguments])

    def collect(self, result: str, target: Sequence[str], stack_size: int = 16384) -> int:
        """Returns the number of samples."""
        shutil.rmtree(result, ignore_errors=True)
        self.calor("-collect", "hotspots", "-r", result, "-quiet", "-no-summary",
                   "-knob=sampling-mode=hw", f"-knob=sampling-interval={1000 / RATE_HZ}",
                   f"-knob=stack-size={stack_size}", "--", *target)
        summary = json.loads(self.calor("-report", "summary", "-r", result, "-format=json"))
        return int(summary["metrics"]["Samples"])


class Row(NamedTuple):
    measure: str
    workload: str
    figure: str
    target: str = ""
    is_met: bool | None = None


class Event(NamedTuple):
    time_s: float
    name: str
    value: str


@contextmanager
def started(command: Command, **environment: str) -> Iterator[subprocess.Popen[str]]:
    """Runs a command in a process group, which ends with the block."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                          errors="replace", env=os.environ | environment,
                          start_new_session=True) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGTERM)


class Window:
    """A running calor-gui, and the events of its trace."""

    def __init__(self, process: subprocess.Popen[str], start_s: float) -> None:
        self.pid = process.pid
        self.start_s = start_s
        self.seen: list[Event] = []
        self._events: queue.Queue[Event] = queue.Queue()
        threading.Thread(target=self._read, args=(process.stdout,), daemon=True).start()

    def _read(self, lines: Iterator[str]) -> None:
        for line in lines:
            words = line.split()
            if words[:1] == ["calor-trace"]:
                self._events.put(Event(int(words[1]) / 1e6, words[2], " ".join(words[3:])))
        self._events.put(Event(0, "exit", ""))

    def _next(self, timeout_s: float) -> Event:
        event = self._events.get(timeout=timeout_s)
        if event.name == "exit":
            sys.exit("calor-gui ended by itself")
        self.seen.append(event)
        return event

    def wait(self, name: str) -> Event:
        while (event := self._next(60)).name != name:
            pass
        return event

    def settle(self) -> None:
        """Waits until the window has drawn nothing for a while."""
        try:
            while True:
                self._next(QUIET_S)
        except queue.Empty:
            pass

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024

    def time_key(self, key: str) -> float:
        return self.time_input("key", key)

    def time_input(self, *actions: str) -> float:
        """Seconds from the grid's request until its new rows are painted."""
        run(["xdotool", *actions])
        asked = self.wait("grid-asked")
        shown = self.wait("grid-shown")
        self.settle()
        return shown.time_s - asked.time_s

    def frame_rate(self, *actions: str) -> float:
        """Frames a second while xdotool sends input faster than any screen shows it."""
        first = len(self.seen)
        run(["xdotool", *actions])
        end_s = time.monotonic()
        self.settle()
        frames = [event.time_s for event in self.seen[first:]
                  if event.name == "frame" and event.time_s <= end_s]
        return (len(frames) - 1) / (end_s - frames[0]) if frames else 0

    def longest_stall_s(self, since_s: float) -> float:
        return max((int(event.value) / 1e6 for event in self.seen
                    if event.name == "busy" and event.time_s > since_s), default=0)


@contextmanager
def opened(setup: Setup, result: str, view: str) -> Iterator[Window]:
    start_s = time.monotonic()
    command: Command = [setup.gui_path, result, "--view", view]
    with started(command, G_MESSAGES_DEBUG="calor-trace") as process:
        yield Window(process, start_s)


def milliseconds(measure: str, workload: str, seconds: Sequence[float], limit_ms: int) -> Row:
    median_ms = statistics.median(seconds) * 1000
    worst = f" (worst {max(seconds) * 1000:.0f})" if len(seconds) > 1 else ""
    return Row(measure, workload, f"{median_ms:.0f} ms{worst}", f"{limit_ms} ms",
               median_ms <= limit_ms)


def stall(measure: str, workload: str, window: Window, since_s: float) -> Row:
    row = milliseconds(f"Longest stall, {measure}", workload, [window.longest_stall_s(since_s)], 50)
    return row if window.longest_stall_s(since_s) else row._replace(figure="under 10 ms")


def first_frames_s(setup: Setup, result: str, view: str, event: str) -> list[float]:
    times = []
    for _ in range(setup.rounds):
        with opened(setup, result, view) as window:
            times.append(window.wait(event).time_s - window.start_s)
    return times


def runs_parser(pid: int) -> bool:
    """Hotspot has other children too, such as `perf record --help`."""
    while True:
        # A thread or a child may end while this reads.
        with suppress(FileNotFoundError, ProcessLookupError):
            return any(Path(f"/proc/{child}/comm").read_text().startswith("hotspot-perfpar")
                       for path in Path(f"/proc/{pid}/task").glob("*/children")
                       for child in path.read_text().split())


def hotspot_row(workload: str, target: Sequence[str], calor_s: float) -> Row:
    """Hotspot shows no data until its parser has ended, so this is a lower bound on its time."""
    measure = "Hotspot, until its parser ends"
    if not shutil.which("hotspot") or not shutil.which("perf"):
        return Row(measure, workload, "skipped: apt-get install hotspot linux-perf")
    perf_record(target)
    start_s = time.monotonic()
    with started(["sh", "-c", "exec hotspot perf.data >/dev/null 2>&1"]) as process:
        for is_parsing in (True, False):
            while runs_parser(process.pid) != is_parsing:
                if process.poll() is not None or time.monotonic() - start_s > TIMEOUT_S:
                    return Row(measure, workload, "skipped: hotspot ended or took too long")
                time.sleep(0.02)
        seconds = time.monotonic() - start_s
    Path("perf.data").unlink()
    return Row(measure, workload, f"{seconds:.1f} s, {seconds / calor_s:.1f} times Calor's",
               "5 times", seconds >= 5 * calor_s)


def grid_rows(setup: Setup, result: str, workload: str) -> Iterator[Row]:
    pairs = {"Sort": ("ctrl+1", "ctrl+2"), "Regroup": ("ctrl+g", "ctrl+shift+g"),
             "Filter": ("ctrl+u", "ctrl+shift+x")}
    with opened(setup, result, "bottom-up") as window:
        workload += f", {int(window.wait('grid-shown').value):,} rows"
        window.settle()
        since_s = time.monotonic()
        for measure, keys in pairs.items():
            times = [window.time_key(key) for key in keys * setup.rounds]
            yield milliseconds(measure, workload, times, 100)
        yield stall("in those", workload, window, since_s)


def wheel(*buttons: int) -> list[str]:
    """Fifteen steps of each, which zoom 50 times."""
    return [word for button in buttons
            for word in ("click", "--repeat", "15", "--delay", "8", str(button))]


def timeline_rows(setup: Setup, result: str, workload: str) -> Iterator[Row]:
    with opened(setup, result, "timeline") as window:
        window.wait("view-asked")
        window.settle()
        since_s = time.monotonic()
        rates = {"zoom": window.frame_rate(*wheel(4, 5) * 8)}
        window.frame_rate(*wheel(4))
        rates["pan"] = window.frame_rate(*wheel(7, 6) * 8)
        for name, rate in rates.items():
            yield Row(f"Timeline {name}", workload, f"{rate:.0f} frames/s", "30", rate >= 30)
        yield stall("in those", workload, window, since_s)


def opening_row(setup: Setup, result: str, key: str, measure: str, workload: str) -> Row:
    with opened(setup, result, "summary") as window:
        window.wait("summary-shown")
        window.settle()
        since_s = time.monotonic()
        for each in key.split():
            run(["xdotool", "key", each])
            window.wait("view-asked")
            window.settle()
        return stall(measure, workload, window, since_s)


def collect_compiles(setup: Setup, stack_size: int = 16384) -> tuple[list[str], int]:
    """Into the result `compile`. Returns the command, and the number of samples."""
    target = ["sh", "-c", COMPILE]
    n_samples = setup.collect("compile", target, stack_size)
    n_compiles = 1
    while n_samples < setup.n_samples:
        n_compiles = math.ceil(1.1 * n_compiles * setup.n_samples / n_samples)
        target[-1] = ";".join([COMPILE] * n_compiles)
        n_samples = setup.collect("compile", target, stack_size)
    return target, n_samples


def perf_record(target: Sequence[str], stack_size: int = 8192) -> None:
    run(["perf", "record", "-q", "-N", "-e", "cpu-clock", "-F", str(RATE_HZ), "--call-graph",
         f"dwarf,{stack_size}", "-o", "perf.data", "--", *target])


def compiler_rows(setup: Setup) -> Iterator[Row]:
    target, n_samples = collect_compiles(setup)
    workload = f"g++, {n_samples:,} samples"

    summary_s = first_frames_s(setup, "compile", "summary", "summary-shown")
    yield milliseconds("First frame with data, Summary", workload, summary_s, 1000)
    yield milliseconds("First frame with data, Bottom-up", workload,
                       first_frames_s(setup, "compile", "bottom-up", "grid-shown"), 1000)
    yield hotspot_row("the same work", target, statistics.median(summary_s))
    yield from grid_rows(setup, "compile", workload)
    yield from timeline_rows(setup, "compile", workload)
    yield opening_row(setup, "compile", "alt+2 alt+3 alt+4 alt+5 alt+6 alt+7",
                      "opening each view", workload)


def build(name: str, lines: Sequence[str]) -> str:
    Path(f"{name}.c").write_text("\n".join(lines) + "\n")
    run(["gcc", "-O0", "-g", f"{name}.c", "-o", name])
    return f"./{name}"


def wide_rows(setup: Setup) -> Iterator[Row]:
    """Functions that each run for a few samples, in one file of 2.5 lines for each."""
    turn_ns = int(1.1e9 * setup.n_samples / RATE_HZ / setup.n_functions)
    lines = ["#include <time.h>", "static long now(void) { struct timespec t;",
             "  clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec * 1000000000 + t.tv_nsec; }"]
    for i in range(setup.n_functions):
        lines += [f"void function_{i}(void) {{ for (long end = now() + {turn_ns}; now() < end;)",
                  "  for (volatile int i = 0; i < 10000; i++); }", *[""] * (i % 2)]
    calls = " ".join(f"function_{i}();" for i in range(setup.n_functions))
    Path("calls.h").write_text(calls.replace("; ", ";\n"))
    lines += ["int main(void) {", '#include "calls.h"', "}"]
    n_samples = setup.collect("wide-result", [build("wide", lines)])

    yield from grid_rows(setup, "wide-result", f"generated, {n_samples:,} samples")
    yield opening_row(setup, "wide-result", "alt+8", "opening the source", f"{len(lines):,} lines")


def deep_rows(setup: Setup) -> Iterator[Row]:
    program = build("deep", [
        "void leaf(void) { for (volatile int i = 0; i < 100000000; i++); }",
        "void recurse(int depth) { if (depth) recurse(depth - 1); else leaf(); }",
        f"int main(void) {{ recurse({DEPTH}); }}"])
    setup.collect("deep-result", [program], stack_size=0)
    yield opening_row(setup, "deep-result", "alt+4 alt+2 alt+5",
                      "opening Top-down, Bottom-up and Flame Graph", f"{DEPTH:,} calls deep")


@contextmanager
def desktop(home: str) -> Iterator[None]:
    """A screen and a home of our own. With no window manager, keys go where the pointer is."""
    command = "exec Xvfb -displayfd 1 -nolisten tcp -noreset -screen 0 1280x720x24 2>/dev/null"
    with started(["sh", "-c", command]) as xvfb:
        assert xvfb.stdout
        os.environ.update(DISPLAY=f":{xvfb.stdout.readline().strip()}", HOME=home,
                          GSETTINGS_BACKEND="memory", DBUS_SESSION_BUS_ADDRESS="disabled:",
                          GTK_A11Y="none")
        for name in ("WAYLAND_DISPLAY", "DEBUGINFOD_URLS", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
            os.environ.pop(name, None)
        run(["xdotool", "mousemove", "800", "300"])
        yield


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_calor_option(parser)
    parser.add_argument("--samples", type=int, default=100_000, help="the least in a result")
    parser.add_argument("--functions", type=int, default=20_000, help="in the generated program")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    setup = Setup(arguments.calor, arguments.samples, arguments.functions, arguments.rounds)

    print_titles("Measure", "Workload", "Median", "Target", "Met")
    with tempfile.TemporaryDirectory(prefix="calor-benchmark-") as folder, desktop(folder):
        os.chdir(folder)
        for rows in (compiler_rows, wide_rows, deep_rows):
            for row in rows(setup):
                is_met = {None: "", True: "yes", False: "no"}[row.is_met]
                print_cells(*row[:4], is_met)


if __name__ == "__main__":
    main()
