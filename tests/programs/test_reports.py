"""Every report of one result, in every format."""

import csv
import fcntl
import io
import os
import pty
import re
import shutil
import struct
import subprocess
import termios
from pathlib import Path

import pytest
from support import CALOR, build, calor, close, collect, line_of, report, rows, summary, total

REPORTS = ("summary", "hotspots", "top-down", "callstacks", "folded")
HOTSPOTS_COLUMNS = ["Function", "CPU Time", "CPU Time:Effective Time", "CPU Time:Spin Time",
                    "CPU Time:Overhead Time", "Module", "Function (Full)", "Source File",
                    "Start Address"]


@pytest.fixture(scope="module")
def collected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("split")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        truth = collect(build("split.c"))
        for name in ("split", "split.c", "truth.h"):
            os.remove(name)
    return folder / "r", truth


@pytest.fixture
def truth(collected):
    """Puts the result of split.c, whose binary and sources are gone, at ./r."""
    shutil.copytree(collected[0], "r")
    return collected[1]


def text(name, *options, **keywords):
    return calor("-report", name, "-r", "r", *options, **keywords).stdout


def table(name, *options, delimiter=","):
    output = text(name, "-format", "csv", *options)
    return list(csv.reader(io.StringIO(output), delimiter=delimiter))


def on_terminal(width, *arguments):
    master, slave = pty.openpty()
    fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 24, width, 0, 0))
    with subprocess.Popen([CALOR, *arguments], stdout=slave), open(master, "rb") as screen:
        os.close(slave)
        shown = b""
        while True:
            try:
                shown += screen.read1()
            except OSError:
                return shown.decode().splitlines()


def test_formats_agree(truth):
    functions = rows()
    header, *body = table("hotspots")
    assert header == report("hotspots")["columns"] == HOTSPOTS_COLUMNS
    assert [(row[0], float(row[1])) for row in body] == \
        [(row["Function"], row["CPU Time"]) for row in functions]
    assert functions[0]["CPU Time"] == close(truth["first_line"] + truth["second_line"])
    assert re.match(r"two_lines +0\.\d{3}s ", text("hotspots").splitlines()[2])
    assert table("hotspots", "-csv-delimiter", "tab", delimiter="\t") == [header, *body]


def test_reports_add_up_to_the_same_time(truth):
    whole = pytest.approx(summary()["metrics"]["CPU Time"], abs=1e-4)
    frames = report("callstacks")["rows"]
    assert total(rows()) == whole
    assert total(report("top-down")["rows"], "CPU Time:Self") == whole
    assert total(frames, Depth=0) == whole and total(frames, Depth=1) == whole
    assert total(report("folded")["rows"]) == whole
    assert sum(int(line.split()[-1]) for line in text("folded").splitlines()) / 1e6 == whole


@pytest.mark.parametrize("grouping, columns", [
    ("source-function", ["Function"]), ("module", ["Module"]), ("process", ["Process"]),
    ("process-id", ["PID"]), ("thread", ["Thread"]), ("thread-id", ["TID"]),
    ("cpuid", ["Logical Core"]), ("package", ["Package"]), ("source-file", ["Source File"]),
    ("source-line", ["Source File", "Source Line"]), ("address", ["Code Location"]),
    ("basic-block", ["Basic Block"]), ("thread,function", ["Thread", "Function"]),
])
def test_grouping(truth, grouping, columns):
    for name in ("hotspots", "callstacks"):
        found = report(name, "-group-by", grouping)
        assert found["columns"][:len(columns)] == columns
        assert total([row for row in found["rows"] if not row.get("Depth")]) == close(truth["cpu"])


