"""The calor command as a shell sees it: streams, exit codes, help and refusals."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from support import CALOR, build, calor, collect, run


def refusal(*arguments, status):
    """The one line that a command is refused with, having left nothing behind."""
    before = set(Path().rglob("*"))
    done = calor(*arguments, status=status)
    assert set(Path().rglob("*")) == before
    assert done.stdout == ""
    assert re.fullmatch(r"calor: [^\n]+\n", done.stderr)
    return done.stderr


@pytest.mark.parametrize("arguments, words", [
    (["-collect", "hotpsots"], "did you mean 'hotspots'?"),
    (["-collect", "hotspots", "-reslut-dir", "r"], "did you mean '-result-dir'?"),
    (["-collect", "hotspots", "-knob", "sampling-mode=quick"], "auto, hw, sw"),
    (["-collect", "hotspots", "-group-by", "thread"], "it goes with -report"),
    (["-collect", "hotspots", "-a\n\x1b[2J"], r"'-a\x0a\x1b[2J'"),
    ([], "no action"),
])
def test_usage_error_runs_nothing(arguments, words):
    assert words in refusal(*arguments, "touch", "ran", status=1)


def test_program_or_result_directory_that_cannot_be_used():
    Path("data").write_text("")
    Path("taken").mkdir()
    Path("taken/mine").write_text("")
    assert "absent" in refusal("-c", "hotspots", "./absent", status=2)
    assert "chmod" in refusal("-c", "hotspots", "./data", status=2)
    assert "-r" in refusal("-c", "hotspots", "-r", "taken", "touch", "ran", status=2)
    assert "data/r" in refusal("-c", "hotspots", "-r", "data/r", "touch", "ran", status=2)


def test_folder_that_is_no_result():
    Path("empty").mkdir()
    Path("file").write_text("")
    assert "-r" in refusal("-report", "summary", status=2)
    for name in ("empty", "file", "absent"):
        assert name in refusal("-report", "summary", "-r", name, status=2)
        assert name in refusal("-command", "stop", "-r", name, status=2)


def test_streams_and_summary_after_a_collection():
    done = calor("-collect", "hotspots", build("burn.c"), 0.1)
    assert all(line.startswith("truth ") for line in done.stdout.splitlines())
    assert done.stderr.startswith("calor: Collection started\n")
    assert re.search(r"^Elapsed Time: \d+\.\d+s$", done.stderr, re.M)
    assert re.search(r"^burn +burn +\d\.\d+s|^burn +\d\.\d+s", done.stderr, re.M)
    assert "Sampling Mode: sw" in done.stderr and "-r r000hs" in done.stderr
    assert len(done.stderr.splitlines()) < 40

    assert "Elapsed" not in calor("-c", "hotspots", "-no-summary", "true").stderr
    quiet = calor("-q", "-c", "hotspots", "-mrte-mode=managed", "cat", input="as typed\n")
    assert (quiet.stdout, quiet.stderr) == ("as typed\n", "")


@pytest.mark.parametrize("script, own_status", [("exit 3", 3), ("kill -KILL $$", 137)])
def test_target_failure(script, own_status):
    assert f"status {own_status}" in calor("-c", "hotspots", "sh", "-c", script, status=4).stderr
    collect("sh", "-c", script, result="own", options=["-return-app-exitcode"], status=own_status)


def test_closed_streams_stay_closed_and_spoil_nothing():
    check = "[ ! -e /proc/self/fd/0 -a ! -e /proc/self/fd/1 -a ! -e /proc/self/fd/2 ]"
    run("sh", "-c", f'"$0" -c hotspots -r r sh -c "{check}" <&- >&- 2>&-', CALOR)
    assert not any(b"calor:" in path.read_bytes() for path in Path("r").glob("*.*"))
    assert "cannot write" in run("sh", "-c", '"$0" -R summary -r r >&-', CALOR, status=2).stderr


@pytest.mark.parametrize("name", ["it's é", "a\tb\n1", os.fsdecode(b"caf\xe9 '\\")])
def test_suggested_report_can_be_pasted(name):
    said = calor("-c", "hotspots", "-no-summary", "-r", name, "true").stderr
    run("bash", "-c", '"$0" ' + said.split("read it with: calor ")[1], CALOR)


def test_user_data_dir_and_the_latest_result():
    Path("store").mkdir()
    for word in ("first", "second"):
        calor("-c", "hotspots", "-user-data-dir", "store", "-q", "echo", word)
    assert sorted(os.listdir("store")) == ["r000hs", "r001hs"]
    assert "second" in calor("-R", "summary", "-user-data-dir", "store").stdout
    assert "first" in calor("-R", "summary", "-user-data-dir", "store", "-r", "r000hs").stdout


def test_setting_that_is_not_honoured_is_named():
    done = calor("-c", "hotspots", "-no-summary", "-run-pass-thru=--no-altstack",
                 "-knob", "analyze-openmp=true", "true")
    assert [line for line in done.stderr.splitlines() if "no effect" in line] == [
        "calor: -knob analyze-openmp=true has no effect: OpenMP regions are traced by threading "
        "and hpc-performance"]
    done = calor("-c", "threading", "-knob", "analyze-openmp=true",
                 "-knob", "sampling-and-waits=sw", "true")
    assert "no effect" not in done.stderr and "it was asked for" in done.stderr


def test_view_mode_with_no_summary_to_apply_to_is_named():
    assert "no effect" in calor("-c", "hotspots", "-no-summary", "-inline-mode=off", "true").stderr
    assert "no effect" not in calor("-c", "hotspots", "-inline-mode=off", "true").stderr


def test_output_that_cannot_be_written():
    collect("true")
    Path("kept.csv").write_text("earlier")
    assert "No space" in calor("-R", "summary", "-r", "r", "-report-output", "/dev/full",
                               status=2).stderr
    assert "no/such" in refusal("-R", "summary", "-r", "r", "-report-output", "no/such", status=2)
    refusal("-R", "hotspots", "-r", "r", "-sort-asc", "Heat", "-report-out", "kept.csv", status=1)
    assert Path("kept.csv").read_text() == "earlier"


def test_closed_pipe_is_quiet():
    collect("true")
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([CALOR, "-q", "-R", "summary", "-r", "r"], stdout=writer,
                          stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_numbers_are_the_same_in_every_locale():
    Path("locales").mkdir()
    if run("sh", "-c", "localedef -i de_DE -f UTF-8 locales/de_DE.UTF-8", status=None).returncode:
        pytest.skip("the sources of locales are not installed")
    german = {**os.environ, "LOCPATH": str(Path("locales").resolve()), "LC_ALL": "de_DE.UTF-8"}
    collect(build("burn.c"), 0.05, options=["-duration", "60.5"], env=german)
    for options in (["-format", "text"], ["-format", "csv"], ["-time-filter", "0:0.5"]):
        arguments = ["-R", "summary", "-r", "r", *options]
        assert calor(*arguments, env=german).stdout == calor(*arguments).stdout
    assert json.loads(calor("-R", "hotspots", "-r", "r", "-format=json", env=german).stdout)["rows"]


def test_help_and_version():
    assert re.fullmatch(r"calor \d+\.\d+\.\d+\n", calor("--version").stdout)
    assert "-collect TYPE" in calor("-h").stdout
    assert "sampling-mode=auto|hw|sw" in calor("-help", "collect", "hotspots").stdout
    assert "source-line" in calor("-help", "report").stdout
    assert "-group-by" not in calor("-help", "report", "summary").stdout.split("Examples")[0]
    assert calor("-format", "?").stdout.split() == ["text", "csv", "json", "html"]


def test_manual_names_every_option():
    manual = (Path(__file__).parents[2] / "docs" / "command-line.md").read_text()
    for action in ("collect", "report", "command"):
        for name in re.findall(r"^  (?:-\w, )?(-[a-z-]+)", calor("-help", action).stdout, re.M):
            assert f"`{name}" in manual


def test_variables_reach_the_target_alone():
    show = 'echo "$GREETING"; grep -c GREETING= /proc/$PPID/environ; true'
    done = calor("-q", "-c", "hotspots", "-env", "GREETING=a b=c", "sh", "-c", show)
    assert done.stdout == "a b=c\n0\n"
    assert "NAME=VALUE" in refusal("-c", "hotspots", "-env", "GREETING", "true", status=1)
