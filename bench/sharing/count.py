# SPDX-License-Identifier: MIT
"""Count the library's writes to shared cache lines, and calculate its ceiling on 64 cores.

It runs 64 workers on however few CPUs there are, and times nothing. It needs gcc and binutils.
Reads, prefetches, and writes by the C library and the kernel are not counted.
"""

import argparse
import math
import os
import resource
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent

CASES = {
    "submit": "submit",
    "group": "submit, all in one group",
    "keyed": "submit, each with its own key",
    "spawn": "spawn, in a tree of groups",
    "fork": "fork, in Fibonacci",
    "loop": "loop, a whole call",
    "piece": "loop, a piece at grain 1",
}

# For each operation: its writes to lines of each kind, and its visits to the hottest line.
KINDS = ["Kept", "Handed on", "Pool-wide"]
KNOWN = {
    "shared": [0, 0, 1, 1],
    "twice": [0, 0, 2, 2],
    "locked": [0, 0, 4, 1],
    "apart": [0, 0, 0, 0],
    "robbed": [1, 0, 0, 0],
    "handed": [0, 1, 0, 0],
}

STEADY = 0.01  # visits for each operation, from which a line can be pool-wide
RARE = 0.1  # the share of a line's visits that can move it, below which one thread keeps it
TIMEOUT = 120
MEMORY = 4 << 30

FLAGS = ["-std=c11", "-O3", "-g", "-D_GNU_SOURCE", '-DTIDE_VERSION="counted"',
         *(f"-I{ROOT / folder}" for folder in ["core", "core/include", "queues"])]
# With the macro undefined, the library compiles the code that it releases.
COUNTED = ["-fsanitize=thread", "-U__SANITIZE_THREAD__", "-Wno-tsan",
           "--param=tsan-instrument-func-entry-exit=0"]


@dataclass
class Line:
    writes: int = 0
    visits: list[int] = field(default_factory=list)  # of each thread that wrote it
    sites: Counter[int] = field(default_factory=Counter)

    def moves(self) -> int:
        """The visits that could move it: its main writer fetches it only after another has."""
        total = sum(self.visits)
        return min(total, 2 * (total - max(self.visits)))

    def kind(self, operations: int) -> str:
        if self.moves() < RARE * sum(self.visits):
            return "Kept"
        if len(self.visits) > 2 and self.moves() >= STEADY * operations:
            return "Pool-wide"
        return "Handed on"


@dataclass
class Result:
    operations: int
    lines: list[Line]  # those that several threads wrote, the hottest first

    def of_kind(self, kind: str) -> list[Line]:
        return [line for line in self.lines if line.kind(self.operations) == kind]

    def figures(self) -> list[float]:
        writes = [sum(line.writes for line in self.of_kind(kind)) for kind in KINDS]
        hottest = max((line.moves() for line in self.of_kind("Pool-wide")), default=0)
        return [count / self.operations for count in [*writes, hottest]]


def call(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True,
                          timeout=TIMEOUT).stdout


def build(folder: Path, counted: list[Path], plain: list[Path]) -> Path:
    def compile_one(source: Path) -> Path:
        output = folder / f"{source.parent.name}-{source.stem}.o"
        call("gcc", *FLAGS, *(COUNTED if source in counted else []), "-c", source, "-o", output)
        return output

    with ThreadPoolExecutor(min(len(os.sched_getaffinity(0)), 8)) as compilers:
        objects = list(compilers.map(compile_one, [*counted, *plain, HERE / "counter.c"]))
    call("gcc", "-no-pie", "-pthread", *objects, "-o", folder / "counted")
    return folder / "counted"


def measure(program: Path, *arguments: str) -> Result:
    operations, *rows = call(program, *arguments).splitlines()
    lines: defaultdict[int, Line] = defaultdict(Line)
    for row in rows:
        _, address, site, writes, visits = map(int, row.split())
        if site:
            lines[address].sites[site] += visits
        else:
            lines[address].writes += writes
            lines[address].visits.append(visits)
    shared = [line for line in lines.values() if len(line.visits) > 1]
    return Result(int(operations), sorted(shared, key=Line.moves, reverse=True))


def print_table(results: dict[str, Result], move_ns: float) -> None:
    print("| Operation |", " | ".join(KINDS), "| Hottest line | Calculated ceiling |")
    print("|---|" + "--:|" * 5)
    for case, result in results.items():
        *writes, hottest = result.figures()
        ending = "- | no shared line"
        if hottest:
            ceiling = float(f"{1000 / (hottest * move_ns):.2g}")
            ending = f"{hottest:.2f} | {ceiling:g}"
        print(f"| {CASES[case]} |", *(f"{count:.2f} |" for count in writes), ending, "|")
    print(f"""
Counted for each operation: its writes to lines that other threads also write, by kind of line,
and its visits to the hottest pool-wide line. A line is pool-wide if three or more threads write
it, with at least {STEADY} visits for each operation. The ceiling is a calculation, in millions of
operations a second on 64 cores, supposing that each visit moves the line and takes {move_ns:g} ns.\
""")


def name_of(program: Path, site: int) -> str:
    """A site is a return address, so the write is just before it."""
    words = call("addr2line", "-fise", program, hex(site - 1)).splitlines()
    return " < ".join(f"{function} {place.split()[0]}"
                      for function, place in zip(words[::2], words[1::2]))


def print_lines(program: Path, case: str, result: Result, count: int) -> None:
    print(f"\n{CASES[case]}:")
    for line in result.lines[:count]:
        print(f"- {line.moves() / result.operations:.3g} visits, {len(line.visits)} writers,",
              line.kind(result.operations).lower())
        for site, visits in line.sites.most_common(3):
            print(f"  - {visits / sum(line.visits):.0%} `{name_of(program, site)}`")


def check(folder: Path) -> bool:
    program = build(folder, [HERE / "known.c"], [])
    passed = True
    for case, known in KNOWN.items():
        counted = measure(program, case).figures()
        print(f"{case}: ok" if counted == known else f"{case}: counted {counted}, not {known}")
        passed &= counted == known
    return passed


def report(folder: Path, options: argparse.Namespace) -> None:
    core = [path for path in sorted(ROOT.glob("core/*/*.c")) if path.parent.name != "admin"]
    program = build(folder, [*core, ROOT / "queues/mutex.c"], [HERE / "workloads.c"])
    results = {case: measure(program, case, *(["sites"] if options.lines else []))
               for case in options.only or CASES}
    print_table(results, options.move_ns)
    if options.lines:
        for case, result in results.items():
            print_lines(program, case, result, options.lines)


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/sharing/run", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CASES, help="count only these")
    parser.add_argument("--move-ns", type=float, default=50, metavar="NS",
                        help="the time supposed for a line to move between cores (default 50)")
    parser.add_argument("--lines", type=int, default=0, metavar="N",
                        help="name the code that writes each case's N hottest lines")
    parser.add_argument("--check", action="store_true", help="try the counter on known cases")
    options = parser.parse_args()
    if not 0 < options.move_ns < math.inf or options.lines < 0:
        parser.error("--move-ns must be positive, and --lines must not be negative")

    limit, hard_limit = resource.getrlimit(resource.RLIMIT_AS)
    if limit == resource.RLIM_INFINITY or limit > MEMORY:
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, hard_limit))
    with tempfile.TemporaryDirectory() as folder:
        if options.check:
            return 0 if check(Path(folder)) else 1
        report(Path(folder), options)
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, subprocess.SubprocessError) as error:
        sys.exit(str(error))
