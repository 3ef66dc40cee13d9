"""The packages, each built once, away from the checkout."""

import sys
import tempfile
from pathlib import Path

import pytest
import release
from support import SOURCE_DIR, require, run

sys.path.append(str(SOURCE_DIR / "tests" / "window"))

BUILD_TIME_S = 3600


@pytest.fixture(scope="session")
def debian_dir():
    """Holds what dpkg-buildpackage makes of the source tarball."""
    require("dpkg-buildpackage", "dh")
    with tempfile.TemporaryDirectory(prefix="calor-test-") as name:
        tree = release.unpack_tarball(name)
        run("dpkg-buildpackage", "--no-sign", "--post-clean", cwd=tree, timeout=BUILD_TIME_S)
        yield Path(name)


@pytest.fixture(scope="session")
def portable_tarball():
    require("micromamba")
    done = run(SOURCE_DIR / "build-aux/portable", timeout=BUILD_TIME_S)
    return Path(done.stdout.splitlines()[-1])
