"""What keeps the portable tarball possible, without building it; `build-aux/test portable` does."""

import os
import re
import shutil
import tarfile
from pathlib import Path

from collecting import refusal
from support import AGENTS, CALOR, SOURCE_DIR, calor, require, run

# glibc 2.28 has the first three as static stubs, and the agent does without the others there.
HARMLESS = {"fstat64", "lstat64", "stat64", "_dl_find_object", "__libc_single_threaded"}


def glibc_symbols(path):
    """Each is (name, the minor version of glibc)."""
    pairs = re.findall(r"\bGLIBC_2\.(\d+)\S*\s+(\S+)$", run("objdump", "-T", path).stdout, re.M)
    return {(name, int(minor)) for minor, name in pairs}


def test_sources_call_nothing_that_glibc_2_28_lacks():
    require("objdump")
    libraries = re.findall(r"lib[cm]\.so\.6 => (\S+)", run("ldd", CALOR).stdout)
    old = {name for path in libraries for name, minor in glibc_symbols(path) if minor <= 28}
    used = {name for path in (CALOR, *AGENTS) for name, minor in glibc_symbols(path) if minor > 28}
    assert "dlsym" in old and used - old - HARMLESS == set()


def test_check_names_what_an_old_host_lacks():
    require("readelf")
    shutil.copy(CALOR, "calor")
    said = run(SOURCE_DIR / "build-aux/portable", "--check", ".", status=1).stderr
    assert re.search(r"calor needs GLIBC_2\.\d+.*libglib-2\.0\.so", said)


def install_tarball(program):
    Path("calor").write_bytes(program)
    Path("calor").chmod(0o755)
    version = calor("-version").stdout.split()[1]
    path = Path(os.environ["XDG_DATA_HOME"], "calor", f"calor-{version}-linux-x86_64.tar.gz")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, "w:gz", compresslevel=1) as tarball:
        tarball.add("calor", "top/bin/calor")
        tarball.add(AGENTS[0], f"top/agent/{AGENTS[0].name}")
    return path


def test_tarball_is_what_ssh_sends(ssh_host):
    there = ["-target-system", ssh_host.system]
    path = install_tarball(CALOR.read_bytes())
    assert f"Copying {path} to cluster" in calor("-c", "hs", *there, "true").stderr

    install_tarball(CALOR.read_bytes().replace(b"GLIBC_2.2.5\0", b"GLIBC_9.9.9\0"))
    assert "is too old for this build" in refusal("true", options=[*there, "-q"])
