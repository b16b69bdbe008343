# SPDX-License-Identifier: MIT
"""A saved run: its types, and reading and writing it. docs/benchmark.md describes the format."""

import dataclasses
import json
import statistics
from dataclasses import dataclass, field
from pathlib import Path

import dacite

FORMAT_VERSION = 1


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
    repetitions: list[Repetition] = field(default_factory=list)


@dataclass
class Subject:
    name: str
    role: str  # backend, baseline, peer or limit
    version: str
    note: str


@dataclass
class Machine:
    cpu: str
    cpus: int
    memory_bytes: int
    system: str
    load_average: float  # over the minute before the run


@dataclass(frozen=True)
class Figure:
    """One value over all repetitions."""

    values: list[float]

    @property
    def median(self) -> float:
        return statistics.median(self.values)

    @property
    def spread(self) -> float:
        """Half the distance between the quartiles, as a share of the median."""
        if len(self.values) < 2 or not self.median:
            return 0
        lower, _, upper = statistics.quantiles(self.values, method="inclusive")
        return (upper - lower) / 2 / abs(self.median)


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

    def cases(self) -> list[str]:
        return list(dict.fromkeys(each.case for each in self.measurements))

    def find(self, subject: str, case: str) -> Measurement | None:
        return next((each for each in self.measurements
                     if each.subject == subject and each.case == case), None)

    def figure(self, subject: str, case: str, value: str) -> Figure | None:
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


def load(path: Path) -> Run:
    try:
        data = json.loads(path.read_text())
        version = data.get("format_version") if isinstance(data, dict) else None
        if version != FORMAT_VERSION:
            raise BenchError(f"{path}: format_version is {version}, not {FORMAT_VERSION}")
        return dacite.from_dict(Run, data)
    except (OSError, ValueError, dacite.DaciteError) as error:
        raise BenchError(f"{path}: {error}") from error
