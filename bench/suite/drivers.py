# SPDX-License-Identifier: MIT
"""Finding the subjects that were built, and having one run a case."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Protocol

from .environment import build_fact
from .options import Options
from .results import BenchError, Repetition, Subject, workload_of

CANNOT = "cannot: "
ROLES = ["backend", "baseline", "peer", "limit"]

# What Google Benchmark says of every case, beside the counters.
NOT_COUNTERS = {"name", "family_index", "per_family_instance_index", "run_name", "run_type",
                "repetitions", "repetition_index", "threads", "iterations", "real_time",
                "cpu_time", "time_unit"}


class Driver(Protocol):
    subject: Subject
    cases: list[str]  # those that it lists itself
    workloads: set[str]

    def measure(self, case: str) -> Repetition | str:
        """The results, or why the subject cannot run the case."""


def to_repetition(counters: Iterable[tuple[str, float]]) -> Repetition:
    """A counter named SERIES@X is a point. Rounding undoes the shim's stand-in for zero."""
    result = Repetition({}, {})
    for name, value in counters:
        series, _, x = name.partition("@")
        if x:
            result.series.setdefault(series, []).append([float(x), round(value, 4)])
        else:
            result.values[name] = round(value, 4)
    for points in result.series.values():
        points.sort()
    return result


class Native:
    """Starts a process for each case, so that none inherits the heap or threads of another."""

    def __init__(self, binary: Path, scale: float) -> None:
        self.binary = binary
        self.scale = scale
        self.subject = Subject(binary.name.removeprefix("bench-"),
                               *self.call("--describe").splitlines())
        self.cases = [line.partition("/iterations:")[0]
                      for line in self.call("--benchmark_list_tests").splitlines()]
        self.workloads = set(map(workload_of, self.cases))

    def call(self, *arguments: str) -> str:
        done = subprocess.run([self.binary, *arguments], capture_output=True, text=True)
        if done.returncode:
            raise BenchError(f"{self.binary} {' '.join(arguments)} ended with status "
                             f"{done.returncode}\n{done.stderr.strip()}")
        return done.stdout

    def measure(self, case: str) -> Repetition | str:
        output = self.call("--benchmark_format=json", "--series", f"--scale={self.scale}", case)
        fields = json.loads(output)["benchmarks"][0]
        if "label" in fields:
            return str(fields["label"]).removeprefix(CANNOT)
        return to_repetition(item for item in fields.items() if item[0] not in NOT_COUNTERS)


class Java:
    """Keeps one JVM for the whole run, so that it stays warm. Main.java has the protocol."""

    # A fixed heap that is touched beforehand, and the collector with the most throughput.
    FLAGS = ["-XX:+UseParallelGC", "-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch"]

    def __init__(self, classes: Path, scale: float, stack: ExitStack) -> None:
        self.jvm = stack.enter_context(subprocess.Popen(
            ["java", *self.FLAGS, "-cp", str(classes), "Main", str(scale)],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))
        version, note, workloads = self.read_answer("starting")
        self.subject = Subject("java", "peer", version, note)
        self.cases: list[str] = []
        self.workloads = set(workloads.split())

    def read_answer(self, doing: str) -> list[str]:
        lines: list[str] = []
        for line in self.jvm.stdout or ():
            if line == "\n":
                return lines
            lines.append(line.strip())
        raise BenchError(f"Java ended with status {self.jvm.wait()}: {doing}")

    def measure(self, case: str) -> Repetition | str:
        print(case, file=self.jvm.stdin, flush=True)
        lines = self.read_answer(case)
        if lines[0].startswith(CANNOT):
            return lines[0].removeprefix(CANNOT)
        return to_repetition((name, float(value)) for name, value in map(str.split, lines))


def discover(build: Path, options: Options, stack: ExitStack) -> list[Driver]:
    """Every subject of this kind of run, with the backends first."""
    folder = build / "bench"
    found: list[Driver] = [Native(path, options.scale) for path in sorted(folder.glob("bench-*"))
                           if path.is_file() and os.access(path, os.X_OK)]
    if options.peers:
        if missing := build_fact(build, "missing"):
            print(f"Left out, since what they need is not installed: {missing}", file=sys.stderr)
        if (folder / "Main.class").exists():
            found.insert(0, Java(folder, options.scale, stack))
    else:
        found = [each for each in found if each.subject.role in ("backend", "baseline")]
    return sorted(found, key=lambda each: ROLES.index(each.subject.role))
