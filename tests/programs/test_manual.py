"""The manual pages and the completion, which the build makes from the option table."""

import os
import re
from pathlib import Path

import pytest
from support import BUILD_DIR, CALOR_GUI, SOURCE_DIR, calor, require, run

MADE = BUILD_DIR / "src/cli/manual"
FRAMEWORK = Path("/usr/share/bash-completion/bash_completion")


def render(page):
    require("man")
    done = run("man", "--warnings", "-l", page,
               env={**os.environ, "MANWIDTH": "200", "LC_ALL": "C.UTF-8"})
    assert done.stderr == ""
    return done.stdout


def complete(line, script=MADE / "calor"):
    """What Tab offers at the end of a line."""
    if not FRAMEWORK.exists():
        pytest.skip("bash-completion is not installed")
    words = re.findall(r"[=:]|[^ =:]+", line) + [""] * line.endswith(" ")
    program = """source "$1"; source "$2"; COMP_LINE=$3; shift 3
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_POINT=${#COMP_LINE}
        "_$(basename "$1" | tr - _)" "$1"; printf '%s\\n' "${COMPREPLY[@]}" """
    return set(run("bash", "-c", program, "bash", FRAMEWORK, script, line, *words).stdout.split())


def test_page_has_every_option_and_knob_of_the_help():
    page = render(MADE / "calor.1")
    topics = [["collect", "memory-consumption"], ["collect"], ["report"], ["import"], ["finalize"]]
    terms = {term for topic in topics for term in
             re.findall(r"^  ([-a-z][-\w]+)", calor("-help", *topic).stdout, re.M)}
    assert len(terms) > 60 and [term for term in terms if term not in page] == []


def test_page_names_the_variables_that_move_files():
    variables = render(MADE / "calor.1").partition("\nENVIRONMENT\n")[2]
    assert {"TMPDIR", "XDG_CACHE_HOME"} <= set(variables.split())


def test_help_has_no_empty_entry():
    assert not re.search(r"^ +$", calor("-help", "report").stdout, re.M)


def test_page_of_the_window_has_its_options():
    if not CALOR_GUI.exists():
        pytest.skip("this build has no window")
    page = render(SOURCE_DIR / "data/calor-gui.1")
    options = set(re.findall(r"--\w+", run(CALOR_GUI, "--help").stdout))
    assert "--view" in options and [option for option in options if option not in page] == []
    script = SOURCE_DIR / "data/calor-gui.bash"
    assert complete(f"{CALOR_GUI} r --view fl", script) == {"flame-graph"}


@pytest.mark.parametrize("line, offered", [
    ("calor -re", {"-report"}),
    ("calor --vers", {"-version"}),
    ("calor -c hot", {"hotspots"}),
    ("calor -collect hotspots -no-f", {"-no-follow-child"}),
    ("calor -report hotspots -no-f", set()),
    ("calor -collect hotspots -knob sampling-", {"sampling-mode=", "sampling-interval="}),
    ("calor -collect hotspots -k sampling-mode=", {"auto", "hw", "sw"}),
    ("calor -collect memory-consumption -knob mem", {"mem-object-size-min-thres="}),
    ("calor -report hotspots -group-by module,source-l", {"module,source-line"}),
    ("calor -report hotspots -filter modu", {"module="}),
    ("calor -report summary -r bef", {"before"}),
    ("calor -collect hotspots -knob stack-size=0 -- sha256s", {"sha256sum"}),
    ("calor -collect hotspots sha256s", {"sha256sum"}),
])
def test_completion(line, offered):
    Path("before").mkdir()
    assert complete(line) == offered
