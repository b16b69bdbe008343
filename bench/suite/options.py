# SPDX-License-Identifier: MIT
"""The command line of bench/run."""

import argparse
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .budget import Budget
from .build import ROOT

# The length of each measurement, relative to the usual; the repetitions; and the seconds that they
# must fit in, which leaves time to build and to report within five, six or one minutes.
EFFORTS = {"full": (1.0, 7, Budget(255, firm=True)), "peers": (0.7, 7, Budget(330)),
           "quick": (0.12, 5, Budget(40, firm=True)), "smoke": (0.02, 1, Budget())}
# A load of the user's own has few cases, so each can run for longer.
OWN_LOAD_STRETCH = 3

# The options that make no sense when nothing is measured.
MEASURING = ["quick", "smoke", "peers", "filter", "subjects", "repetitions", "scale", "list",
             "backend", "beside", "build_dir", "output", "producers", "workers", "task", "capacity"]
REPORTING = ["html", "markdown", "plot"]


@dataclass(frozen=True)
class Load:
    producers: int
    workers: int
    task_ns: int
    capacity: int | None


@dataclass(frozen=True)
class Options:
    peers: bool
    quick: bool
    scale: float
    repetitions: int
    budget: Budget
    cases: re.Pattern[str]
    subjects: re.Pattern[str]
    load: Load | None
    list_cases: bool
    build_dir: Path
    backend: Path | None
    beside: Path | None
    output: Path | None
    tables: bool
    html: Path | None
    markdown: Path | None
    plot: Path | None
    show: Path | None
    compare: list[Path] | None


def between(least: int, most: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(
                f"{text!r} is not a whole number from {least} to {most}")
        return int(text)
    return whole_number


def duration(text: str) -> int:
    units = {"ns": 1, "us": 1000, "ms": 1000_000}
    match = re.fullmatch(r"(\d*\.?\d+) ?(ns|us|ms)",
                         "0ns" if text == "0" else re.sub("[µμ]", "u", text.strip().lower()))
    if not match or float(match[1]) * units[match[2]] > 10 * units["ms"]:
        raise argparse.ArgumentTypeError(f"{text!r} is not a time from 0 to 10ms, such as 2.5us")
    return round(float(match[1]) * units[match[2]])


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"{text!r} is no regular expression: {error}") from error


def factor(text: str) -> float:
    if not re.fullmatch(r"\d*\.?\d+", text) or not 0.01 <= float(text) <= 100:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0.01 to 100")
    return float(text)


def c_file(text: str) -> Path:
    if not text.endswith(".c") or not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"{text!r} is not an existing .c file")
    return Path(text).absolute()


def folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text!r} is not a directory")
    return Path(text).absolute()


def picture(text: str) -> Path:
    if Path(text).suffix.lower() not in (".svg", ".png"):
        raise argparse.ArgumentTypeError(f"{text!r} ends in neither .svg nor .png")
    return Path(text)


