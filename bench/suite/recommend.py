# SPDX-License-Identifier: MIT
"""Which backend to pick for what, worked out from a run."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import geometric_mean

from .document import Advice
from .figures import LEAST_REPETITIONS, Figure
from .results import RATE, Run, arguments_of
from .units import more_is_better, spell

Measure = tuple[str, str]  # a case, and the name of one of its values


@dataclass(frozen=True)
class Purpose:
    name: str
    measures: dict[str, list[Measure]]  # under the words that describe them


def purposes_of(run: Run) -> Iterator[Purpose]:
    for length, cases in run.shapes_by_task_length().items():
        kind = f"{spell('_ns', length)} tasks" if length else "empty tasks"
        yield Purpose(f"throughput with {kind}",
                      {"tasks a second": [(case, RATE) for case in cases]})
    yield Purpose("tail latency", {
        "p99 until a task starts":
            [(case, "start_ns.p99") for case in run.cases("wake") + run.cases("arrival")],
        "the worst submit while storage grows":
            [(case, "submit_ns.max") for case in run.cases("grow_stall")]})
    yield Purpose("frequent resizing", {
        "tasks a second at a thousand resizes a second":
            [(case, RATE) for case in run.cases("churn")],
        "p99 of a capacity change under load":
            [(case, f"{way}_ns.p99") for case in run.cases("resize_call") for way in ("up", "down")
             if arguments_of(case) == {"of": "capacity", "pool": "loaded"}]})


def score_of(run: Run, backend: str, measures: list[Measure]) -> Figure | None:
    """For each repetition, the geometric mean of the rates and of the inverses of the times."""
    columns = []
    for case, value in measures:
        figure = run.figure(backend, case, value)
        if not figure or min(figure.values) <= 0:
            return None
        columns.append([each if more_is_better(value) else 1 / each for each in figure.values])
    return Figure([geometric_mean(repetition) for repetition in zip(*columns)])


def describe_lead(best: Figure, other: Figure, name: str) -> str:
    ratio = best.median / other.median
    lead = f"{ratio:.1f} times as good as" if ratio >= 2 else f"{ratio - 1:.1%} ahead of"
    if not best.differs_from(other):
        return f"{lead} {name}, which is within the noise"
    return f"{lead} {name}"


def advice_for(run: Run, purpose: Purpose) -> Advice | None:
    measures = [each for group in purpose.measures.values() for each in group]
    scores = {backend: score for backend in run.names("backend")
              if measures and (score := score_of(run, backend, measures))}
    if len(scores) < 2:
        return None
    best, *others = sorted(scores, key=lambda name: scores[name].median, reverse=True)
    tied = [name for name in others if not scores[best].differs_from(scores[name])]
    choice = f"no clear winner among {', '.join([best, *tied])}" if tied else best
    basis = " and ".join(words for words, group in purpose.measures.items() if group)
    leads = "; ".join(describe_lead(scores[best], scores[name], name) for name in others)
    option = next(each.source or best for each in run.subjects if each.name == best)
    return Advice(f"For {purpose.name}: {choice}. By {basis}, {best} is {leads}.",
                  shlex.join(["meson", "setup", "build", f"-Dqueue_backend={option}"]))


def advice_from(run: Run) -> list[Advice]:
    advice = list(filter(None, (advice_for(run, purpose) for purpose in purposes_of(run))))
    if advice and run.repetitions() < LEAST_REPETITIONS:
        return [Advice(f"None: it takes {LEAST_REPETITIONS} repetitions to tell a difference from "
                       f"noise, and this run has {run.repetitions()}.")]
    return advice
