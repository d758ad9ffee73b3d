"""Finds names that a file uses, and that none of its #includes declares.

usage: check_includes.py COMPILE_COMMANDS FILE...

A unity build hides these, and compiling each file on its own would take several minutes. So ctags
says which files declare each name, and the compiler which files each library header brings.
"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

INCLUDE = re.compile(r'^#include ([<"])(.+)[>"]', re.MULTILINE)
NOT_CODE = re.compile(r'R"(\w*)\(.*?\)\1"|"(\\.|[^"\\\n])*"|\'(\\.|[^\'\\\n])\'|//[^\n]*|/\*.*?\*/'
                      r'|^(#include|#if|TEST)[^\n]*', re.DOTALL | re.MULTILINE)
# A library's name with its namespace, a call, or a name with a capital.
USE = re.compile(r"(?<![\w.:])(?<!->)((?:std|fmt)::\w+|\w+(?=\()|k?[A-Z]\w*)")
C_LIBRARY = re.compile(r"/usr/include/(?!cu|nv)([\w-]+-gnu/)?(sys/|bits/)?[\w-]+\.h")
# ctags cannot read CUDA's headers, and some files define these as macros.
UNCHECKED = re.compile(r"cu|CU|static_assert")
# ctags would take these macros for names.
IGNORED = "_GLIBCXX_VISIBILITY+,__THROW,__THROWNL,__wur,__nonnull+"
FORWARD_DECLARATION = r"--regex-C++=/^(class|struct) ([A-Z]\w+);/\2/c/"


def output_of(command: list[str], given: str) -> str:
    finished = subprocess.run(command, input=given, capture_output=True, text=True, check=False)
    if finished.returncode != 0:
        sys.exit(finished.stderr)
    return finished.stdout


@cache
def included_by(file: str) -> frozenset[str]:
    """The project's files by their paths, and library headers as "<name>"."""
    found = {file}
    for bracket, name in INCLUDE.findall(Path(file).read_text()):
        found |= {f"<{name}>"} if bracket == "<" else included_by(name)
    return frozenset(found)


def library_files(headers: list[str], commands: Path) -> dict[str, set[str]]:
    folders = sorted(set(re.findall(r"-isystem (\S+)", commands.read_text())))
    compiler = ["c++", "-std=c++20", "-xc++", "-M", "-MG", *(f"-I{each}" for each in folders), "-"]

    def files_of(header: str) -> set[str]:
        return set(re.findall(r" (/\S+)", output_of(compiler, f"#include {header}\n")))

    with ThreadPoolExecutor() as pool:
        return dict(zip(headers, pool.map(files_of, headers)))


def read_tags(files: set[str], kinds: str) -> list[dict[str, str]]:
    command = ["ctags", "--language-force=C++", f"--kinds-C++={kinds}", "--if0=yes", "-I", IGNORED,
               FORWARD_DECLARATION, "--output-format=json", "--fields=NFKs", "-L-"]
    return [json.loads(line) for line in output_of(command, "\n".join(files)).splitlines()]


class Declarations:
    """The files that declare each name."""

    def __init__(self, own: set[str], of_libraries: set[str]) -> None:
        self.needed: dict[str, set[str]] = defaultdict(set)
        # A plain name may also be that of a member or a variable.
        self.possible: dict[str, set[str]] = defaultdict(set)
        for tag in read_tags(own, "+plzNZxD") + read_tags(of_libraries, "+pNx-m"):
            name, path, scope = tag["name"], tag["path"], tag.get("scope", "")
            self.possible[name].add(path)
            if tag.get("scopeKind", "namespace") != "namespace":
                continue
            if scope.startswith("std") or "/fmt/" in path:
                name = ("fmt::" if "/fmt/" in path else "std::") + name
                self.possible[name].add(path)
            elif path not in own and (scope or not C_LIBRARY.fullmatch(path)):
                continue
            self.needed[name].add(path)


def missing_names(file: str, reached: set[str], declared: Declarations) -> set[str]:
    used = set(USE.findall(NOT_CODE.sub(" ", Path(file).read_text()).replace("ranges::", "")))
    return {name for name in used if not UNCHECKED.match(name)
            and declared.needed[name] and reached.isdisjoint(declared.possible[name])}


def main() -> int:
    files = sys.argv[2:]
    own = set(output_of(["git", "ls-files", "*.h", "*.cpp"], "").splitlines()) | set(files)
    headers = {name for file in own for name in included_by(file) if name.startswith("<")}
    brought = library_files(sorted(headers), Path(sys.argv[1]))
    declared = Declarations(own, set().union(*brought.values()))
    status = 0
    for file in files:
        reached = set().union(*(brought.get(name, {name}) for name in included_by(file)))
        for name in sorted(missing_names(file, reached, declared)):
            print(f"{file}: no #include declares {name}")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
