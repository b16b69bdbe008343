# SPDX-License-Identifier: MIT
"""What bench/tuner/run does."""

import argparse
import sys
from pathlib import Path

from suite import build, environment, markdown, terminal
from suite.document import Document
from suite.results import BenchError

from . import loads, plot, pools, report, targets
from .outcomes import Outcome

# The shortest that the admin takes.
SMOKE_INTERVAL = 0.01


def parse() -> argparse.Namespace:
    names = [scenario.name for scenario in loads.scenarios(1)]
    parser = argparse.ArgumentParser(
        prog="bench/tuner/run", description="Run the tuner and three other pools through changing "
        "loads, for about six minutes. Fails if the tuner misses a target.")
    parser.add_argument("--smoke", action="store_true",
                        help="take a few seconds to check that it works, and judge nothing")
    parser.add_argument("--only", nargs="+", choices=names, default=names, metavar="SCENARIO",
                        help=f"some of: {', '.join(names)}")
    parser.add_argument("--seed", type=int, default=1, help="of the loads (default: 1)")
    parser.add_argument("--build-dir", type=Path, default=build.ROOT / "build-bench", metavar="DIR")
    parser.add_argument("--output", type=Path, metavar="DIR",
                        help="for tuner.md, tuner.png and tuner.log (default: the build's results)")
    return parser.parse_args()


def check_steering(tuned: list[Outcome]) -> None:
    for outcome in tuned:
        if not any(event.get("applied") for _, event in outcome.events):
            raise BenchError(f"the tuner did nothing in {outcome.load.scenario.name}")


def log_of(tuned: list[Outcome]) -> str:
    return "".join(f"{outcome.load.scenario.name} {time:6.2f} s {event['message']}\n"
                   for outcome in tuned for time, event in outcome.events)


def run(options: argparse.Namespace) -> None:
    output = options.output or options.build_dir / "results"
    output.mkdir(parents=True, exist_ok=True)
    (output / "tuner.md").touch()  # a failure to save would waste the run
    machine = environment.machine()
    built = build.make(options.build_dir, False, None)
    build.quietly("ninja", "-C", built.folder, "bench/tuner/replay")
    replay = built.folder.resolve() / "bench/tuner/replay"
    cpus = pools.usable_cpus(replay)

    interval = SMOKE_INTERVAL if options.smoke else 1
    outcomes = pools.play([loads.draw(scenario, interval, options.seed)
                           for scenario in loads.scenarios(cpus) if scenario.name in options.only],
                          replay)
    tuned = [outcome for outcome in outcomes if outcome.pool == pools.TUNED]
    verdicts = [(outcome.load.scenario.title, verdict)
                for outcome in tuned for verdict in targets.judge(outcome, cpus)]

    facts = [f"{cpus} usable CPUs, {machine.cpu}, {machine.system}, "
             f"load {machine.load_average:.1f} before the run",
             f"commit {environment.versions(built).get('commit', 'unknown')}, "
             f"seed {options.seed}, control interval {interval} s, "
             f"target {report.spell_time(loads.TARGET)}"]
    document = Document(facts, report.LEGEND, [report.pools_table(outcomes)],
                        report.targets_table(verdicts, not options.smoke) if verdicts else None)
    terminal.show(document)
    (output / "tuner.md").write_text(markdown.render(document), encoding="utf-8")
    (output / "tuner.log").write_text(log_of(tuned), encoding="utf-8")
    plot.save(outcomes, output / "tuner.png")
    print(f"\nSaved: {output}/tuner.md, tuner.png and tuner.log", file=sys.stderr)

    check_steering(tuned)
    if not options.smoke and not all(verdict.met for _, verdict in verdicts):
        raise BenchError("the tuner missed a target")


try:
    run(parse())
except (BenchError, OSError) as error:
    sys.exit(f"bench/tuner/run: {error}")
except KeyboardInterrupt:
    sys.exit(130)
