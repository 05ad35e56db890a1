"""Uses pyopencl in the forked workers of a multiprocessing pool."""
import multiprocessing
import sys

import numpy as np
import pyopencl as cl

fork = multiprocessing.get_context("fork")


def open_queue():
    return cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()))


def square(number, queue=None):
    queue = queue or open_queue()
    cell = np.array([number], dtype=np.int32)
    buffer = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=cell)
    program = cl.Program(queue.context, "kernel void square(global int *n) { *n *= *n; }").build()
    program.square(queue, (1,), None, buffer)
    cl.enqueue_copy(queue, cell, buffer)
    return int(cell[0])


def finish_inherited():
    try:
        inherited.finish()
    except cl.Error as error:
        return cl.status_code.to_string(error.code)


if sys.argv[1] == "own":
    cl.get_platforms()
    with fork.Pool(2) as pool:
        print(pool.map(square, [2, 3, 4]), square(5))
else:
    inherited = open_queue()
    with fork.Pool(1) as pool:
        print(pool.apply(finish_inherited), square(5, inherited))
