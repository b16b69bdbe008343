# SPDX-License-Identifier: MIT
"""A run as a document: what was measured, the tables, the targets and the recommendation."""

import shlex
from collections.abc import Callable, Iterator

from . import ages, recommend, summary, targets
from .document import Cell, Document, Table
from .results import Run
from .sections import Section, label_of, sections_of
from .units import merit, spell, spell_figure
from .verdicts import Outcome

# From a subject, a case and the name of a value.
CellMaker = Callable[[str, str, str], Cell]

OUTCOMES = {Outcome.MET: Cell("met", "good"), Outcome.MISSED: Cell("MISSED", "bad"),
            Outcome.CLOSE: Cell("too close to tell")}
# A shorter run is not worth reading.
LEAST_SCALE = 0.1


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
    return Cell(spell_figure(value, figure), "good" if is_best(run, subject, case, value) else "")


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
    return Table(section.title, ["", *(ages.marked(run, name) for name in subjects)],
                 [[Cell(f"{label_of(case)} {section.rows[value]}".strip()),
                   *(cell(subject, case, value) for subject in subjects)] for case, value in rows],
                 [*filter(None, [section.note]), *reasons_in(run, section)])


def tally_of(run: Run) -> str:
    outcomes = [each.outcome for each in targets.judge(run)]
    counts = [f"{outcomes.count(each)} {each.value}" for each in OUTCOMES]
    if lacking := len(targets.applying_to(run)) - len(outcomes):
        counts.append(f"{lacking} not in this run")
    return f"Targets: {', '.join(counts)}." if outcomes else ""


def table_of_targets(run: Run, title: str, *outcomes: Outcome) -> Table | None:
    verdicts = targets.judge(run)
    if not verdicts:
        return None
    rest = " --peers with no filter has them all." * (len(verdicts) < len(targets.applying_to(run)))
    return Table(title, ["", "target", "measured", "where"],
                 [[OUTCOMES[each.outcome], Cell(each.target), Cell(each.measured), Cell(each.where)]
                  for each in verdicts if each.outcome in outcomes],
                 [tally_of(run) + rest], prose=True)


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
        alike.setdefault((subject.version, subject.note), []).append(ages.marked(run, subject.name))
    for (version, note), names in alike.items():
        yield f"{', '.join(names)} {version}".strip() + f": {note}"
    if run.scale < LEAST_SCALE:
        yield "This run only shows that the benchmarks work: its figures mean nothing."


def heading_of(run: Run) -> str:
    worth = "too short to mean anything" if run.scale < LEAST_SCALE else \
        f"medians of {run.repetitions()}"
    return f"{run.machine.cpus} CPUs, {run.machine.cpu}: {worth}. {ages.legend_of(run)}".strip()


def legend_of(run: Run) -> str:
    counts = {len(each.repetitions) for each in run.measurements} - {0}
    how_many = f"{min(counts)} to {max(counts)}" if len(counts) > 1 else run.repetitions()
    return (f"Each figure is the median of {how_many}, ± half the distance between the quartiles. "
            "Of the figures for one measure, the best median is marked, however small its lead. "
            + ages.legend_of(run)).strip()


def document_of(run: Run) -> Document:
    tables = (table_of(run, section, lambda *at: cell_of(run, *at))
              for section in sections_of(run))
    return Document(list(facts_of(run)), legend_of(run), list(filter(None, tables)),
                    table_of_targets(run, "Targets, each by its worst case", *Outcome),
                    summary.table_of(run), recommend.advice_from(run), heading_of(run),
                    tally_of(run))
