"""A build of the source tarball with no GTK, and an installed Calor whose build is gone."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
import release
from support import BUILD_DIR, CALOR_GUI, SOURCE_DIR, calor, collect, rows, run, summary

GUI_LIBRARIES = ("gtk", "adwaita", "cairo", "pango")


@pytest.fixture(scope="module")
def prefix():
    with tempfile.TemporaryDirectory(prefix="calor-test-") as name:
        checkout, installed = release.unpack_tarball(name), Path(name) / "any préfix"
        run("meson", "setup", checkout / "build", checkout, f"--prefix={installed}", "-Dgui=false",
            "-Dotf2=disabled", "-Dtests=false", "-Dbuildtype=plain", "-Dwerror=true")
        dependencies = run("meson", "introspect", "--dependencies", checkout / "build").stdout
        assert not [name for name in GUI_LIBRARIES if name in dependencies]
        run("meson", "install", "-C", checkout / "build", timeout=600)
        shutil.rmtree(checkout)
        yield installed


def test_profiles_the_demo_down_to_its_source(prefix):
    installed = {"launcher": [prefix / "bin/calor"], "env": {"PATH": os.defpath}}
    collect(prefix / "libexec/calor/calor-demo", **installed,
            options=["-source-search-dir", prefix / "share/calor/demo"])
    assert summary(**installed)["info"]["Sampling Mode"] == "sw"
    assert rows(**installed)[0]["Function"] == "relax_band"
    lines = calor("-report", "hotspots", "-source-object", "function=relax_band", "-r", "r",
                  **installed).stdout
    assert "to[y][x] =" in lines
    refusal = calor("-report", "otf2", "-r", "r", "-report-output", "o", status=1, **installed)
    assert "built without the OTF2 library" in refusal.stderr


def test_prefix_can_move(prefix):
    shutil.copytree(prefix, "moved", symlinks=True)
    done = calor("-collect", "hotspots", "-k", "sampling-mode=sw", "cat", "/proc/self/maps",
                 launcher=["moved/libexec/calor/compat/vtune"])
    assert "vtune: Collection started" in done.stderr
    agents = {line.split(maxsplit=5)[-1] for line in done.stdout.splitlines()
              if "libcalor-agent" in line}
    assert [Path(agent).is_relative_to(Path("moved").resolve()) for agent in agents] == [True]


def test_installs_the_header_and_the_fortran_module(prefix):
    assert {path.name for path in (prefix / "include").iterdir()} == {"calor.h", "calor.f90"}


def test_collector_links_no_gtk(prefix):
    libraries = run("ldd", prefix / "bin/calor").stdout
    assert "libc.so" in libraries
    assert not [name for name in GUI_LIBRARIES if name in libraries]


def test_window_is_installed_with_no_path_to_the_build():
    if not CALOR_GUI.exists():
        pytest.skip("this build has no window")
    run("meson", "install", "-C", BUILD_DIR, "--no-rebuild", "--strip", "--destdir",
        Path("staged").resolve())
    installed = [path for path in Path("staged").rglob("*") if path.is_file()]
    programs = {"calor", "calor-gui", "libcalor-agent.so", "libcalor-agent-waits.so"}
    assert programs <= {path.name for path in installed}
    for place in (SOURCE_DIR, BUILD_DIR):
        assert not [path for path in installed if bytes(place) in path.read_bytes()]
