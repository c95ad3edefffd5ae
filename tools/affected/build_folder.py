"""What CMake, Ninja and CTest know about a build folder."""

import json
import os
import re
import shlex
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, encoding="utf-8", env={**os.environ, "LC_ALL": "C"})


@dataclass(frozen=True)
class Test:
    name: str
    is_long: bool
    # Its command, its environment and its other properties.
    words: list[str]

    def files_in(self, folder: Path) -> set[str]:
        """The paths under the folder that it names, relative to the folder."""
        parts = (part for word in self.words for part in re.split("[;=]", word))
        return {str(Path(p).relative_to(folder)) for p in parts if Path(p).is_relative_to(folder)}

    def setting(self, pattern: str) -> str | None:
        """The first group of the pattern, in the first word that has it."""
        return next((m[1] for word in self.words if (m := re.search(pattern, word))), None)


def tests_of(build: Path, ctest_options: Iterable[str] = ()) -> list[Test]:
    # CTest leaves out the command of a test that is not built yet, so that is read from its files.
    words: dict[str, list[str]] = {}
    for file in build.rglob("CTestTestfile.cmake"):
        calls = r"^(?:add_test|set_tests_properties)\((?:\[=\[)?([^\s\]]+)\S* (.*?)\)$"
        for name, rest in re.findall(calls, file.read_text(), re.MULTILINE | re.DOTALL):
            words.setdefault(name, []).extend(shlex.split(rest.split(" _BACKTRACE_TRIPLES ")[0]))
    listing = output_of("ctest", "--test-dir", build, "--show-only=json-v1", *ctest_options)
    return [
        Test(t["name"], {"name": "LABELS", "value": ["long"]} in t["properties"], words[t["name"]])
        for t in json.loads(listing)["tests"]
    ]


def targets_of(build: Path) -> set[str]:
    listing = output_of("ninja", "-C", build, "-t", "targets", "all")
    return {line.rpartition(": ")[0] for line in listing.splitlines()}


@cache
def objects_of(build: Path, program: str) -> frozenset[str]:
    """Its own and those of the project's shared libraries, which may run code as they load."""
    inputs = output_of("ninja", "-C", build, "-t", "query", program).split("outputs:")[0]
    libraries = re.findall(r"^ +\| ([^/].*\.so[.\d]*)$", inputs, re.MULTILINE)
    own = frozenset(re.findall(r"^ +([^ |].*\.o)$", inputs, re.MULTILINE))
    return own.union(*(objects_of(build, library) for library in libraries))


@dataclass(frozen=True)
class Unit:
    """One run of the compiler. Its object's path is the same in every build folder."""

    source: str
    object: str
    # All that it reads of the checkout.
    files: set[str]


def units_of(build: Path) -> list[Unit]:
    """Those of C and C++, but for sources that only a build would generate."""
    if not build.is_relative_to(ROOT):
        raise SystemExit(f"{build} must be in {ROOT}, and be named with no symbolic link")
    commands = json.loads((build / "compile_commands.json").read_text())
    commands = [c for c in commands if Path(c["file"]).exists() and not c["file"].endswith(".f90")]
    scanned = build / "scanned_commands.json"
    scanned.write_text(json.dumps(commands))
    rules = output_of("clang-scan-deps-22", "-compilation-database", scanned).replace("\\\n", " ")
    units = []
    for rule in rules.splitlines():
        target, *read = (w.replace("\\ ", " ") for w in re.findall(r"(?:\\ |\S)+", rule))
        own = (Path(os.path.normpath(file)) for file in read if file.startswith(f"{ROOT}/"))
        units.append(Unit(read[0], target[:-1], {str(file.relative_to(ROOT)) for file in own}))
    return units
