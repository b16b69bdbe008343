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

from .build import Build, program_of
from .environment import version_of_peer
from .options import Options
from .results import BESIDE, BenchError, Repetition, Subject, workload_of

CANNOT = "cannot: "
ROLES = ["backend", "beside", "baseline", "peer", "limit"]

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


def parse_answer(lines: list[str]) -> Repetition | str:
    """Of the subjects that are not built on Google Benchmark."""
    if lines[0].startswith(CANNOT):
        return lines[0].removeprefix(CANNOT)
    return to_repetition((name, float(value)) for name, value in map(str.split, lines))


def call(binary: Path, *arguments: str, **environment: str) -> str:
    done = subprocess.run([binary, *arguments], capture_output=True, text=True,
                          env={**os.environ, **environment})
    if done.returncode:
        raise BenchError(done.stderr.strip() or f"exit status {done.returncode}")
    return done.stdout


class Native:
    """Starts a process for each case, so that none inherits the heap or threads of another."""

    def __init__(self, name: str, binary: Path, scale: float, **environment: str) -> None:
        self.binary = binary
        self.environment = environment
        self.scale = scale
        self.subject = Subject(name, *self.call("--describe").splitlines())
        self.cases = [line.partition("/iterations:")[0]
                      for line in self.call("--benchmark_list_tests").splitlines()]
        self.workloads = set(map(workload_of, self.cases))

    def call(self, *arguments: str) -> str:
        return call(self.binary, *arguments, **self.environment)

    def measure(self, case: str) -> Repetition | str:
        output = self.call("--benchmark_format=json", "--series", f"--scale={self.scale}", case)
        fields = json.loads(output)["benchmarks"][0]
        if "label" in fields:
            return str(fields["label"]).removeprefix(CANNOT)
        return to_repetition(item for item in fields.items() if item[0] not in NOT_COUNTERS)


class Go:
    """Starts a process for each case too. main.go has the protocol."""

    def __init__(self, binary: Path, scale: float) -> None:
        self.binary = binary
        self.scale = scale
        version, note, *workloads = call(binary).splitlines()
        self.subject = Subject("go", "peer", version, note)
        self.cases: list[str] = []
        self.workloads = set(workloads)

    def measure(self, case: str) -> Repetition | str:
        return parse_answer(call(self.binary, str(self.scale), case).splitlines())


class Java:
    """Keeps one JVM for the whole run, so that it stays warm. Main.java has the protocol."""

    # A fixed heap that is touched beforehand, and the collector with the most throughput.
    FLAGS = ["-XX:+UseParallelGC", "-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch"]

    def __init__(self, name: str, build: Build, scale: float, stack: ExitStack) -> None:
        self.command = [build.java, *self.FLAGS, f"-Dforkjoin={name == 'forkjoin'}",
                        "-cp", str(build.folder / "bench"), "Main", str(scale)]
        self.stack = stack
        version, note, workloads = self.start()
        self.subject = Subject(name, "peer", version, note)
        self.cases: list[str] = []
        self.workloads = set(workloads.split())

    def start(self) -> list[str]:
        self.jvm = self.stack.enter_context(subprocess.Popen(
            self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))
        return self.read_answer()

    def read_answer(self) -> list[str]:
        lines: list[str] = []
        for line in self.jvm.stdout or ():
            if line == "\n":
                return lines
            lines.append(line.strip())
        raise BenchError(f"Java ended with status {self.jvm.wait()}")

    def measure(self, case: str) -> Repetition | str:
        if self.jvm.poll() is not None:
            self.start()
        print(case, file=self.jvm.stdin, flush=True)
        return parse_answer(self.read_answer())


def passive_openmp(usual: Native) -> Driver:
    """A subject of its own, since the library reads this setting only when it is loaded."""
    driver = Native("openmp_passive", usual.binary, usual.scale, OMP_WAIT_POLICY="passive")
    driver.subject.version = usual.subject.version
    driver.subject.note = "OpenMP's loops again, with OMP_WAIT_POLICY=passive"
    driver.workloads = {each for each in driver.workloads if each.startswith("loop")}
    return driver


def backends_beside(folder: Path, backends: list[str], scale: float) -> list[Driver]:
    found: list[Driver] = [Native(name + BESIDE, program_of(name, folder), scale)
                           for name in backends if program_of(name, folder).is_file()]
    if not found:
        raise BenchError(f"--beside {folder} has no benchmark of {' or '.join(backends)}")
    for each in found:
        each.subject.role, each.subject.note = "beside", f"as built in {folder}"
    return found


def discover(build: Build, options: Options, stack: ExitStack) -> list[Driver]:
    """Every subject of this kind of run, with the backends first."""
    if options.peers and build.missing:
        print(f"Left out, since what they need is not installed: {build.missing}", file=sys.stderr)

    def drivers_of(name: str) -> list[Driver]:
        if name == "java":
            return [Java(pool, build, options.scale, stack) for pool in ("java", "forkjoin")]
        binary = program_of(name, build.folder)
        if name == "go":
            return [Go(binary, options.scale)]
        native = Native(name, binary, options.scale)
        native.subject.version = native.subject.version or version_of_peer(name, build)
        return [native, passive_openmp(native)] if name == "openmp" else [native]

    found = [driver for name in build.basic + (build.peers if options.peers else [])
             for driver in drivers_of(name)]
    backends = [each.subject for each in found if each.subject.role == "backend"]
    for backend in backends:
        if options.backend and backend.name == options.backend.stem:
            backend.source = str(options.backend)
    if options.beside:
        found += backends_beside(options.beside, [each.name for each in backends], options.scale)
    return sorted(found, key=lambda each: ROLES.index(each.subject.role))
