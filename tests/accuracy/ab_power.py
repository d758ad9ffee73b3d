"""How often `ab` catches a step that is really slower, and how long it takes.

    ab_power.py GRAPHBENCH TRIALS [AT_ONCE]

The slower program has 42 layers in place of 40. Trials that run at once take turns on the GPU.
"""

import json
import pathlib
import shlex
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor


def trial(graphbench: str, lock: str) -> bool:
    script = pathlib.Path(__file__).with_name("layers.py")
    commands = [shlex.join([sys.executable, str(script), layers, lock]) for layers in ("40", "42")]
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        ended = subprocess.run(
            [graphbench, "ab", "--format=json", f"--benchmark_out={folder}", *commands],
            stdout=subprocess.PIPE, check=False)
    verdict = json.loads(ended.stdout)
    print(f"{time.monotonic() - began:.0f} s: {verdict['verdict']}: {verdict['reason']}",
          *verdict["causes"], flush=True)
    return ended.returncode == 1 and verdict["reason"].startswith("a step takes")


def main() -> None:
    trials = int(sys.argv[2])
    at_once = int(sys.argv[3]) if len(sys.argv) > 3 else 1
    with tempfile.NamedTemporaryFile() as lock, ThreadPoolExecutor(at_once) as pool:
        caught = sum(pool.map(lambda _: trial(sys.argv[1], lock.name), range(trials)))
    print(f"caught {caught} of {trials}")


if __name__ == "__main__":
    main()
