#!/usr/bin/env python3
"""Holds the check for threading errors against plain Helgrind, for accuracy and for time.

Prints Markdown tables. It needs valgrind, GCC and clang with their OpenMP runtimes, and gfortran.
`accuracy` takes a few minutes on any machine; `time` takes one, and needs an idle machine.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
import xml.etree.ElementTree as ElementTree
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness import SOURCE_DIR, WORKLOADS, Command, judge, parse_measures, read_report, run

CORPUS = WORKLOADS / "threading"
COMPILERS = {"GCC": {".c": "gcc", ".cpp": "g++", ".F90": "gfortran"},
             "clang": {".c": "clang", ".cpp": "clang++"}}
MIN_FOUND_SHARE = 0.9
MAX_TIME_RATIO = 1.2

Row = tuple[Sequence[str], bool | None]
# For each report, the lines of the program's file that it names.
Reports = list[set[int]]


def build(compiler: str, source: Path, *flags: str) -> Command:
    openmp = ["-fopenmp"] if re.search(r"\bomp\b", source.read_text()) else []
    standard = ["-std=c++17"] if source.suffix == ".cpp" else []
    run([compiler, "-O2", "-g", "-pthread", *openmp, *standard, *flags, source, "-o", "program"])
    return ["./program"]


def check(command: Command) -> None:
    """Problems are no failure here."""
    subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)


def under_calor(calor: Path, target: Command) -> Command:
    shutil.rmtree("r", ignore_errors=True)
    return [calor, "-collect", "ti2", "-r", "r", "-quiet", "-no-summary", "--", *target]


def under_helgrind(target: Command) -> Command:
    return ["valgrind", "--tool=helgrind", "--xml=yes", "--xml-file=plain.xml", *target]


def ask_calor(calor: Path, target: Command, source: Path) -> Reports:
    check(under_calor(calor, target))
    state = read_report(calor, "summary", "r")
    if state["info"]["Check State"].lower() != "finished":
        sys.exit(f"the check of {source.name} did not finish: {state['warnings']}")
    reports: dict[str, set[int]] = {}
    for row in read_report(calor, "problems", "r")["rows"]:
        lines = reports.setdefault(row["ID"], set())
        if row["Problem"] == "Data race" and row["Source File"] == source.name:
            lines.add(row["Source Line"])
    return list(reports.values())


def ask_helgrind(target: Command, source: Path) -> Reports:
    check(under_helgrind(target))

    def line_of(stack: ElementTree.Element) -> int:
        return next((int(frame.findtext("line", "0")) for frame in stack
                     if frame.findtext("file", "").endswith(source.name)), 0)

    return [{line_of(stack) for stack in error.findall("stack")[:2]
             if error.findtext("kind") == "Race"}
            for error in ElementTree.parse("plain.xml").findall("error")]


def grade(reports: Reports, source: Path, is_racy: bool) -> str:
    marked = {number for number, line in enumerate(source.read_text().splitlines(), 1)
              if line.endswith(("/* race */", "! race"))}
    if is_racy:
        return "found" if any(lines & marked for lines in reports) else "**missed**"
    return f"**{len(reports)} false**" if reports else "clean"


def grade_twins(calor: Path, source: Path, compiler: str, column: str) -> list[str]:
    """The racy program and the correct one."""
    flags = {"Helgrind": ["-gdwarf-4"], "sanitizer": ["-fsanitize=thread"]}.get(column, [])
    grades = []
    for is_racy in (True, False):
        target = build(compiler, source, f"-DRACY={is_racy:d}", *flags)
        reports = (ask_helgrind(target, source) if column == "Helgrind"
                   else ask_calor(calor, target, source))
        grades.append(grade(reports, source, is_racy))
    return grades


def accuracy(calor: Path, pattern: str, kinds: Sequence[str]) -> int:
    columns = [(family, kind) for family in COMPILERS for kind in kinds]
    tallies = {column: Counter[str]() for column in columns}

    def grade_cell(source: Path, family: str, kind: str) -> str:
        compiler = COMPILERS[family].get(source.suffix)
        if not compiler or (kind == "Calor" and source.name.startswith("atomic_")):
            return ""
        grades = grade_twins(calor, source, compiler, kind)
        tallies[family, kind].update([*grades, "pairs"])
        return ", ".join(grades)

    def rows() -> Iterator[Row]:
        for source in sorted(set(CORPUS.glob(pattern)) - set(CORPUS.glob("*.h"))):
            yield [f"`{source.name}`", *(grade_cell(source, *column) for column in columns)], None
        for title, key, share in (("Races found", "found", MIN_FOUND_SHARE),
                                  ("Correct and clean", "clean", 1)):
            yield ([title, *(f"{tally[key]} of {tally['pairs']}" for tally in tallies.values())],
                   all(tally[key] >= share * tally["pairs"]
                       for (_, kind), tally in tallies.items() if kind != "Helgrind"))

    return judge(["Program", *(f"{family}, {kind}" for family, kind in columns)], rows())


def elapsed(command: Command) -> float:
    start = time.monotonic()
    check(command)
    return time.monotonic() - start


def timing(calor: Path, n_rounds: int) -> int:
    def rows() -> Iterator[Row]:
        program = build("gcc", WORKLOADS / "check_rates.c")
        for scene in ("stencil", "mutex", "critical", "tasks"):
            target = [*program, scene]
            pairs = [(elapsed(under_helgrind(target)), elapsed(under_calor(calor, target)))
                     for _ in range(n_rounds)]
            plain, own = (statistics.median(times) for times in zip(*pairs))
            yield ([scene, f"{plain:.2f} s", f"{own:.2f} s", f"{own / plain:.2f}"],
                   own <= MAX_TIME_RATIO * plain)

    return judge(["Program", "Helgrind", "Calor", "Ratio"], rows())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", default="*.[cFh]*", metavar="GLOB",
                        help=f"of {CORPUS.relative_to(SOURCE_DIR)} (default: all)")
    parser.add_argument("--column", action="append", choices=["Calor", "sanitizer", "Helgrind"],
                        help="repeatable (default: all)")
    arguments = parse_measures(parser, ["accuracy", "time"], 3)
    if arguments.sampler:
        parser.error("a check uses no sampler; leave out --sampler")

    # Calor has threads sleep too. Plain Helgrind would spend most of its time on their spinning.
    os.environ.update(OMP_NUM_THREADS="4", OMP_WAIT_POLICY="passive")
    status = 0
    if "accuracy" in arguments.measures:
        status |= accuracy(arguments.calor, arguments.programs,
                           arguments.column or ["Calor", "sanitizer", "Helgrind"])
    if "time" in arguments.measures:
        status |= timing(arguments.calor, arguments.rounds)
    return status


if __name__ == "__main__":
    sys.exit(main())
