# SPDX-License-Identifier: MIT
"""Installing what the subjects need, and building them."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from . import conda
from .results import BenchError

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Build:
    """A build directory, and what Meson noted in its build.json."""

    folder: Path
    compiler: str
    basic: list[str]  # the backends, then the baselines
    peers: list[str]
    java: str  # the command that runs what its javac made
    missing: str  # subjects whose library was not found


def program_of(subject: str, folder: Path) -> Path:
    return folder / "bench" / f"bench-{subject}"


def install(*lists: str) -> None:
    packages = [name for each in lists for name in (ROOT / each).read_text().split()]
    if subprocess.run([ROOT / ".ci/packages", *packages]).returncode:
        raise BenchError(f"could not install {' '.join(packages)}")


def quietly(*command: str | Path) -> None:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        raise BenchError(f"{command[0]} failed:\n{done.stdout.strip()}")


def make(folder: Path, peers: bool, backend: Path | None) -> Build:
    install("bench/packages/basic", "core/admin/packages")
    if peers:
        install("bench/packages/peers")
        if not conda.provide(folder / "conda"):
            install("bench/packages/without-conda")
    print(f"Building in {folder}", file=sys.stderr)
    flags = ["--buildtype=release", "-Dbench=enabled", "-Dtests=false"]
    if backend:
        flags.append(f"-Dqueue_backend={backend}")
    # Libraries may have been installed since the last time.
    if (folder / "build.ninja").exists():
        flags.append("--reconfigure")
    quietly("meson", "setup", *flags, folder, ROOT)
    quietly("ninja", "-C", folder, "bench-peers" if peers else "bench-basic")
    return Build(folder, **json.loads((folder / "bench/build.json").read_text()))
