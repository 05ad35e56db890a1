"""Checks pyopencl's arrays, reductions and scans against numpy."""
import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array

queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()))
host = np.arange(10_000, dtype=np.int64)
device = cl_array.to_device(queue, host)

np.testing.assert_array_equal((3 * device + device).get(), 4 * host)
np.testing.assert_array_equal(cl_array.cumsum(device).get(), np.cumsum(host))
assert cl_array.dot(device, device).get() == host @ host

# The event outlives its queue, and pyopencl retains the queue that the query returns.
marker = cl.enqueue_marker(cl.CommandQueue(queue.context))
marker.wait()
assert marker.command_queue.context == queue.context

print(cl_array.sum(device).get())
