"""A small file system at ./disk, in a mount namespace of its own."""

import contextlib
import os
import subprocess
from pathlib import Path

import pytest

from support import CALOR, require

PAGE_SIZE = 4096


class Disk:
    """Only what is started through `enter` sees it; the test itself reaches it by `path`."""

    def __init__(self, holder):
        self.enter = ["nsenter", "-t", holder, "-m", f"--wdns={os.getcwd()}"]
        self.launcher = [*self.enter, CALOR]
        self.path = Path(f"/proc/{holder}/cwd/disk")

    def leave(self, n_pages):
        """Fills all of it but that."""
        filler = self.path / "filler"
        filler.write_bytes(b"")
        filler.write_bytes(bytes((os.statvfs(self.path).f_bavail - n_pages) * PAGE_SIZE))

    def entries(self):
        return set(os.listdir(self.path)) - {"filler"}


@contextlib.contextmanager
def mounted():
    require("unshare", "nsenter", "mount")
    Path("disk").mkdir()
    script = "mount -t tmpfs -o size=32m tmpfs disk && echo mounted && exec cat"
    with subprocess.Popen(["unshare", "-m", "sh", "-c", script], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("may not mount a small file system")
        yield Disk(holder.pid)
