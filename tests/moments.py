"""Random moments at which to kill something, and what must hold of a result afterwards.

CALOR_KILL_MOMENTS sets how many there are for each victim, and CALOR_KILL_SEED which.
"""

import os
import random
from pathlib import Path

from support import calor

N_MOMENTS = int(os.environ.get("CALOR_KILL_MOMENTS", "4"))
SEED = os.environ.get("CALOR_KILL_SEED", "1")
RESULT_ENTRIES = {"manifest.json", "run0.events", "symbols", "sources"}


def moments(victim, share=1):
    """(number, fraction of the victim's life), one from each of as many equal stretches."""
    chance, count = random.Random(f"{victim} {SEED}"), max(round(N_MOMENTS * share), 2)
    fractions = [(i + chance.random()) / count for i in range(count)]
    chance.shuffle(fractions)
    return list(enumerate(fractions))


def segments_of(pid):
    """The shared memory that a process has made, and that still exists."""
    lines = Path("/proc/sysvipc/shm").read_text().splitlines()[1:]
    return [line for line in lines if line.split()[4] == str(pid)]


def read_or_refusal(result, report="summary"):
    """A report as JSON, or None after one line that says why there is none and what to do."""
    done = calor("-report", report, "-r", result, "-format", "json", status=None)
    if done.returncode == 0:
        return done.stdout
    assert done.returncode == 2 and len(done.stderr.splitlines()) == 1, done.stderr
    assert str(result) in done.stderr and "; " in done.stderr, done.stderr
    return None


def hidden_entries(folder="."):
    return [path for path in Path(folder).rglob(".arriving*")]
