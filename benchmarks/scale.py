#!/usr/bin/env python3
"""Measures how large results open and respond: a real recording beside `perf report`, and generated
results of 1 and 10 million samples in the real window.

Prints a Markdown table. It needs a build with its tests, g++, perf, perf_event_open, Xvfb, xdotool,
2 GB for its inputs and an idle machine. --inputs keeps them for the next run. A window that does
not answer within a minute counts as a miss, and the rest of that measure is left out.

  real    g++ -O2 compiles, at least 140,000 samples, recorded by Calor and by perf at 10 kHz with
          8 KiB of stack. The time and peak resident memory of a report, beside `perf report
          --stdio --no-children --no-inline`, and beside that with `-g none`, which does not unwind.
  open    From the start of calor-gui to the first rows of Bottom-up, and its peak memory once the
          timeline is there too, for 1 and 10 million samples.
  grid    From each regrouping or filter of 10 million samples to its painted rows; a search; and
          the slowest regrouping under a filter on a function and on time.
  phases  The same for samples of hpc-performance, whose threads move among CPUs and are in 15
          OpenMP regions, 8 types of task, and frames at 60 Hz.
  frames  Zooming and panning their timeline and flame graph, at three depths.

No program ran for a generated result. tests/analysis/generate-result draws its samples from a
made-up call tree and writes them through the real writer: 256 threads at 1 kHz, 200,000 distinct
stacks up to 57 frames deep, and 10,000 functions with lines and inlined calls. Every thread runs
every stack, and a hundredth of the stacks has a fifth of the samples.
"""

import argparse
import json
import os
import queue
import shutil
import statistics
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness import Command, cost, judge, parse_measures, run
from window import (Row, Setup, Window, collect_compiles, desktop, milliseconds, opened,
                    perf_record, wheel)

N_THREADS = 256
SAMPLES_PER_STACK = 50
STACK_SIZE = 8192
# Rows of these are filtered out, too.
FILTERED = {"Function / Call Stack": "function", "Module / Function / Call Stack": "module",
            "Source Line": "source line", "Thread / Function / Call Stack": "thread",
            "Logical Core / Function / Call Stack": "CPU", "OpenMP Region / Thread": "region",
            "Task Type / Function / Call Stack": "task",
            "Frame Domain / Function / Call Stack": "frame domain"}
SEARCHED, SEARCH = "Function / Thread", "step_123"
# Most of the run, in the timeline below Bottom-up.
SELECT_TIME = ["mousemove", "400", "640", "mousedown", "1", "mousemove", "800", "640", "mousemove",
               "1150", "640", "mouseup", "1"]
TO_MIDDLE = ["mousemove", "800", "300"]


@dataclass(frozen=True)
class Inputs:
    setup: Setup
    folder: Path
    n_generated: int

    def kept(self, name: str, make: Callable[[], object]) -> Path:
        """`make` writes into a folder, which gets its name once it is whole."""
        path, unfinished, here = self.folder / name, self.folder / f"{name}.part", Path.cwd()
        if not path.exists():
            shutil.rmtree(unfinished, ignore_errors=True)
            unfinished.mkdir(parents=True)
            os.chdir(unfinished)
            make()
            os.chdir(here)
            unfinished.rename(path)
        return path

    def recording(self) -> Path:
        return self.kept(f"real-{self.setup.n_samples}", lambda: perf_record(
            collect_compiles(self.setup, STACK_SIZE)[0], STACK_SIZE))

    def generated(self, divisor: int = 1, has_phases: bool = False) -> tuple[str, str]:
        """The result, and what it is. All sizes have the same stacks."""
        generator = self.setup.calor_path.parents[2] / "tests" / "analysis" / "generate-result"
        n_samples, n_stacks = self.n_generated // divisor, self.n_generated // SAMPLES_PER_STACK
        phases = ["phases"] * has_phases
        path = self.kept("-".join([f"generated-{n_samples}-{n_stacks}", *phases]), lambda: run(
            [generator, ".", str(n_samples), str(N_THREADS), str(n_stacks), *phases]))
        return str(path), f"generated, {n_samples:,} samples{' in phases' * has_phases}"


def medians(rounds: Sequence[tuple[float, float]]) -> tuple[float, float]:
    return statistics.median(s for s, _ in rounds), statistics.median(mb for _, mb in rounds)


