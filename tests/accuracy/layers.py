"""layers.py LAYERS LOCK: replays a graph of that many layers, in a run that lasts three seconds.

It has the GPU to itself while it holds the file LOCK, and sleeps for what is left of its time.
"""

import fcntl
import importlib
import sys
import time

END = time.monotonic() + 2.8
cupy = importlib.import_module("cupy")

cupy.cuda.runtime.getDeviceCount()
with open(sys.argv[2], "a", encoding="utf-8") as lock:
    fcntl.flock(lock, fcntl.LOCK_EX)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        values = cupy.ones(1 << 21, dtype="float32")
        cupy.tanh(values, out=values)
        stream.begin_capture()
        for _ in range(int(sys.argv[1])):
            cupy.tanh(values, out=values)
        graph = stream.end_capture()
        for _ in range(400):
            graph.launch()
            stream.synchronize()
time.sleep(max(END - time.monotonic(), 0))
