"""The manual's links lead somewhere, the README leads to all of it, and the tutorial works."""

import re
import shlex
import shutil

import pytest
from support import SOURCE_DIR, run

README = SOURCE_DIR / "README.md"
DOCS = SOURCE_DIR / "docs"
PAGES = [README, *sorted(DOCS.glob("*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    """As GitHub and GitLab make them of headings."""
    return [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
            for title in re.findall(r"^#+ (.+)", prose(page), re.M)]


def links(page):
    """The file and the anchor of each relative link."""
    for target in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page))):
        name, _, anchor = target.partition("#")
        if "://" not in name:
            yield (page.parent / name).resolve() if name else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    assert not [f"{path.name}#{anchor}" for path, anchor in links(page)
                if not path.exists() or (anchor and anchor not in anchors(path))]


def test_the_readme_lists_every_page():
    assert set(DOCS.glob("*.md")) <= {path for path, _ in links(README)}


def test_every_picture_is_shown():
    assert set(DOCS.glob("pictures/*")) <= {path for page in PAGES for path, _ in links(page)}


def test_the_architecture_names_real_files():
    names = re.findall(r"`([a-z]+/[\w/.-]+)`", prose(DOCS / "architecture.md"))
    assert names
    assert not [name for name in names
                if not (SOURCE_DIR / "src" / name).exists() and not (SOURCE_DIR / name).exists()]


def test_the_tutorial_builds_a_demo_of_fixed_work():
    shutil.copy(SOURCE_DIR / "src" / "demo" / "solver.c", ".")
    run(*shlex.split(re.search(r"^    (cc .*)", prose(DOCS / "tutorial.md"), re.M)[1]), "-Werror")
    assert "After 4 steps" in run("./solver", "4").stdout
    assert "Usage" in run("./solver", "many", status=1).stderr
