#!/usr/bin/env python3
"""Shows whether cases that share a process disturb each other. Needs a GPU.

Takes one row of every case from a run just made on this machine.
Measures each again in a process that does nothing else, and prints the comparison: alone as the
base, the run as the new.
"""

import argparse
import json
import math
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path


def distance_from_usual_size(name: str) -> float:
    size = re.search(r"/(?:nodes|trips|count):(\d+)", name)
    return abs(math.log((1 + int(size[1])) / 101)) if size else 0


def choose_rows(run: Path) -> list[str]:
    by_case = defaultdict(list)
    for row in json.loads(run.read_text())["benchmarks"]:
        name = row["run_name"]
        if name.endswith("/profiler:none") and not name.startswith("Init/") and row["iterations"]:
            by_case[tuple(name.split("/")[:2])].append(name)
    return [min(names, key=distance_from_usual_size) for names in by_case.values()]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphbench", help="the program")
    parser.add_argument("run", type=Path, help="its JSON of a whole suite")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()

    names = choose_rows(arguments.run)
    with tempfile.TemporaryDirectory() as alone:
        for index, name in enumerate(names * arguments.rounds):
            subprocess.run(
                [arguments.graphbench, "--suite=full", f"--benchmark_filter=^{name}$",
                 "--benchmark_repetitions=1", f"--benchmark_out={alone}/{index}.json"],
                check=True, capture_output=True)
        return subprocess.run(
            [arguments.graphbench, "compare", "--all", f"--benchmark_filter=^({'|'.join(names)})$",
             alone, arguments.run]).returncode


if __name__ == "__main__":
    sys.exit(main())
