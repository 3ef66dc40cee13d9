"""The source tarball, made as for a release."""

import shutil
import tarfile
from pathlib import Path

import pytest
from support import SOURCE_DIR, require, run


def unpack_tarball(folder):
    """Runs meson dist in a clone of the files as they are now, and returns the unpacked tree."""
    require("git", "meson", "ninja")
    listing = run("git", "-C", SOURCE_DIR, "ls-files", "-coz", "--exclude-standard", status=None)
    if listing.returncode != 0:
        pytest.skip("the sources are in no git checkout")
    origin, clone = Path(folder) / "origin", Path(folder) / "clone"
    for name in listing.stdout.split("\0"):
        if (SOURCE_DIR / name).is_file():
            (origin / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(SOURCE_DIR / name, origin / name)
    git = ["git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "test"]):
        run(*git, *words)
    run("git", "clone", origin.as_uri(), clone)
    run("meson", "setup", clone / "build", clone, "-Dgui=false", "-Dtests=false")
    run("meson", "dist", "-C", clone / "build", "--no-tests", "--formats", "gztar")
    [path] = (clone / "build/meson-dist").glob("*.tar.gz")
    with tarfile.open(path) as tarball:
        tarball.extractall(folder)
    tree = Path(folder) / path.name.removesuffix(".tar.gz")
    shutil.rmtree(origin)
    shutil.rmtree(clone)
    return tree
