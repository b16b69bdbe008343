# SPDX-License-Identifier: MIT
"""The scenarios. Their times count control intervals; those of tasks are in seconds."""

import bisect
import heapq
import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

TARGET = 0.020
LATE_SHARE = 0.05

# The rate is constant within each of so many parts of an interval.
SLICES = 100

# Up and down just after a decision, and then halfway between two.
STEPS = (15, 40, 60.5, 85.5)


@dataclass(frozen=True)
class Scenario:
    name: str
    title: str
    intervals: int
    rate: Callable[[float], float]
    run_time: Callable[[float], float]
    judged_from: int = 0  # what comes before is the start from two threads, or the settling
    steps: tuple[float, ...] = ()
    computes: bool = False
    slots: int = 0


def stepping(low: float, high: float) -> Callable[[float], float]:
    return lambda time: high if sum(time >= step for step in STEPS) % 2 else low


def scenarios(cpus: int) -> list[Scenario]:
    return [
        Scenario("steady", "Steady load", 120, lambda _: 1000, lambda _: 0.02, judged_from=30),
        Scenario("step", "Tenfold step", 105, stepping(100, 1000), lambda _: 0.02, steps=STEPS),
        Scenario("wave", "Slow wave", 125,
                 lambda time: 1000 - 600 * math.cos(2 * math.pi * time / 60), lambda _: 0.02,
                 judged_from=5),
        Scenario("bursts", "Short bursts", 120,
                 lambda time: 2000 if 10 <= time < 70 and (time - 10) % 3 < 0.2 else 200,
                 lambda _: 0.02),
        Scenario("slower", "Tasks five times slower", 105, lambda _: 500, stepping(0.01, 0.05),
                 steps=STEPS),
        Scenario("slots", "Service with 10 slots", 110,
                 lambda time: 1000 if 10 <= time < 90 else 200, lambda _: 0.02, slots=10),
        Scenario("cpu", "CPU-bound overload", 55, lambda time: cpus * (400 if time >= 3 else 80),
                 lambda _: 0.005, judged_from=20, computes=True),
    ]


@dataclass(frozen=True)
class Task:
    due: float
    work: float


def few_enough(late: int, tasks: int) -> bool:
    return late <= LATE_SHARE * tasks


def would_meet(tasks: list[Task], threads: int) -> bool:
    free_at = [0.0] * threads
    late = 0
    for task in tasks:
        start = max(task.due, free_at[0])
        heapq.heapreplace(free_at, start + task.work)
        late += start > task.due + TARGET
    return few_enough(late, len(tasks))


def best_in_hindsight(tasks: list[Task]) -> int:
    """The threads start idle, cost nothing and may leave work behind, so no pool needs fewer."""
    sizes = range(1, len(tasks) + 1)
    return 1 + bisect.bisect_left(sizes, True, key=lambda threads: would_meet(tasks, threads))


@dataclass(frozen=True)
class Load:
    """The tasks that every pool gets, by the interval in which they are due."""

    scenario: Scenario
    interval: float  # seconds
    tasks: list[list[Task]]

    @cached_property
    def best_sizes(self) -> list[int]:
        return [best_in_hindsight(tasks) for tasks in self.tasks]


def draw(scenario: Scenario, interval: float, seed: int) -> Load:
    """Poisson arrivals, and exponential run times."""
    dice = random.Random(f"{scenario.name} {seed}")
    tasks: list[list[Task]] = [[] for _ in range(scenario.intervals)]
    for part in range(scenario.intervals * SLICES):
        time = part / SLICES
        rate, run_time = scenario.rate(time), scenario.run_time(time)
        due = time * interval
        while (due := due + dice.expovariate(rate)) < (part + 1) / SLICES * interval:
            tasks[part // SLICES].append(Task(due, dice.expovariate(1 / run_time)))
    return Load(scenario, interval, tasks)
