# SPDX-License-Identifier: MIT
"""What the tests of real programs share: programs that serve, and waiting for them."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote
from urllib.request import Request, urlopen

ROOT = Path(__file__).resolve().parents[2]
WATCHDOG = 120
TOKEN = "open-sesame"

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
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True) as process:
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


@contextmanager
def configured(named: str, ini_text: str, *pools: str) -> Iterator[Served]:
    """Each pool is full, so it raises queue_usage as soon as it has no queue and that is on."""
    with tempfile.TemporaryDirectory() as folder:
        ini = Path(folder, "pools.ini")
        ini.write_text("[admin]\ninterval = 10ms\n[defaults]\nqueue_capacity = 1\n" + ini_text)
        with serving(named, "-c", str(ini), "-t", TOKEN, *pools) as served:
            yield served


def ask(url: str, method: str = "GET", body: Any = None, **headers: str) -> Any:
    request = Request(url, None if body is None else json.dumps(body).encode(),
                      {"Authorization": f"Bearer {TOKEN}", **headers}, method=method)
    with urlopen(request, timeout=WATCHDOG) as answer:
        return json.load(answer)


def change(url: str, pool: str, note: str = "", **settings: Any) -> Any:
    return ask(f"{url}pools/{quote(pool, safe='')}?note={quote(note)}", "PATCH", settings)
