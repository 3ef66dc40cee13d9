"""Exports, as their real readers see them."""

import collections
import contextlib
import csv
import json
import os
import pty
import random
import re
import subprocess
import xml.etree.ElementTree as ElementTree
from html.parser import HTMLParser
from pathlib import Path

import pytest
import support
from support import build, calor, close, collect, line_of, rows, run, tool, total
from test_mpi_tracing import scene, trace_job

MARKUP, FORMULA = "</script><b>&x]]>'", "-2+SUM(A1)"
SVG = "{http://www.w3.org/2000/svg}"
TABLES = ["hotspots", "top-down", "callstacks", "folded", "gprof-cc"]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """`r` has waits, `deep` has long stacks and I/O, and `heap` allocations."""
    folder = tmp_path_factory.mktemp("exports")
    with contextlib.chdir(folder):
        program = build("exported.c", f"-I{support.SOURCE_DIR}/include")
        code = Path(program).read_bytes().replace(b"renamed_to_be_tags", MARKUP.encode())
        Path(program).write_bytes(code.replace(b"arithmetic", FORMULA.encode()))
        truth = collect(program, analysis="threading")
        collect(program, 600, analysis="io", result="deep")
        collect(program, analysis="memory-consumption", result="heap")
    return folder, truth


@pytest.fixture
def truth(stored):
    for name in "r", "deep", "heap":
        os.symlink(stored[0] / name, name)
    return stored[1]


def export(report, *options, result="r", **keywords):
    return calor("-report", report, "-r", result, *options, **keywords)


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts, self.attributes = collections.Counter(), [], set()
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags[tag] += 1
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.texts.append(data)


def flame_shares(*options, **keywords):
    root = ElementTree.fromstring(export("flame-graph", *options, **keywords).stdout)
    shares = collections.Counter()
    for frame in root.iterfind(f"{SVG}svg/{SVG}svg"):
        shares[frame.get("data-name")] += float(frame.get("width").removesuffix("%"))
    return shares


def test_flame_graph_has_the_shares_of_the_report(truth):
    table, shares = rows(), flame_shares()
    for name in MARKUP, FORMULA, "folded_in":
        under = total(rows("-filter", f"function-stack={name}"))
        assert shares[name] == close(100 * under / total(table), 0, 0.01)
    assert "folded_in" not in flame_shares("-inline-mode", "off")
    assert flame_shares("-filter", "function-stack=recurse")[MARKUP] == close(100, 0, 0.01)
    assert flame_shares("-metric", "Wait Time")["pthread_mutex_lock"] > 20
    assert "ends after 500" in export("flame-graph", "-metric", "CPU Time", result="deep").stderr
    assert flame_shares("-r", "heap")["Total"] == 100
    assert "is empty" in export("flame-graph", "-time-filter", "900:901").stderr


@pytest.mark.parametrize("report", ["summary", "flame-graph", *TABLES])
def test_pages_need_no_other_file_and_keep_names_as_text(truth, report):
    for more in [[]] if report == "gprof-cc" else [[], ["-r", "heap"]]:
        page = Page(export(report, "-format", "html", *more).stdout)
        assert any(MARKUP in text for text in page.texts)
        assert page.tags["b"] == 0 and not page.attributes & {"src", "href"}


def test_exports_give_the_command_as_a_shell_reads_it():
    collect("sh", "-c", "true; true")
    for report in "hotspots", "flame-graph":
        assert "sh -c 'true; true'" in Page(export(report, "-format", "html").stdout).texts
    about = json.loads(export("trace-events").stdout)["otherData"]
    assert about["description"] == "r: sh -c 'true; true'"


def test_page_has_the_numbers_of_the_report(truth):
    page = Page(export("hotspots", "-format", "html", "-filter", "function=two_lines").stdout)
    assert f"{total(rows(), Function='two_lines'):.3f}s" in page.texts
    assert "function = two_lines" in page.texts and MARKUP not in page.texts


def test_search_and_zoom_in_a_browser(truth):
    support.require("chromium")
    steps = """<script>
      const frame = name => document.querySelector(`[data-name=${name}]`);
      const field = document.querySelector('input');
      field.value = 'RECURSE';
      field.dispatchEvent(new Event('input'));
      frame('two_lines').firstElementChild.dispatchEvent(new Event('click', { bubbles: true }));
      document.body.textContent = JSON.stringify([document.querySelector('output').textContent,
        ...['Total', 'two_lines', 'recurse'].map(name => frame(name).style.display
          || frame(name).getAttribute('width'))]);
    </script></body>"""
    page = Path("page.html").resolve()
    page.write_text(export("flame-graph", "-format", "html").stdout.replace("</body>", steps))
    shown = run("chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                "--disable-background-networking", "--disable-component-update", "--disable-sync",
                *["--no-sandbox"] * (os.geteuid() == 0), "--user-data-dir=browser", "--dump-dom",
                page.as_uri()).stdout
    tally, whole, zoomed, aside = json.loads(re.search(r"<body>(.*?\])", shown)[1])
    share = 100 * total(rows("-filter", "function-stack=recurse")) / total(rows())
    assert float(re.search(r"([\d.]+)%", tally)[1]) == close(share, 0, 0.1)
    assert float(zoomed) == close(float(whole), 0.001) and aside == "none"


