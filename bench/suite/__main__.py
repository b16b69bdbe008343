# SPDX-License-Identifier: MIT
"""What bench/run does once the binaries are built."""

import os
import sys
from contextlib import ExitStack
from datetime import datetime, timezone
from pathlib import Path

from . import drivers, environment, plan, results, tables
from .options import Options, parse


def measure(build: Path, options: Options, started: datetime) -> results.Run:
    machine, versions = environment.machine(), environment.versions(build)
    with ExitStack() as stack:
        found = drivers.discover(build, options, stack)
        jobs = plan.make(found, options)
        plan.execute(jobs, options.repetitions)
    measurements = [measurement for case in jobs for _, measurement in case]
    measured = {each.subject for each in measurements}
    return results.Run(
        format_version=results.FORMAT_VERSION, started=started.isoformat(timespec="seconds"),
        arguments=sys.argv[1:], scale=options.scale, own_load=options.load is not None,
        machine=machine, versions=versions, measurements=measurements,
        subjects=[each.subject for each in found if each.subject.name in measured])


def measure_and_save(options: Options) -> None:
    build = Path(os.environ.get("BENCH_BUILD_DIR", "build-bench"))
    started = datetime.now(timezone.utc)
    path = options.output or build / "results" / f"{started:%Y%m%d-%H%M%S}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise results.BenchError(f"cannot write the results to {path}")
    run = measure(build, options, started)
    results.save(run, path)
    print(f"Saved as {path}\n", file=sys.stderr)
    tables.print_run(run)


def main() -> None:
    options = parse(sys.argv[1:])
    try:
        if options.build_target:
            print("none" if options.show else "bench-peers" if options.peers else "bench-basic")
        elif options.show:
            tables.print_run(results.load(options.show))
        else:
            measure_and_save(options)
    except (results.BenchError, OSError) as error:
        sys.exit(f"bench/run: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


main()
