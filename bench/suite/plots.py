# SPDX-License-Identifier: MIT
"""A run's plots. Each is left out if the run has none of its cases."""

import io
import math
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, cycle
from pathlib import Path
from typing import Any

import matplotlib  # type: ignore[import]
import matplotlib.figure  # type: ignore[import]

from . import ages
from .cases import CLOSURES, FAN_OUT, FUTURES, NO_POOL, TREE
from .results import BenchError, Run, arguments_of
from .sections import label_of
from .units import spell

matplotlib.rcParams.update({
    "font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "tidepool", "text.parse_math": False,
    "axes.spines.top": False, "axes.spines.right": False, "axes.axisbelow": True,
    "axes.titlesize": 10, "grid.color": "#e3e8ed", "legend.frameon": False,
    "figure.constrained_layout.use": True})

BACKEND_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7"]
PEER_COLOUR = "#8a949e"
PEER_MARKERS = "os^vDxP*<>ph"
WIDTH = 9  # inches
NO_POOL_COLOUR = "#c9d0d6"

EVERYDAY = {CLOSURES: "1,000 closures in a group", FUTURES: "1,000 futures",
            FAN_OUT: "4 threads fan out 8", TREE: "a tree of tasks"}


@dataclass(frozen=True)
class Plot:
    title: str
    caption: str
    figure: Any

    def svg(self) -> bytes:
        buffer = io.BytesIO()
        self.figure.savefig(buffer, format="svg", metadata={"Date": None})
        return buffer.getvalue()


def styles_of(run: Run) -> dict[str, dict[str, Any]]:
    """Backends are in colour. The others are grey, and told apart by their markers."""
    ours = {name: {"color": colour, "linewidth": 2, "zorder": 3}
            for name, colour in zip(run.names("backend"), cycle(BACKEND_COLOURS))}
    others = [name for name in run.names() if name not in ours]
    return ours | {name: {"color": PEER_COLOUR, "linewidth": 0.8, "marker": mark, "markersize": 4}
                   for name, mark in zip(others, cycle(PEER_MARKERS))}


def name_of(run: Run, subject: str) -> str:
    if subject == NO_POOL:
        return "no pool"
    return f"{subject} (old)" if subject in ages.old_peers(run) else subject


def grid_of(count: int, columns: int, height: float, **shared: Any) -> tuple[Any, list[Any]]:
    columns = min(count, columns)
    rows = math.ceil(count / columns)
    figure = matplotlib.figure.Figure(figsize=(WIDTH, rows * height))
    panels = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for spare in panels[count:]:
        spare.remove()
    return figure, panels[:count]


def add_legend(figure: Any) -> None:
    lines = {line.get_label(): line for panel in figure.axes for line in panel.get_lines()
             if not line.get_label().startswith("_")}
    figure.legend(lines.values(), lines.keys(), loc="center right")
    figure.get_layout_engine().set(rect=(0, 0, 0.86, 1))


def use_time_scale(panel: Any) -> None:
    panel.set_yscale("log")
    panel.yaxis.set_major_locator(matplotlib.ticker.LogLocator(subs=(1, 3)))
    panel.yaxis.set_major_formatter(lambda ns, _: spell("_ns", ns))
    panel.minorticks_off()
    panel.grid()


def rates(run: Run, title: str, cases: dict[str, str], subjects: list[str]) -> Iterator[Plot]:
    """A panel of bars for each case, under its heading."""
    subjects = [name for name in subjects if any(run.figure(name, case) for case in cases)]
    if not subjects:
        return
    styles = styles_of(run)
    figure, panels = grid_of(len(cases), 4, 0.6 + 0.22 * len(subjects), sharex=True, sharey=True)
    for panel, case in zip(panels, cases):
        for row, name in enumerate(subjects):
            found = run.find(name, case)
            text, end = "cannot" if found and found.cannot else "-", 0.0
            if rate := run.figure(name, case):
                text, end = spell("_per_s", rate.median), rate.quartiles[1]
                panel.barh(row, rate.median, 0.72,
                           color=NO_POOL_COLOUR if name == NO_POOL else styles[name]["color"])
                panel.plot(rate.quartiles, [row, row], color="#1c2530", linewidth=1)
            panel.annotate(text, (end, row), (3, 0), textcoords="offset points", va="center")
        panel.set_title(cases[case], loc="left")
        panel.set(xticks=[], ylim=(len(subjects) - 0.4, -0.6), xmargin=0.3)
        panel.set_yticks(range(len(subjects)), [name_of(run, name) for name in subjects])
        panel.tick_params(length=0)
        panel.spines["bottom"].set_visible(False)
    yield Plot(title, "Longer is better. A bar is the median, and its line joins the quartiles.",
               figure)


def everyday(run: Run) -> Iterator[Plot]:
    measured = {each.case for each in run.measurements}
    yield from rates(run, "Everyday work: tasks of 100 ns a second",
                     {case: heading for case, heading in EVERYDAY.items() if case in measured},
                     sorted(run.names(), key=lambda name: name == NO_POOL))


def sweep_of(run: Run, case: str) -> dict[int, str]:
    """The case by its number of CPUs, if it was measured on several."""
    fewer = {int(arguments_of(each.case)["cpus"]): each.case for each in run.measurements
             if each.case.startswith(f"{case}/cpus:")}
    return dict(sorted({**fewer, run.machine.cpus: case}.items())) if fewer else {}


