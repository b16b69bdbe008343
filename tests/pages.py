# SPDX-License-Identifier: MIT
"""Check the manual against the examples, the headers and itself.

A snippet of C or C++ is tested by being a part of a program in docs/examples, which examples.py
runs. Every other snippet must be one that a test takes from its page; RUN_FROM_THE_PAGE says which.
tests/install checks that each public call has its man page.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
# Their commands and figures are bench/run's own, and their names are not the public headers'.
ABOUT_THE_INSIDE = {"architecture.md", "benchmark.md"}
# The languages of each page whose snippets are run as they stand there.
RUN_FROM_THE_PAGE = {
    "README.md": {"sh", "c", "cpp"},  # tests/install
    "embedding.md": {"sh", "c", "cmake", "ini", "meson"},  # tests/install
    "own-backend.md": {"sh"},  # tests/install
    "admin.md": {"ini", "json", "nginx", "yaml"},  # examples.py, and tests/admin for the last two
    "using.md": {"sh"},  # examples.py, as are the rest
    "operators.md": {"sh", "ini"},
    "tuner.md": {"ini"},
    "webhooks.md": {"ini"},
}
SNIPPET = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def prose_of(page: Path) -> str:
    return SNIPPET.sub("", page.read_text())


def links_of(page: Path) -> Iterator[tuple[Path, str]]:
    """The file and the anchor of each link within the project."""
    for link in re.findall(r"\]\(([^):]+)\)", re.sub(r"`[^`\n]*`", "", prose_of(page))):
        name, _, anchor = link.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


def anchors_of(page: Path) -> set[str]:
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)}


def broken_links(page: Path) -> Iterator[str]:
    for target, anchor in links_of(page):
        if not target.exists():
            yield f"links to {target}, which does not exist"
        elif anchor and anchor not in anchors_of(target):
            yield f"links to #{anchor}, which {target.name} does not have"


def unindented(code: str) -> str:
    return re.sub(r"^\t*", "", "\n" + code, flags=re.MULTILINE)


def untested_snippets(page: Path) -> Iterator[str]:
    programs = [unindented(target.read_text()) for target, _ in links_of(page)
                if target.parent == DOCS / "examples" and target.is_file()]
    for language, snippet in SNIPPET.findall(page.read_text()):
        if language in RUN_FROM_THE_PAGE.get(page.name, ()):
            continue
        if not any(unindented(snippet) in each for each in programs):
            yield f"has a snippet that is in none of the examples that it links to:\n{snippet}"


def unknown_names(page: Path) -> Iterator[str]:
    paths = [*ROOT.glob("core/**/include/**/*.h*"), *ROOT.glob("queues/*.h")]
    headers = "".join(path.read_text() for path in paths)
    known = {"TIDE_SET_", *re.findall(r"\w+", headers)}
    for name in re.findall(r"\b(?:tide_|TIDE_)\w+|(?<=\btide::)\w+", prose_of(page)):
        if name not in known:
            yield f"mentions {name}, which no header has"


def unlisted(page: Path) -> Iterator[str]:
    if page != PAGES[0] and page not in (target for target, _ in links_of(PAGES[0])):
        yield "has no link from the README"


def main() -> int:
    guides = [page for page in PAGES if page.name not in ABOUT_THE_INSIDE]
    faults = [f"{page.name} {fault}"
              for check, pages in ((broken_links, PAGES), (unlisted, PAGES),
                                   (untested_snippets, guides), (unknown_names, guides))
              for page in pages for fault in check(page)]
    print(*faults, sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
