# SPDX-License-Identifier: MIT
"""The few rows on which the backends are compared at a glance, and one is recommended."""

from dataclasses import dataclass

from . import ages, cases
from .document import Cell, Table
from .figures import Figure, mean_of
from .results import RATE, Run
from .units import merit, spell, spell_figure

EVERYDAY_ROWS = {"closures/s": cases.CLOSURES, "futures/s": cases.FUTURES,
                 "fan-out tasks/s": cases.FAN_OUT, "tree tasks/s": cases.TREE}


@dataclass(frozen=True)
class Row:
    label: str
    cases: list[str]
    value: str = RATE

    def figure(self, run: Run, subject: str) -> Figure | None:
        """The geometric mean over the cases, if the subject has them all."""
        found = [figure for case in self.cases
                 if (figure := run.figure(subject, case, self.value)) and min(figure.values) > 0]
        return mean_of(found) if len(found) == len(self.cases) else None


def rate_rows(run: Run) -> list[Row]:
    planned = {each.case for each in run.measurements}
    rows = [Row(label, [case]) for label, case in EVERYDAY_ROWS.items() if case in planned]
    for length, shapes in run.shapes_by_task_length().items():
        rows.append(Row(f"{spell('_ns', length) if length else 'empty'} tasks/s", shapes))
        if not length and not run.own_load:
            rows.append(Row(" capacity 1,024", [
                case for case in run.cases("throughput") if case.endswith("/capacity:1024")]))
    if run.own_load:
        rows.append(Row("tasks/s while resized", run.cases("churn")))
    return [row for row in rows if row.cases]


def latency_rows(run: Run) -> list[Row]:
    if run.own_load:
        return [Row(f"{label} p99", run.cases(workload), "start_ns.p99")
                for label, workload in [("wake", "wake"), ("start at 10k/s", "arrival")]
                if run.cases(workload)]
    rows = [Row("resize p99", [cases.LOADED_RESIZE], "up_ns.p99"),
            Row("worst submit", [cases.GROW_STALL], "submit_ns.max"),
            Row("preempted p99", [cases.PREEMPTED], "submit_ns.p99")]
    planned = {each.case for each in run.measurements}
    return [row for row in rows if row.cases[0] in planned]


def needs(planned: Run) -> set[tuple[str, str]]:
    return {(backend, case) for backend in planned.names("backend")
            for row in rate_rows(planned) + latency_rows(planned) for case in row.cases}


def ranked(run: Run, row: Row, *roles: str) -> list[tuple[str, Figure]]:
    found = [(name, figure) for name in run.names(*roles) if (figure := row.figure(run, name))]
    return sorted(found, key=lambda each: merit(row.value, each[1].median), reverse=True)


def cells_of(run: Run, row: Row) -> list[Cell]:
    ours = ranked(run, row, "backend")
    others = [(ages.marked(run, name), figure)
              for name, figure in ranked(run, row, "baseline", "peer") if name != cases.NO_POOL]
    cells = {name: Cell(spell_figure(row.value, figure)) for name, figure in ours}
    if len(ours) > 1 and all(ours[0][1].differs_from(figure) for _, figure in ours[1:]):
        cells[ours[0][0]] = Cell(cells[ours[0][0]].text, "good")
    peer = f"{spell(row.value, others[0][1].median)} {others[0][0]}" if others else "-"
    alone = row.figure(run, cases.NO_POOL)
    return [Cell(row.label), *(cells.get(name, Cell("-")) for name in run.names("backend")),
            Cell(peer), Cell(spell(row.value, alone.median) if alone else "-")]


def table_of(run: Run) -> Table | None:
    rows = [row for row in rate_rows(run) + latency_rows(run) if ranked(run, row, "backend")]
    if not rows:
        return None
    return Table("Throughput and latency", ["", *run.names("backend"), "best other", "no pool"],
                 [cells_of(run, row) for row in rows],
                 ["Everyday tasks take 100 ns. Other rates are the geometric mean over the shapes. "
                  "The latencies are of a change of capacity under load, a submit while storage "
                  "grows, and a submit beside producers that are being preempted. Only a lead "
                  "beyond the noise is marked."])
