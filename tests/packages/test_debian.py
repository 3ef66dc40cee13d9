"""The Debian packages, installed by dpkg into a view of this system that nothing else sees."""

import json
import os
from pathlib import Path

import pytest
from support import build, require, run, total

OVERLAY = """for top in etc usr var; do
  mkdir -p layers/$top/upper layers/$top/work
  mount -t overlay overlay -o "lowerdir=/$top,upperdir=layers/$top/upper,workdir=layers/$top/work" \
    /$top
done
"""
AS_NOBODY = "setpriv --reuid=65534 --regid=65534 --clear-groups"


def package(debian_dir, name):
    [path] = debian_dir.glob(f"{name}_*.deb")
    return path


def after_installing(packages, script):
    if os.geteuid() != 0:
        pytest.skip("only root can install packages")
    require("unshare", "setpriv")
    return run("unshare", "--mount", "sh", "-ec", f'{OVERLAY} dpkg -i "$@" >&2; {script}', "sh",
               *packages, env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "LANG": "C.UTF-8"}).stdout


def test_lintian_finds_nothing(debian_dir):
    require("lintian")
    done = run("lintian", "--allow-root", "--fail-on", "error,warning",
               *debian_dir.glob("*.changes"), status=None, timeout=900)
    assert (done.returncode, done.stdout) == (0, "")


def test_collector_installs_alone_and_profiles(debian_dir):
    collector = package(debian_dir, "calor")
    assert "gtk" not in run("dpkg-deb", "--field", collector, "Depends").stdout
    program = build("split.c")
    said = after_installing([collector], f"""
        {AS_NOBODY} calor -collect threading -r r -quiet -- {program} >&2
        {AS_NOBODY} /usr/libexec/calor/compat/vtune -R hotspots -r r -format json \
          -group-by source-line""")
    assert json.loads(said)["rows"][0]["Source File"] == "split.c"


def test_every_stripped_agent_works(debian_dir):
    """Each analysis has an agent of its own, built with Debian's hardening flags."""
    require("valgrind")
    steady, faults = build("steady.c"), build("faults.c", "-O0")
    said = after_installing([package(debian_dir, "calor")], f"""
        for analysis in hotspots threading io memory-consumption; do
          {AS_NOBODY} calor -collect $analysis -r $analysis -quiet -return-app-exitcode \
            -- {steady} 0.1 >&2 || test $? = 7
          calor -report hotspots -r $analysis -format json | tr -d '\\n'; echo
        done
        {AS_NOBODY} calor -collect ti2 -r check -quiet -- {faults} counter >&2 || test $? = 8
        calor -report problems -r check -format json | tr -d '\\n'""")
    *profiles, check = map(json.loads, said.splitlines())
    assert [total(profile["rows"], Function="work") > 0 for profile in profiles] == [True] * 4
    assert check["rows"][0]["Problem"] == "Data race"


def test_window_installs_with_its_files(debian_dir):
    require("xvfb-run", "xdotool")
    Path("look").write_text("""calor-gui demo & trap "kill $!" EXIT
        timeout 60 xdotool search --sync --name '^demo ' getwindowname""")
    said = after_installing([package(debian_dir, name) for name in ("calor", "calor-gui")], """
        desktop-file-validate /usr/share/applications/org.calor.Calor.desktop
        calor -collect hotspots -r demo -quiet -- /usr/libexec/calor/calor-demo >&2
        HOME=$PWD xvfb-run -a sh look""")
    assert said.startswith("demo – ")
