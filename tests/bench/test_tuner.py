# SPDX-License-Identifier: MIT
"""The tuner's benchmark tells a pool that meets a target from one that misses it."""

import math
import unittest

from tuner import loads, targets
from tuner.loads import Load, Task
from tuner.outcomes import Fate, Outcome

CPUS = 2


def verdicts(name: str, sizes: list[int], missed: range = range(0), wait: float = 0.021
             ) -> list[bool]:
    """Ten one-second tasks are due together in each interval, so the best size is ten."""
    scenario = next(each for each in loads.scenarios(CPUS) if each.name == name)
    times = range(scenario.intervals)
    load = Load(scenario, 1, [[Task(time, 1)] * 10 for time in times])
    fates = [[Fate(time, time, time + (wait if time in missed else 0), time + 1)] * 10
             for time in times]
    threads = [(float(time), sizes[time % len(sizes)]) for time in times]
    outcome = Outcome(load, "tuner", fates, threads, [], 0)
    return [verdict.met for verdict in targets.judge(outcome, CPUS)]


class Targets(unittest.TestCase):
    def test_step(self) -> None:
        for name in ("step", "slower"):
            self.assertEqual(verdicts(name, [10], range(15, 20)), [True])
            self.assertEqual(verdicts(name, [10], range(15, 21)), [False])
            self.assertEqual(verdicts(name, [10], range(60, 66)), [False])

    def test_one_good_interval_is_no_recovery(self) -> None:
        self.assertEqual(verdicts("step", [10], range(15, 25, 2)), [False])

    def test_wave(self) -> None:
        self.assertEqual(verdicts("wave", [13], range(50, 56)), [True, True])
        self.assertEqual(verdicts("wave", [13, 14], range(50, 57)), [False, False])

    def test_a_task_that_never_starts_is_late(self) -> None:
        self.assertEqual(verdicts("wave", [10], range(50, 57), math.inf), [False, True])

    def test_steady(self) -> None:
        for sizes, met in [([4, 6], True), ([4, 7], False), ([27, 33], True), ([26, 33], False)]:
            self.assertEqual(verdicts("steady", sizes), [met])

    def test_overload(self) -> None:
        self.assertEqual(verdicts("cpu", [2, 4]), [True])
        self.assertEqual(verdicts("cpu", [2, 5]), [False])

    def test_hindsight_lets_one_in_twenty_be_late(self) -> None:
        self.assertEqual(loads.best_in_hindsight([Task(0, 1)] * 40), 38)
        self.assertEqual(loads.best_in_hindsight([Task(0, 0.015)] * 40), 19)
        self.assertEqual(loads.best_in_hindsight([]), 1)
