#!/usr/bin/env python3
"""Holds replays against the programs that they were recorded from, and prints a Markdown table.

usage: replay_fidelity.py GRAPHBENCH FOLDER TIMES 'PROGRAM.py [ARGUMENT...]'...

Each program is recorded, and then run TIMES - 1 times more for the times of its calls. After each
run the recording is replayed, so that both see the same host. The files stay in FOLDER.
"""

import json
import statistics
import subprocess
import sys
from pathlib import Path

# A replay's case, and what the recording calls the same thing in the program.
CASES = [("Instantiate", "InstantiateAgain"), ("FirstInstantiate", "Instantiate"),
         ("FirstLaunch", "FirstLaunch"), ("Update", "Update"), ("LaunchCall", "LaunchCall"),
         ("RoundTrip", "DeviceTime")]
ROUNDS = 2

Times = dict[str, float]


def measure(graphbench: str, program: str, folder: Path, run: int) -> tuple[Times, Times]:
    """Returns the microseconds of the most used graph, in the program and in its replay."""
    name = Path(program.split()[0]).stem
    recording, results = folder / f"{name}.json", folder / f"{name}-replay-{run}.json"
    own = recording if run == 1 else folder / f"{name}-run-{run}.json"
    flags = [] if run == 1 else ["--no-durations"]
    subprocess.run([graphbench, "record", f"--out={own}", *flags, "--", sys.executable,
                    *program.split()], check=True, stdout=sys.stderr)
    subprocess.run([graphbench, f"--replay={recording}", f"--graph={main_graph(recording)[0]}",
                    "--profilers=none", "--benchmark_filter=-Bytes|rotation",
                    f"--benchmark_repetitions={ROUNDS}", f"--benchmark_out={results}"],
                   check=True, stdout=subprocess.DEVNULL)
    replayed = {row["run_name"].split("/")[1]: row["real_time"]
                for row in json.loads(results.read_text())["benchmarks"]
                if row.get("aggregate_name") == "median"}
    return main_graph(own)[1], replayed


def main_graph(recording: Path) -> tuple[int, Times]:
    """The number and the times of the graph that was launched most."""
    graphs = json.loads(recording.read_text())["graphs"]
    graph = max(graphs, key=lambda each: int(each["launches"]))
    return graph["number"], {call: time / 1000 for call, time in graph["measured_ns"].items()}


def main() -> None:
    graphbench, folder, times, *programs = sys.argv[1:]
    Path(folder).mkdir(parents=True, exist_ok=True)
    print("| Program | Call | In the program (us) | Its range | Replay (us) | Difference |")
    print("| --- | --- | --: | --: | --: | --: |")
    for program in programs:
        name = Path(program.split()[0]).stem
        runs = [measure(graphbench, program, Path(folder), run) for run in range(1, int(times) + 1)]
        for case, call in CASES:
            pairs = [(own[call], replayed[case]) for own, replayed in runs
                     if call in own and case in replayed]
            if not pairs:
                continue
            owns, replays = zip(*pairs)
            own, replay = statistics.median(owns), statistics.median(replays)
            print(f"| {name} | {call} | {own:.1f} | {min(owns):.1f} to {max(owns):.1f} | "
                  f"{replay:.1f} | {replay / own - 1:+.0%} |", flush=True)


if __name__ == "__main__":
    main()
