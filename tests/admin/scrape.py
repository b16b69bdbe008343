# SPDX-License-Identifier: MIT
"""Check the metrics, rules and dashboard on a real Prometheus: scrape.py DEMO NAMED."""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import urlencode, urlsplit
from urllib.request import urlopen

from programs import ROOT, WATCHDOG, demo_in_a_peak, serving, until

RULES = ROOT / "core/admin/prometheus-rules.yml"
DASHBOARD = ROOT / "core/admin/grafana-dashboard.json"
MANUAL = ROOT / "docs/admin.md"
ODD_NAME = 'a "b" \\n\n{c}=\u00e9'


def fetch(url: str) -> str:
    with urlopen(url, timeout=WATCHDOG) as answer:
        return str(answer.read().decode())


def check_with_promtool(*urls: str) -> None:
    subprocess.run(["promtool", "check", "rules", RULES], check=True)
    subprocess.run(["promtool", "test", "rules", ROOT / "tests/admin/rules.yml"], check=True)
    for url in urls:
        subprocess.run(["promtool", "check", "metrics"], input=fetch(url + "metrics").encode(),
                       check=True)


def config_of_the_manual() -> str:
    [config] = re.findall(r"```yaml\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    return str(config)


def seconds(duration: str) -> int:
    return int(duration[:-1]) * {"s": 1, "m": 60}[duration[-1]]


def dashboard_targets() -> list[Any]:
    panels = json.loads(DASHBOARD.read_text())["panels"]
    return [target for panel in panels for target in panel["targets"]]


def check_dashboard_at_the_manuals_pace(url: str) -> None:
    """In promtool's simulated time, every query has a result between two scrapes."""
    pace = re.search(r"scrape_interval: (\w+)", config_of_the_manual())
    lines = [line for line in fetch(url + "metrics").splitlines() if not line.startswith("#")]
    queries = []
    for target in dashboard_targets():
        # Grafana takes four times the query's least step, which is 15 s unless it is set.
        window = 4 * seconds(target.get("interval", "15s"))
        queries.append(Template(target["expr"]).substitute(
            job=".*", instance=".*", pool="orders", __rate_interval=f"{window}s"))
    with tempfile.NamedTemporaryFile("w") as test:
        json.dump({"tests": [{
            "interval": pace[1] if pace else "1m",
            "input_series": [{"series": line.rpartition(" ")[0], "values": "1+1x60"}
                             for line in lines],
            "promql_expr_test": [{"expr": f"count({query}) > bool 0", "eval_time": "10m20s",
                                  "exp_samples": [{"labels": "{}", "value": 1}]}
                                 for query in queries],
        }]}, test)
        test.flush()
        subprocess.run(["promtool", "test", "rules", test.name], check=True)


@contextmanager
def prometheus(*urls: str) -> Iterator[str]:
    """As the manual sets it up, but faster."""
    with tempfile.TemporaryDirectory() as folder:
        config, log = Path(folder, "prometheus.yml"), Path(folder, "log")
        targets = ", ".join(f'"{urlsplit(url).netloc}"' for url in urls)
        config.write_text("global: {scrape_interval: 1s, evaluation_interval: 1s}\n" + (
            config_of_the_manual().replace("/usr/local/share/tidepool", str(RULES.parent))
            .replace('"127.0.0.1:9180"', targets)))
        command = ["prometheus", f"--config.file={config}", f"--storage.tsdb.path={folder}/data",
                   "--web.listen-address=127.0.0.1:0"]
        with log.open("w") as output, subprocess.Popen(command, stderr=output) as process:
            try:
                until(lambda: "ready to receive" in log.read_text())
                yield until(lambda: re.search(r'Listening on" .*address=(\S+)', log.read_text()))[1]
            finally:
                process.kill()
                print(log.read_text())


def query(address: str, expression: str) -> list[Any]:
    """Wait until the expression has a result."""
    url = f"http://{address}/api/v1/query?{urlencode({'query': expression})}"
    return until(lambda: list(json.loads(fetch(url))["data"]["result"]))


def check_scrapes(address: str) -> None:
    query(address, 'count(up{job="shop"} == 1) == 2')
    names = {series["metric"]["pool"] for series in query(address, "tidepool_threads")}
    assert names == {"orders", "mail", ODD_NAME}, names
    # An order sleeps for 100 ms.
    [median] = query(address, 'histogram_quantile(0.5, rate(tidepool_task_run_seconds_bucket'
                              '{pool="orders"}[1m])) > 0')
    assert float(median["value"][1]) >= 0.1, median
    query(address, 'ALERTS{alertname="TidepoolQueueNearlyFull", pool="orders"}')
    # The rules' own test cannot tell whether the library has such metrics.
    for metric in set(re.findall(r"tidepool_\w+", RULES.read_text())):
        query(address, metric)


def check_dashboard(address: str) -> None:
    """Every query has a result, with the variables set as Grafana sets them for one choice."""
    dashboard = json.loads(DASHBOARD.read_text())
    chosen = {"__rate_interval": "1m"}
    for variable in dashboard["templating"]["list"][1:]:
        call = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"])
        assert call, variable
        found = query(address, Template(call[1]).substitute(chosen) + ' and {pool="orders"}')
        chosen[variable["name"]] = found[0]["metric"][call[2]]
    targets = dashboard_targets()
    assert targets
    for target in targets:
        print(target["expr"], flush=True)
        for series in query(address, Template(target["expr"]).substitute(chosen)):
            labels = set(re.findall(r"{{(\w+)}}", target.get("legendFormat", "")))
            assert labels == set(series["metric"]), series


def main() -> None:
    with demo_in_a_peak(sys.argv[1]) as (demo, _), serving(sys.argv[2], ODD_NAME) as named:
        with prometheus(demo.url, named.url) as address:
            check_with_promtool(demo.url, named.url)
            check_scrapes(address)
            check_dashboard(address)
        check_dashboard_at_the_manuals_pace(demo.url)


if __name__ == "__main__":
    main()
