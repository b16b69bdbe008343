# SPDX-License-Identifier: MIT
"""Today's compilers and libraries for the peers, from conda-forge. Debian's are years old."""

import shutil
import subprocess
import sys
from pathlib import Path

PACKAGES = ["go-nocgo", "openjdk", "rust", "tbb-devel", "taskflow>=4"]


def provide(prefix: Path) -> bool:
    """Whether the prefix has them. Meson looks for the same mark of a whole installation."""
    mark = prefix / "complete"
    if mark.is_file() or not shutil.which("micromamba"):
        return mark.is_file()
    print(f"Installing the peers' compilers and libraries in {prefix}", file=sys.stderr)
    shutil.rmtree(prefix, ignore_errors=True)
    done = subprocess.run(["micromamba", "create", "--yes", "--quiet", "--prefix", prefix,
                           "--override-channels", "--channel", "conda-forge", *PACKAGES],
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        print(f"micromamba failed, so the peers are Debian's:\n{done.stdout.strip()}",
              file=sys.stderr)
        return False
    mark.touch()
    return True
