# SPDX-License-Identifier: MIT
"""The installed symbols and man pages, against the installed headers."""

import re
from pathlib import Path

from kerneldoc import Entry, entries
from shell import CHECKOUT, HERE, expect, expect_same, sh, symbols

COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)


def headers_by_library(prefix: Path) -> dict[str, list[Path]]:
    admin = prefix / "include/tidepool/admin.h"
    return {"libtidepool": sorted(set(admin.parent.glob("*.h")) - {admin}),
            "libtidepool-admin": [admin]}


def code_of(headers: list[Path]) -> str:
    return COMMENT.sub("", "".join(header.read_text() for header in headers))


def declared_functions(headers: list[Path]) -> set[str]:
    return set(re.findall(r"\b(tide_\w+)\(", re.sub(r"typedef[^;]*;", "", code_of(headers))))


def exports(prefix: Path) -> None:
    for library, headers in headers_by_library(prefix).items():
        shared = prefix / f"lib/{library}.so"
        exported = [name.partition("@@") for name in symbols(shared)]
        expect_same(f"exports of {library}", {name for name, _, _ in exported},
                    declared_functions(headers))
        expect(all(version.startswith("TIDEPOOL_") for _, _, version in exported),
               f"{library} has symbols with no version")
        expect(re.search(rf"SONAME\s+{library}\.so\.\d+$", sh(f"objdump -p {shared}", HERE), re.M),
               f"{library} has no soname")
        foreign = {name for name in symbols(shared.with_suffix(".a")) if name[:5] != "tide_"}
        expect(not foreign, f"{library}.a defines {sorted(foreign)}")


def declared_members(entry: Entry) -> list[str]:
    """The names of a function's parameters, a struct's fields or an enum's values."""
    text = COMMENT.sub("", entry.declaration)
    text = re.sub(r"\(\*(\w+)\)\([^)]*\)", r"\1", re.sub(r"\[[^]]*\]|=[^,}]*", "", text))
    parts = re.split(r"[,;]", re.split(r"[({})]", text)[1])
    return [re.findall(r"\w+", part)[-1] for part in parts if part.strip() not in ("", "void")]


def comment_agrees(entry: Entry, known: set[str]) -> None:
    where = f"{entry.header.name}: {entry.name}"
    expect(re.search(rf"\b{entry.name}(\(| {{)", entry.declaration),
           f"{where} stands above another declaration")
    described, declared = [name for name, _ in entry.members], declared_members(entry)
    expect(described == declared, f"{where} describes {described}, but has {declared}")
    if entry.kind == "function":
        is_void = re.search(r"\bvoid\s+\w+\(", entry.declaration) is not None
        expect(is_void != bool(entry.returns), f"{where}: Return: does not fit its type")
    mentioned = set(re.findall(r"@(\w+)", entry.text))
    expect(mentioned <= set(declared), f"{where} mentions {sorted(mentioned - set(declared))}")
    names_exist(where, entry.text, known)


def names_exist(where: str, text: str, known: set[str]) -> None:
    unknown = set(re.findall(r"\btide_\w+(?=\(\)| \(3\))|\bTIDE_\w+[A-Z]\b", text)) - known
    expect(not unknown, f"{where} mentions {sorted(unknown)}, which no header declares")


def man_pages(prefix: Path) -> None:
    headers = [header for each in headers_by_library(prefix).values() for header in each]
    documented = [entry for header in headers for entry in entries(header)]
    names = [entry.name for entry in documented]
    expect(len(names) == len(set(names)), "something is documented twice")

    man = prefix / "share/man"
    types = set(re.findall(r"^(?:struct|enum) (\w+) \{", code_of(headers), re.MULTILINE))
    expect_same("pages", {page.stem for page in man.glob("man3/*.3")},
                declared_functions(headers) | types)
    known = set(re.findall(r"\w+", code_of(headers)))
    for entry in documented:
        comment_agrees(entry, known)
    for page in (man / "man7/tidepool.7", CHECKOUT / "docs/migrating.md"):
        names_exist(page.name, page.read_text(), known)

    findings = sh("mandoc -Tlint -Wwarning man3/* man7/* || [ $? = 2 ]", man).splitlines()
    findings = [line for line in findings if "missing date" not in line]
    expect(not findings, "\n".join(findings))