def test_columns_order_and_limit(truth):
    assert table("hotspots", "-column", "cpu time:self,MODULE")[0] == \
        ["Function", "CPU Time", "Module"]
    assert table("hotspots", "-column", "Samples")[0] == ["Function", "Samples"]
    assert "Start Address" in text("hotspots", "-column", "?").splitlines()
    assert "'Module'" in report("hotspots", "-column", "CPU,Modlue")["warnings"][0]
    assert "'Module'" in calor("-R", "hotspots", "-r", "r", "-column", "Modlue", status=1).stderr

    times = [row["CPU Time"] for row in rows()]
    assert times == sorted(times, reverse=True)
    assert [row["CPU Time"] for row in rows("-sort-asc", "cpu time", "-limit", 2)] == \
        sorted(times)[:2]
    own = [row["Function"] for row in rows("-sort-desc", "Function", "-filter", "module=split")]
    assert own == sorted(own, reverse=True)
    assert len(summary("-limit", 2)["tables"]["Top Hotspots"]) == 2


def test_filters(truth):
    def names(*filters):
        return {row["Function"] for row in rows(*(f"-filter={one}" for one in filters))}

    assert names("function=tunable", "Function=inlined") == {"tunable", "inlined"}
    assert names("function!=tunable") == names() - {"tunable"}
    assert names("function=tunable", "module!=split") == set()
    assert total(rows("-filter", "Function Stack=light_caller")) == close(truth["light_caller"])
    assert "tunable" in text("hotspots", "-filter", "function=?").splitlines()

    assert "KEY=VALUE" in report("hotspots", "-filter", "tunable")["warnings"][0]
    missed = report("hotspots", "-filter", "function=tuneable")
    assert missed["rows"] == [] and "did you mean 'tunable'?" in missed["warnings"][0]
    assert "'tunable'" in calor("-R", "hotspots", "-r", "r", "-filter", "function=tuneable").stderr

    early, late = rows("-time-filter", ":0.5"), rows("-time-filter", "0.5:")
    assert early[0]["Function"] == "two_lines" and not total(early, Function="tunable")
    assert total(early) + total(late) == pytest.approx(total(rows()), abs=1e-4)


def test_top_down(truth):
    tree = report("top-down")["rows"]
    assert (tree[0]["Function Stack"], tree[0]["CPU Time:Total"]) == ("Total", 100)
    assert [row[0] for row in table("top-down")[1:]] == \
        [" " * row["Depth"] + row["Function Stack"] for row in tree]
    names = [row["Function Stack"] for row in tree]
    assert tree[names.index("heavy_caller") + 1]["CPU Time:Self"] == close(truth["heavy_caller"])


def test_callstacks(truth):
    header, leaf, *body = table("callstacks", "-filter", "function=shared_leaf")
    assert header[:4] == ["Function", "Function Stack", "CPU Time", "Module"]
    assert leaf[0] == "shared_leaf"
    for first, caller in ((body[0], "heavy_caller"), (body[body.index([]) + 1], "light_caller")):
        assert first[1] == caller and float(first[2]) == close(truth[caller])
        assert first[-1] == f"split.c:{line_of('split.c', chr(34) + caller)}"


def test_source_and_assembly(truth):
    function = ("-source-object", "function=two_lines")
    lines = rows(*function)
    hot = line_of("split.c", "first_line")
    numbers = [row["Source Line"] for row in lines]
    assert numbers == list(range(numbers[0], numbers[-1] + 1)) and len(numbers) < 8
    assert total(lines, Source_Line=hot) == close(truth["first_line"])
    assert "BURN(0.6)" in rows(*function, "-sort-desc", "CPU Time", "-limit", 1)[0]["Source"]

    for grouping, key in (("address", "Code Location"), ("basic-block", "Basic Block")):
        code = report("hotspots", *function, "-group-by", grouping)
        assert code["columns"][0] == key
        assert any("mulsd" in row["Assembly"] for row in code["rows"])
        assert total(code["rows"], Source_Line=hot) == close(truth["first_line"])

    heads = [row for row in code["rows"] if row["Block Time"] is not None]
    assert len(heads) == len({row["Basic Block"] for row in code["rows"]})
    for head in heads:
        in_block = total(code["rows"], Basic_Block=head["Basic Block"])
        assert head["Block Time"] == pytest.approx(in_block, abs=1e-4)
    ranked = rows(*function, "-group-by", "basic-block", "-sort-desc", "Block Time", "-limit", 1)
    assert ranked[0]["Block Time"] == max(head["Block Time"] for head in heads) > 0

    wrong = calor("-R", "hotspots", "-r", "r", "-source-object", "function=two_line", status=1)
    assert "did you mean 'two_lines'?" in wrong.stderr


