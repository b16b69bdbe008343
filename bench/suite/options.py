# SPDX-License-Identifier: MIT
"""The command line of bench/run."""

import argparse
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

# The length of each measurement, relative to the usual, and the repetitions.
EFFORTS = {"full": (1.0, 7), "peers": (0.7, 5), "quick": (0.4, 3), "smoke": (0.02, 1)}


@dataclass(frozen=True)
class Load:
    producers: int
    workers: int
    task_ns: int
    capacity: int | None


@dataclass(frozen=True)
class Options:
    peers: bool
    scale: float
    repetitions: int
    cases: re.Pattern[str]
    subjects: re.Pattern[str]
    load: Load | None
    output: Path | None
    show: Path | None
    build_target: bool


def between(least: int, most: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(
                f"{text!r} is not a whole number from {least} to {most}")
        return int(text)
    return whole_number


def duration(text: str) -> int:
    units = {"ns": 1, "us": 1000, "ms": 1000_000}
    match = re.fullmatch(r"(\d+(?:\.\d+)?)(ns|us|ms)", "0ns" if text == "0" else text)
    if not match or float(match[1]) * units[match[2]] > 10 * units["ms"]:
        raise argparse.ArgumentTypeError(f"{text!r} is not a time from 0 to 10ms, such as 2.5us")
    return round(float(match[1]) * units[match[2]])


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"{text!r} is no regular expression: {error}") from error


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bench/run", description="Measure tidepool's backends side by side.",
        epilog="BENCH_BUILD_DIR names the build directory (default: build-bench).")
    effort = parser.add_mutually_exclusive_group()
    effort.add_argument("--quick", action="store_const", dest="effort", const="quick",
                        help="shorter measurements and fewer repetitions")
    effort.add_argument("--smoke", action="store_const", dest="effort", const="smoke",
                        help="run everything once, briefly, to see that it works")
    parser.add_argument("--peers", action="store_true", help="add the other pools and queues")
    parser.add_argument("--filter", type=pattern, default="", metavar="REGEX",
                        help="only the cases whose name matches")
    parser.add_argument("--subjects", type=pattern, default="", metavar="REGEX",
                        help="only the subjects whose name matches")
    parser.add_argument("--repetitions", type=between(1, 1000), metavar="N")
    parser.add_argument("--output", type=Path, metavar="FILE",
                        help="where to save the run (default: results/ in the build directory)")
    parser.add_argument("--show", type=Path, metavar="FILE",
                        help="print a saved run's tables, and measure nothing")
    parser.add_argument("--build-target", action="store_true", help=argparse.SUPPRESS)

    load = parser.add_argument_group("your own load, in place of the usual cases")
    load.add_argument("--producers", type=between(1, 1000), metavar="N", help="default: 1")
    load.add_argument("--workers", type=between(1, 1000), metavar="N", help="default: 4")
    load.add_argument("--task", type=duration, metavar="TIME", help="such as 20us; default: 0")
    load.add_argument("--capacity", type=between(1, 10**9), metavar="N",
                      help="submits block at this backlog; default: unbounded")
    return parser


def parse(arguments: list[str]) -> Options:
    given = make_parser().parse_args(arguments)
    scale, repetitions = EFFORTS[given.effort or ("peers" if given.peers else "full")]
    load = None
    if {given.producers, given.workers, given.task, given.capacity} != {None}:
        load = Load(given.producers or 1, given.workers or 4, given.task or 0, given.capacity)
    return Options(given.peers, scale, given.repetitions or repetitions, given.filter,
                   given.subjects, load, given.output, given.show, given.build_target)
