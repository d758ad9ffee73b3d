#!/usr/bin/env python3
"""Holds the account of each workload's start against the workload's own clock.

start_accuracy.py GRAPHBENCH PYTHON NAME... [-- FLAG...]    the names are in start_workloads.py
"""
import json
import pathlib
import statistics
import subprocess
import sys
import tempfile

WORKLOADS = pathlib.Path(__file__).with_name("start_workloads.py")
RUNS = 3
TIMED = ("imports", "garbage_collection")


def measure(graphbench: str, python: str, name: str, flags: list[str]) -> list[float]:
    with tempfile.NamedTemporaryFile("r") as own_file:
        audit = subprocess.run(
            [graphbench, "audit", "--once", "--format=json", "--ready=^ready$", *flags, "--",
             python, WORKLOADS, name, own_file.name], capture_output=True, check=False)
        if audit.returncode > 1:
            sys.exit(audit.stderr.decode(errors="replace"))
        own = json.load(own_file)
    start = json.loads(audit.stdout)["start"]
    parts = {part["name"]: part["seconds"] for part in start["parts"]}
    pairs = [time for part in TIMED for time in (own[part], parts.get(part, 0))]
    return [own["seconds"], start["seconds"], *pairs,
            100 * parts.get("unexplained", 0) / start["seconds"]]


def main() -> None:
    words = sys.argv[1:] + ["--"]
    graphbench, python, *names = words[:words.index("--")]
    flags = words[words.index("--") + 1:-1]
    print("name", *(f"own {each} | {each}" for each in ("start", *TIMED)), "unexplained %",
          sep=" | ")
    for name in names:
        runs = [measure(graphbench, python, name, flags) for _ in range(RUNS)]
        print(name, *(f"{statistics.median(column):.3f}" for column in zip(*runs)), sep=" | ")


if __name__ == "__main__":
    main()
