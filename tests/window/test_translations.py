"""Marked texts reach the template, and a translation changes words and never data."""

import csv
import os
import re
from pathlib import Path

import pytest

import support

MARK = re.compile(r'\b(N_|NC_|C_|_|ngettext)\(\s*"|translatable="yes"')
PO_DIR = support.SOURCE_DIR / "po"


def test_potfiles_lists_every_marked_file():
    root = support.SOURCE_DIR
    marked = {str(path.relative_to(root))
              for pattern in ("src/**/*.[ch]", "ui/*.ui") for path in root.glob(pattern)
              if MARK.search(path.read_text())}
    listed = set((root / "po" / "POTFILES").read_text().split())
    assert marked - listed == set()
    assert [name for name in listed if not (root / name).exists()] == []


@pytest.mark.parametrize("catalog", sorted(PO_DIR.glob("*.po")), ids=lambda path: path.stem)
def test_a_translation_keeps_the_format_directives(catalog):
    """The template says which texts are formats. Those with no translation are let pass."""
    support.require("msgmerge", "msgfmt")
    support.run("msgmerge", "--no-fuzzy-matching", "-o", "merged.po", catalog, PO_DIR / "calor.pot")
    support.run("msgfmt", "--check", "merged.po")
    assert catalog.stem in (PO_DIR / "LINGUAS").read_text().split()


@pytest.fixture
def german():
    Path("locales").mkdir()
    if support.run("sh", "-c", "localedef -i de_DE -f UTF-8 locales/de_DE.UTF-8",
                   status=None).returncode:
        pytest.skip("the sources of locales are not installed")
    return {"LOCPATH": str(Path("locales").resolve()), "LC_ALL": "de_DE.UTF-8"}


def test_a_narrow_german_window_cuts_no_chooser_and_shows_its_tab(open_window, german):
    import driver

    def is_whole(widget):
        (left, _, width, _), (edge, _, room, _) = widget.box(), window.active_box()
        return edge <= left and left + width <= edge + room

    support.collect(support.build("burn.c"), 0.1)
    window = open_window("r", "--view", "source", "--function", "burn", env=german)
    titles = [window.find("combo box", name).find("label", name)
              for name in ("Prozess", "Thread", "Modul")]
    widths = driver.wait_until(lambda: all(sizes := [title.box()[2] for title in titles]) and sizes,
                               "a layout")
    window.xdotool("getactivewindow", "windowsize", 800, 600)
    tab = window.find("page tab", "burn.c")
    driver.wait_until(lambda: window.active_box()[2] == 800 and is_whole(tab)
                      and is_whole(window.find("check box", "Inlines")), "the narrow layout")
    assert [title.box()[2] for title in titles] == widths


def test_a_german_window_exports_what_the_command_line_reports(open_window, desktop, german):
    import driver
    import steps

    def read(path):
        return driver.wait_until(lambda: path.exists() and path.read_text(), f"the file {path}")

    support.require("xclip")
    support.collect(support.build("split.c"), 0.1)
    window = open_window("r", "--view", "bottom-up", env=german)
    window.find("page tab", "Übersicht")
    window.find("tree table", "Bottom-up").find(name="CPU-Zeit")
    window.find("table row", "shared_leaf")

    window.key("ctrl+e")
    steps.accept_path(window, "Als CSV exportieren", "Speichern")
    exported = list(csv.DictReader(read(Path("hotspots.csv")).splitlines()))
    text = support.calor("-report", "hotspots", "-r", "r", "-format=csv", "-csv-delimiter=,").stdout
    assert re.fullmatch(r"\d+\.\d{6}", exported[0]["CPU Time"])
    shares = [float(row.pop("Percent")) for row in exported]  # The report has no such column.
    assert sum(shares) == pytest.approx(100, abs=0.01)
    assert exported == [{name: row[name] for name in exported[0]}
                        for row in csv.DictReader(text.splitlines())]

    window.key("alt+4")
    window.find("table row", "Gesamt").click()
    window.key("ctrl+c")
    window.label("In die Zwischenablage kopiert")
    assert "\nTotal\t" in desktop.run("xclip", "-o", "-selection", "clipboard")

    window.key("F10")
    window.find("menu item", "Exportieren").press()
    window.find("menu item", re.compile("^Flame Graph")).press()
    steps.accept_path(window, "Flame Graph exportieren", "Speichern")
    assert read(Path("home/r.svg")) == support.calor("-report", "flame-graph", "-r", "r").stdout

    summary = ["-report", "summary", "-r", "r"]
    in_german = support.calor(*summary, env={**os.environ, **german}).stdout
    assert "Elapsed Time" in in_german
    assert in_german == support.calor(*summary).stdout
