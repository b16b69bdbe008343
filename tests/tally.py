# SPDX-License-Identifier: MIT
"""Count the cases in Meson's test logs. A missing log or backend counts as a failure."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

BACKENDS = ("mutex", "ck_ring", "wfcq")
OF_THE_PLAIN_BUILD = {"admin/story": "chromedriver", "admin/scrape": "prometheus",
                      "admin/alertmanager": "prometheus-alertmanager", "admin/proxy": "nginx",
                      "mutex/adapters/fftw": "libfftw3-dev", "mutex/adapters/jxl": "libjxl-dev",
                      "mutex/adapters/eigen": "libeigen3-dev", "mutex/adapters/asio": "libasio-dev"}
NOTES_AND_RESULT = re.compile(r"^((?:#.*\n)*)(ok|not ok) \d+ - (.*)$", re.MULTILINE)
LINES_OF_EVIDENCE = 30


class Verdict(NamedTuple):
    name: str
    passed: bool
    evidence: str = ""


def verdicts_of_test(test: dict[str, Any]) -> Iterator[Verdict]:
    # Before it stand its suites and, in newer Mesons, the project.
    name = test["name"].split()[-1].removeprefix("tidepool:")
    output, errors = test.get("stdout", ""), test.get("stderr", "")
    cases = [Verdict(f"{name}: {case}", result == "ok", notes + errors)
             for notes, result, case in NOTES_AND_RESULT.findall(output)]
    yield from cases
    # A program is a case itself if it has none, or if it failed with none to blame.
    program_passed = test["result"] == "OK"
    if not cases or (not program_passed and all(case.passed for case in cases)):
        yield Verdict(name, program_passed, errors or output)


def verdicts_of_log(log: Path) -> Iterator[Verdict]:
    if not log.exists():
        yield Verdict("the build", False)
        return
    verdicts = [verdict for line in log.read_text().splitlines()
                for verdict in verdicts_of_test(json.loads(line))]
    yield from verdicts
    programs = {verdict.name.partition(":")[0] for verdict in verdicts}
    for backend in BACKENDS:
        # This test needs the most: the backend's library, and libuv.
        if f"{backend}/examples/server" not in programs:
            yield Verdict(f"{backend} was not tested in full: its library or libuv is missing",
                          False)
    if not any("/admin/" in name for name in programs):
        yield Verdict("tidepool-admin was not tested: a library that it needs is missing", False)
    for name, needs in OF_THE_PLAIN_BUILD.items():
        if log.parent.parent.name == "plain" and name not in programs:
            yield Verdict(f"{name} did not run: it needs {needs}", False)


def main() -> int:
    passes = failures = 0
    for log in map(Path, sys.argv[1:]):
        for name, passed, evidence in verdicts_of_log(log):
            if passed:
                passes += 1
            else:
                failures += 1
                print(f"FAILED in {log.parent.parent}: {name}")
                for line in evidence.splitlines()[:LINES_OF_EVIDENCE]:
                    print(f"    {line}")
    print(f"{passes} passed, {failures} failed")
    return 1 if failures or not passes else 0


if __name__ == "__main__":
    sys.exit(main())
