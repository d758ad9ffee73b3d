"""How often `ab` catches a step that is really slower, and how long it takes.

    ab_power.py GRAPHBENCH TRIALS

The slower program has 42 layers in place of 40.
"""

import json
import pathlib
import shlex
import subprocess
import sys
import tempfile
import time


def trial(graphbench: str) -> bool:
    script = pathlib.Path(__file__).with_name("layers.py")
    commands = [shlex.join([sys.executable, str(script), layers]) for layers in ("40", "42")]
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        ended = subprocess.run(
            [graphbench, "ab", "--format=json", f"--benchmark_out={folder}", *commands],
            stdout=subprocess.PIPE, check=False)
    verdict = json.loads(ended.stdout)
    print(f"{time.monotonic() - began:.0f} s: {verdict['verdict']}: {verdict['reason']}",
          *verdict["causes"], flush=True)
    return ended.returncode == 1


if __name__ == "__main__":
    trials = int(sys.argv[2])
    print(f"caught {sum(trial(sys.argv[1]) for _ in range(trials))} of {trials}")
