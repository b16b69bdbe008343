# SPDX-License-Identifier: MIT
"""Read the public headers: each kernel-doc comment, and the declaration that follows it."""

import re
from dataclasses import dataclass
from pathlib import Path

DOCUMENTED = re.compile(r"^/\*\*\n(.*?)^ \*/\n((?:struct|enum) \w+ \{.*?^\};|[^;]*;)", re.M | re.S)
TITLE = re.compile(r"(?:(struct|enum) )?(\w+)(?:\(\))? - (.*)")
CONSTANTS = re.compile(r"^/\* ([^\n]*) \*/\n((?:#define [^\n\\]*\n)+|enum \{.*?^\};)", re.M | re.S)


@dataclass
class Entry:
    kind: str  # "function", "struct" or "enum"
    name: str
    summary: str
    members: list[tuple[str, str]]  # or parameters
    paragraphs: list[str]
    returns: str
    errors: list[tuple[str, str]]
    text: str  # the whole comment
    declaration: str
    header: Path


def parse_entry(comment: str, declaration: str, header: Path) -> Entry:
    # A line that starts with white space continues the one before.
    text = re.sub(r"\n[ \t]+", " ", re.sub(r"^ \* ?", "", comment, flags=re.M))
    head, *blocks = text.strip().split("\n\n")
    title, *members = (" ".join(part.split()) for part in head.split("\n@"))
    match = TITLE.fullmatch(title)
    if not match:
        raise SystemExit(f'{header}: "{title}" is not of the form "name() - summary"')

    paragraphs, returns, errors = [], "", []
    for block in blocks:
        if block.startswith("Return:"):
            returns, *errors = block.removeprefix("Return:").split("\n* ")
        else:
            paragraphs.append(block)
    return Entry(match[1] or "function", match[2], match[3],
                 [member.partition(": ")[::2] for member in members], paragraphs, returns.strip(),
                 [error.partition(" - ")[::2] for error in errors], text, declaration, header)


def entries(header: Path) -> list[Entry]:
    return [parse_entry(comment, declaration, header)
            for comment, declaration in DOCUMENTED.findall(header.read_text(encoding="utf-8"))]


def constants(header: Path) -> list[tuple[str, str]]:
    """Runs of macros and nameless enums, each with the one-line comment above it."""
    return [(comment, code) for comment, code
            in CONSTANTS.findall(header.read_text(encoding="utf-8"))
            if not comment.startswith("clang-format")]
