# SPDX-License-Identifier: MIT
"""The snippets of a Markdown page, and a record of which of them a check has taken."""

import re
from dataclasses import dataclass
from pathlib import Path

from shell import CHECKOUT, expect

# A snippet is a file if the paragraph before it is just its name, as in "`meson.build`:".
SNIPPET = re.compile(r"(?:^`(\S+)`:\n\n)?^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@dataclass
class Snippet:
    section: str
    file: str
    language: str
    text: str
    taken: bool = False


class Page:
    def __init__(self, name: str) -> None:
        self.name = name
        self.snippets = [
            Snippet(section.partition("\n")[0], *found)
            for section in re.split(r"^## ", (CHECKOUT / name).read_text(), flags=re.MULTILINE)
            for found in SNIPPET.findall(section)]

    def take(self, language: str, containing: str = "", section: str | None = None) -> list[str]:
        found = [each for each in self.snippets if each.language == language
                 and containing in each.text and section in (None, each.section)]
        expect(found, f"{self.name} has no {language} snippet for {containing or section}")
        for each in found:
            each.taken = True
        return [each.text for each in found]

    def take_files(self, section: str) -> dict[Path, str]:
        found = [each for each in self.snippets if each.file and each.section == section]
        for each in found:
            each.taken = True
        return {Path(each.file): each.text for each in found}

    def expect_all_taken(self) -> None:
        left = [each.text for each in self.snippets if not each.taken]
        expect(not left, f"no check runs these snippets of {self.name}:\n" + "\n".join(left))


README = Page("README.md")
EMBEDDING = Page("docs/embedding.md")
OWN_BACKEND = Page("docs/own-backend.md")
