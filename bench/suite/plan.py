# SPDX-License-Identifier: MIT
"""Which cases to run on which subjects, and running them."""

import random
import sys
import time

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

from .drivers import Driver
from .options import Load, Options
from .results import BenchError, Measurement, workload_of

Job = tuple[Driver, Measurement]


def cases_for(load: Load) -> list[str]:
    """The user's load at full speed, its latency when light, and resizes while it runs."""
    shape = f"task_ns:{load.task_ns}/producers:{load.producers}/workers:{load.workers}"
    if load.capacity:
        shape += f"/capacity:{load.capacity}"
    return [f"throughput/{shape}", f"wake/workers:{load.workers}",
            f"arrival/per_s:10000/workers:{load.workers}",
            f"churn/of:capacity/{shape}", f"churn/of:threads/{shape}"]


def make(drivers: list[Driver], options: Options) -> list[list[Job]]:
    """For each case, a job for each subject that has its workload."""
    listed = dict.fromkeys(case for driver in drivers for case in driver.cases)
    cases = list(filter(options.cases.search, cases_for(options.load) if options.load else listed))
    chosen = [each for each in drivers if options.subjects.search(each.subject.name)]
    if not chosen:
        names = ", ".join(each.subject.name for each in drivers)
        raise BenchError(f"--subjects {options.subjects.pattern!r} matches none of: {names}")
    plan = [[(driver, Measurement(driver.subject.name, case))
             for driver in chosen if workload_of(case) in driver.workloads] for case in cases]
    if not any(plan):
        raise BenchError(f"--filter {options.cases.pattern!r} matches no case of these "
                         "subjects; --list names them all")
    return list(filter(None, plan))


def run_job(driver: Driver, measurement: Measurement) -> None:
    """A peer's failure is recorded, so that it does not cost the rest of the run."""
    if measurement.cannot or measurement.failure:
        return
    try:
        result = driver.measure(measurement.case)
    except BenchError as error:
        if driver.subject.role == "backend":
            raise BenchError(f"{measurement.subject} failed in {measurement.case}\n{error}")
        measurement.failure = str(error)
        measurement.repetitions.clear()
        return
    if isinstance(result, str):
        measurement.cannot = result
    else:
        measurement.repetitions.append(result)


def execute(plan: list[list[Job]], repetitions: int) -> None:
    """The subjects of a case run back to back, in a new order each time, to share any drift."""
    console = Console(stderr=True)
    started = time.monotonic()
    # Redrawn between jobs only: a thread that drew it would compete with the one being measured.
    with Progress(BarColumn(16), TaskProgressColumn(), TimeElapsedColumn(), "{task.description}",
                  console=console, auto_refresh=False, transient=True,
                  disable=not console.is_terminal) as progress:
        bar = progress.add_task("", total=repetitions * len(plan))
        for repetition in range(1, repetitions + 1):
            for jobs in plan:
                progress.update(bar, description=jobs[0][1].case, advance=1, refresh=True)
                for job in random.sample(jobs, len(jobs)):
                    run_job(*job)
            if not console.is_terminal:
                print(f"Repetition {repetition} of {repetitions} done after "
                      f"{time.monotonic() - started:.0f} s", file=sys.stderr)
