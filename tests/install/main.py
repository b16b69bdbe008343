# SPDX-License-Identifier: MIT
"""Test every way of embedding tidepool, on every backend, in a folder outside the checkout."""

import argparse
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import abi
import finding
import installed
import own
import ways
from manual import EMBEDDING, OWN_BACKEND, README
from shell import Failure

verdicts: list[bool] = []


def check(name: str, action: Callable[[], None]) -> bool:
    start = time.monotonic()
    reason = ""
    try:
        action()
    except Failure as failure:
        reason = f"{failure}\n"
    except Exception:
        reason = traceback.format_exc()
    verdict = "FAILED" if reason else "ok"
    print(f"{verdict} after {time.monotonic() - start:.1f} s: {name}\n{reason}", end="", flush=True)
    verdicts.append(not reason)
    return not reason


def check_installs(work: Path, users: list[ways.User]) -> None:
    if not (check("the README's install", partial(ways.readme_installs, work))
            and check("the release tarball", partial(ways.tarball, work))):
        return
    for user in users:
        name = user.backend.name
        if not check(f"{name}: install", user.install):
            continue
        for way in (user.single_file, user.pkg_config, user.cmake_from_a_moved_prefix,
                    user.plugins, user.older_structs, user.admin):
            check(f"{name}: {way.__name__}", way)
        check(f"{name}: symbols", partial(installed.exports, user.prefix))
        check(f"{name}: ABI", partial(abi.unchanged, user.prefix))
    for way in (finding.cmake_requests, finding.cmake_admin, finding.static_admin):
        check(way.__name__, partial(way, users[-1]))
    check("man pages", partial(installed.man_pages, users[0].prefix))


def check_builds_from_source(work: Path, users: list[ways.User]) -> None:
    for user in users:
        check(f"{user.backend.name}: subproject", user.subproject)
    check("own backend: subproject", partial(own.in_the_parent_of_a_subproject, users[0]))
    check("own backend: tests and benchmark", partial(own.tests_and_benchmark, work))
    check("own backend: the page", own.page_quotes_the_example)
    check("bad choices of backend", partial(own.bad_choices_are_refused, work))


def check_everything(work: Path, users: list[ways.User]) -> None:
    with ThreadPoolExecutor() as lanes:
        list(lanes.map(lambda lane: lane(work, users), (check_installs, check_builds_from_source)))
    check("the README's commands", ways.readme_commands_are_steps_of_ci)
    for page in (README, EMBEDDING, OWN_BACKEND):
        check(f"no snippet of {page.name} is left out", page.expect_all_taken)


def update_abi(work: Path, user: ways.User) -> None:
    (work / "repository").rename(work / "release")
    user.install()
    abi.dump(user.prefix, abi.BASELINE)


def main() -> int:
    parser = argparse.ArgumentParser(prog="tests/install/run", description=__doc__)
    parser.add_argument("--update-abi", action="store_true",
                        help="rewrite the ABI baseline from the working tree, and test nothing")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory(prefix="tidepool-install-") as folder:
        work = Path(folder)
        users = [ways.User(work, backend) for backend in ways.BACKENDS]
        ways.make_repository(work)
        if options.update_abi:
            return not check("rewriting the ABI baseline", partial(update_abi, work, users[0]))
        check_everything(work, users)
    print(f"{sum(verdicts)} passed, {verdicts.count(False)} failed")
    return not all(verdicts)


if __name__ == "__main__":
    sys.exit(main())