def scaling(run: Run) -> Iterator[Plot]:
    sweeps = {heading: sweep for case, heading in EVERYDAY.items()
              if (sweep := sweep_of(run, case))}
    if not sweeps:
        return
    figure, panels = grid_of(len(sweeps), 2, 3)
    for panel, (heading, sweep) in zip(panels, sweeps.items()):
        for name, style in styles_of(run).items():
            points = [(cpus, rate.median) for cpus, case in sweep.items()
                      if (rate := run.figure(name, case))]
            if points:
                panel.plot(*zip(*points), label=name_of(run, name), **{"marker": "."} | style)
        panel.set_xscale("log", base=2)
        panel.set(title=heading, xlabel="threads, each with a CPU", ylim=(0, None))
        panel.set_xticks(list(sweep), list(map(str, sweep)))
        panel.yaxis.set_major_formatter(lambda rate, _: spell("_per_s", rate))
        panel.minorticks_off()
        panel.grid()
    add_legend(figure)
    yield Plot("Tasks a second, by the number of threads",
               "Higher is better. The process is kept to as many CPUs as its pool has threads.",
               figure)


def throughputs(run: Run) -> Iterator[Plot]:
    for length, cases in run.shapes_by_task_length().items():
        # With no work to do, plain threads would dwarf every bar.
        subjects = [name for name in run.names() if length or name not in run.names("limit")]
        kind = f"Tasks of {spell('_ns', length)}" if length else "Empty tasks"
        yield from rates(run, f"{kind} a second, at producers x workers",
                         {case: label_of(case) for case in cases}, subjects)


def resize_calls(run: Run) -> Iterator[Plot]:
    by_kind: dict[str, list[str]] = {}
    for case in run.cases("resize_call"):
        if {"of", "backlog"} <= arguments_of(case).keys():
            by_kind.setdefault(arguments_of(case)["of"], []).append(case)
    views = [(kind, way, rank) for kind in by_kind for rank in ("p50", "p99")
             for way in ("up", "down")]
    if not views:
        return
    figure, panels = grid_of(len(views), 4, 2.5, sharey="row")
    for panel, (kind, way, rank) in zip(panels, views):
        cases = by_kind[kind]
        for name, style in styles_of(run).items():
            points = [(x, time.median) for x, case in enumerate(cases)
                      if (time := run.figure(name, case, f"{way}_ns.{rank}"))]
            if points:
                panel.plot(*zip(*points), label=name_of(run, name), **{"marker": "."} | style)
        panel.set(title=f"{kind} {way}, {rank}", xlabel="tasks queued")
        panel.set_xticks(range(len(cases)),
                         [spell("_per_s", int(arguments_of(case)["backlog"])) for case in cases])
        use_time_scale(panel)
    add_legend(figure)
    yield Plot("Resize latency by backlog",
               "How long the call takes. Lower is better; flat means the backlog costs nothing.",
               figure)


def median_series(run: Run, subject: str, case: str, series: str) -> dict[float, float]:
    found = run.find(subject, case)
    values: dict[float, list[float]] = {}
    for repetition in found.repetitions if found else []:
        for x, y in repetition.series.get(series, []):
            values.setdefault(x, []).append(y)
    return {x: statistics.median(ys) for x, ys in values.items()}


def nines(percent: float) -> float:
    return -math.log10(1 - percent / 100)


def latencies(run: Run) -> Iterator[Plot]:
    cases = run.cases("wake") + run.cases("arrival")
    if not cases:
        return
    figure, panels = grid_of(len(cases), 3, 3)
    for panel, case in zip(panels, cases):
        for name, style in styles_of(run).items():
            count = run.figure(name, case, "start_ns.count")
            # Only the percentiles that have a sample beyond them.
            points = [(nines(percent), ns)
                      for percent, ns in median_series(run, name, case, "start_ns").items()
                      if count and 50 <= percent < 100 and count.median * (100 - percent) >= 99.9]
            if points:
                panel.plot(*zip(*points), label=name_of(run, name), **style)
        ticks = [each for each in (50, 90, 99, 99.9) if nines(each) <= panel.get_xlim()[1]]
        panel.set_xticks(list(map(nines, ticks)), [f"p{each}" for each in ticks])
        panel.set_title(("idle, " if case.startswith("wake") else "") + label_of(case))
        use_time_scale(panel)
    add_legend(figure)
    yield Plot("Latency distributions", "Until a task starts: from its submit on an idle pool, "
               "and from when it was due at a fixed rate. Lower is better.", figure)


def all_of(run: Run) -> list[Plot]:
    return [*everyday(run), *scaling(run), *throughputs(run), *resize_calls(run), *latencies(run)]


def save_headline(run: Run, path: Path) -> None:
    """Everyday work, or else the first throughput, with the title that the page would give it."""
    plot = next(chain(everyday(run), throughputs(run)), None)
    if not plot:
        raise BenchError(f"{path}: the run has no throughput to plot")
    plot.figure.set_figheight(plot.figure.get_figheight() + 0.3)
    plot.figure.suptitle(f"{plot.title} ({run.machine.cpus} CPUs, {run.machine.cpu})")
    plot.figure.savefig(path, dpi=110, metadata={"Date": None})
