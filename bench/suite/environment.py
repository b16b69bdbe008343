# SPDX-License-Identifier: MIT
"""The machine and the versions that a run is recorded with."""

import os
import platform
import re
import subprocess
from pathlib import Path

from .build import ROOT, Build
from .results import Machine

# Where the build of Rayon and Tokio leaves what it used.
RUST_FOLDER = "bench/librust_peers.a.p"
PACKAGES = {"cthreadpool": "cthreadpool-dev", "openmp": "libgomp1",
            "pthreadpool": "libpthreadpool-dev"}


def machine() -> Machine:
    model = re.search(r"^model name\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return Machine(cpu=model[1] if model else platform.machine(),
                   cpus=len(os.sched_getaffinity(0)),
                   memory_bytes=os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"),
                   system=f"{platform.system()} {platform.release()} {platform.machine()}",
                   load_average=os.getloadavg()[0])


def output_of(*command: str) -> str:
    """What a command prints, or nothing if it is missing or fails."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return ""
    return done.stdout.strip()


def find_in(path: Path, pattern: str) -> str:
    """The pattern's group, or nothing."""
    found = re.search(pattern, path.read_text()) if path.is_file() else None
    return found[1] if found else ""


def version_of_peer(name: str, build: Build) -> str:
    """Of one that has no version of its own to report."""
    if name in PACKAGES:
        return output_of("dpkg-query", "-W", "-f", "${Version}", PACKAGES[name])
    return find_in(build.folder / RUST_FOLDER / "Cargo.lock",
                   rf'name = "{re.escape(name)}"\nversion = "(.*)"')


def versions(build: Build) -> dict[str, str]:
    found = {"commit": output_of("git", "-C", str(ROOT), "describe", "--always", "--dirty"),
             "compiler": build.compiler,
             "glibc": platform.libc_ver()[1]}
    for module in ("ck", "liburcu-cds", "benchmark"):
        found[module] = output_of("pkg-config", "--modversion", module)
    found["rustc"] = find_in(build.folder / RUST_FOLDER / "rustc-version", r"rustc (\S+)")
    return {name: version for name, version in found.items() if version}
