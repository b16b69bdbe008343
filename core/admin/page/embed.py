# SPDX-License-Identifier: MIT
"""Write the page's files as C strings, each named after its suffix: embed.py OUTPUT FILE..."""

import sys
from pathlib import Path


def define(path: Path) -> str:
    # An array, because C11 promises string literals of only 4095 bytes.
    lines = (path.read_bytes() + b"\0").splitlines(keepends=True)
    body = "".join("".join(f"'\\{byte:o}'," for byte in line) + "\n" for line in lines)
    return f"const char tide_page_{path.suffix[1:]}[] = {{\n{body}}};\n"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text("".join(define(Path(name)) for name in sys.argv[2:]))
