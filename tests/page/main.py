# SPDX-License-Identifier: MIT
"""Use the admin page in headless Chromium: main.py DEMO STAGE [GLOB...]

Each function of a topic whose name starts with test_ is a case. A GLOB chooses among them, as in
'access/*'. If SCREENSHOTS names a folder, pictures of the page are left there.
"""

import sys
import time
import traceback
from collections.abc import Callable
from contextlib import closing
from fnmatch import fnmatch

import access
import blame
import charts
import editing
import overview
import story
import truth
from browser import LAPTOP, Page, open_browser
from stage import Stage


def passes(case: Callable[[Page, Stage], None], page: Page) -> bool:
    page.resize(LAPTOP)
    # Where the last case left it, the pointer might hold the order of the rows.
    page.browser.execute_cdp_cmd("Input.dispatchMouseEvent", {"type": "mouseMoved", "x": 0, "y": 0})
    with closing(Stage(sys.argv[2])) as stage:
        try:
            case(page, stage)
            assert not (errors := page.script_errors()), errors
            return True
        except Exception:
            traceback.print_exc(file=sys.stdout)
            print("The page said:", page.text("header, #dock"), page.text("main")[:3000],
                  page.script_errors(), sep="\n")
            return False


def main() -> int:
    story.DEMO = sys.argv[1]
    cases = {f"{topic.__name__}/{name[5:]}": case
             for topic in (story, overview, access, editing, charts, truth, blame)
             for name, case in vars(topic).items() if name.startswith("test_")}
    # tests/run gives every test the options of the C harness.
    globs = [word for word in sys.argv[3:] if not word.startswith("--")] or ["*"]
    results = []
    with open_browser() as browser:
        for name, case in cases.items():
            if any(fnmatch(name, glob) for glob in globs):
                start = time.monotonic()
                results.append(passes(case, Page(browser)))
                print("passed" if results[-1] else "FAILED", name,
                      f"in {time.monotonic() - start:.1f} s", flush=True)
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
