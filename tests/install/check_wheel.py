"""Checks a wheel's tag against what auditwheel finds in it.

usage: check_wheel.py WHEEL

auditwheel's own verdict does not serve, because it counts a bundled C++ library as the system's.
"""

import json
import re
import subprocess
import sys

# A link to the NVIDIA driver, which each run makes.
EXTERNAL = ["libgraphbench-driver.so"]


def main() -> None:
    wheel = sys.argv[1]
    tag = re.search(r"-py3-none-manylinux_2_(\d+)_\w+\.whl$", wheel)
    if not tag:
        sys.exit(f"{wheel} is not for every Python 3 on manylinux")
    found = json.loads(subprocess.check_output(
        [sys.executable, "-m", "auditwheel", "show", "--json", wheel]))
    if list(found["external_libs"]) != EXTERNAL or found["unsupported_isa"]:
        sys.exit(f"{wheel} needs more than manylinux gives: {found}")
    newest = max(map(int, re.findall(r"GLIBC_2\.(\d+)", str(found["versioned_symbols"]))))
    if newest > int(tag[1]):
        sys.exit(f"{wheel} needs glibc 2.{newest}")


if __name__ == "__main__":
    main()
