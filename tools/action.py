"""The step of action.yml: fetches a pull request's base, and becomes `graphbench-ci check`."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from typing import NoReturn


def refuse(cause: str) -> NoReturn:
    print(f"graphbench: {cause}", file=sys.stderr)
    sys.exit(2)


def git(*arguments: str) -> str:
    finished = subprocess.run(["git", *arguments], stdout=subprocess.PIPE, text=True,
                              errors="replace", check=False)
    if finished.returncode != 0:
        refuse(f"git {' '.join(arguments)} failed")
    return finished.stdout.strip()


def take(variable: str) -> str:
    """Removes it, so that the measured program has only the job's own variables."""
    return os.environ.pop(variable, "").strip()


def words_of(name: str) -> list[str]:
    try:
        return shlex.split(take("INPUT_" + name.upper().replace("-", "_")).replace("\\\n", ""))
    except ValueError as error:
        refuse(f"the input '{name}': {error}")


def base_of_event() -> str:
    """The checkout is a merge with the base, which may be newer than the event's."""
    base, head = take("EVENT_BASE"), take("EVENT_HEAD")
    header = git("cat-file", "commit", "HEAD").split("\n\n")[0]
    parents: list[str] = re.findall(r"^parent (\w+)", header, re.MULTILINE)
    return parents[0] if parents[1:] == [head] else base


def fetched(revision: str) -> str:
    """actions/checkout brings only one commit by default."""
    lookup = ["git", "rev-parse", "--quiet", "--verify", "--end-of-options", revision + "^{commit}"]
    if subprocess.run(lookup, stdout=subprocess.DEVNULL, check=False).returncode == 0:
        return revision
    depth = ["--depth=1"] if git("rev-parse", "--is-shallow-repository") == "true" else []
    git("fetch", "--quiet", "--no-tags", *depth, "--", "origin", re.sub("^origin/", "", revision))
    return git("rev-parse", "FETCH_HEAD")


def main() -> None:
    command = words_of("command")
    if not command:
        refuse("the input 'command' is empty")
    base, given = base_of_event(), take("INPUT_AGAINST")
    if not given and base == git("rev-parse", "HEAD"):
        refuse("the checkout is of the pull request's base, so there is no change to check")
    revision = given or base
    if not revision:
        refuse("this event has no pull request, so give the input 'against'")
    setups = take("INPUT_SETUP").replace("\\\n", "").splitlines()
    arguments = ["check", f"--against={fetched(revision)}",
                 *(f"--setup={line}" for line in setups if line.strip()),
                 *words_of("check-flags"), "--", *words_of("run-flags"), "--", *command]
    # With none installed, the action's own checkout builds itself.
    own = Path(__file__).resolve().parents[1] / "analysis" / "ci" / "graphbench-ci"
    program = shutil.which("graphbench-ci") or str(own)
    # Python ignores these, and the measured program would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(program, [program, *arguments])


if __name__ == "__main__":
    main()
