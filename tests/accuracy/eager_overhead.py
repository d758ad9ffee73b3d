#!/usr/bin/env python3
"""Shows what the tap adds to a step of eager PyTorch.

usage: eager_overhead.py GRAPHBENCH

Processes with the tap and without it take turns at short blocks of steps, so that a change in the
host's speed reaches both alike.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from multiprocessing.connection import Client, Listener

PAIRS = 6
BLOCKS = 20
STEPS = {"100 small kernels": 40, "ResNet-50 at batch 1": 8}


def serve(address: str, is_tapped: bool) -> None:
    import torch
    import torchvision

    torch.set_default_device("cuda")
    torch.set_grad_enabled(False)
    small = torch.ones(1024)
    model = torchvision.models.resnet50().half().eval()
    image = torch.randn(1, 3, 224, 224).half()
    steps: list[Callable[[], object]] = [lambda: [small.mul_(1.0) for _ in range(100)],
                                         lambda: model(image)]
    work = dict(zip(STEPS, steps))
    with Client(address) as leader:
        leader.send(is_tapped)
        while name := leader.recv():
            times = []
            for _ in range(STEPS[name]):
                began = time.perf_counter()
                work[name]()
                torch.cuda.synchronize()
                times.append(time.perf_counter() - began)
            leader.send(1e6 * statistics.median(times))


def lead(graphbench: str, folder: str) -> None:
    with Listener(f"{folder}/socket", backlog=2 * PAIRS) as listener:
        own = [sys.executable, __file__, str(listener.address)]
        # `record` runs a program once, with the tap.
        commands = [[*own, "bare"] for _ in range(PAIRS)] + [
            [graphbench, "record", f"--out={folder}/{pair}.json", "--", *own, "tapped"]
            for pair in range(PAIRS)]
        processes = [subprocess.Popen(each, stderr=subprocess.DEVNULL) for each in commands]
        workers = [listener.accept() for _ in processes]
    tapped = [worker.recv() for worker in workers]
    for name in STEPS:
        times: list[list[float]] = [[] for _ in workers]
        for _ in range(BLOCKS):
            for worker, of_worker in zip(workers, times):
                worker.send(name)
                of_worker.append(worker.recv())
        bare, traced = (sorted(round(statistics.median(each)) for each, kind in zip(times, tapped)
                               if kind == wanted) for wanted in (False, True))
        added = statistics.median(traced) / statistics.median(bare) - 1
        print(f"{name}: {added:+.1%}. In us, bare processes: {bare}, and tapped ones: {traced}")
    for worker in workers:
        worker.send("")
    for process in processes:
        process.wait()


if __name__ == "__main__":
    if len(sys.argv) == 3:
        serve(sys.argv[1], sys.argv[2] == "tapped")
    else:
        with tempfile.TemporaryDirectory() as scratch:
            lead(sys.argv[1], scratch)
