# SPDX-License-Identifier: MIT
"""The ways in which a target reads a run."""

from itertools import product

from . import cases
from .figures import Figure, mean_of
from .results import BESIDE, RATE, arguments_of
from .sections import label_of
from .verdicts import Figures, Finder, Finding, Findings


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
        needed = [name for name in rivals
                  if name not in cases.OPTIONAL_PEERS or name in figures.run.names()]
        for case in among:
            rival = figures.best(needed, case, value)
            for backend in figures.backends(case):
                yield Finding(f"{backend}, {label_of(case)}, to {rival}",
                              figures(backend, case, value), figures(rival, case, value))
    return findings


def against_own(case: str, other: str, value: str, other_value: str) -> Finder:
    """Each backend in one case, over itself in another."""
    def findings(figures: Figures) -> Findings:
        for backend in figures.backends(case):
            yield Finding(backend, figures(backend, case, value),
                          figures(backend, other, other_value))
    return findings


def submitted_tree_against_go(figures: Figures) -> Findings:
    submits = cases.OTHER_TREES["submits"]
    for backend in figures.backends(submits):
        yield Finding(f"{backend} to go", figures(backend, submits), figures("go", cases.TREE))


def rate_of(figures: Figures, subject: str, case: str) -> Figure:
    """A peer that cannot have a capacity is not let off: its unbounded rate stands in."""
    found = figures.run.find(subject, case)
    if found and found.cannot and (capacity := arguments_of(case).get("capacity")):
        case = case.replace(f"/capacity:{capacity}", "")
    return figures(subject, case)


def fastest_of(figures: Figures, subjects: list[str], among: list[str]) -> tuple[str, Figure]:
    means = {name: mean_of([rate_of(figures, name, case) for case in among]) for name in subjects}
    return max(means.items(), key=lambda each: each[1].median)


def mean_against(rivals: list[str], among: list[str]) -> Finder:
    def findings(figures: Figures) -> Findings:
        best, ours = fastest_of(figures, figures.backends(among[0]), among)
        rival, theirs = fastest_of(figures, rivals, among)
        yield Finding(f"{best} to {rival}", ours, theirs)
    return findings


def deep_resize(figures: Figures) -> Findings:
    for backend, way in product(figures.backends(cases.DEEP_RESIZE), ("up", "down")):
        deep, shallow = (figures(backend, case, f"{way}_ns.p99")
                         for case in (cases.DEEP_RESIZE, cases.SHALLOW_RESIZE))
        yield Finding(f"{backend}, {way}", deep, shallow)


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
