"""Fills the wheel, for Hatchling, with the files of the archive.

pip unpacks them into the environment's own folder, so the commands start no Python.
"""

import os
import platform
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def remove_links(libraries: Path) -> None:
    """A wheel cannot hold links, so each library keeps only the name that the loader asks for."""
    for link in [each for each in libraries.glob("*") if each.is_symlink()]:
        if link.suffix == ".so":
            link.unlink()
        else:
            link.resolve().replace(link)


def platform_tag(root: Path, preset: str) -> str:
    """Names the C library that the build was linked with."""
    if (root / "build" / preset / "uses-conda").exists():
        glibc = re.findall(r"sysroot_linux-64=(\S+)", (root / "environment.yml").read_text())[0]
    else:
        glibc = platform.libc_ver()[1]
    return f"manylinux_{glibc.replace('.', '_')}_{platform.machine()}"


class WheelHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        # pip hides what a build says, so by default this one installs nothing outside its folder.
        variables = {"GRAPHBENCH_INSTALL": "conda", "GRAPHBENCH_PRESET": "release", **os.environ}
        variables.pop("PYTHONPATH", None)  # pip's, which could hide conda's own modules from it
        archive = subprocess.run([root / "tools" / "package"], env=variables, text=True,
                                 stdout=subprocess.PIPE, check=True).stdout.strip()
        tree = root / "build" / "wheel"
        shutil.rmtree(tree, ignore_errors=True)
        tree.mkdir()
        subprocess.run(["tar", "-xf", archive, "-C", tree, "--strip-components=1"], check=True)
        remove_links(tree / "lib" / "graphbench")
        build_data["shared_data"] = {str(each): each.name for each in tree.iterdir()}
        build_data["tag"] = "py3-none-" + platform_tag(root, variables["GRAPHBENCH_PRESET"])
        build_data["pure_python"] = False
