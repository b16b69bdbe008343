# SPDX-License-Identifier: MIT
"""A document in tables that fit the terminal."""

from collections.abc import Iterator

import rich.table
from rich import box
from rich.console import Console
from rich.text import Text

from .document import Advice, Document, Table

STYLES = {"": "", "good": "green", "bad": "red"}

# Each column is as wide as its text and this much more.
GAP = 2


def side_by_side(table: Table, room: int) -> Iterator[list[int]]:
    """The labels, with as many columns of figures at a time as fit."""
    widths = [max(len(heading), *(len(row[index].text) for row in table.rows)) + GAP
              for index, heading in enumerate(table.header)]
    group = [0]
    for index in range(1, len(widths)):
        if not table.prose and len(group) > 1 and sum(widths[i] for i in [*group, index]) > room:
            yield group
            group = [0]
        group.append(index)
    yield group


def show_cells(console: Console, table: Table) -> None:
    for columns in side_by_side(table, console.width):
        part = rich.table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False,
                                padding=(0, 0, 0, 1))
        for index in columns:
            part.add_column(table.header[index], overflow="fold",
                            justify="right" if index and not table.prose else "left")
        for row in table.rows:
            part.add_row(*(Text(row[index].text, STYLES[row[index].mark]) for index in columns))
        console.print(part)


def show_table(console: Console, table: Table) -> None:
    console.print(f"\n{table.title}", style="bold")
    show_cells(console, table)
    for note in table.notes:
        console.print(note, style="dim")


def show_advice(console: Console, advice: Advice) -> None:
    console.print(f"\n{advice.text}", style="bold")
    if advice.command:
        console.print(f"    {advice.command}", soft_wrap=True)


def plain_console() -> Console:
    return Console(highlight=False, markup=False, emoji=False)


def show(document: Document) -> None:
    console = plain_console()
    console.print(*document.facts, document.legend, sep="\n")
    working = document.advice.working if document.advice else None
    for table in filter(None, [*document.tables, document.targets, document.summary, working]):
        show_table(console, table)
    if document.advice:
        show_advice(console, document.advice)


def in_one_part(summary: Table, room: int) -> Table:
    """Where it does not fit, the backends matter more than the last two columns."""
    for _ in range(2):
        if len(list(side_by_side(summary, room))) > 1:
            summary = Table(summary.title, summary.header[:-1], [row[:-1] for row in summary.rows])
    return summary


def show_one_screen(document: Document) -> None:
    """A run that has nothing to sum up is shown whole."""
    if not document.summary:
        show(document)
        return
    console = plain_console()
    console.print(document.heading)
    show_cells(console, in_one_part(document.summary, console.width))
    if document.advice:
        show_advice(console, document.advice)
    console.print("", *filter(None, [document.tally]), sep="\n")
    console.print("--tables prints every table, and the page has them too.", style="dim")
