# SPDX-License-Identifier: MIT
"""A document in tables that fit the terminal."""

from collections.abc import Iterator

import rich.table
from rich import box
from rich.console import Console
from rich.text import Text

from .document import Document, Table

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


def show_table(console: Console, table: Table) -> None:
    console.print(f"\n{table.title}", style="bold")
    for columns in side_by_side(table, console.width):
        part = rich.table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False,
                                padding=(0, 0, 0, 1))
        for index in columns:
            part.add_column(table.header[index], overflow="fold",
                            justify="right" if index and not table.prose else "left")
        for row in table.rows:
            part.add_row(*(Text(row[index].text, STYLES[row[index].mark]) for index in columns))
        console.print(part)
    for note in table.notes:
        console.print(note, style="dim")


def show(document: Document) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    console.print(*document.facts, document.legend, sep="\n")
    for table in filter(None, [*document.tables, document.targets]):
        show_table(console, table)
    if document.advice:
        console.print("\nRecommendation", style="bold")
    for advice in document.advice:
        console.print(advice.text)
        if advice.command:
            console.print(f"    {advice.command}", soft_wrap=True)
