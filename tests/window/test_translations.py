"""Every text that is marked for translation reaches the template."""

import re

import support

MARK = re.compile(r'\b(N_|NC_|C_|_|ngettext)\(\s*"|translatable="yes"')


def test_potfiles_lists_every_marked_file():
    root = support.SOURCE_DIR
    marked = {str(path.relative_to(root))
              for pattern in ("src/**/*.[ch]", "ui/*.ui") for path in root.glob(pattern)
              if MARK.search(path.read_text())}
    listed = set((root / "po" / "POTFILES").read_text().split())
    assert marked - listed == set()
    assert [name for name in listed if not (root / name).exists()] == []
