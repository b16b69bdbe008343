# SPDX-License-Identifier: MIT
"""Check the manual against the examples, the headers and itself.

A snippet is tested by being a part of a program in docs/examples, which examples.py runs. The
snippets of the README, the embedding page and the backend page are left to tests/install.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
GUIDES = [DOCS / f"{name}.md" for name in (
    "using", "scheduling", "parallel", "cpp", "traps", "reference", "migrating", "releases",
    "libraries")]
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
        if language != "sh" and not any(unindented(snippet) in each for each in programs):
            yield f"has a snippet that is in none of the examples that it links to:\n{snippet}"


def unknown_names(page: Path) -> Iterator[str]:
    headers = "".join(path.read_text() for path in (ROOT / "core/include").rglob("*.h*"))
    known = {"TIDE_SET_", *re.findall(r"\w+", headers)}
    for name in re.findall(r"\b(?:tide_|TIDE_)\w+|(?<=\btide::)\w+", prose_of(page)):
        if name not in known:
            yield f"mentions {name}, which no header has"


def main() -> int:
    faults = [f"{page.name} {fault}"
              for check, pages in ((broken_links, PAGES), (untested_snippets, GUIDES),
                                   (unknown_names, GUIDES))
              for page in pages for fault in check(page)]
    print(*faults, sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