def test_a_spreadsheet_gets_no_formula(truth):
    table = csv.DictReader(export("hotspots", "-format", "csv").stdout.splitlines())
    assert {f"'{FORMULA}", MARKUP} <= {row["Function"] for row in table}


@pytest.fixture(scope="module")
def pprof():
    """Gives the flat and the cumulative value of each name. Go compiles pprof at its first use."""
    go = tool("tools/bin/go")
    environment = {**os.environ, "GOTOOLCHAIN": "local", "GOPROXY": "off"}

    def read(*options, unit="ns", ours=(), result="r"):
        export("pprof", "-report-output", "p.pb.gz", *ours, result=result)
        done = run(go, "tool", "pprof", "-top", "-nodefraction=0", f"-unit={unit}", *options,
                   "p.pb.gz", env=environment, timeout=600)
        found = re.findall(r"^ *(-?[\d.]+)\w* +\S+% +\S+% +(-?[\d.]+)\w* +\S+% +(.*)$", done.stdout,
                           re.MULTILINE)
        scale = 1e-9 if unit == "ns" else 1
        return {name: (scale * float(flat), scale * float(cum)) for flat, cum, name in found}

    return read


def test_pprof_has_the_functions_lines_and_threads(truth, pprof):
    found, table = pprof(), rows()
    for name in MARKUP, FORMULA, "two_lines":
        assert found[name][0] == close(total(table, Function=name), 0, 1e-5)
    assert found["folded_in (inline)"][0] == close(truth["folded_in"], 0.2)
    assert found["recurse"][1] == close(total(rows("-filter", "function-stack=recurse")), 0, 1e-5)
    assert sum(flat for flat, _ in found.values()) == close(total(table), 0, 1e-4)

    lines = {name.rsplit(":")[-1]: flat for name, (flat, _) in pprof("-lines").items()}
    for key in "first_line", "second_line":
        assert lines[str(line_of("exported.c", key))] == close(truth[key], 0.2)
    thread = rows("-group-by", "thread-id", "-filter", "function-stack=pass_gate")[0]["TID"]
    assert "two_lines" not in pprof(f"-tagfocus=thread=TID: {thread}")
    assert "main" not in pprof(ours=["-filter", "function-stack=pass_gate"])


@pytest.mark.parametrize("result, metric, unit", [
    ("r", "Wait Time", "ns"), ("r", "Blame Time", "ns"), ("deep", "Bytes Written", "B"),
    ("heap", "Allocation Size", "B"),
])
def test_pprof_has_every_metric(truth, pprof, result, metric, unit):
    found = pprof(unit=unit, ours=["-metric", metric], result=result)
    first = rows("-metric", metric, result=result)[0]
    assert first[metric] > 0 and found[first["Function"]][0] == close(first[metric], 0, 1e-5)


@pytest.mark.parametrize("options", [[], ["-limit", "9"], ["-time-filter", "900:901"]])
def test_gprof2dot_reads_the_call_graph(truth, options):
    export("gprof-cc", "-report-output", "graph", *options)
    done = run(tool("tools/bin/gprof2dot"), "-f", "axe", "-n0", "-e0", "graph")
    assert done.stderr.count("\n") == 1 and "edge weights" in done.stderr
    nodes = {name: (index, float(whole), float(own)) for index, name, whole, own in re.findall(
        r'^\t(\d+) \[.*label="(.*?)\\n([\d.]+)%\\n\(([\d.]+)%', done.stdout, re.MULTILINE)}
    if options:
        assert len(nodes) == (9 if "-limit" in options else 0)
        return
    everything = total(rows())
    under = total(rows("-filter", "function-stack=recurse"))
    assert nodes["recurse"][1] == close(100 * under / everything, 0, 0.02)
    assert nodes[MARKUP][2] == close(100 * total(rows(), Function=MARKUP) / everything, 0, 0.02)
    assert f"\t{nodes['recurse'][0]} -> {nodes[MARKUP][0]} " in done.stdout


def read_trace(*options, **keywords):
    """Slices by category, each with its depth, once they are found to nest in named rows."""
    events = json.loads(export("trace-events", *options, **keywords).stdout)["traceEvents"]
    named = {(event["pid"], event["tid"]) for event in events if event["ph"] == "M"}
    begun, ends, found = {}, collections.defaultdict(list), collections.defaultdict(list)
    for event in sorted(events, key=lambda event: event["ts"]):
        row = event["pid"], event["tid"]
        assert row in named
        if event["ph"] == "X":
            while ends[row] and ends[row][-1] <= event["ts"]:
                ends[row].pop()
            assert not ends[row] or event["ts"] + event["dur"] <= ends[row][-1]
            event["depth"] = len(ends[row])
            ends[row].append(event["ts"] + event["dur"])
        elif event["ph"] == "b":
            begun[event["id2"]["local"]] = event
        elif event["ph"] == "e":
            start = begun.pop(event["id2"]["local"])
            start["dur"] = event["ts"] - start["ts"]
            continue
        elif event["ph"] in "sf":
            assert ends[row] and event["ts"] <= max(ends[row])
        found[event["cat"]].append(event)
    assert not begun
    return found


