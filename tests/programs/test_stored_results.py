"""Results that earlier releases stored open whole. The figures are what those releases reported."""

import pytest
from support import SOURCE_DIR, calor, report, rows, stacks, summary, total, under

FORMAT_1 = SOURCE_DIR / "tests" / "results" / "format-1"


def exactly(seconds):
    return pytest.approx(seconds, abs=2e-6)


def test_format_1_keeps_its_figures():
    told = summary(result=FORMAT_1)
    assert told["warnings"] == []
    assert (told["info"]["Sampling Mode"], told["info"]["Runs"]) == ("sw", "2")
    expected = {"Elapsed Time": 5.587940, "CPU Time": 2.188664, "Paused Time": 0.052602,
                "Unsampled Time": 0.002542, "Samples": 1238, "Whole Stacks": 100}
    assert {label: told["metrics"][label] for label in expected} == exactly(expected)
    assert total(rows(result=FORMAT_1), Function="inlined") == exactly(0.298416)
    lines = rows("-group-by", "source-line", result=FORMAT_1)
    assert total(lines, Source_File="split.c", Source_Line=8) == exactly(0.579867)
    assert under(stacks(result=FORMAT_1), "main", "heavy_caller") == exactly(0.446342)


def test_format_1_keeps_its_source_and_code():
    listing = ("-report", "hotspots", "-r", FORMAT_1, "-source-object", "function=two_lines")
    assert "BURN(0.6)" in calor(*listing).stdout
    assert "mulsd" in calor(*listing, "-group-by", "address").stdout


def test_format_1_keeps_a_job_with_its_waits_regions_and_messages():
    job = FORMAT_1.with_name("format-1-job")
    told = summary(result=job)
    expected = {"CPU Time": 0.538563, "Rank Count": 2, "MPI Time": 0.535486, "MPI Call Count": 16,
                "Late Sender": 0.102446, "Wait at Collective": 0.06533, "Wait Time": 2.046524,
                "Wait Count": 20, "Parallel Region Time": 0.197231, "Lock Contention": 0.041988}
    assert {label: told["metrics"][label] for label in expected} == exactly(expected)
    assert told["warnings"] == []
    assert calor("-report", "mpi-messages", "-r", job, "-format", "csv").stdout.split()[1:] == [
        "0,1,3,12", "1,0,3,12"]
    assert "volatile" in calor("-report", "hotspots", "-r", job, "-source-object",
                               "function=work").stdout


def test_what_one_result_did_not_measure_is_missing_beside_the_other():
    job = FORMAT_1.with_name("format-1-job")
    for name, *options in ["callstacks"], ["hotspots", "-source-object", "function=two_lines"]:
        table = report(name, "-r", job, "-column", "Wait,CPU", *options, result=FORMAT_1)["rows"]
        assert {row["Result 1:Wait Time"] for row in table} == {None}
        assert None not in {row["Result 1:CPU Time"] for row in table}

    first, second = report("load-balance", "-r", f"{job}.1", result=job)["rows"]
    assert first["Result 2:Effective Time"] is first["Result 2:MPI Time"] is None
    assert second["Result 2:MPI Time"] == exactly(second["Result 1:MPI Time"])
