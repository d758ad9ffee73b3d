#!/usr/bin/env python3
"""Counts the false alarms of start-up rows when the host's load changes between runs.

usage: start_under_load.py GRAPHBENCH [FLAG...]

It makes six runs under each of four loads, and compares every ordered pair. It does that again with
the start's control taken out of the files, and with Init/Process made slower in the idle runs.
"""

import collections
import itertools
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROWS = "Init/(Process|LoadDriver|cuInit|Context|ModuleLoad|FirstKernel|Total)/"
REPEATS = 6
# Each core gets one of these. `timeout` ends it even if this script is killed.
LOADS: dict[str, list[str]] = {
    "idle": [],
    "spin": ["sh", "-c", "while :; do :; done"],
    "memory": [sys.executable, "-c", "while True: bytes(bytearray(200_000_000))"],
    "starts": ["sh", "-c", "while :; do /bin/true; done"],
}


def measure(command: list[str], load: list[str], file: Path) -> None:
    cores = len(os.sched_getaffinity(0)) if load else 0
    others = [subprocess.Popen(["timeout", "120", *load]) for _ in range(cores)]
    try:
        subprocess.run([*command, "--profilers=none", f"--benchmark_filter={ROWS}",
                        f"--benchmark_out={file}"], check=True, capture_output=True)
    finally:
        for other in others:
            other.terminate()
            other.wait()


def edited(file: Path, has_control: bool, factor: float) -> Path:
    results = json.loads(file.read_text())
    for row in results["benchmarks"]:
        if not has_control:
            row.pop("control_start_us", None)
        if row["name"].startswith("Init/Process/"):
            row["real_time"] *= factor
    copy = file.with_suffix(f".{has_control}-{factor}.json")
    copy.write_text(json.dumps(results))
    return copy


def tally(graphbench: str, files: list[Path], has_control: bool, factor: float) -> str:
    copies = [(edited(each, has_control, 1), edited(each, has_control, factor)) for each in files]
    statuses = collections.Counter(
        subprocess.run([graphbench, "compare", base, slowed], capture_output=True).returncode
        for (base, _), (_, slowed) in itertools.permutations(copies, 2))
    return f"{statuses.total()} pairs: {statuses[1]} exit with 1, {statuses[3]} with 3"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        files: dict[str, list[Path]] = {name: [] for name in LOADS}
        for repeat, name in itertools.product(range(REPEATS), LOADS):
            files[name].append(Path(folder, f"{name}-{repeat}.json"))
            measure(sys.argv[1:], LOADS[name], files[name][-1])
        every = list(itertools.chain(*files.values()))
        for has_control in (True, False):
            print("With the start's control" if has_control else "Without it")
            print("  unchanged:", tally(sys.argv[1], every, has_control, 1))
            print("  idle, Init/Process 50% slower:",
                  tally(sys.argv[1], files["idle"], has_control, 1.5))


if __name__ == "__main__":
    main()
