# SPDX-License-Identifier: MIT
"""Running commands, and saying why a check failed."""

import os
import re
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parent.parent
STRICT = "-Wall -Wextra -pedantic -Werror"


class Failure(Exception):
    pass


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failure(otherwise)


def expect_same(what: str, found: set[str], wanted: set[str]) -> None:
    expect(found == wanted,
           f"{what}: missing {sorted(wanted - found)}, unexpected {sorted(found - wanted)}")


def sh(script: str, folder: Path, **variables: str | Path) -> str:
    """Run a script that must succeed, with more environment variables, and return its output."""
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    result = subprocess.run(["sh", "-ec", script], cwd=folder, env=environment, text=True,
                            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT, timeout=900)
    expect(result.returncode == 0, f"{script}\n{result.stdout}exit status {result.returncode}")
    return result.stdout


def expect_greetings(output: str, backend: str, count: int = 1,
                     greeting: str = "hello, world") -> None:
    """So many programs have done their work and named this backend."""
    lines = output.splitlines()
    expect(lines.count(greeting) == lines.count(f"backend: {backend}") == count,
           f"expected {count} of {greeting!r} from {backend} in:\n{output}")


def needed(binary: Path) -> set[str]:
    """The shared libraries that a binary asks for, beyond the C library's."""
    names = re.findall(r"NEEDED\s+(\S+?)\.so", sh('objdump -p "$FILE"', HERE, FILE=binary))
    return {name for name in names if not re.match(r"(libc|libm|libpthread|ld-.*)$", name)}


def symbols(binary: Path) -> set[str]:
    """The global names that an archive or object defines, or that a shared library exports."""
    table = "--extern-only" if binary.suffix in (".a", ".o") else "--dynamic"
    listing = sh(f'nm {table} --defined-only "$FILE"', HERE, FILE=binary)
    return set(re.findall(r"^[0-9a-f]+ [^A] (\S+)$", listing, re.MULTILINE))
