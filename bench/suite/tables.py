# SPDX-License-Identifier: MIT
"""A run as tables that fit the terminal."""

from collections.abc import Iterator

from rich import box
from rich.console import Console
from rich.table import Table

from . import targets
from .results import Run, workload_of
from .sections import SECTIONS, Section, label_of
from .units import spell

Column = list[str]  # the heading, then the cells

# Each column is as wide as its text and this much more.
GAP = 2


def cell(run: Run, subject: str, case: str, value: str) -> str:
    figure = run.figure(subject, case, value)
    if not figure:
        return "cannot" if run.find(subject, case) else "-"
    quantity, _, rank = value.partition(".")
    samples = run.figure(subject, case, f"{quantity}.count")
    if rank == "p99.9" and samples and samples.median < 1000:
        return "too few"
    spread = f" ±{min(figure.spread, 9.99):.0%}" if len(figure.values) > 1 else ""
    return spell(value, figure.median) + spread


def width_of(column: Column) -> int:
    return max(map(len, column)) + GAP


def side_by_side(columns: list[Column], width: int) -> Iterator[list[Column]]:
    """As many columns at a time as fit."""
    group: list[Column] = []
    for column in columns:
        if group and sum(map(width_of, [*group, column])) > width:
            yield group
            group = []
        group.append(column)
    if group:
        yield group


def print_table(console: Console, columns: list[Column]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for index, column in enumerate(columns):
        table.add_column(column[0], justify="right" if index else "left")
    for row in list(zip(*columns))[1:]:
        table.add_row(*row)
    console.print(table)


def print_reasons(console: Console, run: Run, cases: list[str]) -> None:
    reasons: dict[str, dict[str, None]] = {}
    for each in run.measurements:
        if each.cannot and each.case in cases:
            reasons.setdefault(each.cannot, {})[each.subject] = None
    for reason, subjects in reasons.items():
        console.print(f"cannot, {reason}: {', '.join(subjects)}", style="dim")


def print_section(console: Console, run: Run, section: Section) -> None:
    cases = [case for case in run.cases() if workload_of(case) in section.workloads]
    if not cases:
        return
    rows = [(case, value) for case in cases for value in section.rows]
    labels = ["", *(f"{label_of(case)} {section.rows[value]}".strip() for case, value in rows)]
    columns = [[subject, *(cell(run, subject, *row) for row in rows)] for subject in run.names()
               if any(run.figure(subject, *row) for row in rows)]
    console.print(f"\n{section.title}", style="bold")
    for group in side_by_side(columns, console.width - width_of(labels)):
        print_table(console, [labels, *group])
    print_reasons(console, run, cases)


def print_heading(console: Console, run: Run) -> None:
    machine = run.machine
    repetitions = max(len(each.repetitions) for each in run.measurements)
    console.print(f"{machine.cpus} CPUs, {machine.cpu}, {machine.system}, "
                  f"load {machine.load_average:.1f} before the run")
    console.print(", ".join(f"{name} {version}" for name, version in run.versions.items()))
    for subject in run.subjects:
        if subject.role != "backend":
            console.print(f"{subject.name} {subject.version}: {subject.note}")
    console.print(f"Medians of {repetitions} ± half the distance between the quartiles. A subject "
                  "that a table leaves out has no such interface, or is named below it.")
    if run.scale < 0.1:
        console.print("This run only shows that the benchmarks work: its figures mean nothing.")


def print_targets(console: Console, run: Run) -> None:
    verdicts = targets.judge(run)
    if not verdicts:
        return
    console.print("\nTargets, each by its worst case", style="bold")
    table = Table("", "target", "measured", "where", box=box.SIMPLE_HEAD, show_edge=False)
    for verdict in verdicts:
        table.add_row("met" if verdict.met else "MISSED", verdict.target, verdict.measured,
                      verdict.where, style=None if verdict.met else "red")
    console.print(table)
    if len(verdicts) < len(targets.TARGETS):
        console.print(f"{len(targets.TARGETS) - len(verdicts)} more need cases or subjects that "
                      "this run lacks; --peers with no filter has them all.", style="dim")


def print_run(run: Run) -> None:
    console = Console(highlight=False, markup=False)
    print_heading(console, run)
    for section in SECTIONS:
        print_section(console, run, section)
    if not run.own_load:
        print_targets(console, run)
