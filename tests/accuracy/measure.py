#!/usr/bin/env python3
"""Sets graphbench beside the bare timing loop, in interleaved processes. Needs a GPU."""

import argparse
import json
import random
import statistics
import subprocess
from collections import defaultdict
from pathlib import Path

Times = dict[str, float]

STATE = "/profiler:none"


def output_of(command: list[str]) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def bare_times(build: Path) -> Times:
    lines = output_of([str(build / "tests/bare_loop")]).splitlines()
    return {name: float(value) for name, value in (line.rsplit(" ", 1) for line in lines)}


def graphbench_times(build: Path, names: list[str]) -> Times:
    report = output_of([
        str(build / "bin/graphbench"),
        f"--benchmark_filter=^({'|'.join(names)}){STATE}",
        "--benchmark_repetitions=1",
        "--benchmark_format=json",
    ])
    rows = json.loads(report)["benchmarks"]
    return {row["name"].removesuffix(STATE): row["real_time"] for row in rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder with tests: build/release")
    parser.add_argument("--processes", type=int, default=40, help="for each side")
    arguments = parser.parse_args()

    rows = {name: name.partition("@")[0] for name in bare_times(arguments.build)}
    samples: dict[tuple[str, str], list[float]] = defaultdict(list)
    order = random.Random(1)
    for _ in range(arguments.processes):
        for side in order.sample(["bare", "graphbench"], 2):
            if side == "bare":
                times = bare_times(arguments.build)
            else:
                times = graphbench_times(arguments.build, sorted(set(rows.values())))
            for name, time in times.items():
                samples[side, name].append(time)

    print("| Benchmark | Bare loop (us) | graphbench (us) | Difference |")
    print("| --- | --: | --: | --: |")
    for name, row in rows.items():
        bare = statistics.median(samples["bare", name])
        ours = statistics.median(samples["graphbench", row])
        title = f"`{row}`{name.removeprefix(row).replace('@', ', ')}"
        print(f"| {title} | {bare:.2f} | {ours:.2f} | {ours / bare - 1:+.1%} |")


if __name__ == "__main__":
    main()
