# SPDX-License-Identifier: MIT
"""bench/run, as its users call it."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from suite import cases, plots, results
from suite.budget import Budget, Share, Use, allot

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = ROOT / os.environ.get("BUILD_DIR", "build-bench")
FORMAT_1 = HERE / "format-1.json"
SHAPE = "throughput/task_ns:0/producers:1/workers:1"
BACKENDS = ["ck_ring", "mutex", "wfcq"]


def measured(subject: str, case: str, **values: list[Any]) -> dict[str, Any]:
    return {"subject": subject, "case": case, "repetitions": [
        {"values": dict(zip(values, each)), "series": {}} for each in zip(*values.values())]}


def around(middle: float) -> list[float]:
    return [middle * each for each in (0.98, 0.99, 1, 1.01, 1.02)]


def bench(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    build = [] if {"--show", "--compare"} & set(arguments) else ["--build-dir", str(BUILD)]
    return subprocess.run([ROOT / "bench/run", *build, *arguments],
                          capture_output=True, text=True, env={**os.environ, "COLUMNS": "80"})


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

    def run_of(self, name: str, *measurements: dict[str, Any], cpus: int = 2,
               **versions: str) -> Path:
        run = json.loads(FORMAT_1.read_text())
        run["machine"]["cpus"] = cpus
        run["versions"] = versions
        run["subjects"] = [
            {"name": subject, "role": "backend" if subject in BACKENDS else "peer",
             "version": versions.get(subject, ""), "note": ""}
            for subject in dict.fromkeys(each["subject"] for each in measurements)]
        run["measurements"] = measurements
        return self.save(name, run)

    def made_up(self, name: str, **rates: list[int]) -> Path:
        """A run of one case, with these rates for the repetitions of each backend."""
        return self.run_of(name, *(measured(subject, SHAPE, tasks_per_s=values)
                                   for subject, values in rates.items()))

    def markdown(self, run: Path, *arguments: str) -> str:
        self.output("--show", run, "--markdown", self.folder / "tables.md", *arguments)
        return (self.folder / "tables.md").read_text()

    def verdicts(self, *measurements: dict[str, Any]) -> str:
        return self.markdown(self.run_of("run", *measurements), "--tables")


class Measuring(Case):
    @classmethod
    def setUpClass(cls) -> None:
        bench("--list").check_returncode()
        subprocess.run(["ninja", "-C", BUILD, "bench/faulty-pool"], check=True, capture_output=True)

    def test_own_load(self) -> None:
        saved = self.folder / "run.json"
        output = self.output("--producers=2", "--workers=3", "--task=2.5us", "--capacity=50",
                             "--scale=0.02", "--repetitions=1", "--output", saved, "--tables")
        self.assertIn("2.5us 2x3 capacity 50", output)
        self.assertEqual(self.output("--show", saved, "--tables"), output)
        self.assertIn("data:image/svg+xml", saved.with_suffix(".html").read_text())

    def noticed(self, case: str, complaint: str, *faults: str) -> None:
        for fault in "", *faults:
            done = subprocess.run([BUILD / "bench/faulty-pool", "--scale=0.02", case],
                                  env={"FAULT": fault}, capture_output=True, text=True)
            self.assertEqual(done.returncode != 0, bool(fault), done.stderr)
            self.assertEqual(complaint in done.stderr, bool(fault))

    def test_a_pool_that_mishandles_a_task_fails(self) -> None:
        self.noticed(SHAPE, "ran more than once", "repeat", "swap")

    def test_a_pool_that_reorders_a_key_fails(self) -> None:
        self.noticed("keyed/keys:1/workers:1", "out of its key's order", "overtake")

    def test_a_loop_that_mishandles_an_item_fails(self) -> None:
        for case in "loop/items:16", "loop/outer:16/items:64":
            self.noticed(case, "ran more than once", "repeat", "swap")
            self.noticed(case, "returned before its items had run", "skip")

    def test_a_fork_that_is_left_out_fails(self) -> None:
        self.noticed(cases.FIBONACCI, "Fibonacci number is wrong", "skip")
        self.noticed(cases.SORT, "not sorted", "skip")

    def test_a_wrong_sum_or_sort_fails(self) -> None:
        self.noticed(cases.REDUCE, "the sum is wrong", "skip")
        self.noticed(cases.LIBRARY_SORTS[1], "changed a key", "repeat")

    def test_a_round_that_loses_or_repeats_a_task_fails(self) -> None:
        for case in *cases.EVERYDAY.values(), cases.SKYNET, "queens/n:8":
            self.noticed(case, "result of a round is wrong", "skip", "repeat")

    def test_a_case_cannot_have_more_cpus_than_there_are(self) -> None:
        cpus = len(os.sched_getaffinity(0))
        for wanted, complaint in (cpus, ""), (cpus + 1, f"cpus must be at most {cpus}"):
            done = subprocess.run([BUILD / "bench/faulty-pool", "--scale=0.02",
                                   f"{cases.CLOSURES}/cpus:{wanted}"],
                                  capture_output=True, text=True)
            self.assertEqual(done.returncode != 0, bool(complaint), done.stderr)
            self.assertIn(complaint, done.stderr)

    def test_every_case_that_is_singled_out_exists(self) -> None:
        """Or its target would never be judged, and nothing would say why."""
        named: set[str] = set()
        for name, each in vars(cases).items():
            if name.isupper() and name != "SHAPES":
                values = each.values() if isinstance(each, dict) else each
                for value in [each] if isinstance(each, str) else values:
                    named.update(value if isinstance(value, list) else [value])
        listed = set(self.output("--list").split())
        self.assertEqual({name for name in named if "/" in name} - listed, set())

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
        self.assertEqual(self.markdown(FORMAT_1, "--tables"),
                         FORMAT_1.with_suffix(".md").read_text())

    def test_a_workload_that_is_no_longer_measured_is_still_shown(self) -> None:
        run = self.run_of("run", measured("mutex", "nested/workers:4", tasks_per_s=around(2e6)))
        self.assertRegex(self.output("--show", run), "No longer measured: nested.* 2M ±1%")
        self.assertRegex(self.output("--compare", run, run), r"nested.* 2M \(\+0%\)")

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

    def test_a_comparison_tells_change_from_noise(self) -> None:
        old = self.made_up("old", mutex=[99, 100, 100, 101], wfcq=[80, 100, 100, 120])
        new = self.made_up("new", mutex=[149, 150, 150, 151], wfcq=[85, 105, 105, 125])
        self.assertIn("150 +50% 105 (+5%)", self.output("--compare", old, new))


class Report(Case):
    def test_a_whole_run_takes_one_screen(self) -> None:
        values = {name: around(123456) for name in ("tasks_per_s", "up_ns.p50", "up_ns.p99",
                                                    "started_ns.p50", "submit_ns.p99",
                                                    "submit_ns.max")}
        among = [*cases.EVERYDAY.values(), *cases.EMPTY, *cases.AT_1024, *cases.TEN_US,
                 *cases.CHURN, cases.LOADED_RESIZE, cases.GROW_STALL, cases.PREEMPTED]
        run = self.run_of("run", *(measured(subject, case, **values) for case in among
                                   for subject in [*BACKENDS, "forkjoin", "serial"]),
                          forkjoin="17.0.15")
        page = self.folder / "page.html"
        screen = bench("--show", run, "--html", page).stdout
        # Two more lines name the page and the saved run.
        self.assertLessEqual(len(screen.splitlines()) + 2, 24)
        self.assertRegex(screen, r"no pool\s+─+\s+closures/s( +123k ±1%){3} +123k forkjoin\* +123k")
        self.assertRegex(screen, r"resize p99( +123us ±1%){3} +123us forkjoin")
        self.assertEqual(screen.count("meson setup"), 1)
        self.assertEqual(page.read_text().count("meson setup"), 1)
        self.assertRegex(page.read_text(), "(?s)Use mutex.*How it was worked out.*empty 16x16")
        self.assertNotIn("16x16", screen)
        self.assertIn("empty 16x16", self.output("--show", run, "--tables"))

    def test_markdown_keeps_a_few_tables(self) -> None:
        text = self.markdown(FORMAT_1)
        self.assertIn("| glib | 2.38M ±47% |", text)
        self.assertNotIn("until a blocked submitter is through", text)

    def test_a_clear_lead_is_recommended(self) -> None:
        run = self.made_up("run", mutex=[10, 11, 13, 14], wfcq=[20, 23, 25, 26])
        self.assertRegex(self.output("--show", run),
                         "Use wfcq. wfcq is 100.0% faster than mutex, which is beyond the noise.* "
                         "is 3%. meson setup build -Dqueue_backend=wfcq")

    def test_everyday_work_counts_in_the_recommendation(self) -> None:
        run = self.run_of("run", *(measured(backend, case, tasks_per_s=around(rate))
                                   for backend, case, rate in [
                                       ("mutex", SHAPE, 20), ("mutex", cases.FUTURES, 1),
                                       ("wfcq", SHAPE, 10), ("wfcq", cases.FUTURES, 8)]))
        self.assertIn("Use wfcq. wfcq is 100.0% faster", self.output("--show", run))

    def test_old_peers_are_marked(self) -> None:
        run = [measured(name, cases.TREE, tasks_per_s=around(5))
               for name in ("mutex", "go", "rayon", "tbb")]
        for versions, header in [
                ({"go": "1.9.8", "rustc": "1.96.0", "tbb": "2023.1.0"}, r"go\* | rayon | tbb |"),
                ({"go": "1.26.3", "rustc": "1.63.0+dfsg1-2"}, r"go | rayon\* | tbb |")]:
            text = self.markdown(self.run_of("run", *run, cpus=2, **versions), "--tables")
            self.assertIn(header, text)
            self.assertIn("is an old version", text)
        self.assertNotIn("is an old version", self.verdicts(*run))

    def test_the_picture_is_of_everyday_work(self) -> None:
        run = self.run_of("run", *(measured(name, case, tasks_per_s=around(5))
                                   for name in ("mutex", "serial")
                                   for case in [SHAPE, *cases.EVERYDAY.values()]))
        self.output("--show", run, "--plot", self.folder / "plot.svg")
        self.assertRegex((self.folder / "plot.svg").read_text(),
                         "(?s)no pool.*1,000 closures.*a tree of tasks.*Everyday work")
        self.assertEqual(list(plots.scaling(results.load(run))), [])

    def test_many_cpus_draw_the_rate_against_the_threads(self) -> None:
        sweep = {f"{cases.TREE}/cpus:{cpus}": cpus for cpus in (1, 2, 4)} | {cases.TREE: 6}
        run = self.run_of("run", *(measured(name, case, tasks_per_s=around(each * cpus))
                                   for name, each in [("mutex", 10), ("go", 3)]
                                   for case, cpus in sweep.items()), cpus=6)
        (plot,) = plots.scaling(results.load(run))
        self.assertEqual({line.get_label(): line.get_xydata().tolist()
                          for line in plot.figure.axes[0].get_lines()},
                         {"mutex": [[1, 10], [2, 20], [4, 40], [6, 60]],
                          "go": [[1, 3], [2, 6], [4, 12], [6, 18]]})
        page = self.folder / "page.html"
        self.assertIn("tree tasks/s 60 ±1%", self.output("--show", run, "--html", page))
        self.assertIn(plot.title, page.read_text())

    def test_a_lead_within_the_noise_is_not(self) -> None:
        run = self.made_up("run", mutex=[10, 12, 14, 16], wfcq=[11, 13, 15, 17])
        self.assertRegex(self.output("--show", run),
                         "Use mutex.* wfcq is 7.7% faster .* within the noise.*backend=mutex")

    def test_two_challengers_need_a_clearer_lead(self) -> None:
        run = self.made_up("run", mutex=[10, 11, 13, 14], wfcq=[20, 23, 25, 26], ck_ring=[9] * 4)
        self.assertRegex(self.output("--show", run), "Use mutex.* is 6%")

    def test_a_stall_outweighs_a_lead(self) -> None:
        run = self.run_of("run", *(each for backend, rate, stall in [("mutex", 10, 4e4),
                                                                     ("ck_ring", 20, 6e6)]
                                   for each in (measured(backend, SHAPE, tasks_per_s=around(rate)),
                                                measured(backend, cases.GROW_STALL,
                                                         **{"submit_ns.max": around(stall)}))))
        self.assertRegex(self.output("--show", run), "Use mutex.* stalls .*6ms against 40us")


class Targets(Case):
    def test_noise_decides_no_target(self) -> None:
        rayon = measured("rayon", cases.FIBONACCI, call_ns=around(100))
        for times, verdict in [(around(90), "met"), (around(110), "**MISSED**"),
                               (around(99), "too close to tell"), ([50] * 3, "too close to tell")]:
            self.assertIn(f"| {verdict} | Fibonacci of 25 ",
                          self.verdicts(measured("mutex", cases.FIBONACCI, call_ns=times), rayon))

    def test_a_fixed_bound(self) -> None:
        for counts, verdict in [([0] * 5, "met"), ([1] * 5, "**MISSED**"),
                                ([0, 0, 0, 2, 2], "too close to tell")]:
            self.assertIn(f"| {verdict} | Loops and forks allocate nothing",
                          self.verdicts(measured("mutex", cases.FORK_STEADY, allocations=counts)))

    def test_a_clear_miss_is_not_hidden_by_a_worse_figure_that_is_noise(self) -> None:
        self.assertRegex(
            self.verdicts(measured("mutex", cases.WATCHED, kept_ratio=around(0.9)),
                          measured("wfcq", cases.WATCHED, kept_ratio=[0.5, 0.5, 0.5, 1.1, 1.1])),
            r"MISSED.* scraped \| 0.9x \| mutex")

    def test_the_best_peer_counts_and_none_may_be_absent(self) -> None:
        run = [measured(name, cases.FUTURES, tasks_per_s=around(rate)) for name, rate in [
            ("mutex", 120), ("go", 50), ("forkjoin", 100), ("tokio", 70), ("taskflow", 240)]]
        self.assertRegex(self.verdicts(*run), r"MISSED.* Futures.* 0.5x \| .*to taskflow")
        # Only Taskflow may be, since Debian lacks it.
        self.assertRegex(self.verdicts(*run[:-1]), r"MISSED.* Futures.* 1.2x \| .*to forkjoin")
        self.assertNotIn("1.25x the best peer", self.verdicts(*run[:-2]))

    def test_a_peer_with_no_capacity_competes_unbounded(self) -> None:
        run = [measured("mutex", case, tasks_per_s=around(30)) for case in cases.AT_1024]
        for peer in cases.POOL_PEERS + cases.RATE_PEERS:
            run += [{"subject": peer, "case": case, "cannot": "no bounded queue"}
                    for case in cases.AT_1024]
            run += [measured(peer, case, tasks_per_s=around(20 if peer == "tokio" else 5))
                    for case in cases.EMPTY]
        self.assertRegex(self.verdicts(*run), r"MISSED.* 1,024, best .* 1.5x \| mutex to tokio")


class Time(unittest.TestCase):
    def allotted(self, budget: Budget) -> list[int]:
        shares = [Share(Use.SUMMARY, 1), Share(Use.TARGET, 1), Share(Use.TARGET, 2),
                  Share(Use.TABLE, 1)]
        allot(shares, done=1, wanted=7, budget=budget, spent=5)
        return [share.repetitions for share in shares]

    def test_what_matters_least_is_cut_first_until_the_rest_fits(self) -> None:
        for seconds, expected in [(35, [7, 7, 7, 7]), (31, [7, 7, 7, 3]), (27, [7, 7, 5, 3]),
                                  (23, [7, 5, 5, 1]), (18, [5, 4, 4, 1]), (9, [5, 1, 1, 1]),
                                  (0, [4, 1, 1, 1])]:
            self.assertEqual(self.allotted(Budget(seconds, firm=True)), expected, seconds)

    def test_a_loose_budget_costs_no_verdict(self) -> None:
        self.assertEqual(self.allotted(Budget(0)), [5, 4, 4, 1])