def report_cost(setup: Setup, report: str, result: str | Path) -> tuple[float, float]:
    command: Command = [setup.calor_path, "-quiet", "-report", report, "-r", result]
    return medians([cost(command) for _ in range(setup.rounds)])


def real_rows(inputs: Inputs) -> Iterator[Row]:
    """perf is spared inlined functions, which Calor does resolve."""
    folder = inputs.recording()
    result = str(folder / "compile")
    summary = json.loads(inputs.setup.calor("-report", "summary", "-r", result, "-format=json"))
    workload = f"g++, {int(summary['metrics']['Samples']):,} samples"
    perf: Command = ["perf", "report", "-q", "-i", folder / "perf.data", "--stdio", "--no-children",
                     "--no-inline"]
    peers = {"with callers": cost(perf), "with no stacks": cost([*perf, "-g", "none"])}
    for report, peer in (("hotspots", "with callers"), ("top-down", "with callers"),
                         ("hotspots", "with no stacks")):
        ours_s, ours_mb = report_cost(inputs.setup, report, result)
        perf_s, perf_mb = peers[peer]
        row = Row(f"Open and report the real recording: {report}, beside `perf report` {peer}",
                  workload, f"{ours_s:.2f} s and {ours_mb:.0f} MB against {perf_s:.1f} s and "
                  f"{perf_mb:.0f} MB: {perf_s / ours_s:.0f} times faster, in "
                  f"1/{perf_mb / ours_mb:.0f}")
        yield row if peer != "with callers" else row._replace(
            target="20 times, 1/10", is_met=perf_s >= 20 * ours_s and perf_mb >= 10 * ours_mb)


def opening_cost(setup: Setup, result: str) -> tuple[float, float]:
    """The memory is the peak once the timeline below the grid is there too."""
    rounds = []
    for _ in range(setup.rounds):
        with opened(setup, result, "bottom-up") as window:
            seconds = window.wait("grid-shown").time_s - window.start_s
            if all(event.name != "timeline-shown" for event in window.seen):
                window.wait("timeline-shown")
            rounds.append((seconds, window.peak_megabytes()))
    return medians(rounds)


def open_rows(inputs: Inputs) -> Iterator[Row]:
    (large, workload), (small, _) = inputs.generated(), inputs.generated(10)
    costs = {"the window": [opening_cost(inputs.setup, each) for each in (small, large)],
             "hotspots report": [report_cost(inputs.setup, "hotspots", each)
                                 for each in (small, large)]}
    seconds, megabytes = costs["the window"][1]
    yield Row("Open to the first grid", workload, f"{seconds:.2f} s, {megabytes:.0f} MB",
              "1 s, 500 MB", seconds <= 1 and megabytes <= 500)
    for name, ((few_s, few_mb), (many_s, many_mb)) in costs.items():
        yield Row(f"From a tenth of the samples to all: {name}", workload,
                  f"{few_s:.2f} to {many_s:.2f} s, {many_s / few_s:.1f} times; {few_mb:.0f} to "
                  f"{many_mb:.0f} MB, {many_mb / few_mb:.1f} times", "11 times",
                  many_s <= 11 * few_s and many_mb <= 11 * few_mb)


def time_filter(window: Window, key: str) -> float:
    """Then it waits for the timeline, which would otherwise slow the next measure."""
    first = len(window.seen)
    seconds = window.time_key(key)
    if all(event.name != "timeline-shown" for event in window.seen[first:]):
        window.wait("timeline-shown")
        window.settle()
    return seconds


def time_out_and_in(window: Window, rounds: int) -> list[float]:
    times = [time_filter(window, key) for key in ("ctrl+u", "ctrl+shift+x") * rounds]
    return times[::2]


def regroupings(window: Window, first: str) -> Iterator[tuple[str, float]]:
    """Goes through all that are offered, and ends at the first again."""
    levels = ""
    while levels != first:
        seconds = window.time_key("ctrl+g")
        levels = [event.value for event in window.seen if event.name == "grid-asked"][-1]
        yield levels, seconds


def time_search(window: Window) -> float:
    run(["xdotool", "key", "ctrl+f"])
    seconds = window.time_input("type", "--delay", "0", SEARCH)
    window.time_key("Escape")
    return seconds


def time_selection(window: Window) -> float:
    run(["xdotool", *SELECT_TIME])
    window.settle()
    return window.time_key("i")


