# SPDX-License-Identifier: MIT
"""A run as a document: what was measured, the tables, the targets and the recommendation."""

import shlex
from collections.abc import Callable, Iterator

from . import recommend, targets
from .document import Cell, Document, Table
from .results import Run
from .sections import SECTIONS, Section, label_of
from .units import merit, spell

# From a subject, a case and the name of a value.
CellMaker = Callable[[str, str, str], Cell]


def has_too_few_samples(run: Run, subject: str, case: str, value: str) -> bool:
    quantity, _, rank = value.partition(".")
    samples = run.figure(subject, case, f"{quantity}.count")
    return rank == "p99.9" and samples is not None and samples.median < 1000


def is_best(run: Run, subject: str, case: str, value: str) -> bool:
    merits = {name: merit(value, figure.median) for name in run.names()
              if name not in run.names("limit") and (figure := run.figure(name, case, value))}
    return len(set(merits.values())) > 1 and merits.get(subject) == max(merits.values())


def cell_of(run: Run, subject: str, case: str, value: str) -> Cell:
    found, figure = run.find(subject, case), run.figure(subject, case, value)
    if found and found.failure:
        return Cell("failed", "bad")
    if not figure:
        return Cell("cannot" if found and found.cannot else "-")
    if has_too_few_samples(run, subject, case, value):
        return Cell("too few")
    spread = f" ±{min(figure.spread, 9.99):.0%}" if len(figure.values) > 1 else ""
    return Cell(spell(value, figure.median) + spread,
                "good" if is_best(run, subject, case, value) else "")


def reasons_in(run: Run, section: Section) -> Iterator[str]:
    cases = run.cases(section.workload)
    reasons: dict[str, dict[str, None]] = {}
    for each in run.measurements:
        if each.case in cases and (each.cannot or each.failure):
            reason = f"Cannot ({each.cannot})" if each.cannot else f"Failed ({each.failure})"
            reasons.setdefault(reason, {})[each.subject] = None
    for reason, subjects in reasons.items():
        yield f"{reason}: {', '.join(subjects)}."


def table_of(run: Run, section: Section, cell: CellMaker) -> Table | None:
    """A column for each subject that has a figure. A note names those that cannot have one."""
    rows = [(case, value) for case in run.cases(section.workload) for value in section.rows]
    if not rows:
        return None
    subjects = [name for name in run.names() if any(run.figure(name, *row) for row in rows)]
    return Table(section.title, ["", *subjects],
                 [[Cell(f"{label_of(case)} {section.rows[value]}".strip()),
                   *(cell(subject, case, value) for subject in subjects)] for case, value in rows],
                 [*filter(None, [section.note]), *reasons_in(run, section)])


def table_of_targets(run: Run) -> Table | None:
    verdicts = [] if run.own_load else targets.judge(run)
    if not verdicts:
        return None
    lacking = len(targets.applying_to(run)) - len(verdicts)
    return Table("Targets, each by its worst case", ["", "target", "measured", "where"],
                 [[Cell("met", "good") if each.met else Cell("MISSED", "bad"),
                   Cell(each.target), Cell(each.measured), Cell(each.where)] for each in verdicts],
                 [f"Not judged, for want of a case or a subject: {lacking}. --peers with no "
                  "filter has them all."] if lacking else [], prose=True)


def summary_of(run: Run) -> str:
    return f"{shlex.join(['bench/run', *run.arguments])}, started {run.started}"


def facts_of(run: Run) -> Iterator[str]:
    machine = run.machine
    yield summary_of(run)
    yield (f"{machine.cpus} CPUs, {machine.cpu}, {spell('_bytes', machine.memory_bytes)}, "
           f"{machine.system}, load {machine.load_average:.1f} before the run")
    yield ", ".join(f"{name} {version}" for name, version in run.versions.items())
    alike: dict[tuple[str, str], list[str]] = {}
    for subject in run.subjects:
        alike.setdefault((subject.version, subject.note), []).append(subject.name)
    for (version, note), names in alike.items():
        yield f"{', '.join(names)} {version}".strip() + f": {note}"
    if run.scale < 0.1:
        yield "This run only shows that the benchmarks work: its figures mean nothing."


def document_of(run: Run) -> Document:
    tables = (table_of(run, section, lambda *at: cell_of(run, *at)) for section in SECTIONS)
    legend = (f"Each figure is the median of {run.repetitions()}, ± half the distance between the "
              "quartiles. The best median of a row is marked, however small its lead.")
    return Document(list(facts_of(run)), legend, list(filter(None, tables)),
                    table_of_targets(run), recommend.advice_from(run))