def add_measuring(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("what to measure")
    effort = group.add_mutually_exclusive_group()
    effort.add_argument("--quick", action="store_true",
                        help="shorter measurements and fewer repetitions")
    effort.add_argument("--smoke", action="store_true",
                        help="run everything once, briefly, to see that it works")
    group.add_argument("--peers", action="store_true", help="add the other pools")
    group.add_argument("--backend", type=c_file, metavar="FILE.c", help="add a backend of your own")
    group.add_argument("--beside", type=folder, metavar="DIR",
                       help="add the backends of another build directory, as NAME-old")
    group.add_argument("--filter", type=pattern, metavar="REGEX",
                       help="only the cases whose name matches")
    group.add_argument("--subjects", type=pattern, metavar="REGEX",
                       help="only the subjects whose name matches")
    group.add_argument("--list", action="store_true", help="name the cases, and measure nothing")
    group.add_argument("--repetitions", type=between(1, 1000), metavar="N",
                       help="default: 7, or fewer where time is short")
    group.add_argument("--scale", type=factor, metavar="FACTOR",
                       help="the length of each measurement; default: 1")
    group.add_argument("--build-dir", type=Path, metavar="DIR", help="default: build-bench")


def add_load(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("your own load, in place of the usual cases")
    group.add_argument("--producers", type=between(1, 1000), metavar="N", help="default: 1")
    group.add_argument("--workers", type=between(1, 1000), metavar="N", help="default: 4")
    group.add_argument("--task", type=duration, metavar="TIME", help="such as 20us; default: 0")
    group.add_argument("--capacity", type=between(1, 10**9), metavar="N",
                       help="submits block at this backlog; default: unbounded")


def add_reporting(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("results")
    group.add_argument("--output", type=Path, metavar="FILE",
                       help="where to save the run; default: results/ in the build directory")
    group.add_argument("--html", type=Path, metavar="FILE",
                       help="where to write the page; default: beside the run that is saved")
    group.add_argument("--tables", action="store_true",
                       help="every table, in the terminal and under --markdown; "
                       "--filter implies it")
    group.add_argument("--markdown", type=Path, metavar="FILE", help="write the main tables")
    group.add_argument("--plot", type=picture, metavar="FILE",
                       help="write the plot of everyday work, as .svg or .png")
    saved = group.add_mutually_exclusive_group()
    saved.add_argument("--show", type=Path, metavar="FILE",
                       help="report a saved run, and measure nothing")
    saved.add_argument("--compare", type=Path, nargs=2, metavar=("OLD", "NEW"),
                       help="print the changes between two saved runs")


def refuse_conflicts(parser: argparse.ArgumentParser, given: argparse.Namespace) -> None:
    for mode, useless in [("show", MEASURING), ("compare", MEASURING + REPORTING),
                          ("list", ["output", "tables", *REPORTING])]:
        for name in useless if getattr(given, mode) else []:
            if getattr(given, name) is not parser.get_default(name):
                parser.error(f"--{name.replace('_', '-')} cannot go with --{mode}")
    files = [path.resolve() for name in ["show", "output", *REPORTING]
             if (path := getattr(given, name))]
    for path in files:
        if files.count(path) > 1:
            parser.error(f"{path} is named twice, and would be overwritten")


def parse(arguments: list[str]) -> Options:
    parser = argparse.ArgumentParser(prog="bench/run", usage="%(prog)s [OPTION...]",
                                     description="Measure tidepool's backends side by side.")
    add_measuring(parser)
    add_load(parser)
    add_reporting(parser)
    given = parser.parse_args(arguments)
    refuse_conflicts(parser, given)

    effort = next((name for name in ("smoke", "quick", "peers") if getattr(given, name)), "full")
    scale, repetitions, budget = EFFORTS[effort]
    load = None
    if {given.producers, given.workers, given.task, given.capacity} != {None}:
        load = Load(given.producers or 1, given.workers or 4, given.task or 0, given.capacity)
        scale = round(scale * OWN_LOAD_STRETCH, 2)
    # Whoever sets the length of a run, or asks for more subjects than it is made for, waits for it.
    if given.scale or given.repetitions or given.beside or load or given.quick and given.peers:
        budget = Budget()
    # Meson remembers the option, so a backend of the user's own gets its own directory.
    build_dir = ROOT / ("build-bench" + (f"-{given.backend.stem}" if given.backend else ""))
    return Options(
        peers=given.peers, quick=given.quick, scale=given.scale or scale,
        repetitions=given.repetitions or repetitions, budget=budget,
        tables=given.tables or bool(given.filter),
        cases=given.filter or pattern(""), subjects=given.subjects or pattern(""), load=load,
        list_cases=given.list, build_dir=(given.build_dir or build_dir).absolute(),
        backend=given.backend, beside=given.beside, output=given.output, html=given.html,
        markdown=given.markdown, plot=given.plot, show=given.show, compare=given.compare)
