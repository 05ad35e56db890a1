"""A leak and an extra release through pyopencl."""
import ctypes

import pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)


def leak(wrapper):
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(wrapper))


def upload():
    leak(cl.Buffer(context, cl.mem_flags.READ_WRITE, 4096))  # @upload


def borrow():
    owner = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4)  # @owner
    cl.Buffer.from_int_ptr(owner.int_ptr, retain=False).release()  # @borrowed
    owner.release()  # @again


upload()  # @script
borrow()
