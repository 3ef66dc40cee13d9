"""Somebody else's result writes nothing outside itself, and takes in nothing of its reader's."""

import json
import os
import select
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from collecting import manifest
from support import build, calor, collect, require, rows, run, total

SECRET = "the reader's own words\n"
DEFERRED = ["-finalization-mode", "deferred"]
AS_RANK = {"PMI_RANK": "0", "PMI_SIZE": "1", "SLURM_JOB_ID": "7"}


@pytest.fixture
def home(work_dir, monkeypatch):
    """The reader's files."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(work_dir / "cache"))
    Path("home").mkdir()
    for name in ("key", "data.zst", "data.symbols"):
        Path("home", name).write_text(SECRET * 20)
    return work_dir / "home"


def files(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*")
            if path.is_file() and not path.is_symlink()}


def holds_secret(folder):
    return any(SECRET.encode() in (subprocess.run(["zstd", "-dc"], input=data, check=False,
                                                  capture_output=True).stdout + data)
               for data in files(folder).values())


def edit_manifest(result, **values):
    Path(result, "manifest.json").write_text(json.dumps({**manifest(result), **values}))


def mail(result):
    """What arrives is a copy under the same name."""
    os.rename(result, "sent")
    shutil.copytree("sent", result, symlinks=True)
    shutil.rmtree("sent")


def build_with_source(path):
    """A program whose debug information gives any file as its source."""
    Path("lure.c").write_text(f'#include "truth.h"\n#line 1 "{path}"\n'
                              "int main(void) { BURN(0.2); }\n")
    return build("lure.c")


@pytest.mark.parametrize("action", [["-report", "summary"], ["-finalize"], ["-archive"]], ids=str)
def test_no_file_of_the_reader_is_copied_in(home, action):
    collect(build_with_source(home / "key"), options=[*DEFERRED, "-source-search-dir", home])
    mail("r")
    assert "none of your sources" in calor(*action, "-r", "r").stderr
    assert total(rows(), Function="main") > 0 and not holds_secret("r")


def test_sources_come_only_from_a_folder_that_the_reader_names(home):
    Path("named").mkdir()
    os.symlink(home / "key", "named/key")
    collect(build_with_source(Path("named/key").absolute()), options=DEFERRED)
    mail("r")
    calor("-finalize", "-r", "r", "-source-search-dir", "named")
    assert not holds_secret("r")
    calor("-finalize", "-r", "r", "-source-search-dir", home)
    assert holds_secret("r")


def test_a_renamed_result_is_still_ones_own(home):
    collect(build_with_source(home / "key"), options=DEFERRED)
    os.renames("r", "elsewhere/moved")
    assert "none of your" not in calor("-finalize", "-r", "elsewhere/moved").stderr
    assert holds_secret("elsewhere")


def test_debuginfod_is_not_asked(home, work_dir):
    collect(build("burn.c", "-g0"), 0.2, options=DEFERRED)
    mail("r")
    with socket.create_server(("127.0.0.1", 0)) as server:
        calor("-finalize", "-r", "r",
              env={**os.environ, "DEBUGINFOD_URLS": f"http://127.0.0.1:{server.getsockname()[1]}",
                   "DEBUGINFOD_CACHE_PATH": str(work_dir / "downloads")})
        assert not select.select([server], [], [], 0)[0]


@pytest.fixture
def rank(home):
    collect(build("burn.c"), 0.2, options=[*DEFERRED, "-no-embed-sources"],
            env={**os.environ, **AS_RANK})
    (path,) = Path().glob("r.*/rank.0")
    return path


@pytest.mark.parametrize("link, target", [
    ("sources", ""), ("symbols", ""), ("sources/0.zst", "key"), ("symbols/0.symbols", "key"),
    ("code.pack", "key"), ("manifest.json.new", "key"), ("manifest.json.new", "new"),
    (".arriving-00000000-1-00000000", ""),
])
def test_a_link_leads_nothing_in_or_out(home, rank, link, target):
    (rank / link).parent.mkdir(exist_ok=True)
    (rank / link).unlink(missing_ok=True)
    (rank / link).symlink_to(home / target)
    before = files(home)
    done = calor("-finalize", "-r", "r", status=None)
    assert done.returncode == 0 or "is a link" in done.stderr
    calor("-archive", "-r", "r")
    assert files(home) == before and not holds_secret(rank)
    assert SECRET.encode() not in Path("r.calor").read_bytes()


@pytest.mark.parametrize("is_node", [False, True])
def test_a_rank_that_is_a_link_to_another_result(home, rank, is_node):
    link = rank.parent if is_node else rank
    link.rename(home / "result")
    link.symlink_to(home / "result")
    before = files(home)
    assert "is a link" in calor("-report", "summary", "-r", "r").stderr
    assert "is a link" in calor("-archive", "-r", "r", status=2).stderr
    assert files(home) == before


def test_a_source_copy_that_is_a_link_is_not_shown(home):
    collect(build("burn.c"), 0.2)
    run("zstd", home / "key", "-o", home / "packed")
    for copy in Path("r/sources").iterdir():
        copy.unlink()
        copy.symlink_to(home / "packed")
    page = calor("-report", "summary", "-r", "r", "-format", "html").stdout
    assert "missing or damaged" in page and "own words" not in page


def test_a_pipe_in_place_of_any_file_holds_up_nothing(home):
    collect(build("burn.c"), 0.2, result="whole")
    edit_manifest("whole", defers_symbols=True, complete=False)
    names = {path.parent.name: path.relative_to("whole") for path in Path("whole").glob("*/*")}
    for name in ["manifest.json", "run0.events", "code.pack", "control.sock", *names,
                 *names.values()]:
        path = Path(shutil.copytree("whole", "r"), name)
        run("rm", "-rf", path)
        os.mkfifo(path)
        for action in (["-report", "summary", "-format", "html"], ["-archive"],
                       ["-command", "stop"]):
            assert calor(*action, "-r", "r", status=None, timeout=30).returncode in (0, 2)
        run("rm", "-rf", "r", "r.calor")


def test_a_pipe_does_not_take_the_place_of_the_manifest(home):
    collect(build("burn.c"), 0.2, options=DEFERRED)
    os.mkfifo("r/manifest.json.new")
    calor("-finalize", "-r", "r")
    assert Path("r/manifest.json").is_file() and not manifest()["defers_symbols"]


def test_a_control_socket_that_is_a_link_is_not_spoken_to(home):
    collect("true")
    edit_manifest("r", complete=False)
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as other:
        other.bind("home/other.sock")
        other.listen()
        os.symlink(home / "other.sock", "r/control.sock")
        calor("-command", "stop", "-r", "r", status=2)
        calor("-finalize", "-r", "r")
        assert not select.select([other], [], [], 0)[0]


def test_nothing_in_a_manifest_is_run(home, work_dir):
    collect(build("burn.c"), 0.2, options=DEFERRED)
    words = f"$(touch {work_dir}/ran)"
    edit_manifest("r", command=["touch", f"{work_dir}/ran"], calor_arguments=["-c", words],
                  variables=[f"BASH_ENV={words}"], working_dir=words, host_name=words,
                  search_dirs=[words, "/proc/self/cwd", "../.."], source_search_dirs=["/"])
    mail("r")
    before = set(files("."))
    for action in (["-report", "summary"], ["-finalize"], ["-archive"]):
        calor(*action, "-r", "r")
    assert {path.parts[0] for path in set(files(".")) - before} == {"r", "r.calor"}


def test_a_suppression_is_written_through_no_strange_link(home):
    require("valgrind")
    calor("-collect", "ti2", "-r", "r", build("faults.c", "-O0"), "counter", status=8)
    os.symlink(home / "aliases", "known.sup")
    mark = ["-create-suppression-file", "known.sup", "-r", "r"]
    assert "is a link" in calor(*mark, status=2).stderr and not (home / "aliases").exists()
    (home / "aliases").write_text("# none yet\n")
    assert "is a link" in calor(*mark, status=2).stderr

    (home / "aliases").write_text("Suppression = { Type = { deadlock } Variable = other }\n")
    calor(*mark)
    assert "counter" in (home / "aliases").read_text()
