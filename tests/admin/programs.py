# SPDX-License-Identifier: MIT
"""What the tests of the page and of Prometheus share: programs that serve, and waiting for them."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).resolve().parents[2]
WATCHDOG = 120

T = TypeVar("T")

os.environ["no_proxy"] = "*"


@dataclass
class Served:
    link: str  # with the token, if there is one
    process: "subprocess.Popen[str]"

    @property
    def url(self) -> str:
        return self.link.partition("#")[0]


def until(find: Callable[[], T | None]) -> T:
    """Poll for a state that nothing announces."""
    deadline = time.monotonic() + WATCHDOG
    while not (found := find()):
        if time.monotonic() > deadline:
            raise TimeoutError("the state that was awaited never came")
        time.sleep(0.05)
    return found


@contextmanager
def serving(*command: str) -> Iterator[Served]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield Served(process.stdout.readline().split()[1], process)
        finally:
            process.kill()


@contextmanager
def demo_in_a_peak(program: str) -> Iterator[tuple[Served, Path]]:
    """The peak never ends, so only a change of settings can end the alarm."""
    with tempfile.TemporaryDirectory() as folder:
        ini = Path(shutil.copy(ROOT / "docs/demo/pools.ini", folder))
        with serving(program, "-p", str(ini), "127.0.0.1:0") as served:
            yield served, ini
