"""Checks that Python's own uses of signals survive the proxy. The argument is guest_library.c, compiled."""
import ctypes
import os
import signal
import sys
import threading
import time

work = ctypes.CDLL(sys.argv[1]).work


def expect(kind, action):
    try:
        action()
    except kind:
        return
    sys.exit(f"no {kind.__name__}")


def send(number):
    os.kill(os.getpid(), number)
    time.sleep(60)


signal.signal(signal.SIGINT, signal.default_int_handler)
work(10)
thread = threading.Thread(target=work, args=(10,))
thread.start()
thread.join()

expect(KeyboardInterrupt, lambda: send(signal.SIGINT))
reader, writer = os.pipe()
os.close(reader)
expect(BrokenPipeError, lambda: os.write(writer, b"."))
print("stdio")
signal.signal(signal.SIGTERM, lambda *_: sys.exit(7))
send(signal.SIGTERM)
