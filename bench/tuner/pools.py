# SPDX-License-Identifier: MIT
"""The four pools, and playing loads to them."""

import json
import math
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from suite.results import BenchError

from .loads import TARGET, Load
from .outcomes import Fate, Outcome

TUNED = "tuner"
NEVER = -1


def nanoseconds(seconds: float) -> int:
    return round(seconds * 1e9)


def settings_for(load: Load) -> dict[str, dict[str, str | int]]:
    mean, peak = math.ceil(statistics.mean(load.best_sizes)), max(load.best_sizes)
    return {
        TUNED: {"core_threads": 2, "max_threads": 2, "tune.target_wait": f"{nanoseconds(TARGET)}ns",
                "tune.min_threads": 2, "tune.max_threads": 200},
        "fixed, mean": {"core_threads": mean, "max_threads": mean},
        "fixed, peak": {"core_threads": peak, "max_threads": peak},
        "threads first": {"core_threads": 2, "max_threads": 200, "growth": "threads_first",
                          "keep_alive": f"{nanoseconds(load.interval)}ns"},
    }


@dataclass(frozen=True)
class Job:
    load: Load
    pool: str
    command: list[str]
    tasks: str

    def run(self) -> str:
        done = subprocess.run(self.command, input=self.tasks, capture_output=True, text=True)
        if done.returncode:
            raise BenchError(f"{self.pool} in {self.load.scenario.name} ended with status "
                             f"{done.returncode}: {done.stderr.strip()}")
        return done.stdout


def jobs_for(load: Load, replay: Path) -> list[Job]:
    scenario = load.scenario
    tasks = "".join(f"{nanoseconds(task.due)} {nanoseconds(task.work)}\n"
                    for task in chain(*load.tasks))
    common = (f"[admin]\ninterval = {nanoseconds(load.interval)}ns\n"
              "[pool replay]\nqueue_capacity = 1000\n")
    arguments = [str(nanoseconds(scenario.intervals * load.interval)),
                 "compute" if scenario.computes else "sleep", str(scenario.slots)]
    return [Job(load, pool, [str(replay), common + "".join(
        f"{key} = {value}\n" for key, value in settings.items()), *arguments], tasks)
        for pool, settings in settings_for(load).items()]


def seconds(text: str) -> float:
    return math.inf if int(text) == NEVER else int(text) / 1e9


def outcome_of(job: Job, output: str) -> Outcome:
    lines: dict[str, list[list[str]]] = {"task": [], "threads": [], "event": [], "started": []}
    for line in output.splitlines():
        kind, _, rest = line.partition(" ")
        lines[kind].append(rest.split(" ", 1 if kind == "event" else -1))
    if len(lines["task"]) != sum(map(len, job.load.tasks)):
        raise BenchError(f"{job.pool} in {job.load.scenario.name} lost track of tasks")
    rows = iter(lines["task"])
    return Outcome(
        job.load, job.pool,
        fates=[[Fate(task.due, *map(seconds, row))
                for task, row in zip(tasks, islice(rows, len(tasks)))] for tasks in job.load.tasks],
        threads=[(seconds(time), int(count)) for time, count in lines["threads"]],
        events=[(seconds(time), json.loads(text)) for time, text in lines["event"]],
        threads_started=int(lines["started"][0][0]))


def play(loads: list[Load], replay: Path) -> list[Outcome]:
    """Pools whose tasks sleep run side by side. One whose tasks compute has the machine alone."""
    jobs = [job for load in loads for job in jobs_for(load, replay)]
    sleeping = [job for job in jobs if not job.load.scenario.computes]
    rounds = [sleeping] * bool(sleeping) + [[job] for job in jobs if job.load.scenario.computes]
    outputs: list[tuple[Job, str]] = []
    for number, together in enumerate(rounds, 1):
        length = max(job.load.scenario.intervals * job.load.interval for job in together)
        print(f"Round {number} of {len(rounds)}: {length:.3g} s", file=sys.stderr)
        with ThreadPoolExecutor(len(together)) as executor:
            outputs += zip(together, executor.map(Job.run, together))
    # Only now, since it takes a CPU.
    return [outcome_of(job, output) for job, output in outputs]


def usable_cpus(replay: Path) -> int:
    return int(subprocess.run([replay], capture_output=True, check=True).stdout)
