"""What the benchmarks share: running and building programs, and printing Markdown tables."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

SOURCE_DIR = Path(__file__).resolve().parent.parent
WORKLOADS = SOURCE_DIR / "tests" / "workloads"

Command = Sequence[str | Path]
Truth = dict[str, float]


def run(command: Command) -> str:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True,
                          errors="replace", check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


def cost(command: Command) -> tuple[float, float]:
    """The seconds that it takes, and its peak resident megabytes."""
    start = time.perf_counter()
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(map(str, command))} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def measure(command: Command) -> Truth:
    """What a workload measured of itself, by key."""
    truth: Truth = {}
    for key, value in re.findall(r"^truth (\S+) (\S+)$", run(command), re.MULTILINE):
        truth[key] = truth.get(key, 0) + float(value)
    return truth


def collect_words(calor: Path, analysis: str, result: str, sampler: str) -> Command:
    """The words that go before a target. An earlier result of that name is removed."""
    shutil.rmtree(result, ignore_errors=True)
    return [calor, "-collect", analysis, "-r", result, "-quiet", "-no-summary",
            f"-knob=sampling-mode={sampler}", "--"]


def read_report(calor: Path, name: str, result: str, *options: str) -> Any:
    return json.loads(run([calor, "-report", name, "-r", result, "-format=json", *options]))


@cache
def build(source: Path) -> Command:
    run(["gcc", "-O2", "-g", source, "-o", source.stem, "-lm"])
    return [f"./{source.stem}"]


def built_program(path: str) -> Path:
    if not Path(path).is_file():
        raise argparse.ArgumentTypeError(f"there is no {path}; run build-aux/run, or name another")
    return Path(path).resolve()


def add_calor_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--calor", type=built_program,
                        default=str(SOURCE_DIR / "_build/src/cli/calor"))


def print_cells(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_titles(*titles: str) -> None:
    print()
    print_cells(*titles)
    print_cells(*["---"] * len(titles))


@dataclass(frozen=True)
class Options:
    calor: Path
    samplers: Sequence[str]
    rounds: int


def parse_measures(parser: argparse.ArgumentParser, measures: Collection[str],
                   n_rounds: int, has_samplers: bool = True) -> argparse.Namespace:
    """With the options that the benchmarks of tracing share."""
    parser.add_argument("measures", nargs="*", metavar="MEASURE",
                        help=f"any of {', '.join(measures)} (default: all)")
    add_calor_option(parser)
    parser.set_defaults(sampler=None)
    if has_samplers:
        parser.add_argument("--sampler", choices=["sw", "hw"], help="default: both")
    parser.add_argument("--rounds", type=int, default=n_rounds, help=f"default: {n_rounds}")
    arguments = parser.parse_args()
    for name in set(arguments.measures) - set(measures):
        parser.error(f"there is no measure {name}; use {', '.join(measures)}")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    arguments.measures = arguments.measures or list(measures)
    arguments.samplers = [arguments.sampler] if arguments.sampler else ["sw", "hw"]
    return arguments


def judge(titles: Sequence[str], rows: Iterable[tuple[Sequence[str], bool | None]]) -> int:
    """Takes the rows in an empty directory, and prints each with whether it met its target."""
    verdicts = {True: "yes", False: "**no**", None: ""}
    n_missed = 0

    os.environ.pop("DEBUGINFOD_URLS", None)
    print_titles(*titles, "Met")
    with tempfile.TemporaryDirectory(prefix="calor-benchmark-") as directory:
        os.chdir(directory)
        for cells, is_met in rows:
            print_cells(*cells, verdicts[is_met])
            n_missed += is_met is False
    return 1 if n_missed else 0
