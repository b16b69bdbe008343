# SPDX-License-Identifier: MIT
"""A backend written outside the tree."""

import json
import re
import shutil
from pathlib import Path

from manual import OWN_BACKEND
from shell import CHECKOUT, expect, expect_greetings, sh
from ways import ANSWER, User

SIMPLE = CHECKOUT / "docs/examples/simple.c"


def page_quotes_the_example() -> None:
    for excerpt in OWN_BACKEND.take("c"):
        expect(excerpt in SIMPLE.read_text(), f"{SIMPLE.name} does not contain:\n{excerpt}")


def tests_and_benchmark(work: Path) -> None:
    """The page's commands, cut down to what shows that they work."""
    commands = OWN_BACKEND.take("sh")[0].replace("/path/to", str(work)).splitlines()
    shutil.copy(SIMPLE, work)
    sh(f"{commands[0]} -Doptimization=0 -Dwerror=true -Dbench=disabled", work / "repository")
    build = work / "repository/build-simple"
    sh("ninja tests/backend-simple tests/contract-simple", build)

    tests = [each["name"] for each in json.loads(sh("meson introspect --tests", build))]
    about_stores = "simple/(backend/|contract/(order|queue|memory|backlogs|priorities|subtasks))"
    chosen = [name for name in tests if re.match(about_stores, name)]
    expect(chosen, "no test is defined for the backend")
    sh(f"meson test --no-rebuild --print-errorlogs {' '.join(chosen)}", build)
    measure = commands[2] + " --smoke --subjects simple --filter ^throughput/task_ns:0/"
    report = sh(measure, work / "repository", CFLAGS="-O0", CXXFLAGS="-O0")
    expect("simple" in report, f"the benchmark does not report on the backend:\n{report}")


def in_the_parent_of_a_subproject(user: User) -> None:
    folder = user.home / "Meson-subproject"
    shutil.copy(SIMPLE, folder)
    output = sh("meson configure build -Dtidepool:queue_backend=simple.c; ninja -C build;"
                "build/hello", folder)
    expect_greetings(output, "simple", greeting=ANSWER)


def bad_choices_are_refused(work: Path) -> None:
    for options, reason in (("-Dqueue_backend=ring", "nor one of: ck_ring, mutex, wfcq"),
                            ("-Dqueue_backend=/absent/ring.c", "which is not a file"),
                            ("-Dqueue_backend=queues/mutex.c", "rename the file"),
                            ("-Dqueue_backend_libs=-lm", "is for a backend of your own")):
        output = sh(f"! meson setup build-refused {options}", work / "repository")
        expect(reason in output, f'{options} was not refused with "{reason}":\n{output}')
