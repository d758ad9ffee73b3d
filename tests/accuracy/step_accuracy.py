#!/usr/bin/env python3
"""Holds Program/Step against the mean step that a program prints, with the tap and without it.

usage: step_accuracy.py GRAPHBENCH ROUNDS [FLAG...] -- COMMAND...

The program must print "mean_step=N" or "mean_step_us=N", in microseconds.
"""

import json
import re
import statistics
import subprocess
import sys
import tempfile


def own_steps(output: str) -> list[float]:
    return [float(each) for each in re.findall(r"mean_step(?:_us)?=([0-9.]+)", output)]


def main() -> None:
    graphbench, rounds = sys.argv[1], int(sys.argv[2])
    dashes = sys.argv.index("--")
    flags, command = sys.argv[3:dashes], sys.argv[dashes + 1:]
    with tempfile.NamedTemporaryFile("r") as printed:
        run = subprocess.run(
            [graphbench, "--profilers=none", f"--benchmark_repetitions={rounds}", *flags,
             "--benchmark_format=json", "--", "sh", "-c", 'exec "$@" >>"$0"', printed.name,
             *command], capture_output=True, text=True, check=False)
        # The first run reads memory between its calls, and gives no times.
        own = own_steps(printed.read())[1:]
    rows = [row for row in json.loads(run.stdout or "{}").get("benchmarks", [])
            if re.fullmatch(r"Program/Step/profiler:(none|external)", row["name"])]
    if not rows or len(rows) != len(own):
        sys.exit(f"{len(rows)} steps for {len(own)} runs, with status {run.returncode}")
    worst = max((row["real_time"] / time - 1 for row, time in zip(rows, own)), key=abs)
    bare = [own_steps(subprocess.check_output(command, text=True))[0] for _ in range(rounds)]
    print(f"{rows[0]['iterations']} steps of {statistics.median(own):.1f} us, "
          f"and {statistics.median(bare):.1f} with no tap; the worst error is {worst:+.1%}")


if __name__ == "__main__":
    main()
