#!/usr/bin/env python3
"""Holds replays against the programs that they were recorded from, and prints a Markdown table.

usage: replay_fidelity.py GRAPHBENCH FOLDER TIMES PROGRAM.py...

Each program is recorded TIMES times, and each recording is replayed at once, so that both see the
same host. The recordings and the results stay in FOLDER.
"""

import json
import statistics
import subprocess
import sys
from pathlib import Path

# A replay's case, and what the recording calls the same thing in the program.
CASES = [("Instantiate", "InstantiateAgain"), ("Instantiate", "Instantiate"),
         ("FirstLaunch", "FirstLaunch"), ("Update", "Update"), ("LaunchCall", "LaunchCall"),
         ("RoundTrip", "DeviceTime")]
ROUNDS = 3

Times = dict[str, float]


def measure(graphbench: str, program: str, stem: Path) -> tuple[Times, Times]:
    """Returns the microseconds of the most used graph, in the program and in its replay."""
    recording, results = stem.with_suffix(".json"), stem.with_suffix(".results.json")
    subprocess.run([graphbench, "record", f"--out={recording}", "--", sys.executable, program],
                   check=True, stdout=sys.stderr)
    subprocess.run([graphbench, f"--replay={recording}", "--profilers=none",
                    "--benchmark_filter=-Bytes|rotation", f"--benchmark_repetitions={ROUNDS}",
                    f"--benchmark_out={results}"], check=True, stdout=subprocess.DEVNULL)
    rows = [row for row in json.loads(results.read_text())["benchmarks"]
            if row.get("aggregate_name") == "median"]
    number = rows[0]["run_name"].split("/")[3]
    replayed = {row["run_name"].split("/")[1]: row["real_time"]
                for row in rows if row["run_name"].split("/")[3] == number}
    graph = next(graph for graph in json.loads(recording.read_text())["graphs"]
                 if number == f"graph:{graph['number']}")
    return {name: time / 1000 for name, time in graph["measured_ns"].items()}, replayed


def main() -> None:
    graphbench, folder, times, *programs = sys.argv[1:]
    Path(folder).mkdir(parents=True, exist_ok=True)
    print("| Program | Call | In the program (us) | Its range | Replay (us) | Difference |")
    print("| --- | --- | --: | --: | --: | --: |")
    for program in programs:
        name = Path(program).stem
        runs = [measure(graphbench, program, Path(folder, f"{name}-{run}"))
                for run in range(1, int(times) + 1)]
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