def test_source_of_two_functions_with_one_name():
    for name in ("one", "two"):
        Path(f"{name}.c").write_text(
            f'#include "truth.h"\nstatic NOINLINE void work(void)\n{{\n  BURN(0.05); /* {name} */\n'
            f"}}\nvoid {name}(void) {{ work(); }}\n")
    Path("main.c").write_text("void one(void), two(void);\nint main(void) { one(); two(); }\n")
    collect(build("main.c", "one.c", "two.c"))
    found = report("hotspots", "-source-object", "function=work")
    assert {row["Source File"] for row in found["rows"] if row["CPU Time"]} == {"one.c", "two.c"}
    assert any("2 functions" in warning for warning in found["warnings"])


def test_reports_of_callers_say_when_there_are_no_stacks():
    collect("true", options=["-knob", "enable-stack-collection=false"])
    for name in ("top-down", "callstacks", "folded", "hotspots"):
        said = calor("-R", name, "-r", "r").stderr
        assert ("no call stacks" in said) == (name != "hotspots")


def test_source_that_the_result_lacks():
    collect(build("burn.c"), 0.1, options=["-no-embed-sources"])
    os.mkdir("elsewhere")
    os.rename("burn.c", "elsewhere/burn.c")
    function = ("-source-object", "function=burn")
    without = report("hotspots", *function)
    assert without["warnings"] and total(without["rows"], Source=None) > 0.05
    assert "BURN(seconds)" in text("hotspots", *function, "-source-search-dir", "elsewhere")


def test_program_without_debug_information():
    collect(build("burn.c", "-g0"), 0.1)
    assert rows()[0]["Function"] == "burn"
    assert re.search(r"-g\b", text("summary"))
    assert report("hotspots", "-source-object", "function=burn")["warnings"]


def test_program_with_a_part_that_has_no_debug_information():
    Path("main.c").write_text('#include "truth.h"\nvoid burn(double);\n'
                              "int main(void) { BURN(0.1); burn(0.1); }\n")
    collect(build("main.c", build("burn.c", "-g0", "-c", "-Dmain=unused", output="burn.o")))
    assert "A part of main has no debug information" in " ".join(text("summary").split())


def test_summary(truth):
    found = summary()
    assert {"metrics", "flags", "tables", "info", "warnings"} <= found.keys()
    assert found["metrics"]["CPU Time"] == close(truth["cpu"])

    shown = text("summary")
    assert "two_lines" in shown.splitlines()[0]
    for line in (r"Elapsed Time: \d+\.\d{3}s", r"    CPU Time: \d\.\d{3}s",
                 r"        Effective Time: \d\.\d{3}s", r"    Total Thread Count: 1"):
        assert re.search(f"^{line}$", shown, re.M)

    header, *body = table("summary")
    assert header == ["Hierarchy Level", "Metric Name", "Metric Value"]
    assert {len(row) for row in body} == {3}
    assert body[1] == ["1", "CPU Time", f"{found['metrics']['CPU Time']:.6f}"]
    assert summary("-report-knob", "show-issues=false")["flags"] == []


@pytest.mark.parametrize("width", [80, 120])
def test_text_fits_a_terminal(width):
    collect(build("matrix.cpp", "-O0", compiler="g++"), options=["-duration", 0.3])
    for options in (["summary"], ["hotspots"], ["top-down"], ["callstacks"],
                    ["hotspots", "-source-object", "function=multiply"]):
        lines = on_terminal(width, "-r", "r", "-R", *options)
        assert len(lines) > 3 and max(map(len, lines)) <= width
        assert lines == text(*options, "-report-width", width).splitlines()
    assert "…" not in text("hotspots")


@pytest.mark.parametrize("name", REPORTS)
def test_result_with_no_samples(name):
    collect("true", options=["-start-paused"])
    assert report(name)["warnings"]
    for form in ("text", "csv"):
        assert "warning" in calor("-R", name, "-r", "r", "-format", form).stderr
