"""Reports on two or more results."""

import csv
import io
import os
import shutil
from pathlib import Path

import pytest
from support import build, calor, close, collect, report, rows, total

SOURCE = """#include "truth.h"
#include <stdlib.h>

#ifndef PLACEMENT
#define PLACEMENT NOINLINE
#endif

static PLACEMENT void steady(void)
{
  BURN(0.3); /* the steady line */
}

NOINLINE void tuned(double seconds)
{
  BURN(seconds);
}

NOINLINE void extra(double seconds)
{
  BURN(seconds);
}

int main(int argc, char **argv)
{
  MEASURED("steady", steady());
  MEASURED("tuned", tuned(atof(argv[1])));
  if (argc > 2)
    MEASURED("extra", extra(atof(argv[2])));
  return 0;
}
"""
EDITED = "\n\n\n" + SOURCE.replace("  BURN(seconds);", "  /* added */\n  BURN(1 * seconds);", 1)


def profile(source, folder, program, *arguments, flags=(), result, options=()):
    """Builds in a folder of its own, which is gone afterwards."""
    home = Path.cwd()
    Path(folder).mkdir()
    os.chdir(folder)
    Path("app.c").write_text(source)
    truth = collect(build("app.c", *flags, output=program), *arguments, result=home / result,
                    options=options)
    os.chdir(home)
    shutil.rmtree(folder)
    return truth


@pytest.fixture(scope="module")
def collected(tmp_path_factory):
    """The second build is edited, renamed, moved, laid out anew, and inlines `steady`."""
    folder = tmp_path_factory.mktemp("pair")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        first = profile(SOURCE, "old", "app", 0.2, result="before")
        second = profile(EDITED, "new", "app-v2", 0.6, 0.3, result="after", flags=[
            "-falign-functions=256", "-DPLACEMENT=inline __attribute__((always_inline))"])
    return folder, first, second


@pytest.fixture
def truths(collected):
    """Puts the results at ./before and ./after."""
    shutil.copytree(collected[0], ".", dirs_exist_ok=True, copy_function=shutil.copy)
    return collected[1:]


def compared(name, *options, results=("before", "after")):
    return report(name, *(f"-r={other}" for other in results[1:]), *options, result=results[0])


def verdicts(table, key="Function"):
    return {row[key]: row["Verdict"] for row in table["rows"] if row["Verdict"] != "same"}


def test_only_the_change_is_flagged(truths):
    table = compared("hotspots")
    assert table["columns"][:5] == ["Function", "Module", "Result 1:CPU Time", "Result 2:CPU Time",
                                    "Difference:CPU Time"]
    assert verdicts(table) == {"tuned": "slower", "extra": "new"}
    assert "Result 2:CPU Time:Spin Time" in table["columns"]
    assert "Spin" not in calor("-R", "hotspots", "-r", "before", "-r", "after").stdout
    assert total(table["rows"], "Difference:CPU Time", Function="tuned") == \
        close(truths[0]["tuned"] - truths[1]["tuned"])
    steady, = (row for row in table["rows"] if row["Function"] == "steady")
    for number, truth in enumerate(truths, 1):
        assert steady[f"Result {number}:CPU Time"] == close(truth["steady"])
    assert verdicts(compared("hotspots", results=("after", "before"))) == \
        {"tuned": "faster", "extra": "gone"}


def test_inserted_lines_shift_nothing(truths):
    lines = compared("hotspots", "-group-by", "source-line", "-filter", "function=steady")["rows"]
    assert lines[0]["Result 1:CPU Time"] == close(truths[0]["steady"])
    assert lines[0]["Result 2:CPU Time"] == close(truths[1]["steady"])


def test_sources_are_aligned(truths):
    steady, = (row for row in compared("hotspots", "-source-object", "function=steady")["rows"]
               if "the steady line" in row["Source"])
    assert (steady["Result 1:Source Line"], steady["Result 2:Source Line"]) == (10, 13)
    assert steady["Verdict"] == "same"

    tuned = compared("hotspots", "-source-object", "function=tuned")["rows"]
    assert sorted((row["Edit"], row["Source"].strip()) for row in tuned if row["Edit"]) == \
        [("+", "/* added */"), ("+", "BURN(1 * seconds);"), ("-", "BURN(seconds);")]
    code = compared("hotspots", "-source-object", "function=tuned", "-group-by", "address")["rows"]
    for number, truth in enumerate(truths, 1):
        assert total(tuned, f"Result {number}:CPU Time") == close(truth["tuned"])
        assert total(code, f"Result {number}:CPU Time") == close(truth["tuned"])


@pytest.mark.parametrize("grouping", ["module", "process", "thread", "cpuid", "source-file",
                                      "source-line", "address", "thread,function"])
