# SPDX-License-Identifier: MIT
"""Write a section 3 page for each documented function and type, and fill in tidepool(7)."""

import argparse
import re
import shutil
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path

from kerneldoc import Entry, constants, entries

ENTRY_WIDTH = 72


def escape(text: str) -> str:
    text = text.replace("\\", r"\e").replace("^", r"\(ha").replace("~", r"\(ti")
    return re.sub(r"^(?=[.'])", r"\\&", text, flags=re.M)


def prose(text: str) -> str:
    text = "\n".join(textwrap.wrap(text, 60, break_on_hyphens=False, break_long_words=False))
    text = re.sub(r"(?<!\w)-(?=[A-Z\d])", r"\\-", escape(text))
    text = re.sub(r"@(\w+)", r"\\fI\1\\fP", text)
    return re.sub(r"\b(tide|TIDE)_\w+", r"\\fB\g<0>\\fP", text)


def code(text: str) -> str:
    return ".EX\n" + escape(text.rstrip().expandtabs(4)).replace("-", r"\-") + "\n.EE"


def tagged(tag: str, text: str) -> str:
    return f".TP\n{tag}\n{prose(text)}"


def synopsis(entry: Entry) -> str:
    if entry.kind != "function":
        return entry.declaration
    prototype = " ".join(re.sub(r"TIDE_(API|MUST_CHECK)", "", entry.declaration).split())
    # Lines break only between parameters.
    lines = textwrap.wrap(re.sub(r"(?<!,) ", "\0", prototype), ENTRY_WIDTH, break_long_words=False,
                          subsequent_indent=" " * (prototype.index("(") + 1))
    return "\n".join(lines).replace("\0", " ")


def related(entry: Entry, everything: list[Entry]) -> list[str]:
    """What the entry names, and for a type also the functions that take it."""
    def names_in(other: Entry) -> set[str]:
        return set(re.findall(r"\w+", other.text + other.declaration))

    return sorted(other.name for other in everything if other is not entry and (
        other.name in names_in(entry)
        or (entry.kind != "function" and entry.name in names_in(other))))


def page(entry: Entry, everything: list[Entry], footer: str) -> Iterator[str]:
    admin = entry.header.stem == "admin"
    include = "tidepool/admin.h" if admin else "tidepool.h"
    yield f".TH {entry.name} 3 {footer}\n.nh\n.ad l"
    yield f".SH NAME\n{entry.name} \\- {escape(entry.summary)}"
    yield ".SH LIBRARY\n.B pkg\\-config \\-\\-cflags \\-\\-libs tidepool" + "\\-admin" * admin
    yield ".SH SYNOPSIS\n" + code(f"#include <{include}>\n\n{synopsis(entry)}")
    yield ".SH DESCRIPTION\n" + prose(entry.summary[0].upper() + entry.summary[1:] + ".")
    yield from (tagged(f".I {name}", text) for name, text in entry.members)
    yield from (".PP\n" + prose(paragraph) for paragraph in entry.paragraphs)
    if entry.returns:
        yield ".SH RETURN VALUE\n" + prose(entry.returns)
    if entry.errors:
        yield ".SH ERRORS"
        yield from (tagged(".B " + name.replace("-", r"\-"), text) for name, text in entry.errors)
    yield ".SH SEE ALSO"
    yield from (f".BR {name} (3)," for name in related(entry, everything))
    yield ".BR tidepool (7)"


def index(listed: Iterable[Entry]) -> str:
    return "\n".join(tagged(f".BR {entry.name} (3)", entry.summary) for entry in listed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--version", required=True)
    parser.add_argument("--overview", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("headers", type=Path, nargs="+")
    options = parser.parse_args()

    everything = [entry for header in options.headers for entry in entries(header)]
    # With no date, the same sources give the same pages.
    footer = f'"" "tidepool {options.version}" "tidepool manual"'
    man3 = options.output / "man3"
    shutil.rmtree(man3, ignore_errors=True)
    man3.mkdir()
    for entry in everything:
        (man3 / f"{entry.name}.3").write_text("\n".join(page(entry, everything, footer)) + "\n",
                                              encoding="utf-8")

    parts = {
        "FOOTER": footer,
        "FUNCTIONS": index(entry for entry in everything if entry.kind == "function"),
        "TYPES": index(entry for entry in everything if entry.kind != "function"),
        "CONSTANTS": "\n.PP\n".join(f"{prose(comment)}\n.IP\n{code(text)}"
                                    for header in options.headers
                                    for comment, text in constants(header)),
    }
    overview = options.overview.read_text(encoding="utf-8")
    (options.output / "tidepool.7").write_text(
        re.sub(r"@([A-Z]+)@", lambda match: parts[match[1]], overview), encoding="utf-8")


if __name__ == "__main__":
    main()
