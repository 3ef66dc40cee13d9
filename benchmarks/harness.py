"""What the benchmarks share: running and building programs, and printing Markdown tables."""

import argparse
import re
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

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


def measure(command: Command) -> Truth:
    """What a workload measured of itself, by key."""
    truth: Truth = {}
    for key, value in re.findall(r"^truth (\S+) (\S+)$", run(command), re.MULTILINE):
        truth[key] = truth.get(key, 0) + float(value)
    return truth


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
