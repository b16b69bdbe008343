# SPDX-License-Identifier: MIT
"""Follow alarms and their recoveries through a real Alertmanager: alertmanager.py NAMED."""

import json
import re
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

from programs import WATCHDOG, ask, change, configured, until

POOL = 'a "b" \\ 订单'


@contextmanager
def alertmanager(**receiver: Any) -> Iterator[str]:
    """Everything but the receiver is at its default."""
    with tempfile.TemporaryDirectory() as folder:
        config, log = Path(folder, "alertmanager.yml"), Path(folder, "log")
        config.write_text(json.dumps({"route": {"receiver": "x"},
                                      "receivers": [{"name": "x", **receiver}]}))
        command = ["prometheus-alertmanager", f"--config.file={config}", f"--storage.path={folder}",
                   "--web.listen-address=127.0.0.1:0", "--cluster.listen-address="]
        with log.open("w") as output, subprocess.Popen(command, stderr=output) as process:
            try:
                found = until(lambda: re.search(r'Listening on" .*address=(\S+)', log.read_text()))
                yield f"http://{found[1]}"
            finally:
                process.kill()
                print(log.read_text())


def active(url: str, name: str) -> list[Any]:
    return [alert for alert in ask(f"{url}/api/v2/alerts") if alert["labels"]["alertname"] == name]


@contextmanager
def a_single_overflow_reaches_a_person() -> Iterator[None]:
    """Alertmanager first waits for 30 s, in which the caller can do something else."""
    notified: list[Any] = []

    class Person(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            notified.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Person) as server, alertmanager(
            webhook_configs=[{"url": f"http://127.0.0.1:{server.server_port}/"}]) as url:
        ini = ("alarm.overflows = 1\nalarm.queue_usage = off\n"
               f"[webhook alarms]\nformat = alertmanager\nurl = {url}\n")
        with configured(sys.argv[1], ini, "-o", "orders") as served:
            yield
            server.timeout = WATCHDOG
            server.handle_request()
            assert [(each["status"], each["commonLabels"]["alarm"]) for each in notified] == [
                ("firing", "overflows")], notified
            # Prometheus must get a sample too, and takes one a minute.
            hold = ask(served.url + "pools/orders")["settings"]["alarm.hold"]
            assert int(hold.removesuffix("s")) > 60, hold


def an_alert_lasts_as_long_as_its_alarm() -> None:
    with alertmanager() as url:
        ini = (f"[webhook alarms]\nformat = alertmanager\nurl = {url}\nlabel.team = shop\n"
               f"[webhook changes]\nformat = alertmanager\nurl = {url}/api/v2/alerts\n"
               "events = change\npools = mail\n")
        with configured(sys.argv[1], ini, POOL, "mail") as served:
            change(served.url, POOL, queue_capacity=0)
            [alert] = until(lambda: active(url, "TidepoolAlarm"))
            assert alert["labels"] == {
                "alertname": "TidepoolAlarm", "alarm": "queue_usage", "pool": POOL,
                "instance": socket.gethostname(), "severity": "warning", "team": "shop"}, alert
            assert alert["annotations"]["summary"].endswith("at or over 80%"), alert

            # The admin is quiet about the alarm for a minute, but must keep it from lapsing here.
            until(lambda: active(url, "TidepoolAlarm")[0]["endsAt"] > alert["endsAt"])
            assert active(url, "TidepoolAlarm")[0]["startsAt"] == alert["startsAt"]

            change(served.url, "mail", queue_capacity=0)
            until(lambda: len(active(url, "TidepoolAlarm")) == 2)
            [event] = until(lambda: active(url, "TidepoolEvent"))
            assert event["labels"]["kind"] == "change", event

            change(served.url, POOL, queue_capacity=1)
            until(lambda: len(active(url, "TidepoolAlarm")) == 1)
            [other] = active(url, "TidepoolAlarm")
            until(lambda: active(url, "TidepoolAlarm")[0]["endsAt"] > other["endsAt"])
            assert [each["labels"]["pool"] for each in active(url, "TidepoolAlarm")] == ["mail"]
            assert not any(hook["lost"] for hook in ask(served.url + "pools")["webhooks"])


def main() -> None:
    with a_single_overflow_reaches_a_person():
        an_alert_lasts_as_long_as_its_alarm()


if __name__ == "__main__":
    main()
