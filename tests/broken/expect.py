# SPDX-License-Identifier: MIT
"""Check that the conformance suite catches each flaw in flaws.c, by the check that should."""

import os
import re
import subprocess
import sys

IN_ORDER = "sequential/order_holds_at_every_length_round_a_power_of_two"
ADVICE = "sequential/advice_neither_limits_pushes_nor_loses_items"
STORAGE = "sequential/storage_beyond_the_advice_goes_as_the_backlog_drains"
SWEEP = "sequential/sweep_removes_none_or_all"
TRAFFIC = "concurrent/four_producers_and_four_consumers"
NEVER_EMPTY = "concurrent/a_store_that_holds_an_item_never_says_empty"

WRONG_ITEM = r"number_of\(item\) is"
SAYS_EMPTY = r"!tide_store_is_empty\(store\) is false"

# The flaw, the case that must fail, and what it must say.
EXPECTED = [
    ("push-loses", IN_ORDER, WRONG_ITEM),
    ("push-loses", TRAFFIC, r"handled\[number\] is 1"),
    ("push-repeats", IN_ORDER, WRONG_ITEM),
    ("push-repeats", TRAFFIC, r"handled\[number\] is 2|number is \d+, expected at least"),
    ("push-tears", TRAFFIC, r"item\.fn == "),
    ("pop-reorders", IN_ORDER, WRONG_ITEM),
    ("pop-reorders", "concurrent/order_holds_across_producers", r"number is \d+, expected at"),
    ("pop-says-empty", IN_ORDER, r"tide_store_pop\(store, &item\) is 1"),
    ("pop-says-empty", NEVER_EMPTY, r"pop\(&popped\) is false"),
    ("is-empty-wrongly", IN_ORDER, SAYS_EMPTY),
    ("is-empty-wrongly", NEVER_EMPTY, SAYS_EMPTY),
    ("is-never-empty", IN_ORDER, r": tide_store_is_empty\(store\) is false"),
    ("resize-loses", ADVICE, WRONG_ITEM),
    ("resize-keeps-storage", STORAGE, r"resident\(\) is"),
    ("sweep-skips", SWEEP, r"sweep_multiples\(.*\) is 9999"),
    ("sweep-keeps", SWEEP, r": tide_store_is_empty\(store\) is false"),
]


def main(program: str) -> int:
    # With no flaw the same cases pass, so it is the flaw that fails them.
    sound = [("no flaw", case, r"^ok 1") for case in sorted({case for _, case, _ in EXPECTED})]
    failures = 0
    for number, (flaw, case, complaint) in enumerate(sound + EXPECTED, 1):
        run = subprocess.run([program, case], env={**os.environ, "FLAW": flaw}, text=True,
                             stdout=subprocess.PIPE, check=False)
        status = 0 if flaw == "no flaw" else 1
        as_expected = run.returncode == status and re.search(complaint, run.stdout, re.MULTILINE)
        if not as_expected:
            failures += 1
            print(f"# expected status {status} and /{complaint}/, got {run.returncode} and:")
            print("\n".join(f"#   {line}" for line in run.stdout.splitlines()))
        print(f"{'ok' if as_expected else 'not ok'} {number} - {flaw}: {case}")
    print(f"1..{len(sound + EXPECTED)}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
