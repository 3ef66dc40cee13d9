"""Waits for the GIL, and sleeps from two lines that have one native stack."""

import ctypes
import threading
import time
from functools import partial
from operator import call

ROUNDS = 3
HOLD_US = 100000


def hold(reader_is_ready, holder_is_ready):
    """Calls that map() makes have no bytecode between them, at which the GIL could change hands."""
    sleep_with_gil = partial(ctypes.PyDLL(None).usleep, HOLD_US)
    for _ in range(ROUNDS):
        reader_is_ready.acquire()
        list(map(call, [holder_is_ready.release, sleep_with_gil]))  # keeps the GIL
        time.sleep(0.001)


def want(reader_is_ready, holder_is_ready):
    for _ in range(ROUNDS):
        start = time.monotonic()
        list(map(call, [reader_is_ready.release, holder_is_ready.acquire]))  # wants the GIL back
        print("truth want", time.monotonic() - start)


def naps():
    for _ in range(5):
        start = time.monotonic()
        time.sleep(0.01)  # the short nap
        middle = time.monotonic()
        time.sleep(0.03)  # the long nap
        print("truth short", middle - start)
        print("truth long", time.monotonic() - middle)


def main():
    locks = [threading.Lock(), threading.Lock()]
    for lock in locks:
        lock.acquire()
    holder = threading.Thread(target=hold, args=locks)
    holder.start()
    want(*locks)
    holder.join()
    naps()


main()
