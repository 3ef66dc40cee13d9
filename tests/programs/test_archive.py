"""-archive, and reading archives, which are untrusted."""

import io
import os
import shutil
import tarfile
from pathlib import Path

import pytest
from support import build, calor, collect, rows, run, summary


@pytest.fixture(autouse=True)
def cache(work_dir, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(work_dir / "cache"))
    return work_dir / "cache/calor/results"


def refusal(name):
    return calor("-R", "summary", "-r", name, status=2).stderr


def test_archive_stands_for_its_result():
    name = "résumé " + "long" * 30
    collect(build("burn.c"), 0.1, result=name)
    Path(name, "link").symlink_to(Path("truth.h").resolve())
    before = rows(result=name)
    assert "Archive stored" in calor("-archive", "-r", f"{name}/", env={"LC_ALL": "C"}).stderr
    assert "never overwritten" in calor("-archive", "-r", name, status=2).stderr
    shutil.rmtree(name)
    os.remove("burn.c")
    os.rename(f"{name}.calor", "mailed")
    assert rows(result="mailed") == rows(result="mailed") == before
    assert "BURN(" in calor("-R", "hotspots", "-r", "mailed", "-source-obj", "function=burn").stdout
    run("tar", "-xf", "mailed")
    assert rows(result=name) == before and not Path(name, "link").exists()


@pytest.mark.parametrize("layout", ["node", "rank"])
def test_archive_of_a_job_names_its_missing_ranks(layout):
    for rank in (0, 2):
        collect("true", result="my.job", options=["-mpi-layout", layout],
                env=os.environ | {"PMI_RANK": str(rank), "PMI_SIZE": "3", "PMI_JOBID": "7"})
    calor("-archive", "-r", "my.job")
    told = summary(result="my.job.calor")
    assert told["metrics"]["Rank Count"] == 2
    assert "Rank 1: there is no result" in "".join(told["warnings"])


def test_cut_or_damaged_archive_is_refused(cache):
    collect("true")
    calor("-archive", "-r", "r")
    whole = Path("r.calor").read_bytes()
    with tarfile.open("r.calor") as archive:
        second = archive.getmembers()[1]
    for size in (second.offset, second.offset + 100, second.offset_data + 10):
        Path("bad").write_bytes(whole[:size])
        assert "cut short; copy it again" in refusal("bad")
    Path("bad").write_bytes(whole[:second.offset] + b"?" + whole[second.offset + 1:])
    assert "damaged; copy it again" in refusal("bad")
    assert not os.listdir(cache)


@pytest.mark.parametrize("name, kind, fault", [
    ("../../../../escaped", tarfile.REGTYPE, "outside its folder"),
    ("{here}/escaped", tarfile.REGTYPE, "outside its folder"),
    ("r/" * 20 + "deep", tarfile.REGTYPE, "too deep"),
    ("r", tarfile.SYMTYPE, "is a link"),
    ("r", tarfile.LNKTYPE, "is a link"),
    ("r", tarfile.FIFOTYPE, "is a link, a device"),
    ("notes", tarfile.REGTYPE, "neither one result nor one job"),
])
def test_archive_cannot_write_outside_its_folder(work_dir, cache, name, kind, fault):
    with tarfile.open("bad", "w") as archive:
        entry = tarfile.TarInfo(name.format(here=work_dir))
        entry.type, entry.linkname = kind, "" if kind == tarfile.REGTYPE else str(work_dir)
        archive.addfile(entry)
        archive.addfile(tarfile.TarInfo("r/escaped"), io.BytesIO())
    assert fault in refusal("bad")
    assert sorted(os.listdir()) == ["bad", "cache"] and not os.listdir(cache)


def test_archive_cannot_grow_as_it_is_unpacked():
    with open("holes", "wb") as file:
        file.truncate(1 << 30)
    for form in ("gnu", "pax"):
        run("tar", "-cSf", "sparse", f"--format={form}", "holes")
        assert "sparse file" in refusal("sparse")
    run("tar", "-czf", "packed", "sparse")
    assert "uncompressed archive" in refusal("packed")
