# SPDX-License-Identifier: MIT
"""The installed libraries' ABI, against the baseline in abi/."""

import difflib
import re
from pathlib import Path

from installed import code_of, headers_by_library
from shell import HERE, Failure, expect, sh

BASELINE = HERE / "abi"
ADVICE = "If this change is meant, run tests/install/run --update-abi."

# Only what the public headers define, and nothing about the machine or the build.
ABIDW = ("abidw --suppressions \"$BASELINE/private.suppr\" --exported-interfaces-only "
         "--drop-undefined-syms --no-architecture --no-elf-needed --no-corpus-path "
         "--no-comp-dir-path --no-show-locs --short-locs --type-id-style hash")


def constants(prefix: Path) -> str:
    """Enums that travel as integers, and macros, are in programs but not in a library's types."""
    headers = [header for each in headers_by_library(prefix).values() for header in each]
    code = code_of(headers)
    names = re.findall(r"^\t(TIDE_\w+)(?: =.*|,)?\s*$", "".join(
        re.findall(r"^enum [\w ]*\{.*?^\}", code, re.M | re.S)), re.M)
    names += re.findall(r"^#define (TIDE_\w+) (?!__attribute__|\{)", code, re.M)
    program = "".join(f'#include "{header}"\n' for header in headers)
    program += "#include <stdio.h>\nint main(void) {\n" + "".join(
        f'printf("{name} %lld\\n", (long long){name});\n' for name in sorted(names)) + "}\n"
    return sh('printf %s "$PROGRAM" | cc -Iinclude -xc - -o ../constants; ../constants', prefix,
              PROGRAM=program)


def dump(prefix: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    (folder / "constants").write_text(constants(prefix))
    for library in headers_by_library(prefix):
        description = sh(f"{ABIDW} lib/{library}.so", prefix, BASELINE=BASELINE)
        expect("<function-decl" in description, f"{library} has no debugging information")
        (folder / f"{library}.abi").write_text(description)


def unchanged(prefix: Path) -> None:
    current = prefix.parent / "abi"
    dump(prefix, current)
    changes = "\n".join(difflib.unified_diff(
        *((folder / "constants").read_text().splitlines() for folder in (BASELINE, current)),
        "baseline", "now", lineterm=""))
    expect(not changes, f"{changes}\n{ADVICE}")
    for library in headers_by_library(prefix):
        try:
            sh(f'abidiff --no-default-suppression "$BASELINE/{library}.abi" {library}.abi', current,
               BASELINE=BASELINE)
        except Failure as failure:
            raise Failure(f"{failure}\n{ADVICE}") from None
