# SPDX-License-Identifier: MIT
"""The few tables that are worth keeping in a manual, each with a row for each subject."""

import dataclasses

from . import ages, cases
from .document import Cell, Document, Table
from .results import RATE, Run
from .sections import label_of
from .tables import cell_of, document_of, table_of_targets
from .verdicts import Outcome

Columns = dict[str, tuple[str, str]]  # the case and value under each heading


def rates(among: list[str]) -> Columns:
    return {label_of(case).removeprefix("empty "): (case, RATE) for case in among}


GRIDS: dict[str, Columns] = {
    "Everyday work: tasks of 100 ns a second": {
        **{name: (case, RATE) for name, case in cases.EVERYDAY.items()},
        "closures by scope": (cases.SCOPED_CLOSURES, RATE),
        **{f"tree by {way}": (case, RATE) for way, case in cases.OTHER_TREES.items()}},
    "Fork and join: the time of one": {
        "skynet": (cases.SKYNET, "call_ns"), "11 queens": (cases.QUEENS, "call_ns"),
        "Fibonacci": (cases.FIBONACCI, "call_ns"), "quicksort": (cases.SORT, "call_ns")},
    "Loops: the time of one": {
        **{label_of(case): (case, "call_ns") for case in cases.LOOPS},
        "CPU for 16 items each ms": (cases.SPARSE_LOOP, "cpu_ns")},
    "Empty tasks a second, at producers x workers":
        rates([*cases.EMPTY, cases.ONE_CPU[0], cases.AT_1024[0], cases.AT_1024[2]]),
    "Waking a worker: submit to start, and CPU time for a task each millisecond": {
        "p50": (cases.WAKE, "start_ns.p50"), "p99": (cases.WAKE, "start_ns.p99"),
        "CPU": (cases.SPARSE_TASKS, "cpu_ns")},
    "Tasks of 10 us a second, with timing off, and with it on and scraped": {
        "off": (cases.WATCHED, "steady_per_s"), "on": (cases.WATCHED, RATE),
        "kept": (cases.WATCHED, "kept_ratio")},
}


def grid_of(run: Run, title: str, columns: Columns) -> Table:
    columns = {heading: column for heading, column in columns.items()
               if any(run.figure(name, *column) for name in run.names())}
    subjects = [name for name in run.names() if name not in run.names("limit")
                and any(run.figure(name, *column) for column in columns.values())]
    return Table(title, ["", *columns],
                 [[Cell(ages.marked(run, name)),
                   *(cell_of(run, name, *column) for column in columns.values())]
                  for name in subjects])


def spin_columns(spin: str) -> Columns:
    future, arrival = cases.SPIN_FUTURE[spin], cases.SPIN_ARRIVAL[spin]
    return {"submit and wait, p50": (future, "round_ns.p50"), "CPU for each": (future, "cpu_ns"),
            "a task each ms starts, p50": (arrival, "start_ns.p50"),
            "CPU for each task": (arrival, "cpu_ns")}


def spin_table(run: Run) -> Table:
    backend = cases.DEFAULT_BACKEND
    return Table(f"What spin buys and costs, on {backend}", ["spin", *spin_columns("never")],
                 [[Cell(spin), *(Cell(cell_of(run, backend, *column).text)
                                 for column in spin_columns(spin).values())]
                  for spin in cases.SPINS if run.find(backend, cases.SPIN_FUTURE[spin])])


def needs(planned: Run) -> set[tuple[str, str]]:
    shown = {case for columns in GRIDS.values() for case, _ in columns.values()}
    spins = {case for spin in cases.SPINS for case, _ in spin_columns(spin).values()}
    return {(name, case) for name in planned.names() for case in shown} | \
        {(cases.DEFAULT_BACKEND, case) for case in spins}


def digest_of(run: Run) -> Document:
    """A run that has none of these tables keeps its own."""
    whole = document_of(run)
    tables = [*(grid_of(run, *grid) for grid in GRIDS.items()), spin_table(run)]
    if run.own_load or not any(table.rows for table in tables):
        return whole
    return dataclasses.replace(
        whole, tables=[table for table in tables if table.rows],
        targets=table_of_targets(run, "Targets that are not met", Outcome.MISSED, Outcome.CLOSE))
