"""The window in a real sandbox with the manifest's permissions.

Neither GNOME's runtime nor the manifest's sources can be had offline. So the runtime is made of
this host's files, and the application is the Debian build with the manifest's last commands.
"""

import contextlib
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support import SOURCE_DIR, build, require, rows, run, summary

driver = pytest.importorskip("driver")
steps = pytest.importorskip("steps")

MANIFEST_PATH = SOURCE_DIR / "flatpak/org.calor.Calor.json"
MANIFEST = json.loads(MANIFEST_PATH.read_text())
SPAWN = Path("/usr/libexec/flatpak-xdg-utils/flatpak-spawn")
TOOLS = ("sh", "cksum", "cp", "cut", "gzip", "mktemp", "mv", "rm", "tar", "/sbin/ldconfig", SPAWN)
DATA = ("share/X11", "share/glib-2.0/schemas", "share/gtksourceview-5",
        "share/fonts/truetype/dejavu")


def make_runtime(folder, programs):
    files = folder / "usr"
    for name in ("bin", "etc", "lib/x86_64-linux-gnu", "lib64"):
        (files / name).mkdir(parents=True)
    tools = [shutil.which(tool) for tool in TOOLS]
    for tool in tools:
        shutil.copy(tool, files / "bin")
    listed = run("ldd", *tools, *programs, status=None).stdout
    for library in set(re.findall(r"=> (/\S+)", listed)):
        shutil.copy(library, files / "lib/x86_64-linux-gnu")
    shutil.copy("/lib64/ld-linux-x86-64.so.2", files / "lib64")
    for name in DATA:
        shutil.copytree(Path("/usr", name), files / name, ignore_dangling_symlinks=True)
    shutil.copytree("/etc/fonts", files / "etc/fonts", ignore_dangling_symlinks=True)
    (folder / "files").mkdir()
    (folder / "metadata").write_text(f"[Runtime]\nname={MANIFEST['runtime']}\n")


def make_application(files, debian_dir, tarball):
    for name in ("calor", "calor-gui"):
        run("dpkg-deb", "-x", *debian_dir.glob(f"{name}_*.deb"), "unpacked")
    shutil.copytree("unpacked/usr", files, symlinks=True, dirs_exist_ok=True)
    module = MANIFEST["modules"][-1]
    assert Path(module["sources"][-1]["path"]).name == tarball.name
    shutil.copytree(SOURCE_DIR / "flatpak", "source/flatpak")
    for folder in ("_build", module["sources"][-1]["dest"]):
        Path("source", folder).mkdir()
    shutil.copy(tarball, Path("source", module["sources"][-1]["dest"]))
    for command in module["post-install"]:
        run("sh", "-c", command.replace("/app/", f"{files}/"), cwd="source/_build")


def install(env, debian_dir, tarball):
    def flatpak(*words):
        run("flatpak", *words, env=env, timeout=600)

    runtime, version = MANIFEST["runtime"], MANIFEST["runtime-version"]
    files = Path("files").resolve()
    make_application(files, debian_dir, tarball)
    make_runtime(Path("runtime"), [files / "bin/calor-gui"])
    flatpak("build-export", "--runtime", "repo", "runtime", version)
    flatpak("remote-add", "--user", "--no-gpg-verify", "here", "repo")
    flatpak("install", "--user", "--noninteractive", "here", runtime)
    flatpak("build-init", "app", MANIFEST["id"], runtime, runtime, version)
    shutil.copytree(files, "app/files", symlinks=True, dirs_exist_ok=True)
    flatpak("build-finish", f"--command={MANIFEST['command']}", *MANIFEST["finish-args"], "app")
    flatpak("build-export", "--disable-sandbox", "repo", "app")
    flatpak("install", "--user", "--noninteractive", "here", MANIFEST["id"])


def test_builder_reads_the_manifest():
    require("flatpak-builder")
    done = run("flatpak-builder", "--show-manifest", MANIFEST_PATH)
    assert done.stderr == ""
    assert len(json.loads(done.stdout)["modules"]) == len(MANIFEST["modules"])


def test_window_collects_on_the_host(debian_dir, portable_tarball, work_dir, hw):
    require("flatpak", SPAWN, *driver.PROGRAMS)
    project = steps.make_project(application="env", parameters=work_dir / build("split.c"),
                                 **{"knob.sampling-mode": hw})
    (work_dir / "home").mkdir(mode=0o700)
    with contextlib.closing(driver.Desktop(work_dir / "home")) as desktop:
        install(desktop.env, debian_dir, portable_tarball)

        def press_until(key, title):
            def is_shown():
                if key:
                    desktop.run("xdotool", "key", key)
                name = run("xdotool", "getactivewindow", "getwindowname", env=desktop.env,
                           status=None)
                assert window.poll() is None
                return re.search(title, name.stdout)

            driver.wait_until(is_shown, f"the window {title}")

        command = ["flatpak", "run", MANIFEST["id"], project]
        with subprocess.Popen(command, env=desktop.env) as window:
            try:
                press_until(None, "Calor")
                press_until("F5", "r000hs")
                manifest = project / "r000hs/manifest.json"
                driver.wait_until(lambda: manifest.exists()
                                  and json.loads(manifest.read_text())["complete"], "the result")
            finally:
                run("flatpak", "kill", MANIFEST["id"], env=desktop.env, status=None)

    [collector] = work_dir.glob(f"home/.var/app/{MANIFEST['id']}/data/collector-*/bin/calor")
    read = {"result": project / "r000hs", "launcher": [collector], "env": {"PATH": os.defpath}}
    assert summary(**read)["info"]["Sampling Mode"] == hw
    assert rows(**read)[0]["Source File"] == "split.c"
