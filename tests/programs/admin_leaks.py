"""Keeps a buffer from each of SITES places and prints its process id, then leaks 50 more for each line of input."""
import os
import sys

import pyopencl as cl

context = cl.create_some_context(interactive=False)
MAKE = "cl.Buffer(context, cl.mem_flags.READ_WRITE, 16)"
kept = [eval(compile(MAKE, f"steady-{site}.py", "eval")) for site in range(int(sys.argv[1]))]


def handle_request():
    kept.append(cl.Buffer(context, cl.mem_flags.READ_WRITE, 1024))


print(os.getpid(), flush=True)
for _ in sys.stdin:
    for _ in range(50):
        handle_request()
    print(len(kept), flush=True)
