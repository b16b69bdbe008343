# SPDX-License-Identifier: MIT
"""Count the cases in Meson's test logs. A missing log or backend counts as a failure."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

BACKENDS = ("mutex", "ck_ring", "wfcq")
OF_THE_PLAIN_BUILD = {"admin/story": "chromedriver", "admin/scrape": "prometheus",
                      "admin/alertmanager": "prometheus-alertmanager", "admin/proxy": "nginx",
                      "mutex/adapters/fftw": "libfftw3-dev", "mutex/adapters/jxl": "libjxl-dev",
                      "mutex/adapters/eigen": "libeigen3-dev", "mutex/adapters/asio": "libasio-dev"}
TAP_RESULT = re.compile(r"^(ok|not ok) \d+ - (.*)$", re.MULTILINE)

Verdict = tuple[str, bool]


def verdicts_of_test(test: dict[str, Any]) -> Iterator[Verdict]:
    # Before it stand its suites and, in newer Mesons, the project.
    name = test["name"].split()[-1].removeprefix("tidepool:")
    cases = [(f"{name}: {case}", result == "ok")
             for result, case in TAP_RESULT.findall(test.get("stdout", ""))]
    yield from cases
    # A program is a case itself if it has none, or if it failed with none to blame.
    program_passed = test["result"] == "OK"
    if not cases or (not program_passed and all(passed for _, passed in cases)):
        yield name, program_passed


def verdicts_of_log(log: Path) -> Iterator[Verdict]:
    if not log.exists():
        yield "the build", False
        return
    verdicts = [verdict for line in log.read_text().splitlines()
                for verdict in verdicts_of_test(json.loads(line))]
    yield from verdicts
    for backend in BACKENDS:
        # This test needs the most: the backend's library, and libuv.
        if f"{backend}/examples/server" not in dict(verdicts):
            yield f"{backend} was not tested in full: its library or libuv is missing", False
    if not any("/admin/" in name for name, _ in verdicts):
        yield "tidepool-admin was not tested: a library that it needs is missing", False
    programs = {name.partition(":")[0] for name, _ in verdicts}
    for name, needs in OF_THE_PLAIN_BUILD.items():
        if log.parent.parent.name == "plain" and name not in programs:
            yield f"{name} did not run: it needs {needs}", False


def main() -> int:
    passes = failures = 0
    for log in map(Path, sys.argv[1:]):
        for name, passed in verdicts_of_log(log):
            if passed:
                passes += 1
            else:
                failures += 1
                print(f"FAILED in {log.parent.parent}: {name}")
    print(f"{passes} passed, {failures} failed")
    return 1 if failures or not passes else 0


if __name__ == "__main__":
    sys.exit(main())
