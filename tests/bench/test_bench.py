# SPDX-License-Identifier: MIT
"""bench/run, as its users call it."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = ROOT / "build-bench"
FORMAT_1 = HERE / "format-1.json"
SHAPE = "throughput/task_ns:0/producers:1/workers:1"


def bench(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([ROOT / "bench/run", *arguments], capture_output=True, text=True,
                          env={**os.environ, "COLUMNS": "80"})


class Case(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def output(self, *arguments: str | Path) -> str:
        done = bench(*arguments)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertLessEqual(max(map(len, done.stdout.splitlines())), 80)
        return " ".join(done.stdout.split())

    def refused(self, reason: str, *arguments: str | Path) -> None:
        done = bench(*arguments)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn(reason, done.stderr)
        self.assertNotIn("Traceback", done.stderr)

    def save(self, name: str, run: Any) -> Path:
        (self.folder / name).write_text(json.dumps(run))
        return self.folder / name

    def made_up(self, name: str, **rates: list[int]) -> Path:
        """A run of one case, with these rates for the repetitions of each backend."""
        run = json.loads(FORMAT_1.read_text())
        run["subjects"] = [each for each in run["subjects"] if each["name"] in rates]
        run["measurements"] = [
            {"subject": subject, "case": SHAPE,
             "repetitions": [{"values": {"tasks_per_s": rate}, "series": {}} for rate in values]}
            for subject, values in rates.items()]
        return self.save(name, run)


class Measuring(Case):
    def test_own_load(self) -> None:
        saved = self.folder / "run.json"
        output = self.output("--producers=2", "--workers=3", "--task=2.5us", "--capacity=50",
                             "--scale=0.02", "--repetitions=1", "--output", saved)
        self.assertIn("2.5us 2x3 capacity 50", output)
        self.assertEqual(self.output("--show", saved), output)
        self.assertIn("data:image/svg+xml", saved.with_suffix(".html").read_text())

    def noticed(self, case: str, complaint: str, *faults: str) -> None:
        self.output("--list")
        subprocess.run(["ninja", "-C", BUILD, "bench/faulty-pool"], check=True, capture_output=True)
        for fault in "", *faults:
            done = subprocess.run([BUILD / "bench/faulty-pool", "--scale=0.02", case],
                                  env={"FAULT": fault}, capture_output=True, text=True)
            self.assertEqual(done.returncode != 0, bool(fault), done.stderr)
            self.assertEqual(complaint in done.stderr, bool(fault))

    def test_a_pool_that_mishandles_a_task_fails(self) -> None:
        self.noticed(SHAPE, "ran more than once", "repeat", "swap")

    def test_a_pool_that_reorders_a_key_fails(self) -> None:
        self.noticed("keyed/keys:1/workers:1", "out of its key's order", "overtake")

    def test_bad_options(self) -> None:
        self.refused("'0' is not a whole number from 1 to 1000", "--workers=0")
        self.refused("'20' is not a time", "--task=20")
        self.refused("'(' is no regular expression", "--filter=(")
        self.refused("matches no case", "--filter=absent")
        self.refused("--quick cannot go with --show", "--show", FORMAT_1, "--quick")
        self.refused("named twice", "--show", FORMAT_1, "--html", FORMAT_1)
        self.refused("cannot write", "--output", self.folder)


class SavedRuns(Case):
    def test_format_1_opens_whole(self) -> None:
        tables = self.folder / "tables.md"
        self.output("--show", FORMAT_1, "--markdown", tables)
        self.assertEqual(tables.read_text(), FORMAT_1.with_suffix(".md").read_text())

    def test_other_files_are_refused(self) -> None:
        run = json.loads(FORMAT_1.read_text())
        self.refused("is in format 2", "--show", self.save("a", {**run, "format_version": 2}))
        self.refused("no format_version", "--show", self.save("b", []))
        self.refused("not a saved run", "--show", self.save("c", {**run, "subjects": []}))
        (self.folder / "cut").write_text(FORMAT_1.read_text()[:500])
        self.refused("not a saved run", "--show", self.folder / "cut")

    def test_text_stays_text_in_the_page(self) -> None:
        run = json.loads(FORMAT_1.read_text())
        run["machine"]["cpu"] = "<script>"
        page = self.folder / "page.html"
        self.output("--show", self.save("run", run), "--html", page)
        self.assertIn("&lt;script&gt;", page.read_text())
        self.assertNotIn("<script>", page.read_text())

    def test_the_recommendation_follows_the_figures(self) -> None:
        clear = self.made_up("clear", mutex=[10, 11, 12, 13], wfcq=[20, 21, 22, 23])
        self.assertRegex(self.output("--show", clear), "empty tasks: wfcq.*-Dqueue_backend=wfcq")
        close = self.made_up("close", mutex=[10, 12, 14, 16], wfcq=[11, 13, 15, 17])
        self.assertRegex(self.output("--show", close), "no clear winner.*within the noise")

    def test_timers_are_judged_by_the_worse_way_to_cancel(self) -> None:
        run = json.loads(FORMAT_1.read_text())
        run["subjects"] = [{"name": name, "role": role, "version": "", "note": ""}
                           for name, role in [("mutex", "backend"), ("java", "peer")]]
        run["measurements"] = [
            {"subject": subject, "case": f"timer_cancel/pending:{pending}/workers:4",
             "repetitions": [{"values": {"newest_ns": newest, "oldest_ns": oldest}, "series": {}}]}
            for subject, pending, newest, oldest in [("mutex", 100000, 50, 100),
                                                     ("mutex", 1000000, 50, 250),
                                                     ("java", 1000000, 150, 1000)]]
        tables = self.folder / "tables.md"
        self.output("--show", self.save("run", run), "--markdown", tables)
        self.assertRegex(tables.read_text(), r"met .* 2x Java \| 3x \| mutex, newest")
        self.assertRegex(tables.read_text(), r"MISSED.* 100,000 \| 2.5x \| mutex, oldest")

    def test_a_comparison_tells_change_from_noise(self) -> None:
        old = self.made_up("old", mutex=[99, 100, 100, 101], wfcq=[80, 100, 100, 120])
        new = self.made_up("new", mutex=[149, 150, 150, 151], wfcq=[85, 105, 105, 125])
        self.assertIn("150 +50% 105 (+5%)", self.output("--compare", old, new))
