#!/usr/bin/env python3
"""Holds a program's rows against its own stopwatch, and shows what the tap adds to its calls.

usage: tap_overhead.py BUILD_FOLDER
"""

import collections
import json
import pathlib
import statistics
import subprocess
import sys
import tempfile


def main() -> None:
    build = pathlib.Path(sys.argv[1])
    own: dict[str, list[float]] = collections.defaultdict(list)
    with tempfile.NamedTemporaryFile("r") as stopwatch:
        output = subprocess.run(
            [build / "bin/graphbench", "--profilers=none", "--benchmark_format=json", "--",
             build / "tests/timed_program", stopwatch.name], check=True, stdout=subprocess.PIPE)
        for line in stopwatch:
            name, time = line.split()
            own[name].append(float(time))
    rows = {row["name"]: row["real_time"] for row in json.loads(output.stdout)["benchmarks"]}

    print("Graphs 1, 2 and 3 are chains of 10, 100 and 1,000 kernels. Times are in us.")
    for name, times in own.items():
        # The first run reads memory between its calls, and gives no times.
        middle = statistics.median(times[1:])
        ours = rows.get(f"Program/{name}/profiler:none_median")
        against = "" if ours is None else f"{ours:10.2f} in graphbench, {ours / middle - 1:+.1%}"
        print(f"{name:32}{middle:10.2f}{against}")


if __name__ == "__main__":
    main()
