"""NumPy, an OpenMP library and MPI, each under a line of Python."""

import ctypes
import os
import time

import numpy
from mpi4py import MPI


def arrays():
    values = numpy.arange(200000.0)
    start = time.thread_time()
    while time.thread_time() < start + 0.15:
        numpy.sin(values, out=values)  # the call of NumPy
    os.write(1, f"truth arrays {time.thread_time() - start}\n".encode())


def team():
    ctypes.CDLL("./team.so").fork_team()


def meet():
    for _ in range(3):
        MPI.COMM_WORLD.Barrier()  # the first barrier
    MPI.COMM_WORLD.Barrier()  # the second barrier


arrays()
team()
meet()