def focus_grid(window: Window) -> None:
    run(["xdotool", *TO_MIDDLE, "click", "1"])
    window.settle()


def grid_rows(inputs: Inputs, has_phases: bool = False) -> Iterator[Row]:
    result, workload = inputs.generated(has_phases=has_phases)
    rounds = inputs.setup.rounds
    with opened(inputs.setup, result, "bottom-up") as window:
        first = window.wait("grid-asked").value
        window.wait("grid-shown")
        window.settle()
        for levels, seconds in regroupings(window, first):
            yield milliseconds(f"Regroup by {levels}", workload, [seconds], 100)
            if levels in FILTERED:
                yield milliseconds(f"Refilter by {FILTERED[levels]}", workload,
                                   time_out_and_in(window, rounds), 100)
            if levels == SEARCHED:
                yield milliseconds(f"Search {levels} for a function", workload,
                                   [time_search(window)], 100)
        times = []
        for _ in range(rounds):
            times.append(time_selection(window))
            window.time_key("ctrl+shift+x")
        yield milliseconds("Refilter by time", workload, times, 100)

        time_selection(window)
        focus_grid(window)
        yield milliseconds("Refilter by function, within a time", workload,
                           [time_filter(window, "ctrl+u")], 100)
        levels, seconds = max(regroupings(window, first), key=lambda timed: timed[1])
        yield milliseconds(f"The slowest regrouping under both: {levels}", workload, [seconds], 100)
        time_filter(window, "ctrl+shift+x")
        yield milliseconds("Regroup as Top-down", workload, [window.time_key("alt+4")], 100)


def phase_rows(inputs: Inputs) -> Iterator[Row]:
    return grid_rows(inputs, has_phases=True)


def rate_row(inputs: Inputs, view: str, zoom_key: Sequence[str]) -> Row:
    """Zooms in and out, and pans, at each of three depths."""
    def zoom(*buttons: int) -> list[str]:
        return [*(word for key in zoom_key for word in ("keydown", key)), *wheel(*buttons),
                *(word for key in zoom_key for word in ("keyup", key))]

    result, workload = inputs.generated()
    rates = []
    with opened(inputs.setup, result, view) as window:
        window.wait(f"{view.split('-')[0]}-shown")
        window.settle()
        for _ in range(3):
            rates.append(window.frame_rate(*zoom(*(4, 5) * 4)))
            window.frame_rate(*zoom(4))
            rates.append(window.frame_rate(*wheel(7, 6) * 4))
    return Row(f"Zoom and pan the {view.replace('-', ' ')}, up to 130,000 times", workload,
               f"{min(rates):.0f} to {max(rates):.0f} frames/s", "30", min(rates) >= 30)


def frame_rows(inputs: Inputs) -> Iterator[Row]:
    yield rate_row(inputs, "timeline", [])
    yield rate_row(inputs, "flame-graph", ["ctrl"])


MEASURES: dict[str, Callable[[Inputs], Iterator[Row]]] = {
    "real": real_rows, "open": open_rows, "grid": grid_rows, "phases": phase_rows,
    "frames": frame_rows}


def measured(name: str, inputs: Inputs) -> Iterator[Row]:
    """A window that does not answer is closed, as it would slow the steps that follow."""
    try:
        yield from MEASURES[name](inputs)
    except queue.Empty:
        yield Row(f"The next step of `{name}`; the rest of it was left out", "generated",
                  "the window did not answer in time", "an answer", False)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inputs", type=lambda path: Path(path).resolve(), metavar="DIR",
                        help="keeps the recordings and generated results for the next run")
    parser.add_argument("--samples", type=int, default=140_000, help="the least in the real one")
    parser.add_argument("--generated", type=int, default=10_000_000, help="samples in the larger")
    arguments = parse_measures(parser, MEASURES, 3, has_samplers=False)
    setup = Setup(arguments.calor, arguments.samples, 0, arguments.rounds)

    def rows() -> Iterator[tuple[Sequence[str], bool | None]]:
        inputs = Inputs(setup, arguments.inputs or Path.cwd(), arguments.generated)
        with desktop(os.getcwd()):
            for name in arguments.measures:
                yield from ((row[:4], row.is_met) for row in measured(name, inputs))

    return judge(["Measure", "Workload", "Median", "Target"], rows())


if __name__ == "__main__":
    sys.exit(main())
