# SPDX-License-Identifier: MIT
"""The ways in which a target reads a run."""

from itertools import product

from . import cases
from .figures import Figure, mean_of
from .results import BESIDE, RATE, arguments_of
from .sections import label_of
from .units import spell
from .verdicts import Figures, Finder, Finding, Findings

CANCELLED = ["newest", "oldest"]


def value_in(among: list[str], *values: str) -> Finder:
    def findings(figures: Figures) -> Findings:
        for case, value in product(among, values):
            which = f", {value.partition('_')[0]}" if len(values) > 1 else ""
            for backend in figures.backends(case):
                yield Finding(f"{backend}, {label_of(case)}{which}", figures(backend, case, value))
    return findings


def against(rivals: list[str], among: list[str], value: str = RATE) -> Finder:
    """Each backend in each case, over the rival that is best in it."""
    def findings(figures: Figures) -> Findings:
        for case in among:
            rival = figures.best(rivals, case, value)
            for backend in figures.backends(case):
                yield Finding(f"{backend}, {label_of(case)}, to {rival}",
                              figures(backend, case, value), figures(rival, case, value))
    return findings


def against_own(case: str, other: str, value: str, other_value: str = "") -> Finder:
    """Each backend in one case, over itself in another."""
    def findings(figures: Figures) -> Findings:
        for backend in figures.backends(case):
            yield Finding(backend, figures(backend, case, value),
                          figures(backend, other, other_value or value))
    return findings


def against_wake(case: str, *values: str) -> Finder:
    def findings(figures: Figures) -> Findings:
        for value in values:
            yield from against_own(case, cases.WAKE, value, "start_ns.p50")(figures)
    return findings


def between(backend: str, other: str, case: str, value: str) -> Finder:
    def findings(figures: Figures) -> Findings:
        yield Finding(f"{backend} to {other}", figures(backend, case, value),
                      figures(other, case, value))
    return findings


def submitted_tree_against_go(figures: Figures) -> Findings:
    for backend in figures.backends(cases.SUBMITTED_TREE):
        yield Finding(f"{backend} to go", figures(backend, cases.SUBMITTED_TREE, RATE),
                      figures("go", cases.TREE, RATE))


def scope_tree_against_c(figures: Figures) -> Findings:
    for backend in figures.backends(cases.TREE):
        yield Finding(f"{backend}, C++ to C", figures(backend, cases.SCOPE_TREE, RATE),
                      figures(backend, cases.TREE, RATE))


def rate_of(figures: Figures, subject: str, case: str) -> Figure:
    """A peer that cannot have a capacity is not let off: its unbounded rate stands in."""
    found = figures.run.find(subject, case)
    if found and found.cannot and (capacity := arguments_of(case).get("capacity")):
        case = case.replace(f"/capacity:{capacity}", "")
    return figures(subject, case)


def fastest_of(figures: Figures, subjects: list[str], among: list[str]) -> tuple[str, Figure]:
    means = {name: mean_of([rate_of(figures, name, case) for case in among]) for name in subjects}
    return max(means.items(), key=lambda each: each[1].median)


def ahead_of(rivals: list[str], among: list[str]) -> Finder:
    def findings(figures: Figures) -> Findings:
        for case in among:
            rival, theirs = fastest_of(figures, rivals, [case])
            for backend in figures.backends(case):
                yield Finding(f"{backend}, {label_of(case)}, to {rival}", figures(backend, case),
                              theirs)
    return findings


def mean_against(rivals: list[str], among: list[str]) -> Finder:
    def findings(figures: Figures) -> Findings:
        best, ours = fastest_of(figures, figures.backends(among[0]), among)
        rival, theirs = fastest_of(figures, rivals, among)
        yield Finding(f"{best} to {rival}", ours, theirs)
    return findings


def against_own_best(figures: Figures) -> Findings:
    for backend, case in product(figures.backends(cases.EMPTY[0]), cases.EMPTY):
        best = max((figures(backend, each) for each in cases.EMPTY), key=lambda each: each.median)
        yield Finding(f"{backend}, {label_of(case)}", figures(backend, case), best)


def queue_against_tbb(figures: Figures) -> Findings:
    best, _ = fastest_of(figures, figures.backends(cases.QUEUE[0]), cases.QUEUE)
    for case in cases.QUEUE:
        yield Finding(f"{best}, {label_of(case)}", figures(best, case), figures("tbb", case))


def timed_against(rival: str) -> Finder:
    def findings(figures: Figures) -> Findings:
        for backend in figures.backends(cases.TIMED[0]):
            yield Finding(backend, figures.mean(backend, cases.TIMED),
                          figures.mean(rival, cases.EMPTY))
    return findings


def deep_resize(figures: Figures) -> Findings:
    backends = figures.backends(cases.GROW_STALL)
    stall, staller = max((figures(backend, case, "submit_ns.max").median, backend)
                         for backend in backends for case in (cases.GROW_STALL, cases.SHRINK_STALL))
    for backend, way in product(backends, ("up", "down")):
        deep, shallow = (figures(backend, f"resize_call/of:capacity/backlog:{backlog}",
                                 f"{way}_ns.p99") for backlog in (1000000, 10))
        yield Finding(f"{backend}, {way}; worst stall {spell('_ns', stall)} in {staller}",
                      deep, shallow)


def cost_by_keys(figures: Figures) -> Findings:
    for case in cases.ONE_KEY, cases.MANY_KEYS:
        for backend in figures.backends(case):
            yield Finding(f"{backend}, {label_of(case)}", figures(backend, cases.SOME_KEYS),
                          figures(backend, case))


def timers_against_java(figures: Figures) -> Findings:
    for backend, which in product(figures.backends(cases.MANY_TIMERS), CANCELLED):
        ours, theirs = (figures(each, cases.MANY_TIMERS, f"{which}_ns")
                        for each in (backend, "java"))
        yield Finding(f"{backend}, {which}", theirs, ours)


def cost_by_timers(figures: Figures) -> Findings:
    for backend, which in product(figures.backends(cases.MANY_TIMERS), CANCELLED):
        many, some = (figures(backend, case, f"{which}_ns")
                      for case in (cases.MANY_TIMERS, cases.SOME_TIMERS))
        yield Finding(f"{backend}, {which}", many, some)


def futures_against_sleeping(figures: Figures) -> Findings:
    """By the rate, which counts the slow rounds too. The other build's is only mentioned."""
    for backend in figures.backends(cases.FUTURE):
        ours = figures(backend, cases.FUTURE)
        old = figures.run.figure(backend + BESIDE, cases.FUTURE)
        aside = f"; {ours.median / old.median:.3g}x the other build" if old else ""
        yield Finding(backend + aside, ours, figures(backend, cases.SPIN_FUTURE["never"]))


def against_other_build(figures: Figures) -> Findings:
    for other in figures.run.names("beside"):
        backend = other.removesuffix(BESIDE)
        yield Finding(backend, figures.mean(backend, cases.EMPTY), figures.mean(other, cases.EMPTY))


def against_other_build_in_pairs(figures: Figures) -> Findings:
    """Each repetition has the two back to back, so its ratio is free of the machine's drift."""
    for other, case in product(figures.run.names("beside"), figures.run.cases("throughput")):
        backend = other.removesuffix(BESIDE)
        if figures.run.find(backend, case):
            pairs = zip(figures(backend, case).values, figures(other, case).values)
            yield Finding(f"{backend}, {label_of(case)}", Figure([new / old for new, old in pairs]))
