# SPDX-License-Identifier: MIT
"""Wait and threads over time: a row for each scenario, and a line for each pool."""

from itertools import groupby
from pathlib import Path
from typing import Any

from suite.plots import BACKEND_COLOURS, PEER_COLOUR, grid_of, use_time_scale

from .loads import TARGET
from .outcomes import Outcome, p95
from .pools import TUNED


def shade_alarms(panel: Any, outcome: Outcome) -> None:
    changes = [(time, event["kind"]) for time, event in outcome.events
               if event.get("alarm") == "target_wait"]
    ends = [time for time, _ in changes[1:]] + [outcome.threads[-1][0]]
    for (time, kind), end in zip(changes, ends):
        if kind == "alarm":
            panel.axvspan(time, end, color="#fde9ea", linewidth=0, zorder=0, label="tuner's alarm")


def draw_scenario(waits: Any, threads: Any, outcomes: list[Outcome]) -> None:
    load = outcomes[0].load
    middles = [(index + 0.5) * load.interval for index in range(load.scenario.intervals)]
    for outcome, colour in zip(outcomes, BACKEND_COLOURS):
        tuned = outcome.pool == TUNED
        style = {"color": colour, "linewidth": 1.8 if tuned else 0.8, "zorder": 4 if tuned else 3}
        waits.plot(middles, [1e9 * p95([fate.wait for fate in fates]) for fates in outcome.fates],
                   label=outcome.pool, **style)
        threads.plot(*zip(*outcome.threads), **style)
        shade_alarms(threads, outcome)
    waits.axhline(1e9 * TARGET, color="#1c2530", linestyle="--", linewidth=0.8, label="target")
    use_time_scale(waits)
    waits.yaxis.get_major_locator().set_params(subs=(1,))
    if load.scenario.computes or load.scenario.slots:
        threads.set_yscale("log")
        threads.set_yticks([1, 2, 5, 10, 20, 50, 100, 200])
        threads.yaxis.set_major_formatter("{x:g}")
        threads.minorticks_off()
        threads.set_ylim(1, 260)
    else:
        threads.plot(middles, load.best_sizes, ".", color=PEER_COLOUR, markersize=2.5,
                     label="best in hindsight")
        threads.set_ylim(0, None)
    threads.grid()
    waits.set_title(f"{load.scenario.title}: p95 wait", loc="left")
    threads.set_title("threads", loc="left")


def save(outcomes: list[Outcome], path: Path) -> None:
    rows = [list(group) for _, group in groupby(outcomes, lambda each: each.load.scenario.name)]
    figure, panels = grid_of(2 * len(rows), 2, 1.9)
    for index, row in enumerate(rows):
        draw_scenario(panels[2 * index], panels[2 * index + 1], row)
    for panel in panels[-2:]:
        panel.set_xlabel("seconds")
    keys = {label: handle for panel in panels
            for handle, label in zip(*panel.get_legend_handles_labels())}
    height = figure.get_figheight()
    figure.set_figheight(height + 0.35)
    figure.get_layout_engine().set(rect=(0, 0, 1, height / (height + 0.35)))
    figure.legend(keys.values(), keys.keys(), loc="upper center", ncols=len(keys), columnspacing=1)
    figure.savefig(path, dpi=110, metadata={"Date": None})
