"""Makes and frees frames and code objects as fast as it can, while threads come and go.

Each made function calls only the one with its own number, so a stale name shows in a stack.
"""

import sys
import threading
import time

SOURCE = """
def made_{0}():
    return sum(map(leaf_{0}, items_{0}()))
def items_{0}():
    yield from range(40)
def leaf_{0}(item):
    return item
"""


class Thing:
    def __init__(self, depth):
        self.rest = Thing(depth - 1) if depth else None

    def __del__(self):
        pass


def descend(depth):
    """Deep enough to map and unmap chunks of the interpreter's stack."""
    if depth == 0:
        raise LookupError
    descend(depth - 1)


def step(number):
    names = {}
    exec(compile(SOURCE.format(number), f"<made {number}>", "exec"), names)
    for _ in range(20):
        names[f"made_{number}"]()
    names.clear()
    Thing(20)
    try:
        descend(300)
    except LookupError:
        pass


def linger():
    while True:
        step(9999)
        time.sleep(0.001)


def main():
    threading.Thread(target=linger, daemon=True).start()
    number, until = 1000, time.process_time() + float(sys.argv[1])
    while time.process_time() < until:
        for number in range(number + 1, number + 10):
            step(number)
        thread = threading.Thread(target=step, args=[number])
        thread.start()
        thread.join()


main()
