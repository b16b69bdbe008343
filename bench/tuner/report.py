# SPDX-License-Identifier: MIT
"""A run's tables."""

import math
import statistics
from collections.abc import Iterator

from suite.document import Cell, Table
from suite.units import spell

from .loads import TARGET
from .outcomes import Outcome, p95
from .targets import Verdict

LEGEND = ("Met is the share of intervals in which 95% of the tasks started within the target. "
          "Best is the mean of the best size for each interval in hindsight.")


def spell_time(seconds: float) -> str:
    return "-" if math.isnan(seconds) else spell("_ns", seconds * 1e9)


def row_of(outcome: Outcome) -> list[str]:
    scenario, fates = outcome.load.scenario, outcome.judged_fates
    # Hindsight takes no account of a bottleneck, with which no size meets the target.
    bottleneck = scenario.computes or scenario.slots
    return [f"{scenario.name}: {outcome.pool}", f"{outcome.met_share:.0%}",
            spell_time(p95([fate.wait for fate in fates])),
            spell_time(p95([fate.ended - fate.started for fate in fates])),
            f"{statistics.fmean(outcome.sizes):.1f}", str(max(outcome.sizes)),
            "-" if bottleneck else f"{outcome.times_the_best:.2f}", str(outcome.threads_started),
            f"{outcome.throughput:.0f}", f"{outcome.refused_share:.1%}"]


def notes_on(outcomes: list[Outcome]) -> Iterator[str]:
    """Where tasks compute, it is the pool itself that makes the submitter late."""
    lateness = p95([fate.submitted - fate.due for outcome in outcomes
                    if not outcome.load.scenario.computes for fate in outcome.judged_fates])
    if not math.isnan(lateness):
        yield f"Waits include the submitter's lateness, whose p95 was {spell_time(lateness)}."
    if lateness > TARGET / 10:
        yield "That is over a tenth of the target: the machine was too busy for a fair run."


def pools_table(outcomes: list[Outcome]) -> Table:
    return Table("Pools", ["", "met", "p95 wait", "p95 run", "threads", "most", "x best", "started",
                           "tasks/s", "refused"],
                 [list(map(Cell, row_of(outcome))) for outcome in outcomes],
                 list(notes_on(outcomes)))


def targets_table(verdicts: list[tuple[str, Verdict]], binding: bool) -> Table:
    def cell_of(verdict: Verdict) -> Cell:
        if not binding:
            return Cell("too short to judge")
        return Cell("met", "good") if verdict.met else Cell("MISSED", "bad")

    return Table("Targets", ["Scenario", "Target", "Measured", "Verdict"],
                 [[Cell(title), Cell(verdict.target), Cell(verdict.measured), cell_of(verdict)]
                  for title, verdict in verdicts], prose=True)
