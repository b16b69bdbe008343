# SPDX-License-Identifier: MIT
"""Two saved runs as one document."""

import dataclasses
from collections.abc import Iterator

from .document import Cell, Document
from .figures import LEAST_REPETITIONS
from .results import BenchError, Run
from .sections import sections_of
from .tables import has_too_few_samples, summary_of, table_of
from .units import merit, spell

LEGEND = ("Each figure is the second run's median, and its change from the first. A change in "
          "brackets is within the noise; of the others, up to one in twenty is chance.")


def cell_of(old: Run, new: Run, subject: str, case: str, value: str) -> Cell:
    before, after = old.figure(subject, case, value), new.figure(subject, case, value)
    if not before or not after:
        return Cell("-")
    if any(has_too_few_samples(run, subject, case, value) for run in (old, new)):
        return Cell("too few")
    if before.median:
        change = f"{(after.median - before.median) / abs(before.median):+.0%}"
    else:
        change = "was 0"
    gain = merit(value, after.median) - merit(value, before.median)
    if not gain or not after.differs_from(before):
        return Cell(f"{spell(value, after.median)} ({change})")
    return Cell(f"{spell(value, after.median)} {change}", "good" if gain > 0 else "bad")


def facts_of(old: Run, new: Run) -> Iterator[str]:
    for name, run in ("First", old), ("Second", new):
        yield f"{name}: {summary_of(run)}, commit {run.versions.get('commit', 'unknown')}"
    if (old.machine.cpu, old.machine.cpus) != (new.machine.cpu, new.machine.cpus):
        yield "The machines differ: " + ", then ".join(
            f"{run.machine.cpus} x {run.machine.cpu}" for run in (old, new))
    if old.scale != new.scale:
        yield f"The measurements differ in length: scale {old.scale}, then {new.scale}"
    if min(old.repetitions(), new.repetitions()) < LEAST_REPETITIONS:
        yield f"It takes {LEAST_REPETITIONS} repetitions in each run to tell a change from noise."


def document_of(old: Run, new: Run) -> Document:
    shared = [each for each in new.measurements if each.repetitions
              and (earlier := old.find(each.subject, each.case)) and earlier.repetitions]
    if not shared:
        raise BenchError("the two runs have no case in common on the same subject")
    common = dataclasses.replace(new, measurements=shared)
    tables = (table_of(common, section, lambda *at: cell_of(old, new, *at))
              for section in sections_of(common))
    return Document(list(facts_of(old, new)), LEGEND, list(filter(None, tables)))
