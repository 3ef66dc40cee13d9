"""The portable tarball, unpacked and used by an ordinary user."""

import os

from support import build, close, collect, require, rows, run, total


def test_profiles_from_any_folder(portable_tarball):
    require("setpriv")
    user = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] * (os.geteuid() == 0)
    run(*user, "mkdir", "my tools")
    with portable_tarball.open("rb") as tarball:
        run(*user, "tar", "-xz", "-C", "my tools", "--strip-components=1", stdin=tarball)
    calor = {"launcher": [*user, "my tools/bin/calor"], "env": {"PATH": os.defpath}}
    truth = collect(build("split.c"), **calor)
    table = rows(**calor)
    assert table[0]["Source File"] == "split.c"
    assert total(table) == close(truth["cpu"])
