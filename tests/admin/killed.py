# SPDX-License-Identifier: MIT
"""Kill a program during changes, and start it again, a hundred times: killed.py NAMED [--seed N].

It changes two pools in turn, each time with a higher number in two keys. After a restart each pool
has the last number that was acknowledged, or else the one that was on its way; and in both keys.
"""

import argparse
import itertools
import os
import random
import subprocess
import tempfile
import threading
import time
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError

from programs import TOKEN, WATCHDOG, Served, ask, change, serving

KILLS = 100
POOLS = ("orders", "mail")


def number_of(served: Served, pool: str) -> int:
    settings = ask(f"{served.url}pools/{pool}")["settings"]
    assert settings["queue_capacity"] == settings["high_reserve"], settings
    return int(settings["queue_capacity"])


def change_until_killed(served: Served, possible: dict[str, set[int]], moment: float) -> int:
    """Returns how many were acknowledged. The moment is counted in the length of the first."""
    began = time.monotonic()
    killer = None
    for done, pool in enumerate(itertools.cycle(POOLS)):
        number = max(possible[pool]) + 1
        possible[pool].add(number)
        try:
            change(served.url, pool, queue_capacity=number, high_reserve=number)
        except HTTPError:
            raise
        except (OSError, HTTPException):
            if not killer:
                raise
            killer.join()
            break
        possible[pool] = {number}
        if not killer:
            killer = threading.Timer(moment * (time.monotonic() - began), served.process.kill)
            killer.start()
    return done


def only_a_living_program_keeps_others_from_its_store(named: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        arguments = ["-s", f"{folder}/changes.ini", "-t", TOKEN, "orders"]
        with serving(named, "-f", *arguments) as first:
            second = subprocess.run([named, *arguments], capture_output=True, text=True,
                                    timeout=WATCHDOG)
            assert second.returncode and "is in use by another program" in second.stderr, second
            change(first.url, "orders", queue_capacity=7, high_reserve=7)
            first.process.kill()
            first.process.wait()
            # Its child lives on.
            with serving(named, *arguments) as third:
                assert number_of(third, "orders") == 7


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("named")
    parser.add_argument("--seed", type=int, default=random.randrange(1 << 32))
    options, _ = parser.parse_known_args()
    print("--seed", options.seed, flush=True)
    only_a_living_program_keeps_others_from_its_store(options.named)
    chance = random.Random(options.seed)
    possible = {pool: {0} for pool in POOLS}
    acknowledged = unfinished = 0

    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder, "changes.ini")
        for start in range(KILLS + 1):
            with serving(options.named, "-s", str(store), "-t", TOKEN, *POOLS) as served:
                for pool in POOLS:
                    found = number_of(served, pool)
                    assert found in possible[pool], (start, pool, found, possible)
                    possible[pool] = {found}
                if start < KILLS:
                    acknowledged += change_until_killed(served, possible, chance.uniform(0, 1.5))
            assert set(os.listdir(folder)) <= {"changes.ini", "changes.ini.new", "changes.ini.lock"}
            unfinished += Path(folder, "changes.ini.new").exists()
    print(f"{acknowledged} changes were acknowledged, and {unfinished} kills cut a write short")


if __name__ == "__main__":
    main()
