"""Waits for the GIL, and sleeps from two lines that have one native stack."""

import ctypes
import threading
import time

ROUNDS = 3
HOLD_US = 100000


def hold(reader_is_ready, holder_is_ready):
    for _ in range(ROUNDS):
        reader_is_ready.acquire()
        holder_is_ready.release()
        ctypes.PyDLL(None).usleep(HOLD_US)  # keeps the GIL
        time.sleep(0.001)


def want(reader_is_ready, holder_is_ready):
    for _ in range(ROUNDS):
        start = time.monotonic()
        reader_is_ready.release()
        holder_is_ready.acquire()  # wants the GIL back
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
