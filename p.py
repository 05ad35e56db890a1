import pyopencl as cl, ctypes
ctx=cl.create_some_context(False); q=cl.CommandQueue(ctx)
def f():
    e=cl.enqueue_marker(q); ctypes.pythonapi.Py_IncRef(ctypes.py_object(e))
f(); q.finish()
