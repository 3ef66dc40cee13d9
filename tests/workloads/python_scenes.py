"""Known CPU time in each way in which Python runs code. Prints "truth SCENE SECONDS"."""

import asyncio
import ctypes
import multiprocessing
import os
import sys
import threading
import time

SECONDS = 0.08


def burn(seconds=SECONDS):
    until = time.thread_time() + seconds
    # As FOR_CPU_TIME in truth.h, which says why.
    while (left := until - time.thread_time()) > 0:
        end = time.monotonic() + left
        while time.monotonic() < end:
            sum([i * i for i in range(3000)])


def measure(scene):
    start = time.thread_time()
    scene()
    os.write(1, f"truth {scene.__name__} {time.thread_time() - start}\n".encode())


def lines():
    for _ in range(3):
        until = time.thread_time() + SECONDS
        while time.thread_time() < until:
            pow(3, 200000)  # the hot line


class Größe:
    def 計算(self, item):
        burn()


def callback():
    sorted([0], key=Größe().計算)


def native():
    ctypes.CDLL("./plugin_a.so").plugin_a(ctypes.c_double(SECONDS))  # the native call


def through_native():
    @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
    def compare(first, second):
        burn()
        return 0

    ctypes.CDLL(None).bsearch(None, b"x", ctypes.c_size_t(1), ctypes.c_size_t(1), compare)


def inner_items():
    for _ in range(4):
        yield burn(SECONDS / 4)


def outer_items():
    yield from inner_items()


def generators():
    list(outer_items())


async def inner_task():
    await asyncio.sleep(0)
    burn()


async def outer_task():
    await inner_task()


def coroutines():
    asyncio.run(outer_task())


def descend(depth):
    return descend(depth - 1) if depth else burn()


def deep():
    descend(3000)


def too_deep():
    descend(20000)


def in_thread():
    burn()


def in_fork():
    burn()


def in_spawn():
    burn()


def in_forkserver():
    burn()


def main():
    sys.setrecursionlimit(30000)
    for scene in (lines, callback, native, through_native, generators, coroutines, deep, too_deep):
        measure(scene)
    methods = {"fork": in_fork, "spawn": in_spawn, "forkserver": in_forkserver}
    children = [multiprocessing.get_context(method).Process(target=measure, args=[scene])
                for method, scene in methods.items()]
    for child in [*children, threading.Thread(target=measure, args=[in_thread])]:
        child.start()
        child.join()


if __name__ == "__main__":
    main()
