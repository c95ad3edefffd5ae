"""Says what a change can affect, for `tools/dev`. The changed files come on standard input.

main.py units LINT_BUILD                 prints the sources to lint
main.py tests LINT_BUILD BUILD [--long]  prints the tests to run, and explains on standard error
main.py targets BUILD [CTEST OPTION...]  prints what to build for the tests that CTest would run
"""

import re
import sys
import textwrap
from fnmatch import fnmatch
from functools import cache
from pathlib import Path

from build_folder import ROOT, Test, Unit, objects_of, targets_of, tests_of, units_of
from kernels import families_of_files
from reach import CallGraph, Section

# The tests of files that no compiler reads, besides any test whose command names the file. A file
# that is not accounted for is taken to affect every test.
TESTS_OF_OTHER_FILES = {
    "*.md": "python.manual",
    "docs/*": "python.manual",
    "examples/tutorials/*.py": "python.manual",
    "test/docs/*.sh": "python.manual",
    "packaging/*": "python.manual",
    "vcpkg.json": "python.manual",
    "tools/site": "python.manual",
    "python/*": "python.*",
    "test/python/*": "python.*",
    "pyproject.toml": "python.*",
    "tools/programs.py": "python.ipopt",
    "tools/*.py": "python.manual",
    "tools/affected/*": "tools.*",
    "tools/dev": "tools.*",
    "tools/check": "tools.*",
    "tools/lint": "tools.*",
    "tools/run-packed": "tools.*",
    "test/tools/*": "tools.*",
    ".c*": "",
}


# The objects of others' code, of the manual's snippets, and of sources that are built twice.
NOT_LINTED = (
    r"/(nanobind-static|clsolve_manual|clsolve-test-(abi|threads|sanitized|planter|plugin))\.dir/"
)


def sources_to_lint(units: list[Unit], changed: set[str]) -> set[str]:
    affected = (unit for unit in units if unit.files & changed or ".clang-tidy" in changed)
    return {unit.source for unit in affected if not re.search(NOT_LINTED, unit.object)}


class Chooser:
    """A test is affected if its code can reach a changed object, or a changed family of kernels."""

    def __init__(self, build: Path, units: list[Unit], changed: set[str]) -> None:
        self.build = build
        self.tests = tests_of(build)
        self.changed = changed
        self.targets = targets_of(build)
        self.changed_objects = {unit.object for unit in units if unit.files & changed}
        if not self.changed_objects <= self.targets:
            raise SystemExit(f"{build} is not configured as the linter's folder is")
        has_kernel = any(file.startswith("cl/") for file in changed)
        kernels = families_of_files(build / "bin/clsolve") if has_kernel else {}
        self.families = {family for file in changed for family in kernels.get(file, ())}
        known = set(kernels).union(*(unit.files for unit in units))
        known |= {file for test in self.tests for file in test.files_in(ROOT)}
        self.unknown = {
            file
            for file in changed - known
            if not any(fnmatch(file, pattern) for pattern in TESTS_OF_OTHER_FILES)
        }
        built = (t for t in self.targets if t.endswith(".o") and (build / t).exists())
        self.graph = CallGraph(build, built if self.changed_objects or self.families else [])
        # Every context checks its profile against the list of families, which runs none of them.
        self.family_list = self.graph.named("clsolve", "detail", "all_families")
        self.reach = cache(self.reach_of)

    def programs_of(self, test: Test) -> frozenset[str]:
        return frozenset(test.files_in(self.build) & self.targets)

    def reach_of(self, programs: frozenset[str], suites: str | None) -> dict[Section, int]:
        """Boost.Test makes each suite a namespace."""
        own = {file for program in programs for file in objects_of(self.build, program)}
        roots = self.graph.sections_of(own)
        in_suites = [self.graph.named("test", name) & roots for name in (suites or "").split(",")]
        if suites and all(in_suites):
            roots = self.graph.sections_of(own & self.graph.with_main).union(*in_suites)
        return self.graph.reached_from(roots, self.family_list)

    def reached_by(self, test: Test) -> dict[Section, int]:
        return self.reach(self.programs_of(test), test.setting(r"^--run_test=([\w,]+)(/|$)"))

    def families_in(self, test: Test) -> dict[tuple[str, str], int]:
        """The changed shapes and families that the test may launch, and how many calls away."""
        reached = self.reached_by(test)
        return {
            (shape, name): min(reached[section] for section in found)
            for shape, name in self.families
            if test.setting(r"CLSOLVE_SHAPE=(\w+)") in (None, shape)
            if (found := reached.keys() & self.graph.named("detail", "families", name))
        }

    def is_affected(self, test: Test) -> bool:
        if self.unknown or test.files_in(ROOT) & self.changed:
            return True
        for pattern, names in TESTS_OF_OTHER_FILES.items():
            if fnmatch(test.name, names) and any(fnmatch(file, pattern) for file in self.changed):
                return True
        # These read the checkout itself, or install the whole build.
        if not self.programs_of(test):
            return not test.name.startswith("tools.")
        reached = self.reached_by(test)
        if self.families and reached.keys() & self.graph.named("clsolve", "generate_sources"):
            return True
        return any(file in self.changed_objects for file, _ in reached) or bool(
            self.families_in(test)
        )

    def simulations(self) -> list[Test]:
        """Of the suites under Oclgrind, those that are fewest calls from a changed family."""
        suites = [(t, self.families_in(t)) for t in self.tests if t.name.endswith(".oclgrind")]
        return [
            test
            for test, near in suites
            if any(all(near[f] <= other.get(f, near[f]) for _, other in suites) for f in near)
        ]


def explain(heading: str, names: list[str]) -> None:
    if names:
        line = f"{heading} ({len(names)}): {' '.join(sorted(names))}"
        print(
            textwrap.fill(line, 120, subsequent_indent="  ", break_on_hyphens=False),
            file=sys.stderr,
        )


def choose_tests(chooser: Chooser, with_long: bool) -> list[Test]:
    affected = [test for test in chooser.tests if chooser.is_affected(test)]
    simulations = chooser.simulations()
    chosen = [
        test
        for test in affected
        if with_long
        or not test.is_long
        or test in simulations
        or test.files_in(ROOT) & chooser.changed
    ]
    explain("These files may affect any test", list(chooser.unknown))
    explain("Kernel families that changed", [f"{name}.{shape}" for shape, name in chooser.families])
    explain(
        "Left out, since they are not affected",
        [t.name for t in chooser.tests if t not in affected],
    )
    explain("Affected, but left to `check --long`", [t.name for t in affected if t not in chosen])
    return chosen


def targets_for(build: Path, ctest_options: list[str]) -> set[str]:
    named = {file for test in tests_of(build, ctest_options) for file in test.files_in(build)}
    return {"all"} if "." in named else named & targets_of(build)


def answer(action: str, folder: str, *more: str) -> set[str]:
    if action == "targets":
        return targets_for(Path(folder), list(more))
    changed = set(sys.stdin.read().splitlines())
    units = units_of(Path(folder))
    if action == "units":
        return sources_to_lint(units, changed)
    chosen = choose_tests(Chooser(Path(more[0]), units, changed), "--long" in more)
    return {test.name for test in chosen}


if __name__ == "__main__":
    for line in sorted(answer(*sys.argv[1:])):
        print(line)