def test_every_grouping_keeps_both_totals(truths, grouping):
    table = compared("hotspots", "-group-by", grouping)["rows"]
    for number, truth in enumerate(truths, 1):
        assert total(table, f"Result {number}:CPU Time") == close(sum(truth.values()))


@pytest.mark.parametrize("results", [("before", "after"), ("before", "after", "before")])
@pytest.mark.parametrize("name", ["summary", "hotspots", "top-down", "callstacks", "folded"])
def test_every_report_and_format(truths, name, results):
    arguments = ["-report", name, *(f"-r={result}" for result in results)]
    assert "tuned" in str(compared(name, results=results))
    assert "tuned" in calor(*arguments).stdout
    header, *body = csv.reader(io.StringIO(calor(*arguments, "-format", "csv").stdout))
    assert all(any(column.startswith(f"Result {number + 1}:") for column in header)
               for number in range(len(results)))
    assert {len(row) for row in body if row} == {len(header)}


def test_summary_and_tree_name_the_change(truths):
    found = compared("summary")
    assert "tuned" in found["finding"]
    assert [row["Function"] for row in found["tables"]["What Changed Most"]] == ["tuned", "extra"]
    assert found["metrics"]["Difference:CPU Time"] == \
        close(sum(truths[0].values()) - sum(truths[1].values()))
    changed = verdicts(compared("top-down"), "Function Stack")
    assert changed["tuned"] == changed["main"] == "slower" and "steady" not in changed


def test_regression_gate(truths):
    def gate(limit, *options, results=("before", "after"), status):
        return calor("-R", "hotspots", "-r", results[0], "-r", results[1], "-fail-on-regression",
                     limit, *options, status=status)

    failed = gate("CPU Time=10", "-quiet", status=8)
    assert "tuned" in failed.stdout and "CPU Time" in failed.stderr
    gate("CPU Time=500", status=0)
    gate("CPU Time=10", results=("after", "before"), status=0)
    gate("10", "-filter", "function=tuned", status=8)
    gate("10", "-filter", "function=steady", status=0)
    assert "'tuned'" in gate("10", "-filter", "function=tunde", status=2).stderr


def test_repeated_runs_give_means_and_their_own_noise():
    repeat = ["-repeat", 3]
    source = SOURCE.replace("BURN(0.3)", "BURN(0.1)")
    first = profile(source, "old", "app", 0.1, result="before", options=repeat)
    profile(source, "new", "app", 0.2, result="after", options=repeat)
    table = compared("hotspots")
    assert total(table["rows"], "Result 1:CPU Time", Function="tuned") == close(first["tuned"] / 3)
    assert verdicts(table) == {"tuned": "slower"}


def test_empty_or_damaged_side_is_named(truths):
    collect("true", result="idle", options=["-start-paused"])
    assert "idle" in str(compared("hotspots", results=("before", "idle"))["warnings"])
    calor("-R", "hotspots", "-r", "before", "-r", "idle", "-fail-on-regression", 5, status=2)

    Path("after/manifest.json").write_text("{")
    assert "after" in calor("-R", "hotspots", "-r", "before", "-r", "after", status=2).stderr


def test_thread_counts_give_a_scaling_study():
    Path("team.c").write_text("""#include "truth.h"
#include <omp.h>
NOINLINE void serial(void) { BURN(0.1); }
NOINLINE void shared(void) { BURN(0.4 / omp_get_num_threads()); }
int main(void) { serial(); _Pragma("omp parallel") shared(); }
""")
    program = build("team.c", "-fopenmp")
    for count in "124":
        collect(program, result=count,
                env={**os.environ, "OMP_NUM_THREADS": count, "OMP_WAIT_POLICY": "passive"})
    points = compared("summary", results="124")["tables"]["Scaling"]
    assert [point["Threads"] for point in points] == [1, 2, 4]
    for point in points:
        speedup = points[0]["Elapsed Time"] / point["Elapsed Time"]
        assert point["Speedup"] == pytest.approx(speedup, rel=1e-3)
        assert point["Efficiency"] == pytest.approx(100 * speedup / point["Threads"], rel=1e-3)
    assert any("Efficiency" in name for name in compared("hotspots", results="124")["columns"])


def test_moved_code_keeps_its_instructions():
    collect(build("burn.c"), 0.2, result="before")
    collect(build("burn.c", "-no-pie"), 0.2, result="after")
    hottest = rows("-r", "after", "-group-by", "basic-block", result="before")[0]
    assert hottest["Result 1:CPU Time"] > 0 and hottest["Result 2:CPU Time"] > 0


def test_other_programs_are_other_processes():
    for name in ("alpha", "beta"):
        collect("sh", "-c", f"{build('burn.c', output=name)} 0.05; true", result=f"of-{name}")
    table = rows("-r", "of-beta", "-group-by", "process", result="of-alpha")
    assert {"alpha", "beta"} <= {row["Process"] for row in table}
