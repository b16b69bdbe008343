# SPDX-License-Identifier: MIT
"""Which cases to run on which subjects, and running them."""

import random
import sys
import time
from dataclasses import dataclass, field

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

from . import cases, digest, summary, targets
from .budget import Budget, Share, Use, allot
from .drivers import Driver
from .options import Load, Options
from .results import BESIDE, BenchError, Measurement, Run, Subject, arguments_of, workload_of

# Their size is their point, so no scale makes them short.
TOO_LONG_FOR_QUICK = [cases.SORT, cases.DRAINED, cases.TENANT_SERVICE, *cases.LIBRARY_SORTS]
# Pieces, spawns and tenants' tasks never go through the backend.
APART_FROM_THE_BACKEND = ("loop", "fork", "skynet", "queens", "tenant", cases.SCOPED_CLOSURES,
                          cases.OTHER_TREES["spawns"], cases.OTHER_TREES["forks"])


@dataclass
class Job:
    driver: Driver
    measurement: Measurement
    share: Share = field(default_factory=lambda: Share(Use.TABLE))


Plan = list[list[Job]]


def cases_for(load: Load) -> list[str]:
    """The user's load at full speed, its latency when light, and resizes while it runs."""
    shape = f"task_ns:{load.task_ns}/producers:{load.producers}/workers:{load.workers}"
    if load.capacity:
        shape += f"/capacity:{load.capacity}"
    return [f"throughput/{shape}", f"wake/workers:{load.workers}",
            f"arrival/per_s:10000/workers:{load.workers}",
            f"churn/of:capacity/{shape}", f"churn/of:threads/{shape}"]


def adds_little(subject: Subject, case: str, one_backend: str) -> bool:
    """Such a job runs only if --filter asks for its case."""
    if workload_of(case) == "throughput":
        return subject.name in cases.RATE_PEERS and arguments_of(case)["task_ns"] != "0"
    return (subject.role in ("backend", "beside") and case.startswith(APART_FROM_THE_BACKEND)
            and subject.name.removesuffix(BESIDE) != one_backend)


def make(drivers: list[Driver], options: Options) -> Plan:
    """For each case, a job for each subject that has its workload."""
    listed = dict.fromkeys(case for driver in drivers for case in driver.cases)
    names = list(filter(options.cases.search, cases_for(options.load) if options.load else listed))
    chosen = [each for each in drivers if options.subjects.search(each.subject.name)]
    if not chosen:
        known = ", ".join(each.subject.name for each in drivers)
        raise BenchError(f"--subjects {options.subjects.pattern!r} matches none of: {known}")
    backends = [each.subject.name for each in chosen if each.subject.role == "backend"]
    one_backend = min(backends, key=lambda name: name != cases.DEFAULT_BACKEND, default="")

    def is_wanted(driver: Driver, case: str) -> bool:
        if workload_of(case) not in driver.workloads:
            return False
        return bool(options.cases.pattern or options.load) or not (
            adds_little(driver.subject, case, one_backend)
            or options.quick and case in TOO_LONG_FOR_QUICK)

    plan = [[Job(driver, Measurement(driver.subject.name, case))
             for driver in chosen if is_wanted(driver, case)] for case in names]
    if not any(plan):
        raise BenchError(f"--filter {options.cases.pattern!r} matches no case of these "
                         "subjects; --list names them all")
    return list(filter(None, plan))


def rank(plan: Plan, planned: Run) -> None:
    uses = dict.fromkeys(targets.needs(planned) | digest.needs(planned), Use.TARGET) | \
        dict.fromkeys(summary.needs(planned), Use.SUMMARY)
    for jobs in plan:
        for job in jobs:
            job.share.use = uses.get((job.measurement.subject, job.measurement.case), Use.TABLE)


def run_job(job: Job) -> None:
    """A peer's failure is recorded, so that it does not cost the rest of the run."""
    measurement, started = job.measurement, time.monotonic()
    try:
        result = job.driver.measure(measurement.case)
    except BenchError as error:
        if job.driver.subject.role == "backend":
            raise BenchError(f"{measurement.subject} failed in {measurement.case}\n{error}")
        measurement.failure = str(error)
        measurement.repetitions.clear()
        return
    job.share.seconds = time.monotonic() - started
    if isinstance(result, str):
        measurement.cannot = result
    else:
        measurement.repetitions.append(result)


def due_after(plan: Plan, done: int, wanted: int, budget: Budget, spent: float) -> Plan:
    """The jobs of the next repetition. One that has missed a repetition has ended."""
    live = [[job for job in jobs if len(job.measurement.repetitions) == done] for jobs in plan]
    allot([job.share for jobs in live for job in jobs], done, wanted, budget, spent)
    return list(filter(None, ([job for job in jobs if job.share.repetitions > done]
                              for jobs in live)))


def execute(plan: Plan, repetitions: int, budget: Budget) -> None:
    """The subjects of a case run back to back, in a new order each time, to share any drift."""
    console = Console(stderr=True)
    started = time.monotonic()
    # Redrawn between jobs only: a thread that drew it would compete with the one being measured.
    with Progress(BarColumn(16), TaskProgressColumn(), TimeElapsedColumn(), "{task.description}",
                  console=console, auto_refresh=False, transient=True,
                  disable=not console.is_terminal) as progress:
        bar = progress.add_task("", total=repetitions)
        for done in range(repetitions):
            plan = due_after(plan, done, repetitions, budget, time.monotonic() - started)
            for index, jobs in enumerate(plan):
                progress.update(bar, description=jobs[0].measurement.case,
                                completed=done + index / len(plan), refresh=True)
                for job in random.sample(jobs, len(jobs)):
                    run_job(job)
            if plan and not console.is_terminal:
                print(f"Repetition {done + 1} of {repetitions} done after "
                      f"{time.monotonic() - started:.0f} s", file=sys.stderr)
