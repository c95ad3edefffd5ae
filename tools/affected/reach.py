"""Which code can call which, from the relocations in object files.

The build gives each function and each variable a section of its own. So this is the graph from
which a linker would drop what is unused: what a test cannot reach in it, the test cannot run.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from build_folder import output_of

# An object file, and the number of a section in it.
Section = tuple[str, int]

HEADER = re.compile(r"^ +\[ *\d+\] \.rela?\S* +RELA? +\w+ (\w+) \w+ \w+ +\w* +\d+ +(\d+) ", re.M)
SYMBOL = re.compile(r"^ *(\d+): \w+ +\w+ \w+ +(\w+) +\w+ +(\d+|UND) (\S+)$", re.M)
TABLE = re.compile(r"^Relocation section '.*' at offset (\w+) .*\n.*\n((?:.+\n)*)", re.M)
RELOCATED_SYMBOL = re.compile(r"^\w{16} +(\w{8})", re.M)


class CallGraph:
    def __init__(self, build: Path, objects: Iterable[str]) -> None:
        # By mangled name, for the project's own symbols.
        self.defined: dict[str, set[Section]] = defaultdict(set)
        self.sections: dict[str, set[Section]] = defaultdict(set)
        self.with_main: set[str] = set()
        self._exported: dict[str, set[Section]] = defaultdict(set)
        self._named: dict[str, set[Section]] = {}
        self._uses: dict[Section, set[Section | str]] = defaultdict(set)
        files = list(objects)
        with ThreadPoolExecutor() as pool:
            listings = pool.map(lambda file: output_of("readelf", "-SsrW", build / file), files)
            for file, listing in zip(files, listings, strict=True):
                self._add(file, listing)

    def _add(self, file: str, listing: str) -> None:
        symbols: dict[int, Section | str] = {}
        for number, binding, place, name in SYMBOL.findall(listing):
            if place == "UND":
                symbols[int(number)] = name
                continue
            symbols[int(number)] = section = (file, int(place))
            self.sections[file].add(section)
            if name == "main":
                self.with_main.add(file)
            # A file's static initializer is named after its first symbol, but serves them all.
            if "clsolve" in name and "_GLOBAL__sub_I" not in name:
                self.defined[name].add(section)
                if binding != "LOCAL":
                    self._exported[name].add(section)
        owners = {int(offset, 16): int(owner) for offset, owner in HEADER.findall(listing)}
        for offset, rows in TABLE.findall(listing):
            used = {int(number, 16) for number in RELOCATED_SYMBOL.findall(rows)}
            self._uses[file, owners[int(offset, 16)]] |= {symbols[n] for n in used if n in symbols}

    def named(self, *parts: str) -> set[Section]:
        """All that is in a namespace, or has a name. The parts are those between the `::`."""
        mangled = "".join(f"{len(part)}{part}" for part in parts)
        if mangled not in self._named:
            found = (sections for name, sections in self.defined.items() if mangled in name)
            self._named[mangled] = set().union(*found)
        return self._named[mangled]

    def sections_of(self, files: Iterable[str]) -> set[Section]:
        return {section for file in files for section in self.sections[file]}

    def reached_from(self, roots: set[Section], dead_ends: set[Section]) -> dict[Section, int]:
        """All that the roots can reach, each with the fewest calls that lead there."""
        calls = dict.fromkeys(roots, 0)
        pending = deque(roots)
        while pending:
            caller = pending.popleft()
            for use in self._uses[caller]:
                for section in self._exported[use] if isinstance(use, str) else (use,):
                    if section not in calls and section not in dead_ends:
                        calls[section] = calls[caller] + 1
                        pending.append(section)
        return calls
