# SPDX-License-Identifier: MIT
"""What the tuner is to achieve. Each target is judged from the tuned pool's outcome."""

from collections.abc import Iterator
from dataclasses import dataclass

from .outcomes import Outcome


@dataclass(frozen=True)
class Verdict:
    target: str
    measured: str
    met: bool


def after_a_step(outcome: Outcome) -> Verdict:
    recoveries = [outcome.recovery(step) for step in outcome.load.scenario.steps]
    return Verdict("back under the target within 5 intervals of each step",
                   ", ".join(f"{each:g}" for each in recoveries), max(recoveries) <= 5)


def on_the_wave(outcome: Outcome) -> Iterator[Verdict]:
    yield Verdict("meets the target in 95% of intervals", f"{outcome.met_share:.1%}",
                  outcome.met_share >= 0.95)
    yield Verdict("at most 1.3 times the thread-seconds of the best sizes in hindsight",
                  f"{outcome.times_the_best:.3f}", outcome.times_the_best <= 1.3)


def under_steady_load(outcome: Outcome) -> Verdict:
    least, most = min(outcome.sizes), max(outcome.sizes)
    return Verdict("within 10%, or one thread, of one size", f"{least} to {most} threads",
                   any(max(most - size, size - least) <= max(size / 10, 1)
                       for size in range(least, most + 1)))


def in_overload(outcome: Outcome, cpus: int) -> Verdict:
    most = max(outcome.sizes)
    return Verdict("settles at no more than twice the usable CPUs",
                   f"at most {most} threads on {cpus} CPUs", most <= 2 * cpus)


def judge(outcome: Outcome, cpus: int) -> Iterator[Verdict]:
    scenario = outcome.load.scenario
    if scenario.steps:
        yield after_a_step(outcome)
    if scenario.name == "wave":
        yield from on_the_wave(outcome)
    if scenario.name == "steady":
        yield under_steady_load(outcome)
    if scenario.computes:
        yield in_overload(outcome, cpus)