def added(events, argument, name=""):
    return sum(event["args"].get(argument, 0) for event in events if name in event["name"])


def test_trace_has_samples_waits_tasks_and_frames(truth):
    trace = read_trace()
    for name in MARKUP, "two_lines":
        under = total(rows("-filter", f"function-stack={name}"))
        assert added(trace["samples"], "CPU Time", name) == close(under, 0, 1e-4)
    assert added(trace["waits"], "Time") == close(total(rows(), "Wait Time"), 0, 1e-4)
    assert "Woken By" in next(wait for wait in trace["waits"] if "gate" in wait["name"])["args"]
    outer, inner = trace["tasks"]
    assert (outer["name"], inner["name"], inner["depth"]) == ('outer "task"', "inner", 1)
    assert [frame["dur"] for frame in trace["frames"]] == [close(inner["dur"], 0.2)]


@pytest.mark.parametrize("options", [
    ["-time-filter", "0.1:0.2", "-time-filter", "0.3:0.35"], ["-filter", "function=folded_in"],
])
def test_trace_obeys_filters(truth, options):
    trace = read_trace(*options)
    roots = [event for event in trace["samples"] if event["depth"] == 0]
    sampled = [row for row in rows(*options) if row["Function"] != "[Unsampled]"]
    assert added(roots, "CPU Time") == close(total(sampled), 0, 1e-4)
    assert added(trace["waits"], "Time") == close(total(sampled, "Wait Time"), 0, 1e-4)


def test_trace_sums_agree_under_random_times(truth):
    chance = random.Random(1)
    elapsed = support.summary()["metrics"]["Elapsed Time"]
    for _ in range(10):
        ends = sorted(chance.uniform(0, elapsed) for _ in range(4))
        options = [f"-time-filter={ends[i]}:{ends[i + 1]}" for i in (0, 2)]
        options += ["-call-stack-mode", chance.choice(["all", "user-only", "user-plus-one"])]
        samples = read_trace(*options)["samples"]
        for name in "two_lines", MARKUP:
            under = total(rows(*options, "-filter", f"function-stack={name}"))
            assert added(samples, "CPU Time", name) == close(under, 0, 1e-4)


def test_sums_make_no_trace():
    Path("stacks").write_text("main;work 5\n")
    calor("-import", "stacks", "-count-unit", "ms", "-r", "r")
    assert "has no timeline" in export("trace-events", status=1).stderr
    assert flame_shares()["work"] == 100


def test_trace_has_files_counters_and_a_bounded_depth(truth):
    trace = read_trace(result="deep")
    assert added(trace["I/O"], "Bytes Written", "/written") == close(truth["written"], 1e-9)
    assert {event["depth"] for event in trace["samples"] if event["name"] == MARKUP} == {199}
    assert "outer 198 frames" in export("trace-events", result="deep").stderr
    heap = [event["args"]["value"] for event in read_trace(result="heap")["counters"]
            if event["name"] == "Memory: Heap"]
    assert max(heap) == close(truth["written"])


def test_trace_has_calls_messages_and_regions():
    support.require("mpirun.mpich")
    trace_job("mpich", 2, *scene("mpich", "hybrid", "-fopenmp"), analysis="hpc-performance")
    trace = read_trace()
    assert added(trace["MPI"], "Time") == close(total(rows(), "MPI Time"), 0, 1e-3)
    phases = collections.Counter(event["ph"] for event in trace["messages"])
    assert phases["s"] == phases["f"] > 0
    assert any("$omp$parallel" in event["name"] for event in trace["regions"])


@pytest.mark.parametrize("words, remedy", [
    ("pprof -format csv", "leave out -format"), ("flame-graph -limit 3", "does not apply"),
    ("pprof -r heap", "-diff_base"), ("trace-events -r heap", "each by itself"),
    ("flame-graph -r heap -r deep", "difference of two"), ("gprof-cc -r heap", "for each"),
])
def test_refusals(truth, words, remedy):
    assert remedy in export(*words.split(), "-report-output", "out", status=1).stderr
    assert not os.path.exists("out")


def test_pprof_spares_the_terminal(truth):
    ours, theirs = pty.openpty()
    with open(ours), open(theirs) as terminal:
        done = subprocess.run([support.CALOR, "-R", "pprof", "-r", "r"], stdout=terminal,
                              stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1 and "-report-output" in done.stderr
