"""What the window may show for a figure of a report."""

import re


class Figure:
    """A report has rounded it once already, so one that lies halfway may show as either neighbour.

    It equals each of those texts, and as a string it is an expression that matches them.
    """

    def __init__(self, value, error, decimals, unit):
        self.texts = {f"{round(bound, decimals) + 0.0:.{decimals}f}{unit}"
                      for bound in (value - error, value + error)}

    def __eq__(self, text):
        return text in self.texts

    def __repr__(self):
        return "(?:%s)" % "|".join(map(re.escape, sorted(self.texts)))


def seconds(value):
    """Of a report, or a sum of a few of those."""
    return Figure(value, 2e-6, 3, "s")


def percent(value):
    """Of a report, or a share of its seconds."""
    return Figure(value, 5e-3, 1, "%")
