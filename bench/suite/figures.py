# SPDX-License-Identifier: MIT
"""One value over all repetitions, and whether two such differ by more than noise."""

import math
import statistics
from dataclasses import dataclass

# With fewer on each side, not even two figures that never overlap pass the test below.
LEAST_REPETITIONS = 4


@dataclass(frozen=True)
class Figure:
    values: list[float]

    @property
    def median(self) -> float:
        return statistics.median(self.values)

    @property
    def quartiles(self) -> tuple[float, float]:
        if len(self.values) < 2:
            return self.median, self.median
        lower, _, upper = statistics.quantiles(self.values, method="inclusive")
        return lower, upper

    @property
    def spread(self) -> float:
        """Half the distance between the quartiles, as a share of the median."""
        lower, upper = self.quartiles
        return (upper - lower) / 2 / abs(self.median) if self.median else 0

    def differs_from(self, other: "Figure") -> bool:
        """The Mann-Whitney test at 5%. It goes by rank, so a wild repetition counts as just one."""
        pairs = len(self.values) * len(other.values)
        lead = sum((a > b) - (a < b) for a in self.values for b in other.values) / 2
        deviation = math.sqrt(pairs * (len(self.values) + len(other.values) + 1) / 12)
        return abs(lead) - 0.5 > statistics.NormalDist().inv_cdf(0.975) * deviation
