# SPDX-License-Identifier: MIT
"""A saved run: its types, and reading and writing it. docs/benchmark.md describes the format."""

import dataclasses
import json
import math
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import dacite

from .figures import Figure

FORMAT_VERSION = 1
RATE = "tasks_per_s"
BESIDE = "-old"  # ends the name of a backend from the build that --beside names

# These arguments are words, and all others are whole numbers.
CASE_NAME = re.compile(r"\w+(/(of|pin|pool):\w+|/\w+:[0-9]{1,18})*")


class BenchError(Exception):
    """A failure whose message is all that the user needs."""


@dataclass
class Repetition:
    values: dict[str, float]
    series: dict[str, list[list[float]]]  # [x, y] points, by rising x


@dataclass
class Measurement:
    """One case on one subject. It has repetitions, or the reason why it cannot have any."""

    subject: str
    case: str
    cannot: str | None = None
    failure: str | None = None
    repetitions: list[Repetition] = field(default_factory=list)


@dataclass
class Subject:
    name: str
    role: str  # backend, beside, baseline, peer or limit
    version: str
    note: str
    source: str | None = None  # of a backend from outside the tree


@dataclass
class Machine:
    cpu: str
    cpus: int
    memory_bytes: int
    system: str
    load_average: float  # over the minute before the run


@dataclass
class Run:
    format_version: int
    started: str
    arguments: list[str]
    scale: float
    own_load: bool
    machine: Machine
    versions: dict[str, str]
    subjects: list[Subject]
    measurements: list[Measurement]

    def names(self, *roles: str) -> list[str]:
        """The subjects that have one of the roles, or all of them."""
        return [each.name for each in self.subjects if not roles or each.role in roles]

    def cases(self, workload: str) -> list[str]:
        return list(dict.fromkeys(each.case for each in self.measurements
                                  if workload_of(each.case) == workload))

    def shapes_by_task_length(self) -> dict[int, list[str]]:
        """The cases of throughput that are the user's own, or unpinned with an ordinary pool."""
        shapes: dict[int, list[str]] = {}
        for case in self.cases("throughput"):
            given = arguments_of(case)
            if self.own_load or not (given.keys() & {"cpus", "pin", "capacity"}
                                     or given.get("workers") == "1000"):
                shapes.setdefault(int(given.get("task_ns", 0)), []).append(case)
        return shapes

    def repetitions(self) -> int:
        return max(len(each.repetitions) for each in self.measurements)

    @cached_property
    def index(self) -> dict[tuple[str, str], Measurement]:
        return {(each.subject, each.case): each for each in self.measurements}

    def find(self, subject: str, case: str) -> Measurement | None:
        return self.index.get((subject, case))

    def figure(self, subject: str, case: str, value: str = RATE) -> Figure | None:
        found = self.find(subject, case)
        repetitions = found.repetitions if found else []
        values = [each.values[value] for each in repetitions if value in each.values]
        return Figure(values) if values else None


def workload_of(case: str) -> str:
    return case.partition("/")[0]


def arguments_of(case: str) -> dict[str, str]:
    return dict(part.split(":") for part in case.split("/")[1:])


def save(run: Run, path: Path) -> None:
    path.write_text(json.dumps(dataclasses.asdict(run), allow_nan=False) + "\n")


def finite(text: str) -> float:
    if not math.isfinite(float(text)):
        raise ValueError(f"{text} is not a finite number")
    return float(text)


def check(run: Run) -> None:
    """What the types alone do not ensure."""
    if not run.measurements:
        raise ValueError("it has no measurements")
    for each in run.measurements:
        if each.subject not in run.names():
            raise ValueError(f"{each.subject!r} is measured, but is not among the subjects")
        if not CASE_NAME.fullmatch(each.case):
            raise ValueError(f"{each.case!r} is not the name of a case")
        if any(len(point) != 2 for repetition in each.repetitions
               for points in repetition.series.values() for point in points):
            raise ValueError(f"a point in {each.case} is not a pair")


def load(path: Path) -> Run:
    try:
        data = json.loads(path.read_bytes(), parse_float=finite, parse_constant=finite)
        if not isinstance(data, dict) or "format_version" not in data:
            raise ValueError("it has no format_version")
        if data["format_version"] != FORMAT_VERSION:
            raise BenchError(f"{path} is in format {data['format_version']!r}, and this version "
                             f"of tidepool reads format {FORMAT_VERSION}")
        run = dacite.from_dict(Run, data)
        check(run)
    except (ValueError, RecursionError, dacite.DaciteError) as error:
        raise BenchError(f"{path} is not a saved run: {error}") from error
    return run
