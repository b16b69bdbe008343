# SPDX-License-Identifier: MIT
"""Which peers are too old for their figures to say how fast they are today."""

import re

from .results import Run

# The oldest release of each that counts as current. Rayon and Tokio go by their compiler.
CURRENT = {"forkjoin": "25", "java": "25", "go": "1.25", "tbb": "2022", "taskflow": "4",
           "rustc": "1.90"}
IN_RUST = ["rayon", "tokio"]


def numbers_of(version: str) -> list[int]:
    """Those that it starts with."""
    leading = re.match(r"\d+(\.\d+)*", version)
    return [int(each) for each in leading[0].split(".")] if leading else []


def is_behind(name: str, version: str) -> bool:
    """A version that is not known is not."""
    numbers = numbers_of(version)
    return bool(numbers) and numbers < numbers_of(CURRENT.get(name, ""))


def old_peers(run: Run) -> list[str]:
    old_compiler = is_behind("rustc", run.versions.get("rustc", ""))
    return [each.name for each in run.subjects if each.role == "peer"
            and (is_behind(each.name, each.version) or old_compiler and each.name in IN_RUST)]


def marked(run: Run, name: str) -> str:
    return f"{name}*" if name in old_peers(run) else name


def legend_of(run: Run) -> str:
    return "* is an old version." if old_peers(run) else ""
