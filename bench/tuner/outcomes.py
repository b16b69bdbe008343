# SPDX-License-Identifier: MIT
"""What a pool made of a load, by the benchmark's own clock and not by the pool's histograms."""

import math
import statistics
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

from .loads import LATE_SHARE, TARGET, Load, few_enough


@dataclass(frozen=True)
class Fate:
    """Seconds from the start; infinite for what never happened."""

    due: float
    submitted: float
    started: float
    ended: float

    @property
    def wait(self) -> float:
        return self.started - self.due


def p95(values: list[float]) -> float:
    """Of the finite values; NaN if there are none."""
    finite = sorted(filter(math.isfinite, values))
    return finite[math.ceil((1 - LATE_SHARE) * len(finite)) - 1] if finite else math.nan


@dataclass(frozen=True)
class Outcome:
    load: Load
    pool: str
    fates: list[list[Fate]]  # by interval
    threads: list[tuple[float, int]]  # counted at even steps
    events: list[tuple[float, dict[str, Any]]]
    threads_started: int

    @cached_property
    def met(self) -> list[bool]:
        return [few_enough(sum(fate.wait > TARGET for fate in fates), len(fates))
                for fates in self.fates]

    @property
    def judged(self) -> slice:
        return slice(self.load.scenario.judged_from, self.load.scenario.intervals)

    def is_judged(self, time: float) -> bool:
        return bool(self.judged.start <= time / self.load.interval < self.judged.stop)

    @cached_property
    def judged_fates(self) -> list[Fate]:
        return list(chain(*self.fates[self.judged]))

    @cached_property
    def sizes(self) -> list[int]:
        return [count for time, count in self.threads if self.is_judged(time)]

    @property
    def met_share(self) -> float:
        return statistics.fmean(self.met[self.judged])

    @property
    def refused_share(self) -> float:
        return statistics.fmean(math.isinf(fate.submitted) for fate in self.judged_fates)

    @property
    def throughput(self) -> float:
        ended = sum(self.is_judged(fate.ended) for fate in chain(*self.fates))
        return ended / (len(self.met[self.judged]) * self.load.interval)

    @property
    def times_the_best(self) -> float:
        return statistics.fmean(self.sizes) / statistics.fmean(self.load.best_sizes[self.judged])

    def recovery(self, step: float) -> float:
        """Intervals from a step to the first of two in a row that meet the target."""
        return next((max(first - step, 0) for first in range(int(step), len(self.met) - 1)
                     if self.met[first] and self.met[first + 1]), math.inf)
